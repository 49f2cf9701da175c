//! The controls that are always in view, with pitch in the middle.

use super::edits::Edits;
use super::meters::{METERS_WIDTH, Meters};
use super::state::EditorState;
use super::theme;
use super::widgets::{Button, KNOB_SIZE, Row, dropdown, faded_unless, knob, pitch_dial};
use egui::{Align2, Rect, Ui, pos2, vec2};
use sinebank_engine::controls::Control;

const PITCH_WIDTH: f32 = 236.0;
const WIDEST_GROUP: f32 = 215.0;

pub fn show(
    ui: &mut Ui,
    edits: &mut Edits,
    meters: &mut Meters,
    state: &mut EditorState,
    area: Rect,
) {
    ui.painter().rect_filled(area, 0.0, theme::PANEL);
    let spare_width = area.width() - PITCH_WIDTH;
    let group = (spare_width / 4.0).min(WIDEST_GROUP).floor();
    let mut row = Row::centred(area, 4.0 * group + PITCH_WIDTH);
    let [key, formants, pitch, output, levels] =
        [group, group, PITCH_WIDTH, group, group].map(|width| row.take(width, area.height()));

    // First, so that Tab comes to it before its neighbours.
    pitch_group(ui, edits, &mut state.is_pitch_continuous, pitch);

    title(ui, key, "Key and scale");
    let size = vec2((group - 20.0).min(150.0), 28.0);
    let [tonic, scale] =
        [57.0, 93.0].map(|y| Rect::from_center_size(key.center_top() + vec2(0.0, y), size));
    let has_map = edits.scala().is_some_and(|scala| scala.has_map());
    faded_unless(ui, !has_map, |ui| dropdown(ui, edits, Control::KEY, tonic));
    super::tuning::scale_menu(ui, edits, scale);
    let timbre = [Control::FORMANTS, Control::FORMANT_SHIFT];
    knob_pair(ui, edits, formants, "Timbre", timbre);
    knob_pair(ui, edits, output, "Output", [Control::MIX, Control::GAIN]);
    let size = vec2(METERS_WIDTH, area.height() - 8.0);
    meters.show(ui, Rect::from_center_size(levels.center(), size));
}

fn title(ui: &Ui, area: Rect, title: &str) {
    let at = area.center_top() + vec2(0.0, 22.0);
    theme::heading(ui.painter(), at, Align2::CENTER_CENTER, title);
}

fn knob_pair(ui: &mut Ui, edits: &mut Edits, area: Rect, name: &str, knobs: [Control; 2]) {
    title(ui, area, name);
    let reach = (area.width() / 5.5).max(KNOB_SIZE.x / 2.0).round();
    let y = area.top() + 40.0 + KNOB_SIZE.y / 2.0;
    for (control, x) in knobs.into_iter().zip([-reach, reach]) {
        let rect = Rect::from_center_size(pos2(area.center().x.round() + x, y), KNOB_SIZE);
        knob(ui, edits, control, rect);
    }
}

fn pitch_group(ui: &mut Ui, edits: &mut Edits, is_continuous: &mut bool, area: Rect) {
    let centre = area.center() + vec2(0.0, 2.0);
    pitch_dial(ui, edits, centre);
    let at = pos2(centre.x, area.bottom() - 11.0);
    theme::heading(ui.painter(), at, Align2::CENTER_CENTER, "Pitch");
    let place = |x, y| Rect::from_center_size(centre + vec2(x, y), vec2(48.0, 22.0));
    for (name, text, side) in [("Octave down", "− Oct", -1.0), ("Octave up", "+ Oct", 1.0)] {
        let button = Button::new(name).text(text).help(name).small();
        if button.clicked(ui, place(side * 88.0, 42.0)) {
            edits.set(Control::PITCH, edits.get(Control::PITCH) + side * 12.0);
        }
    }
    let help = "Drag the pitch smoothly, not in semitones: for recording a dive";
    let glide = Button::new("Glide").help(help).small();
    glide.toggle(ui, place(88.0, -46.0), is_continuous);
}
