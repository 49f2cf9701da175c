//! Edits of single notes, each fixed to a place in the song.
//!
//! An edit adds one interval to the whole of its note, so the singer's shape stays. That needs the
//! note's centre before it is sung, which the last pass over it has left in a [`Hearing`].

mod edit;
mod frame_notes;
mod hearing;
mod list;
mod listener;
mod overtones;
mod playing;
mod stage;
mod timbre;

pub use edit::{Destination, NoteEdit};
pub use hearing::Hearing;
pub use list::EditList;
pub use stage::{EditStage, EditedNotes, NoteChange};
pub(crate) use timbre::shift_chord_formants;
