//! What rings on after the input.

use crate::block::{Block, append, take_first};
use crate::player::Player;
use sinebank_engine::controls::{Control, VoiceControl};
use std::f32::consts::FRAC_PI_2;

pub const ENDLESS_TAIL_SECONDS: usize = 60;
const LONGEST_TAIL_SECONDS: usize = 600;
/// Longer than the gap before the latest echo.
pub const QUIET_SECONDS: usize = 5;
/// 90 dB under the output's peak.
const QUIET_SHARE: f32 = 3.2e-5;

/// Emits the tail until it has died away. Returns a warning if it had to be cut.
pub fn ring_out(
    player: &mut Player,
    keeps_endless: bool,
    mut emit: impl FnMut(Block) -> bool,
) -> Option<String> {
    let second = player.plan.format.sample_rate_hz as usize;
    let is_endless = player.tail_samples().is_none();
    let limit_seconds = match is_endless {
        true => ENDLESS_TAIL_SECONDS,
        false => LONGEST_TAIL_SECONDS,
    };
    let (mut limit, mut kept) = (limit_seconds * second, limit_seconds * second);
    let mut warning = format!("its tail is faded out at the limit of {limit_seconds} s");
    if is_endless && !keeps_endless {
        warning = format!("it never dies away; --tail would add {limit_seconds} s of it");
        // Each delayed voice still plays all of the input.
        let delays = player.settings.of_voices(VoiceControl::Delay);
        let delays_ms = delays.map(|it| player.settings.delay_ms(&player.controls, it));
        let delay_ms = delays_ms.fold(0.0, f32::max);
        kept = (delay_ms / 1e3 * second as f32) as usize;
        // Full feedback may yet die away, as its repeats climb out of hearing. A freeze cannot.
        if player.controls.is_on(Control::FREEZE) {
            limit = kept;
        }
    }

    // `held` follows the `emitted` samples, and the last loud sample ends at `loud`.
    let (mut held, mut emitted, mut loud) = (player.play_on(0), 0, 0);
    while let played = emitted + held[0].len()
        && played < limit
    {
        let block = player.play_on(second);
        let is_loud = |sample: &f32| sample.abs() > QUIET_SHARE * player.peak;
        let last_loud = block.iter().map(|it| it.iter().rposition(is_loud)).max()?;
        loud = last_loud.map_or(loud, |last| played + last + 1);
        append(&mut held, block);
        if played + second >= loud + QUIET_SECONDS * second {
            emit(take_first(&mut held, loud - emitted));
            return None;
        }
        // The last second may have to be faded.
        let settled = loud.min(kept).saturating_sub(emitted + second);
        emit(take_first(&mut held, settled)).then_some(())?;
        emitted += settled;
    }
    let (mut end, fade) = (take_first(&mut held, kept - emitted), second.min(kept / 50));
    for channel in &mut end {
        for (to_go, sample) in channel.iter_mut().rev().take(fade).enumerate() {
            *sample *= (FRAC_PI_2 * to_go as f32 / fade as f32).sin().powi(2);
        }
    }
    emit(end);
    Some(warning)
}
