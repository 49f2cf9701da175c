//! The shift in a musician's words, the common intervals, and the mode.

use crate::editor::live::LiveSound;
use crate::editor::note_names::{interval_name, key_name, scale_name, signed};
use crate::editor::song_key::{has_key, in_detected_key, key_shift, scale_label};
use crate::editor::widgets::{Button, Column, bar, columns, describe_reading, segments};
use crate::editor::{edits::Edits, theme, tuning};
use egui::{Role, vec2};
use sinebank_engine::controls::{Control, Mode};
use sinebank_engine::{Key, scale_notes};

const INTERVALS: [f32; 7] = [-12.0, -7.0, -5.0, 0.0, 5.0, 7.0, 12.0];

pub fn transpose(column: &mut Column, live: &LiveSound) {
    column.heading("Interval");
    reading(column, live);
    intervals(column);
    let rect = column.take_button_row();
    let (ui, edits) = (&mut *column.ui, &mut *column.edits);
    bar(ui, edits, Control::FINE, theme::ACCENT, rect);

    mode(column);
}

/// Classic is an effect, and is chosen in Mangle.
fn mode(column: &mut Column) {
    let (spec, mode) = (Control::MODE.spec(), column.edits.controls().mode());
    column.heading(spec.name);
    let (rect, about) = (column.take_button_row(), (spec.name, spec.help));
    if let Some(index) = segments(column.ui, rect, about, &["Studio", "Live"], mode as usize) {
        column.edits.set(Control::MODE, index as f32);
    }
    let text = match mode {
        Mode::Studio => "The best sound, for mixing.",
        Mode::Live => "The least delay, for playing through it.",
        Mode::Classic => "The watery Classic is on, from Mangle.",
    };
    column.note(1, text);
    if mode == Mode::Live {
        column.heading(Control::LIVE_LATENCY.spec().name);
        column.selector(Control::LIVE_LATENCY);
    }
}

fn reading(column: &mut Column, live: &LiveSound) {
    let name = interval_name(column.edits.controls().semitones());
    let rect = column.take(24.0).shrink2(vec2(4.0, 0.0));
    let size = if name.len() > 26 { 13.0 } else { 18.0 };
    theme::strong(size, theme::TEXT).left_in(column.ui.painter(), rect, &name);
    describe_reading(column.ui, rect, "Interval", &name);
    let words = key_in_words(column.edits, live.picture.pitches.latest.key);
    column.note(1, &words);
}

/// With a scale, the key that it names last is always the one that the sound is tuned to.
fn key_in_words(edits: &Edits, detected: Option<Key>) -> String {
    let controls = edits.controls();
    let (semitones, shift) = (controls.semitones(), key_shift(controls) % 12);
    if semitones == 0.0 {
        return "Turn Pitch, or pick an interval.".to_owned();
    }
    if let Some(scala) = edits.scala().filter(|_| controls.get(Control::SNAP) > 0.0) {
        return format!("Shifted, then tuned to {}.", tuning::title(&scala));
    }
    if !has_key(controls) || controls.get(Control::SNAP) == 0.0 {
        return match detected.filter(|_| shift != 0) {
            Some(mut key) => {
                key.is_harmonic = false;
                format!("{} becomes {}.", key_name(key, 0), key_name(key, shift))
            }
            None => format!("{:.3} times the frequency.", (semitones / 12.0).exp2()),
        };
    }
    let (tonic, scale) = (controls.choice(Control::KEY) as i32, scale_label(controls));
    let fits = |key| scale_notes(&in_detected_key(controls, key)) == scale_notes(controls);
    let heard = scale_name(tonic, &scale);
    if scale == "custom" {
        "Shifted, then tuned to your scale.".to_owned()
    } else if shift != 0 && !scale.contains('-') && detected.is_none_or(fits) {
        format!("{} becomes {heard}.", scale_name(tonic - shift, &scale))
    } else {
        format!("Shifted, then tuned to {heard}.")
    }
}

fn intervals(column: &mut Column) {
    let row = column.take_button_row().expand2(vec2(1.5, 0.0));
    for (cell, semitones) in columns(row, INTERVALS.len()).zip(INTERVALS) {
        let name = interval_name(semitones);
        let text = signed(semitones as i32);
        let is_set = column.edits.get(Control::PITCH) == semitones;
        let button = Button::new(&name).text(&text).help(&name);
        let rect = cell.shrink2(vec2(1.5, 0.0));
        if button
            .lit(Role::RadioButton, is_set)
            .clicked(column.ui, rect)
        {
            column.edits.set(Control::PITCH, semitones);
        }
    }
}
