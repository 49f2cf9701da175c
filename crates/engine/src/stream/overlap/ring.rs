//! Sound that has been rendered and is not due yet.

use multiversion::multiversion;

/// A circular buffer for each channel, which is added to ahead of the present and read at it.
pub struct DelayRing {
    samples: Vec<f32>,
    ring_samples: usize,
    position: usize,
    /// From here on everything is zero. While it is 0 the ring's memory is not touched.
    pending_samples: usize,
}

impl DelayRing {
    pub fn new(channels: usize, ring_samples: usize) -> Self {
        Self {
            samples: vec![0.0; channels * ring_samples],
            ring_samples,
            position: 0,
            pending_samples: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.pending_samples == 0
    }

    pub fn pending_samples(&self) -> usize {
        self.pending_samples
    }

    pub fn clear(&mut self) {
        for channel in 0..self.samples.len() / self.ring_samples {
            self.stretch(channel, 0, self.pending_samples)
                .into_iter()
                .for_each(|part| part.fill(0.0));
        }
        self.pending_samples = 0;
    }

    /// In two parts, where it wraps.
    fn stretch(&mut self, channel: usize, ahead: usize, length: usize) -> [&mut [f32]; 2] {
        let ring = &mut self.samples[channel * self.ring_samples..][..self.ring_samples];
        let (start, end) = ring.split_at_mut((self.position + ahead) % self.ring_samples);
        let first = length.min(end.len());
        [&mut end[..first], &mut start[..length - first]]
    }

    pub fn add(&mut self, channel: usize, ahead: usize, samples: &[f32]) {
        self.pending_samples = self.pending_samples.max(ahead + samples.len());
        let [first, second] = self.stretch(channel, ahead, samples.len());
        add_to(second, &samples[first.len()..]);
        add_to(first, samples);
    }

    /// Moves on by a hop, which it writes to `hops`: one for each channel in turn.
    pub fn take(&mut self, hop_samples: usize, hops: &mut [f32]) {
        if self.is_empty() {
            return hops.fill(0.0);
        }
        for (channel, hop) in hops.chunks_exact_mut(hop_samples).enumerate() {
            let parts = self.stretch(channel, 0, hop_samples);
            let outputs = <[_; 2]>::from(hop.split_at_mut(parts[0].len()));
            for (part, output) in parts.into_iter().zip(outputs) {
                output.copy_from_slice(part);
                part.fill(0.0);
            }
        }
        self.position = (self.position + hop_samples) % self.ring_samples;
        self.pending_samples = self.pending_samples.saturating_sub(hop_samples);
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn add_to(sums: &mut [f32], samples: &[f32]) {
    (sums.iter_mut().zip(samples)).for_each(|(sum, sample)| *sum += sample);
}
