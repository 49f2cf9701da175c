//! The pitch view: a piano roll that scrolls to the left, under a tuner.

mod axes;
mod history;
mod key_offer;
mod range;
mod roll;
mod rows;
mod tuner;

pub use history::PitchHistory;
pub use range::NoteRange;

use crate::editor::note_names::NoteNames;
use crate::editor::widgets::{interact, wheel_notches};
use crate::editor::{edits::Edits, theme};
use axes::Axes;
use egui::{Rect, Role, Sense, Ui, vec2};
use roll::Roll;
use rows::Rows;

const KEYS_WIDTH: f32 = 44.0;

pub fn show(
    ui: &Ui,
    edits: &mut Edits,
    pitches: &PitchHistory,
    range: &mut NoteRange,
    tuner: Rect,
    area: Rect,
) {
    let names = NoteNames::of(edits.controls());
    tuner::show(ui, pitches, names, tuner);

    let response = interact(ui, area, Sense::CLICK, Role::Image, "Piano roll");
    let notches = wheel_notches(ui, &response);
    if notches != 0 {
        let semitones = range.fixed_semitones.unwrap_or(range.semitones());
        range.fixed_semitones = Some((semitones * 0.85f32.powi(notches)).clamp(4.0, 72.0));
    } else if response.double_clicked() {
        range.fixed_semitones = None;
    }

    let (plot, keys) = area.split_left_right_at_x(area.right() - KEYS_WIDTH);
    let visible = pitches
        .by_age()
        .take_while(|&(age_seconds, _)| age_seconds <= roll::seconds_across(plot));
    let (visible, envelope) = (Vec::from_iter(visible), pitches.envelope());
    range.follow(&visible, &envelope, ui.input(|input| input.unstable_dt));
    if range.is_gliding() {
        ui.request_repaint_after_secs(1.0 / 30.0);
    }
    let roll = Roll {
        painter: ui.painter_at(area),
        axes: Axes {
            plot,
            pitches: range.shown,
        },
    };
    let rows = Rows::of(edits);
    rows.paint(&roll.painter, &roll.axes);
    roll.paint_seconds(pitches.now_seconds);
    roll.paint_pitches(&visible, &envelope);
    rows.paint_keys(&roll.painter, &roll.axes, keys, &pitches.latest);
    if pitches.steps.is_empty() {
        let text = "Sing or play, and the notes are drawn here";
        theme::regular(12.0, theme::FAINT).centred(&roll.painter, plot.center(), text);
    }
    if let Some(key) = pitches.latest.key {
        key_offer::show(ui, edits, key, plot.left_bottom() + vec2(10.0, -10.0));
    }
}
