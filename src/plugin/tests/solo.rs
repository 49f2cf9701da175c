//! A solo is heard, and is no part of the saved state.

use crate::plugin::instance_state::InstanceState;
use crate::plugin::note_output::{EventPorts, NoteOutput};
use crate::plugin::processor::Processor;
use crate::{Control, StreamFormat};
use nice_plug::prelude::*;
use sinebank_test_support::{measure::*, signals::*};

struct NoEvents;

impl EventPorts for NoEvents {
    fn receive(&mut self) -> Option<NoteEvent<()>> {
        None
    }

    fn send(&mut self, _: NoteEvent<()>) -> bool {
        false
    }
}

#[test]
fn a_soloed_voice_sounds_without_the_others_or_the_dry_sound() {
    let shared = InstanceState::default();
    shared.links().device.choose(crate::DeviceChoice::Cpu);
    for (id, value) in [
        ("mix", 50.0),
        ("pitch", 7.0),
        ("voice2-on", 1.0),
        ("voice2-pitch", 5.0),
    ] {
        let control = Control::from_id(id).unwrap();
        let parameter = shared.param_map()[control.index()].1;
        // SAFETY: `shared` is alive, and no other thread has it.
        unsafe { parameter._internal_set_normalized_value(control.spec().normalise(value)) };
    }
    let before = shared.controls();
    let mut processor = Processor::new(StreamFormat::new(48_000, 1, 48_000), &shared).unwrap();
    let mut levels_db = |solo| {
        shared.parameters.solo(solo);
        assert_eq!(shared.controls(), before);
        processor.read_controls(&shared);
        let mut audio = sine(440.0, 1.0);
        processor.process(
            &mut [&mut audio],
            PluginApi::Clap,
            &mut NoteOutput::default(),
            &mut NoEvents,
        );
        [0.0, 7.0, 12.0]
            .map(|pitch| tone_level_db(&audio[samples(0.5)..], transposed(440.0, pitch)))
    };
    let [dry, first, second] = levels_db(Some(1));
    assert!(dry < -55.0 && first < -55.0 && second.abs() < 0.5);
    assert!(
        levels_db(None)
            .iter()
            .all(|level_db| (level_db + 6.0).abs() < 0.5)
    );
}
