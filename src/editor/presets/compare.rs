//! A/B: two sets of settings, of which one is heard.

use crate::editor::edits::{Edits, Gesture};
use crate::editor::state::{Selection, Side};
use crate::editor::theme::BUTTON_HEIGHT;
use crate::editor::widgets::{Button, Row, segments};
use egui::Ui;
use sinebank_engine::controls::Control;

pub const COMPARE_WIDTH: f32 = 56.0 + 2.0 + 44.0;

/// B starts as a copy of A.
pub fn show_compare(ui: &Ui, edits: &mut Edits, selection: &mut Selection, row: &mut Row) {
    let heard = |edits: &Edits, selection: &Selection| {
        let preset = selection.preset.clone();
        Side::new(
            preset,
            edits.controls(),
            edits.kernel(),
            edits.scala(),
            edits.frozen(),
            edits.notes().clone(),
        )
    };
    let about = ("Compare", "Switch between two sets of settings");
    let side = usize::from(selection.is_on_b);
    let rect = row.take(56.0, BUTTON_HEIGHT + 2.0);
    if segments(ui, rect, about, &["A", "B"], side) == Some(1 - side) {
        selection.is_on_b = !selection.is_on_b;
        if let Some(other) = selection.other_side.replace(heard(edits, selection)) {
            let controls = other.controls();
            edits.load(&controls, other.kernel());
            edits.choose_scala(other.scala);
            if controls.is_on(Control::FREEZE) {
                edits.restore_frozen(other.frozen);
            }
            edits.set_notes(other.notes.into(), Gesture::Click);
            selection.preset = other.preset;
        }
    }
    let name = match selection.is_on_b {
        true => "Copy B to A",
        false => "Copy A to B",
    };
    let copy = Button::new(name).text("Copy").help(name).flat();
    if copy.clicked(ui, row.skip(2.0).take(44.0, BUTTON_HEIGHT)) {
        selection.other_side = Some(heard(edits, selection));
    }
}
