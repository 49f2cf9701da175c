//! The `sinebank` command, presets and typed values, as users meet them.

mod automation;
mod control_table;
mod cores;
mod failures;
mod finishing;
mod flags;
mod follow;
#[cfg(target_os = "linux")]
mod foreign_files;
mod kernels;
#[cfg(target_os = "linux")]
mod manual;
#[cfg(target_os = "linux")]
mod metadata;
mod note_edits;
mod outputs;
mod presets;
#[cfg(target_os = "linux")]
mod sampler_loops;
#[cfg(target_os = "linux")]
mod streaming;
mod stretch;
mod support;
mod tails;
mod transcription;
mod tunings;
mod typed_values;
#[cfg(target_os = "linux")]
mod unix;
#[cfg(target_os = "linux")]
mod wrong_lengths;
