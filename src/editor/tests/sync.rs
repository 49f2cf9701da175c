//! Delays as note values.

use super::rig::Rig;
use crate::Control;
use egui::{Key, Modifiers, vec2};

#[test]
fn with_sync_a_delay_shows_and_steps_through_note_values() {
    let (mut rig, name) = (Rig::new(), "Voice 1 Delay");
    let delay = Control::from_id("voice1-delay").unwrap();
    rig.click("Thicken tab");
    rig.automate(delay, 250.0);
    assert!(rig.paints("250 ms"));
    rig.click("Sync");
    assert!(rig.paints("1/8") && rig.get(delay) == 250.0);
    for text in ["1/4t", "1/8.", "1/4"] {
        rig.turn_wheel(name, 1);
        assert_eq!(rig.text_of(name), text);
    }
    rig.pause();
    rig.drag(name, vec2(0.0, 28.0), Modifiers::NONE);
    assert_eq!(rig.get(delay), 250.0);
    rig.drag(name, vec2(0.0, 28.0), Modifiers::SHIFT);
    assert!(rig.text_of(name).ends_with("beat"));

    rig.node(name).focus();
    rig.press(Key::Enter);
    rig.enter("1/16.");
    assert_eq!(rig.get(delay), 187.5);
    rig.click("Harmonise tab");
    rig.click("Across: Delay");
    assert!(rig.paints("1/16.") && rig.paints("1/2") && !rig.paints("500"));
}
