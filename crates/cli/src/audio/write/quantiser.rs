//! Samples to integers, with dither where it can be heard.

use crate::audio::Block;

const MAX_DITHERED_BITS: u16 = 16;

pub(super) struct Quantiser {
    bits: u16,
    /// Seeded, so that the same command writes the same file.
    noise: fastrand::Rng,
    interleaved: Vec<i32>,
}

impl Quantiser {
    pub fn new(bits: u16) -> Self {
        Self {
            bits,
            noise: fastrand::Rng::with_seed(1),
            interleaved: Vec::new(),
        }
    }

    pub fn interleave(&mut self, block: &Block) -> &[i32] {
        let full_scale = f64::from(1u32 << (self.bits - 1));
        let to_steps = |sample: f32| f64::from(sample) * full_scale;
        let round = |steps: f64| nearest_integer(steps.clamp(-full_scale, full_scale - 1.0));
        self.interleaved.resize(block.len() * block[0].len(), 0);
        for (channel, samples) in block.iter().enumerate() {
            // Silence and bypassed audio need no rounding, so they get no noise.
            let is_exact = |&sample: &f32| to_steps(sample) == f64::from(round(to_steps(sample)));
            let frames = self.interleaved.chunks_exact_mut(block.len()).zip(samples);
            if self.bits <= MAX_DITHERED_BITS && !samples.iter().all(is_exact) {
                for (frame, &sample) in frames {
                    frame[channel] = round(to_steps(sample) + triangular(&mut self.noise));
                }
            } else {
                for (frame, &sample) in frames {
                    frame[channel] = round(to_steps(sample));
                }
            }
        }
        &self.interleaved
    }
}

/// Baseline x86-64 has no instruction for `round`. In a sum this large a step is 1, so the
/// addition rounds, and the integer is left in the low bits.
fn nearest_integer(value: f64) -> i32 {
    const NO_FRACTION: f64 = (3u64 << 51) as f64;
    (value + NO_FRACTION).to_bits() as i32
}

/// Between −1 and 1, which makes the rounding error's level independent of the signal.
fn triangular(noise: &mut fastrand::Rng) -> f64 {
    let bits = noise.u64(..);
    (f64::from(bits as u32) - f64::from((bits >> 32) as u32)) / f64::from(u32::MAX)
}
