//! The field of voices, their numbers, solo and meters.

use super::rig::Rig;
use crate::Control;
use crate::editor::theme;
use egui::{Modifiers, Shape, vec2};
use sinebank_engine::controls::VoiceControl::{self, Degree, Delay, Gain, On, Pan, Pitch};
use sinebank_test_support::signals::{low_speech, scaled};
use sinebank_test_support::{measure::peak, rig::Setup};

fn harmonising() -> Rig {
    let mut rig = Rig::new();
    rig.click("Harmonise tab");
    rig
}

fn second<const N: usize>(rig: &Rig, controls: [VoiceControl; N]) -> [f32; N] {
    controls.map(|control| rig.get(Control::voice(1, control)))
}

#[test]
fn a_node_follows_the_pointer_in_semitones_and_pan_as_one_step() {
    let mut rig = harmonising();
    rig.click("Add a voice");
    assert_eq!(
        second(&rig, [On, Pitch, Pan, Gain]),
        [1.0, 7.0, -50.0, -6.0]
    );
    let to_lead =
        rig.node("Voice 1 node").rect().center() - rig.node("Voice 2 node").rect().center();
    rig.drag(
        "Voice 2 node",
        to_lead * vec2(2.0, 12.0 / 7.0),
        Modifiers::NONE,
    );
    assert_eq!(second(&rig, [Pitch, Pan]), [-5.0, 50.0]);
    rig.click("Undo");
    assert_eq!(second(&rig, [On, Pitch, Pan]), [1.0, 7.0, -50.0]);
}

#[test]
fn in_a_key_nodes_move_by_degree_and_across_may_be_delay() {
    let mut rig = harmonising();
    rig.automate(Control::SCALE, 2.0);
    rig.click("Add a voice");
    assert_eq!(rig.text_of("Voice 2 node"), "3rd up");
    let third =
        rig.node("Voice 2 node").rect().center().y - rig.node("Voice 1 node").rect().center().y;
    rig.click("Across: Delay");
    rig.drag("Voice 2 node", vec2(150.0, third), Modifiers::NONE);
    let [degree, pitch, pan, delay] = second(&rig, [Degree, Pitch, Pan, Delay]);
    assert_eq!([degree, pitch, pan], [4.0, 0.0, -50.0]);
    assert!(delay > 100.0, "{delay}");
    rig.click("Height: Semitones");
    rig.drag("Voice 2 node", vec2(0.0, -third * 3.5), Modifiers::NONE);
    assert_eq!(rig.text_of("Voice 2 node"), "5th up, −12 st");
    rig.automate(Control::SCALE, 0.0);
    assert!(rig.text_of("Status").contains("needs a scale"));
}

#[test]
fn a_new_voice_takes_an_interval_that_no_voice_has() {
    let mut rig = harmonising();
    rig.load_preset("Harmony", "Thirds in Key");
    for _ in 1..8 {
        rig.click("Add a voice");
    }
    let degrees = [0, 1, 2, 3, 4, 5, 6, 7].map(|it| rig.get(Control::voice(it, Degree)));
    assert_eq!(degrees, [2.0, 4.0, -3.0, -7.0, 7.0, -5.0, 5.0, 0.0]);
}

#[test]
fn added_voices_leave_a_healthy_vocal_under_full_scale() {
    let voice = low_speech();
    let voice = scaled(&voice, 0.75 / peak(&voice));
    for preset in [None, Some("Thirds in Key")] {
        let mut rig = harmonising();
        preset.inspect(|name| rig.load_preset("Harmony", name));
        for added in 1..5 {
            rig.click("Add a voice");
            let mut setup = Setup::new("").mono_to_stereo();
            Control::all().for_each(|control| setup.controls.set(control, rig.get(control)));
            let sides = setup.offline().rig().play_channels(&[&voice], &[]);
            let loudest = peak(&sides.concat());
            assert!(
                (0.6..1.0).contains(&loudest),
                "{preset:?}, {added}: {loudest}"
            );
        }
    }
}

#[test]
fn the_room_made_for_a_voice_goes_with_it_and_never_becomes_a_boost() {
    let mut rig = harmonising();
    rig.click("Add a voice");
    let gain_db = rig.get(Control::GAIN);
    assert!((-3.0..-2.0).contains(&gain_db), "{gain_db}");
    rig.click("Add a voice");
    rig.click("Undo");
    assert_eq!(rig.get(Control::GAIN), gain_db);
    rig.double_click("Voice 2 node");
    assert_eq!(rig.get(Control::GAIN), 0.0);
    rig.click("Voice 2 On");
    assert_eq!(rig.get(Control::GAIN), gain_db);
    rig.automate(Control::GAIN, 0.0);
    rig.click("Voice 2 On");
    assert_eq!(rig.get(Control::GAIN), 0.0);
}

#[test]
fn a_double_click_adds_a_voice_there_or_removes_one() {
    let mut rig = harmonising();
    let at = rig.node("Voice 1 node").rect().center() + vec2(80.0, -70.0);
    for is_pressed in [true, false, true, false] {
        rig.button(at, is_pressed, Modifiers::NONE);
    }
    rig.pause();
    assert!(rig.node("Voice 2 node").rect().center().distance(at) < 8.0);
    assert!(rig.has("Voice 2 Pan"));
    rig.double_click("Voice 2 node");
    assert_eq!(second(&rig, [On]), [0.0]);
}

#[test]
fn the_wheel_sets_the_level_which_the_node_and_the_meter_show() {
    let mut rig = harmonising();
    rig.click("Add a voice");
    let width = rig.node("Voice 2 node").rect().width();
    rig.turn_wheel("Voice 2 node", -12);
    assert_eq!(second(&rig, [Gain]), [-12.0]);
    assert!(rig.node("Voice 2 node").rect().width() < width);
    rig.automate(Control::voice(1, Pan), 0.0);
    rig.play(440.0, 0.5, 30);
    let meters = [1, 2, 3].map(|voice| rig.text_of(&format!("Voice {voice} meter")));
    assert_eq!(meters, ["-6 dB", "-18 dB", "-60 dB"]);
}

#[test]
fn a_voices_numbers_can_be_typed() {
    let mut rig = harmonising();
    rig.click("Show voice 2");
    rig.click("Voice 2 On");
    rig.node("Voice 2 Delay").click_secondary();
    rig.pause();
    rig.enter("375 ms");
    assert_eq!(second(&rig, [On, Delay]), [1.0, 375.0]);
}

#[test]
fn a_solo_changes_no_parameter_and_ends_with_its_voice_or_the_window() {
    let mut rig = harmonising();
    rig.click("Add a voice");
    rig.take_gestures();
    rig.click("Solo");
    assert_eq!(rig.take_gestures(), []);
    assert_eq!(rig.text_of("Status"), "Voice 2 is soloed");
    assert_eq!(rig.record.lock().solo, Some(1));
    rig.click("Voice 2 On");
    assert_eq!(rig.record.lock().solo, None);

    rig.node("Voice 1 node").click_secondary();
    rig.pause();
    assert_eq!(rig.record.lock().solo, Some(0));
    drop(rig.harness);
    assert_eq!(rig.record.lock().solo, None);
}

#[test]
fn the_delay_of_a_voice_that_is_off_is_faded() {
    let mut rig = harmonising();
    rig.click("Show voice 2");
    rig.click("Thicken tab");
    for is_on in [false, true] {
        rig.automate(Control::voice(1, On), is_on.into());
        let knob = rig.node("Voice 2 Delay").rect();
        let is_lit = rig.shapes().any(|shape| {
            matches!(shape, Shape::Circle(end) if end.fill == theme::ACCENT && knob.contains(end.center))
        });
        assert_eq!(is_lit, is_on);
    }
}
