//! Single notes: those that were heard, and edits to them.

pub use crate::transcription::*;
