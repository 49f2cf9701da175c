//! Partials to oscillators.

mod choir;
mod formants;
mod frozen;
mod note_event;
mod rotation;
mod selection;

pub use choir::{Choir, MAX_VOICES};
pub use frozen::{FrozenLink, FrozenSpectrum};
pub use note_event::NoteEvent;
