//! Turns down any frame that was rendered louder than its ceiling. The output is a crossfade between
//! frames, so it stays under the ceiling too, and the gain changes no faster than a hop.

use sinebank_bank::FrameLayout;
use sinebank_math::peak;
use std::collections::VecDeque;

pub(super) struct Ceiling {
    /// One for each frame that is being rendered.
    amplitudes: VecDeque<Option<f32>>,
    delay_frames: usize,
    limited: Vec<f32>,
}

impl Ceiling {
    pub fn new(layout: &FrameLayout, delay_frames: usize) -> Self {
        Self {
            amplitudes: VecDeque::with_capacity(delay_frames + 1),
            delay_frames,
            limited: vec![0.0; layout.max_samples()],
        }
    }

    pub fn reset(&mut self) {
        self.amplitudes.clear();
        self.amplitudes.resize(self.delay_frames, None);
    }

    /// Takes note of the ceiling of the frame that is about to be submitted.
    pub fn expect(&mut self, amplitude: Option<f32>) {
        self.amplitudes.push_back(amplitude);
    }

    /// Takes the blocks of the frame just collected.
    pub fn limit<'a>(&'a mut self, blocks: Option<&'a [f32]>) -> Option<&'a [f32]> {
        let (amplitude, blocks) = (self.amplitudes.pop_front().flatten(), blocks?);
        let gain = amplitude.map_or(1.0, |amplitude| amplitude / peak(blocks));
        if gain < 1.0 {
            let limited = &mut self.limited[..blocks.len()];
            (limited.iter_mut().zip(blocks)).for_each(|(out, sample)| *out = gain * sample);
            return Some(limited);
        }
        Some(blocks)
    }
}
