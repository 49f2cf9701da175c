//! Samples to integers, with dither where it can be heard, and a count of what clips.

use super::Block;

const MAX_DITHERED_BITS: u16 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Clipping {
    pub samples: u64,
    /// The largest of them, where full scale is 1.
    pub peak: f32,
}

pub(super) struct Quantiser {
    bits: u16,
    /// Seeded, so that the same command writes the same file.
    noise: fastrand::Rng,
    interleaved: Vec<i32>,
    pub clipping: Clipping,
}

impl Quantiser {
    pub fn new(bits: u16) -> Self {
        Self {
            bits,
            noise: fastrand::Rng::with_seed(1),
            interleaved: Vec::new(),
            clipping: Clipping::default(),
        }
    }

    pub fn interleave(&mut self, block: &Block) -> &[i32] {
        let full_scale = f64::from(1u32 << (self.bits - 1));
        self.interleaved.resize(block.len() * block[0].len(), 0);
        for (channel, samples) in block.iter().enumerate() {
            // Silence and bypassed audio need no rounding, so they get no noise.
            let is_exact = |sample: &f32| {
                let steps = f64::from(*sample) * full_scale;
                steps == f64::from(steps as i32)
            };
            let dithered = self.bits <= MAX_DITHERED_BITS && !samples.iter().all(is_exact);
            let slots = self
                .interleaved
                .iter_mut()
                .skip(channel)
                .step_by(block.len());
            for (slot, &sample) in slots.zip(samples) {
                if sample.abs() > 1.0 {
                    self.clipping.samples += 1;
                    self.clipping.peak = self.clipping.peak.max(sample.abs());
                }
                let dither = if dithered {
                    triangular(&mut self.noise)
                } else {
                    0.0
                };
                let steps =
                    (f64::from(sample) * full_scale + dither).clamp(-full_scale, full_scale - 1.0);
                // Baseline x86-64 has no instruction for `round`.
                *slot = (steps + 0.5f64.copysign(steps)) as i32;
            }
        }
        &self.interleaved
    }
}

/// Between −1 and 1, which makes the rounding error's level independent of the signal.
fn triangular(noise: &mut fastrand::Rng) -> f64 {
    let bits = noise.u64(..);
    (f64::from(bits as u32) - f64::from((bits >> 32) as u32)) / f64::from(u32::MAX)
}
