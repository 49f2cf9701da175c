//! The editor: driven through its accessibility tree with a real shifter, and in a real window.

mod controls;
mod devices;
mod display;
mod files;
mod kernel;
mod key;
mod layout;
#[cfg(target_os = "linux")]
mod manual;
mod names;
mod note_edits;
mod picture;
mod pitch;
mod presets;
mod rig;
#[cfg(target_os = "linux")]
mod screen;
#[cfg(target_os = "linux")]
mod screen_reader;
mod song;
mod source;
mod sync;
mod tuning;
mod undo;
mod voices;
#[cfg(target_os = "linux")]
mod window;
