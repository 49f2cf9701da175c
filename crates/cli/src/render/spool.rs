//! An output's samples in a temporary file, for the changes that must see all of it first.

use crate::audio::{Block, deinterleave, float_bytes, peak};
use std::fs::File;
use std::io::{Read, Result, Seek, SeekFrom, Write};
use std::ops::Range;

pub struct Spool {
    file: File,
    channels: usize,
    pub samples: usize,
    /// Of all that has been written.
    pub peak: f32,
}

impl Spool {
    pub fn new(file: File, channels: usize) -> Self {
        Self {
            file,
            channels,
            samples: 0,
            peak: 0.0,
        }
    }

    pub fn write(&mut self, start: usize, block: &Block) -> Result<()> {
        self.samples = self.samples.max(start + block[0].len());
        self.peak = self.peak.max(peak(block));
        self.seek(start)?.write_all(&float_bytes(block))
    }

    pub fn read(&self, range: Range<usize>) -> Result<Block> {
        let mut samples = vec![[0; 4]; range.len() * self.channels];
        (self.seek(range.start)?).read_exact(samples.as_flattened_mut())?;
        Ok(deinterleave(&samples, self.channels, f32::from_le_bytes))
    }

    fn seek(&self, sample: usize) -> Result<&File> {
        let bytes = sample as u64 * (self.channels * size_of::<f32>()) as u64;
        (&self.file).seek(SeekFrom::Start(bytes))?;
        Ok(&self.file)
    }
}
