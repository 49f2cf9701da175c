//! Regroups a voiced frame's bins into one region for each harmonic.
//!
//! In a voice the pitch moves too fast for the spectrum's own peaks to be the harmonics. Cut this
//! way, every harmonic moves by an exact multiple of one shift, and the wave keeps its shape
//! (shape-invariant modification, after Quatieri and McAulay).

use super::phase_advance::PhaseAdvance;
use crate::analysis::{AnalysisFrame, PeakRegion, Pitch};
use crate::plan::Plan;
use rustfft::num_complex::Complex32;

/// A fundamental that moves by more than this share in one frame is another note's.
const MOST_GLIDE: f32 = 0.15;
/// A region this near a harmonic, as a share of its frequency, helps to measure a steady note.
const MEASURING_REACH: f32 = 0.01;

pub struct Harmonics {
    regions: Vec<PeakRegion>,
    bin_powers: Vec<f32>,
    /// What turns each original region's bins into its power.
    scales: Vec<f32>,
    /// For each harmonic, the power of the loudest original region in it.
    loudest: Vec<f32>,
    phase_advance: PhaseAdvance,
    past_fundamental: Option<f32>,
}

impl Harmonics {
    pub fn new(plan: &Plan, channels: usize, max_regions: usize) -> Self {
        Self {
            regions: Vec::with_capacity(max_regions),
            bin_powers: Vec::with_capacity(max_regions),
            scales: Vec::with_capacity(max_regions),
            loudest: Vec::with_capacity(max_regions),
            phase_advance: PhaseAdvance::new(plan, channels),
            past_fundamental: None,
        }
    }

    pub fn reset(&mut self) {
        self.past_fundamental = None;
    }

    /// An unvoiced frame keeps its regions. Either way each region is linked to the one that held
    /// its sound in the frame before, so that a change of grouping breaks no phase. Returns whether
    /// the grouping changed.
    pub fn regroup(&mut self, analysis: &mut AnalysisFrame) -> bool {
        let pitch = analysis.voiced.filter(|_| !analysis.regions.is_empty());
        let rough = pitch.map(|pitch| measure_if_steady(pitch, &analysis.regions));
        let past = std::mem::replace(&mut self.past_fundamental, rough);
        let is_same_note = rough
            .zip(past)
            .is_some_and(|(now, past)| (now / past - 1.0).abs() < MOST_GLIDE);
        if let Some((pitch, rough)) = pitch.zip(rough) {
            self.cut(analysis, rough, pitch.steadiness());
            let fine = (self.phase_advance).refine(analysis, rough, past.filter(|_| is_same_note));
            let fundamental = fine + pitch.steadiness() * (rough - fine);
            for (number, region) in analysis.regions.iter_mut().enumerate() {
                region.frequency = number as f32 * fundamental;
            }
            analysis.fundamental = Some(fundamental);
        }
        if let Some(past) = past {
            for (number, region) in (0..).zip(&mut analysis.regions) {
                let nearest = (region.frequency / past + 0.5) as u32;
                region.past = if is_same_note { number } else { nearest };
            }
        }
        past.is_some() != rough.is_some()
    }

    fn measure_bins(&mut self, analysis: &AnalysisFrame) {
        let (phasors, powers) = (&analysis.bin_phasors, &mut self.bin_powers);
        let power_of = |bin: &[Complex32]| bin.iter().map(Complex32::norm_sqr).sum::<f32>();
        powers.clear();
        match analysis.channels {
            // A fixed width vectorises.
            2 => powers.extend(phasors.as_chunks::<2>().0.iter().map(|bin| power_of(bin))),
            channels => powers.extend(phasors.chunks_exact(channels).map(power_of)),
        }
    }

    fn cut(&mut self, analysis: &mut AnalysisFrame, fundamental: f32, steadiness: f32) {
        self.measure_bins(analysis);
        self.scales.clear();
        self.scales
            .resize(analysis.regions.len(), f32::MIN_POSITIVE);
        for (power, &region) in self.bin_powers.iter().zip(&analysis.bin_region) {
            self.scales[region as usize] += power;
        }
        for (scale, region) in self.scales.iter_mut().zip(&analysis.regions) {
            *scale = region.power / *scale;
        }

        let top = ((0.5 / fundamental + 0.5) as u32).clamp(1, self.regions.capacity() as u32 - 1);
        let period = fundamental.recip();
        let harmonic_of = |frequency: f32| ((frequency * period + 0.5) as i32 as u32).min(top);
        self.regions.clear();
        self.regions.extend((0..=top).map(|harmonic| PeakRegion {
            frequency: 0.0,
            lower_edge: (harmonic as f32 - 0.5).max(0.0) * fundamental,
            power: 0.0,
            past: u32::MAX,
        }));
        self.loudest.clear();
        self.loudest.resize(self.regions.len(), 0.0);
        for region in &analysis.regions {
            let harmonic = harmonic_of(region.frequency) as usize;
            if region.power > self.loudest[harmonic] {
                (self.loudest[harmonic], self.regions[harmonic].past) = (region.power, region.past);
            }
        }
        let bins = analysis.bin_region.iter_mut().zip(&analysis.bin_frequency);
        for ((region, &frequency), power) in bins.zip(&self.bin_powers) {
            // A steady peak stays whole, so that its skirts do not leak into the next harmonic.
            let peak = analysis.regions[*region as usize].frequency;
            let is_near = (peak - frequency).abs() < steadiness * fundamental;
            let harmonic = harmonic_of(if is_near { peak } else { frequency });
            self.regions[harmonic as usize].power += power * self.scales[*region as usize];
            *region = harmonic;
        }
        std::mem::swap(&mut analysis.regions, &mut self.regions);
        analysis.restarts.clear();
        analysis.locks.clear();
    }
}

/// The waveform follows a moving pitch best, but the spectrum measures a steady one far more finely.
fn measure_if_steady(pitch: Pitch, regions: &[PeakRegion]) -> f32 {
    let (rough, steadiness) = (pitch.frequency, pitch.steadiness());
    if steadiness == 0.0 {
        return rough;
    }
    let (mut moment, mut weight) = (0.0, f32::MIN_POSITIVE);
    for region in regions {
        let harmonic = (region.frequency / rough + 0.5) as i32 as f32;
        let error = region.frequency - harmonic * rough;
        if error.abs() < MEASURING_REACH * region.frequency {
            moment += region.power * harmonic * error;
            weight += region.power * harmonic * harmonic;
        }
    }
    rough + steadiness * moment / weight
}
