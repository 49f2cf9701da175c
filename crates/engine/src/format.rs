//! The shape of a stream, and its limits.

use sinebank_math::MAX_CHANNELS;
use std::ops::RangeInclusive;

pub const SAMPLE_RATES_HZ: RangeInclusive<u32> = 1_000..=768_000;
/// The output's length over the input's.
pub const STRETCHES: RangeInclusive<f64> = 0.125..=100.0;

/// The audio that a [`Shifter`](crate::Shifter) is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamFormat {
    pub sample_rate_hz: u32,
    pub input_channels: usize,
    pub output_channels: usize,
    /// Sets how long a device has to answer. Longer blocks still work.
    pub max_block_samples: usize,
}

/// Why a [`Shifter`](crate::Shifter) could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    #[error("a sample rate of {0} Hz is outside {min} to {max} Hz", min = SAMPLE_RATES_HZ.start(), max = SAMPLE_RATES_HZ.end())]
    SampleRate(u32),
    #[error(
        "cannot turn {input} channels into {output}: the limit is 1 to {MAX_CHANNELS}, the same on both sides, or mono into stereo"
    )]
    Channels { input: usize, output: usize },
    /// Holds the value as text, since a float cannot be `Eq`.
    #[error("a stretch of {0} is outside 1/8 to 100")]
    Stretch(String),
}

impl StreamFormat {
    /// As many channels out as in.
    pub fn new(sample_rate_hz: u32, channels: usize, max_block_samples: usize) -> Self {
        Self {
            sample_rate_hz,
            input_channels: channels,
            output_channels: channels,
            max_block_samples,
        }
    }

    /// One channel in and two out, so that voices can be panned.
    pub fn mono_to_stereo(sample_rate_hz: u32, max_block_samples: usize) -> Self {
        Self {
            output_channels: 2,
            ..Self::new(sample_rate_hz, 1, max_block_samples)
        }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<(), SetupError> {
        let (input, output) = (self.input_channels, self.output_channels);
        if !SAMPLE_RATES_HZ.contains(&self.sample_rate_hz) {
            return Err(SetupError::SampleRate(self.sample_rate_hz));
        }
        if !(1..=MAX_CHANNELS).contains(&input) || (input != output && (input, output) != (1, 2)) {
            return Err(SetupError::Channels { input, output });
        }
        Ok(())
    }
}
