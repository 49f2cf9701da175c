//! Whole notes, as `sinebank notes` prints them and the roll draws them.

use sinebank_dsp::analysis::{HarmonicGrouping, Material, Need};
use sinebank_dsp::pitch::Tuning;
use sinebank_dsp::{Analyser, AnalysisFrame, Mode, Needs, Plan};
use sinebank_engine::notes::{HeardNote, NoteAssembler, NoteSnapshot, Transcriber, Transcription};
use sinebank_test_support::signals::*;
use std::f64::consts::TAU;

/// Its start, its end and its pitch.
type Played = (f64, f64, f64);

fn transcribe(channels: &[Vec<f32>], rate: u32) -> Transcription {
    let mut transcriber = Transcriber::new(rate, channels.len()).unwrap();
    transcriber.push(channels);
    transcriber.finish()
}

fn notes_of(sound: Vec<f32>) -> Vec<HeardNote> {
    transcribe(&[sound], RATE).notes
}

/// Each frame's time and snapshot, while a scale is on.
fn snapshots(sound: &[f32], mode: Mode) -> Vec<(f64, NoteSnapshot)> {
    let plan = Plan::new(mode, 4096, RATE);
    let mut analyser = Analyser::new(&plan, 1);
    let mut frame = AnalysisFrame::new(&plan, 1, plan.max_bins());
    let needs = Needs {
        grouping: HarmonicGrouping::IfConfirmed(Material::Voice),
        fundamental: Need::ToPlay,
        notes: Need::ToPlay,
        ..Needs::default()
    };
    let hops = sound.chunks_exact(plan.hop_samples).zip(1..);
    Vec::from_iter(hops.map(|(hop, count)| {
        analyser.push(0, hop);
        analyser.analyse(needs, &mut frame);
        let centre = (count * plan.hop_samples) as f64 - plan.look_ahead_samples as f64;
        let snapshot = NoteSnapshot::new(&frame, RATE as f32, Tuning::STANDARD);
        (centre / f64::from(RATE), snapshot)
    }))
}

fn assembled(sound: &[f32], mode: Mode) -> Vec<HeardNote> {
    let mut assembler = NoteAssembler::default();
    for (seconds, snapshot) in snapshots(sound, mode) {
        assembler.push(seconds, &snapshot);
    }
    assembler.finish();
    assembler.take_finished()
}

/// Starts must be right to within `seconds`, and ends to within twice that.
#[track_caller]
fn assert_heard(heard: &[HeardNote], played: &[Played], seconds: f64, semitones: f64) {
    let heard = heard
        .iter()
        .map(|it| (it.start_seconds, it.end_seconds, f64::from(it.pitch)));
    let is_heard = |played: &Played| {
        heard.clone().any(|(start, end, pitch)| {
            (start - played.0).abs() < seconds
                && (end - played.1).abs() < 2.0 * seconds
                && (pitch - played.2).abs() < semitones
        })
    };
    assert!(
        heard.len() == played.len() && played.iter().all(is_heard),
        "played {played:.3?}\nheard {:.3?}",
        Vec::from_iter(heard)
    );
}

/// `level` is a factor, by time. It sounds from 0.1 s to `end`.
fn sing(end: f64, pitch: impl Fn(f64) -> f64, level: impl Fn(f64) -> f64) -> Vec<f32> {
    let partials = Vec::from_iter((1..=12).map(|number| (number, 0.2 / f64::from(number))));
    let sound = harmonics(end + 0.2, &partials, |time| note_hz(pitch(time)));
    let gain = |time: f64| level(time) * ((time - 0.1).min(end - time) / 0.01).clamp(0.0, 1.0);
    let times = (0..).map(|n| f64::from(n) / f64::from(RATE));
    Vec::from_iter((sound.iter().zip(times)).map(|(sample, time)| sample * gain(time) as f32))
}

/// Slides from each note to the next in `slide` seconds.
fn legato(notes: &[Played], slide: f64, time: f64) -> f64 {
    let step = |[a, b]: &[Played; 2]| (b.2 - a.2) * ((time - b.0) / slide + 0.5).clamp(0.0, 1.0);
    notes[0].2 + notes.array_windows().map(step).sum::<f64>()
}

#[test]
fn a_sung_phrase_is_cut_in_the_middle_of_each_slide_and_never_in_a_vibrato() {
    let mut random = fastrand::Rng::with_seed(1);
    for case in 0..12 {
        let mut notes = vec![(0.1, 0.7, 48.0 + 24.0 * random.f64())];
        for _ in 0..3 {
            let (_, start, pitch) = notes[notes.len() - 1];
            let step = f64::from(random.i8(1..=5)) * if random.bool() { 1.0 } else { -1.0 };
            notes.push((start, start + 0.35 + 0.4 * random.f64(), pitch + step));
        }
        let [depth, hz, slide, scoop] = [0.0..0.7, 5.0..7.0, 0.03..0.15, 0.0..3.0]
            .map(|range| range.start + (range.end - range.start) * random.f64());
        let swing = |time: f64| depth * (TAU * hz * time).sin();
        let pitch = |time: f64| {
            legato(&notes, slide, time) + swing(time) - scoop * ((0.1 - time) / 0.04).min(0.0).exp()
        };
        let sound = sing(notes[3].1, pitch, |time| 1.0 + 0.4 * swing(time));
        let heard = match case % 3 {
            0 => notes_of(sound),
            1 => assembled(&sound, Mode::Studio),
            _ => assembled(&sound, Mode::Live),
        };
        // A vibrato moves the moment at which the pitch passes the middle.
        assert_heard(&heard, &notes, 0.02 + 0.08 * depth, 0.1 + 0.2 * depth);
    }
}

#[test]
fn an_operatic_vibrato_is_one_note_with_its_contour() {
    let pitch = |time: f64| 69.0 + 1.2 * (TAU * 5.5 * time).sin();
    let heard = assembled(&sing(2.1, pitch, |_| 1.0), Mode::Studio);
    assert_heard(&heard, &[(0.1, 2.1, 69.0)], 0.02, 0.05);
    let (note, steps) = (&heard[0], heard[0].contour.len() - 1);
    for step in 3..steps - 3 {
        let time = note.start_seconds + note.seconds() * step as f64 / steps as f64;
        assert!(
            (f64::from(note.contour[step]) - pitch(time)).abs() < 0.1,
            "{time} s"
        );
    }
}

#[test]
fn a_quick_run_keeps_every_note() {
    let pitches = [60.0, 62.0, 64.0, 65.0, 67.0, 65.0, 64.0, 62.0, 60.0]
        .into_iter()
        .zip(0..);
    let start = |index: i32| 0.1 + 0.125 * f64::from(index);
    let notes =
        Vec::from_iter(pitches.map(|(pitch, index)| (start(index), start(index + 1), pitch)));
    let sound = sing(start(9), |time| legato(&notes, 0.04, time), |_| 1.0);
    assert_heard(&notes_of(sound), &notes, 0.02, 0.1);
}

#[test]
fn a_slow_slide_that_pauses_on_the_way_joins_two_notes() {
    let pauses = |time: f64| 0.11 * (TAU * 6.0 * (time.clamp(0.55, 1.05) - 0.55)).sin();
    let notes = [(0.1, 0.8, 66.0), (0.8, 1.6, 69.0)];
    let sound = sing(
        1.6,
        |time| legato(&notes, 0.5, time) - pauses(time),
        |_| 1.0,
    );
    assert_heard(&notes_of(sound), &notes, 0.03, 0.1);
}

#[test]
fn a_new_syllable_is_a_new_note_and_a_swell_is_not() {
    let dip = |time: f64| ((time - 0.6).abs() / 0.06).clamp(0.15, 1.0);
    let both = [(0.1, 0.6, 57.0), (0.6, 1.1, 57.0)];
    assert_heard(&notes_of(sing(1.1, |_| 57.0, dip)), &both, 0.04, 0.02);
    let swell = sing(1.1, |_| 57.0, |time| time * time);
    assert_heard(&notes_of(swell), &[(0.1, 1.1, 57.0)], 0.03, 0.02);
}

#[test]
fn chords_have_their_own_notes_from_their_starts_and_no_others() {
    let chords = [[48.0, 55.0, 64.0], [53.2, 56.8, 62.0], [45.0, 60.0, 67.0]];
    let sound = [silence(0.2), chords.map(|it| chord(&it, 0.6)).concat()].concat();
    let played = (chords.iter().zip([0.2, 0.8, 1.4]))
        .flat_map(|(chord, start)| chord.map(|pitch| (start, start + 0.6, pitch)));
    assert_heard(&notes_of(sound), &Vec::from_iter(played), 0.03, 0.05);
}

#[test]
fn a_strong_harmonic_is_no_note_and_a_pure_tone_is_one() {
    let partials = [0.1, 0.2, 0.05, 0.1, 0.02, 0.06, 0.01, 0.03];
    let bass = harmonics(1.0, &Vec::from_iter((1..).zip(partials)), |_| note_hz(33.0));
    assert_heard(&notes_of(bass), &[(0.0, 1.0, 33.0)], 0.03, 0.05);
    for pitch in [28.0, 45.0, 69.0, 105.0] {
        let heard = notes_of(scaled(&sine(note_hz(pitch), 0.5), 0.01));
        assert_heard(&heard, &[(0.0, 0.5, pitch)], 0.04, 0.05);
    }
}

#[test]
fn drums_and_noise_have_no_notes() {
    for name in [
        "loop_compus",
        "loop_amen",
        "loop_perc1",
        "bd_haus",
        "sn_dolf",
    ] {
        assert_eq!(transcribe(&recording(name), 44_100).notes, [], "{name}");
    }
    assert_eq!(notes_of(noise(1, 2.0)), []);
}

#[test]
fn the_key_is_found_against_the_recordings_own_a4() {
    let tune =
        [62, 66, 69, 71, 69, 67, 66, 64, 61, 62].map(|key| chord(&[f64::from(key) + 0.45], 0.2));
    let found = transcribe(&[tune.concat()], RATE);
    assert_eq!(
        found.key.map(|key| (key.tonic, key.scale())),
        Some((2, "major"))
    );
    assert!(
        (f64::from(found.tuning.a4_hz) - note_hz(69.45)).abs() < 0.3,
        "{:?}",
        found.tuning
    );
}

#[test]
fn blocks_of_any_size_give_the_same_notes_and_bad_samples_do_no_harm() {
    let mut sound = chord(&[57.0, 64.0], 0.5);
    (sound[9_000], sound[15_000]) = (f32::NAN, f32::INFINITY);
    let mut transcriber = Transcriber::new(RATE, 1).unwrap();
    sound
        .chunks(77)
        .for_each(|block| transcriber.push(&[block]));
    let heard = transcriber.finish().notes;
    assert_heard(&heard, &[(0.0, 0.5, 57.0), (0.0, 0.5, 64.0)], 0.03, 0.05);
    assert_eq!(heard, notes_of(sound));
}

#[test]
fn a_phrase_with_no_end_gives_up_its_notes_as_it_goes() {
    let notes = [(0.1, 0.8, 60.0), (0.8, 1.6, 63.0)];
    let frames = snapshots(
        &sing(1.6, |time| legato(&notes, 0.05, time), |_| 1.0),
        Mode::Studio,
    );
    let (mut assembler, mut heard) = (NoteAssembler::default(), Vec::new());
    let cycle = frames
        .iter()
        .filter(|it| (0.4..1.2).contains(&it.0))
        .cycle();
    for ((_, snapshot), index) in cycle.zip(0..150 * 40) {
        assembler.push(f64::from(index) * 0.8 / 150.0, snapshot);
        heard.extend(assembler.take_finished());
    }
    let under_way = assembler.under_way();
    assert!((1..12).contains(&under_way.len()), "{}", under_way.len());
    assembler.finish();
    assert_eq!(assembler.take_finished(), under_way);
    heard.extend(under_way);
    let played = (0..80).map(|n| {
        (
            0.4 * f64::from(n),
            0.4 * f64::from(n + 1),
            notes[n as usize % 2].2,
        )
    });
    assert_heard(&heard, &Vec::from_iter(played), 0.02, 0.02);
}

#[test]
fn the_lowest_and_highest_rates_work() {
    for rate in [1_000, 768_000] {
        let tone = sine_at(rate.into(), 220.0, rate as usize / 2);
        assert_heard(
            &transcribe(&[tone], rate).notes,
            &[(0.0, 0.5, 57.0)],
            0.06,
            0.1,
        );
    }
}
