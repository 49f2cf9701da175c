//! What opening any kind of file comes to.

use crate::audio::{AudioFormat, Block, Metadata};
use anyhow::Result;

pub trait Decoder: Send {
    /// The next few samples of every channel, or `None` at the end.
    fn next_packet(&mut self) -> Result<Option<Block>>;
}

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

pub struct Stream {
    pub decoder: Box<dyn Decoder>,
    pub format: AudioFormat,
    pub length: StatedLength,
    pub metadata: Metadata,
    pub warnings: Vec<String>,
}

impl Stream {
    pub fn new(decoder: impl Decoder + 'static, format: AudioFormat, length: StatedLength) -> Self {
        Self {
            decoder: Box::new(decoder),
            format,
            length,
            metadata: Metadata::default(),
            warnings: Vec::new(),
        }
    }
}
