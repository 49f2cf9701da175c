//! Edits of single notes, as a host plays them.

use sinebank_engine::notes::{Destination, EditListener, Hearing, MAX_NOTES, NoteEdit};
use sinebank_engine::{DeviceChoice, StreamFormat, Stretcher, TimeMap, Transport};
use sinebank_test_support::{measure::*, rig::*, signals::*};
use std::f64::consts::TAU;

/// Three notes of 0.6 s, joined by glides of 60 ms. The second is 30 cents flat.
fn contour(time: f64) -> f64 {
    let glide =
        |at: f64| 0.5 - 0.5 * (TAU / 2.0 * ((time - at) / 0.06 + 0.5).clamp(0.0, 1.0)).cos();
    57.0 + 1.7 * glide(0.6) + 2.3 * glide(1.2)
}

fn sung(pitch: impl Fn(f64) -> f64) -> Vec<f32> {
    let partials = [(1, 0.1), (2, 0.06), (3, 0.05), (4, 0.02), (5, 0.01)];
    harmonics(1.8, &partials, |time| note_hz(pitch(time)))
}

fn with_vibrato(time: f64) -> f64 {
    contour(time) + 0.4 * (TAU * 5.0 * time).sin()
}

/// Of the second note, by its name.
fn second_note() -> NoteEdit {
    NoteEdit::new(0.6, 1.2, 59.0)
}

fn moved(edit: NoteEdit, to: f32) -> NoteEdit {
    NoteEdit {
        to: Destination::Pitch(to),
        ..edit
    }
}

fn heard(input: &[f32], edits: &[NoteEdit]) -> Vec<NoteEdit> {
    let mut listener = EditListener::new(edits, RATE, 1, &Default::default());
    listener.push(&[input]);
    listener.finish()
}

/// `song_seconds` gives the host's position at a time of the input.
fn play(rig: &mut Rig, input: &[f32], song_seconds: impl Fn(f64) -> Option<f64>) -> Vec<f32> {
    let before_block = |rig: &mut Rig, start: usize| {
        rig.shifter.set_transport(Transport {
            seconds: song_seconds(start as f64 / RATE_HZ),
            ..Transport::default()
        });
        480
    };
    rig.play_with(&[input], &[], before_block).swap_remove(0)
}

fn rig_with(settings: &str, edits: Vec<NoteEdit>) -> Rig {
    let rig = Rig::mono(settings);
    rig.links.edits.set(edits).unwrap();
    rig
}

/// After a pass that has heard them.
fn edited(settings: &str, input: &[f32], edits: &[NoteEdit]) -> Vec<f32> {
    play(&mut rig_with(settings, heard(input, edits)), input, Some)
}

/// The lowest, mean and highest pitch between two times.
fn pitch_range(sound: &[f32], from: f64, to: f64) -> [f64; 3] {
    let found = pitches(span(sound, from, to), RATE, (170.0, 335.0));
    let notes = || found.iter().map(|it| 69.0 + cents(it.0, 440.0) / 100.0);
    let mean = notes().sum::<f64>() / found.len() as f64;
    [
        -notes().map(|it| -it).fold(-127.0, larger),
        mean,
        notes().fold(0.0, larger),
    ]
}

#[track_caller]
fn assert_pitch(sound: &[f32], (from, to): (f64, f64), expected: f64, within_cents: f64) {
    let found = pitch_range(sound, from, to)[1];
    assert!(
        100.0 * (found - expected).abs() < within_cents,
        "{found}, not {expected}"
    );
}

#[test]
fn a_note_lands_on_its_centre_with_its_vibrato_and_its_neighbours_stay() {
    let input = sung(with_vibrato);
    for (mode, to) in [
        (STUDIO, 61.0),
        (LIVE, 57.0),
        ("mode=live live-latency=6", 57.0),
        (STUDIO, 59.0),
    ] {
        let output = edited(mode, &input, &[moved(second_note(), to)]);
        let [was, now] = [&input, &output].map(|it| pitch_range(it, 0.67, 1.13));
        for (was, now) in was.into_iter().zip(now) {
            let error = now - was - (f64::from(to) - 58.7);
            assert!(error.abs() < 0.05, "{mode} to {to}: {error}");
        }
        for (from, until) in [(0.1, 0.5), (1.3, 1.7)] {
            assert_pitch(
                &output,
                (from, until),
                pitch_range(&input, from, until)[1],
                1.5,
            );
            let change_db =
                relative_level_db(span(&output, from, until), span(&input, from, until));
            assert!(change_db.abs() < 0.1, "{mode} to {to}: {change_db} dB");
        }
        assert!(null_db(span(&output, 0.0, 0.5), span(&input, 0.0, 0.5)) < -80.0);
    }
}

#[test]
fn a_note_moved_onto_its_neighbours_pitch_joins_it_without_a_scoop_or_a_click() {
    let input = sung(contour);
    for (to, (from, until)) in [(57.0, (0.4, 0.8)), (61.0, (1.0, 1.4))] {
        let output = edited(STUDIO, &input, &[moved(second_note(), to)]);
        let [lowest, _, highest] = pitch_range(&output, from, until);
        assert!(highest - lowest < 0.2, "to {to}: {lowest} to {highest}");
        let click_db = click_db(&output, 3000.0);
        assert!(click_db < -60.0, "to {to}: {click_db}");
    }
}

#[test]
fn a_slow_slide_out_of_a_note_has_no_jump() {
    let input = sung(|time| 58.7 + 3.0 * ((time - 1.0) / 0.4).clamp(0.0, 1.0));
    let output = edited(STUDIO, &input, &[moved(second_note(), 57.0)]);
    let found = pitches(span(&output, 0.9, 1.5), RATE, (170.0, 335.0));
    let steps = found.windows(2).map(|it| cents(it[1].0, it[0].0));
    let largest = steps.fold(0.0, larger);
    assert!(largest < 35.0, "{largest} cents in 10 ms");
}

#[test]
fn a_first_pass_plays_an_edit_and_leaves_its_hearing_for_the_next() {
    let input = sung(contour);
    let mut rig = rig_with(
        STUDIO,
        vec![
            moved(second_note(), 60.0),
            moved(NoteEdit::new(0.0, 0.6, 64.0), 65.0),
        ],
    );
    let before = rig.links.edits.revision();
    let output = play(&mut rig, &input, Some);
    assert_pitch(&output, (0.7, 1.1), 60.0, 5.0);
    assert_pitch(&output, (0.1, 0.5), 57.0, 1.0);
    let hearings = Vec::from_iter(rig.links.edits.get().iter().map(|it| it.hearing));
    assert!(
        matches!(hearings[..], [Hearing::Solo { centre, .. }, Hearing::Missed] if (centre - 58.7).abs() < 0.02),
        "{hearings:?}"
    );
    let after = rig.links.edits.revision();
    rig.shifter.reset();
    play(&mut rig, &input, |time| Some(time + 0.001));
    assert!(before < after && after == rig.links.edits.revision());
}

#[test]
fn another_take_is_left_alone_unless_it_is_within_a_semitone() {
    let edits = heard(&sung(contour), &[moved(second_note(), 60.0)]);
    for (sung_note, expected) in [(57.0, 57.0), (62.0, 62.0), (59.5, 60.0)] {
        let (input, mut rig) = (sung(|_| sung_note), rig_with(STUDIO, edits.clone()));
        play(&mut rig, &input, Some);
        let output = play(&mut rig, &input, Some);
        let [lowest, _, highest] = pitch_range(&output, 0.65, 1.15);
        assert!(
            expected - 0.05 < lowest && highest < expected + 0.05,
            "{sung_note}: {lowest} to {highest}"
        );
    }
    let output = play(&mut rig_with(STUDIO, edits), &sung(|_| 63.0), Some);
    let [lowest, _, highest] = pitch_range(&output, 0.3, 1.5);
    assert!(
        highest - lowest < 0.05,
        "a first pass: {lowest} to {highest}"
    );
}

#[test]
fn an_edit_follows_the_song_round_a_loop_and_is_silent_while_the_host_stands() {
    let input = sung(|_| 58.7);
    let edits = heard(&input, &[moved(second_note(), 61.0)]);
    let looped = |time: f64| Some(0.9 + time % 0.9);
    let output = play(&mut rig_with(STUDIO, edits.clone()), &input, looped);
    for start in [0.0, 0.9] {
        assert_pitch(&output, (start + 0.03, start + 0.25), 61.0, 5.0);
        assert_pitch(&output, (start + 0.4, start + 0.87), 58.7, 2.0);
    }
    let standing = play(&mut rig_with(STUDIO, edits), &input, |_| None);
    assert!(null_db(&standing, &input) < -80.0);
}

#[test]
fn an_edit_overrides_the_scale_and_the_harmony_goes_on_from_it() {
    let input = sung(contour);
    let lead = edited("scale=major", &input, &[moved(second_note(), 58.0)]);
    assert_pitch(&lead, (0.7, 1.1), 58.0, 5.0);
    let third_below = edited(
        "scale=major voice1-degree=-2",
        &input,
        &[moved(second_note(), 62.0)],
    );
    assert_pitch(&third_below, (0.75, 1.1), 59.0, 5.0);
}

#[test]
fn a_note_has_its_own_vibrato_level_and_formants() {
    let (input, note) = (sung(with_vibrato), second_note());
    for vibrato in [0.0, 2.0] {
        let output = edited(STUDIO, &input, &[NoteEdit { vibrato, ..note }]);
        let [lowest, _, highest] = pitch_range(&output, 0.7, 1.1);
        let depth = (highest - lowest) / 2.0;
        assert!(
            (depth - 0.4 * f64::from(vibrato)).abs() < 0.08,
            "{vibrato}: {depth}"
        );
    }
    let change_db = |settings: &str, edit: NoteEdit| {
        relative_level_db(
            span(&edited(settings, &input, &[edit]), 0.66, 1.14),
            span(&input, 0.66, 1.14),
        )
    };
    for settings in [STUDIO, "formants=100"] {
        assert!(
            (change_db(
                settings,
                NoteEdit {
                    gain_db: 12.0,
                    ..note
                }
            ) - 12.0)
                .abs()
                < 0.2
        );
    }
    assert!(
        change_db(
            LIVE,
            NoteEdit {
                to: Destination::Mute,
                ..note
            }
        ) < -60.0
    );

    let (vowel, formant_shift_semitones) = (vowel(52.0, 0.2, 1.8), 4.0);
    let own = NoteEdit {
        formant_shift_semitones,
        ..NoteEdit::new(0.6, 1.2, 52.0)
    };
    let [edited, whole] = [
        edited(STUDIO, &vowel, &[own]),
        Setup::new("formant-shift=4").mono(&vowel),
    ];
    let error_db = |other: &[f32]| {
        spectral_error_db(
            span(&edited, 0.45, 1.35),
            span(other, 0.45, 1.35),
            2048,
            RATE,
        )
    };
    assert!(error_db(&whole) < error_db(&vowel) - 10.0);
}

#[test]
fn one_note_of_a_chord_is_edited_and_the_others_stay() {
    let input = chord(&[60.0, 64.0, 67.0], 1.8);
    let third = NoteEdit::new(0.0, 1.8, 64.0);
    for mode in [STUDIO, LIVE] {
        let [lowered, muted, brighter] = [
            moved(third, 63.0),
            NoteEdit {
                to: Destination::Mute,
                ..third
            },
            NoteEdit {
                formant_shift_semitones: 7.0,
                ..third
            },
        ]
        .map(|edit| span(&edited(mode, &input, &[edit]), 0.5, 1.5).to_vec());
        let db = |sound: &[f32], note: f64, harmonic: f64| {
            partial_db(sound, harmonic * note_hz(note), 0.1 / harmonic)
        };
        for (output, note) in [&lowered, &muted, &brighter]
            .into_iter()
            .flat_map(|it| [(it, 60.0), (it, 67.0)])
        {
            assert_partial(output, note_hz(note), 0.1, (3.0, 1.0), mode);
        }
        assert_partial(&lowered, note_hz(63.0), 0.1, (3.0, 1.0), mode);
        for harmonic in [1.0, 2.0, 3.0] {
            assert!(db(&lowered, 64.0, harmonic) < -25.0, "{mode}, {harmonic}");
            assert!(db(&muted, 64.0, harmonic) < -25.0, "{mode}, {harmonic}");
        }
        assert!(
            db(&brighter, 64.0, 3.0) > db(&brighter, 64.0, 1.0) + 2.0,
            "{mode}"
        );
    }
}

#[test]
fn a_strong_second_harmonic_moves_with_its_note() {
    let partials = [(1, 0.1), (2, 0.16), (3, 0.03), (4, 0.04), (5, 0.01)];
    let input = mix(
        &harmonics(1.8, &partials, |_| note_hz(62.0)),
        &chord(&[65.0, 69.0], 1.8),
        1.0,
    );
    let output = edited(
        STUDIO,
        &input,
        &[moved(NoteEdit::new(0.0, 1.8, 62.0), 61.0)],
    );
    assert!(partial_db(span(&output, 0.5, 1.5), note_hz(74.0), 0.16) < -25.0);
}

#[test]
fn a_file_agrees_with_a_host_and_keeps_its_edits_in_the_inputs_time() {
    let input = sung(with_vibrato);
    let edits = heard(&input, &[moved(second_note(), 61.0)]);
    let render = |stretch: f64| {
        let links = Setup::new("").rig_on(DeviceChoice::Cpu, None).links;
        links.edits.set(edits.clone()).unwrap();
        let (format, map) = (StreamFormat::new(RATE, 1, 4096), TimeMap::constant(stretch));
        let mut stretcher =
            Stretcher::linked(format, &Default::default(), &[], map, &links).unwrap();
        let mut output = [Vec::new()];
        stretcher.process(&[&input], &mut output);
        stretcher.finish(&mut output);
        output.into_iter().next().unwrap()
    };
    let in_host = play(&mut rig_with(STUDIO, edits.clone()), &input, Some);
    assert!(null_db(&render(1.0), &in_host) < -60.0);
    let slower = render(2.0);
    assert_pitch(&slower, (1.4, 2.2), 61.0, 6.0);
    assert_pitch(&slower, (0.2, 1.0), 57.0, 6.0);
}

#[test]
fn a_heap_of_wild_edits_gives_no_burst_and_more_than_the_limit_is_refused() {
    let (input, mut random) = (
        mix(&sung(contour), &drums(1.8), 0.5),
        fastrand::Rng::with_seed(1),
    );
    let wild = |_| {
        let start = 1.8 * random.f64() * [1.0, 1000.0][random.usize(..100).min(1)];
        NoteEdit {
            to: Destination::Pitch([f32::NAN, 127.0 * random.f32()][random.usize(..2)]),
            vibrato: 2.5 * random.f32(),
            formant_shift_semitones: random.i8(-30..30).into(),
            hearing: [
                Hearing::Unheard,
                Hearing::Chord {
                    centre: 200.0 * random.f32() - 50.0,
                },
            ][random.usize(..2)],
            ..NoteEdit::new(
                start,
                start + random.f64() - 0.1,
                50.0 + 15.0 * random.f32(),
            )
        }
    };
    let mut edits = Vec::from_iter((0..MAX_NOTES).map(wild));
    let mut rig = rig_with(LIVE, edits.clone());
    let output = play(&mut rig, &input, Some);
    assert!(peak(&output) < 2.5 * peak(&input), "{}", peak(&output));
    edits.push(second_note());
    assert!(rig.links.edits.set(edits).is_err());
    assert_eq!(rig.links.edits.get().len(), MAX_NOTES);
}
