//! Measures a moving voice's harmonics over a few periods, as a pitch-adaptive analysis does.
//!
//! The windows that resolve the harmonics best are too long to follow a formant in speech. Gains
//! taken from them would leave part of its movement at the place that the shift took it to.

use super::peak_region::{PeakRegion, REGION_POWER_SHARE};
use super::pitch::Pitch;
use super::spectrum::Spectrum;
use crate::plan::Plan;

/// With fewer, a window's power ripples with each pulse and leaks into the next harmonic.
const RIPPLE_FREE_PERIODS: f32 = 3.0;

/// The power spectrum of a voiced frame in the shortest window that parts its harmonics.
#[derive(Clone, Debug)]
pub struct ShortTermPower {
    /// Empty if even the main window is too short.
    power: Vec<f32>,
    /// In cycles per sample.
    bin_width: f32,
    /// How far it replaces the longer windows' measure, which is the finer for a steady note.
    weight: f32,
}

impl ShortTermPower {
    pub fn new(plan: &Plan) -> Self {
        Self {
            power: Vec::with_capacity(plan.main_window_samples() / 2 + 1),
            bin_width: 1.0,
            weight: 0.0,
        }
    }

    /// `spectra` are the main window's and then the shorter ones.
    pub(super) fn take(&mut self, spectra: &[Spectrum], pitch: Pitch) {
        let is_long_enough =
            |it: &&Spectrum| it.window_samples() as f32 * pitch.frequency >= RIPPLE_FREE_PERIODS;
        self.power.clear();
        if let Some(spectrum) = spectra.iter().rfind(is_long_enough) {
            self.power.extend_from_slice(&spectrum.power);
            (self.bin_width, self.weight) = (spectrum.bin_width(), 1.0 - pitch.steadiness());
        }
    }

    /// Rewrites the power of each harmonic of `fundamental` that the spectrum reaches.
    pub fn measure(&self, harmonics: &mut [PeakRegion], fundamental: f32) {
        let spacing_bins = fundamental / self.bin_width;
        let (mut bin, mut carried) = (0, 0.0);
        for (number, harmonic) in harmonics.iter_mut().enumerate() {
            // Each bin reaches half a bin to either side, and the one on the edge is shared.
            let edge = (number as f32 + 0.5) * spacing_bins + 0.5;
            let Some([whole @ .., shared]) = self.power.get(bin..=edge as usize) else {
                break;
            };
            let own = shared * edge.fract();
            let power = (carried + whole.iter().sum::<f32>() + own) / REGION_POWER_SHARE;
            harmonic.power += self.weight * (power - harmonic.power);
            (bin, carried) = (edge as usize + 1, shared - own);
        }
    }
}
