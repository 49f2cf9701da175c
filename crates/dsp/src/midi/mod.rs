//! MIDI and note events to the notes that are sounding, and the notes that are heard to MIDI.

mod keyboard;
mod note_event;
mod output;
mod zones;

pub(crate) use keyboard::{Keyboard, SoundingNote};
pub use keyboard::{KeyboardSettings, MAX_NOTES};
pub use note_event::NoteEvent;
pub use output::{NoteSender, SentNotes};
