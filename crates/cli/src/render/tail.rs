//! `--tail`: what rings on after the input.

use super::player::Player;
use crate::audio::Block;
use std::f32::consts::FRAC_PI_2;

pub const MAX_TAIL_SECONDS: usize = 60;
/// Longer than the gap before the latest echo.
pub const QUIET_SECONDS: usize = 5;
/// −90 dBFS.
const QUIET_LEVEL: f32 = 3.2e-5;

pub struct Tail {
    pub block: Block,
    /// Whether it was faded out at the limit.
    pub is_cut: bool,
}

pub fn ring_out(player: &mut Player, sample_rate_hz: u32) -> Tail {
    let second = sample_rate_hz as usize;
    let (mut block, mut loud_samples) = (player.play_on(0), 0);
    while block[0].len() < (loud_samples + QUIET_SECONDS * second).min(MAX_TAIL_SECONDS * second) {
        for (channel, more) in block.iter_mut().zip(player.play_on(second)) {
            if let Some(last) = more.iter().rposition(|sample| sample.abs() > QUIET_LEVEL) {
                loud_samples = loud_samples.max(channel.len() + last + 1);
            }
            channel.extend(more);
        }
    }
    let is_cut = loud_samples + QUIET_SECONDS * second > block[0].len();
    for channel in &mut block {
        channel.truncate(loud_samples);
        let faded = channel
            .iter_mut()
            .rev()
            .take(if is_cut { second } else { 0 });
        for (to_go, sample) in faded.enumerate() {
            *sample *= (FRAC_PI_2 * to_go as f32 / second as f32).sin().powi(2);
        }
    }
    Tail { block, is_cut }
}
