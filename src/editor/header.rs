//! The top bar: the name, presets, undo and redo, A/B and bypass.

use super::edits::Edits;
use super::presets::{BAR_WIDTH, COMPARE_WIDTH, PresetBar, show_compare};
use super::state::EditorState;
use super::theme::{self, BUTTON_HEIGHT, MARGIN};
use super::undo::Direction;
use super::widgets::{Button, Icon, Row};
use egui::{Painter, Pos2, Rect, Stroke, Ui, vec2};
use sinebank_engine::controls::Control;
use std::f32::consts::TAU;

const BYPASS_WIDTH: f32 = 78.0;
const GAP: f32 = 12.0;

pub fn show(
    ui: &mut Ui,
    edits: &mut Edits,
    presets: &mut PresetBar,
    state: &mut EditorState,
    area: Rect,
) {
    ui.painter().rect_filled(area, 0.0, theme::PANEL);
    logo(ui.painter(), area.left_center() + vec2(MARGIN, 0.0));

    let right_width = 2.0 * BUTTON_HEIGHT + COMPARE_WIDTH + BYPASS_WIDTH + 2.0 * GAP;
    let right_x = area.right() - MARGIN - right_width;
    let mut row = Row::centred(area, BAR_WIDTH);
    row.x = row.x.min(right_x - BAR_WIDTH - 2.0 * GAP);
    presets.show(ui, edits, state, &mut row);

    row.x = right_x;
    for (direction, name, icon) in [
        (Direction::Undo, "Undo", Icon::Undo),
        (Direction::Redo, "Redo", Icon::Redo),
    ] {
        let button = Button::symbol(name, icon).help(name);
        let rect = row.take(BUTTON_HEIGHT, BUTTON_HEIGHT);
        if button
            .enabled(edits.undo.can_go(direction))
            .clicked(ui, rect)
        {
            edits.go(direction);
        }
    }
    show_compare(ui, edits, &mut state.selection, row.skip(GAP));
    let bypass = row.skip(GAP).take(BYPASS_WIDTH, BUTTON_HEIGHT);
    let button = Button::new(Control::BYPASS.spec().name).colour(theme::WARNING);
    button.switch(ui, edits, Control::BYPASS, bypass);
}

/// A sine and its octave, beside the name.
fn logo(painter: &Painter, left: Pos2) {
    for (cycles, height, colour) in [(2.0, 4.5, theme::FAINT), (1.0, 8.0, theme::ACCENT)] {
        let point = |share: f32| left + vec2(26.0 * share, -height * (cycles * TAU * share).sin());
        let points = (0..=48).map(|step| point(step as f32 / 48.0));
        painter.line(points.collect(), Stroke::new(1.8, colour));
    }
    theme::strong(16.0, theme::TEXT).left(painter, left + vec2(34.0, 0.0), "Sinebank");
}
