//! The plugin's window, drawn with egui.

mod state;

pub use state::*;
