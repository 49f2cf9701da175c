use crate::midi::assert_notes;
use sinebank_test_support::{measure::*, rig::*, signals::*};

const C: [u8; 3] = [48, 52, 55];
const F: [u8; 3] = [53, 57, 60];
const A_FLAT: [u8; 3] = [56, 60, 63];

/// The keys go down `gap` seconds apart from `from`, and come up likewise from `to`.
fn strum(keys: &[u8], from: f64, to: f64, gap: f64) -> Vec<(f64, Cue)> {
    let both = |(place, &key): (usize, &u8)| {
        let late = place as f64 * gap;
        [(from + late, on(0, key)), (to + late, off(0, key))]
    };
    keys.iter().enumerate().flat_map(both).collect()
}

fn play(settings: &str, input: &[f32], strums: &[Vec<(f64, Cue)>]) -> Vec<f32> {
    let mut cues = strums.concat();
    cues.sort_by(|a, b| a.0.total_cmp(&b.0));
    Rig::mono(settings).play(input, &cues)
}

/// A sine's pitch in each 10 ms.
fn contour(output: &[f32]) -> Vec<f64> {
    let note = |window| 69.0 + cents(frequency_hz(window, RATE_HZ), 440.0) / 100.0;
    output.chunks_exact(samples(0.01)).map(note).collect()
}

#[test]
fn the_harmony_lands_on_the_chord_while_the_lead_stays_in_the_key() {
    let voices = "follow=chord voice2-on=on voice2-degree=2 voice3-on=on voice3-degree=3";
    let chords = [strum(&C, 0.5, 1.0, 0.0), strum(&A_FLAT, 1.0, 1.2, 0.0)];
    for mode in MODES {
        let settings = format!("{mode} scale=major {voices}");
        let output = play(&settings, &sine(note_hz(72.2), 2.0), &chords);
        assert_notes(span(&output, 0.25, 0.45), &[72.0, 76.0, 77.0]);
        assert_notes(span(&output, 0.7, 0.95), &[72.0, 76.0, 79.0]);
        assert_notes(span(&output, 1.5, 1.9), &[72.0, 75.0, 80.0]);
    }
}

#[test]
fn with_no_scale_the_lead_is_as_sung_and_the_harmony_waits_for_a_chord() {
    let settings = "follow=chord voice2-on=on voice2-degree=2";
    let chords = [strum(&F, 0.5, 1.0, 0.0)];
    let output = play(settings, &sine(note_hz(72.2), 1.2), &chords);
    assert_notes(span(&output, 0.2, 0.45), &[72.2]);
    assert_notes(span(&output, 0.8, 1.1), &[72.2, 77.0]);
}

#[test]
fn a_natural_voice_is_on_another_note_of_the_chord_when_the_singer_leaves_the_key() {
    let chords = [strum(&A_FLAT, 0.0, 1.0, 0.0)];
    for degree in [1, 2] {
        let settings = format!("follow=chord scale=major voice1-degree={degree} voice1-snap=0");
        let output = play(&settings, &sine(note_hz(68.0), 1.0), &chords);
        assert_notes(span(&output, 0.4, 0.9), &[72.0]);
    }
}

#[test]
fn a_voice_glides_once_from_chord_to_chord_however_the_keys_move() {
    for follow in ["chord voice1-degree=2", "scale voice1-degree=1"] {
        // With a gap between the chords, and legato.
        for release in [0.6, 1.02] {
            let settings = format!("scale=major snap-speed=0 follow={follow}");
            let chords = [strum(&C, 0.0, release, 0.03), strum(&F, 1.0, 1.5, 0.04)];
            let output = play(&settings, &sine(note_hz(84.0), 2.0), &chords);
            let notes = contour(span(&output, 0.4, 1.9));
            let steps = Vec::from_iter(notes.windows(2).map(|pair| pair[1] - pair[0]));
            assert!(
                steps.iter().all(|it| (-0.01..0.5).contains(it)),
                "{settings}: {steps:.2?}"
            );
            let (first, last) = (notes[0], notes[notes.len() - 1]);
            assert!(
                (first - 88.0).abs() + (last - 89.0).abs() < 0.02,
                "{settings}"
            );
        }
    }
}

#[test]
fn a_voice_whose_note_stays_is_steady_while_the_singer_moves() {
    let line = |time: f64| note_hz(81.0 + 2.0 * ((time - 0.6) / 0.15).clamp(0.0, 1.0));
    let settings = "scale=major follow=chord voice1-degree=1";
    let input = harmonics(1.4, &[(1, 0.25)], line);
    let output = play(settings, &input, &[strum(&C, 0.0, 2.0, 0.0)]);
    let notes = contour(span(&output, 0.4, 1.3));
    assert!(
        notes.iter().all(|it| (it - 84.0).abs() < 0.3),
        "{notes:.2?}"
    );
}

#[test]
fn a_chord_is_played_into_the_held_one() {
    let chords = [
        strum(&[48, 51, 56], 0.0, 1.0, 0.0),
        strum(&F, 1.0, 2.0, 0.0),
    ];
    let output = play("follow=scale", &chord(&[60.0, 64.0, 67.0], 2.0), &chords);
    for (start, notes) in [(0.5, [60.0, 63.0, 68.0]), (1.5, [60.0, 65.0, 65.0])] {
        let part = span(&output, start, start + 0.4);
        for note in notes {
            assert!(partial_db(part, note_hz(note), 0.1) > -3.0, "{note}");
        }
        for gone in [64.0, 67.0] {
            assert!(partial_db(part, note_hz(gone), 0.1) < -30.0, "{gone}");
        }
    }
}

#[test]
fn notes_that_play_the_voices_are_not_followed() {
    let (input, chords) = (sine(note_hz(62.0), 0.5), [strum(&F, 0.0, 1.0, 0.0)]);
    let [plain, followed] = ["off", "scale"].map(|follow| {
        play(
            &format!("midi-mode=relative follow={follow}"),
            &input,
            &chords,
        )
    });
    assert_same(&[followed], &[plain], "follow");
}
