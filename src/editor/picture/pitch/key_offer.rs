//! The button that names the key that has been heard, and tunes to it.

use crate::editor::note_names::key_name;
use crate::editor::song_key::{in_detected_key, key_shift};
use crate::editor::widgets::{Button, set_value};
use crate::editor::{edits::Edits, theme};
use egui::{Align2, Pos2, Ui, vec2};
use sinebank_engine::controls::{Control, Follow};
use sinebank_engine::{Key, scale_notes};

/// As in the preset Natural Tune: the same singer, with slides and vibrato left in.
const NATURAL_TUNING: [(Control, f32); 2] =
    [(Control::FORMANTS, 100.0), (Control::SNAP_SPEED, 200.0)];

/// Its bottom left is at `corner`.
pub fn show(ui: &Ui, edits: &mut Edits, detected: Key, corner: Pos2) {
    let tuned = in_detected_key(edits.controls(), detected);
    let is_scale_replaced = edits.gamut().has_table() || edits.follow() == Follow::Scale;
    if is_scale_replaced || scale_notes(&tuned) == scale_notes(edits.controls()) {
        return;
    }
    let offer = match key_shift(&tuned) % 12 {
        0 => "it".to_owned(),
        shift => key_name(detected, shift),
    };
    let text = format!("Sounds like {}  ·  Use {offer}", key_name(detected, 0));
    let width = theme::regular(12.0, theme::TEXT).width(ui.painter(), &text);
    let size = vec2(width.ceil() + 24.0, theme::BUTTON_HEIGHT);
    let button = Button::new("Use the detected key").text(&text);
    let response = button.show(ui, Align2::LEFT_BOTTOM.anchor_size(corner, size));
    set_value(&response, &text);
    if response.clicked() {
        for control in [Control::KEY, Control::SCALE] {
            edits.set(control, tuned.get(control));
        }
        for (control, value) in NATURAL_TUNING {
            if edits.get(control) == control.spec().default {
                edits.set(control, value);
            }
        }
    }
}
