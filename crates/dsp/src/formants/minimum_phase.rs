//! The phase that goes with the formant filter's gains, by a Hilbert transform of their logarithm.
//! With it a resonance that has moved still rings after each glottal pulse, and not before.

use std::f32::consts::PI;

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
    /// Natural logarithms of amplitude, extended past both ends.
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
        let levels = (power_gains.skip(1)).map(|gain| 0.5 * gain.max(LEAST_POWER_GAIN).ln());
        self.levels.resize(REACH + 1, 0.0);
        self.levels.extend(levels);
        let [_, .., last] = self.levels[REACH..] else {
            return;
        };
        self.levels.resize(self.levels.len() + REACH, last);
        for away in 0..=REACH {
            self.levels[REACH - away] = self.levels[REACH + away.max(1)];
        }
        let transform = |levels: &[f32; 2 * REACH + 1]| {
            let term = |away| (levels[REACH + away] - levels[REACH - away]) / away as f32;
            (1..=REACH).step_by(2).map(term).sum::<f32>() * RESONANT_SHARE / (PI * PI)
        };
        (self.turns).extend(self.levels.array_windows().map(transform));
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
