//! Adds rendered spans into a stream.

pub(super) struct Overlap {
    /// One span for each channel in turn; its first hop is finished.
    samples: Vec<f32>,
    span_samples: usize,
    hop_samples: usize,
    read_samples: usize,
}

impl Overlap {
    pub fn new(channels: usize, span_samples: usize, hop_samples: usize) -> Self {
        Self {
            samples: vec![0.0; channels * span_samples],
            span_samples,
            hop_samples,
            read_samples: 0,
        }
    }

    /// `first_add_samples` is how much is read before the first span comes.
    pub fn reset(&mut self, first_add_samples: usize) {
        self.samples.fill(0.0);
        self.read_samples = self.hop_samples - first_add_samples;
    }

    /// Moves on by one hop.
    pub fn add(&mut self, spans: Option<&[f32]>) {
        for channel in self.samples.chunks_exact_mut(self.span_samples) {
            channel.copy_within(self.hop_samples.., 0);
            channel[self.span_samples - self.hop_samples..].fill(0.0);
        }
        for (sum, sample) in self.samples.iter_mut().zip(spans.unwrap_or_default()) {
            *sum += sample;
        }
        self.read_samples = 0;
    }

    pub fn unread(&self, channel: usize) -> &[f32] {
        &self.samples[channel * self.span_samples..][self.read_samples..self.hop_samples]
    }

    pub fn advance(&mut self, samples: usize) {
        self.read_samples += samples;
    }
}
