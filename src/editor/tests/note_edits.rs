//! Editing single notes on the roll.

use super::pitch::line_y;
use super::rig::Rig;
use super::song::TUNE;
use crate::Control;
use crate::editor::theme;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use sinebank_engine::notes::{Destination, Hearing, NoteEdit, read_notes};

impl Rig {
    fn edits(&self) -> Vec<NoteEdit> {
        self.source.links.edits.get()
    }

    /// To a tenth of a semitone. −1 is a mute, and 0 is left to the scale.
    fn destinations(&self) -> Vec<f32> {
        Vec::from_iter(self.edits().iter().map(|it| match it.to {
            Destination::Pitch(to) => (10.0 * to).round() / 10.0,
            Destination::Mute => -1.0,
            Destination::Scale => 0.0,
        }))
    }

    fn click_at(&mut self, at: Pos2, clicks: usize, modifiers: Modifiers) {
        self.harness.event(Event::ModifiersChanged(modifiers));
        for pressed in [true, false].repeat(clicks) {
            self.button(at, pressed, modifiers);
        }
        self.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.pause();
    }

    fn select(&mut self, name: &str) {
        self.click_at(self.note(name).center(), 1, Modifiers::NONE);
    }

    /// The roll must show the second note of `TUNE`, unedited, and its third.
    fn semitone_points(&self) -> f32 {
        (self.note("C4").center().y - self.note("E4").center().y) / 4.2
    }

    fn type_in(&mut self, name: &str, text: &str) {
        self.node(name).focus();
        self.pause();
        self.press(Key::Enter);
        self.enter(text);
    }

    fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.pause();
    }
}

#[test]
fn a_drag_lands_on_a_semitone_or_with_shift_anywhere_and_is_one_step_that_dirties_the_project() {
    let mut rig = Rig::with_song(TUNE);
    let up = vec2(3.0, -rig.semitone_points());
    rig.drag_from(rig.note("A3").center(), 2.1 * up, Modifiers::NONE);
    assert_eq!(rig.destinations(), [59.0]);
    assert_eq!(rig.text_of("Selected"), "A3 −30 ct  →  B3");
    rig.node("Undo").hover();
    rig.pause();
    assert!(matches!(rig.edits()[0].hearing, Hearing::Solo { .. }) && rig.paints("+2.3"));
    assert_eq!(rig.take_gestures(), []);
    assert_eq!(rig.record.lock().state_changes, 1);

    let up = vec2(0.0, -rig.semitone_points());
    rig.drag_from(rig.note("E4").center(), -0.7 * up, Modifiers::SHIFT);
    assert_eq!(rig.destinations(), [59.0, 63.5]);
    for (button, destinations) in [("Undo", &[59.0][..]), ("Undo", &[]), ("Redo", &[59.0])] {
        rig.click(button);
        assert_eq!(rig.destinations(), destinations);
    }
    rig.drag_from(rig.note("C4").center(), vec2(30.0, 1.0), Modifiers::NONE);
    assert_eq!(rig.destinations(), [59.0]);
}

#[test]
fn the_line_of_an_edited_note_shows_what_is_then_heard_in_each_voice() {
    let mut rig = Rig::new();
    for (id, value) in [("scale", 2.0), ("voice2-on", 1.0), ("voice2-degree", 2.0)] {
        rig.automate(Control::from_id(id).unwrap(), value);
    }
    rig.play_song(TUNE, 0.0, [0.0, 2.4]);
    rig.select("E4");
    rig.press(Key::ArrowUp);
    let intervals = |rig: &mut Rig| {
        rig.harness.run_steps(30);
        let sung = line_y(rig, theme::SUNG);
        let semitone = (rig.note("C4").center().y - sung) / 4.2;
        [0, 1].map(|voice| {
            (10.0 * (sung - line_y(rig, theme::voice_colour(voice))) / semitone).round()
        })
    };
    assert_eq!(intervals(&mut rig), [8.0, 48.0]);
    rig.play_song(TUNE, 0.0, [1.5, 2.4]);
    assert_eq!(intervals(&mut rig), [8.0, 48.0]);
    assert_eq!(rig.destinations(), [65.0]);
}

#[test]
fn a_double_click_centres_all_that_a_frame_or_shift_has_selected() {
    let mut rig = Rig::with_song(TUNE);
    let frame = rig.note("A3").union(rig.note("E4")).expand(5.0);
    rig.drag_from(frame.max, -frame.size(), Modifiers::NONE);
    assert_eq!(rig.text_of("Selected"), "3 notes");
    rig.click_at(rig.note("C4").center(), 1, Modifiers::SHIFT);
    rig.click_at(rig.note("E4").center(), 2, Modifiers::NONE);
    assert_eq!(rig.destinations(), [57.0, 64.0]);
    rig.click_at(frame.max + vec2(60.0, 0.0), 1, Modifiers::NONE);
    assert!(!rig.has("Selected") && rig.has("Up a fifth"));
}

#[test]
fn a_transposed_note_is_edited_on_the_row_that_it_is_heard_on() {
    let mut rig = Rig::with_song(TUNE);
    rig.automate(Control::PITCH, 2.0);
    rig.harness.run_steps(30);
    rig.click_at(rig.note("B3").center(), 2, Modifiers::NONE);
    assert_eq!(
        (rig.text_of("Selected").as_str(), rig.destinations()),
        ("B3 −30 ct  →  B3", vec![57.0])
    );
}

#[test]
fn one_note_of_a_chord_is_edited_alone() {
    let mut rig = Rig::with_song(&[&[57.0, 61.0, 64.0]]);
    let count = rig.notes().len();
    rig.select("C#4");
    rig.press(Key::ArrowDown);
    assert_eq!(rig.destinations(), [60.0]);
    assert!(matches!(rig.edits()[0].hearing, Hearing::Chord { .. }));
    assert_eq!(rig.notes().len(), count);
}

#[test]
fn the_keyboard_alone_chooses_moves_centres_mutes_resets_and_undoes() {
    let mut rig = Rig::with_song(TUNE);
    rig.node("Piano roll").focus();
    rig.pause();
    rig.press(Key::ArrowRight);
    assert_eq!(rig.text_of("Piano roll"), "A3 −30 ct at 0.1 s");
    assert!(rig.harness.state().shortcuts().contains(&Key::Z));
    let (none, shift, command) = (Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND);
    for (modifiers, key, destinations) in [
        (none, Key::Enter, &[57.0][..]),
        (none, Key::ArrowUp, &[58.0]),
        (none, Key::PageDown, &[46.0]),
        (none, Key::Delete, &[]),
        (none, Key::Delete, &[-1.0]),
        (command, Key::Z, &[]),
        (command | shift, Key::Z, &[-1.0]),
        (none, Key::End, &[-1.0]),
        (shift, Key::ArrowLeft, &[-1.0]),
        (shift, Key::ArrowUp, &[-1.0]),
    ] {
        rig.press_with(modifiers, key);
        assert_eq!(rig.destinations().first(), destinations.first(), "{key:?}");
    }
    rig.press_with(shift, Key::ArrowUp);
    assert_eq!(rig.destinations(), [-1.0, 60.1, 64.3]);
    rig.press_with(command, Key::A);
    rig.press(Key::Backspace);
    assert_eq!(rig.edits(), []);
    rig.press(Key::Escape);
    assert!(!rig.has("Selected") && rig.harness.state().shortcuts().is_empty());
}

#[test]
fn the_panel_sets_a_notes_numbers_and_the_arrows_work_on_after_it() {
    let mut rig = Rig::with_song(TUNE);
    rig.select("C4");
    for (name, text) in [
        ("Move", "-150 ct"),
        ("Vibrato", "40"),
        ("Gain", "-6 dB"),
        ("Formant Shift", "3"),
    ] {
        rig.type_in(&format!("Note {name}"), text);
    }
    let edit = rig.edits()[0];
    assert_eq!(
        (edit.vibrato, edit.gain_db, edit.formant_shift_semitones),
        (0.4, -6.0, 3.0)
    );
    assert_eq!(rig.destinations(), [58.5]);
    rig.click("Mute");
    assert!(rig.is_on("Mute") && rig.paints("muted"));
    rig.click("Reset");
    assert_eq!(rig.edits(), []);
    rig.press(Key::ArrowUp);
    assert_eq!(rig.destinations(), [61.0]);
}

#[test]
fn a_note_is_split_where_it_is_clicked_and_joined_only_to_one_like_it() {
    let mut rig = Rig::with_song(TUNE);
    let whole = rig.note("C4");
    let pos = whole.left_center() + vec2(20.0, 0.0);
    rig.harness.hover_at(pos);
    for pressed in [true, false] {
        let (button, modifiers) = (PointerButton::Secondary, Modifiers::NONE);
        rig.harness.event(Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers,
        });
    }
    rig.pause();
    rig.click("Split here");
    assert_eq!(rig.note_names(), "A3 C4 C4 E4");
    assert!((rig.note("C4").width() - 20.0).abs() < 1.0);
    rig.select("C4");
    rig.press(Key::ArrowUp);
    rig.play_song(TUNE, 0.0, [0.0, 2.4]);
    assert_eq!(rig.destinations(), [61.0, 0.0]);

    rig.press_with(Modifiers::SHIFT, Key::ArrowRight);
    rig.click("Join");
    assert_eq!(
        (rig.note_names().as_str(), rig.destinations()),
        ("A3 C4 E4", vec![61.0])
    );
    assert!((rig.note("C4").width() - whole.width()).abs() < 1.0);
    rig.press_with(Modifiers::SHIFT, Key::ArrowRight);
    rig.click("Join");
    assert!(rig.text_of("Edits").contains("within a semitone") && rig.notes().len() == 3);
}

#[test]
fn each_side_of_a_and_b_has_its_edits_and_a_preset_leaves_them() {
    let mut rig = Rig::with_song(TUNE);
    rig.select("C4");
    rig.press(Key::ArrowUp);
    rig.click("Compare: B");
    rig.select("C4");
    rig.press_with(Modifiers::NONE, Key::ArrowUp);
    for (button, to) in [
        ("Compare: A", 61.0),
        ("Undo", 62.0),
        ("Next preset", 62.0),
        ("Compare: A", 61.0),
    ] {
        rig.click(button);
        assert_eq!(rig.destinations(), [to], "{button}");
    }
    let state = rig.state.lock().clone();
    let reopened: crate::editor::EditorState =
        serde_json::from_str(&serde_json::to_string(&state).unwrap()).unwrap();
    assert_eq!(
        reopened.selection.other_side.unwrap().notes[0].to,
        Destination::Pitch(62.0)
    );
}

#[test]
fn edits_that_a_moved_clip_has_left_behind_are_shown_and_slid_after_it() {
    let mut rig = Rig::with_song(TUNE);
    for name in ["A3", "E4"] {
        rig.click_at(rig.note(name).center(), 2, Modifiers::NONE);
    }
    let start = rig.edits()[0].start_seconds;
    let slid = |rig: &Rig| (100.0 * (rig.edits()[0].start_seconds - start)).round() / 100.0;
    rig.node("Undo").hover();
    rig.play_song(TUNE, 1.0, [0.0, 3.4]);
    assert!(rig.text_of("Edits") == "No match for 2 of 2" && rig.paints("no match"));
    rig.click("Find the notes");
    assert!((slid(&rig) - 1.0).abs() < 0.02);
    assert_eq!(
        (rig.text_of("Edits").as_str(), rig.note_names().as_str()),
        ("2 notes are edited", "A3 C4 E4")
    );
    rig.type_in("Slide", "2.5 s");
    assert_eq!(slid(&rig), 2.5);
    rig.click("Slide back a bar");
    assert_eq!(slid(&rig), 0.5);
    rig.click("Slide back a bar");
    assert_eq!(rig.edits()[0].start_seconds, 0.0);
}

#[test]
fn the_notes_are_exported_and_imported_and_a_bad_file_loses_nothing() {
    let (mut rig, folder) = (Rig::with_song(TUNE), tempfile::tempdir().unwrap());
    let path = folder.path().join("notes.csv");
    rig.click_at(rig.note("A3").center(), 2, Modifiers::NONE);
    rig.click("Export…");
    rig.choose_file(&path);
    let rows = read_notes(&std::fs::read(&path).unwrap()).unwrap();
    let destinations = Vec::from_iter(rows.iter().map(|it| it.1.to));
    assert_eq!(
        destinations,
        [
            Destination::Pitch(57.0),
            Destination::Scale,
            Destination::Scale
        ]
    );
    rig.click("Reset all");
    assert_eq!(rig.edits(), []);
    rig.click("Import…");
    rig.choose_file(&path);
    assert_eq!(
        (rig.note_names().as_str(), rig.destinations()),
        ("A3 C4 E4", vec![57.0])
    );

    std::fs::write(&path, "start,end,note,to\n0,1,A3,B3\n1,2,H9,\n").unwrap();
    rig.click("Import…");
    rig.choose_file(&path);
    assert!(rig.says("line 3"));
    assert_eq!(rig.destinations(), [57.0]);
}

#[test]
fn the_panel_fits_the_smallest_window() {
    let mut rig = Rig::with_song(TUNE);
    rig.select("C4");
    rig.harness
        .set_size(crate::editor::state::SMALLEST_SIZE.into());
    rig.pause();
    assert!(rig.node("Export…").rect().bottom() < rig.node("Whole song").rect().bottom() + 4.0);
}
