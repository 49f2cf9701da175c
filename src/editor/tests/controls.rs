//! Knobs, menus and the keyboard: what each gesture sets, and that it is one undo step.

use super::rig::Rig;
use crate::Control;
use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;

#[test]
fn dragging_pitch_snaps_to_semitones_in_one_gesture() {
    let mut rig = Rig::new();
    rig.drag("Pitch", vec2(0.0, -51.0), Modifiers::NONE);
    assert_eq!(rig.get(Control::PITCH), 7.0);
    assert_eq!(rig.take_gestures(), [Control::PITCH]);
}

#[test]
fn shift_makes_a_drag_fine() {
    let mut rig = Rig::new();
    rig.drag("Pitch", vec2(0.0, -35.0), Modifiers::SHIFT);
    assert!(
        (rig.get(Control::PITCH) - 0.5).abs() < 0.011,
        "{}",
        rig.get(Control::PITCH)
    );
}

#[test]
fn with_glide_on_a_drag_passes_between_the_semitones_at_full_speed() {
    let mut rig = Rig::new();
    rig.click("Glide");
    rig.drag("Pitch", vec2(0.0, 87.5), Modifiers::NONE);
    assert!((rig.get(Control::PITCH) + 12.5).abs() < 0.011);
}

#[test]
fn a_click_changes_nothing() {
    let mut rig = Rig::new();
    rig.automate(Control::PITCH, 3.37);
    rig.click("Pitch");
    assert_eq!(rig.take_gestures(), []);
}

#[test]
fn a_turn_of_the_wheel_is_one_gesture_and_lands_on_round_values() {
    let mut rig = Rig::new();
    rig.automate(Control::PITCH, 0.4);
    rig.turn_wheel("Pitch", 5);
    assert_eq!(rig.get(Control::PITCH), 5.0);
    assert_eq!(rig.take_gestures(), [Control::PITCH]);
}

#[test]
fn a_double_click_resets() {
    let mut rig = Rig::new();
    for (control, name) in [(Control::PITCH, "Pitch"), (Control::MIX, "Mix")] {
        rig.automate(control, 12.0);
        rig.double_click(name);
        assert_eq!(rig.get(control), control.spec().default);
        assert_eq!(rig.take_gestures(), [control]);
    }
}

#[test]
fn typed_values_are_set_and_mistakes_are_explained() {
    let mut rig = Rig::new();
    rig.node("Pitch").click_secondary();
    rig.pause();
    rig.enter("loud");
    rig.pause();
    assert!(rig.says("Expected -48 to +48 st"));
    assert_eq!(rig.take_gestures(), []);
    rig.enter("2x");
    assert_eq!(rig.get(Control::PITCH), 12.0);
    assert!(!rig.has("Pitch value"));
    assert_eq!(rig.take_gestures(), [Control::PITCH]);
}

#[test]
fn escape_drops_what_was_typed() {
    let mut rig = Rig::new();
    let value = rig.node("Gain").rect().center_bottom() - vec2(0.0, 8.0);
    rig.button(value, true, Modifiers::NONE);
    rig.button(value, false, Modifiers::NONE);
    rig.pause();
    rig.node("Gain value").type_text("-6");
    rig.press(Key::Escape);
    assert!(!rig.has("Gain value"));
    assert_eq!(rig.take_gestures(), []);
}

#[test]
fn the_tooltip_gives_the_range_and_unit() {
    let mut rig = Rig::new();
    rig.node("Gain").hover();
    rig.harness.run_steps(40);
    assert!(rig.says("-60 to +24 dB"));
}

#[test]
fn the_keyboard_reaches_and_sets_pitch() {
    let mut rig = Rig::new();
    for _ in 0..40 {
        if !rig.node("Pitch").is_focused() {
            rig.press(Key::Tab);
        }
    }
    let keys = [
        (Key::ArrowUp, 1.0),
        (Key::PageUp, 13.0),
        (Key::ArrowLeft, 12.0),
        (Key::Home, -48.0),
        (Key::Delete, 0.0),
    ];
    for (key, pitch) in keys {
        rig.press(key);
        assert_eq!(rig.get(Control::PITCH), pitch, "{key:?}");
    }
    rig.press(Key::Enter);
    rig.enter("-3,5");
    assert_eq!(rig.get(Control::PITCH), -3.5);
    assert!(rig.node("Pitch").is_focused());
}

#[test]
fn steps_cross_the_whole_of_a_tapered_range() {
    let mut rig = Rig::new();
    rig.click("Mangle tab");
    for control in [Control::BINS, Control::SHIFT_HZ, Control::BLUR_TIME] {
        let (min, max) = control.spec().range();
        rig.node(control.spec().name).focus();
        rig.press(Key::Home);
        assert_eq!(rig.get(control), min);
        (0..11).for_each(|_| rig.press(Key::PageUp));
        assert_eq!(rig.get(control), max);
        (0..11).for_each(|_| rig.press(Key::PageDown));
        assert_eq!(rig.get(control), min);
    }
}

#[test]
fn a_screen_reader_can_read_and_set_a_knob() {
    let mut rig = Rig::new();
    rig.node("Gain").set_value_accesskit(-6.0);
    rig.node("Gain").increment_accesskit();
    rig.pause();
    assert_eq!(rig.text_of("Gain"), "-5.5 dB");
}

#[test]
fn enter_presses_a_button_and_space_does_not() {
    let mut rig = Rig::new();
    rig.node("Bypass").focus();
    rig.press(Key::Space);
    assert_eq!(rig.get(Control::BYPASS), 0.0);
    rig.press(Key::Enter);
    assert_eq!(rig.get(Control::BYPASS), 1.0);
}

#[test]
fn menus_and_segments_set_their_choices() {
    let mut rig = Rig::new();
    assert!(!rig.has("Live Latency: 6 ms"));
    rig.click("Mode: Live");
    rig.click("Live Latency: 6 ms");
    assert_eq!(rig.get(Control::LIVE_LATENCY), 2.0);
    assert_eq!(rig.take_gestures(), [Control::MODE, Control::LIVE_LATENCY]);
    rig.click("Mangle tab");
    rig.click("Mode");
    rig.click("Classic");
    rig.click("Window");
    rig.click("16384");
    assert_eq!(
        [rig.get(Control::MODE), rig.get(Control::WINDOW)],
        [2.0, 5.0]
    );
    assert!(rig.harness.query_by_label("16384").is_none());
    assert_eq!(rig.take_gestures(), [Control::MODE, Control::WINDOW]);
}

#[test]
fn a_key_of_the_keyboard_turns_the_scale_into_a_custom_one() {
    let mut rig = Rig::new();
    rig.click("Tune tab");
    rig.click("Key");
    rig.click("D");
    rig.click("Scale");
    rig.click("Major");
    assert!(rig.is_on("Scale F#") && !rig.is_on("Scale F"));
    rig.click("Scale F");
    assert_eq!(rig.text_of("Scale"), "Custom");
    let notes: Vec<_> = (0..12)
        .filter(|&note| rig.get(Control::scale_note(note)) == 1.0)
        .collect();
    assert_eq!(notes, [1, 2, 4, 5, 6, 7, 9, 11]);
}

#[test]
fn closing_the_window_in_mid_drag_ends_the_gesture() {
    let mut rig = Rig::new();
    let knob = rig.node("Mix").rect().center();
    rig.button(knob, true, Modifiers::NONE);
    rig.harness.hover_at(knob + vec2(0.0, 40.0));
    rig.pause();
    let record = rig.record.clone();
    assert_eq!(record.lock().open_gestures, [Control::MIX]);
    drop(rig);
    assert_eq!(record.lock().open_gestures, []);
}
