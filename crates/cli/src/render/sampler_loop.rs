//! Makes a sampler's loop seamless again, after a shift or a stretch has moved every partial's phase.
//!
//! Its points move to hold a whole number of the new periods. The sound on either side of its end is
//! then morphed into the sound around its start.

use super::spool::Spool;
use crate::audio::{Block, Loop};
use anyhow::Result;
use sinebank_engine::morph;
use std::ops::Range;

/// Points keep this far from the file's edges, where the shifter smears the sound.
const MARGIN_SECONDS: f64 = 0.05;
/// How far a point may move either way: half a period of the piano's lowest note.
const REACH_SECONDS: f64 = 0.02;
/// A shorter loop would be out of tune by a cent or more, since its length is whole samples.
const SHORTEST_LOOP_SECONDS: f64 = 0.03;
const LONGEST_MORPH_SECONDS: f64 = 0.2;
/// What a move by the whole reach costs, against a perfect match of 1.
const DISTANCE_PENALTY: f32 = 0.1;
const TO_AND_FRO: u32 = 1;

pub fn mend(spool: &mut Spool, looped: &mut Loop, sample_rate_hz: u32) -> Result<()> {
    let samples = |seconds: f64| (seconds * f64::from(sample_rate_hz)) as usize;
    let start = looped.start as usize;
    let end = spool.samples.min(looped.end as usize);
    let margin = samples(MARGIN_SECONDS).min(spool.samples / 8);
    if start >= end || margin < 8 {
        return Ok(());
    }
    let length = (end - start).max(samples(SHORTEST_LOOP_SECONDS));
    let end = end.max(margin + length).min(spool.samples - margin);
    let start = end.saturating_sub(length).max(margin);
    let reach = samples(REACH_SECONDS).min(margin / 2);

    let (start, end) = if looped.direction == TO_AND_FRO {
        let turn = |near| flattest_point(spool, near, reach.min((end - start) / 3));
        (turn(start)?, turn(end)? + 1)
    } else {
        let start = matching_start(spool, start..end, reach)?;
        morph_seam(spool, start..end, sample_rate_hz)?;
        (start, end)
    };
    (looped.start, looped.end) = (start as u64, end as u64);
    Ok(())
}

/// Where, within `reach` of the loop's start, the wave is most like that at its end.
fn matching_start(spool: &Spool, looped: Range<usize>, reach: usize) -> Result<usize> {
    let around_end = spool.read(looped.end - reach..looped.end + reach)?;
    let first = looped.start - reach;
    let around_start = spool.read(first - reach..looped.start + 2 * reach)?;
    let end_energy = energy(&around_end);
    let score = |step: usize| {
        let here = || (around_start.iter()).flat_map(|it| &it[step..step + 2 * reach]);
        let product: f32 = (here().zip(around_end.iter().flatten()).map(|(a, b)| a * b)).sum();
        let energies = here().map(|it| it * it).sum::<f32>() * end_energy;
        let distance = step.abs_diff(reach) as f32 / reach as f32;
        product / energies.sqrt().max(f32::MIN_POSITIVE) - DISTANCE_PENALTY * distance
    };
    Ok(first + best_of(0..2 * reach, score))
}

/// Where a reversal makes the least corner in the wave.
fn flattest_point(spool: &Spool, near: usize, reach: usize) -> Result<usize> {
    let around = spool.read(near - reach - 1..near + reach + 1)?;
    let slope = |step: usize| around.iter().map(move |it| (it[step + 2] - it[step]).abs());
    Ok(near - reach + best_of(0..2 * reach, |step| -slope(step).sum::<f32>()))
}

fn morph_seam(spool: &mut Spool, Range { start, end }: Range<usize>, rate_hz: u32) -> Result<()> {
    let longest = (LONGEST_MORPH_SECONDS * f64::from(rate_hz)) as usize;
    let mut length = longest.min(start.min(end - start) / 2);
    let (mut own_end, lead_in) = loop {
        let own_end = spool.read(end - length..end)?;
        let lead_in = spool.read(start - length..start)?;
        // An attack or a silence before the loop must not be copied into it.
        if length < longest / 16 || (0.25..4.0).contains(&(energy(&lead_in) / energy(&own_end))) {
            break (own_end, lead_in);
        }
        length /= 2;
    };
    morph(&mut own_end, &lead_in, rate_hz);
    spool.write(end - length, &own_end)?;

    // The release plays on past the end, so it must begin as the loop does.
    let length = length.min(spool.samples - end);
    let mut release = spool.read(start..start + length)?;
    morph(&mut release, &spool.read(end..end + length)?, rate_hz);
    Ok(spool.write(end, &release)?)
}

fn energy(block: &Block) -> f32 {
    block.iter().flatten().map(|it| it * it).sum()
}

fn best_of(steps: Range<usize>, score: impl Fn(usize) -> f32) -> usize {
    let scored = steps.map(|step| (score(step), step));
    (scored.max_by(|a, b| a.0.total_cmp(&b.0))).map_or(0, |best| best.1)
}
