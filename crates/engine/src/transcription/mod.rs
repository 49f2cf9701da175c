//! Frames to finished notes, as a musician would draw them, for the roll and for `sinebank notes`.
//!
//! ```text
//! AnalysisFrame -> NoteSnapshot -> NoteAssembler -> HeardNote
//! ```
//!
//! The assembler links each frame's notes into tracks. It cuts those at `steps` of pitch and at the
//! attacks in their `envelope`, weighs the `evidence` for each part, and finds its start in the `history`.

mod assembler;
mod envelope;
mod evidence;
mod heard_note;
mod history;
mod point;
mod snapshot;
mod spectrum;
mod statistics;
mod steps;
mod track;
mod transcriber;

pub use assembler::NoteAssembler;
pub use heard_note::HeardNote;
pub use snapshot::NoteSnapshot;
pub(crate) use statistics::Sorted;
pub use transcriber::{Transcriber, Transcription};
