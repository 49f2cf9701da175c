//! The fundamental of a single voice or instrument.

use std::ops::Range;

/// For every feature: a piano's notes, and half a semitone more at each end.
pub const FUNDAMENTALS_HZ: Range<f32> = 26.7..4310.0;
/// A note whose pitch moves by less than this, 3.5 cents, is steady, and by twice that is not.
const STEADY_MOVEMENT: f32 = 0.002;

/// What the waveform says of the pitch at a frame's centre.
#[derive(Clone, Copy, Debug)]
pub struct Pitch {
    /// Cycles per sample.
    pub frequency: f32,
    /// How exactly the sound repeats, up to 1.
    pub clarity: f32,
    /// How far the frequency strays within a window, as a share of itself.
    pub movement: f32,
}

impl Pitch {
    pub fn steady(frequency: f32) -> Self {
        Self {
            frequency,
            clarity: 1.0,
            movement: 0.0,
        }
    }

    /// From 1 for a note that long windows measure exactly, to 0 for one that moves.
    pub fn steadiness(self) -> f32 {
        (2.0 - self.movement / STEADY_MOVEMENT).clamp(0.0, 1.0)
    }
}
