//! The notes that a frame holds.

mod chord;
mod comb;
mod note;
mod regularity;
mod segmenter;
mod series;
mod tracker;
mod vibrato;

pub use note::{MAX_CHORD_NOTES, NO_NOTE, Note, Notes};
pub use tracker::NoteTracker;
