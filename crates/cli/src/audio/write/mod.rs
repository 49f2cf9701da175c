//! Encodes WAV and FLAC.

mod flac;
mod quantiser;
mod wave;

pub use wave::float_bytes;

use super::{AudioFormat, Block, Container, Metadata};
use anyhow::Result;
use quantiser::Quantiser;
use std::fs::File;
use std::io::{BufWriter, Seek, Write};

const BUFFER_BYTES: usize = 1 << 18;

/// All of an output but its samples.
pub struct Encoding {
    pub container: Container,
    pub format: AudioFormat,
    pub metadata: Metadata,
    /// Need not be exact.
    pub expected_samples: Option<u64>,
}

impl Encoding {
    /// Replaces what `file` holds, and returns any warnings.
    pub fn write(
        &self,
        mut file: &File,
        blocks: impl Iterator<Item = Result<Block>>,
    ) -> Result<Vec<String>> {
        file.set_len(0)?;
        file.rewind()?;
        let mut warnings = Vec::new();
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
        let mut quantiser = Quantiser::new(self.format.depth.bits());
        let (format, metadata) = (self.format, &self.metadata);
        warnings.extend(metadata.warning());
        match self.container {
            Container::Wav => {
                let header = wave::Header::new(format, metadata, self.expected_samples);
                wave::write(&mut out, &header, blocks, &mut quantiser)?;
            }
            Container::Flac => {
                let options = flac::options(format, metadata, &mut warnings);
                flac::write(&mut out, format, options, blocks, &mut quantiser)?;
            }
        }
        out.flush()?;
        Ok(warnings)
    }
}
