//! From shifted blocks to a file, with its sampler loops mended and its level set.

use super::sampler_loop;
use super::spool::Spool;
use crate::audio::{BLOCK_SAMPLES, Block, Depth, Encoding, peak};
use crate::pending_file::PendingFile;
use anyhow::Result;
use sinebank_render::Plan;

/// Returns any warnings.
pub fn write(
    blocks: impl Iterator<Item = Block>,
    mut encoding: Encoding,
    output: &PendingFile,
    plan: &Plan,
    normalized_dbfs: Option<f32>,
) -> Result<Vec<String>> {
    let format = encoding.format;
    let can_clip = format.depth != Depth::Float;
    let needs_second_pass = normalized_dbfs.is_some() || plan.mends_loops;
    if !can_clip && !needs_second_pass {
        return encoding.write(output.file(), blocks.map(Ok));
    }
    let mut spool = Spool::new(output.scratch_file()?, format.channels);
    let mut blocks = blocks.map(|block| Ok(spool.write(spool.samples, &block).map(|()| block)?));
    if !needs_second_pass {
        // Most files do not clip, so it pays to encode while the shifter works.
        let mut clips = false;
        let unclipped = blocks.by_ref().take_while(|block: &Result<Block>| {
            clips = block.as_ref().is_ok_and(|block| peak(block) > 1.0);
            !clips
        });
        let warnings = encoding.write(output.file(), unclipped)?;
        if !clips {
            return Ok(warnings);
        }
    }
    blocks.try_for_each(|block| block.map(drop))?;

    for looped in (encoding.metadata.loops.iter_mut()).filter(|_| plan.mends_loops) {
        sampler_loop::mend(&mut spool, looped, format.sample_rate_hz)?;
    }
    let mut warnings = Vec::new();
    let (from_peak, to_peak) = match normalized_dbfs {
        Some(dbfs) => (spool.peak.max(f32::MIN_POSITIVE), 10f32.powf(dbfs / 20.0)),
        None if can_clip && spool.peak > 1.0 => {
            // The top step is one short of full scale, and dither adds another.
            let ceiling = 1.0 - 4.0 / 2f32.powi(format.depth.bits().into());
            let db = (20.0 * (spool.peak / ceiling).log10()).max(0.01);
            warnings.push(format!("lowered by {db:.2} dB, so that it does not clip"));
            (spool.peak, ceiling)
        }
        None => (1.0, 1.0),
    };
    let scaled = (0..spool.samples).step_by(BLOCK_SAMPLES).map(|start| {
        let mut block = spool.read(start..spool.samples.min(start + BLOCK_SAMPLES))?;
        (block.iter_mut().flatten()).for_each(|sample| *sample = *sample / from_peak * to_peak);
        Ok(block)
    });
    warnings.extend(encoding.write(output.file(), scaled)?);
    Ok(warnings)
}
