//! The samples of one window, in each channel.

use sinebank_math::AlignedBuffer;

pub struct Segment {
    pub channels: Vec<AlignedBuffer<f32>>,
}

impl Segment {
    pub fn new(length_samples: usize, channels: usize) -> Self {
        let channel = |_| AlignedBuffer::zeroed(length_samples);
        Self {
            channels: (0..channels).map(channel).collect(),
        }
    }

    pub fn length_samples(&self) -> usize {
        self.channels[0].len()
    }

    /// Copies each channel's `samples` to `start` and on.
    pub fn write<'a>(&mut self, start: usize, samples: impl Fn(usize) -> &'a [f32]) {
        for (channel, own) in self.channels.iter_mut().enumerate() {
            let samples = samples(channel);
            own[start..][..samples.len()].copy_from_slice(samples);
        }
    }

    /// A shorter window about the same centre.
    pub fn middle(&self, channel: usize, length_samples: usize) -> &[f32] {
        &self.channels[channel][(self.length_samples() - length_samples) / 2..][..length_samples]
    }
}
