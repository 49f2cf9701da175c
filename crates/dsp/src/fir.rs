//! Sums of products that vectorise, and the FIR decimator that is made of them.

use crate::input::ChannelHistory;
use crate::lanes::runs;
use sinebank_math::simd::*;
use sinebank_math::vectorised;

/// Outputs that are worked out side by side, so that they share each load of the taps.
const OUTPUTS_AT_ONCE: usize = 4;

/// Of two slices of one length.
pub fn dot(first: &[f32], second: &[f32]) -> f32 {
    vectorised!(simd => {
        let mut sums = f32x16::splat(simd, 0.0);
        let (count, second) = (first.len() / LANES, &second[..first.len()]);
        let (a, b) = (runs(first, 0, count), runs(second, 0, count));
        for run in 0..count {
            sums = f32x16::load_array(simd, a[run]).mul_add(b[run], sums);
        }
        // The last vector overlaps the one before, and leaves out the values that were in that.
        let last = first.len().saturating_sub(LANES);
        let is_new = lane_numbers(simd).simd_ge((count * LANES - last) as i32);
        sums = is_new.select(load(simd, &first[last..]).mul_add(load(simd, &second[last..]), sums), sums);
        sums.reduce_sum()
    })
}

/// Filters, and keeps one sample in `step_samples`.
#[derive(Clone)]
pub struct FirDecimator {
    /// For the oldest sample first.
    taps: Vec<f32>,
    step_samples: usize,
}

impl FirDecimator {
    /// The impulse response is scaled to a gain of 1 at 0 Hz.
    pub fn new(response: &[f64], step_samples: usize) -> Self {
        let gain: f64 = response.iter().sum();
        let mut taps = Vec::from_iter(response.iter().map(|tap| (tap / gain) as f32));
        taps.resize(taps.len().next_multiple_of(LANES), 0.0);
        taps.reverse();
        Self { taps, step_samples }
    }

    /// The first output is the filter's when sample `time` has just come in.
    pub fn run(&self, input: &ChannelHistory, time: i64, outputs: &mut [f32]) {
        if let Some(steps) = outputs.len().checked_sub(1) {
            let (start, length) = (time + 1 - self.taps.len() as i64, self.taps.len());
            let samples = input.slice(start, length + steps * self.step_samples);
            vectorised!(simd => convolve(simd, &self.taps, samples, self.step_samples, outputs));
        }
    }
}

#[inline(always)]
fn convolve<S: Simd>(simd: S, taps: &[f32], samples: &[f32], step: usize, outputs: &mut [f32]) {
    let (taps, last) = (taps.as_chunks::<LANES>().0, outputs.len() - 1);
    for (group, outputs) in outputs.chunks_mut(OUTPUTS_AT_ONCE).enumerate() {
        let mut windows = [taps; OUTPUTS_AT_ONCE];
        for n in 0..OUTPUTS_AT_ONCE {
            let start = last.min(group * OUTPUTS_AT_ONCE + n) * step;
            windows[n] = &samples[start..].as_chunks().0[..taps.len()];
        }
        let mut sums = [f32x16::splat(simd, 0.0); OUTPUTS_AT_ONCE];
        for run in 0..taps.len() {
            for n in 0..OUTPUTS_AT_ONCE {
                sums[n] = f32x16::load_array(simd, windows[n][run]).mul_add(taps[run], sums[n]);
            }
        }
        // Interleaved, each sum's lanes are every fourth.
        let [a, b, c, d] = interleave(sums);
        let (low, high) = ((a + b) + (c + d)).split();
        let (low, high) = (low + high).split();
        store(*(low + high), outputs);
    }
}
