//! Browsing, saving, renaming and deleting presets, and A/B.

use super::rig::Rig;
use crate::{Control, Controls, DeviceChoice};
use egui::Key;

fn users_presets(rig: &Rig) -> Vec<String> {
    rig.library
        .list()
        .into_iter()
        .filter(|entry| !entry.built_in)
        .map(|entry| entry.name)
        .collect()
}

fn save_as(rig: &mut Rig, name: &str) {
    rig.click("Save preset");
    rig.enter(name);
    rig.pause();
}

#[test]
fn a_preset_from_the_menu_sets_the_sound_and_leaves_bypass() {
    let mut rig = Rig::new();
    rig.automate(Control::BYPASS, 1.0);
    rig.automate(Control::FINE, 30.0);
    rig.load_preset("Transpose", "Octave Down");
    assert_eq!(
        [Control::PITCH, Control::FINE, Control::BYPASS].map(|control| rig.get(control)),
        [-12.0, 0.0, 1.0]
    );
    assert_eq!(rig.text_of("Preset"), "Octave Down");
    rig.turn_wheel("Pitch", 1);
    assert_eq!(rig.text_of("Preset"), "Octave Down *");
}

#[test]
fn the_browser_describes_each_preset_and_stays_open_for_the_next() {
    let mut rig = Rig::new();
    rig.click("Preset");
    assert!(!rig.has("Hard Tune"));
    rig.click("Tune");
    for name in ["Hard Tune", "Natural Tune"] {
        assert!(rig.paints(&rig.library.load(name).unwrap().description));
        rig.click(name);
        assert_eq!(rig.text_of("Preset"), name);
    }
    rig.double_click("Hard Tune");
    assert!(!rig.has("Natural Tune") && rig.text_of("Preset") == "Hard Tune");
}

#[test]
fn next_goes_through_every_preset_and_previous_wraps() {
    let mut rig = Rig::new();
    let entries = rig.library.list();
    for entry in entries[1..].iter().chain(&entries[..1]) {
        rig.click("Next preset");
        assert_eq!(rig.text_of("Preset"), entry.name);
    }
    assert_eq!(rig.record.lock().controls, Controls::default());
    rig.click("Previous preset");
    assert_eq!(rig.text_of("Preset"), entries.last().unwrap().name);
}

#[test]
fn a_preset_is_saved_renamed_and_deleted() {
    let mut rig = Rig::new();
    rig.automate(Control::PITCH, 5.0);
    save_as(&mut rig, "Süße Quarte");
    assert_eq!(rig.text_of("Preset"), "Süße Quarte");
    assert!(
        rig.library
            .load("Süße Quarte")
            .unwrap()
            .values()
            .any(|value| value == (Control::PITCH, 5.0))
    );

    rig.click("Preset");
    rig.click("Rename…");
    rig.enter("Fourth");
    assert_eq!(users_presets(&rig), ["Fourth"]);
    assert_eq!(rig.text_of("Preset"), "Fourth");

    for (answer, left) in [("Cancel", 1), ("Delete", 0)] {
        rig.click("Preset");
        rig.click("Delete…");
        rig.click(answer);
        assert_eq!(users_presets(&rig).len(), left);
    }
    assert_eq!(rig.get(Control::PITCH), 5.0);
}

#[test]
fn saving_over_another_preset_asks_first() {
    let mut rig = Rig::new();
    rig.library.save("My Bass", &Controls::default()).unwrap();
    let saved_pitch = |rig: &Rig| {
        rig.library
            .load("My Bass")
            .unwrap()
            .values()
            .next()
            .unwrap()
    };
    rig.automate(Control::PITCH, -7.0);
    save_as(&mut rig, "my bass");
    assert_eq!(saved_pitch(&rig), (Control::PITCH, 0.0));
    rig.click("Replace");
    assert_eq!(saved_pitch(&rig), (Control::PITCH, -7.0));
    assert_eq!(rig.text_of("Preset"), "My Bass");
}

#[test]
fn a_bad_name_is_explained_and_can_be_corrected() {
    let mut rig = Rig::new();
    save_as(&mut rig, "up/down");
    assert!(rig.says("cannot be a preset's name"));
    rig.enter("up and down");
    assert_eq!(users_presets(&rig), ["up and down"]);
}

#[test]
fn a_broken_preset_is_explained_changes_nothing_and_can_be_passed() {
    let mut rig = Rig::new();
    std::fs::write(
        rig.library.folder().join("Broken.sinebank"),
        "version = 1\npitch = 3\nmix = lots\n",
    )
    .unwrap();
    rig.click("Previous preset");
    assert!(rig.says("line 3"));
    assert_eq!(rig.take_gestures(), []);
    rig.press(Key::Escape);
    rig.click("Previous preset");
    assert_eq!(
        rig.text_of("Preset"),
        rig.library.list().iter().nth_back(1).unwrap().name
    );
}

#[test]
fn a_and_b_keep_their_own_settings_through_a_reload() {
    let mut rig = Rig::new();
    rig.automate(Control::PITCH, 3.0);
    rig.click("Compare: B");
    assert_eq!(rig.get(Control::PITCH), 3.0);
    rig.automate(Control::PITCH, -5.0);
    rig.click("Compare: A");
    assert_eq!(rig.get(Control::PITCH), 3.0);

    let saved = serde_json::to_string(&*rig.state.lock()).unwrap();
    let mut rig = Rig::with(serde_json::from_str(&saved).unwrap(), DeviceChoice::Cpu);
    rig.click("Compare: B");
    assert_eq!(rig.get(Control::PITCH), -5.0);
    rig.click("Copy B to A");
    rig.click("Compare: A");
    assert_eq!(rig.get(Control::PITCH), -5.0);
}

#[test]
fn typing_in_the_browser_finds_presets_by_name_in_every_category() {
    let mut rig = Rig::new();
    rig.click("Save preset");
    rig.enter("My Choir");
    rig.click("Preset");
    rig.harness.event(egui::Event::Text("CHO ".to_owned()));
    rig.pause();
    let found = ["Choir", "MIDI Choir", "Power Chord", "My Choir"];
    assert!(found.iter().all(|name| rig.has(name)) && !rig.has("Octave Up"));
    rig.enter("midi");
    assert_eq!(rig.text_of("Preset"), "MIDI Choir");

    rig.click("Search by name");
    rig.enter("zz");
    assert!(rig.paints("No preset has this name."));
    rig.click("Transpose");
    assert!(rig.has("Octave Up"));
}
