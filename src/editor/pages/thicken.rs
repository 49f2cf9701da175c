//! The swarm, and echoes.

use crate::editor::state::VoiceIndex;
use crate::editor::widgets::{Button, Column, Row, bar, faded_unless};
use crate::editor::{device, theme};
use egui::{Align2, vec2};
use sinebank_engine::DeviceStatus;
use sinebank_engine::controls::{Control as C, VoiceControl};

const SWARM_BARS: [C; 4] = [
    C::SWARM_DETUNE,
    C::SWARM_TIME,
    C::SWARM_WIDTH,
    C::SWARM_TIMBRE,
];
const BAR_HEIGHT: f32 = 24.0;
const SYNC_WIDTH: f32 = 60.0;

pub fn thicken(column: &mut Column, voice: VoiceIndex, device: &DeviceStatus) {
    swarm(column);
    echo(column, voice.get(), device::latency_ms(device));
}

fn swarm(column: &mut Column) {
    let has_swarm = column.edits.get(C::SWARM) > 1.0;
    let can_detune = column.edits.voices_on().count() > 1 || column.edits.is_midi();
    column.knobs(&[(C::SWARM, true), (C::DRIFT, true), (C::DETUNE, can_detune)]);
    let mut rest = column.take(SWARM_BARS.len() as f32 * BAR_HEIGHT);
    for control in SWARM_BARS {
        let row;
        (row, rest) = rest.split_top_bottom_at_y(rest.top() + BAR_HEIGHT);
        let rect = row.shrink2(vec2(4.0, 1.5));
        faded_unless(column.ui, has_swarm, |ui| {
            bar(ui, column.edits, control, theme::ACCENT, rect);
        });
    }
}

fn echo(column: &mut Column, voice: usize, latency_ms: f32) {
    let edits = &*column.edits;
    let delay = |voice| C::voice(voice, VoiceControl::Delay);
    let delays_ms = || edits.voices_on().map(|voice| edits.get(delay(voice)));
    // MIDI notes take the voices' place, and have no delay.
    let can_delay = !edits.is_midi() && edits.is_voice_on(voice);
    let has_delay = !edits.is_midi() && delays_ms().any(|ms| ms > 0.0);
    let is_too_short = delays_ms().any(|ms| ms > 0.0 && ms < latency_ms);
    let title = match edits.get(C::FEEDBACK) > 0.0 && is_too_short {
        true => format!("Echo · {latency_ms:.0} ms at least"),
        false => "Echo".to_owned(),
    };

    let (row, left) = (
        column.take(30.0).shrink2(vec2(4.0, 0.0)),
        Align2::LEFT_CENTER,
    );
    theme::heading(column.ui.painter(), row.left_center(), left, &title);
    let rect = Row::at(row.right() - SYNC_WIDTH, row).take(SYNC_WIDTH, 22.0);
    let sync = Button::new(C::SYNC.spec().name).small();
    sync.switch(column.ui, column.edits, C::SYNC, rect);
    column.knobs(&[
        (delay(voice), can_delay),
        (C::FEEDBACK, has_delay),
        (C::LOW_CUT, true),
        (C::HIGH_CUT, true),
    ]);
}
