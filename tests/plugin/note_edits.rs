//! Edits of single notes in a host, with the editor closed, and the notes that are saved with them.

use crate::{active, configured};
use serde_json::{Value, json};
use sinebank_engine::notes::{Destination, MAX_NOTES, NoteEdit};
use sinebank_engine::song::HostPosition;
use sinebank_test_support::host::{Plugin, Setup};
use sinebank_test_support::{measure::*, signals::*};

/// Where the song's three notes start, each 0.8 s long.
const START: f64 = 10.0;
const NOTES: [f64; 3] = [57.0, 60.3, 64.0];

fn song() -> Vec<f32> {
    NOTES
        .map(|note| then_silence(&vowel(note, 0.0, 0.7), 0.1))
        .concat()
}

fn edit(start_seconds: f64) -> NoteEdit {
    NoteEdit {
        to: Destination::Pitch(62.0),
        ..NoteEdit::new(start_seconds, start_seconds + 0.7, 60.3)
    }
}

fn edited(settings: &str) -> Plugin {
    let mut plugin = configured(settings);
    plugin.set_field("notes", json!({ "edits": [edit(START + 0.8)] }));
    plugin.activate(Setup::MONO);
    plugin
}

/// From so many seconds into the song, as fast as it goes.
fn play_from(plugin: &mut Plugin, seconds: f64) -> Vec<f32> {
    plugin.player().position = HostPosition::Playing(START + seconds);
    plugin
        .bounce(&[song()[samples(seconds)..].to_vec()], &[])
        .remove(0)
}

#[track_caller]
fn assert_note(sound: &[f32], from_seconds: f64, note: f64) {
    let found = pitches(
        span(sound, from_seconds, from_seconds + 0.2),
        48_000,
        (200.0, 380.0),
    );
    assert!(!found.is_empty());
    for (hz, _) in found {
        assert!(
            cents(hz, note_hz(note)).abs() < 5.0,
            "{hz} Hz for note {note}"
        );
    }
}

/// The start in seconds and the pitch of each.
fn saved_notes(plugin: &mut Plugin) -> Vec<(f64, f64)> {
    use base64::prelude::*;
    let text = plugin.saved_field("notes")["heard"].take();
    let packed = BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap();
    let json = miniz_oxide::inflate::decompress_to_vec(&packed).unwrap();
    let notes: Vec<(f64, f64, f64, Value)> = serde_json::from_slice(&json).unwrap();
    Vec::from_iter(notes.into_iter().map(|it| (it.0 / 1e3, it.2)))
}

#[test]
fn an_edit_plays_in_a_bounce_around_a_loop_and_after_a_jump_into_its_note() {
    for mode in ["studio", "live"] {
        let mut plugin = edited(&format!("mode={mode}"));
        for _ in 0..2 {
            let output = play_from(&mut plugin, 0.0);
            for (seconds, note) in [(0.3, NOTES[0]), (1.1, 62.0), (1.9, NOTES[2])] {
                assert_note(&output, seconds, note);
            }
        }
        assert_note(&play_from(&mut plugin, 1.1), 0.12, 62.0);
        plugin.player().position = HostPosition::Standing(START + 1.0);
        assert_note(&plugin.bounce(&[song()], &[])[0], 1.1, NOTES[1]);
    }
}

#[test]
fn notes_are_kept_with_the_editor_closed_and_reopen_with_the_edits() {
    let mut plugin = edited("");
    for seconds in [0.0, 0.0, 1.1] {
        play_from(&mut plugin, seconds);
    }
    let mut reopened = Plugin::load();
    assert!(reopened.restore(&plugin.save()));
    let notes = saved_notes(&mut reopened);
    assert_eq!(notes.len(), 3, "{notes:?}");
    for (index, (seconds, pitch)) in notes.into_iter().enumerate() {
        assert!(
            (seconds - START - 0.8 * index as f64).abs() < 0.05,
            "{seconds} s"
        );
        assert!((pitch - NOTES[index]).abs() < 0.03, "{pitch}");
    }
    assert_eq!(reopened.saved_field("notes")["bars"][0]["tempo_bpm"], 120.0);
    assert!(reopened.save().len() < configured("").save().len() + 2000);
    reopened.activate(Setup::MONO);
    assert_note(&play_from(&mut reopened, 0.0), 1.1, 62.0);
}

#[test]
fn keeping_notes_changes_neither_the_sound_nor_the_state_of_an_instance_without_edits() {
    for settings in ["", "pitch=3", "pitch=-2 formants=100 scale=major mode=live"] {
        let [mut playing, mut standing] = [(); 2].map(|()| active(Setup::MONO, settings));
        let state = playing.save();
        assert_same(
            &[play_from(&mut playing, 0.0)],
            &standing.bounce(&[song()], &[]),
            settings,
        );
        assert_eq!(
            (playing.save(), playing.saved_field("notes")),
            (state, Value::Null)
        );
    }
}

#[test]
fn the_most_edits_load_and_play_and_more_are_refused() {
    let mut plugin = active(Setup::MONO, "");
    let mut state = plugin.save_json();
    for (count, note) in [(MAX_NOTES, 62.0), (MAX_NOTES + 1, NOTES[1])] {
        let edits = Vec::from_iter((0..count).map(|index| edit(0.8 + index as f64)));
        let edits = serde_json::to_string(&edits).unwrap();
        state["fields"]["notes"] = format!(r#"{{"edits":{edits}}}"#).into();
        assert!(plugin.restore_json(&state));
        assert_note(&play_from(&mut plugin, 0.0), 1.1, note);
    }
}

#[test]
fn damaged_heard_notes_do_not_take_the_edits_with_them() {
    let mut plugin = configured("");
    plugin.set_field(
        "notes",
        json!({ "edits": [edit(START + 0.8)], "heard": "AAAA!" }),
    );
    plugin.activate(Setup::MONO);
    assert_note(&play_from(&mut plugin, 0.0), 1.1, 62.0);
}
