//! `--normalize`: the output waits in a temporary file until its peak is known.

use crate::audio::{BLOCK_SAMPLES, Block, deinterleave};
use crate::quantities::read_number;
use anyhow::{Context, Result};
use std::io::{BufWriter, Read, Seek, Write};

const PEAKS_DBFS: std::ops::RangeInclusive<f32> = -60.0..=0.0;

pub fn read_peak_dbfs(text: &str) -> Result<f32> {
    let text = text.to_lowercase().replace('−', "-");
    let peak = read_number(text.trim_end_matches("fs").trim_end_matches("db"));
    let peak = peak
        .map(|peak| peak as f32)
        .filter(|peak| PEAKS_DBFS.contains(peak));
    peak.context("expected a peak from -60 to 0 dBFS")
}

/// Silence stays as it is.
pub fn normalized(
    blocks: impl Iterator<Item = Block>,
    channels: usize,
    peak_dbfs: f32,
) -> Result<impl Iterator<Item = Result<Block>>> {
    let (mut spool, mut peak) = (BufWriter::new(tempfile::tempfile()?), 0f32);
    for block in blocks {
        for index in 0..block[0].len() {
            for channel in &block {
                peak = peak.max(channel[index].abs());
                spool.write_all(&channel[index].to_ne_bytes())?;
            }
        }
    }
    let mut spool = spool.into_inner()?;
    spool.rewind()?;
    let (goal, peak) = (10f32.powf(peak_dbfs / 20.0), peak.max(f32::MIN_POSITIVE));
    let mut read_block = move || -> Result<Option<Block>> {
        let mut bytes = Vec::new();
        let block_bytes = BLOCK_SAMPLES * channels * size_of::<f32>();
        (&mut spool)
            .take(block_bytes as u64)
            .read_to_end(&mut bytes)?;
        let scaled = |sample| f32::from_ne_bytes(sample) / peak * goal;
        Ok((!bytes.is_empty()).then(|| deinterleave(bytes.as_chunks().0, channels, scaled)))
    };
    Ok(std::iter::from_fn(move || read_block().transpose()))
}
