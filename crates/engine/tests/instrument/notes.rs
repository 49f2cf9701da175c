//! The analyser alone, with no effect, voice or stream.

use sinebank_dsp::analysis::{Need, Notes};
use sinebank_dsp::{Analyser, AnalysisFrame, Mode, Needs, Plan};
use sinebank_test_support::signals::*;

/// Each frame's centre in seconds, and the notes in it as MIDI numbers, from low to high.
fn notes_of(channels: &[Vec<f32>], rate: u32) -> Vec<(f64, Vec<f32>)> {
    let plan = Plan::new(Mode::Studio, 4096, rate);
    let mut analyser = Analyser::new(&plan, channels.len());
    let mut frame = AnalysisFrame::new(&plan, channels.len(), plan.max_bins());
    let needs = Needs {
        notes: Need::ToPlay,
        ..Needs::default()
    };
    let numbers = |notes: &Notes| {
        let number = |centre: f32| 69.0 + 12.0 * (centre * rate as f32 / 440.0).log2();
        let mut numbers = Vec::from_iter(notes.iter().map(|(_, note)| number(note.centre)));
        numbers.sort_by(f32::total_cmp);
        numbers
    };
    let ends = (plan.hop_samples..=channels[0].len()).step_by(plan.hop_samples);
    Vec::from_iter(ends.map(|end| {
        for (channel, samples) in channels.iter().enumerate() {
            analyser.push(channel, &samples[end - plan.hop_samples..end]);
        }
        analyser.analyse(needs, &mut frame);
        let centre = end as f64 - plan.look_ahead_samples as f64;
        (centre / f64::from(rate), numbers(&frame.notes))
    }))
}

#[test]
fn it_hears_the_strings_of_a_recorded_guitar() {
    let frames = notes_of(&recording("guit_em9"), 44_100);
    let share = |string: f32, from: f64| {
        let held = Vec::from_iter(
            frames
                .iter()
                .filter(|(time, _)| (from..from + 0.8).contains(time)),
        );
        let has = |notes: &[f32]| notes.iter().any(|note| (note - string).abs() < 0.25);
        held.iter().filter(|(_, notes)| has(notes)).count() as f64 / held.len() as f64
    };
    for (string, from) in [(59.1, 0.3), (66.2, 0.3), (74.1, 0.9), (40.0, 1.8)] {
        assert!(
            share(string, from) > 0.8,
            "{string}: {}",
            share(string, from)
        );
    }
    assert_eq!(share(40.0, 0.0), 0.0, "the low string is struck last");
}

#[test]
fn each_chord_is_heard_from_its_start_to_its_end() {
    let chords = [vec![48.0, 55.0, 64.0], vec![53.2, 56.8, 60.0, 63.0]];
    let input = [
        silence(0.2),
        chord(&chords[0], 0.5),
        chord(&chords[1], 0.5),
        silence(0.4),
    ];
    for (time, heard) in notes_of(&[input.concat()], RATE) {
        let played: &[f64] = match time {
            ..0.19 | 1.3.. => &[],
            0.26..0.65 => &chords[0],
            0.82..1.15 => &chords[1],
            _ => continue,
        };
        let are_near = |(a, b): (&f32, &f64)| (f64::from(*a) - b).abs() < 0.1;
        let is_right = heard.len() == played.len() && heard.iter().zip(played).all(are_near);
        assert!(is_right, "{time:.3} s: {heard:?}");
    }
}

#[test]
fn a_fifth_of_pure_tones_implies_no_note_below_it() {
    for played in [[57.0, 60.0, 64.0], [48.0, 55.0, 58.0], [45.0, 49.0, 52.0]] {
        let tones = played.map(|note| sine(note_hz(note), 0.8));
        let input = (tones.iter()).fold(silence(0.8), |sum, tone| mix(&sum, tone, 0.3));
        let (_, heard) = notes_of(&[input], RATE).pop().unwrap();
        let heard = Vec::from_iter(heard.iter().map(|note| f64::from(note.round())));
        assert_eq!(heard, played);
    }
}

#[test]
fn noise_has_next_to_no_notes() {
    let frames = notes_of(&[noise(1, 2.0)], RATE);
    let with_notes = frames.iter().filter(|(_, notes)| !notes.is_empty()).count();
    assert!(with_notes * 20 < frames.len(), "{with_notes} frames");
}
