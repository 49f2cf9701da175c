//! Where the spectrum is breath, hiss or other noise with no pitch to shift, by spectral flatness.

use crate::analysis::{AnalysisFrame, DB_PER_STEP, rough_logarithm};
use crate::plan::Plan;
use std::ops::Range;

const BAND_HZ: f32 = 750.0;
const LEAST_BAND_BINS: usize = 24;
/// A band's arithmetic mean over its geometric one: 2.5 dB for noise, and more for partials.
const DOUBTFUL_DB: Range<f32> = 5.0..8.0;
/// Breath begins at the first in a frame that is all noise. Beside a pitched sound it begins at
/// the second, since what looks flat below that may be harmonics that move.
const BREATH_FROM_HZ: Range<f32> = 800.0..5000.0;
/// From where it begins, it is whole at this many times the frequency.
const BREATH_RAMP: f32 = 1.5;
const SMOOTHING_SECONDS: f32 = 0.008;

pub struct Noisiness {
    /// For each band, from 0 for partials to 1 for noise.
    flatness: Vec<f32>,
    /// The least of that in each band and its neighbours, since the skirts of a partial look flat.
    breath: Vec<f32>,
    band_bins: usize,
    bands_per_cycle: f32,
    /// How far the frame as a whole is noise, smoothed.
    frame_share: f32,
    /// The inverse of the frequency where breath begins, in samples per cycle.
    breath_period: f32,
    coefficient: f32,
    sample_rate_hz: f32,
}

impl Noisiness {
    pub fn new(plan: &Plan) -> Self {
        let window_samples = plan.main_window_samples();
        let band_bins = plan.cycles_per_sample(BAND_HZ) * window_samples as f32;
        let band_bins = (band_bins as usize).max(LEAST_BAND_BINS);
        let bands = (window_samples / 2 + 1).div_ceil(band_bins);
        Self {
            flatness: vec![0.0; bands],
            breath: vec![0.0; bands],
            band_bins,
            bands_per_cycle: window_samples as f32 / band_bins as f32,
            frame_share: 0.0,
            breath_period: 0.0,
            coefficient: plan.one_pole_coefficient(SMOOTHING_SECONDS),
            sample_rate_hz: plan.sample_rate_hz,
        }
    }

    pub fn reset(&mut self) {
        self.frame_share = 0.0;
    }

    pub fn update(&mut self, analysis: &AnalysisFrame) {
        let (mut noise_power, mut total_power) = (0.0, f32::MIN_POSITIVE);
        for (flatness, band) in self
            .flatness
            .iter_mut()
            .zip(analysis.main_power.chunks(self.band_bins))
        {
            let power: f32 = band.iter().sum();
            let logarithms: i64 = band.iter().map(|&power| rough_logarithm(power)).sum();
            let steps = rough_logarithm(power / band.len() as f32) - logarithms / band.len() as i64;
            let way_db = DOUBTFUL_DB.end - steps as f32 * DB_PER_STEP;
            *flatness = (way_db / (DOUBTFUL_DB.end - DOUBTFUL_DB.start)).clamp(0.0, 1.0);
            (noise_power, total_power) = (noise_power + *flatness * power, total_power + power);
        }
        for (band, breath) in self.breath.iter_mut().enumerate() {
            let around = self
                .flatness
                .iter()
                .take(band + 2)
                .skip(band.saturating_sub(1));
            *breath = around.copied().fold(1.0, f32::min);
        }
        let goal = match analysis.fundamental {
            Some(_) => 0.0,
            None => (2.0 * noise_power / total_power).min(1.0),
        };
        self.frame_share += self.coefficient * (goal - self.frame_share);
        let Range {
            start: lowest,
            end: highest,
        } = BREATH_FROM_HZ;
        self.breath_period =
            self.sample_rate_hz / (highest * (lowest / highest).powf(self.frame_share));
    }

    /// From 0 for partials to 1 for noise, at a frequency in cycles per sample.
    #[inline]
    pub fn flatness(&self, frequency: f32) -> f32 {
        *self.flatness.get(self.band(frequency)).unwrap_or(&0.0)
    }

    /// The share of the power there that should not follow the pitch.
    #[inline]
    pub fn breath(&self, frequency: f32) -> f32 {
        let ramp = (frequency * self.breath_period - 1.0) * (1.0 / (BREATH_RAMP - 1.0));
        self.breath.get(self.band(frequency)).unwrap_or(&0.0) * ramp.clamp(0.0, 1.0)
    }

    #[inline]
    fn band(&self, frequency: f32) -> usize {
        (frequency * self.bands_per_cycle) as i32 as usize
    }
}
