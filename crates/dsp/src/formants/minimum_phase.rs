//! The phase that goes with the formant filter's gains, by a Hilbert transform of their logarithm.
//! With it a resonance that has moved still rings after each glottal pulse, and not before.

use crate::lanes::each_lane;
use sinebank_math::simd::*;
use sinebank_math::{log2, vectorised};
use std::f32::consts::{LN_2, PI};

/// The transform is cut off this many harmonics either side.
const REACH: usize = 15;
/// In a real voice the rest of the gains' ripple is the source's and the measurement's, and its phase
/// would blur the pulse.
const RESONANT_SHARE: f32 = 0.75;
/// −60 dB.
const LEAST_POWER_GAIN: f32 = 1e-6;

pub struct MinimumPhase {
    /// For each harmonic, from 0 Hz.
    pub turns: Vec<f32>,
    /// Binary logarithms of power, extended past both ends.
    levels: Vec<f32>,
}

impl MinimumPhase {
    pub fn new(max_harmonics: usize) -> Self {
        Self {
            turns: Vec::with_capacity(max_harmonics),
            levels: Vec::with_capacity(max_harmonics + 2 * REACH),
        }
    }

    pub fn set_flat(&mut self, harmonics: usize) {
        self.turns.clear();
        self.turns.resize(harmonics, 0.0);
    }

    /// From the gain in power at 0 Hz, which is ignored, and at each harmonic.
    pub fn update(&mut self, power_gains: impl Iterator<Item = f32>) {
        self.turns.clear();
        self.levels.clear();
        let levels = power_gains.skip(1);
        self.levels.resize(REACH + 1, 0.0);
        self.levels.extend(levels);
        vectorised!(simd => for gains in self.levels[REACH + 1..].chunks_mut(LANES) {
            store(*each_lane(load(simd, gains).max(LEAST_POWER_GAIN), log2), gains);
        });
        let [_, .., last] = self.levels[REACH..] else {
            return;
        };
        self.levels.resize(self.levels.len() + REACH, last);
        for away in 0..=REACH {
            self.levels[REACH - away] = self.levels[REACH + away.max(1)];
        }
        self.turns.resize(self.levels.len() - 2 * REACH, 0.0);
        vectorised!(simd => for (run, turns) in self.turns.chunks_mut(LANES).enumerate() {
            let (levels, mut sum) = (&self.levels[run * LANES..], f32x16::splat(simd, 0.0));
            for step in 0..REACH.div_ceil(2) {
                let away = 2 * step + 1;
                let rise = load(simd, &levels[REACH + away..]) - load(simd, &levels[REACH - away..]);
                sum = rise.mul_add(1.0 / away as f32, sum);
            }
            store(*(sum * (0.5 * LN_2 * RESONANT_SHARE / (PI * PI))), turns);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustfft::num_complex::Complex32;

    #[test]
    fn finds_the_phase_of_a_causal_filter() {
        let response = |number: usize| 1.0 + 0.5 * Complex32::cis(-0.9 * number as f32);
        let mut phase = MinimumPhase::new(60);
        phase.update((0..60).map(|number| response(number).norm_sqr()));
        for number in 20..40 {
            let turns = phase.turns[number] / RESONANT_SHARE;
            assert!((turns - response(number).arg() / (2.0 * PI)).abs() < 0.015);
        }
    }
}
