//! Plays each voice of a frame as copies, with their delays, drift and a user's kernel.
//!
//! This stage only fills a `sinebank_bank::Expansion`: a row for each copy and one for each
//! region. The engine that renders the frame does the work for each copy and region.

mod delays;
mod drift;
mod kernel_fade;
mod regions;
mod settings;
mod stage;
mod swarm;
mod sync;

pub use settings::{ExpansionSettings, KernelInputs, SwarmSettings, VoiceRouting};
pub(crate) use stage::{ExpansionInput, ExpansionStage};
pub use sync::{LONGEST_DELAY_MS, REFERENCE_BPM, synced_delay_ms};
