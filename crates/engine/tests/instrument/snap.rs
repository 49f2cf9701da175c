use sinebank_test_support::{measure::*, rig::*, signals::*};

/// Judges those of the first eight harmonics that lie over 12 Hz and 1 % from any other, and do not land on
/// another: the level of two in one place depends on their phases.
fn assert_chord_moves(settings: &str, from: &[f64], to: &[f64]) {
    let output = Setup::new(settings).mono(&chord(from, 1.6));
    let is_alone = |notes: &[f64], hz: f64, apart_hz: f64| {
        let harmonics = |&note: &f64| (1..=10).map(move |n| n as f64 * note_hz(note));
        let all = notes.iter().flat_map(harmonics);
        all.filter(|other| (other - hz).abs() <= apart_hz).count() == 1
    };
    let (sung, snapped, mut judged) = (from, to, 0);
    for (&from, &to) in sung.iter().zip(snapped) {
        for number in (1..=8).map(|number| number as f64) {
            if is_alone(
                sung,
                number * note_hz(from),
                (0.01 * number * note_hz(from)).max(12.0),
            ) && is_alone(snapped, number * note_hz(to), 3.0)
            {
                let case = format!("{settings}, harmonic {number} of {from}");
                assert_partial(
                    span(&output, 0.6, 1.5),
                    number * note_hz(to),
                    0.1 / number,
                    (3.0, 3.0),
                    &case,
                );
                judged += 1;
            }
        }
    }
    assert!(judged >= 12);
}

#[test]
fn c_major_becomes_c_minor() {
    for mode in MODES {
        for c in [48.0, 60.0, 72.0] {
            assert_chord_moves(
                &format!("{mode} scale=minor"),
                &[c, c + 4.0, c + 7.0],
                &[c, c + 3.0, c + 7.0],
            );
        }
    }
}

#[test]
fn each_note_of_a_mistuned_chord_moves_on_its_own() {
    assert_chord_moves(
        "key=D scale=major",
        &[57.3, 61.7, 66.4],
        &[57.0, 62.0, 66.0],
    );
    assert_chord_moves("scale=minor", &[52.0, 55.0, 60.0], &[51.0, 55.0, 60.0]);
}

#[test]
fn controls_set_where_a_note_goes() {
    let only_f = "scale=custom key=G scale-d=off scale-d-sharp=off scale-e=off scale-c-sharp=off";
    for (settings, from, to) in [
        ("scale=major", 61.0, 60.0),
        ("scale=major", 61.3, 62.0),
        ("scale=chromatic", 60.5, 60.0),
        ("scale=chromatic", 60.6, 61.0),
        ("scale=major snap=25", 60.8, 60.6),
        ("scale=major snap=0", 60.8, 60.8),
        ("scale=chromatic tuning=432", 69.0, 68.682),
        ("scale=minor-pentatonic key=A", 65.0, 64.0),
        ("scale=major voice1-pitch=4", 62.0, 65.0),
        ("scale=major voice1-pitch=4", 60.0, 64.0),
        (only_f, 63.0, 65.0),
    ] {
        let output = Setup::new(settings).mono(&chord(&[from], 0.8));
        assert_partial(
            span(&output, 0.3, 0.7),
            3.0 * note_hz(to),
            0.1 / 3.0,
            (1.0, 0.5),
            settings,
        );
    }
}

#[test]
fn a_note_that_wavers_round_the_middle_stays_down() {
    let output = Setup::new("scale=major snap-speed=0").mono(&vowel(61.0, 0.25, 1.5));
    assert_eq!(
        share_in_tune(span(&output, 0.3, 1.4), note_hz(60.0), 10.0),
        1.0
    );
}

#[test]
fn a_slow_snap_glides() {
    let output = Setup::new("scale=major snap-speed=1500").mono(&sine(note_hz(85.0), 3.0));
    for (time, note) in [(0.5, 84.37), (2.8, 84.0)] {
        assert_partial(
            span(&output, time - 0.02, time + 0.02),
            note_hz(note),
            0.25,
            (5.0, 0.5),
            "glide",
        );
    }
}

#[test]
fn a_note_without_its_fundamental_is_still_one_note() {
    let partials: Vec<_> = (3..=10).map(|number| (number, 0.05)).collect();
    let output = Setup::new("scale=major").mono(&harmonics(1.0, &partials, |_| note_hz(48.7)));
    for (number, amplitude) in partials {
        assert_partial(
            span(&output, 0.4, 0.9),
            number as f64 * note_hz(48.0),
            amplitude,
            (2.0, 0.5),
            "harmonic",
        );
    }
}

/// C3's fifth harmonic and E3's fourth lie 5 Hz apart, which no window parts.
#[test]
fn a_partial_that_two_notes_share_goes_both_ways() {
    let output = Setup::new("scale=minor").mono(&chord(&[48.0, 52.0], 1.6));
    for (note, number) in [(48.0, 5.0), (51.0, 4.0)] {
        let level_db = partial_db(
            span(&output, 0.5, 1.5),
            number * note_hz(note),
            0.1 / number,
        );
        assert!(level_db.abs() < 8.0, "{note}: {level_db:.1} dB");
    }
}

#[test]
fn no_string_of_a_recorded_guitar_ends_further_from_the_scale() {
    let input = recording("guit_em9");
    let mut rig = Setup::new("scale=chromatic")
        .at_rate(44_100)
        .channels(2)
        .rig();
    let output = rig.play_channels(&input, &[]);
    for string in [40.0, 59.0, 66.0, 67.0, 74.0] {
        // The measures count at 48 kHz.
        let hz = note_hz(string) * 48e3 / 44.1e3;
        let [before, after] = [&input[0], &output[0]].map(|sound| {
            let level = |cents: &i32| {
                partial_db(
                    span(sound, 1.5, 2.7),
                    hz * ratio(f64::from(*cents) / 100.0),
                    1.0,
                )
            };
            (-40..=40)
                .max_by(|a, b| level(a).total_cmp(&level(b)))
                .unwrap()
        });
        assert!(
            after.abs() <= before.abs(),
            "{string}: {before} to {after} cents"
        );
    }
}
