//! How a file stores its samples.

use clap::ValueEnum;
use std::fmt::Display;
use std::path::Path;

#[derive(Clone, Copy, Debug)]
pub struct AudioFormat {
    pub sample_rate_hz: u32,
    pub channels: usize,
    /// The speaker of each channel, as WAV's bits. 0 where the file does not say.
    pub channel_mask: u32,
    pub depth: Depth,
}

impl AudioFormat {
    /// Whether a header can leave the speakers out. Mono has none, whatever its label says.
    pub fn is_mono_or_stereo(self) -> bool {
        self.channels == 1 || (self.channels == 2 && matches!(self.channel_mask, 0 | 0x3))
    }
}

/// The speakers that FLAC, Vorbis and Opus give to each count of channels.
pub fn usual_channel_mask(channels: usize) -> u32 {
    const MASKS: [u32; 9] = [0, 0x4, 0x3, 0x7, 0x33, 0x607, 0x60F, 0x70F, 0x63F];
    MASKS.get(channels).copied().unwrap_or(0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Depth {
    #[value(name = "8")]
    Int8,
    #[value(name = "16")]
    Int16,
    #[value(name = "24")]
    Int24,
    #[value(name = "32")]
    Int32,
    Float,
}

impl Depth {
    pub fn holding(bits: u32) -> Self {
        match bits {
            ..=8 => Self::Int8,
            9..=16 => Self::Int16,
            17..=24 => Self::Int24,
            25.. => Self::Int32,
        }
    }

    pub fn bits(self) -> u16 {
        match self {
            Self::Int8 => 8,
            Self::Int16 => 16,
            Self::Int24 => 24,
            Self::Int32 | Self::Float => 32,
        }
    }
}

/// A kind of file that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Container {
    Wav,
    Flac,
}

impl Container {
    pub fn of(path: &Path) -> Option<Self> {
        Self::from_str(path.extension()?.to_str()?, true).ok()
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Wav => "wav",
            Self::Flac => "flac",
        }
    }

    /// Few programs can open 32-bit FLAC.
    pub fn holds(self, depth: Depth) -> bool {
        self == Self::Wav || depth.bits() <= 24
    }
}

pub fn unsupported(name: impl Display) -> anyhow::Error {
    anyhow::anyhow!("it is {name}, which is not supported; convert it to WAV or FLAC")
}
