//! The bottom bar: the status line, the device, the zoom, and the corner that resizes.

use super::device::device_summary;
use super::edits::Edits;
use super::state::{EditorState, SMALLEST_SIZE, ZOOMS};
use super::status::Notice;
use super::theme::{self, MARGIN};
use super::widgets::{Button, Icon, Row, label, menu};
use egui::{CursorIcon, Id, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2};
use sinebank_engine::DeviceStatus;

const CORNER_SIZE: f32 = 18.0;
const ZOOM_WIDTH: f32 = 52.0;
const REMEDY_WIDTH: f32 = 84.0;
const ITEM_HEIGHT: f32 = 22.0;

pub fn show(
    ui: &Ui,
    edits: &mut Edits,
    (notice, device): (&Notice, &DeviceStatus),
    is_device_open: &mut bool,
    state: &mut EditorState,
    area: Rect,
) {
    ui.painter().rect_filled(area, 0.0, theme::SIDE);
    let summary = device_summary(device);
    let device_width =
        theme::text_width(ui.painter(), &summary, theme::regular(10.5)).ceil() + 20.0;
    let mut row = Row::at(
        area.right() - CORNER_SIZE - ZOOM_WIDTH - device_width - 6.0,
        area,
    );
    status_line(ui, edits, notice, area.with_max_x(row.x));

    let button = Button::new("Device")
        .text(&summary)
        .small()
        .flat()
        .lit(Role::Switch, *is_device_open);
    let response = button.show(ui, row.take(device_width, ITEM_HEIGHT));
    ui.ctx()
        .accesskit_node_builder(response.id, |node| node.set_value(summary.as_str()));
    if response
        .on_hover_text(format!("{} Click to choose a device.", device.reason))
        .clicked()
    {
        *is_device_open = !*is_device_open;
    }

    let percent = |zoom: f32| format!("{:.0} %", 100.0 * zoom);
    let text = percent(state.fitted_zoom());
    let response = Button::new("Zoom").text(&text).small().flat();
    let response = response.show(ui, row.skip(2.0).take(ZOOM_WIDTH, ITEM_HEIGHT));
    let chosen = ZOOMS.iter().position(|&zoom| zoom == state.fitted_zoom());
    if let Some(index) = menu(
        &response.on_hover_text("Zoom"),
        "Zooms",
        &ZOOMS.map(percent),
        chosen,
    ) {
        state.set_zoom(ZOOMS[index]);
    }
    resize_corner(ui, state, area);
}

fn status_line(ui: &Ui, edits: &mut Edits, notice: &Notice, area: Rect) {
    Icon::Lamp.paint(
        ui.painter(),
        area.left_center() + vec2(MARGIN + 3.0, 0.0),
        notice.colour,
    );
    let is_calm = [theme::ACCENT, theme::FAINT].contains(&notice.colour);
    let colour = if is_calm { theme::DIM } else { notice.colour };
    let text = label(
        ui,
        area.with_min_x(area.left() + MARGIN + 14.0),
        "Status",
        &notice.text,
        colour,
    );
    if let Some((name, control, value)) = notice.remedy {
        let mut row = Row::at(text.right() + 10.0, area);
        if Button::new(name)
            .small()
            .show(ui, row.take(REMEDY_WIDTH, 20.0))
            .clicked()
        {
            edits.set(control, value);
        }
    }
}

fn resize_corner(ui: &Ui, state: &mut EditorState, area: Rect) {
    let rect = Rect::from_min_max(area.max - Vec2::splat(CORNER_SIZE), area.max);
    let response = ui.interact(rect, Id::unique("resize"), Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Resize"));
    let colour = if response.hovered() || response.dragged() {
        theme::TEXT
    } else {
        theme::FAINT
    };
    for reach in [4.0, 9.0] {
        let corner = rect.max - Vec2::splat(4.0);
        let ends = [corner - vec2(reach, 0.0), corner - vec2(0.0, reach)];
        ui.painter().line_segment(ends, Stroke::new(1.0, colour));
    }
    // egui starts a drag where the pointer is at the next frame, which after a quick move is
    // outside the corner. So the place of the press is used.
    let (origin, now, is_new) = ui.input(|input| {
        let pointer = &input.pointer;
        (
            pointer.press_origin(),
            pointer.latest_pos(),
            pointer.primary_pressed(),
        )
    });
    if is_new || origin.is_none() {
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
