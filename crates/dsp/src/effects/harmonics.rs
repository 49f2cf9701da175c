//! Gathers the peaks on each harmonic of a voiced frame into one region.
//!
//! In a voice the pitch moves too fast for the spectrum's own peaks to be the harmonics. Gathered
//! this way, every harmonic moves by an exact multiple of one shift, and the wave keeps its shape
//! (shape-invariant modification, after Quatieri and McAulay). A peak off the harmonics, such as the
//! last note ringing in the room, keeps its own region and so stays in tune.

use super::HarmonicSlope;
use super::phase_advance::PhaseAdvance;
use crate::analysis::{AnalysisFrame, PeakRegion, Pitch, loudest_power};
use crate::plan::Plan;
use rustfft::num_complex::Complex32;
use sinebank_math::ROUNDER;
use std::hint::select_unpredictable;

/// A fundamental that moves by more than this share in one frame is another note's.
const MOST_GLIDE: f32 = 0.15;
/// A region this near a harmonic, as a share of its frequency, helps to measure a steady note.
const MEASURING_REACH: f32 = 0.01;
/// A peak is part of a harmonic within this, 5 cents more, and twice as far as the pitch moves.
const REACH_HZ: f32 = 10.0;
const REACH: f32 = 0.003;
/// Wherever it lies, so is a peak 70 dB under the loudest.
const FAINT_SHARE: f32 = 1e-7;

/// Neighbouring bins add to different ones, so that none waits for the last.
type PartialSums = [f32; 4];

pub struct Harmonics {
    regions: Vec<PeakRegion>,
    /// For each peak, the region that it went to: in this frame, and in the last if that was voiced.
    homes: Vec<u32>,
    past_homes: Vec<u32>,
    past_harmonic_count: usize,
    bin_powers: Vec<f32>,
    /// For each peak and then for each harmonic, the power of its bins.
    sums: Vec<PartialSums>,
    /// What turns each peak's bins into its power.
    scales: Vec<f32>,
    /// For each harmonic, the power of the loudest peak in it.
    loudest: Vec<f32>,
    phase_advance: PhaseAdvance,
    past_fundamental: Option<f32>,
    reach: f32,
}

impl Harmonics {
    pub fn new(plan: &Plan, channels: usize, max_regions: usize) -> Self {
        Self {
            regions: Vec::with_capacity(max_regions),
            homes: Vec::with_capacity(max_regions),
            past_homes: Vec::with_capacity(max_regions),
            past_harmonic_count: 0,
            bin_powers: Vec::with_capacity(max_regions),
            sums: Vec::with_capacity(max_regions),
            scales: Vec::with_capacity(max_regions),
            loudest: Vec::with_capacity(max_regions),
            phase_advance: PhaseAdvance::new(plan, channels),
            past_fundamental: None,
            reach: plan.cycles_per_sample(REACH_HZ),
        }
    }

    pub fn reset(&mut self) {
        (self.past_fundamental, self.past_harmonic_count) = (None, 0);
    }

    /// An unvoiced frame keeps its regions. Either way each region is linked to the one that held
    /// its sound in the frame before, so that a change of grouping breaks no phase. Returns whether
    /// the grouping changed.
    pub fn regroup(&mut self, analysis: &mut AnalysisFrame) -> bool {
        let pitch = analysis.voiced.filter(|_| !analysis.regions.is_empty());
        let rough = pitch.map(|pitch| measure_if_steady(pitch, &analysis.regions));
        let past = std::mem::replace(&mut self.past_fundamental, rough);
        std::mem::swap(&mut self.homes, &mut self.past_homes);
        if past.is_some() {
            for peak in &mut analysis.regions {
                peak.past = *self.past_homes.get(peak.past as usize).unwrap_or(&u32::MAX);
            }
        }
        if let Some((pitch, rough)) = pitch.zip(rough) {
            let same_note = past.filter(|past| (rough / past - 1.0).abs() < MOST_GLIDE);
            self.sort_peaks(analysis, rough, pitch.movement, same_note.is_some());
            self.move_links(analysis);
            self.move_bins(analysis, rough, pitch.steadiness());
            let fine = self.phase_advance.refine(analysis, rough, same_note);
            let fundamental = fine + pitch.steadiness() * (rough - fine);
            for number in 0..analysis.harmonic_count {
                analysis.regions[number].frequency = number as f32 * fundamental;
            }
            analysis.fundamental = Some(fundamental);
        }
        self.past_harmonic_count = analysis.harmonic_count;
        past.is_some() != rough.is_some()
    }

    /// Makes the new regions, and finds each peak's.
    fn sort_peaks(
        &mut self,
        analysis: &mut AnalysisFrame,
        fundamental: f32,
        movement: f32,
        is_same_note: bool,
    ) {
        let room = self.regions.capacity() - analysis.regions.len();
        let count = ((0.5 / fundamental + 1.5) as usize).min(room).max(2);
        analysis.harmonic_count = count;
        // A harmonic of the same note goes on from itself, unless its loudest peak was no harmonic.
        let continued = if is_same_note {
            self.past_harmonic_count as u32
        } else {
            0
        };
        self.regions.clear();
        self.regions
            .extend((0..count as u32).map(|number| PeakRegion {
                frequency: 0.0,
                lower_edge: (number as f32 - 0.5).max(0.0) * fundamental,
                power: 0.0,
                past: if number < continued { number } else { u32::MAX },
            }));
        self.loudest.clear();
        self.loudest.resize(count, 0.0);
        self.homes.clear();
        let faint = FAINT_SHARE * loudest_power(&analysis.regions);
        for peak in &analysis.regions {
            let number = nearest_harmonic(peak.frequency, fundamental, count);
            let distance = (peak.frequency - number as i32 as f32 * fundamental).abs();
            if distance > self.reach + (REACH + 2.0 * movement) * peak.frequency
                && peak.power > faint
            {
                self.homes.push(self.regions.len() as u32);
                self.regions.push(*peak);
                continue;
            }
            self.homes.push(number as u32);
            if peak.power > self.loudest[number] {
                let goes_on = peak.past.max(number as u32) < continued;
                self.loudest[number] = peak.power;
                self.regions[number].past = if goes_on { number as u32 } else { peak.past };
            }
        }
    }

    /// Only the peaks off the harmonics still restart, or follow a neighbour.
    fn move_links(&self, analysis: &mut AnalysisFrame) {
        let count = analysis.harmonic_count as u32;
        let home = |peak: u32| self.homes[peak as usize];
        analysis.restarts.retain_mut(|region| {
            *region = home(*region);
            *region >= count
        });
        analysis.locks.retain_mut(|lock| {
            (lock.region, lock.leader) = (home(lock.region), home(lock.leader));
            lock.region >= count
        });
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
        let sums = zeroed(&mut self.sums, analysis.regions.len());
        for (bin, (power, &peak)) in powers.iter().zip(&analysis.bin_region).enumerate() {
            sums[peak as usize][bin % 4] += power;
        }
        let peaks = analysis.regions.iter().zip(sums);
        self.scales.clear();
        (self.scales)
            .extend(peaks.map(|(peak, sums)| peak.power / (total(sums) + f32::MIN_POSITIVE)));
    }

    fn move_bins(&mut self, analysis: &mut AnalysisFrame, fundamental: f32, steadiness: f32) {
        self.measure_bins(analysis);
        let (count, peaks) = (analysis.harmonic_count, &analysis.regions[..]);
        let (homes, scales) = (&self.homes[..peaks.len()], &self.scales[..peaks.len()]);
        let sums = zeroed(&mut self.sums, count + 1);
        let bins = analysis.bin_region.iter_mut().zip(&analysis.bin_frequency);
        // Without a branch. The last sums take what lies off the harmonics.
        for (bin, ((region, &frequency), power)) in bins.zip(&self.bin_powers).enumerate() {
            let (peak, nearest) = (
                *region as usize,
                nearest_harmonic(frequency, fundamental, count),
            );
            let home = homes[peak] as usize;
            // A steady peak stays whole, so that its skirts do not leak into the next harmonic.
            let is_far = (peaks[peak].frequency - frequency).abs() >= steadiness * fundamental;
            let home = select_unpredictable(is_far & (home < count), nearest, home);
            sums[home.min(count)][bin % 4] += power * scales[peak];
            *region = home as u32;
        }
        for (harmonic, sums) in self.regions[..count].iter_mut().zip(sums) {
            harmonic.power = total(sums);
        }
        std::mem::swap(&mut analysis.regions, &mut self.regions);
    }
}

fn zeroed(sums: &mut Vec<PartialSums>, count: usize) -> &mut [PartialSums] {
    sums.clear();
    sums.resize(count, [0.0; 4]);
    sums
}

fn total([a, b, c, d]: &PartialSums) -> f32 {
    (a + b) + (c + d)
}

#[inline]
fn nearest_harmonic(frequency: f32, fundamental: f32, count: usize) -> usize {
    let rounded = frequency * fundamental.recip() + ROUNDER;
    (rounded.to_bits().saturating_sub(ROUNDER.to_bits()) as usize).min(count - 1)
}

/// The waveform follows a moving pitch best, but the spectrum measures a steady one far more finely.
fn measure_if_steady(pitch: Pitch, regions: &[PeakRegion]) -> f32 {
    let (rough, steadiness) = (pitch.frequency, pitch.steadiness());
    if steadiness == 0.0 {
        return rough;
    }
    let mut errors = HarmonicSlope::default();
    for region in regions {
        let number = nearest_harmonic(region.frequency, rough, usize::MAX);
        let error = region.frequency - number as f32 * rough;
        if error.abs() < MEASURING_REACH * region.frequency {
            errors.add(number, region.power, error);
        }
    }
    rough + steadiness * errors.slope()
}
