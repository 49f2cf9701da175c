//! Text that is read, not set: on the screen, and by screen readers.

use crate::editor::theme;
use egui::{Color32, Id, Painter, Pos2, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};

/// One line at the left of `area`, with a name for screen readers. Returns the text's rectangle.
pub fn label(ui: &Ui, area: Rect, name: &str, text: &str, colour: Color32) -> Rect {
    let rect = theme::regular(11.5, colour).left_in(ui.painter(), area, text);
    describe_reading(ui, rect, name, text);
    rect
}

/// Tells screen readers what is painted in `rect`.
pub fn describe_reading(ui: &Ui, rect: Rect, name: &str, text: &str) {
    set_value(
        &interact(ui, rect, Sense::hover(), Role::Status, name),
        text,
    );
}

/// Makes `rect` a widget. No other in the window may have the same role and name.
pub fn interact(ui: &Ui, rect: Rect, sense: Sense, role: Role, name: &str) -> Response {
    let response = ui.interact(rect, Id::unique((role, name)), sense);
    response.widget_info(|| WidgetInfo::labeled(role, true, name));
    response
}

/// What screen readers say after a widget's name.
pub fn set_value(widget: &Response, value: &str) {
    (widget.ctx).accesskit_node_builder(widget.id, |node| node.set_value(value));
}

/// A small label, as near to `centre` as the picture's edges allow.
pub fn tag(painter: &Painter, centre: Pos2, text: &str, colour: Color32) {
    let style = theme::regular(11.0, colour);
    let size = vec2(style.width(painter, text) + 16.0, 20.0);
    let room = painter.clip_rect().shrink2(size / 2.0 + vec2(4.0, 4.0));
    let rect = Rect::from_center_size(room.clamp(centre), size);
    painter.rect_filled(rect, theme::RADIUS, theme::RAISED);
    style.centred(painter, rect.center(), text);
}
