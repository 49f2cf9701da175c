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
