//! What is made of the pitches that the analysis finds: scales, the key, and what an editor shows.

mod clip_pitch;
mod gamut;
mod key;
mod monitor;
mod scale;

pub use clip_pitch::ClipPitch;
pub use gamut::{FixedRoot, Gamut, TuningTable};
pub use key::Key;
pub use monitor::{PitchMonitor, PitchReading, VoicePitch};
pub use scale::{Scale, Tuning};
