//! The song's key: detected, transposed, and kept through presets.

use super::pitch::hz;
use super::rig::Rig;
use crate::Control;
use sinebank_engine::scale_notes;

fn in_d_major() -> Rig {
    let mut rig = Rig::new();
    for name in ["Key", "D", "Scale", "Major"] {
        rig.click(name);
    }
    rig
}

fn key(rig: &Rig) -> String {
    format!("{} {}", rig.text_of("Key"), rig.text_of("Scale"))
}

#[test]
fn one_click_tunes_naturally_to_the_key_that_was_heard() {
    let mut rig = Rig::new();
    assert!(!rig.has("Use the detected key"));
    for note in [63, 67, 70, 68, 67, 65, 63, 62, 63, 70, 72, 70, 67, 63] {
        rig.play(hz(note.into()), 0.3, 10);
    }
    assert!(rig.text_of("Use the detected key").contains("Eb major"));
    let tuning = |rig: &Rig| [Control::FORMANTS, Control::SNAP_SPEED].map(|it| rig.get(it));
    rig.click("Use the detected key");
    assert_eq!(
        (key(&rig).as_str(), tuning(&rig)),
        ("D# / Eb Major", [100.0, 200.0])
    );
    assert!(!rig.has("Use the detected key"));

    // The host's automation leaves the key behind, and the words say so.
    rig.automate(Control::PITCH, 7.0);
    assert!(rig.says("Shifted, then tuned to Eb major"));
    rig.automate(Control::FORMANTS, 40.0);
    rig.automate(Control::SNAP_SPEED, 0.0);
    rig.click("Use the detected key");
    assert_eq!(
        (key(&rig).as_str(), tuning(&rig)),
        ("A# / Bb Major", [40.0, 0.0])
    );
    assert!(rig.says("Eb major becomes Bb major"));
    rig.automate(Control::PITCH, -15.0);
    assert_eq!(rig.text_of("Interval"), "Down an octave and a minor third");
}

#[test]
fn an_interval_moves_the_key_in_one_step_and_the_sound_agrees() {
    let mut rig = in_d_major();
    rig.click("Up a fifth");
    assert!(rig.says("D major becomes A major"));
    rig.click("View: Spectrum");
    rig.play(hz(61.0), 0.3, 20);
    let heard_hz = rig.peaks_hz()[1];
    assert!((heard_hz / hz(68.0) - 1.0).abs() < 0.02, "{heard_hz} Hz");
    for (button, pitch, expected) in [
        ("Down a fourth", -5.0, "A Major"),
        ("Up a fourth", 5.0, "G Major"),
        ("Undo", -5.0, "A Major"),
        ("Not shifted", 0.0, "D Major"),
    ] {
        rig.click(button);
        assert_eq!(
            (rig.get(Control::PITCH), key(&rig).as_str()),
            (pitch, expected)
        );
    }
}

#[test]
fn the_dial_moves_a_custom_scale_too_but_not_beside_the_dry_sound() {
    let mut rig = in_d_major();
    rig.click("Tune tab");
    rig.click("Scale C#");
    let notes = |rig: &Rig| scale_notes(&rig.record.lock().controls);
    let mut expected = notes(&rig);
    expected.rotate_right(2);
    for mix in [100.0, 50.0] {
        rig.automate(Control::MIX, mix);
        rig.turn_wheel("Pitch", 2);
        rig.pause();
        assert_eq!((key(&rig).as_str(), notes(&rig)), ("E Custom", expected));
    }
    assert_eq!(rig.get(Control::PITCH), 4.0);
}

#[test]
fn the_lock_keeps_key_and_scale_and_leaves_the_mix_to_the_preset() {
    let mut rig = in_d_major();
    rig.click("Lock key and scale");
    for (category, name, mix) in [
        ("Harmony", "Thirds in Key", 42.0),
        ("Tune", "Hard Tune", 100.0),
    ] {
        rig.load_preset(category, name);
        assert_eq!(
            (key(&rig).as_str(), rig.get(Control::MIX)),
            ("D Major", mix)
        );
        assert_eq!(rig.text_of("Preset"), name);
    }
    rig.click("Lock key and scale");
    rig.load_preset("Tune", "Natural Tune");
    assert_eq!(key(&rig), "C Chromatic");
}

#[test]
fn presets_that_ask_for_the_key_get_the_users_without_a_lock() {
    let mut rig = in_d_major();
    // Presets put the pitch back, so the key goes back too.
    rig.click("Up a fifth");
    let mut asking = 0;
    for entry in &rig.library.catalogue()[1..] {
        rig.click("Next preset");
        assert_eq!(rig.text_of("Preset"), entry.name);
        if entry.description.contains("Set the key") {
            let scale = match entry.name.as_str() {
                "Pentatonic Steps" => "Major pentatonic",
                "Just Intonation" => "Just",
                "Maqam Rast" => "Maqam rast",
                _ => "Major",
            };
            assert_eq!(key(&rig), format!("D {scale}"), "{}", entry.name);
            asking += 1;
        }
    }
    assert!(asking >= 7);

    let mut rig = Rig::new();
    rig.load_preset("Tune", "Pentatonic Steps");
    assert_eq!(key(&rig), "A Minor pentatonic");
    rig.load_preset("Harmony", "Thirds in Key");
    assert_eq!(key(&rig), "C Major");
}
