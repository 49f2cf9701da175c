//! The piano roll, the tuner, the detected key and the status line, with sound playing.

use super::rig::Rig;
use crate::Control;
use crate::editor::theme;
use egui::{Color32, Shape, epaint::ColorMode};
use sinebank_engine::NoteEvent;
use sinebank_engine::controls::VoiceControl;
use sinebank_test_support::signals::note_hz;

pub fn hz(note: f64) -> f32 {
    note_hz(note) as f32
}

/// The middle height of the newest of the roll's lines in this colour.
pub fn line_y(rig: &Rig, colour: Color32) -> f32 {
    let roll = rig.node("Piano roll").rect().expand(20.0);
    let lines = rig.shapes().filter_map(|shape| match shape {
        Shape::Path(path) if path.points.len() > 25 && roll.contains(path.points[25]) => {
            (path.stroke.color == ColorMode::Solid(colour)).then_some(&path.points)
        }
        _ => None,
    });
    let line = lines.max_by_key(|line| line[0].x as i32).unwrap();
    line[line.len() / 2].y
}

#[test]
fn a_flat_note_is_named_and_its_correction_can_be_seen() {
    let mut rig = Rig::new();
    rig.click("Tune tab");
    rig.click("Tune to the nearest semitone");
    rig.play(hz(57.7), 0.3, 60);
    assert_eq!(rig.text_of("Heard"), "A#3 −30 ct");
    let gap = |rig: &Rig| line_y(rig, theme::SUNG) - line_y(rig, theme::ACCENT);
    let fitted_gap = gap(&rig);
    assert!(fitted_gap > 8.0, "{fitted_gap} points");

    rig.turn_wheel("Piano roll", 5);
    rig.harness.run_steps(20);
    assert!(gap(&rig) > 2.0 * fitted_gap);
    rig.double_click("Piano roll");
    rig.harness.run_steps(30);
    assert!((gap(&rig) - fitted_gap).abs() < 1.0);

    rig.click("Key");
    rig.click("A# / Bb");
    assert_eq!(rig.text_of("Heard"), "Bb3 −30 ct");
    assert_eq!(rig.text_of("Scale A#"), "tonic");
    rig.play(0.0, 0.0, 30);
    assert_eq!(rig.text_of("Heard"), "no pitch");
}

#[test]
fn each_voice_has_a_line_at_its_own_pitch() {
    let mut rig = Rig::new();
    for (voice, pitch) in [(1, 4.0), (2, -8.0)] {
        rig.automate(Control::voice(voice, VoiceControl::On), 1.0);
        rig.automate(Control::voice(voice, VoiceControl::Pitch), pitch);
    }
    rig.play(hz(60.0), 0.1, 60);
    let [lead, high, low] = [0, 1, 2].map(|voice| line_y(&rig, theme::voice_colour(voice)));
    assert!(high < lead && ((low - lead) / (lead - high) - 2.0).abs() < 0.05);
}

#[test]
fn a_note_ends_with_its_sound_and_is_as_thick_as_it_is_loud() {
    let mut rig = Rig::new();
    for (amplitude, frames) in [(0.4, 15), (0.1, 15), (0.0, 6)] {
        rig.play(hz(60.0), amplitude, frames);
    }
    let roll = rig.node("Piano roll").rect();
    let body = rig.shapes().find_map(|shape| match shape {
        Shape::Mesh(mesh) if mesh.vertices.len() > 100 => Some(mesh),
        _ => None,
    });
    let columns = Vec::from_iter(body.unwrap().vertices.chunks(2));
    let [loud, quiet] = [1, 3].map(|quarter| {
        let column = columns[quarter * columns.len() / 4];
        column[1].pos.y - column[0].pos.y
    });
    assert!(
        (loud / quiet - 2.0).abs() < 0.15,
        "{loud} and {quiet} points"
    );
    // A tenth of a second takes 13 points.
    assert!(columns[columns.len() - 1][0].pos.x < roll.right() - 13.0);
}

#[test]
fn a_chord_shows_its_notes() {
    let mut rig = Rig::new();
    rig.play_tones(&[57.0, 61.0, 64.0].map(hz), 0.15, 40);
    assert_eq!(rig.text_of("Heard"), "A3  C#4  E4");
}

#[test]
fn faint_or_short_blips_between_phrases_leave_the_zoom_alone() {
    let mut rig = Rig::new();
    rig.play(hz(60.0), 0.4, 45);
    let has_row = |rig: &Rig| ["B3", "C4", "D4"].map(|name| rig.paints(name));
    assert_eq!(has_row(&rig), [true; 3]);
    for (note, amplitude, frames) in [(93.0, 0.004, 8), (38.0, 0.004, 8), (96.0, 0.1, 2)] {
        rig.play(0.0, 0.0, 6);
        rig.play(hz(note), amplitude, frames);
    }
    rig.play(0.0, 0.0, 15);
    assert_eq!(has_row(&rig), [true; 3]);
    rig.play(hz(96.0), 0.1, 30);
    assert!(rig.paints("C7"));
}

#[test]
fn the_status_says_when_midi_hears_no_notes() {
    let mut rig = Rig::new();
    rig.click("MIDI tab");
    rig.click("MIDI Mode: Absolute");
    rig.play(220.0, 0.3, 10);
    assert!(rig.text_of("Status").starts_with("No MIDI notes"));
    let lit_keys = |rig: &Rig| {
        let roll = rig.node("Piano roll").rect().expand(4.0);
        let is_lit = |shape: &&Shape| matches!(shape, Shape::Rect(key) if key.fill == theme::TEXT && roll.intersects(key.rect));
        rig.shapes().filter(is_lit).count()
    };
    assert_eq!(lit_keys(&rig), 0);
    for key in [60, 64] {
        rig.source.shifter.play_note(NoteEvent::On {
            channel: 0,
            key,
            velocity: 1.0,
        });
    }
    rig.play(220.0, 0.3, 30);
    assert_eq!(
        (rig.text_of("Status").as_str(), lit_keys(&rig)),
        ("Playing", 2)
    );
}

#[test]
fn the_status_says_when_freeze_is_waiting_or_no_voice_is_on() {
    let mut rig = Rig::new();
    rig.automate(Control::FREEZE, 1.0);
    rig.play(0.0, 0.0, 10);
    assert!(rig.text_of("Status").starts_with("Freeze is waiting"));
    rig.play(440.0, 0.3, 20);
    assert_eq!(rig.text_of("Status"), "Playing");
    rig.automate(Control::voice(0, VoiceControl::On), 0.0);
    assert!(rig.text_of("Status").starts_with("All voices are off"));
}

#[test]
fn voices_that_clip_are_reported_and_one_click_mends_it() {
    let mut rig = Rig::new();
    for voice in [1, 2] {
        rig.automate(Control::voice(voice, VoiceControl::On), 1.0);
    }
    assert!(rig.play(440.0, 0.6, 20) > 1.7);
    assert!(rig.text_of("Status").contains("over full scale"));
    rig.click("Turn it down");
    assert!((0.7..1.0).contains(&rig.play(440.0, 0.6, 20)));
    assert_eq!(rig.text_of("Status"), "Playing");
}
