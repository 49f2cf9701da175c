//! Scala tunings, and chords that are followed.

use super::pitch::hz;
use super::rig::Rig;
use crate::Control;
use sinebank_engine::NoteEvent;
use std::fs;

fn choose_scale(rig: &mut Rig, name: &str) {
    rig.click("Scale");
    rig.click(name);
}

#[test]
fn a_tuning_takes_the_scales_place_on_the_roll_and_in_the_tuner() {
    let mut rig = Rig::new();
    choose_scale(&mut rig, "Maqam rast");
    rig.play(hz(63.6), 0.3, 30);
    assert!(rig.paints("E4−45") && !rig.paints("D#4"));
    assert_eq!(rig.text_of("Heard"), "E4 +5 ct");
    rig.click("Up a fifth");
    assert!(rig.text_of("Key") == "G" && rig.says("tuned to Maqam rast"));

    choose_scale(&mut rig, "Minor");
    assert_eq!(rig.source.links.scala.choice(), None);
    rig.click("Undo");
    assert_eq!(rig.text_of("Scale"), "Maqam rast");
}

#[test]
fn files_are_opened_and_then_travel_in_a_preset_and_a_side() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let open = |rig: &mut Rig, name: &str, text: &str| {
        fs::write(folder.path().join(name), text).unwrap();
        rig.choose_file(&folder.path().join(name));
    };
    choose_scale(&mut rig, "Open Scala file…");
    open(&mut rig, "bad.scl", "Bad\n1\nfifth");
    assert!(rig.says("line 3: expected a pitch"));
    rig.click("OK");
    choose_scale(&mut rig, "Open Scala file…");
    open(&mut rig, "mine.scl", "Open fifths\n2\n3/2\n2");
    rig.click("Tune tab");
    rig.click("Open a keyboard map…");
    open(&mut rig, "low.kbm", "0\n0\n127\n60\n60\n256\n0");
    let loaded = rig.source.links.scala.choice().unwrap();
    assert!(loaded.has_map() && rig.says("Open fifths"));
    assert_eq!(rig.text_of("Preset"), "Default *");

    rig.click("Save preset");
    rig.enter("Fifths");
    assert_eq!(
        rig.library.load("Fifths").unwrap().scala.as_ref(),
        Some(&loaded)
    );
    rig.click("Compare: B");
    rig.click("Remove the keyboard map");
    assert_eq!(rig.source.links.scala.choice(), Some(loaded.without_map()));
    rig.click("Compare: A");
    assert_eq!(rig.source.links.scala.choice(), Some(loaded));
}

#[test]
fn presets_keep_a_tuning_as_they_keep_a_scale() {
    let mut rig = Rig::new();
    for (users, is_locked, preset, expected) in [
        ("Maqam rast", false, "Pentatonic Steps", "Maqam rast"),
        ("Maqam rast", false, "Just Intonation", "Just"),
        ("Maqam rast", false, "Hard Tune", "Chromatic"),
        ("19 equal", false, "Pentatonic Steps", "Minor pentatonic"),
        ("19 equal", true, "Hard Tune", "19 equal"),
    ] {
        choose_scale(&mut rig, "Off");
        choose_scale(&mut rig, users);
        rig.state.lock().is_locked = is_locked;
        rig.load_preset("Tune", preset);
        let shown = ["Scale", "Preset"].map(|name| rig.text_of(name));
        assert_eq!(shown, [expected, preset]);
    }
}

#[test]
fn a_followed_chord_is_named_and_its_rows_are_lit() {
    let mut rig = Rig::new();
    rig.click("Harmonise tab");
    rig.click("Follow: Chord");
    rig.click("Add a voice");
    assert_eq!(rig.text_of("Voice 2 node"), "3rd up");
    rig.play(hz(62.0), 0.3, 20);
    assert!(rig.text_of("Status").starts_with("Follow has had no") && !rig.has("Followed chord"));
    for key in [42, 50, 57] {
        let (channel, velocity) = (0, 1.0);
        (rig.source.shifter).play_note(NoteEvent::On {
            channel,
            key,
            velocity,
        });
    }
    rig.play(hz(64.0), 0.3, 30);
    assert_eq!(rig.text_of("Followed chord"), "D/F#");
    assert!(rig.paints("F#4") && !rig.text_of("Status").starts_with("Follow has had no"));
    rig.automate(Control::FOLLOW, 0.0);
    assert!(!rig.has("Followed chord"));
}
