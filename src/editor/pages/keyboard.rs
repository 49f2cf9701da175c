//! One octave of keys, lit where the scale has a note, with a dot on the tonic.
//! A click makes the scale a custom one.

use crate::editor::note_names::NoteNames;
use crate::editor::widgets::{focus_ring, set_value};
use crate::editor::{edits::Edits, theme};
use egui::{Align2, Id, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};
use sinebank_engine::controls::Control;
use sinebank_engine::scale_notes;

/// Black keys come last, to lie on top.
const NOTES: [usize; 12] = [0, 2, 4, 5, 7, 9, 11, 1, 3, 6, 8, 10];
/// For each note from C, in white keys.
const LEFT_EDGES: [f32; 12] = [
    0.0, 0.62, 1.0, 1.74, 2.0, 3.0, 3.6, 4.0, 4.68, 5.0, 5.76, 6.0,
];

pub fn show(ui: &Ui, edits: &mut Edits, area: Rect) {
    let notes = scale_notes(edits.controls());
    let width = area.width() / 7.0;
    let (painter, names) = (ui.painter(), NoteNames::of(edits.controls()));
    for note in NOTES {
        let left = LEFT_EDGES[note];
        let is_white = left.fract() == 0.0;
        let size = if is_white {
            vec2(1.0, 1.0)
        } else {
            vec2(0.64, 0.58)
        };
        let corner = area.min + vec2(left * width, 0.0);
        let far_corner = corner + size * vec2(width, area.height());
        let rect = Rect::from_min_max(corner.round(), far_corner.round());
        let name = Control::scale_note(note).spec().name;
        let response = ui.interact(rect, Id::unique(name), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Switch, true, notes[note], name));

        let (fill, ink) = match (is_white, notes[note]) {
            (true, true) => (theme::ACCENT.lerp_to_gamma(theme::TEXT, 0.15), theme::WELL),
            (true, false) => (theme::HOVERED.lerp_to_gamma(theme::DIM, 0.15), theme::DIM),
            (false, true) => (theme::ACCENT.lerp_to_gamma(theme::WELL, 0.5), theme::TEXT),
            (false, false) => (theme::WELL, theme::FAINT),
        };
        let fill = fill.lerp_to_gamma(theme::TEXT, if response.hovered() { 0.15 } else { 0.0 });
        let edge = Stroke::new(1.5, theme::SIDE);
        painter.rect(rect, 4.0, fill, edge, StrokeKind::Inside);
        let (at, text) = (
            rect.center_bottom() - vec2(0.0, 6.0),
            names.letter(note as i32),
        );
        theme::strong(10.0, ink).anchored(painter, at, Align2::CENTER_BOTTOM, text);
        if notes[note] && note == edits.controls().choice(Control::KEY) {
            painter.circle_filled(at - vec2(0.0, 18.0), 3.0, ink);
            set_value(&response, "tonic");
        }
        focus_ring(ui, &response);

        let help = "Add this note to the scale, or take it out";
        if response.on_hover_text(help).clicked() {
            for (other, &was_on) in notes.iter().enumerate() {
                let is_on = was_on != (other == note);
                edits.set(Control::scale_note(other), is_on.into());
            }
            edits.choose(Control::SCALE, "custom");
        }
    }
}
