//! Time stretching: the stages that make frames analysed at one pace follow on at another.

mod glide;
mod harmonic_lock;
mod noise;
mod onsets;
mod rotation;
mod seam;
mod stage;

pub use onsets::OnsetScanner;
pub use seam::morph;
pub(crate) use stage::Stretch;
