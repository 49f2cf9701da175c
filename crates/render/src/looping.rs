//! `--loop`: one cycle of an input that repeats, with an end that leads into its start.
//!
//! The cycle that is kept comes after others, so it begins with their echoes. A shifted partial does
//! not come round to the same phase, so its end is morphed into the end of the cycle before.

use crate::block::{Block, append};
use crate::player::Player;
use crate::tail::{ENDLESS_TAIL_SECONDS, QUIET_SECONDS};
use sinebank_engine::morph;

/// Half a cycle in this time detunes a partial by under half a hertz.
const MORPH_SECONDS: usize = 2;

/// Stops early if `emit` returns false.
pub fn play_one_cycle(
    player: &mut Player,
    clip: &[Block],
    cycle_samples: usize,
    mut emit: impl FnMut(Block) -> bool,
) {
    let sample_rate_hz = player.plan.format.sample_rate_hz;
    let second = sample_rate_hz as usize;
    let morph_samples = cycle_samples.min(MORPH_SECONDS * second);
    // Automation may bring in delays that the controls do not have yet.
    let ringing_samples = (player.tail_samples().unwrap_or(usize::MAX))
        .clamp(QUIET_SECONDS * second, ENDLESS_TAIL_SECONDS * second);
    let start = (ringing_samples + morph_samples).next_multiple_of(cycle_samples);
    let end = start + cycle_samples;

    let mut input = clip.iter().cycle().cloned();
    let (mut earlier_end, mut own_end, mut position) = (Block::new(), Block::new(), 0);
    while position < end
        && let Some(block) = player.next_block(&mut input)
    {
        let samples = block[0].len();
        let part = |from: usize, to: usize| {
            let [from, to] = [from, to].map(|it| it.saturating_sub(position).min(samples));
            Block::from_iter(block.iter().map(|channel| channel[from..to].to_vec()))
        };
        append(&mut earlier_end, part(start - morph_samples, start));
        append(&mut own_end, part(end - morph_samples, end));
        if !emit(part(start, end - morph_samples)) {
            return;
        }
        position += samples;
    }
    if position >= end {
        morph(&mut own_end, &earlier_end, sample_rate_hz);
        emit(own_end);
    }
}
