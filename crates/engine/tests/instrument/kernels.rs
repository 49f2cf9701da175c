//! Each built-in kernel does what its description says.

use sinebank_engine::kernels::{KernelChoice, KernelLibrary};
use sinebank_test_support::{measure::*, rig::*, signals::*};

const AMPLITUDE: f64 = 0.05;
const NEAR: (f64, f64) = (3.0, 0.5);

/// Left and right.
fn through(kernel: &str, settings: &str, input: &[f32]) -> Vec<Vec<f32>> {
    let kernel = KernelChoice::built_in(kernel).unwrap();
    Setup::new(settings)
        .mono_to_stereo()
        .rig_with_kernel(kernel)
        .play_channels(&[input], &[])
}

fn left(kernel: &str, settings: &str, input: &[f32]) -> Vec<f32> {
    through(kernel, settings, input).swap_remove(0)
}

fn tones(frequencies_hz: &[u32], seconds: f64) -> Vec<f32> {
    let partials = Vec::from_iter(frequencies_hz.iter().map(|&hz| (hz, AMPLITUDE)));
    harmonics(seconds, &partials, |_| 1.0)
}

/// Eight equal harmonics of 200 Hz.
fn buzz(seconds: f64) -> Vec<f32> {
    tones(&[200, 400, 600, 800, 1000, 1200, 1400, 1600], seconds)
}

fn steady(samples: &[f32]) -> &[f32] {
    span(samples, 0.4, 0.8)
}

fn around(samples: &[f32], seconds: f64) -> &[f32] {
    span(samples, seconds - 0.025, seconds + 0.025)
}

fn db(samples: &[f32], hz: f64) -> f64 {
    partial_db(samples, hz, AMPLITUDE)
}

/// The loudest partial's distance from `hz`.
fn semitones_from(hz: f64, samples: &[f32]) -> f64 {
    cents(frequency_hz(samples, RATE_HZ), hz) / 100.0
}

#[track_caller]
fn assert_within(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() < tolerance,
        "{found}, not {expected}"
    );
}

#[test]
fn tilt_slopes_about_one_kilohertz() {
    for (knob, slope_db) in [(0.0, -6.0), (0.5, 0.0), (1.0, 6.0)] {
        let out = left(
            "tilt",
            &format!("knob1={knob}"),
            &tones(&[500, 1000, 4000], 1.0),
        );
        for (hz, octaves) in [(500.0, -1.0), (1000.0, 0.0), (4000.0, 2.0)] {
            assert_within(db(steady(&out), hz), slope_db * octaves, 0.3);
        }
    }
}

#[test]
fn mirror_reflects_about_its_axis() {
    let out = left("mirror", "knob2=0", &tones(&[220, 550], 1.0));
    for hz in [880.0, 352.0] {
        assert_partial(steady(&out), hz, AMPLITUDE, NEAR, "mirror");
    }
}

#[test]
fn bell_stretches_and_damps_the_harmonics() {
    let out = left("bell", "knob2=0", &buzz(1.0));
    for harmonic in [1f64, 2.0, 3.0, 7.0] {
        assert_partial(
            steady(&out),
            200.0 * harmonic.powf(1.25),
            AMPLITUDE,
            NEAR,
            "bell",
        );
    }
    let out = left("bell", "knob1=0 knob2=1", &buzz(1.2));
    assert_within(db(around(&out, 1.0), 200.0), 0.0, 0.5);
    assert_within(db(around(&out, 1.0), 800.0), -12.0, 1.0);
}

#[test]
fn odd_and_even_keep_their_harmonics() {
    for (kernel, kept) in [("odd", 1), ("even", 0)] {
        let out = left(kernel, "", &buzz(1.0));
        for harmonic in 1..=8 {
            let expected_db = if harmonic % 2 == kept { 0.0 } else { -30.0 };
            assert_within(db(steady(&out), 200.0 * harmonic as f64), expected_db, 0.5);
        }
    }
}

#[test]
fn gate_drops_the_quiet_partial_and_flatten_brings_it_up() {
    // At −26 and −56 dB.
    let input = mix(&tones(&[500], 1.0), &tones(&[1700], 1.0), 0.0316);
    let out = left("gate", "", &input);
    assert_within(db(steady(&out), 500.0), 0.0, 0.1);
    assert!(db(steady(&out), 1700.0) < -70.0);
    let out = left("flatten", "knob1=0.4", &input);
    assert_within(db(steady(&out), 500.0), -1.6, 0.5);
    assert_within(db(steady(&out), 1700.0), -30.0 + 10.4, 0.5);
}

#[test]
fn sag_and_swell_go_by_each_partials_own_age() {
    let late = [silence(1.0), tones(&[1500], 1.0)].concat();
    let input = mix(&tones(&[500], 2.0), &late, 2.0);
    let sunk = |age: f64| -3.0 * (1.0 - (-age / 0.566).exp());
    let out = left("sag", "", &input);
    assert_within(semitones_from(500.0, around(&out, 0.8)), sunk(0.8), 0.15);
    assert_within(semitones_from(1500.0, around(&out, 1.2)), sunk(0.2), 0.15);
    let out = left("swell", "", &input);
    assert_within(db(around(&out, 1.08), 500.0), 0.0, 0.5);
    assert!(db(around(&out, 1.08), 1500.0) < -6.0);
    assert_within(db(around(&out, 1.5), 1500.0), 6.0, 0.5);
}

#[test]
fn fan_and_orbit_pan_each_partial_by_itself() {
    let balance = |out: &[Vec<f32>], seconds: f64, hz: f64| {
        db(around(&out[1], seconds), hz) - db(around(&out[0], seconds), hz)
    };
    let out = through("fan", "", &tones(&[130, 440, 1500], 1.0));
    assert!(balance(&out, 0.5, 130.0) < -10.0 && balance(&out, 0.5, 1500.0) > 10.0);
    assert_within(balance(&out, 0.5, 440.0), 0.0, 0.2);

    // One turn a second, and these two are half a turn apart.
    let out = through("orbit", "knob2=1", &tones(&[380, 624], 1.5));
    assert!(balance(&out, 0.25, 380.0) > 10.0 && balance(&out, 0.25, 624.0) < -10.0);
    assert!(balance(&out, 0.75, 380.0) < -10.0 && balance(&out, 0.75, 624.0) > 10.0);
}

#[test]
fn barberpoles_notches_climb() {
    let out = left("barberpole", "", &tones(&[512, 609, 724], 1.3));
    for (hz, seconds) in [(609.0, 0.5), (724.0, 1.0)] {
        assert!(db(around(&out, seconds), hz) < -20.0 && db(around(&out, seconds), 512.0) > -1.0);
    }
}

#[test]
fn arpeggio_picks_a_harmonic_each_sixteenth() {
    let out = left("arpeggio", "", &buzz(2.1));
    for (step, harmonic) in (8..).zip([2, 3, 4, 5, 6, 8, 6, 4]) {
        let semitones = semitones_from(
            200.0 * harmonic as f64,
            around(&out, 0.125 * step as f64 + 0.04),
        );
        assert_within(semitones, 0.0, 0.2);
    }
}

#[test]
fn drone_and_chime_pull_partials_onto_their_grids() {
    for (kernel, pulled_hz) in [
        ("drone", [330.0, 880.0]),
        ("chime", [note_hz(64.0), note_hz(81.0)]),
    ] {
        let out = left(kernel, "", &tones(&[347, 915], 1.0));
        for hz in pulled_hz {
            assert_partial(steady(&out), hz, AMPLITUDE, NEAR, kernel);
        }
    }
}

#[test]
fn sway_moves_partials_apart_and_within_its_depth() {
    let path = |hz: u32| {
        let out = left("sway", "knob1=1", &tones(&[hz], 3.0));
        Vec::from_iter(
            (4..28).map(|n| semitones_from(hz as f64, around(&out, 0.1 * n as f64)) as f32),
        )
    };
    let (low, high) = (path(500), path(1500));
    assert!((1.0..2.05).contains(&peak(&low)) && (1.0..2.05).contains(&peak(&high)));
    assert!(correlation(&low, &high).abs() < 0.7);
}

#[test]
fn sparkle_flashes_the_treble_up_by_octaves_and_leaves_the_bass() {
    let out = through("sparkle", "", &tones(&[150, 700], 4.0));
    let mono = mix(&out[0], &out[1], 1.0);
    let moments = || (5..75).map(|n| around(&mono, 0.05 * n as f64));
    assert!(moments().all(|it| (db(it, 150.0) - 6.0).abs() < 0.5));
    for hz in [700.0, 1400.0, 2800.0] {
        let heard = moments().filter(|it| db(it, hz) > -3.0).count();
        assert!((2..55).contains(&heard), "{hz} Hz: {heard}");
    }
}

#[test]
fn shepard_rises_at_a_steady_level_and_gets_nowhere() {
    let settings = "knob1=1 swarm=4 swarm-detune=0 swarm-time=0 swarm-timbre=0 swarm-width=0";
    let out = left("shepard", settings, &tones(&[800], 3.0));
    for step in 5..28 {
        let (seconds, sound) = (0.1 * step as f64, around(&out, 0.1 * step as f64));
        let semitones = semitones_from(800.0, sound);
        assert!(semitones.abs() < 6.5, "{seconds} s: {semitones}");
        assert_within(
            (semitones - 12.0 * seconds + 6.0).rem_euclid(12.0),
            6.0,
            0.2,
        );
        assert!((level_db(sound) - level_db(&tones(&[800], 0.1))).abs() < 1.0);
    }
}

#[test]
fn converge_goes_from_a_cluster_to_a_chord() {
    for (knob, third) in [(0, 3.0), (1, 4.0)] {
        let settings = format!(
            "knob1=0 knob3={knob} swarm=8 swarm-detune=0 swarm-time=0 swarm-timbre=0 swarm-width=0"
        );
        let out = left("converge", &settings, &tones(&[440], 2.0));
        let chord = [-12.0, -5.0, 0.0, third, 7.0, 12.0, 12.0 + third, 19.0];
        let heard = |from: f64| {
            let is_heard =
                |note: &&f64| db(span(&out, from, from + 0.4), note_hz(69.0 + **note)) > -11.0;
            chord.iter().filter(is_heard).count()
        };
        assert!(heard(0.1) <= 2);
        assert_eq!(heard(1.35), 8);
    }
}

#[test]
fn pulse_strikes_a_note_again_in_time_from_its_own_start() {
    let input = [silence(0.3), tones(&[500], 1.5)].concat();
    let out = left("pulse", "knob1=0 knob2=1", &input);
    for start in [0.3, 0.8, 1.3] {
        let [early, late] = [0.1, 0.35].map(|after| db(around(&out, start + after), 500.0));
        assert_within(early - late, 15.0, 2.0);
    }
}

#[test]
fn each_changes_real_recordings_and_keeps_a_fair_level() {
    for name in ["guit_em9", "loop_amen"] {
        let input = &recording(name)[0][..60_000];
        for entry in KernelLibrary::in_folder("none").list() {
            let out = through(&entry.name, "knob1=0.6", input);
            let case = format!("{} on {name}", entry.name);
            let change_db = level_db(&out.concat()) - level_db(input);
            assert!((-15.0..4.0).contains(&change_db), "{case}: {change_db} dB");
            assert!(peak(&out.concat()) < 3.0 * peak(input), "{case}");
            // These two pass whatever has no pitch.
            let may_pass = ["odd", "even"].contains(&entry.name.as_str());
            let residue_db = level_db(&mix(&out[0], input, -1.0)) - level_db(input);
            assert!(may_pass || residue_db > -30.0, "{case}: {residue_db} dB");
        }
    }
}

#[test]
fn whatever_a_kernel_returns_a_partial_gains_24_db_at_most() {
    let input = tones(&[500], 0.6);
    for field in ["hz", "gain", "pan"] {
        for value in [
            "NAN",
            "INFINITY",
            "-1e30f",
            "1e30f",
            "0",
            "exp(200 * noise(99 * p->seconds))",
        ] {
            let source = format!("void k(Partial *p) {{ p->{field} = {value}; }}");
            let kernel = KernelChoice::from_source(&source, "k").unwrap();
            let out = Setup::new("")
                .mono_to_stereo()
                .rig_with_kernel(kernel)
                .play_channels(&[&input], &[]);
            let gain =
                peak(span(&out[0], 0.1, 0.5)).max(peak(span(&out[1], 0.1, 0.5))) / AMPLITUDE as f32;
            assert!(
                out.concat().iter().all(|sample| sample.is_finite()),
                "{source}"
            );
            if field == "gain" && value == "1e30f" {
                assert!(gain > 15.0, "the kernel is not heard: {gain}");
            }
            assert!(
                gain < if field == "gain" { 15.9 } else { 1.5 },
                "{source}: {gain}"
            );
        }
    }
}

#[test]
fn formants_add_at_most_six_decibels_under_any_kernel() {
    let cymbal = recording("drum_cymbal_open")[0][..20_000].to_vec();
    for (kernel, settings) in [
        ("mirror", "pitch=48 formants=100"),
        ("tilt", "formant-shift=12 knob1=1"),
        ("flatten", "pitch=-24 formants=100 knob1=1 knob2=1"),
    ] {
        let gain = peak(&left(kernel, settings, &cymbal)) / peak(&cymbal);
        assert!(gain < 2.0, "{kernel}: {gain}");
    }
}

#[test]
fn the_editor_is_told_the_pitch_that_a_kernel_plays() {
    let input = harmonics(0.6, &[(1, 0.2), (2, 0.1), (3, 0.05)], |_| 220.0);
    for (body, settings, expected) in [
        ("p->hz *= 2.0f;", "pitch=2", Some(71.0)),
        (
            "p->hz = 440.0f * 440.0f / p->hz;",
            "pitch=2 scale=major",
            Some(79.0),
        ),
        (
            "p->hz *= 1.0f + p->voice;",
            "voice1-on=off voice2-on=on",
            Some(69.0),
        ),
        ("if (p->hz > 300.0f) p->hz *= 1.01f;", "swarm=3", Some(57.0)),
        ("p->hz = -1.0f;", "", None),
    ] {
        let source = format!("void k(Partial *p) {{ {body} }}");
        let kernel = KernelChoice::from_source(&source, "").unwrap();
        let mut rig = Setup::new(settings).rig_with_kernel(kernel);
        let watch = rig.links.display.watch();
        rig.play(&input, &[]);
        let reading = watch.take_pitches().nth(60).unwrap().reading;
        let voice = reading.voices.into_iter().flatten().next();
        let pitch = voice.map(|voice| (10.0 * voice.output).round() / 10.0);
        assert_eq!(pitch, expected, "{body}");
        assert!(voice.is_none_or(|voice| voice.target.is_none()), "{body}");
    }
}
