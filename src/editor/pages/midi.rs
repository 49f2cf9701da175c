//! Notes that come in to be played, and notes that go out.

use crate::editor::theme;
use crate::editor::widgets::{Button, Column, faded_unless};
use egui::{Rect, vec2};
use sinebank_engine::controls::{Control as C, MidiMode, MidiOut};

pub fn midi(column: &mut Column) {
    let controls = column.edits.controls();
    let (mode, sends_bends) = (controls.midi_mode(), controls.midi_out() == MidiOut::Melody);
    column.heading("MIDI Mode · play the voices");
    column.selector(C::MIDI_MODE);
    let text = match mode {
        MidiMode::Off => "Send notes, and each becomes a voice.",
        MidiMode::Relative => "Each note shifts the sound from the root.",
        MidiMode::Absolute => "The input sings each note that you hold.",
    };
    column.note(1, text);
    let is_on = mode != MidiMode::Off;
    column.knobs(&[
        (C::ATTACK, is_on),
        (C::RELEASE, is_on),
        (C::VELOCITY, is_on),
        (C::MIDI_WIDTH, is_on),
    ]);
    let row = column.knobs(&[
        (C::ROOT, mode == MidiMode::Relative),
        (C::BEND_RANGE, is_on || sends_bends),
    ]);
    for (control, down) in [(C::MIDI_LEAD, -17.0), (C::MPE, 17.0)] {
        let centre = row.center() + vec2(row.width() / 4.0, down);
        let rect =
            Rect::from_center_size(centre, vec2(row.width() / 2.0 - 12.0, theme::BUTTON_HEIGHT));
        faded_unless(column.ui, is_on, |ui| {
            Button::new(control.spec().name).switch(ui, column.edits, control, rect)
        });
    }
    column.heading("MIDI Out · send what is heard");
    column.selector(C::MIDI_OUT);
}
