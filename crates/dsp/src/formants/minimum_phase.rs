//! The phase that goes with the formant filter's gains, by a Hilbert transform of their logarithm.
//! With it a resonance that has moved still rings after each glottal pulse, and not before.

use std::f32::consts::PI;

/// The transform is cut off this many harmonics either side.
const REACH: usize = 15;
/// −60 dB. A gain below this is a gap that breath fills, and no resonance.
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

    /// From the gain in power at 0 Hz, which is ignored, and at one or more harmonics.
    pub fn update(&mut self, power_gains: &[f32]) {
        let last = power_gains.len() - 1;
        let level = |place: usize| {
            let gain = power_gains[place.abs_diff(REACH).clamp(1, last)];
            0.5 * gain.max(LEAST_POWER_GAIN).ln()
        };
        self.levels.clear();
        self.levels.extend((0..=last + 2 * REACH).map(level));
        self.turns.clear();
        self.turns.extend(
            self.levels
                .array_windows()
                .map(|levels: &[f32; 2 * REACH + 1]| {
                    let terms = (1..=REACH)
                        .step_by(2)
                        .map(|away| (levels[REACH + away] - levels[REACH - away]) / away as f32);
                    terms.sum::<f32>() / (PI * PI)
                }),
        );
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
        phase.update(&Vec::from_iter(
            (0..60).map(|number| response(number).norm_sqr()),
        ));
        for number in 20..40 {
            assert!((phase.turns[number] - response(number).arg() / (2.0 * PI)).abs() < 0.015);
        }
    }
}
