//! The samples of one window, in each channel. It slides along a longer buffer, so that most of the
//! input is copied once and not for every frame.

use crate::input::ChannelHistory;
use sinebank_math::AlignedBuffer;
use std::ops::Range;

pub struct Segment {
    channels: Vec<AlignedBuffer<f32>>,
    /// Of the buffers.
    window: Range<usize>,
    /// The times of the input that the window begins with.
    held: Range<i64>,
}

impl Segment {
    pub fn new(length_samples: usize, channels: usize) -> Self {
        let channel = |_| AlignedBuffer::zeroed(length_samples + length_samples / 4);
        Self {
            channels: (0..channels).map(channel).collect(),
            window: 0..length_samples,
            held: 0..0,
        }
    }

    pub fn reset(&mut self) {
        self.held = 0..0;
    }

    pub fn length_samples(&self) -> usize {
        self.window.len()
    }

    /// Makes it begin with these `times` of the input. The rest is for the caller to fill.
    pub fn begin_with(&mut self, input: &[ChannelHistory], times: Range<i64>) {
        let room = (self.channels[0].len() - self.window.end) as i64;
        let step = times.start - self.held.start;
        let (start, new) = match self.held.contains(&times.start) && step <= room {
            true => (
                self.window.start + step as usize,
                self.held.end.min(times.end),
            ),
            false => (0, times.start),
        };
        self.window = start..start + self.window.len();
        for (own, history) in self.channels.iter_mut().zip(input) {
            let samples = history.slice(new, (times.end - new) as usize);
            own[start + (new - times.start) as usize..][..samples.len()].copy_from_slice(samples);
        }
        self.held = times;
    }

    pub fn channel_mut(&mut self, channel: usize) -> &mut [f32] {
        &mut self.channels[channel][self.window.clone()]
    }

    /// A shorter window about the same centre.
    pub fn middle(&self, channel: usize, length_samples: usize) -> &[f32] {
        let start = self.window.start + (self.window.len() - length_samples) / 2;
        &self.channels[channel][start..][..length_samples]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_the_input_however_it_moves_and_whatever_followed_before() {
        let (mut input, mut segment) = ([ChannelHistory::new(4096)], Segment::new(64, 1));
        input[0].push(&Vec::from_iter((0..4096).map(|n| n as f32)));
        let (mut random, mut start) = (fastrand::Rng::with_seed(1), 500);
        for _ in 0..300 {
            start += random.i64(-2..14);
            let known = random.usize(..=64);
            segment.begin_with(&input, start..start + known as i64);
            segment.channel_mut(0)[known..].fill(-1.0);
            assert_eq!(
                &segment.middle(0, 64)[..known],
                input[0].slice(start, known)
            );
        }
    }
}
