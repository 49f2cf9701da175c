//! How numbers look: the large pitch dial, knobs, and bars.

use super::adjust::{adjust, adjust_value};
use super::dial::{Dial, direction};
use crate::editor::edits::{Edits, Gesture};
use crate::editor::theme;
use egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, Ui, Vec2, pos2, vec2};
use sinebank_engine::controls::{Control, Group, Kind, Notation, Spec, Unit};

pub const KNOB_SIZE: Vec2 = vec2(68.0, 80.0);
const KNOB: Dial = Dial {
    track_radius: 20.5,
    track_width: 3.0,
    cap_radius: 14.5,
    pointer_radii: [5.0, 12.5],
    pointer_width: 2.0,
};
const PITCH_DIAL: Dial = Dial {
    track_radius: 50.5,
    track_width: 5.0,
    cap_radius: 42.5,
    pointer_radii: [34.5, 41.0],
    pointer_width: 2.5,
};
const MARKS_RADIUS: f32 = 57.0;

/// Where on its travel a control's coloured arc starts.
fn origin(spec: &Spec) -> f32 {
    match spec.kind {
        Kind::Number { min, .. } if min < 0.0 => spec.normalise(0.0),
        _ if [Control::ROOT.id(), Control::TUNING.id()].contains(&spec.id) => {
            spec.normalise(spec.default)
        }
        _ => 0.0,
    }
}

/// A value as the host shows it, with a true minus and without needless zeros.
pub fn reading(control: Control, value: f32) -> String {
    typeset(&control.spec().format(value))
}

pub fn typeset(text: &str) -> String {
    text.replace('-', "−").replace(".00 st", " st")
}

/// A knob over its name and value, which may take the whole width of `cell`.
pub fn knob(ui: &mut Ui, edits: &mut Edits, control: Control, cell: Rect) {
    let kernel = control
        .knob_index()
        .and_then(|knob| Some((edits.kernel()?, knob)));
    let kernels_name =
        (kernel.as_ref()).and_then(|(choice, knob)| choice.kernel().knob_name(*knob));
    let label = kernels_name.unwrap_or(control.spec().name);
    let rect = Rect::from_center_size(cell.center(), KNOB_SIZE);
    let (modulation, notation) = (edits.modulation(control), edits.notation(control));
    let field = rect.with_min_y(rect.bottom() - 17.0);
    let paint = |painter: &Painter, value, is_active| {
        let centre = pos2(rect.center().x, rect.top() + 24.0);
        let lit = [origin(control.spec()), control.spec().normalise(value)];
        KNOB.paint(painter, centre, lit, modulation, is_active);
        let name_at = field.center_top() - vec2(0.0, 7.0);
        let room = Rect::from_center_size(name_at, vec2(cell.width() + 8.0, 14.0));
        theme::regular(11.0, theme::DIM).centred_in(painter, room, label);
        let room = Rect::from_center_size(field.center(), room.size());
        let text = typeset(&notation.format(value));
        theme::strong(11.5, theme::TEXT).centred_in(painter, room, &text);
    };
    adjust(ui, edits, control, rect, field, paint);
}

/// The main pitch, with a mark at every whole tone and a longer one at every octave.
pub fn pitch_dial(ui: &mut Ui, edits: &mut Edits, centre: Pos2) {
    let spec = Control::PITCH.spec();
    let rect = Rect::from_center_size(centre, Vec2::splat(100.0));
    let modulation = edits.modulation(Control::PITCH);
    let field = Rect::from_center_size(centre - vec2(0.0, 5.0), vec2(68.0, 28.0));
    let paint = |painter: &Painter, value: f32, is_active| {
        for semitones in (-48..=48).step_by(2).map(|semitones| semitones as f32) {
            let is_passed = (value.min(0.0)..=value.max(0.0)).contains(&semitones);
            let (length, colour) = match semitones % 12.0 == 0.0 {
                true => (6.0, theme::DIM),
                false => (3.0, theme::FAINT.gamma_multiply(0.6)),
            };
            let outwards = direction(spec.normalise(semitones));
            let mark = [0.0, length].map(|reach| centre + (MARKS_RADIUS + reach) * outwards);
            let colour = if is_passed { theme::ACCENT } else { colour };
            painter.line_segment(mark, Stroke::new(1.2, colour));
        }
        let lit = [0.5, spec.normalise(value)];
        PITCH_DIAL.paint(painter, centre, lit, modulation, is_active);

        let hundredths = (value * 100.0).round();
        let (text, size) = match hundredths {
            0.0 => ("0".to_owned(), 28.0),
            _ if hundredths % 100.0 == 0.0 => (format!("{value:+.0}"), 28.0),
            _ => (format!("{value:+.2}"), 18.0),
        };
        theme::strong(size, theme::TEXT).centred(painter, field.center(), text.replace('-', "−"));
        theme::regular(10.0, theme::DIM).centred(painter, centre + vec2(0.0, 17.0), "semitones");
    };
    adjust(ui, edits, Control::PITCH, rect, field, paint);
}

/// A slider with its name and value written on it.
pub fn bar(ui: &mut Ui, edits: &mut Edits, control: Control, colour: Color32, rect: Rect) {
    // The page says which voice it is.
    let label = match (control.spec().group, control.spec().name) {
        (Group::Voice(_), name) => &name["Voice 1 ".len()..],
        (_, name) => name,
    };
    let (notation, value) = (edits.notation(control), edits.get(control));
    if let Some((value, gesture)) = value_bar(ui, (notation, value), label, colour, rect) {
        edits.change(control, value, gesture);
    }
}

/// As `bar`, for any value. Returns the change that is asked for.
pub fn value_bar(
    ui: &mut Ui,
    (notation, value): (impl Into<Notation>, f32),
    label: &str,
    colour: Color32,
    rect: Rect,
) -> Option<(f32, Gesture)> {
    let notation = notation.into();
    let spec = &notation.spec;
    // A level's bar is longer when it is louder.
    let is_level = matches!(spec.kind, Kind::Number { unit, .. } if unit == Unit::Decibels);
    let x = |position| egui::lerp(rect.shrink(1.0).x_range(), position);
    let from = x(if is_level { 0.0 } else { origin(spec) });
    let paint = |painter: &Painter, value, is_active| {
        let fill = if is_active {
            theme::RAISED
        } else {
            theme::PANEL
        };
        painter.rect_filled(rect, 4.0, fill);
        let to = x(spec.normalise(value));
        let lit = Rect::from_x_y_ranges(from.min(to) - 1.0..=from.max(to) + 1.0, rect.y_range());
        let tint = colour.gamma_multiply(if from == to { 0.0 } else { 0.1 });
        painter.rect_filled(lit, 2.0, tint);
        painter.rect_filled(lit.with_min_y(rect.bottom() - 2.0), 1.0, colour);
        let (room, text) = (
            rect.shrink2(vec2(10.0, 0.0)),
            typeset(&notation.format(value)),
        );
        theme::regular(11.5, theme::DIM).left(painter, room.left_center(), label);
        let style = theme::strong(11.5, theme::TEXT);
        style.anchored(painter, room.right_center(), Align2::RIGHT_CENTER, text);
    };
    let field = rect.with_min_x(rect.right() - 84.0);
    adjust_value(ui, (&notation, value, false), rect, field, paint)
}
