//! What every knob and bar does: drag, wheel, keys, reset, typing, tooltip, and its name for
//! screen readers.

use super::buttons::focus_ring;
use super::entry::{self, control_id};
use super::steps::{round, snaps_to_semitones, step};
use crate::editor::edits::{Edits, Gesture};
use crate::editor::theme;
use egui::accesskit::{Action, ActionData};
use egui::{
    CursorIcon, Event, EventFilter, Id, Key, MouseWheelUnit, Painter, PointerButton, Rect,
    Response, Sense, Ui, Vec2, WidgetInfo,
};
use sinebank_engine::controls::{Control, Notation, Spec};

const POINTS_PER_TRAVEL: f32 = 220.0;
const POINTS_PER_SEMITONE: f32 = 7.0;
const POINTS_PER_NOTCH: f32 = 24.0;
const FINE_SPEED: f32 = 0.1;

/// Makes `rect` adjust a control, and calls `paint` with its value and whether it is hovered or
/// dragged. A value is typed over `field`.
pub fn adjust(
    ui: &mut Ui,
    edits: &mut Edits,
    control: Control,
    rect: Rect,
    field: Rect,
    paint: impl FnOnce(&Painter, f32, bool),
) {
    let glides = control == Control::PITCH && edits.is_pitch_continuous;
    let knob = (&edits.notation(control), edits.get(control), glides);
    if let Some((value, gesture)) = adjust_value(ui, knob, rect, field, paint) {
        edits.change(control, value, gesture);
    }
}

/// What is adjusted, its value, and whether a drag passes between the round values.
pub type Knob<'a> = (&'a Notation, f32, bool);

/// As `adjust`, for any value. Returns the change that is asked for.
pub fn adjust_value(
    ui: &mut Ui,
    knob @ (notation, value, _): Knob,
    rect: Rect,
    field: Rect,
    paint: impl FnOnce(&Painter, f32, bool),
) -> Option<(f32, Gesture)> {
    let spec = &notation.spec;
    let response = ui.interact(rect, control_id(spec), Sense::click_and_drag());
    // The number is where people grab the pitch dial, so a double click there has to reset it.
    let is_on_field =
        spec.id != Control::PITCH.id() && response.hover_pos().is_some_and(|at| field.contains(at));
    let is_entered = response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));

    let mut change = requested_value(ui, notation, &response).map(|value| (value, Gesture::Click));
    if response.dragged_by(PointerButton::Primary) {
        let (min, max) = spec.range();
        let points = match snaps_to_semitones(spec) {
            true => (max - min) * POINTS_PER_SEMITONE,
            false => POINTS_PER_TRAVEL,
        };
        let delta = response.drag_delta();
        change = Some((
            dragged(ui, knob, (delta.x - delta.y) / points),
            Gesture::Drag,
        ));
    } else if response.double_clicked() {
        change = Some((notation.default_value(), Gesture::Click));
    } else if is_entered || response.secondary_clicked() || (response.clicked() && is_on_field) {
        entry::open(ui, notation, value, is_entered);
    }
    let steps = wheel_notches(ui, &response) + keyed_steps(ui, spec, &response);
    change = change.or(stepped(ui, notation, value, steps).map(|value| (value, Gesture::Nudge)));

    let value = change.map_or(value, |(value, _)| spec.nearest(value));
    paint(
        ui.painter(),
        value,
        response.hovered() || response.dragged(),
    );
    focus_ring(ui, &response);
    describe(ui, &response, notation, value);
    let typed = entry::show(ui, notation, field);
    if !entry::is_open(ui, spec) {
        let cursor = match is_on_field {
            true => CursorIcon::Text,
            false => CursorIcon::ResizeVertical,
        };
        response
            .on_hover_cursor(cursor)
            .on_hover_ui(|ui| tooltip(ui, notation));
    }
    typed.map(|value| (value, Gesture::Click)).or(change)
}

/// Moves a control by a share of its travel. Call it in every frame of a drag.
pub fn drag_control(ui: &Ui, edits: &mut Edits, control: Control, travel: f32) {
    let glides = control == Control::PITCH && edits.is_pitch_continuous;
    let knob = (&edits.notation(control), edits.get(control), glides);
    edits.drag(control, dragged(ui, knob, travel));
}

fn dragged(ui: &Ui, (notation, mut value, glides): Knob, travel: f32) -> f32 {
    let spec = &notation.spec;
    let (is_fine, pressed_at) =
        ui.input(|input| (input.modifiers.shift, input.pointer.press_start_time()));
    // Rounding would swallow each step of a slow drag, so the exact position is kept.
    let id = Id::unique(("drag", spec.id));
    let mut position = match ui.data(|data| data.get_temp(id)) {
        Some((drag, position)) if pressed_at == drag => position,
        None | Some((Some(_) | None, _)) => spec.normalise(value),
    };
    if travel != 0.0 {
        position = (position + travel * if is_fine { FINE_SPEED } else { 1.0 }).clamp(0.0, 1.0);
        value = round(notation, spec.denormalise(position), is_fine || glides);
    }
    ui.data_mut(|data| data.insert_temp(id, (pressed_at, position)));
    value
}

/// How far a drag has gone in this frame, counting the way that it took to be seen as a drag.
pub fn drag_movement(response: &Response) -> Vec2 {
    match response.drag_started() {
        true => response.total_drag_delta().unwrap_or_default(),
        false => response.drag_delta(),
    }
}

/// Moves a control by notches of the wheel or by key presses.
pub fn step_control(ui: &Ui, edits: &mut Edits, control: Control, steps: i32) {
    if let Some(value) = stepped(ui, &edits.notation(control), edits.get(control), steps) {
        edits.nudge(control, value);
    }
}

fn stepped(ui: &Ui, notation: &Notation, value: f32, steps: i32) -> Option<f32> {
    (steps != 0).then(|| {
        step(
            notation,
            value,
            steps,
            ui.input(|input| input.modifiers.shift),
        )
    })
}

/// Whole notches turned over a widget in this frame, upwards being positive.
pub fn wheel_notches(ui: &Ui, response: &Response) -> i32 {
    if !response.hovered() {
        return 0;
    }
    let notches = |event: &Event| match event {
        // Some systems turn the wheel sideways while Shift is held.
        Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta,
            ..
        } => (delta.x + delta.y) / POINTS_PER_NOTCH,
        Event::MouseWheel { delta, .. } => delta.x + delta.y,
        _ => 0.0,
    };
    let turned: f32 = ui.input(|input| input.events.iter().map(notches).sum());
    ui.data_mut(|data| {
        let rest = data.get_temp_mut_or_default::<f32>(response.id.with("wheel"));
        let total = *rest + turned;
        *rest = total.fract();
        total as i32
    })
}

/// Stops the arrow keys from moving the focus away from a widget.
pub fn keep_arrow_keys(ui: &Ui, response: &Response) {
    let arrows = EventFilter {
        horizontal_arrows: true,
        vertical_arrows: true,
        ..EventFilter::default()
    };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
}

/// How often a key was pressed in this frame, if the widget has the focus.
pub fn presses(ui: &Ui, response: &Response, key: Key) -> i32 {
    i32::from(response.has_focus()) * ui.input(|input| input.num_presses(key) as i32)
}

/// The value that a key or a screen reader asks for.
fn requested_value(ui: &Ui, notation: &Notation, response: &Response) -> Option<f32> {
    let (id, presses) = (response.id, |key| presses(ui, response, key));
    let (min, max) = notation.spec.range();
    let jumps = [
        (Key::Home, min),
        (Key::End, max),
        (Key::Delete, notation.default_value()),
        (Key::Backspace, notation.default_value()),
    ];
    let jump = jumps.into_iter().find(|&(key, _)| presses(key) > 0);
    let requested = ui.input(|input| {
        let mut requests = input.accesskit_action_requests(id, Action::SetValue);
        requests.find_map(|request| match request.data {
            Some(ActionData::NumericValue(value)) => Some(value as f32),
            _ => None,
        })
    });
    jump.map(|(_, value)| value).or(requested)
}

/// The steps asked for by keys and screen readers.
fn keyed_steps(ui: &Ui, spec: &Spec, response: &Response) -> i32 {
    keep_arrow_keys(ui, response);
    let (id, presses) = (response.id, |key| presses(ui, response, key));
    let requests =
        |action| ui.input(|input| input.num_accesskit_action_requests(id, action) as i32);
    let more = requests(Action::Increment) + presses(Key::ArrowUp) + presses(Key::ArrowRight);
    let less = requests(Action::Decrement) + presses(Key::ArrowDown) + presses(Key::ArrowLeft);
    let page = if snaps_to_semitones(spec) { 12 } else { 10 };
    more - less + page * (presses(Key::PageUp) - presses(Key::PageDown))
}

fn describe(ui: &Ui, response: &Response, notation: &Notation, value: f32) {
    let spec = &notation.spec;
    response.widget_info(|| WidgetInfo::slider(true, value.into(), spec.name));
    ui.ctx().accesskit_node_builder(response.id, |node| {
        let (min, max) = spec.range();
        node.set_value(notation.format(value));
        node.set_description(spec.help);
        node.set_min_numeric_value(min.into());
        node.set_max_numeric_value(max.into());
        for action in [Action::Increment, Action::Decrement, Action::SetValue] {
            node.add_action(action);
        }
    });
}

fn tooltip(ui: &mut Ui, notation: &Notation) {
    let spec = &notation.spec;
    let title = format!("{}: {}", spec.name, notation.allowed_values());
    ui.label(theme::strong(12.0, theme::TEXT).rich(title));
    ui.label(spec.help);
    let hint = "Shift: fine  ·  Double-click: reset  ·  Right-click: type";
    ui.label(theme::regular(10.5, theme::FAINT).rich(hint));
}
