//! Measures of sound, at 48 kHz unless they take a rate. None lets a NaN pass for a good score.

mod level;
mod pitch;
mod spectrum;

pub use level::*;
pub use pitch::*;
pub use spectrum::*;

use crate::signals::samples;

/// Between two times in seconds.
pub fn span(sound: &[f32], from: f64, to: f64) -> &[f32] {
    &sound[samples(from)..samples(to)]
}

/// Without the quarter second at each end.
pub fn middle(samples: &[f32], rate: u32) -> &[f32] {
    &samples[rate as usize / 4..samples.len() - rate as usize / 4]
}
