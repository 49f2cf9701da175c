//! The CLAP and VST3 plugin: parameters, state, notes and the host's calls.

mod activation;
mod containment;
mod identity;
mod instance;
mod layout;
mod notes;
mod parameter;
mod processor;
mod rebuild;
mod shared;
mod state;
mod window;

pub use containment::contained;
pub use identity::clap_entry;
pub use instance::Sinebank;
pub use shared::Shared;
