//! Controls, painted by hand into rectangles that the panels lay out.

mod adjust;
mod buttons;
mod choices;
mod column;
mod dial;
mod entry;
mod icons;
mod knobs;
mod labels;
mod question;
mod steps;

pub use adjust::{
    drag_control, drag_movement, keep_arrow_keys, presses, step_control, wheel_notches,
};
pub use buttons::{Button, faded_unless, focus_ring};
pub use choices::{
    combo_box, described_item, dropdown, dropdown_with_more, menu, menu_item, menu_label, segments,
    selector,
};
pub use column::Column;
pub use entry::text_field;
pub use icons::Icon;
pub use knobs::{KNOB_SIZE, bar, knob, pitch_dial, reading, typeset, value_bar};
pub use labels::{describe_reading, interact, label, set_value, tag};
pub use question::question;
pub use steps::round;

use egui::{Rect, ScrollArea, Ui, UiBuilder, pos2, vec2};

/// So many equal parts, from left to right.
pub fn columns(area: Rect, count: usize) -> impl Iterator<Item = Rect> {
    let size = vec2(area.width() / count as f32, area.height());
    (0..count)
        .map(move |index| Rect::from_min_size(area.min + vec2(size.x * index as f32, 0.0), size))
}

/// Fills `area`. Its place is remembered by `name`.
pub fn scroll_area<T>(
    ui: &mut Ui,
    area: Rect,
    name: &str,
    contents: impl FnOnce(&mut Ui) -> T,
) -> T {
    let mut ui = ui.new_child(UiBuilder::new().max_rect(area).id_salt(name));
    let scroll = ScrollArea::vertical().auto_shrink(false);
    scroll.show(&mut ui, contents).inner
}

/// Hands out rectangles from left to right, centred on one line.
#[derive(Clone)]
pub struct Row {
    pub x: f32,
    centre_y: f32,
}

impl Row {
    /// From `x`, half way down `area`.
    pub fn at(x: f32, area: Rect) -> Self {
        let centre_y = area.center().y;
        Self { x, centre_y }
    }

    /// For contents that are `width` wide in all, in the middle of `area`.
    pub fn centred(area: Rect, width: f32) -> Self {
        Self::at((area.center().x - width / 2.0).round(), area)
    }

    pub fn take(&mut self, width: f32, height: f32) -> Rect {
        let corner = pos2(self.x, (self.centre_y - height / 2.0).round());
        self.x += width;
        Rect::from_min_size(corner, vec2(width, height))
    }

    pub fn skip(&mut self, width: f32) -> &mut Self {
        self.x += width;
        self
    }
}
