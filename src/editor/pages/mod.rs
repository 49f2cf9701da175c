//! Each tab's controls, in the column beside the picture.

mod harmonise;
mod keyboard;
mod midi;
mod thicken;
mod transpose;

pub use harmonise::harmonise;
pub use midi::midi;
pub use thicken::thicken;
pub use transpose::transpose;

use super::live::LiveSound;
use super::picture::{bins_end_hz, hz_text};
use super::theme;
use super::widgets::{Button, Column, faded_unless, selector};
use sinebank_engine::controls::{ALL_BINS, Control as C, Keep};

pub fn tune(column: &mut Column) {
    column.heading("Notes of the scale");
    match column.edits.scala() {
        Some(scala) => super::tuning::show(column, &scala),
        None => {
            let rect = column.take(80.0).shrink(4.0);
            keyboard::show(column.ui, column.edits, rect);
        }
    }
    follow(column);
    column.heading("Correction");
    let is_on = column.edits.has_scale();
    column.knobs(&[(C::SNAP, is_on), (C::SNAP_SPEED, is_on), (C::TUNING, true)]);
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

/// Held notes can set the scale or the harmony's chord, so both tabs have it.
fn follow(column: &mut Column) {
    let (name, rect) = column.take_button_row().split_left_right_at_fraction(0.3);
    faded_unless(column.ui, !column.edits.is_midi(), |ui| {
        theme::regular(12.0, theme::DIM).left_in(ui.painter(), name, C::FOLLOW.spec().name);
        selector(ui, column.edits, C::FOLLOW, rect);
    });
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
        (C::BLUR_TIME, true),
        (C::BLUR_FREQUENCY, true),
        (C::SHIFT_HZ, true),
    ]);
    column.knobs(&[(C::TONE, true), (C::PERCUSSION, true), (C::BINS, true)]);
    column.dropdown(C::KEEP);
    let controls = column.edits.controls();
    let (bins, hz) = (controls.get(C::BINS), bins_end_hz(controls));
    let text = match controls.keep() {
        _ if bins >= ALL_BINS => "Bins keeps the whole spectrum.".to_owned(),
        Keep::Lowest => format!("Bins keeps the input below {}.", hz_text(hz)),
        Keep::Loudest => format!("Bins keeps the {bins:.0} loudest, at any frequency."),
    };
    column.note(1, &text);
    column.dropdowns(&[C::MODE, C::WINDOW]);
}
