//! One out of several: segments side by side, or a menu.

use super::adjust::wheel_notches;
use super::buttons::{Button, focus_ring};
use super::columns;
use super::icons::Icon;
use super::labels::{interact, set_value};
use crate::editor::note_names::both_names;
use crate::editor::{edits::Edits, theme};
use egui::{
    Id, Popup, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};
use sinebank_engine::controls::{Control, Kind};

/// Longer menus have more columns, to fit the smallest window.
const LONGEST_COLUMN: usize = 8;
const MOST_COLUMNS: usize = 5;

/// A control's values, as `major-pentatonic` reads in a menu.
fn labels(control: Control) -> Vec<String> {
    if control == Control::KEY {
        return (0..12).map(both_names).collect();
    }
    let Kind::Choice(labels) = control.spec().kind else {
        return Vec::new();
    };
    labels.iter().copied().map(menu_label).collect()
}

pub fn menu_label(label: &str) -> String {
    label[..1].to_uppercase() + &label[1..].replace('-', " ")
}

/// Returns the segment that was clicked.
pub fn segments(
    ui: &Ui,
    rect: Rect,
    (name, help): (&str, &str),
    labels: &[impl AsRef<str>],
    chosen: usize,
) -> Option<usize> {
    let edge = Stroke::new(1.0, theme::LINE);
    let radius = theme::RADIUS + 1.0;
    ui.painter()
        .rect(rect, radius, theme::WELL, edge, StrokeKind::Inside);
    let mut clicked = None;
    for (index, rect) in columns(rect.shrink(2.0), labels.len()).enumerate() {
        let label = labels[index].as_ref();
        let name = format!("{name}: {label}");
        let button = Button::new(&name).text(label).help(help).flat();
        let button = button.lit(Role::RadioButton, index == chosen);
        if button.clicked(ui, rect) {
            clicked = Some(index);
        }
    }
    clicked
}

/// Segments for a control.
pub fn selector(ui: &Ui, edits: &mut Edits, control: Control, rect: Rect) {
    let (spec, chosen) = (control.spec(), edits.controls().choice(control));
    if let Some(index) = segments(ui, rect, (spec.name, spec.help), &labels(control), chosen) {
        edits.set(control, index as f32);
    }
}

/// A menu for a control.
pub fn dropdown(ui: &Ui, edits: &mut Edits, control: Control, rect: Rect) {
    dropdown_with_more(ui, edits, control, rect, &[], None);
}

/// With `more` items after the control's own, and perhaps something chosen in place of its value.
/// Returns the label of the item that was clicked.
pub fn dropdown_with_more(
    ui: &Ui,
    edits: &mut Edits,
    control: Control,
    rect: Rect,
    more: &[String],
    in_place: Option<&str>,
) -> Option<String> {
    let (spec, labels) = (control.spec(), [&labels(control), more].concat());
    let value = edits.controls().choice(control);
    let text = in_place.unwrap_or(&labels[value]);
    let response = combo_box(ui, rect, spec.name, text);
    // A stray turn of the wheel must not restart the plugin.
    let notches = wheel_notches(ui, &response);
    if notches != 0 && spec.automatable && in_place.is_none() {
        edits.nudge(control, value as f32 - notches as f32);
    }
    let chosen = labels.iter().position(|label| label == text);
    let clicked = menu(&response, spec.name, &labels, chosen);
    response.on_hover_text(spec.help);
    if clicked? < labels.len() - more.len() {
        edits.set(control, clicked? as f32);
    }
    labels.into_iter().nth(clicked?)
}

/// The closed look of a menu.
pub fn combo_box(ui: &Ui, rect: Rect, name: &str, text: &str) -> Response {
    let response = interact(ui, rect, Sense::click(), Role::ComboBox, name);
    set_value(&response, text);
    let painter = ui.painter();
    let fill = if response.hovered() {
        theme::HOVERED
    } else {
        theme::RAISED
    };
    painter.rect_filled(rect, theme::RADIUS, fill);
    let room = Rect::from_x_y_ranges(rect.left() + 10.0..=rect.right() - 17.0, rect.y_range());
    theme::regular(12.0, theme::TEXT).left_in(painter, room, text);
    let arrow = pos2(rect.right() - 12.0, rect.center().y);
    Icon::Down.paint(painter, arrow, theme::DIM);
    focus_ring(ui, &response);
    response
}

/// Opens on a click of `button`, and returns the item that was clicked.
pub fn menu(
    button: &Response,
    name: &str,
    labels: &[String],
    chosen: Option<usize>,
) -> Option<usize> {
    let popup = Popup::menu(button).gap(4.0).accessible_name(name);
    let shown = popup.show(|ui| {
        let columns = labels.len().div_ceil(LONGEST_COLUMN).min(MOST_COLUMNS);
        let rows = labels.len().div_ceil(columns);
        let size = vec2(button.rect.width().clamp(64.0, 150.0), 24.0);
        let (_, area) =
            ui.allocate_space(size * vec2(labels.len().div_ceil(rows) as f32, rows as f32));
        let mut clicked = None;
        for (index, label) in labels.iter().enumerate() {
            let corner = area.min + size * vec2((index / rows) as f32, (index % rows) as f32);
            let rect = Rect::from_min_size(corner, size);
            let is_chosen = Some(index) == chosen;
            if menu_item(ui, button.id.with(index), rect, label, is_chosen).clicked() {
                clicked = Some(index);
                ui.close();
            }
        }
        clicked
    });
    shown?.inner
}

pub fn menu_item(ui: &Ui, id: Id, rect: Rect, label: &str, is_chosen: bool) -> Response {
    let response = ui.interact(rect, id, Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::MenuItemRadio, true, is_chosen, label));
    if response.hovered() {
        ui.painter()
            .rect_filled(rect, theme::RADIUS, theme::HOVERED);
    }
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    let colour = if is_chosen {
        theme::ACCENT
    } else {
        theme::TEXT
    };
    let room = rect.shrink2(vec2(8.0, 0.0));
    theme::regular(12.0, colour).left_in(ui.painter(), room, label);
    focus_ring(ui, &response);
    response
}

/// An item in a scrolling list, over its description.
pub fn described_item(ui: &mut Ui, name: &str, about: &str, is_chosen: bool) -> Response {
    let width = ui.available_width();
    let mut job = theme::regular(11.0, theme::DIM).job(about);
    job.wrap.max_width = width - 28.0;
    let description = ui.painter().layout_job(job);
    let (rect, response) =
        ui.allocate_exact_size(vec2(width, description.size().y + 28.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::MenuItemRadio, true, is_chosen, name));
    ui.ctx()
        .accesskit_node_builder(response.id, |node| node.set_description(about));
    let (fill, colour) = match (is_chosen, response.hovered()) {
        (true, _) => (theme::ACCENT.gamma_multiply(0.12), theme::ACCENT),
        (false, true) => (theme::RAISED, theme::TEXT),
        (false, false) => (egui::Color32::TRANSPARENT, theme::TEXT),
    };
    let painter = ui.painter();
    painter.rect_filled(rect, theme::RADIUS, fill);
    let title = Rect::from_min_size(rect.min + vec2(10.0, 5.0), vec2(width - 28.0, 17.0));
    theme::strong(12.5, colour).left_in(painter, title, name);
    painter.galley(title.left_bottom(), description, theme::DIM);
    focus_ring(ui, &response);
    response
}
