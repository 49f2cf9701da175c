//! Scrolling and zooming the song by the wheel, the ruler and the keys.

use super::axes::Axes;
use super::range::NoteRange;
use super::timeline::Timeline;
use crate::editor::widgets::{drag_movement, interact};
use egui::{CursorIcon, PointerButton, Rect, Response, Role, Sense, Ui, Vec2};

/// Of the wheel or a drag, to zoom by a factor of two.
const DOUBLING_POINTS: f32 = 120.0;

pub struct Navigation<'a> {
    pub timeline: &'a mut Timeline,
    pub range: &'a mut NoteRange,
    pub axes: Axes,
}

impl Navigation<'_> {
    pub fn on_plot(&mut self, ui: &Ui, plot: &Response) {
        if plot.dragged_by(PointerButton::Middle) {
            self.timeline.scroll(plot.drag_delta().x);
            self.scroll_pitch(plot.drag_delta().y);
        }
        self.on_wheel(ui, plot, ui.input(|input| input.modifiers.alt));
    }

    /// A drag scrolls sideways, and zooms in on its way down.
    pub fn on_ruler(&mut self, ui: &Ui, area: Rect) {
        let ruler = handle(ui, area, "Ruler");
        if let Some(at) = ruler.interact_pointer_pos().filter(|_| ruler.dragged()) {
            let moved = drag_movement(&ruler);
            let grabbed_seconds = self.axes.seconds_at(at.x - moved.x);
            self.timeline
                .zoom((moved.y / DOUBLING_POINTS).exp2(), grabbed_seconds);
            self.timeline.scroll(moved.x);
        } else if ruler.double_clicked() {
            self.timeline.show_whole();
        }
        self.on_wheel(ui, &ruler, false);
    }

    pub fn on_keys(&mut self, ui: &Ui, area: Rect) {
        let keys = handle(ui, area, "Keys");
        if keys.dragged() {
            self.scroll_pitch(drag_movement(&keys).y);
        } else if keys.double_clicked() {
            self.range.fit();
        }
        self.on_wheel(ui, &keys, true);
    }

    fn scroll_pitch(&mut self, points: f32) {
        self.range.scroll(points / self.axes.points_per_semitone());
    }

    fn on_wheel(&mut self, ui: &Ui, widget: &Response, zooms_pitch: bool) {
        let Some(at) = widget.hover_pos() else {
            return;
        };
        let (turned, pinch) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
        if pinch != 1.0 {
            self.timeline.zoom(pinch, self.axes.seconds_at(at.x));
        } else if turned != Vec2::ZERO && zooms_pitch {
            let factor = (turned.y / DOUBLING_POINTS).exp2();
            self.range.zoom_about(self.axes.pitch_at(at.y), factor);
        } else if turned != Vec2::ZERO {
            self.timeline.scroll(2.0 * (turned.x + turned.y));
        }
    }
}

fn handle(ui: &Ui, area: Rect, name: &str) -> Response {
    interact(ui, area, Sense::CLICK | Sense::DRAG, Role::Image, name)
        .on_hover_cursor(CursorIcon::Grab)
}
