//! Makes room for a voice that is switched on, by turning `gain` down in the same step.

use super::edits::Edits;
use sinebank_engine::controls::{Control, Controls, VOICE_COUNT, VoiceControl};

/// On recorded singers, peaks rise by up to this share of the decibels that the amplitudes add up to.
const PEAK_SHARE: f32 = 0.85;
/// A rise that any healthy recording has room for.
const FREE_DB: f32 = 1.0;

/// Moves `gain` against what `change` does to the peaks. It gives nothing back above 0 dB.
pub fn keeping_headroom(edits: &mut Edits, change: impl FnOnce(&mut Edits)) {
    let before = *edits.controls();
    change(edits);
    let gain_db = before.get(Control::GAIN);
    let step_db = excess_db(&before) - excess_db(edits.controls());
    if step_db != 0.0 {
        let goal_db = gain_db + (10.0 * step_db).round() / 10.0;
        edits.set(Control::GAIN, goal_db.min(gain_db.max(0.0)));
    }
}

/// How much further the peaks rise than is free, if `gain` is not turned down.
fn excess_db(controls: &Controls) -> f32 {
    let amplitude = |side: f32, voice| {
        let of = |control| Control::voice(voice, control);
        let is_heard =
            controls.is_on(of(VoiceControl::On)) && !controls.is_replaced_by_notes(voice);
        let pan = (1.0 + side * controls.fraction(of(VoiceControl::Pan))).sqrt();
        f32::from(is_heard) * pan * controls.amplitude(of(VoiceControl::Gain))
    };
    let sum = |side| (0..VOICE_COUNT).map(|voice| amplitude(side, voice)).sum();
    let mix = controls.fraction(Control::MIX);
    let rise_db = 20.0 * (1.0 - mix + mix * f32::max(sum(-1.0), sum(1.0))).log10();
    (PEAK_SHARE * rise_db + controls.get(Control::GAIN).max(0.0) - FREE_DB).max(0.0)
}
