//! Encodes WAV and FLAC.

mod flac;
mod quantiser;
mod wave;

pub use wave::float_bytes;

use super::{AudioFormat, Block, Container, Metadata};
use anyhow::Result;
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
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
        let mut warnings = Vec::from_iter(self.metadata.warning());
        match self.container {
            Container::Wav => wave::write(&mut out, self, blocks)?,
            Container::Flac => flac::write(&mut out, self, blocks, &mut warnings)?,
        }
        out.flush()?;
        Ok(warnings)
    }
}
