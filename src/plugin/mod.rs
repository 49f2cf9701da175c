//! The CLAP and VST3 plugin: parameters, state, notes and the host's calls.

mod activation;
mod containment;
mod identity;
mod instance;
mod layout;
mod notes;
mod parameter;
mod parameters;
mod processor;
mod rebuild;
mod shared;
mod state;
mod unsent;
mod window;
mod window_thread;

pub use containment::contained;
pub use identity::clap_entry;
pub use instance::Sinebank;
pub use shared::Shared;
pub use window_thread::awaited_on_close;
