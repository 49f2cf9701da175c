//! Lays out a tab's controls from top to bottom.

use super::buttons::faded_unless;
use super::choices::{dropdown, selector};
use super::columns;
use super::knobs::{KNOB_SIZE, knob};
use super::labels::interact;
use crate::editor::{edits::Edits, theme};
use egui::{Align2, Rect, Role, Sense, Ui, pos2, vec2};
use sinebank_engine::controls::Control;

const MARGIN: f32 = 12.0;
/// The tallest page fills this with no gaps. What the window has beyond it is shared out as gaps.
const TIGHTEST_HEIGHT: f32 = 300.0;

pub struct Column<'a> {
    pub ui: &'a mut Ui,
    pub edits: &'a mut Edits,
    /// What is not yet used.
    rest: Rect,
    gap: f32,
    /// Rows of knobs line up with the longest one above them.
    knobs_across: usize,
}

impl<'a> Column<'a> {
    pub fn new(ui: &'a mut Ui, edits: &'a mut Edits, area: Rect) -> Self {
        let spare_height = area.height() - TIGHTEST_HEIGHT;
        Self {
            ui,
            edits,
            rest: area.shrink2(vec2(MARGIN, 4.0)),
            gap: (spare_height / 14.0).clamp(0.0, 10.0).floor(),
            knobs_across: 3,
        }
    }

    pub fn take(&mut self, height: f32) -> Rect {
        let top = self.rest.top() + self.gap;
        self.rest.min.y = top + height;
        Rect::from_x_y_ranges(self.rest.x_range(), top..=top + height)
    }

    /// A row for a button or a menu, with room around it.
    pub fn take_button_row(&mut self) -> Rect {
        self.take(theme::BUTTON_HEIGHT + 8.0).shrink(4.0)
    }

    pub fn heading(&mut self, title: &str) {
        let at = self.take(22.0 + self.gap / 2.0).left_bottom() + vec2(4.0, -3.0);
        theme::heading(self.ui.painter(), at, Align2::LEFT_BOTTOM, title);
    }

    /// A few words of help, in the room of so many `lines`.
    pub fn note(&mut self, lines: u8, text: &str) {
        self.rest.min.y -= self.gap / 2.0;
        let height = 15.0 * f32::from(lines) + 4.0;
        let rect = self.take(height).shrink2(vec2(4.0, 2.0));
        let mut job = theme::regular(11.5, theme::FAINT).job(text);
        job.wrap.max_width = rect.width();
        job.wrap.max_rows = lines.into();
        let painter = self.ui.painter();
        painter.galley(rect.min, painter.layout_job(job), theme::FAINT);
        interact(self.ui, rect, Sense::hover(), Role::Label, text);
    }

    /// One row. Each knob is faded unless it has an effect. Returns the row.
    pub fn knobs(&mut self, knobs: &[(Control, bool)]) -> Rect {
        let row = self.take(KNOB_SIZE.y);
        self.knobs_across = self.knobs_across.max(knobs.len());
        let step = row.width() / self.knobs_across as f32;
        for (index, &(control, has_effect)) in knobs.iter().enumerate() {
            let x = (row.left() + step * (index as f32 + 0.5)).round();
            let rect = Rect::from_center_size(pos2(x, row.center().y), vec2(step, KNOB_SIZE.y));
            faded_unless(self.ui, has_effect, |ui| {
                knob(ui, self.edits, control, rect)
            });
        }
        row
    }

    pub fn selector(&mut self, control: Control) {
        let rect = self.take_button_row();
        selector(self.ui, self.edits, control, rect);
    }

    /// A row of menus, each with its name on the left.
    pub fn dropdowns(&mut self, controls: &[Control]) {
        let row = self.take_button_row().expand2(vec2(6.0, 0.0));
        for (cell, &control) in columns(row, controls.len()).zip(controls) {
            let cell = cell.shrink2(vec2(6.0, 0.0));
            let (name, menu) = cell.split_left_right_at_x(cell.left() + 54.0);
            theme::regular(12.0, theme::DIM).left_in(self.ui.painter(), name, control.spec().name);
            dropdown(self.ui, self.edits, control, menu);
        }
    }

    /// A menu, with its name on the left.
    pub fn dropdown(&mut self, control: Control) {
        let (name, menu) = self.take_button_row().split_left_right_at_fraction(0.5);
        theme::regular(12.0, theme::DIM).left_in(self.ui.painter(), name, control.spec().name);
        dropdown(self.ui, self.edits, control, menu);
    }
}
