//! Drops an encoder's delay and padding, but never trusts a stated length over the audio.

use crate::audio::{Block, take_first};

/// AAC fills its last frame, and some encoders add another.
pub const MAX_AAC_PADDING_SAMPLES: u32 = 2048;

/// What a header says of the length.
#[derive(Clone, Copy, Default)]
pub struct StatedLength {
    /// The encoder's own, which come before the audio.
    pub delay_samples: u64,
    pub samples: Option<u64>,
    /// The most that an encoder adds at the end. Any more is audio that `samples` left out.
    pub max_padding_samples: u64,
    /// Whether less than `samples` means that the file was cut off.
    pub is_promise: bool,
}

pub struct Trim {
    length: StatedLength,
    /// Counts the delay too.
    appended_samples: u64,
    pending: Block,
}

impl Trim {
    pub fn new(length: StatedLength, channels: usize) -> Self {
        Self {
            length,
            appended_samples: 0,
            pending: vec![Vec::new(); channels],
        }
    }

    pub fn append(&mut self, packet: &Block) {
        let samples = packet[0].len() as u64;
        let delay_left = (self.length.delay_samples).saturating_sub(self.appended_samples);
        for (pending, channel) in self.pending.iter_mut().zip(packet) {
            pending.extend_from_slice(&channel[delay_left.min(samples) as usize..]);
        }
        self.appended_samples += samples;
    }

    pub fn decoded_samples(&self) -> u64 {
        (self.appended_samples).saturating_sub(self.length.delay_samples)
    }

    pub fn promised_samples(&self) -> u64 {
        (self.length.samples.filter(|_| self.length.is_promise)).unwrap_or(0)
    }

    pub fn is_at_stated_end(&self) -> bool {
        self.possible_padding_samples().is_some()
    }

    pub fn ready_samples(&self) -> usize {
        self.pending[0].len() - self.possible_padding_samples().unwrap_or(0) as usize
    }

    pub fn take_ready(&mut self) -> Option<Block> {
        let ready = self.ready_samples();
        (ready > 0).then(|| take_first(&mut self.pending, ready))
    }

    /// What lies past the stated end, until there is too much of it to be padding.
    fn possible_padding_samples(&self) -> Option<u64> {
        let excess = self.decoded_samples().checked_sub(self.length.samples?)?;
        (excess <= self.length.max_padding_samples).then_some(excess)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_is_dropped_unless_the_audio_goes_on() {
        for (decoded, kept) in [(9, 7), (12, 10), (15, 10), (16, 14)] {
            let length = StatedLength {
                delay_samples: 2,
                samples: Some(10),
                max_padding_samples: 3,
                is_promise: true,
            };
            let (mut trim, mut samples) = (Trim::new(length, 1), Vec::new());
            for index in 0..decoded {
                trim.append(&vec![vec![index as f32]]);
                samples.extend(trim.take_ready().unwrap_or_default().concat());
            }
            assert!(samples.into_iter().eq((2..2 + kept).map(|n| n as f32)));
        }
    }
}
