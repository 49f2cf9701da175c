//! A strip with a meter for each voice, and the chosen voice's numbers.

use crate::editor::headroom::keeping_headroom;
use crate::editor::live::LiveSound;
use crate::editor::state::VoiceIndex;
use crate::editor::theme;
use crate::editor::widgets::{Button, Column, bar, columns, faded_unless};
use egui::{Role, vec2};
use sinebank_engine::controls::{Control, VOICE_COUNT, VoiceControl};

const ROWS: [VoiceControl; 7] = [
    VoiceControl::Degree,
    VoiceControl::Pitch,
    VoiceControl::Gain,
    VoiceControl::Pan,
    VoiceControl::Delay,
    VoiceControl::FormantShift,
    VoiceControl::Snap,
];

pub fn harmonise(column: &mut Column, live: &LiveSound, chosen: &mut VoiceIndex) {
    strip(column, live, chosen);
    let voice = chosen.get();
    let on = Control::voice(voice, VoiceControl::On);
    let colour = theme::voice_colour(voice);
    let (left, right) = column.take_button_row().split_left_right_at_fraction(0.7);
    let title = format!("Voice {}", voice + 1);
    let left = left.with_max_x(left.right() - 6.0);
    let button = Button::new(&title).colour(colour);
    keeping_headroom(column.edits, |edits| {
        button.switch(column.ui, edits, on, left)
    });
    let solo = Button::new("Solo")
        .colour(theme::WARNING)
        .help("Hear this voice alone, without the dry sound")
        .lit(Role::Switch, column.edits.solo() == Some(voice))
        .enabled(column.edits.is_on(on));
    if solo.clicked(column.ui, right) {
        column.edits.toggle_solo(voice);
    }

    let is_heard = column.edits.is_on(on) && !column.edits.controls().is_replaced_by_notes(voice);
    let has_scale = column.edits.has_scale();
    for control in ROWS {
        let needs_scale = matches!(control, VoiceControl::Degree | VoiceControl::Snap);
        let is_heard = is_heard && !(control == VoiceControl::Delay && column.edits.is_midi());
        let rect = column.take(25.0).shrink2(vec2(4.0, 1.0));
        let control = Control::voice(voice, control);
        faded_unless(column.ui, is_heard && (has_scale || !needs_scale), |ui| {
            bar(ui, column.edits, control, colour, rect);
        });
    }
    super::follow(column);
}

fn strip(column: &mut Column, live: &LiveSound, chosen: &mut VoiceIndex) {
    let area = column.take(46.0).shrink2(vec2(2.0, 6.0));
    for (voice, cell) in columns(area, VOICE_COUNT).enumerate() {
        let cell = cell.shrink2(vec2(2.0, 0.0));
        let (rect, meter) = cell.split_top_bottom_at_y(cell.bottom() - 7.0);
        let (colour, ink) = match column.edits.is_voice_on(voice) {
            true => (theme::voice_colour(voice), theme::voice_colour(voice)),
            false => (theme::DIM, theme::FAINT),
        };
        let (name, number) = (format!("Show voice {}", voice + 1), (voice + 1).to_string());
        let button = Button::new(&name).text(&number).colour(colour).ink(ink);
        let button = button.flat().lit(Role::RadioButton, voice == chosen.get());
        if button.clicked(column.ui, rect) {
            *chosen = VoiceIndex(voice);
        }
        live.voice_meters
            .show(column.ui, voice, meter.with_min_y(meter.top() + 3.0));
    }
}
