use sinebank_engine::{FrozenLink, FrozenSpectrum};
use sinebank_test_support::{measure::*, rig::*, signals::*};

const FREEZE_AT: f64 = 0.6;

fn freeze() -> (f64, Cue) {
    (FREEZE_AT, set("freeze=on"))
}

/// Freezes a 440 Hz sine, and returns what a project would save.
fn saved_sine() -> String {
    let link = FrozenLink::default();
    Setup::new("")
        .rig_with_frozen(&link)
        .play(&sine(440.0, 0.8), &[freeze()]);
    serde_json::to_string(&link.save()).unwrap()
}

#[test]
fn a_tone_holds_for_a_minute() {
    for (mode, hz) in MODES.into_iter().zip([440.0, 110.0, 3001.0]) {
        let output = Rig::mono(mode).play(&[sine(hz, 0.8), silence(60.0)].concat(), &[freeze()]);
        for start in [0.4, 0.8, 30.0, 60.2] {
            assert_partial(
                span(&output, start, start + 0.5),
                hz,
                0.25,
                (1.0, 0.5),
                mode,
            );
        }
        let late = span(&output, 59.0, 60.0);
        assert!(
            (level_db(late) - level_db(&sine(hz, 1.0))).abs() < 0.5,
            "{mode}"
        );
    }
}

#[test]
fn noise_holds_its_level_and_image_and_does_not_repeat() {
    let padded = |seed| [noise(seed, 0.8), silence(2.2)].concat();
    for mode in MODES {
        for (right_seed, likeness) in [(1, 1.0), (2, 0.0)] {
            let mut rig = Setup::new(mode).channels(2).rig();
            let sides = rig.play_channels(&[&padded(1), &padded(right_seed)], &[freeze()]);
            let (left, right) = (span(&sides[0], 1.0, 3.0), span(&sides[1], 1.0, 3.0));
            let change_db = level_db(left) - level_db(&noise(1, 1.0));
            assert!(change_db.abs() < 1.0, "{mode}: {change_db}");
            let found = correlation(left, right);
            assert!((found - likeness).abs() < 0.15, "{mode}: {found}");
            for lag in [rig.shifter.hop_samples(), 3000, 4096, 6000] {
                assert!(
                    correlation(left, &left[lag..]).abs() < 0.15,
                    "{mode}: {lag}"
                );
            }
        }
    }
}

#[test]
fn pitch_notes_and_scale_play_the_frozen_sound() {
    let input = [chord(&[57.4], 0.8), noise(1, 1.0)].concat();
    for (settings, note) in [
        ("pitch=5", 62.4),
        ("midi-mode=relative", 64.4),
        ("midi-mode=absolute", 67.0),
        ("scale=major", 57.0),
    ] {
        let output =
            Rig::mono("").play(&input, &[(0.0, on(0, 67)), freeze(), (1.0, set(settings))]);
        assert_partial(
            span(&output, 1.2, 1.8),
            2.0 * note_hz(note),
            0.05,
            (1.0, 0.5),
            settings,
        );
    }
}

#[test]
fn a_freeze_over_silence_or_room_noise_catches_the_first_sound_and_lets_go() {
    for (mode, room_gain) in MODES
        .into_iter()
        .flat_map(|mode| [(mode, 0.0), (mode, 0.02)])
    {
        let room = scaled(&noise(1, 0.3), room_gain);
        let input = [room, sine(440.0, 0.5), sine(700.0, 1.2)].concat();
        let output =
            Rig::mono(&format!("{mode} freeze=on")).play(&input, &[(1.4, set("freeze=off"))]);
        assert_partial(span(&output, 0.9, 1.3), 440.0, 0.25, (1.0, 0.5), mode);
        assert_partial(span(&output, 1.5, 1.9), 700.0, 0.25, (1.0, 0.5), mode);
    }
}

#[test]
fn a_saved_freeze_survives_loading_resets_and_another_format() {
    let link = FrozenLink::default();
    link.restore(serde_json::from_str(&saved_sine()).unwrap());
    for mode in MODES {
        let setup = Setup::new(&format!("{mode} freeze=on")).at_rate(RATE / 2);
        let mut rig = setup.channels(2).rig_with_frozen(&link);
        let first = rig.play_channels(&[&noise(1, 0.5)], &[]);
        // At half the rate, the measure reads an octave high.
        assert_partial(span(&first[1], 0.1, 0.5), 880.0, 0.25, (1.0, 0.5), mode);
        rig.shifter.reset();
        assert!(rig.play_channels(&[&silence(0.5)], &[]) == first, "{mode}");
        assert_eq!(rig.shifter.tail_samples(), None);
    }
}

#[test]
fn a_freeze_loaded_while_playing_is_kept_until_it_is_switched_off() {
    let link = FrozenLink::default();
    let mut rig = Setup::new("blur-time=300").rig_with_frozen(&link);
    rig.play(&sine(700.0, 0.5), &[]);
    link.restore(serde_json::from_str(&saved_sine()).unwrap());
    let output = rig.play(&sine(700.0, 0.6), &[(0.0, set("freeze=on"))]);
    assert_partial(span(&output, 0.1, 0.6), 440.0, 0.25, (1.0, 0.5), "loaded");
    assert!(link.save().is_some());
    rig.play(&silence(0.1), &[(0.0, set("freeze=off"))]);
    assert_eq!(link.save(), None);
}

#[test]
fn the_first_saved_format_opens_and_damaged_ones_count_as_none() {
    let open = |json: &str| {
        let link = FrozenLink::default();
        link.restore(Some(serde_json::from_str::<FrozenSpectrum>(json).unwrap()));
        Setup::new("freeze=on")
            .rig_with_frozen(&link)
            .play(&silence(0.5), &[])
    };
    let output = open(r#"{"channels":2,"partials":[440,0.3,0.4,0,0.1],"noise":[0,0,0,0]}"#);
    assert_partial(span(&output, 0.1, 0.5), 440.0, 0.5, (0.1, 0.1), "version 1");
    for damaged in [
        r#"{"channels":0,"partials":[],"noise":[1]}"#,
        r#"{"channels":99,"partials":[],"noise":[]}"#,
        r#"{"channels":1,"partials":[440,1],"noise":[]}"#,
        r#"{"channels":1,"partials":[440,1e30,0],"noise":[]}"#,
        r#"{"channels":1,"partials":[-440,1,0,1e9,1,0],"noise":[-1]}"#,
    ] {
        assert!(is_silent(&open(damaged)), "{damaged}");
    }
}

/// As when playback stops in a frozen passage, and a bounce starts from the top.
#[test]
fn a_take_that_starts_with_freeze_off_has_nothing_of_the_last_frozen_sound() {
    for mode in MODES {
        let settings = format!("{mode} blur-time=300");
        let mut rig = Rig::mono(&settings);
        let take = sine(700.0, 0.5);
        rig.play(&sine(440.0, 0.8), &[freeze()]);
        rig.shifter.reset();
        let again = rig.play(&take, &[(0.0, set("freeze=off"))]);
        assert!(again == Setup::new(&settings).mono(&take), "{mode}");
    }
}

#[test]
fn the_room_gives_way_whenever_the_sound_begins() {
    for (mode, room_db) in [(STUDIO, -50.0), (STUDIO, -36.0), (LIVE, -36.0)] {
        for room_seconds in [0.1, 0.14, 0.17, 0.2, 0.25] {
            let room = noise(1, room_seconds);
            let room = scaled(&room, 10f32.powf((room_db - level_db(&room)) / 20.0));
            let input = [room, sine(440.0, 0.5), silence(0.3)].concat();
            let output = Setup::new(&format!("{mode} freeze=on")).mono(&input);
            let held = span(&output, room_seconds + 0.6, room_seconds + 0.8);
            assert_partial(
                held,
                440.0,
                0.25,
                (2.0, 3.0),
                &format!("{mode}, {room_seconds}"),
            );
        }
    }
}
