//! Single notes: those that were heard, and edits to them.

mod csv;
mod edit_listener;
mod link;
mod made_on;

pub use self::csv::{load_notes, read_edit, read_notes, write_notes};
pub use crate::transcription::*;
pub use edit_listener::EditListener;
pub use link::{EditsLink, MAX_NOTES, TooManyNotes};
pub use made_on::edit_of;
pub use sinebank_dsp::edits::{Destination, Hearing, NoteEdit};
