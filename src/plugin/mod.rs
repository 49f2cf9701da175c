//! The CLAP and VST3 plugin: parameters, state, notes and the host's calls.

mod activation;
pub mod app;
mod containment;
mod identity;
mod instance;
mod instance_state;
mod note_output;
mod notes;
mod parameter;
mod parameters;
mod processor;
mod remote_pages;
mod saved_notes;
mod spare_dry;
mod state;
#[cfg(test)]
mod tests;
mod transport;
mod values;
mod window;
mod workarounds;
