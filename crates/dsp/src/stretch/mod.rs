//! Time stretching: the stages that make frames analysed at one pace follow on at another.

mod attacks;
mod chirp;
mod glide;
mod harmonic_lock;
mod noise;
mod prominence;
mod rotation;
mod seam;
mod smoothing;
mod stage;

pub use attacks::{Attack, AttackScanner};
pub use seam::morph;
pub(crate) use stage::Stretch;

/// From 0 at the start of `range` to 1 at its end.
fn ramp(value: f32, range: &std::ops::Range<f32>) -> f32 {
    ((value - range.start) / (range.end - range.start)).clamp(0.0, 1.0)
}
