//! The spectrum view: input, voices, envelope and the cut. Dragging in it sets the pitch.

use super::axes::{Axes, RULER_HEIGHT, hz_text, note_text};
use super::traces::{Trace, Traces, height};
use crate::editor::widgets::{
    Icon, drag_control, drag_movement, interact, reading, step_control, tag, wheel_notches,
};
use crate::editor::{edits::Edits, theme};
use egui::epaint::PathStroke;
use egui::{
    Color32, CursorIcon, Mesh, Painter, PointerButton, Rect, Role, Sense, Shape, Stroke, Ui, pos2,
    vec2,
};
use sinebank_engine::ENVELOPE_STEP;
use sinebank_engine::controls::{ALL_BINS, Control, Controls, Keep};

pub const INPUT_COLOUR: Color32 = Color32::from_rgb(0x7d, 0x88, 0x9e);
pub const ENVELOPE_COLOUR: Color32 = Color32::from_rgb(0xcf, 0xd4, 0xde);

pub fn show(ui: &Ui, edits: &mut Edits, traces: &Traces, area: Rect) {
    let axes = Axes(area.with_max_y(area.bottom() - RULER_HEIGHT));
    let painter = ui.painter_at(axes.0);
    axes.paint_grid(&painter);
    axes.paint_ruler(&ui.painter_at(area));
    paint_trace(&painter, axes, &traces.input, INPUT_COLOUR, [0.5, 0.55]);
    let share = 1.0 / (traces.visible_voices().count().max(1) as f32).sqrt();
    for (slot, trace) in traces.visible_voices().rev() {
        let opacities = [0.5 * share, share.sqrt()];
        paint_trace(&painter, axes, trace, theme::voice_colour(slot), opacities);
    }
    let envelope = (traces.envelope.iter().enumerate())
        .map(|(index, &level)| pos2(axes.column_x((index * ENVELOPE_STEP) as f32), axes.y(level)));
    let stroke = Stroke::new(1.2, ENVELOPE_COLOUR.gamma_multiply(0.7));
    let points = Vec::from_iter(envelope);
    painter.extend(Shape::dashed_line(&points, stroke, 5.0, 4.0));

    drag_in_picture(ui, edits, axes, &painter);
    cut(ui, edits, axes, &painter);
}

fn paint_trace(
    painter: &Painter,
    axes: Axes,
    trace: &Trace,
    colour: Color32,
    [fill, line]: [f32; 2],
) {
    let mut mesh = Mesh::default();
    let mut points = Vec::with_capacity(trace.0.len());
    for (column, &level) in trace.0.iter().enumerate() {
        let point = pos2(axes.column_x(column as f32), axes.y(level));
        points.push(point);
        // Opacity follows height, so that the fill is one gradient under the whole curve.
        let opacity = 0.12 + 0.88 * height(level).clamp(0.0, 1.0);
        let floor = pos2(point.x, axes.0.bottom().max(point.y));
        mesh.colored_vertex(point, colour.gamma_multiply(fill * opacity));
        mesh.colored_vertex(floor, colour.gamma_multiply(fill * 0.12));
        if let Some(first) = (2 * column as u32).checked_sub(2) {
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first + 1, first + 2, first + 3);
        }
    }
    painter.add(mesh);
    // The line fades towards the floor, where many voices would make a tangle.
    let stroke = PathStroke::new_uv(1.3, move |_, at| {
        let height = (axes.0.bottom() - at.y) / axes.0.height();
        colour.gamma_multiply(line * (0.08 + 3.2 * height * height).clamp(0.0, 1.0))
    });
    painter.line(points, stroke);
}

/// A sideways drag sets the pitch, with the spectrum following the pointer.
fn drag_in_picture(ui: &Ui, edits: &mut Edits, axes: Axes, painter: &Painter) {
    let sense = Sense::CLICK | Sense::DRAG;
    let response = interact(ui, axes.0, sense, Role::Image, "Spectrum");
    if response.dragged_by(PointerButton::Primary) {
        let delta = drag_movement(&response);
        let (min, max) = Control::PITCH.spec().range();
        let semitones = 12.0 * delta.x / axes.octave_width();
        drag_control(ui, edits, Control::PITCH, semitones / (max - min));
        ui.set_cursor_icon(CursorIcon::ResizeHorizontal);
        if let Some(at) = response.interact_pointer_pos() {
            let pitch = reading(Control::PITCH, edits.get(Control::PITCH));
            let text = format!("Pitch  {pitch}");
            tag(painter, at - vec2(0.0, 24.0), &text, theme::ACCENT);
        }
    } else if let Some(at) = response.hover_pos() {
        let hz = axes.hz(at.x);
        let stroke = Stroke::new(1.0, theme::TEXT.gamma_multiply(0.18));
        painter.vline(at.x, axes.0.y_range(), stroke);
        let (note, frequency) = (note_text(hz), hz_text(hz));
        let text = format!("{note}  ·  {frequency}  ·  drag sideways for pitch");
        tag(painter, pos2(at.x, axes.0.bottom()), &text, theme::TEXT);
    }
    if response.double_clicked() {
        edits.set(Control::PITCH, 0.0);
    }
    step_control(ui, edits, Control::PITCH, wheel_notches(ui, &response));
}

/// The input frequency where the lowest `bins` end.
pub fn bins_end_hz(controls: &Controls) -> f32 {
    controls.get(Control::BINS) * bin_hz(controls)
}

fn bin_hz(controls: &Controls) -> f32 {
    48_000.0 / controls.window_samples_at_48k() as f32
}

/// With `lowest`, a line at the input frequency where the bins end. `loudest` has no such
/// frequency, so there only the handle says how many are kept.
fn cut(ui: &Ui, edits: &mut Edits, axes: Axes, painter: &Painter) {
    let (bins, bin_hz) = (edits.get(Control::BINS), bin_hz(edits.controls()));
    let count = Control::BINS.spec().format(bins);
    let handle_y = axes.0.top() + 54.0;
    if edits.controls().keep() == Keep::Loudest {
        if bins < ALL_BINS {
            let at = pos2(axes.0.right(), handle_y);
            tag(painter, at, &format!("Loudest {count}"), theme::TEXT);
        }
        return;
    }
    let rightmost = axes.0.right() - 7.0;
    let x = axes.x(bins * bin_hz).clamp(axes.0.left() + 7.0, rightmost);
    let is_cutting = x < rightmost;
    let reach = Rect::from_x_y_ranges(x - 7.0..=x + 7.0, handle_y - 14.0..=axes.0.bottom());
    let sense = Sense::CLICK | Sense::DRAG;
    let response = interact(ui, reach, sense, Role::Splitter, "Bins cut");
    if response.double_clicked() {
        edits.set(Control::BINS, ALL_BINS);
    } else if response.dragged_by(PointerButton::Primary)
        && let Some(at) = response.interact_pointer_pos()
    {
        let bins = (axes.hz(at.x) / bin_hz).round();
        edits.drag(
            Control::BINS,
            if at.x < rightmost { bins } else { ALL_BINS },
        );
    }

    let is_active = response.hovered() || response.dragged();
    let colour = if is_active { theme::TEXT } else { theme::DIM };
    if is_cutting {
        painter.rect_filled(axes.0.with_min_x(x), 0.0, theme::TEXT.gamma_multiply(0.03));
    }
    if is_cutting || is_active {
        painter.vline(x, axes.0.y_range(), Stroke::new(1.0, colour));
        let text = match is_cutting {
            true => format!("{count} bins  ·  below {}", hz_text(bins * bin_hz)),
            false => "Drag left to cut the highs".to_owned(),
        };
        tag(painter, pos2(x, handle_y + 27.0), &text, theme::TEXT);
    }
    let handle = Rect::from_center_size(pos2(x, handle_y), vec2(14.0, 26.0));
    painter.rect_filled(handle, 4.0, theme::HOVERED);
    Icon::Left.paint(painter, handle.center(), colour);
    response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
}
