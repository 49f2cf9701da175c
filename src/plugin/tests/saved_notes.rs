//! The longest song that can be edited is saved and opened whole.

use super::active;
use crate::plugin::instance_state::InstanceState;
use nice_plug::prelude::Params;
use sinebank_engine::notes::{Destination, MAX_NOTES, NoteEdit};
use sinebank_engine::song::{KeptNote, Point};
use sinebank_test_support::host::Setup;

#[test]
fn the_most_notes_and_edits_reopen_to_a_cent_and_a_decibel() {
    let (saved, mut random) = (InstanceState::default(), fastrand::Rng::with_seed(2));
    let notes = Vec::from_iter((0..MAX_NOTES).flat_map(|index| {
        let (start, pitch) = (index as f64 / 4.0, 40.0 + 40.0 * random.f32());
        let point = |_| Point {
            pitch: pitch + 0.2 * random.f32(),
            level_db: -20.0 - 3.0 * random.f32(),
        };
        KeptNote::new(start..start + 0.25, pitch, (0..26).map(point).collect())
    }));
    let edits = Vec::from_iter(notes.iter().map(|it| NoteEdit {
        to: Destination::Pitch(it.pitch.round()),
        ..NoteEdit::new(it.span.start, it.span.end, it.pitch)
    }));
    saved.links().edits.set(edits.clone()).unwrap();
    saved.links().song.restore(notes.clone(), &[]);
    let fields = saved.serialize_fields();

    let opened = InstanceState::default();
    opened.deserialize_fields(&fields);
    assert!(opened.links().edits.get() == edits);
    let reopened = opened.links().song.song().notes;
    assert_eq!(reopened.len(), MAX_NOTES);
    for (old, new) in notes.iter().zip(reopened.iter()) {
        assert_eq!((&old.span, old.pitch), (&new.span, new.pitch));
        assert_eq!(old.points().len(), new.points().len());
        for (old, new) in old.points().iter().zip(new.points()) {
            assert!(
                (old.pitch - new.pitch).abs() < 0.01 && (old.level_db - new.level_db).abs() < 1.0
            );
        }
    }

    let mut plugin = active(Setup::MONO, "");
    let mut state = plugin.save_json();
    state["fields"]["notes"] = fields["notes"].as_str().into();
    let (state, start) = (state.to_string(), cpu_time::ThreadTime::now());
    assert!(plugin.restore_json(&state));
    println!("{:?} to load {} MB", start.elapsed(), state.len() >> 20);
}
