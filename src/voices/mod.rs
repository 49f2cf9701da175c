//! Partials to oscillators.

mod choir;
mod formants;
mod frozen;
mod keyboard;
mod note_event;
mod part;
mod rotation;
mod scale;
mod selection;
mod singer;

pub use choir::{Choir, MAX_VOICES};
pub use frozen::{FrozenLink, FrozenSpectrum};
pub use note_event::NoteEvent;
pub use scale::scale_notes;
