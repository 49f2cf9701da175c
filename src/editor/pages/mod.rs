//! Each tab's controls, in the column beside the picture.

mod harmonise;
mod keyboard;
mod midi;
mod transpose;

pub use harmonise::harmonise;
pub use midi::midi;
pub use transpose::transpose;

use super::live::LiveSound;
use super::picture::{bins_end_hz, hz_text};
use super::state::VoiceIndex;
use super::theme;
use super::widgets::{Button, Column};
use sinebank_engine::DeviceStatus;
use sinebank_engine::controls::{ALL_BINS, Control as C, Keep, VoiceControl};

pub fn tune(column: &mut Column) {
    column.heading("Notes of the scale");
    let rect = column.take(88.0).shrink(4.0);
    keyboard::show(column.ui, column.edits, rect);
    column.heading("Correction");
    let is_on = column.edits.get(C::SCALE) != 0.0;
    column.knobs(&[
        (C::SNAP, "Amount", is_on),
        (C::SNAP_SPEED, "Speed", is_on),
        (C::TUNING, "A4", true),
    ]);
    if is_on {
        let text =
            "At 0 ms you get the hard effect. Around 200 ms the singer keeps slides and vibrato.";
        return column.note(2, text);
    }
    column.note(1, "Choose a key and a scale below, or:");
    let rect = column.take_button_row();
    if Button::new("Tune to the nearest semitone").clicked(column.ui, rect) {
        column.edits.choose(C::SCALE, "chromatic");
    }
}

pub fn thicken(column: &mut Column, voice: VoiceIndex, device: &DeviceStatus) {
    let edits = &*column.edits;
    let voices = || edits.voices_on();
    let delay = |voice| C::voice(voice, VoiceControl::Delay);
    let has_swarm = edits.get(C::SWARM) > 1.0;
    // MIDI notes take the voices' place, and have no delay.
    let is_midi = edits.is_midi();
    let can_spread = voices().count() > 1 || is_midi;
    let can_delay = !is_midi && edits.is_voice_on(voice.get());
    let has_delay = !is_midi && voices().any(|voice| edits.get(delay(voice)) > 0.0);
    let latency_ms = super::device::latency_ms(device);
    let is_too_short = |voice| (f32::MIN_POSITIVE..latency_ms).contains(&edits.get(delay(voice)));
    let title = match edits.get(C::FEEDBACK) > 0.0 && voices().any(is_too_short) {
        true => format!("Echo · repeats take at least {latency_ms:.0} ms"),
        false => "Echo".to_owned(),
    };

    column.heading("Swarm");
    column.knobs(&[
        (C::SWARM, "Copies", true),
        (C::SWARM_DETUNE, "Detune", has_swarm),
        (C::SWARM_TIME, "Time", has_swarm),
        (C::SWARM_WIDTH, "Width", has_swarm),
    ]);
    column.knobs(&[
        (C::SWARM_TIMBRE, "Timbre", has_swarm),
        (C::DRIFT, "Drift", true),
        (C::DETUNE, "Spread", can_spread),
    ]);
    column.heading(&title);
    let delay_label = format!("Delay {}", voice.get() + 1);
    column.knobs(&[
        (delay(voice.get()), &delay_label, can_delay),
        (C::FEEDBACK, "Feedback", has_delay),
        (C::LOW_CUT, "Low cut", true),
        (C::HIGH_CUT, "High cut", true),
    ]);
}

pub fn mangle(column: &mut Column, live: &LiveSound) {
    let is_waiting = column.edits.is_on(C::FREEZE) && live.is_freeze_waiting();
    let rect = column.take(44.0).shrink2(egui::vec2(4.0, 6.0));
    let button = match is_waiting {
        true => Button::new("Waiting for sound").colour(theme::WARNING),
        false => Button::new(C::FREEZE.spec().name),
    };
    button.switch(column.ui, column.edits, C::FREEZE, rect);
    column.knobs(&[
        (C::BLUR_TIME, "Blur time", true),
        (C::BLUR_FREQUENCY, "Blur width", true),
        (C::SHIFT_HZ, "Freq. shift", true),
    ]);
    column.knobs(&[
        (C::TONE, "Tone", true),
        (C::PERCUSSION, "Percussion", true),
        (C::BINS, "Bins", true),
    ]);
    column.dropdown(C::KEEP);
    let controls = column.edits.controls();
    let (bins, hz) = (controls.get(C::BINS), bins_end_hz(controls));
    let text = match controls.keep() {
        _ if bins >= ALL_BINS => "Bins keeps the whole spectrum.".to_owned(),
        Keep::Lowest => format!("Bins keeps the input below {}.", hz_text(hz)),
        Keep::Loudest => format!("Bins keeps the {bins:.0} loudest, at any frequency."),
    };
    column.note(1, &text);
}
