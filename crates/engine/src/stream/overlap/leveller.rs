//! Keeps a swarm's level steady while its copies beat against each other.
//!
//! The buses' powers add up to what their sum would have if they did not interfere. A slow gain
//! brings the sum to that. Stereo is levelled as mid and side, so that the mono sum is steady too.

use multiversion::multiversion;
use sinebank_dsp::Plan;

/// Of each of two one-pole filters: fast enough for a beat, too slow for a bass note's waveform.
const SMOOTHING_SECONDS: f32 = 0.01;
const LEAST_GAIN: f32 = 0.25;
const MOST_GAIN: f32 = 2.0;
/// Keeps the filters clear of denormals, and the gain at 1 in silence.
const SILENT_POWER: f32 = 1e-24;

#[derive(Clone, Copy)]
struct LevelState {
    /// After each filter: the power that the sum should have, and the power that it has.
    powers: [[f32; 2]; 2],
    gain: f32,
}

const AT_REST: LevelState = LevelState {
    powers: [[0.0; 2]; 2],
    gain: 1.0,
};

pub struct Leveller {
    channels: Vec<LevelState>,
    coefficient: f32,
    hop_samples: usize,
}

impl Leveller {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        Self {
            channels: vec![AT_REST; channels],
            coefficient: plan.one_pole_coefficient(SMOOTHING_SECONDS),
            hop_samples: plan.hop_samples,
        }
    }

    pub fn reset(&mut self) {
        self.channels.fill(AT_REST);
    }

    /// `hops` is the buses' sum and `powers` the sum of their squares, for each channel in turn.
    pub fn level(&mut self, hops: &mut [f32], powers: &[f32], is_wanted: bool) {
        if !is_wanted && self.channels.iter().all(|channel| channel.gain == 1.0) {
            return self.reset();
        }
        let (hop, is_stereo) = (self.hop_samples, self.channels.len() == 2);
        let swap = |hops: &mut [f32]| {
            if is_stereo {
                let (first, second) = hops.split_at_mut(hop);
                swap_mid_side(first, second);
            }
        };
        swap(hops);
        let channels = hops.chunks_exact_mut(hop).zip(powers.chunks_exact(hop));
        for (state, (samples, powers)) in self.channels.iter_mut().zip(channels) {
            let actual: f32 = samples.iter().map(|sample| sample * sample).sum();
            let mut now = [powers.iter().sum(), actual].map(|power: f32| power + SILENT_POWER);
            for filter in &mut state.powers {
                now = std::array::from_fn(|which| {
                    filter[which] + self.coefficient * (now[which] - filter[which])
                });
                *filter = now;
            }
            let gain = if is_wanted {
                (now[0] / now[1]).sqrt().clamp(LEAST_GAIN, MOST_GAIN)
            } else {
                1.0
            };
            ramp(samples, std::mem::replace(&mut state.gain, gain), gain);
        }
        swap(hops);
    }
}

/// Replaces the first `length` samples of a bus's channels with what it adds to the powers.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn square(channels: &mut [Vec<f32>], length: usize) {
    if let [left, right] = channels {
        for (a, b) in left[..length].iter_mut().zip(right) {
            (*a, *b) = (0.5 * (*a + *b) * (*a + *b), 0.5 * (*a - *b) * (*a - *b));
        }
        return;
    }
    for sample in channels.iter_mut().flat_map(|it| &mut it[..length]) {
        *sample *= *sample;
    }
}

/// Left and right to mid and side, or back.
fn swap_mid_side(first: &mut [f32], second: &mut [f32]) {
    for (a, b) in first.iter_mut().zip(second) {
        [*a, *b] = [*a + *b, *a - *b].map(|sum| sum * std::f32::consts::FRAC_1_SQRT_2);
    }
}

/// Applies a gain that moves in a straight line.
pub fn ramp(samples: &mut [f32], from: f32, to: f32) {
    let step = (to - from) / samples.len() as f32;
    for (n, sample) in (1..).zip(samples) {
        *sample *= from + n as f32 * step;
    }
}
