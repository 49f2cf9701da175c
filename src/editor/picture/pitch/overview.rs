//! The strip under the roll: the whole song, with a frame around the part that is shown.

use super::axes::Axes;
use super::blobs::paint_marks;
use super::timeline::Timeline;
use crate::editor::notes::Notes;
use crate::editor::theme;
use crate::editor::widgets::{Button, Row, interact};
use egui::{Rect, Role, Sense, Stroke, StrokeKind, Ui, vec2};

const BUTTONS_WIDTH: f32 = 108.0;
const ZOOM_STEP: f32 = 1.6;

pub fn show(ui: &Ui, notes: &mut Notes, timeline: &mut Timeline, area: Rect) {
    ui.painter().rect_filled(area, 0.0, theme::SIDE);
    let (strip, buttons) = area.split_left_right_at_x(area.right() - BUTTONS_WIDTH);
    show_song(ui, notes, timeline, strip.shrink(4.0));

    let mut row = Row::at(buttons.left(), buttons);
    for (name, text, factor) in [
        ("Zoom out", "−", ZOOM_STEP.recip()),
        ("Zoom in", "+", ZOOM_STEP),
    ] {
        let help = format!("{name}: also Ctrl and the wheel, or drag the ruler up or down");
        let button = Button::new(name).text(text).help(&help).flat();
        if button.clicked(ui, row.take(24.0, 22.0)) {
            let [left, right] = timeline.shown();
            let note = notes
                .selected
                .first(&notes.sheet)
                .map(|it| it.edit.start_seconds);
            let about = note
                .or(notes.position.seconds())
                .filter(|it| (left..right).contains(it));
            timeline.zoom(factor, about.unwrap_or(left.midpoint(right)));
        }
    }
    let mut is_following = timeline.is_following && notes.selected.is_empty();
    let help = "Scroll with the playhead. While a note is selected, the roll stands still";
    let button = Button::new("Chase the playhead")
        .text("Chase")
        .help(help)
        .small();
    if button
        .toggle(ui, row.skip(4.0).take(52.0, 22.0), &mut is_following)
        .clicked()
    {
        timeline.is_following = is_following;
        notes.selected = Default::default();
    }
}

fn show_song(ui: &Ui, notes: &Notes, timeline: &mut Timeline, strip: Rect) {
    let sheet = &notes.sheet;
    let pitches = sheet
        .heard
        .iter()
        .map(|it| it.pitch)
        .chain(sheet.edits.iter().map(|it| it.note));
    let [lowest, highest] =
        pitches.fold([127f32, 0.0], |[low, high], it| [low.min(it), high.max(it)]);
    let axes = Axes {
        plot: strip,
        seconds: [0.0, timeline.whole_seconds()],
        pitches: [lowest - 3.0, highest + 3.0],
    };
    let response = interact(
        ui,
        strip,
        Sense::CLICK | Sense::DRAG,
        Role::Image,
        "Whole song",
    );
    if response.double_clicked() {
        timeline.show_whole();
    } else if let Some(at) = response.interact_pointer_pos() {
        timeline.centre_on(axes.seconds_at(at.x).min(sheet.end_seconds));
    }
    response.on_hover_text("Drag to scroll. Double-click to see the whole song");

    let painter = ui.painter_at(strip);
    painter.rect_filled(strip, 3.0, theme::WELL);
    paint_marks(&painter, &axes, sheet, 0.0);
    let [left, right] = timeline.shown().map(|it| axes.x(it));
    let frame = Rect::from_min_size(
        egui::pos2(left, strip.top()),
        vec2((right - left).max(4.0), strip.height()),
    );
    let edge = Stroke::new(1.0, theme::FAINT);
    painter.rect(
        frame,
        3.0,
        theme::TEXT.gamma_multiply(0.06),
        edge,
        StrokeKind::Inside,
    );
    if let Some(seconds) = notes.position.seconds() {
        painter.vline(
            axes.x(seconds),
            strip.y_range(),
            Stroke::new(1.0, theme::TEXT),
        );
    }
}
