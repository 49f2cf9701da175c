//! Frames to finished notes, as a musician would draw them, for the roll and for `sinebank notes`.
//!
//! ```text
//! AnalysisFrame -> NoteSnapshot -> NoteAssembler -> HeardNote
//! ```

mod assembler;
mod heard_note;
mod snapshot;
mod transcriber;

pub use assembler::NoteAssembler;
pub use heard_note::HeardNote;
pub use snapshot::NoteSnapshot;
pub use transcriber::{Transcriber, Transcription};
