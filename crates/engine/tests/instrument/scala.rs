use crate::midi::assert_notes;
use sinebank_engine::scala::Scala;
use sinebank_test_support::{measure::*, rig::*, signals::*};

/// Bohlen and Pierce's scale: thirteen equal steps to a twelfth, with no octave.
const STEP: f64 = 19.019_55 / 13.0;

fn twelfths() -> Scala {
    let degrees =
        String::from_iter((1..13).map(|it| format!("{:.4}\n", f64::from(it) * STEP * 100.0)));
    Scala::parse("", format!("Bohlen-Pierce\n13\n{degrees}3/1")).unwrap()
}

fn play(scala: &Scala, settings: &str, input: &[f32], cues: &Cues) -> Vec<f32> {
    let mut rig = Rig::mono(settings);
    rig.links.scala.choose(Some(scala.clone()));
    span(&rig.play(input, cues), 0.4, 0.9).to_vec()
}

#[test]
fn notes_snap_and_step_by_a_scale_without_octaves() {
    for mode in MODES {
        for degree in [-9.0, 1.0, 16.0] {
            let note = |steps: f64| 62.0 + (degree + steps) * STEP;
            let settings = format!("{mode} key=D scale=major voice2-on=on voice2-degree=4");
            let output = play(&twelfths(), &settings, &sine(note_hz(note(0.3)), 1.0), &[]);
            assert_notes(&output, &[note(0.0), note(4.0)]);
        }
    }
}

#[test]
fn a_singer_lands_on_a_quarter_tone_counted_from_a4() {
    let quarters = Scala::built_in("24-equal").unwrap();
    for (settings, sung, tuned) in [
        ("", 57.35, 57.5),
        ("", 57.2, 57.0),
        ("tuning=432", 57.1, 57.182),
    ] {
        let output = play(&quarters, settings, &vowel(sung, 0.0, 1.0), &[]);
        assert_eq!(share_in_tune(&output, note_hz(tuned), 1.0), 1.0, "{sung}");
    }
}

#[test]
fn keys_play_the_tuning() {
    let (input, keys) = (
        sine(note_hz(60.0), 1.0),
        [(0.0, on(0, 63)), (0.0, on(0, 74))],
    );
    for (settings, lowest) in [
        ("absolute", 3.0),
        ("absolute snap=0", 3.0),
        ("relative root=61", 2.0),
    ] {
        let output = play(&twelfths(), &format!("midi-mode={settings}"), &input, &keys);
        assert_notes(&output, &[lowest, lowest + 11.0].map(|it| 60.0 + it * STEP));
    }
    let mapped = twelfths()
        .with_map("2\n0\n127\n60\n60\n300\n3\n0\nx")
        .unwrap();
    let output = play(
        &mapped,
        "midi-mode=absolute key=F tuning=415",
        &input,
        &keys,
    );
    assert_tone(&output, transposed(300.0, 21.0 * STEP));
}

#[test]
fn a_followed_chord_is_in_the_tuning() {
    let (just, keys) = (
        Scala::built_in("just").unwrap(),
        [48, 52, 55].map(|key| (0.0, on(0, key))),
    );
    let settings = "follow=chord voice2-on=on voice2-degree=3";
    let output = play(&just, settings, &sine(note_hz(72.1), 1.0), &keys);
    assert_notes(&output, &[72.0, 75.863]);
}
