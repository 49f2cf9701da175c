//! One octave of keys, lit where the scale has a note, with a dot on the tonic.
//! A click makes the scale a custom one.

use crate::editor::note_names::NoteNames;
use crate::editor::widgets::focus_ring;
use crate::editor::{edits::Edits, theme};
use egui::{Align2, Id, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};
use sinebank_engine::controls::Control;
use sinebank_engine::scale_notes;

/// Pitch classes, with the left edge of each key in white keys. Black keys come last, to lie on top.
const KEYS: [(usize, f32); 12] = [
    (0, 0.0),
    (2, 1.0),
    (4, 2.0),
    (5, 3.0),
    (7, 4.0),
    (9, 5.0),
    (11, 6.0),
    (1, 0.62),
    (3, 1.74),
    (6, 3.6),
    (8, 4.68),
    (10, 5.76),
];

pub fn show(ui: &Ui, edits: &mut Edits, area: Rect) {
    let notes = scale_notes(edits.controls());
    let width = area.width() / 7.0;
    for (note, left) in KEYS {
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
        ui.painter().rect(
            rect,
            4.0,
            fill,
            Stroke::new(1.5, theme::SIDE),
            StrokeKind::Inside,
        );
        let (at, text) = (
            rect.center_bottom() - vec2(0.0, 6.0),
            NoteNames::of(edits.controls()).letter(note as i32),
        );
        ui.painter()
            .text(at, Align2::CENTER_BOTTOM, text, theme::strong(10.0), ink);
        if notes[note] && note == edits.controls().choice(Control::KEY) {
            ui.painter().circle_filled(at - vec2(0.0, 18.0), 3.0, ink);
            ui.ctx()
                .accesskit_node_builder(response.id, |node| node.set_value("tonic"));
        }
        focus_ring(ui, &response);

        if response
            .on_hover_text("Add this note to the scale, or take it out")
            .clicked()
        {
            for (other, &is_on) in notes.iter().enumerate() {
                edits.set(
                    Control::scale_note(other),
                    f32::from(is_on != (other == note)),
                );
            }
            edits.choose(Control::SCALE, "custom");
        }
    }
}
