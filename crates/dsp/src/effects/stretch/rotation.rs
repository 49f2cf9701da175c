//! The phase vocoder's step, with identity phase locking: each peak region gains the phase that its
//! partial would have in the time by which the synthesis hop outlasts the analysis hop.

use super::harmonic_lock::HarmonicLock;
use crate::analysis::{AnalysisFrame, PeakRegion};
use crate::plan::Plan;
use multiversion::multiversion;
use rustfft::num_complex::Complex32;
use sinebank_math::{rotor, wrap_turns};

pub struct StretchRotation {
    /// The frame's regions and each bin's, from before any grouping by harmonic.
    peaks: Vec<PeakRegion>,
    bin_peak: Vec<u32>,
    /// For each peak.
    turns: Vec<f32>,
    /// The rotation and frequency of each peak of the last frame.
    past: Vec<(f32, f32)>,
    rotors: Vec<Complex32>,
    harmonics: HarmonicLock,
    hop_samples: f32,
}

impl StretchRotation {
    pub fn new(plan: &Plan) -> Self {
        Self {
            peaks: Vec::new(),
            bin_peak: Vec::new(),
            turns: Vec::new(),
            past: Vec::new(),
            rotors: Vec::new(),
            harmonics: HarmonicLock::new(plan),
            hop_samples: plan.hop_samples as f32,
        }
    }

    /// Moves on one frame. Call before it is grouped by harmonic.
    pub fn follow_peaks(&mut self, analysis: &AnalysisFrame) {
        let surplus_samples = self.hop_samples - analysis.hop_samples as f32;
        self.peaks.clone_from(&analysis.regions);
        self.bin_peak.clone_from(&analysis.bin_region);
        self.turns.clear();
        self.turns.extend(self.peaks.iter().map(|peak| {
            let past = self.past.get(peak.past as usize);
            past.map_or(0.0, |&(turns, frequency)| {
                wrap_turns(turns + (frequency + peak.frequency) / 2.0 * surplus_samples)
            })
        }));
        for &peak in &analysis.restarts {
            self.turns[peak as usize] = 0.0;
        }
        for lock in &analysis.locks {
            let goal = self.turns[lock.leader as usize];
            let turns = &mut self.turns[lock.region as usize];
            *turns = wrap_turns(*turns + analysis.lock_strength * wrap_turns(goal - *turns));
        }
    }

    /// Turns the bins, once the frame is grouped.
    pub fn apply(&mut self, analysis: &mut AnalysisFrame) {
        let surplus_samples = self.hop_samples - analysis.hop_samples as f32;
        (self.harmonics).lock(analysis, &self.peaks, surplus_samples, &mut self.turns);
        self.past.clear();
        let frequencies = self.peaks.iter().map(|peak| peak.frequency);
        (self.past).extend(self.turns.iter().copied().zip(frequencies));

        self.turns.extend(self.harmonics.turns());
        write_rotors(&mut self.rotors, &self.turns);
        let (of_peaks, of_harmonics) = self.rotors.split_at(self.peaks.len());
        let bins = analysis.bin_phasors.chunks_exact_mut(analysis.channels);
        for ((phasors, &peak), &region) in bins.zip(&self.bin_peak).zip(&analysis.bin_region) {
            let rotor = match of_harmonics.get(region as usize) {
                Some(&rotor) if self.harmonics.holds(peak as usize) => rotor,
                _ => of_peaks[peak as usize],
            };
            phasors.iter_mut().for_each(|phasor| *phasor *= rotor);
        }
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn write_rotors(rotors: &mut Vec<Complex32>, turns: &[f32]) {
    rotors.resize(turns.len(), Complex32::ZERO);
    for (out, &turns) in rotors.iter_mut().zip(turns) {
        *out = rotor(turns);
    }
}
