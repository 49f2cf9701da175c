//! Phase propagation: the rotation that one voice adds to each region's analysed phase, so that
//! shifted partials run on without a break from frame to frame.

use crate::analysis::{AnalysisFrame, PeakRegion};
use crate::plan::{Grouping, Plan};
use multiversion::multiversion;
use rustfft::num_complex::Complex32;
use sinebank_math::{rotor, wrap_turns};

/// An unshifted voice returns to zero rotation at this rate, a detuning too small to hear, and
/// then equals its input.
const RELAX_TURNS_PER_SECOND: f32 = 0.7;
/// After an edited note, the next must keep its pitch: no partial is detuned by more than a cent.
const GENTLE_DETUNING: f32 = 0.00058;
const LEAST_GENTLE_SHARE: f32 = 0.1;

pub struct Rotation {
    /// For each region, at the frame's centre.
    turns: Vec<f32>,
    /// For each region of the last frame, half a hop past its centre.
    past_turns: Vec<f32>,
    half_hop_samples: f32,
    relax_turns: f32,
    is_at_rest: bool,
    is_gentle: bool,
}

impl Rotation {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            turns: Vec::with_capacity(max_regions),
            past_turns: Vec::with_capacity(max_regions),
            half_hop_samples: plan.hop_samples as f32 / 2.0,
            relax_turns: if plan.grouping == Grouping::SingleBins {
                0.0
            } else {
                RELAX_TURNS_PER_SECOND * plan.hop_seconds()
            },
            is_at_rest: true,
            is_gentle: false,
        }
    }

    pub fn reset(&mut self) {
        self.past_turns.clear();
        (self.is_at_rest, self.is_gentle) = (true, false);
    }

    /// Makes its next return to rest a slow one.
    pub fn relax_gently(&mut self) {
        self.is_gentle = true;
    }

    /// Whether the last frame was neither shifted nor turned.
    pub fn is_at_rest(&self) -> bool {
        self.is_at_rest
    }

    /// Moves on one frame, given each region's shift in cycles per sample. Returns the rotations,
    /// which may be adjusted before `finish`.
    pub fn advance(&mut self, analysis: &AnalysisFrame, shifts: &[f32]) -> &mut [f32] {
        self.turns.clear();
        self.turns
            .extend(analysis.regions.iter().zip(shifts).map(|(region, shift)| {
                let past = self
                    .past_turns
                    .get(region.past as usize)
                    .copied()
                    .unwrap_or(0.0);
                wrap_turns(past + shift * self.half_hop_samples)
            }));
        let age_samples = analysis.onset_age_samples.unwrap_or(0) as f32;
        for &region in &analysis.restarts {
            self.turns[region as usize] = wrap_turns(shifts[region as usize] * age_samples);
        }
        for lock in &analysis.locks {
            let (region, leader) = (lock.region as usize, lock.leader as usize);
            let goal = self.turns[leader] + (shifts[leader] - shifts[region]) * lock.meet_samples;
            let turns = &mut self.turns[region];
            *turns = wrap_turns(*turns + analysis.lock_strength * wrap_turns(goal - *turns));
        }

        &mut self.turns
    }

    /// Ends the frame, and appends each region's rotor: its gain and rotation.
    pub fn finish(
        &mut self,
        regions: &[PeakRegion],
        shifts: &[f32],
        gains: &[f32],
        rotors: &mut Vec<Complex32>,
    ) {
        self.is_at_rest = shifts.iter().all(|&shift| shift == 0.0) && self.relax(regions);
        self.is_gentle &= !self.is_at_rest;
        self.past_turns.clear();
        self.past_turns.extend(
            self.turns
                .iter()
                .zip(shifts)
                .map(|(turns, shift)| turns + shift * self.half_hop_samples),
        );
        let start = rotors.len();
        rotors.resize(start + self.turns.len(), Complex32::ZERO);
        write_rotors(&mut rotors[start..], &self.turns, gains);
    }

    /// Returns whether no rotation is left.
    fn relax(&mut self, regions: &[PeakRegion]) -> bool {
        let least = self.relax_turns
            * if self.is_gentle {
                LEAST_GENTLE_SHARE
            } else {
                1.0
            };
        for (turns, region) in self.turns.iter_mut().zip(regions) {
            let gentle = GENTLE_DETUNING * region.frequency * 2.0 * self.half_hop_samples;
            let step = gentle.clamp(least, self.relax_turns);
            *turns -= turns.clamp(-step, step);
        }
        self.turns.iter().all(|&turns| turns == 0.0)
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn write_rotors(rotors: &mut [Complex32], turns: &[f32], gains: &[f32]) {
    for ((out, &turns), &gain) in rotors.iter_mut().zip(turns).zip(gains) {
        *out = rotor(turns) * gain;
    }
}
