//! The whole way from the host's call to the samples allocates nothing.

use super::active;
use crate::Control;
use assert_no_alloc::{assert_no_alloc, violation_count};
use sinebank_engine::notes::{Destination, NoteEdit};
use sinebank_engine::song::HostPosition;
use sinebank_test_support::host::{Event, Note, Setup};
use sinebank_test_support::{measure::*, signals::*};

#[test]
fn processing_with_automation_notes_edits_and_a_pending_restart_does_not_allocate() {
    let input = music(2, samples(0.5), RATE_HZ);
    let controls: Vec<_> = Control::all().collect();
    for mode in ["studio", "live", "classic"] {
        let mut plugin = active(Setup::STEREO, &format!("mode={mode}"));
        let edit = NoteEdit {
            to: Destination::Mute,
            ..NoteEdit::new(0.1, 0.3, 57.0)
        };
        plugin.set_field("notes", serde_json::json!({ "edits": [edit] }));
        let player = plugin.player();
        player.position = HostPosition::Playing(0.0);
        let mut random = fastrand::Rng::with_seed(3);
        let mut loudest = 0f32;
        assert_no_alloc(|| {
            for start in (0..input[0].len()).step_by(100) {
                let control = controls[random.usize(..controls.len())];
                let note = Note {
                    id: random.i32(..50),
                    ..Note::key(random.i16(40..80))
                };
                player.queue(0, Event::NoteOn(note));
                player.queue(
                    9,
                    Event::Set(control, control.spec().denormalise(random.f32())),
                );
                player.queue(30, Event::Modulate(Control::PITCH, random.f64() / 10.0));
                player.queue(50, Event::Tune(note, 0.3));
                player.queue(
                    60,
                    Event::Midi([random.u8(0x80..0xF0), random.u8(..128), random.u8(..128)]),
                );
                player.process(input.iter().map(|channel| &channel[start..start + 100]));
                loudest = player.output().map(peak).fold(loudest, f32::max);
            }
            player.reset();
            player.stop();
        });
        assert_eq!(violation_count(), 0, "{mode}");
        assert!(loudest > 0.0);
    }
}
