//! The lead beside MIDI notes, their spread from left to right, and their level together.

use sinebank_test_support::{measure::*, rig::*, signals::*};

fn held(keys: impl IntoIterator<Item = u8>) -> Vec<(f64, Cue)> {
    keys.into_iter().map(|key| (0.0, on(0, key))).collect()
}

fn in_stereo(settings: &str, input: &[f32], cues: &Cues) -> Audio {
    let mut rig = Setup::new(settings).mono_to_stereo().rig();
    rig.play_channels(&[input], cues)
}

#[test]
fn the_lead_is_tuned_and_the_notes_are_where_they_were() {
    let input = scaled(&sine(note_hz(61.7), 1.0), 0.4);
    for mode in [STUDIO, LIVE] {
        for (notes, heard) in [("absolute", [67.0, 71.0]), ("relative", [69.0, 72.0])] {
            let settings = format!("{mode} midi-mode={notes} midi-lead=on scale=major");
            let output = Rig::mono(&settings).play(&input, &held([67, 71]));
            for note in [62.0, heard[0], heard[1]] {
                assert_partial(
                    span(&output, 0.4, 0.9),
                    note_hz(note),
                    0.1,
                    (2.0, 0.5),
                    &settings,
                );
            }
        }
    }
}

#[test]
fn the_lead_is_voice_1_and_sounds_with_no_note_held() {
    let settings = "midi-mode=absolute midi-lead=on voice1-pitch=12 voice1-pan=-100 voice2-on=on";
    let sides = in_stereo(settings, &sine(220.0, 0.6), &[]);
    let amplitude = 0.25 * 2f64.sqrt();
    assert_partial(
        span(&sides[0], 0.2, 0.5),
        440.0,
        amplitude,
        (1.0, 0.2),
        "left",
    );
    assert!(peak(&sides[1]) < 1e-5);
}

#[test]
fn the_lead_comes_and_goes_among_held_notes_and_leaves_room_for_fifteen() {
    let input = scaled(&sine(220.0, 1.8), 0.1);
    for (count, first_kept) in [(3, 0), (16, 1)] {
        let keys = || (0..count).map(|index| 62 + 2 * index);
        let mut cues = held(keys());
        cues.extend([(0.3, set("midi-lead=on")), (1.1, set("midi-lead=off"))]);
        let output = Rig::mono("midi-mode=absolute").play(&input, &cues);
        let is_heard = |key: u8, from| {
            partial_db(span(&output, from, from + 0.5), note_hz(key.into()), 0.025) > -1.0
        };
        assert!(is_heard(57, 0.5) && !is_heard(57, 1.25));
        for from in [0.5, 1.25] {
            assert_eq!(
                keys().filter(|&key| is_heard(key, from)).count(),
                usize::from(count - first_kept)
            );
        }
    }
}

#[test]
fn notes_lie_from_left_to_right_in_order_of_pitch() {
    let input = scaled(&sine(220.0, 0.9), 0.4);
    let cases: [(_, &[(u8, f64)]); 3] = [
        (100, &[(64, 0.0), (67, 1.0), (60, -1.0)]),
        (50, &[(72, 0.5), (55, -0.5)]),
        (100, &[(62, 0.0)]),
    ];
    for (width, notes) in cases {
        let cues = Vec::from_iter(
            (notes.iter().zip([0.0, 0.02, 0.04])).map(|(note, at)| (at, on(0, note.0))),
        );
        let sides = in_stereo(
            &format!("midi-mode=absolute midi-width={width}"),
            &input,
            &cues,
        );
        for &(key, pan) in notes {
            let power = |side: usize| {
                10f64.powf(
                    partial_db(span(&sides[side], 0.45, 0.85), note_hz(key.into()), 0.1) / 10.0,
                )
            };
            assert!(
                (power(0) - (1.0 - pan)).abs() + (power(1) - (1.0 + pan)).abs() < 0.05,
                "{key}"
            );
        }
    }
}

#[test]
fn width_changes_nothing_in_mono_and_leaves_consonants_in_the_middle() {
    let (input, cues) = (
        [vowel(57.0, 0.0, 0.3), noise(3, 0.6)].concat(),
        held([60, 67]),
    );
    let input = scaled(&input, 0.3 / peak(&input));
    let [narrow, wide] = [0, 100]
        .map(|it| Rig::mono(&format!("midi-mode=absolute midi-width={it}")).play(&input, &cues));
    assert_same(&[wide], &[&narrow], "mono");
    for side in in_stereo("midi-mode=absolute midi-width=100", &input, &cues) {
        assert!(null_db(span(&side, 0.5, 0.85), span(&narrow, 0.5, 0.85)) < -30.0);
    }
}

#[test]
fn played_harmony_is_turned_down_only_where_it_would_pass_full_scale() {
    let voice = [low_speech(), sampled_vowel(55.0)].concat();
    let keys = held([48, 52, 55, 60, 64, 67]);
    let at = |settings: &str, level: f32| {
        let settings = format!("midi-mode=absolute formants=100 {settings}");
        in_stereo(&settings, &scaled(&voice, level / peak(&voice)), &keys).concat()
    };
    assert!(
        peak(&at("", 0.75)) > 2.0,
        "without the two controls, notes add up freely"
    );
    for settings in [
        "midi-lead=on",
        "midi-width=60 mix=40 gain=4",
        "midi-lead=on mode=live swarm=3",
    ] {
        let [hot, quiet, quieter] = [0.75, 0.1, 0.05].map(|level| at(settings, level));
        assert!(
            (0.85..1.0).contains(&peak(&hot)),
            "{settings}: {}",
            peak(&hot)
        );
        assert!(
            (relative_level_db(&quiet, &quieter) - 6.02).abs() < 0.05,
            "{settings}"
        );
    }
}

#[test]
fn a_tone_that_is_turned_down_stays_clean_and_bypass_stays_exact() {
    let input = sine(110.0, 1.6);
    let output = Rig::mono("midi-mode=relative midi-lead=on gain=20")
        .play(&input, &[(1.2, set("bypass=on"))]);
    assert_partial(span(&output, 0.2, 1.1), 110.0, 0.89, (1.0, 0.1), "held");
    assert!(partial_db(span(&output, 0.2, 1.1), 330.0, 0.89) < -70.0);
    assert!(peak(&output) < 1.0);
    assert_same(
        &[span(&output, 1.45, 1.55)],
        &[span(&input, 1.45, 1.55)],
        "bypass",
    );
}
