//! Snap and harmony by degree, on notes with vibrato.

use sinebank_test_support::{measure::*, rig::*, signals::*};
use std::f64::consts::TAU;

const C_MAJOR: [f64; 8] = [60.0, 62.0, 64.0, 65.0, 67.0, 69.0, 71.0, 72.0];

fn sung(seconds: f64, pitch: impl Fn(f64) -> f64) -> Vec<f32> {
    let partials = [(1, 0.1), (2, 0.06), (3, 0.05), (4, 0.02), (5, 0.01)];
    harmonics(seconds, &partials, |time| note_hz(pitch(time)))
}

/// Legato, `note_seconds` each.
fn melody(notes: &[f64], note_seconds: f64, depth: f64) -> Vec<f32> {
    let note = |time: f64| notes[((time / note_seconds) as usize).min(notes.len() - 1)];
    sung(notes.len() as f64 * note_seconds, |time| {
        0.5 * (note(time) + note(time - 0.01)) + depth * (TAU * 5.5 * time).sin()
    })
}

/// The lowest, mean and highest pitch, in semitones from `note`.
fn deviations(samples: &[f32], note: f64) -> [f64; 3] {
    let hz = note_hz(note);
    let found = pitches(samples, RATE, (0.8 * hz, 1.25 * hz));
    let offsets = || found.iter().map(|it| 12.0 * (it.0 / hz).log2());
    let mean = offsets().sum::<f64>() / found.len() as f64;
    [
        -offsets().map(|it| -it).fold(-9.0, larger),
        mean,
        offsets().fold(-9.0, larger),
    ]
}

#[test]
fn a_slow_snap_centres_a_note_and_leaves_its_vibrato() {
    for mode in [STUDIO, LIVE] {
        for (offset, hz, depth) in [(0.0, 5.0, 0.7), (-0.3, 4.0, 1.0), (0.25, 8.0, 1.0)] {
            let input = sung(1.8, |time| 57.0 + offset + depth * (TAU * hz * time).sin());
            let settings = format!("{mode} scale=chromatic snap-speed=400");
            let output = Setup::new(&settings).mono(&input);
            let [low, mean, high] = deviations(span(&output, 0.6, 1.63), 57.0);
            let case = format!("{mode}, {hz} Hz: {low} {mean} {high}");
            assert!(mean.abs() < 0.05, "{case}");
            assert!(
                (0.75 * depth..1.1 * depth).contains(&((high - low) / 2.0)),
                "{case}"
            );
        }
    }
}

#[test]
fn a_hard_snap_holds_its_note_through_wide_vibrato() {
    let input = sung(1.2, |time| 56.75 + 0.8 * (TAU * 5.5 * time).sin());
    let output = Setup::new("scale=chromatic snap-speed=0").mono(&input);
    let [low, _, high] = deviations(span(&output, 0.2, 1.1), 57.0);
    assert!(-0.15 < low && high < 0.15, "{low} {high}");
}

#[test]
fn short_notes_are_centred_at_a_slow_speed() {
    let notes = [57.0, 59.0, 60.0, 62.0, 61.0, 57.0];
    let offsets = [0.3, -0.35, -0.3, 0.35, 0.25, -0.3];
    let input = melody(
        &Vec::from_iter((0..6).map(|n| notes[n] + offsets[n])),
        0.25,
        0.0,
    );
    let output = Setup::new("scale=chromatic snap-speed=400").mono(&input);
    for (n, note) in notes.into_iter().enumerate() {
        let start = 0.25 * n as f64;
        let [_, mean, _] = deviations(span(&output, start + 0.12, start + 0.22), note);
        assert!(mean.abs() < 0.05, "note {n}: {mean}");
    }
}

#[test]
fn degrees_follow_the_scale_and_never_trill() {
    let input = melody(&C_MAJOR, 0.5, 0.6);
    for (degree, intervals) in [
        (2, [4.0, 3.0, 3.0, 4.0, 4.0, 3.0, 3.0, 4.0]),
        (-3, [-5.0, -5.0, -5.0, -5.0, -5.0, -5.0, -6.0, -5.0]),
    ] {
        // Without its snap a voice keeps the vibrato, and with it the voice is straight.
        for (snap, swing) in [(0, 0.45..0.7), (100, 0.0..0.15)] {
            let settings =
                format!("scale=major snap-speed=0 voice1-degree={degree} voice1-snap={snap}");
            let output = Setup::new(&settings).mono(&input);
            for (n, (note, interval)) in C_MAJOR.iter().zip(intervals).enumerate() {
                let heard = span(&output, 0.5 * n as f64 + 0.15, 0.5 * n as f64 + 0.46);
                let [low, _, high] = deviations(heard, note + interval);
                let is_right = swing.contains(&low.abs()) && swing.contains(&high.abs());
                assert!(is_right, "{settings}, note {n}: {low} {high}");
            }
        }
    }
}

#[test]
fn a_degree_needs_no_snap() {
    let output = Setup::new("scale=major snap=0 voice1-degree=2").mono(&sung(0.6, |_| 62.2));
    let [_, mean, _] = deviations(span(&output, 0.3, 0.5), 65.2);
    assert!(mean.abs() < 0.03, "{mean}");
}

#[test]
fn an_editor_is_told_the_pitches_and_the_key_and_changes_no_sound() {
    let tune = [
        62.0, 66.0, 69.0, 67.0, 64.0, 73.0, 74.0, 69.0, 71.0, 66.0, 62.0, 62.0,
    ];
    let input = melody(&tune.map(|note| note + 0.2), 0.4, 0.0);
    let settings = "key=D scale=major voice2-on=on voice2-degree=2";
    let mut rig = Rig::mono(settings);
    let watch = rig.links.display.watch();
    assert_eq!(rig.play(&input, &[]), Setup::new(settings).mono(&input));

    watch.take_pitches().for_each(drop);
    rig.play(&input[input.len() - 19_000..], &[]);
    let reading = watch.take_pitches().nth(55).unwrap().reading;
    assert!((reading.sung.unwrap() - 62.2).abs() < 0.02, "{reading:?}");
    assert!((reading.centre.unwrap() - 62.2).abs() < 0.03, "{reading:?}");
    for (voice, note) in reading.voices.iter().zip([62, 66]) {
        let voice = voice.unwrap();
        assert_eq!(voice.target, Some(note));
        assert!((voice.output - note as f32).abs() < 0.03, "{voice:?}");
    }
    let key = reading.key.unwrap();
    assert_eq!((key.tonic, key.is_minor), (2, false));
}
