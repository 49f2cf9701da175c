use sinebank_test_support::{measure::*, rig::*, signals::*};

fn widened(settings: &str, input: &[f32]) -> Vec<Vec<f32>> {
    Setup::new(settings)
        .mono_to_stereo()
        .rig()
        .play_channels(&[input], &[])
}

#[test]
fn eight_voices_give_eight_partials() {
    let voices = [
        (-12, 0),
        (-5, -3),
        (0, -6),
        (4, 2),
        (7, -12),
        (12, 0),
        (19, -20),
        (31, -1),
    ];
    let settings = (voices.iter().zip(1..)).map(|((pitch, gain), n)| {
        format!("voice{n}-on=on voice{n}-pitch={pitch} voice{n}-gain={gain} ")
    });
    let settings: String = settings.collect();
    for (mode, db) in MODES.into_iter().zip([0.5, 0.5, 3.0]) {
        let output = Setup::new(&format!("{mode} pitch=2 {settings}")).mono(&sine(440.0, 1.5));
        for (pitch, gain) in voices {
            let amplitude = 0.25 * 10f64.powf(gain as f64 / 20.0);
            assert_partial(
                span(&output, 0.6, 1.4),
                note_hz(71.0 + pitch as f64),
                amplitude,
                (1.0, db),
                mode,
            );
        }
    }
}

#[test]
fn pan_keeps_the_power() {
    let input = sine(440.0, 0.5);
    let [left, right] = &widened("voice1-pan=-100", &input)[..] else {
        panic!()
    };
    assert_partial(
        span(left, 0.1, 0.4),
        440.0,
        0.25 * 2f64.sqrt(),
        (1.0, 0.05),
        "left",
    );
    assert!(level_db(right) < -120.0);
    let mono = Setup::new("voice1-pan=100").mono(&input);
    assert_partial(
        span(&mono, 0.1, 0.4),
        440.0,
        0.25,
        (1.0, 0.05),
        "one channel",
    );
}

#[test]
fn detune_doubles_a_mono_track() {
    let settings = "detune=12 voice1-pan=-100 voice2-on=on voice2-pan=100";
    for (side, note) in widened(settings, &sine(440.0, 1.0))
        .iter()
        .zip([68.88, 69.12])
    {
        assert_partial(
            span(side, 0.3, 0.9),
            note_hz(note),
            0.354,
            (1.0, 0.5),
            "detuned",
        );
    }
    for input in [vowel(57.0, 0.3, 2.0), drums(2.0)] {
        let sides = widened(settings, &input);
        assert!(
            sides
                .iter()
                .all(|side| level_db(side) > level_db(&input) - 6.0)
        );
        assert!(correlation(&sides[0], &sides[1]).abs() < 0.4);
    }
}

#[test]
fn detuned_voices_do_not_pile_up_at_onsets() {
    let all: String = (2..=8).map(|n| format!("voice{n}-on=on ")).collect();
    let input = drums(2.0);
    let output = Setup::new(&format!("{all} detune=10")).mono(&input);
    let rise_db = level_db(&output) - level_db(&input);
    assert!((rise_db - 9.0).abs() < 3.0, "{rise_db}");
}

#[test]
fn shift_hz_moves_every_partial_alike_and_ahead_of_the_voices() {
    let input = harmonics(1.0, &[(1, 0.1), (2, 0.1), (5, 0.1)], |_| 200.0);
    for (mode, db) in MODES.into_iter().zip([0.5, 0.5, 3.0]) {
        let output = Setup::new(&format!("{mode} shift-hz=70 pitch=12")).mono(&input);
        for hz in [540.0, 940.0, 2140.0] {
            assert_partial(span(&output, 0.5, 0.9), hz, 0.1, (1.0, db), mode);
        }
    }
    let output = Setup::new("shift-hz=-330").mono(&input);
    assert_partial(span(&output, 0.3, 0.9), 70.0, 0.1, (5.0, 0.5), "down");
    assert!(
        partial_db(span(&output, 0.3, 0.9), 130.0, 0.1) < -50.0,
        "it turned round at 0 Hz"
    );
}

#[test]
fn bins_keeps_the_lowest_or_the_loudest_partials() {
    let input = harmonics(0.8, &[(1, 0.05), (10, 0.2)], |_| 300.0);
    for (settings, kept_hz, amplitude, lost_hz) in [
        ("keep=lowest bins=100", 300.0, 0.05, 3000.0),
        ("keep=loudest bins=1", 3000.0, 0.2, 300.0),
    ] {
        let output = Setup::new(settings).mono(&input);
        let steady = span(&output, 0.3, 0.6);
        assert_partial(steady, kept_hz, amplitude, (1.0, 0.5), settings);
        assert!(partial_db(steady, lost_hz, 0.05) < -40.0, "{settings}");
    }
}
