//! Partials to oscillators.

mod frozen;
mod note_event;

pub use frozen::{FrozenLink, FrozenSpectrum};
pub use note_event::NoteEvent;
