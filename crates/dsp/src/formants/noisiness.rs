//! Where the spectrum is breath, hiss or other noise with no pitch to shift, by spectral flatness.

use crate::analysis::{AnalysisFrame, DB_PER_STEP, PeakRegion, rough_logarithm};
use crate::lanes::{look_up, pick};
use crate::plan::Plan;
use sinebank_math::simd::*;
use sinebank_math::vectorised;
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
    /// `breath` at each of the frame's own regions.
    pub region_breath: Vec<f32>,
    /// For each band, from 0 for partials to 1 for noise. One more lies past Nyquist, and is 0.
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
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        let window_samples = plan.main_window_samples();
        let band_bins = plan.cycles_per_sample(BAND_HZ) * window_samples as f32;
        let band_bins = (band_bins as usize).max(LEAST_BAND_BINS);
        let bands = (window_samples / 2 + 1).div_ceil(band_bins);
        Self {
            region_breath: Vec::with_capacity(max_regions),
            flatness: vec![0.0; bands + 1],
            breath: vec![0.0; bands + 1],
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
            let [power, logarithms] = vectorised!(simd => sum_band(simd, band));
            let count = band.len() as f32;
            let steps = rough_logarithm(power / count) as f32 - logarithms / count;
            let way_db = DOUBTFUL_DB.end - steps * DB_PER_STEP;
            *flatness = (way_db / (DOUBTFUL_DB.end - DOUBTFUL_DB.start)).clamp(0.0, 1.0);
            (noise_power, total_power) = (noise_power + *flatness * power, total_power + power);
        }
        let flatness = &self.flatness[..self.flatness.len() - 1];
        for (band, breath) in self.breath[..flatness.len()].iter_mut().enumerate() {
            let around = &flatness[band.saturating_sub(1)..flatness.len().min(band + 2)];
            *breath = around.iter().copied().fold(1.0, f32::min);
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

    pub fn measure_regions(&mut self, regions: &[PeakRegion]) {
        self.region_breath.resize(regions.len(), 0.0);
        vectorised!(simd => for (run, regions) in regions.chunks(LANES).enumerate() {
            let breath = self.breath(pick(simd, regions, |region| region.frequency));
            store(*breath, &mut self.region_breath[run * LANES..]);
        });
    }

    /// From 0 for partials to 1 for noise, at frequencies in cycles per sample.
    #[inline(always)]
    pub fn flatness<S: Simd>(&self, frequencies: f32x16<S>) -> f32x16<S> {
        look_up(&self.flatness, self.bands(frequencies))
    }

    /// The share of the power there that should not follow the pitch.
    #[inline(always)]
    pub fn breath<S: Simd>(&self, frequencies: f32x16<S>) -> f32x16<S> {
        let ramp = (frequencies * self.breath_period - 1.0) * (1.0 / (BREATH_RAMP - 1.0));
        look_up(&self.breath, self.bands(frequencies)) * ramp.max(0.0).min(1.0)
    }

    /// A frequency well below 0 Hz has no band, as one past Nyquist has none.
    #[inline(always)]
    fn bands<S: Simd>(&self, frequencies: f32x16<S>) -> f32x16<S> {
        let bands = frequencies * self.bands_per_cycle;
        (bands.simd_gt(-1.0)).select(bands, f32x16::splat(bands.token(), f32::MAX))
    }
}

/// The sum of the powers, and of their `rough_logarithm`s.
#[inline(always)]
fn sum_band<S: Simd>(simd: S, band: &[f32]) -> [f32; 2] {
    let [mut powers, mut logarithms] = [f32x16::splat(simd, 0.0); 2];
    for run in band.chunks(LANES) {
        let power = load(simd, run);
        powers += power;
        logarithms += power.to_bits().cast_signed().to_float::<f32x16<S>>();
    }
    [powers.reduce_sum(), logarithms.reduce_sum()]
}
