//! Samples to integers, with dither where it can be heard.

use crate::audio::Block;

const MAX_DITHERED_BITS: u16 = 16;
/// Dither outlasts the last sample that needs it, since others are whole numbers by chance.
const DITHER_HOLD_SAMPLES: usize = 64;

pub(super) struct Quantiser {
    bits: u16,
    /// One for each channel, so that the file does not depend on how its samples come in blocks.
    dithers: Vec<Dither>,
    interleaved: Vec<i32>,
}

struct Dither {
    /// Seeded, so that the same command writes the same file.
    noise: fastrand::Rng,
    remaining_samples: usize,
}

impl Dither {
    /// Silence and bypassed audio need no rounding, so they get no noise.
    fn next(&mut self, is_exact: bool) -> f64 {
        self.remaining_samples = match is_exact {
            true => self.remaining_samples.saturating_sub(1),
            false => DITHER_HOLD_SAMPLES,
        };
        match self.remaining_samples {
            0 => 0.0,
            _ => triangular(&mut self.noise),
        }
    }
}

impl Quantiser {
    pub fn new(bits: u16) -> Self {
        Self {
            bits,
            dithers: Vec::new(),
            interleaved: Vec::new(),
        }
    }

    pub fn interleave(&mut self, block: &Block) -> &[i32] {
        let full_scale = f64::from(1u32 << (self.bits - 1));
        let to_steps = |sample: f32| f64::from(sample) * full_scale;
        let round = |steps: f64| nearest_integer(steps.clamp(-full_scale, full_scale - 1.0));
        self.interleaved.resize(block.len() * block[0].len(), 0);
        self.dithers
            .extend((self.dithers.len()..block.len()).map(|channel| Dither {
                noise: fastrand::Rng::with_seed(1 + channel as u64),
                remaining_samples: 0,
            }));
        for (channel, (samples, dither)) in block.iter().zip(&mut self.dithers).enumerate() {
            let frames = self.interleaved.chunks_exact_mut(block.len()).zip(samples);
            if self.bits <= MAX_DITHERED_BITS {
                for (frame, &sample) in frames {
                    let steps = to_steps(sample);
                    frame[channel] = round(steps + dither.next(steps == f64::from(round(steps))));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dither_does_not_depend_on_the_blocks() {
        let sound = Vec::from_iter((0..900).map(|n| f32::from(n % 400 < 200) * 0.1));
        let write = |block_samples| {
            let mut quantiser = Quantiser::new(16);
            let write = |block: &[f32]| quantiser.interleave(&vec![block.to_vec(); 2]).to_vec();
            Vec::from_iter(sound.chunks(block_samples).flat_map(write))
        };
        let whole = write(900);
        assert!(whole.contains(&3276) && whole.contains(&3278) && whole[600..800] == [0; 200]);
        assert!(write(70) == whole);
    }
}
