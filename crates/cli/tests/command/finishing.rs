//! `--loop`, `--normalize` and `--to-note`.

use crate::stretch::noise;
use crate::support::*;
use rustfft::num_complex::Complex;
use sinebank_test_support::measure::{level_db, tone_level_db, transposed};
use sinebank_test_support::signals::{scaled, sum};
use std::f64::consts::{PI, TAU};

/// Each has whole cycles in a second.
const CHORD_HZ: [f64; 4] = [131.0, 165.0, 196.0, 523.0];

/// The highest level, against the chord's, at any of some frequencies far from its notes.
fn click_db(samples: &[f32]) -> f64 {
    let windowed =
        |n: usize| f64::from(samples[n]) * (PI * n as f64 / samples.len() as f64).sin().powi(4);
    let amplitude = |hz: f64| {
        let turned = |n| Complex::from_polar(windowed(n), TAU * hz * n as f64 / 48e3);
        (0..samples.len()).map(turned).sum::<Complex<f64>>().norm()
    };
    let loudest = |from: u32, to: u32| {
        (from..to)
            .step_by(10)
            .map(|hz| amplitude(hz.into()))
            .fold(0.0, f64::max)
    };
    20.0 * (loudest(320, 460).max(loudest(800, 1200)) / loudest(100, 280)).log10()
}

#[test]
fn a_looped_chord_has_no_click_at_its_seam_and_no_dip_anywhere() {
    let dir = TestDir::new();
    let chord = scaled(&sum(CHORD_HZ.map(|hz| loud_sine(hz, 48_000))), 0.3);
    dir.write_wav("chord.wav", RATE_HZ, std::slice::from_ref(&chord));
    for (flags, samples) in [
        ("", 48_000),
        ("--stretch 1.3333", 63_998),
        ("--tempo 3:4", 36_000),
    ] {
        let out = dir.render("chord.wav", &format!("--loop --pitch 3 {flags}"));
        assert_eq!(out.channels[0].len(), samples);
        let twice = out.channels[0].repeat(2);
        let click = click_db(&twice[samples - 2048..samples + 2048]);
        assert!(click < -70.0, "{flags}: {click} dB");
        for window in twice.windows(9600).step_by(2400) {
            for hz in CHORD_HZ {
                let level = tone_level_db(window, transposed(hz, 3.0));
                assert_near(level as f32, tone_level_db(&chord[..9600], hz) as f32, 0.5);
            }
        }
    }
    let plain = dir.render("chord.wav", "--pitch 3").channels[0].repeat(2);
    assert!(click_db(&plain[48_000 - 2048..48_000 + 2048]) > -50.0);
}

#[test]
fn a_loop_begins_with_its_own_tail_and_repeats_its_automation() {
    let dir = TestDir::new();
    dir.write_wav(
        "late.wav",
        RATE_HZ,
        &[[vec![0.0; 24_000], loud_sine(440.0, 24_000)].concat()],
    );
    dir.write("moves.csv", "time,pitch\n0.75,0\n0.75,5\n");
    let out = dir.render("late.wav", "--loop --blur-time 500");
    assert!(level_db(out.between(0.05, 0.15)) > -25.0);
    let out = dir.render("late.wav", "--loop --automation moves.csv");
    assert_near(semitones(out.between(0.55, 0.7)), 0.0, 0.1);
    assert_near(semitones(out.between(0.8, 0.95)), 5.0, 0.1);
    for samples in [0, 1, 100] {
        dir.write_wav("tiny.wav", RATE_HZ, &[loud_sine(480.0, samples)]);
        let out = dir.render("tiny.wav", "--loop --stretch 2 --window 512");
        assert_eq!(out.channels[0].len(), 2 * samples);
    }
}

#[test]
fn normalize_sets_the_peak_of_all_channels_together() {
    let dir = TestDir::new();
    let tone = loud_sine(440.0, 40_000);
    dir.write_wav("pair.wav", RATE_HZ, &[scaled(&tone, 0.5), tone]);
    for (flags, expected) in [
        ("--normalize", 0.8913),
        ("--normalize -6 --gain -20", 0.5012),
        ("--normalize 0 --gain 12 --bits 24", 1.0),
    ] {
        let printed = dir.succeeds(&format!("render pair.wav out.wav --pitch 2 {flags}"));
        let out = dir.read_wav("out.wav");
        assert!(!printed.contains("lowered"));
        assert_near(peak(&out.channels[0]), expected / 2.0, 1e-4);
        assert_near(peak(&out.channels[1]), expected, 1e-4);
    }
    dir.write_wav("silence.wav", RATE_HZ, &[vec![0.0; 1000]]);
    assert_eq!(
        peak(&dir.render("silence.wav", "--normalize").channels[0]),
        0.0
    );
    dir.fails("render pair.wav out.wav --normalize 3", "-60 to 0 dBFS");
}

#[test]
fn to_note_moves_each_file_by_its_own_interval_and_names_those_with_no_pitch() {
    let dir = TestDir::new();
    let harmonics = |hz: f64| {
        scaled(
            &sum([1.0, 2.0, 3.0].map(|k| loud_sine(k * hz, 30_000))),
            0.3,
        )
    };
    dir.write_wav("low.wav", RATE_HZ, &[harmonics(101.0)]);
    dir.write_wav("hiss.wav", RATE_HZ, &[noise(1, 30_000)]);
    let args = "render low.wav hiss.wav tone.wav out/ --to-note A3";
    let run = dir.command(BINARY, args).output().unwrap();
    let printed = String::from_utf8_lossy(&run.stderr);
    assert!(
        printed.contains("hiss.wav: it has no one pitch") && printed.contains("-12.00 st"),
        "{printed}"
    );
    assert!(run.status.code() == Some(1) && !dir.path("out/hiss.wav").exists());
    assert_near(
        semitones(dir.read_wav("out/tone.wav").between(0.1, 0.9)),
        -12.0,
        0.02,
    );
    let low = tone_level_db(dir.read_wav("out/low.wav").between(0.1, 0.5), 660.0);
    assert_near(
        low as f32,
        tone_level_db(&harmonics(220.0), 660.0) as f32,
        0.5,
    );
}
