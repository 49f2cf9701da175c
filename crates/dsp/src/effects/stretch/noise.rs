//! Keeps noise from turning metallic in a long stretch.
//!
//! The chance peaks of a noise's spectrum last as long as the window, so stretched they become
//! tones. Where the spectrum is flat and has no partial, it gives way to fresh noise of the same colour.

use super::glide::Glide;
use super::prominence::Partial;
use super::rotation::write_rotors;
use crate::analysis::{AnalysisFrame, REGION_POWER_SHARE, SpectralFloor};
use crate::effects::model::Noise;
use crate::plan::Plan;
use crate::ramp::ramp;
use rustfft::num_complex::Complex32;
use std::ops::Range;

/// Over these stretches the fresh noise takes over.
pub const STRETCHES: Range<f32> = 2.0..3.0;
/// It comes in this slowly, so that catching up after an attack does not bring it.
const RISE_SECONDS: f32 = 0.04;
/// Flatness is judged over this many bins either side.
const REACH_BINS: usize = 24;
/// Power over its local geometric mean, on average: 2.5 dB for noise, and more with partials.
const DOUBTFUL_DB: Range<f32> = 3.75..5.25;
/// Smooths the chance peaks out of the colour.
const BLUR_HZ: f32 = 150.0;
/// And so does taking only this share of each new measurement.
const COLOUR_COEFFICIENT: f32 = 0.35;
/// A moving pitch's harmonics give way to breath over these frequencies.
const BREATH_HZ: Range<f32> = 4000.0..6000.0;
/// A harmonic that moves by this many bins of the main window smears.
const SMEARING_BINS: Range<f32> = 0.5..1.0;
/// A cell this far below the loudest, −90 dB, is not worth an oscillator.
const FAINTEST_POWER: f32 = 1e-9;

pub struct NoiseRenewal {
    noise: Noise,
    glide: Glide,
    floor: SpectralFloor,
    /// Running sums of each bin's power over its floor.
    height_sums: Vec<f32>,
    /// How far each bin of the main window is noise, 0 to 1.
    bin_shares: Vec<f32>,
    region_factors: Vec<f32>,
    /// The cells that are loud enough to play, and their phasors at no turn.
    cells: Vec<usize>,
    phasors: Vec<Complex32>,
    turns: Vec<f32>,
    rotors: Vec<Complex32>,
    /// The share of the noise's power that is fresh.
    amount: f32,
    /// Input since the noise was last measured; `None` while there is no fresh noise.
    unmeasured_samples: Option<usize>,
    plan: Plan,
}

impl NoiseRenewal {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        let mut noise = Noise::new(plan, channels);
        noise.rewind();
        Self {
            noise,
            glide: Glide::new(plan),
            floor: SpectralFloor::new(plan),
            height_sums: Vec::with_capacity(plan.max_bins() + 1),
            bin_shares: Vec::with_capacity(plan.max_bins()),
            region_factors: Vec::with_capacity(plan.max_bins()),
            cells: Vec::new(),
            phasors: Vec::new(),
            turns: Vec::new(),
            rotors: Vec::new(),
            amount: 0.0,
            unmeasured_samples: None,
            plan: plan.clone(),
        }
    }

    pub fn apply(&mut self, analysis: &mut AnalysisFrame, partials: &[Partial]) {
        let stretch = self.plan.hop_samples as f32 / analysis.hop_samples as f32;
        let most = self.amount + self.plan.hop_seconds() / RISE_SECONDS;
        self.amount = ramp(stretch, &STRETCHES).min(most);
        if self.amount == 0.0 || analysis.regions.is_empty() {
            (self.amount, self.unmeasured_samples) = (0.0, None);
            return;
        }
        // The spectrum changes only as fast as the input passes.
        match self.unmeasured_samples.map(|it| it + analysis.hop_samples) {
            Some(samples) if samples < self.plan.hop_samples => {
                self.unmeasured_samples = Some(samples);
            }
            _ => {
                let movement = self.glide.update(analysis.pitch, &analysis.main_power);
                self.find_noise(&analysis.main_power, movement);
                self.spare_partials(analysis, partials);
                self.measure(analysis);
            }
        }
        self.remove_old(analysis);
        self.add_fresh(analysis);
    }

    fn find_noise(&mut self, power: &[f32], movement: f32) {
        self.floor.update(power);
        let heights = self.floor.heights_db.iter().map(|db| db.min(30.0));
        self.height_sums.clear();
        self.height_sums.push(0.0);
        self.height_sums.extend(heights.scan(0.0, |sum, height_db| {
            *sum += power_of(height_db);
            Some(*sum)
        }));
        let doubtful = power_of(DOUBTFUL_DB.start)..power_of(DOUBTFUL_DB.end);
        let bin_hz = self.plan.sample_rate_hz / self.plan.main_window_samples() as f32;
        self.bin_shares.clear();
        self.bin_shares.extend((0..power.len()).map(|bin| {
            let around = bin.saturating_sub(REACH_BINS)..power.len().min(bin + REACH_BINS + 1);
            let sum = self.height_sums[around.end] - self.height_sums[around.start];
            let smear = ramp(movement * bin as f32, &SMEARING_BINS);
            let harmonics = smear * (1.0 - ramp(bin as f32 * bin_hz, &BREATH_HZ));
            (1.0 - ramp(sum / around.len() as f32, &doubtful)) * (1.0 - harmonics)
        }));
    }

    /// A partial that glides is as flat as noise in the main window.
    fn spare_partials(&mut self, analysis: &AnalysisFrame, partials: &[Partial]) {
        let bins_per_cycle = self.plan.main_window_samples() as f32;
        for Partial { bins, tonality } in partials {
            let [low, high] = [bins.start, bins.end - 1]
                .map(|bin| (analysis.bin_frequency[bin] * bins_per_cycle) as usize);
            for share in &mut self.bin_shares[low..=high] {
                *share *= 1.0 - tonality;
            }
        }
    }

    fn measure(&mut self, analysis: &AnalysisFrame) {
        self.weigh_regions(analysis, |share| share / REGION_POWER_SHARE);
        let is_first = self.unmeasured_samples.replace(0).is_none();
        let coefficient = if is_first { 1.0 } else { COLOUR_COEFFICIENT };
        self.noise.feed(analysis, &self.region_factors, coefficient);
        self.noise.blur(BLUR_HZ, &[], 0.0);

        let loudest = (analysis.regions.iter()).fold(0.0, |most, it| it.power.max(most));
        let cells = self.noise.powers().enumerate();
        let audible = cells.filter(|&(_, power)| power > FAINTEST_POWER * loudest);
        self.cells.clear();
        self.cells.extend(audible.map(|(cell, _)| cell));
        self.phasors.clear();
        for &cell in &self.cells {
            (self.noise).append_turned(cell, Complex32::ONE, &mut self.phasors);
        }
    }

    fn weigh_regions(&mut self, analysis: &AnalysisFrame, factor: impl Fn(f32) -> f32) {
        let (last, bins_per_cycle) = (self.bin_shares.len() - 1, self.plan.main_window_samples());
        self.region_factors.clear();
        self.region_factors
            .extend(analysis.regions.iter().map(|region| {
                let bin = (region.frequency * bins_per_cycle as f32) as usize;
                factor(self.bin_shares[bin.min(last)])
            }));
    }

    fn remove_old(&mut self, analysis: &mut AnalysisFrame) {
        let amount = self.amount;
        self.weigh_regions(analysis, |share| (1.0 - amount * share).sqrt());
        // Bins that have given way altogether are left out, which pays for the fresh ones.
        let (channels, mut start, mut kept) = (analysis.channels, 0, 0);
        for end in &mut analysis.layer_ends {
            for bin in std::mem::replace(&mut start, *end as usize)..*end as usize {
                let gain = self.region_factors[analysis.bin_region[bin] as usize];
                analysis.bin_region[kept] = analysis.bin_region[bin];
                analysis.bin_frequency[kept] = analysis.bin_frequency[bin];
                for channel in 0..channels {
                    analysis.bin_phasors[kept * channels + channel] =
                        analysis.bin_phasors[bin * channels + channel] * gain;
                }
                kept += usize::from(gain > 0.0);
            }
            *end = kept as u32;
        }
        analysis.bin_region.truncate(kept);
        analysis.bin_frequency.truncate(kept);
        analysis.bin_phasors.truncate(kept * channels);
    }

    /// Each oscillator joins the region that it lies in, and so is shifted and shaped with it.
    fn add_fresh(&mut self, analysis: &mut AnalysisFrame) {
        self.noise.advance();
        let input_bins = analysis.bin_region.len() as u32;
        (analysis.layer_ends).resize(self.plan.flat_layer(), input_bins);
        self.turns.clear();
        (self.turns).extend(self.cells.iter().map(|&cell| self.noise.turns(cell)));
        write_rotors(&mut self.rotors, &self.turns);
        let (gain, mut region) = (self.amount.sqrt(), 0);
        let phasors = self.phasors.chunks_exact(analysis.channels);
        for ((&cell, rotor), phasors) in self.cells.iter().zip(&self.rotors).zip(phasors) {
            let frequency = self.noise.frequency(cell);
            while (analysis.regions.get(region + 1)).is_some_and(|it| it.lower_edge <= frequency) {
                region += 1;
            }
            analysis.bin_frequency.push(frequency);
            analysis.bin_region.push(region as u32);
            (analysis.bin_phasors).extend(phasors.iter().map(|phasor| phasor * rotor * gain));
        }
        analysis.end_layer();
    }
}

fn power_of(decibels: f32) -> f32 {
    (decibels * (std::f32::consts::LOG2_10 / 10.0)).exp2()
}
