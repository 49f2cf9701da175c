//! A run of bins that moves as one.

use crate::lanes::pick;
use sinebank_math::simd::*;
use sinebank_math::vectorised;

/// A Hann window's bins hold this share of a sinusoid's squared amplitude.
pub const REGION_POWER_SHARE: f32 = 0.375;

/// A run of bins around one spectral peak. Frequencies are in cycles per sample.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PeakRegion {
    /// The true frequency of the sound on it, which can lie a little outside it.
    pub frequency: f32,
    /// Where it begins. It ends where the next one begins, give or take a bin at a seam.
    pub lower_edge: f32,
    /// The squared amplitude of a sinusoid as strong, summed over the channels.
    pub power: f32,
    /// The region of the frame before that this one continues. Out of range if there is none.
    pub past: u32,
}

/// The most power that any has.
pub fn loudest_power(regions: &[PeakRegion]) -> f32 {
    vectorised!(simd => {
        let mut most = f32x16::splat(simd, 0.0);
        for run in regions.chunks(LANES) {
            most = most.max(pick(simd, run, |region| region.power));
        }
        most.reduce_max()
    })
}

/// Makes a region take its phase rotation from another region of the same frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PhaseLock {
    pub region: u32,
    pub leader: u32,
    /// When the two should agree, from the frame's centre.
    pub meet_samples: f32,
}
