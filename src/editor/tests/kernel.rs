//! Choosing, editing and saving a kernel.

use super::rig::Rig;
use crate::{Control, DeviceChoice};
use egui::{Event, Key, Modifiers};

fn with_code(source: &str) -> Rig {
    let mut rig = Rig::new();
    rig.click("Kernel tab");
    rig.click("Write a kernel");
    retype(&mut rig, source);
    rig
}

fn retype(rig: &mut Rig, source: &str) {
    rig.click("Kernel source");
    rig.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
    rig.harness.event(Event::Text(source.to_owned()));
    rig.pause();
}

#[test]
fn a_kernel_from_the_list_plays_and_names_its_knobs() {
    let mut rig = Rig::new();
    rig.click("Kernel tab");
    rig.click("bell");
    assert!(rig.text_of("Kernel source").contains("void bell"));
    assert!(rig.paints("Stretch") && rig.paints("Damping"));
    assert_eq!(rig.record.lock().state_changes, 1);
    rig.turn_wheel("Knob 1", 3);
    assert!(rig.get(Control::knob(0)) > 0.5);
    rig.click("Kernel");
    rig.click("None");
    assert_eq!(rig.kernel(), None);
}

#[test]
fn typed_code_is_heard_and_drawn_and_a_mistake_leaves_the_last_good_one() {
    let mut rig = with_code("void up(Partial *p) { p->hz *= 3.0f; p->gain = 0.5f; }");
    let assert_plays = |rig: &mut Rig| {
        let peak = rig.play(440.0, 0.5, 30);
        let drawn_hz = rig.peaks_hz()[1];
        assert!(
            (peak - 0.25).abs() < 0.02 && (drawn_hz - 1320.0).abs() < 24.0,
            "{peak}, {drawn_hz}"
        );
    };
    assert_plays(&mut rig);

    let wrong = "void up(Partial *p) {\n    p->hz *= 2.0f;\n    p->gian = 1.0f;\n}";
    retype(&mut rig, wrong);
    let message = rig.text_of("Kernel status");
    assert!(
        message.starts_with("Line 3") && message.contains("gian"),
        "{message}"
    );
    assert_plays(&mut rig);

    let mut reopened = Rig::with(rig.state.lock().clone(), DeviceChoice::Cpu);
    reopened.pause();
    assert_eq!(reopened.text_of("Kernel source"), wrong);
    assert_eq!(reopened.text_of("Kernel status"), message);
}

#[test]
fn a_draft_that_the_host_loads_with_another_kernel_is_kept() {
    let mut rig = with_code("void first(Partial *p) { p->gain = 0.5f; }");
    let (loaded, draft) = (rig.kernels.load("bell").unwrap(), "void unfinished(");
    rig.source.links.kernel.choose(Some(loaded.clone()));
    rig.state.lock().kernel_draft = Some(draft.to_owned());
    rig.pause();
    assert_eq!(rig.text_of("Kernel source"), draft);
    assert!(rig.text_of("Kernel status").starts_with("Line 1"));
    assert_eq!(rig.kernel(), Some(loaded));
}

#[test]
fn a_kernel_is_saved_to_its_folder_and_with_a_preset_and_a_side() {
    let source = "void softer(Partial *p) { p->gain = 0.5f; }";
    let mut rig = with_code(source);
    rig.click("Save kernel");
    assert_eq!(rig.kernels.load("softer").unwrap().source(), source);
    rig.click("Save preset");
    rig.enter("Softer");
    assert_eq!(rig.library.load("Softer").unwrap().kernel, rig.kernel());

    rig.click("Compare: B");
    rig.load_preset("Transpose", "Default");
    assert_eq!(rig.kernel(), None);
    rig.click("Compare: A");
    assert_eq!(rig.text_of("Kernel source"), source);
}

#[test]
fn a_knob_is_shown_stepped_typed_and_reset_in_its_kernels_range() {
    let source = "// knob1: Note, C3 to F#4, default G#3\n// knob2: Third, minor | major\n\
        void k(Partial *p) { p->hz = p->value1 + p->value2; }";
    let mut rig = with_code(source);
    assert!(rig.paints("Note") && rig.paints("G#3") && rig.paints("major"));
    assert!((rig.get(Control::knob(0)) - 0.4444).abs() < 1e-4);
    rig.turn_wheel("Knob 1", 2);
    rig.turn_wheel("Knob 2", -1);
    assert_eq!(
        ["Knob 1", "Knob 2"].map(|it| rig.text_of(it)),
        ["A#3", "minor"]
    );

    retype(&mut rig, &source.replace('+', "-"));
    assert_eq!(rig.text_of("Knob 1"), "A#3");
    rig.node("Knob 1").click_secondary();
    rig.pause();
    rig.enter("C5");
    rig.pause();
    assert!(rig.says("Expected C3 to F#4"));
    rig.enter("eb3");
    assert_eq!(rig.text_of("Knob 1"), "D#3");
    rig.pause();
    rig.double_click("Knob 1");
    assert_eq!(rig.text_of("Knob 1"), "G#3");
}
