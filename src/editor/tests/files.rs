//! The dialog that opens and saves files.

use super::rig::Rig;
use crate::Control;
use egui::{Key, Modifiers, vec2};
use std::fs;

fn ask_for_pitch(rig: &mut Rig) {
    let files = &mut rig.harness.state_mut().edits.files;
    files.open("Open a pitch", &["txt"], |edits, path| {
        let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
        edits.set(Control::PITCH, text.parse().map_err(|_| "Not a number")?);
        Ok(())
    });
    rig.pause();
}

fn save(rig: &mut Rig, text: &str) {
    let files = &mut rig.harness.state_mut().edits.files;
    files.save("Save a pitch", "pitch", "txt", text.to_owned());
    rig.pause();
}

#[test]
fn a_chosen_file_is_read_and_a_bad_one_is_explained() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    for (name, text) in [("good.TXT", "7"), ("bad.txt", "high"), ("other.wav", "")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    ask_for_pitch(&mut rig);
    rig.choose_file(folder.path());
    assert!(rig.says("bad.txt") && !rig.says("other.wav"));
    rig.click("🗋 good.TXT");
    rig.click("Open");
    assert_eq!(rig.get(Control::PITCH), 7.0);
    assert!(!rig.says("Open a pitch"));

    ask_for_pitch(&mut rig);
    rig.choose_file(&folder.path().join("bad.txt"));
    assert!(rig.says("“bad.txt” cannot be opened") && rig.says("Not a number"));
    rig.press(Key::Enter);
    assert!(!rig.says("Not a number"));
}

#[test]
fn saving_adds_the_extension_and_asks_before_it_replaces() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("take.2.txt");
    for (text, answer, kept) in [("1", "", "1"), ("2", "Cancel", "1"), ("3", "Replace", "3")] {
        save(&mut rig, text);
        rig.choose_file(&folder.path().join("take.2"));
        if !answer.is_empty() {
            rig.click(answer);
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), kept);
    }
    save(&mut rig, "4");
    rig.choose_file(&path.join("inside a file"));
    assert!(rig.says("cannot be saved"));
}

#[test]
fn the_editor_waits_behind_the_dialog_until_escape() {
    let mut rig = Rig::new();
    ask_for_pitch(&mut rig);
    rig.drag("Gain", vec2(0.0, 40.0), Modifiers::NONE);
    assert_eq!(rig.take_gestures(), []);
    rig.press(Key::Escape);
    rig.drag("Gain", vec2(0.0, 40.0), Modifiers::NONE);
    assert_eq!(rig.take_gestures(), [Control::GAIN]);
}
