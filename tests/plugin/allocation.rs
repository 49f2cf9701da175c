//! The whole way from the host's call to the samples allocates nothing. The bundle has an allocator
//! of its own, so this hosts the copy of the plugin that is linked into the tests.

#![allow(unsafe_code)]

use crate::MODES;
use crate::host::{Event, Note, Plugin, Setup};
use crate::signals::*;
use assert_no_alloc::{AllocDisabler, assert_no_alloc, violation_count};
use clack_host::prelude::PluginEntry;
use sinebank::Control;
use sinebank::internal::plugin::clap_entry;

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

#[test]
fn processing_with_automation_notes_and_a_pending_restart_does_not_allocate() {
    // SAFETY: the entry is this project's own.
    let entry = unsafe { PluginEntry::load_from_raw(&clap_entry, c"linked") }.unwrap();
    let input = music(2, samples(0.5), RATE_HZ);
    let controls: Vec<_> = Control::all().collect();
    for mode in MODES {
        let mut plugin = Plugin::from_entry(&entry);
        plugin.apply(&format!("mode={mode}")).unwrap();
        plugin.activate(Setup::STEREO);
        let player = plugin.player();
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
