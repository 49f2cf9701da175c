//! `--stretch`, `--tempo`, `--duration`, and a `stretch` column.

use crate::support::*;
use realfft::RealFftPlanner;
use sinebank_test_support::measure::{
    energy, error_db, level_db, loudest_index, tone_level_db, transposed,
};

use sinebank_test_support::signals::{scaled, sum};
use std::f64::consts::TAU;

pub fn noise(seed: u64, samples: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..samples).map(|_| 0.4 * (random.f32() - 0.5)).collect()
}

#[test]
fn the_length_is_exact_and_the_pitch_and_level_stay() {
    let dir = TestDir::new();
    dir.write_wav("odd.wav", RATE_HZ, &[loud_sine(440.0, 24_001)]);
    for (flags, samples) in [
        ("--stretch 1/8", 3000),
        ("--stretch 80% --mode live", 19_201),
        ("--stretch 1,5x --mode classic", 36_002),
        ("--tempo 120:96", 30_001),
        ("--duration 3.5s", 168_000),
        ("--duration 0:00.25 --window 512", 12_000),
        ("--stretch 2 --bypass --pitch 5", 48_002),
    ] {
        let out = &dir.render("odd.wav", flags).channels[0];
        assert_eq!(out.len(), samples, "{flags}");
        let middle = &out[samples / 4..samples * 3 / 4];
        assert!(semitones(middle).abs() < 0.01, "{flags}");
        assert!(
            (peak(middle) - 0.5).abs() < 0.03,
            "{flags}: {}",
            peak(middle)
        );
    }
    for (input, flags, samples) in [(0, "", 0), (1, "", 100), (700, "--mix 50", 70_000)] {
        dir.write_wav("short.wav", RATE_HZ, &[loud_sine(440.0, input)]);
        let out = dir.render("short.wav", &format!("--stretch 100 {flags}"));
        assert_eq!(out.channels[0].len(), samples);
    }
}

#[test]
fn a_stretch_of_one_changes_no_sample() {
    let dir = TestDir::new();
    let plain = dir.render("tone.wav", "--pitch 3").channels;
    for flags in ["--stretch 1", "--tempo 90:90", "--duration 1"] {
        assert!(
            dir.render("tone.wav", &format!("--pitch 3 {flags}"))
                .channels
                == plain
        );
    }
}

#[test]
fn a_click_lands_once_where_it_should_and_is_not_stretched() {
    let dir = TestDir::new();
    let (mut clicks, starts) = (vec![0.0; 48_000], [0, 12_345, 24_000, 40_001]);
    let click = Vec::from_iter((0..96).map(|n| 0.8 * (-0.05 * n as f32).exp() * (n as f32).cos()));
    for start in starts {
        clicks[start..][..click.len()].copy_from_slice(&click);
    }
    dir.write_wav("clicks.wav", RATE_HZ, &[clicks]);
    for stretch in [0.125, 0.5, 0.8, 1.25, 2.0, 8.0] {
        let mut out = dir
            .render("clicks.wav", &format!("--stretch {stretch}"))
            .channels
            .remove(0);
        for start in starts.map(|start| (start as f64 * stretch) as usize) {
            // An onset is placed to the nearest 8 samples of the input.
            let reach = 8 * (1 + stretch as usize);
            let from = start.saturating_sub(reach);
            let at = from + loudest_index(&out[from..start + reach]);
            let found = &mut out[at..][..click.len()];
            let error = error_db(&[&found], &[&click]);
            assert!(error < -20.0, "{stretch} at {start}: {error} dB");
            found.fill(0.0);
        }
        let rest_db = 10.0 * (energy(&out) / energy(&click) / 4.0).log10();
        assert!(rest_db < -30.0, "{stretch}: {rest_db} dB");
    }
}

/// The variance of the power across frequency, over a third of a second, against its mean squared.
fn unevenness(samples: &[f32]) -> f32 {
    let fft = RealFftPlanner::<f32>::new().plan_fft_forward(4096);
    let mut power = vec![0.0; 1500];
    for frame in samples.windows(4096).step_by(1024).take(16) {
        let hann = |n: usize| (std::f32::consts::PI * n as f32 / 4096.0).sin().powi(2);
        let mut frame = Vec::from_iter(frame.iter().enumerate().map(|(n, it)| it * hann(n)));
        let mut bins = fft.make_output_vec();
        fft.process(&mut frame, &mut bins).unwrap();
        (power.iter_mut().zip(&bins[20..])).for_each(|(sum, bin)| *sum += bin.norm_sqr());
    }
    let mean = power.iter().sum::<f32>() / 1500.0;
    power
        .iter()
        .map(|it| (it / mean - 1.0).powi(2))
        .sum::<f32>()
        / 1500.0
}

#[test]
fn noise_stays_noise_at_eight_times_and_a_tone_in_it_stays_a_tone() {
    let dir = TestDir::new();
    let hiss = noise(1, 24_000);
    let both = Vec::from_iter(
        hiss.iter()
            .zip(loud_sine(100.0, 24_000))
            .map(|(a, b)| a + b),
    );
    dir.write_wav("hiss.wav", RATE_HZ, &[both, noise(2, 24_000)]);
    let out = dir.render("hiss.wav", "--stretch 8");
    let (left, right) = (
        &out.channels[0][48_000..],
        &out.channels[1][48_000..144_000],
    );
    let ratio = unevenness(right) / unevenness(&hiss);
    assert!((0.7..1.4).contains(&ratio), "{ratio}");
    assert_near(level_db(right), level_db(&hiss), 0.5);
    assert_near(
        tone_level_db(&left[..48_000], 100.0) as f32,
        tone_level_db(&loud_sine(100.0, 48_000), 100.0) as f32,
        0.5,
    );
}

#[test]
fn other_controls_work_with_it_and_the_dry_sound_is_stretched_too() {
    let dir = TestDir::new();
    let level = |flags: &str, semitones: f64| {
        let out = dir.render("tone.wav", flags);
        let middle = out.channels[0].len() / 2;
        tone_level_db(
            &out.channels[0][middle - 8000..middle + 8000],
            transposed(440.0, semitones),
        )
    };
    for (flags, sounding) in [
        ("--pitch 7 --mix 50", &[0.0, 7.0][..]),
        ("--voice2-pitch 4 --stereo", &[0.0, 4.0]),
        ("--pitch 1.3 --scale chromatic", &[1.0]),
        ("--pitch -3 --blur-time 100 --no-tail", &[-3.0]),
    ] {
        for &semitones in sounding {
            let stretched = level(&format!("{flags} --stretch 1.7"), semitones);
            assert_near(stretched as f32, level(flags, semitones) as f32, 0.5);
        }
    }
}

#[test]
fn automation_and_notes_keep_the_inputs_time() {
    let dir = TestDir::new();
    dir.write("moves.csv", "time,pitch\n0.5,0\n0.5,12\n");
    // The fifth above the root, from 0.5 s on.
    dir.write(
        "g.mid",
        b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk\0\0\0\x08\x60\x90\x43\x7F\0\xFF\x2F\0",
    );
    let out = dir.render("tone.wav", "--stretch 3 --automation moves.csv");
    assert_near(semitones(out.between(1.3, 1.48)), 0.0, 0.05);
    assert_near(semitones(out.between(1.52, 1.7)), 12.0, 0.05);
    let out = dir.render("tone.wav", "--stretch 3 --midi g.mid");
    assert!(peak(out.between(0.0, 1.48)) < 1e-4);
    assert_near(semitones(out.between(1.53, 1.7)), 7.0, 0.05);
}

#[test]
fn a_stretch_column_and_pitch_make_a_tape_stop() {
    let dir = TestDir::new();
    dir.write("stop.csv", "time,stretch (%),pitch\n0.5,100,0\n1,400,-24\n");
    let out = dir.render("tone.wav", "--automation stop.csv --stretch 7");
    assert_eq!(out.channels[0].len(), 24_000 + 60_000);
    // Half way down the ramp, the stretch has averaged 1.75 for a quarter of a second.
    assert_near(semitones(out.between(0.9175, 0.9575)), -12.0, 0.2);
    dir.fails(
        "render tone.wav out.wav --automation stop.csv --duration 2",
        "--duration",
    );
}

#[test]
fn a_stretch_past_the_limits_is_refused() {
    let dir = TestDir::new();
    dir.write("far.csv", "time,stretch\n0,1\n1,101\n");
    for (flags, cause) in [
        ("--stretch 0.1", "1/8 to 100"),
        ("--stretch -2", "1/8 to 100"),
        ("--stretch nan", "1/8 to 100"),
        ("--stretch 1,500", "not a stretch"),
        ("--tempo 120", "two tempos"),
        ("--tempo 120:0", "1/8 to 100"),
        ("--duration 101", "cannot last 101 s"),
        ("--duration 0", "expected a length"),
        ("--stretch 2 --tempo 1:2", "cannot be used with"),
        ("--automation far.csv", "line 3"),
    ] {
        dir.fails(&format!("render tone.wav out.wav {flags}"), cause);
    }
}

#[test]
fn a_voice_with_vibrato_keeps_its_pulse() {
    let dir = TestDir::new();
    // Forty harmonics in phase, which grow out of hiss so that no onset lines them up.
    let voice = noise(1, 48_000).into_iter().enumerate().map(|(n, hiss)| {
        let seconds = n as f64 / 48e3;
        let turns = 140.0 * seconds + 0.1 * (TAU * 5.0 * seconds).sin();
        let wave: f64 = (1..=40).map(|k| (TAU * f64::from(k) * turns).cos()).sum();
        let share = (seconds / 0.3).min(1.0).powi(2);
        (0.01 * wave * share) as f32 + 0.2 * hiss * (1.0 - share) as f32
    });
    let voice = Vec::from_iter(voice);
    dir.write_wav("voice.wav", RATE_HZ, std::slice::from_ref(&voice));
    let crest_db = |samples: &[f32]| {
        let late = &samples[samples.len() * 6 / 10..samples.len() * 9 / 10];
        20.0 * peak(late).log10() - level_db(late)
    };
    for stretch in [0.5, 0.8, 2.0, 5.0] {
        let out = dir.render("voice.wav", &format!("--stretch {stretch}"));
        assert_near(crest_db(&out.channels[0]), crest_db(&voice), 1.5);
    }
}

#[test]
fn the_breath_of_a_voice_does_not_take_on_its_pitch() {
    let dir = TestDir::new();
    let note = sum([400.0, 800.0, 1200.0].map(|hz| scaled(&loud_sine(hz, 48_000), 0.4)));
    let breath = scaled(&noise(1, 48_000), 0.03);
    dir.write_wav("voice.wav", RATE_HZ, &[sum([note, breath])]);
    let out = dir.render("voice.wav", "--stretch 2");
    let power = |offset_hz: f64| {
        let windows = out.between(0.5, 1.5).chunks_exact(2400);
        let levels = windows.flat_map(|window| {
            (8..24).map(move |number| tone_level_db(window, 400.0 * f64::from(number) + offset_hz))
        });
        levels.map(|db| 10f64.powf(db / 10.0)).sum::<f64>()
    };
    let comb_db = 10.0 * (power(0.0) / power(200.0)).log10();
    assert!(comb_db.abs() < 3.0, "{comb_db} dB");
}
