//! The bottom bar: the status line, the device, the zoom, and the corner that resizes.

use super::device::device_summary;
use super::edits::Edits;
use super::state::{EditorState, SMALLEST_SIZE, ZOOMS};
use super::status::Notice;
use super::theme::{self, MARGIN};
use super::widgets::{Button, Icon, Row, interact, label, menu, set_value};
use egui::{CursorIcon, Rect, Role, Sense, Stroke, Ui, Vec2, vec2};
use sinebank_engine::DeviceStatus;

const CORNER_SIZE: f32 = 18.0;
const ZOOM_WIDTH: f32 = 52.0;
const REMEDY_WIDTH: f32 = 84.0;
const ITEM_HEIGHT: f32 = 22.0;

pub fn show(
    ui: &Ui,
    edits: &mut Edits,
    notice: &Notice,
    device: &DeviceStatus,
    is_device_open: &mut bool,
    state: &mut EditorState,
    area: Rect,
) {
    ui.painter().rect_filled(area, 0.0, theme::SIDE);
    let summary = device_summary(device);
    let text_width = theme::regular(10.5, theme::DIM).width(ui.painter(), &summary);
    let device_width = text_width.ceil() + 20.0;
    let left = area.right() - CORNER_SIZE - ZOOM_WIDTH - device_width - 6.0;
    let mut row = Row::at(left, area);
    status_line(ui, edits, notice, area.with_max_x(row.x));

    let help = format!("{} Click to choose a device.", device.reason);
    let button = Button::new("Device").text(&summary).small().flat();
    let rect = row.take(device_width, ITEM_HEIGHT);
    let response = button.help(&help).toggle(ui, rect, is_device_open);
    set_value(&response, &summary);

    let percent = |zoom: f32| format!("{:.0} %", 100.0 * zoom);
    let text = percent(state.fitted_zoom());
    let button = Button::new("Zoom").text(&text).help("Zoom").small().flat();
    let response = button.show(ui, row.skip(2.0).take(ZOOM_WIDTH, ITEM_HEIGHT));
    let chosen = ZOOMS.iter().position(|&zoom| zoom == state.fitted_zoom());
    if let Some(index) = menu(&response, "Zooms", &ZOOMS.map(percent), chosen) {
        state.set_zoom(ZOOMS[index]);
    }
    resize_corner(ui, state, area);
}

fn status_line(ui: &Ui, edits: &mut Edits, notice: &Notice, area: Rect) {
    let lamp = area.left_center() + vec2(MARGIN + 3.0, 0.0);
    Icon::Lamp.paint(ui.painter(), lamp, notice.colour);
    let is_calm = [theme::ACCENT, theme::FAINT].contains(&notice.colour);
    let colour = if is_calm { theme::DIM } else { notice.colour };
    let room = area.with_min_x(area.left() + MARGIN + 14.0);
    let text = label(ui, room, "Status", &notice.text, colour);
    if let Some((name, control, value)) = notice.remedy {
        let rect = Row::at(text.right() + 10.0, area).take(REMEDY_WIDTH, 20.0);
        if Button::new(name).small().clicked(ui, rect) {
            edits.set(control, value);
        }
    }
}

fn resize_corner(ui: &Ui, state: &mut EditorState, area: Rect) {
    let rect = Rect::from_min_max(area.max - Vec2::splat(CORNER_SIZE), area.max);
    let response = interact(ui, rect, Sense::DRAG, Role::Splitter, "Resize");
    let is_active = response.hovered() || response.dragged();
    let colour = if is_active { theme::TEXT } else { theme::FAINT };
    for reach in [4.0, 9.0] {
        let corner = rect.max - Vec2::splat(4.0);
        let ends = [corner - vec2(reach, 0.0), corner - vec2(0.0, reach)];
        ui.painter().line_segment(ends, Stroke::new(1.0, colour));
    }
    // egui starts a drag where the pointer is at the next frame, which after a quick move is
    // outside the corner. So the place of the press is used.
    let (origin, now) = ui.input(|it| (it.pointer.press_origin(), it.pointer.latest_pos()));
    if ui.input(|input| input.pointer.primary_pressed()) || origin.is_none() {
        let size = ui.ctx().content_rect().size();
        let size_at_start = origin.filter(|&origin| rect.contains(origin)).map(|_| size);
        ui.data_mut(|data| data.insert_temp(response.id, size_at_start));
    }
    if let (Some(origin), Some(now)) = (origin, now)
        && let Some(Some(size_at_start)) =
            ui.data(|data| data.get_temp::<Option<Vec2>>(response.id))
    {
        // The zoom must hold still during the drag, since the pointer's units depend on it.
        state.zoom = state.fitted_zoom();
        let size = (size_at_start + (now - origin)).max(SMALLEST_SIZE.into());
        state.size = (size * state.zoom).ceil().into();
    }
    response.on_hover_and_drag_cursor(CursorIcon::ResizeNwSe);
}
