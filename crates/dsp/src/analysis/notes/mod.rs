//! The model of notes: which of them sound, at what pitch, and which partials are whose.

mod expected;
mod fit;
mod note;
mod regularity;
mod salience;
mod segmenter;
mod series;
mod tracker;
mod vibrato;

pub use note::{MAX_CHORD_NOTES, NO_NOTE, Note, Notes};
pub(crate) use series::{RUN, claims};
pub(crate) use tracker::{NoteTracker, Pace};
