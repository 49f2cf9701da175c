//! Saving and loading, at every moment that hosts do it.

use crate::{active, configured, values};
use serde_json::json;
use sinebank::Control;
use sinebank_test_support::host::{Event, Plugin, Setup};
use sinebank_test_support::{measure::*, signals::*};

#[test]
fn every_control_and_the_device_come_back() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut saved = Plugin::load();
    for control in Control::all() {
        saved.set(control, control.spec().denormalise(random.f32()));
    }
    saved.choose_device("A card that is gone");
    let mut loaded = Plugin::load();
    assert!(loaded.restore(&saved.save()));
    assert_eq!(values(&mut loaded), values(&mut saved));
    assert_eq!(loaded.save(), saved.save());

    loaded.activate(Setup::MONO);
    loaded.play(&[sine(440.0, 0.1)], &[]);
    assert_eq!(loaded.saved_field("device"), "A card that is gone");
    assert_eq!(loaded.saved_field("format"), json!(3));
}

#[test]
fn state_loaded_before_activation_sounds_from_the_first_sample() {
    let mut saved = active(Setup::MONO, "pitch=-3 mode=live formants=50 mix=70");
    let mut loaded = Plugin::load();
    assert!(loaded.restore(&saved.save()));
    loaded.activate(Setup::MONO);
    let input = music(1, samples(0.3), RATE_HZ);
    assert_same(
        &loaded.play(&input, &[]),
        &saved.play(&input, &[]),
        "the copy",
    );
}

#[test]
fn state_loaded_while_playing_takes_effect() {
    let mut plugin = active(Setup::MONO, "pitch=-3");
    for (settings, semitones) in [("pitch=12", 12.0), ("pitch=7 mode=live", 7.0)] {
        plugin.play(&[sine(440.0, 0.3)], &[]);
        let mut other = active(Setup::MONO, settings);
        assert!(plugin.restore(&other.save()));
        let output = plugin.play(&[sine(440.0, 1.0)], &[]);
        assert_tone(&output[0][samples(0.5)..], transposed(440.0, semitones));
        assert_eq!(plugin.latency_samples(), other.latency_samples());
    }
}

#[test]
fn saving_and_loading_beside_the_audio_thread_leaves_no_mark() {
    let input = music(1, samples(1.0), RATE_HZ);
    let expected = active(Setup::MONO, "pitch=4").play(&input, &[]);
    let mut plugin = active(Setup::MONO, "pitch=4");
    let mut player = plugin.lend_player();
    let mut output = Vec::new();
    std::thread::scope(|scope| {
        let audio = scope.spawn(|| {
            for block in input[0].chunks(64) {
                player.process([block].into_iter());
                output.extend(player.output().flatten());
            }
        });
        loop {
            let state = plugin.save();
            assert!(plugin.restore(&state));
            if audio.is_finished() {
                break;
            }
        }
    });
    plugin.return_player(player);
    assert_same(&[output], &expected, "the output");
}

#[test]
fn truncated_state_is_refused_and_changes_nothing() {
    let state = configured("pitch=12").save();
    let mut plugin = configured("pitch=-7");
    let before = plugin.save();
    for length in (0..state.len()).step_by(97).chain([7, 8, state.len() - 1]) {
        assert!(!plugin.restore(&state[..length]), "{length} bytes");
        assert_eq!(plugin.save(), before);
    }
}

#[test]
fn state_from_a_newer_release_loads_as_far_as_it_is_understood() {
    let mut state = configured("pitch=12 mix=40").save_json();
    state["version"] = json!("9.0.0");
    state["params"]["shimmer"] = json!({ "f32": 0.5 });
    state["params"]["gain"] = json!({ "f32": 36.0 });
    state["params"]["keep"] = json!({ "string": "newest" });
    state["params"].as_object_mut().unwrap().remove("fine");
    state["fields"]["format"] = json!("9");
    state["fields"]["device"] = json!(r#"{"cluster":3}"#);
    state["fields"]["frozen"] = json!("17");
    state["fields"]["sampler"] = json!("{}");
    let mut plugin = configured("fine=30 keep=loudest");
    assert!(plugin.restore_json(state));
    assert_eq!(
        values(&mut plugin),
        values(&mut configured("pitch=12 mix=40 gain=24"))
    );
    assert_eq!(plugin.saved_field("device"), json!("auto"));
}

#[test]
fn a_project_plays_its_tuning_without_the_file_and_format_2_has_none() {
    let mut plugin = active(Setup::MONO, "key=A");
    let (mut tuned, mut old) = (plugin.save_json(), plugin.save_json());
    let tuning = json!({"name": "Mine", "scl": "Fifths\n1\n3/2\n", "kbm": null});
    tuned["fields"]["scl"] = tuning.to_string().into();
    old["fields"]["format"] = json!("2");
    old["fields"].as_object_mut().unwrap().remove("scl");
    for (state, saved, hz) in [(tuned, tuning, 660.0), (old, json!(null), 640.0)] {
        assert!(plugin.restore_json(state));
        assert_eq!(plugin.saved_field("scl"), saved);
        let output = plugin.play(&[sine(640.0, 0.8)], &[]);
        assert_tone(&output[0][samples(0.4)..], hz);
    }
}

#[test]
fn a_frozen_sound_is_still_there_when_the_project_is_reopened() {
    let mut saved = active(Setup::MONO, "");
    let freeze = Event::Set(Control::FREEZE, 1.0);
    saved.play(&[sine(440.0, 1.0)], &[(samples(0.5), freeze)]);
    assert_eq!(saved.player().tail_samples(), None);
    let state = saved.save();
    for load_while_active in [false, true] {
        let mut loaded = if load_while_active {
            active(Setup::MONO, "")
        } else {
            Plugin::load()
        };
        assert!(loaded.restore(&state));
        if !load_while_active {
            loaded.activate(Setup::MONO);
        }
        let output = loaded.play(&[vec![0.0; samples(1.0)]], &[]);
        assert_tone(&output[0][samples(0.5)..], 440.0);
    }
}

/// Saved through CLAP before there was a format 3. Never make it again.
#[test]
fn state_of_format_2_opens_whole_and_takes_the_place_of_edited_notes() {
    let old: serde_json::Value = include_str!("state-format-2.json").parse().unwrap();
    let mut plugin = configured("mix=10");
    let edit = sinebank_engine::notes::NoteEdit::new(0.0, 1.0, 60.0);
    plugin.set_field("notes", json!({ "edits": [edit] }));
    assert!(plugin.restore_json(&old));
    let new = plugin.save_json();
    for (id, value) in old["params"].as_object().unwrap() {
        assert_eq!(&new["params"][id], value, "{id}");
    }
    for (key, text) in old["fields"].as_object().unwrap() {
        let old: serde_json::Value = text.as_str().unwrap().parse().unwrap();
        assert!(
            key == "format" || holds(&plugin.saved_field(key), &old),
            "{key}"
        );
    }
    assert_eq!(plugin.saved_field("notes"), json!(null));
}

/// Whether `new` has all that `old` has. Its objects may have gained keys.
fn holds(new: &serde_json::Value, old: &serde_json::Value) -> bool {
    match old.as_object() {
        Some(parts) => {
            (parts.iter()).all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old)))
        }
        None => new == old,
    }
}

/// Saved by release 0.1 through VST3, with a tone of 440 Hz frozen. Never make it again.
#[test]
fn state_of_format_1_opens_whole() {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/plugin/state-format-1.json"
    );
    let text = std::fs::read_to_string(path).unwrap();
    let mut plugin = Plugin::load();
    assert!(plugin.restore_json(&text));
    let mut expected = configured(
        "pitch=7 mode=live bins=1000 release=250 key=D voice2-pan=-40 freeze=on shed=off",
    );
    for control in Control::all() {
        assert!(
            (plugin.get(control) - expected.get(control)).abs() < 0.01,
            "{}",
            control.id()
        );
    }
    let (old, new): (serde_json::Value, _) = (text.parse().unwrap(), plugin.save_json());
    for id in old["params"].as_object().unwrap().keys() {
        assert!(new["params"].get(id).is_some(), "{id} is gone");
    }
    assert_eq!(plugin.saved_field("device"), "NVIDIA H100");
    plugin.activate(Setup::MONO);
    let output = plugin.play(&[vec![0.0; samples(1.0)]], &[]);
    assert_tone(&output[0][samples(0.5)..], transposed(440.0, 7.0));
}
