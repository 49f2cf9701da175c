//! A sampler's loop stays seamless.

use crate::support::*;
use sinebank_test_support::measure::{frequency_hz, level_db, transposed};
use sinebank_test_support::signals::{scaled, sum};
use std::ops::Range;

/// One second of 200 Hz with a few harmonics, of which any 240 samples loop.
fn write_sample(dir: &TestDir, looped: Range<u32>, direction: u32) {
    let harmonic = |k: f32| scaled(&loud_sine(200.0 * f64::from(k), 48_000), 0.5 / k);
    dir.write_wav(
        "in.wav",
        RATE_HZ,
        &[sum([1.0, 2.0, 3.0, 5.0].map(harmonic))],
    );
    let header = [60, 0, 0, 20_833, 55, 0, 0, 0, 1, 0];
    let record = [0, direction, looped.start, looped.end - 1, 0, 0];
    let mut bytes = [dir.read("in.wav"), b"smpl".to_vec()].concat();
    bytes.extend(header.iter().chain(&record).flat_map(|it| it.to_le_bytes()));
    let form_bytes = bytes.len() as u32 - 8;
    bytes[4..8].copy_from_slice(&form_bytes.to_le_bytes());
    dir.write("in.wav", bytes);
}

fn read_sample(dir: &TestDir) -> (Vec<f32>, Range<usize>) {
    let bytes = dir.read("out.wav");
    let chunk = bytes.windows(4).rposition(|it| it == b"smpl").unwrap();
    let word = |at| u32::from_le_bytes(*bytes[chunk + at..].first_chunk().unwrap()) as usize;
    let samples = dir.read_wav("out.wav").channels.remove(0);
    (samples, word(52)..word(56) + 1)
}

/// The peak of the fourth difference, which is about 0 dB at 8 kHz and −80 dB at 800 Hz.
fn click_db(samples: &[f32]) -> f32 {
    let difference = |it: &[f32]| it[0] - 4.0 * it[1] + 6.0 * it[2] - 4.0 * it[3] + it[4];
    20.0 * (peak(&Vec::from_iter(samples.windows(5).map(difference))) / peak(samples)).log10()
}

#[test]
fn a_loop_has_no_click_no_dip_and_the_right_pitch_wherever_it_lies() {
    let dir = TestDir::new();
    for (looped, flags, semitones) in [
        (12_000..36_000, "--pitch 1", 1.0),
        (12_000..36_000, "--stretch 1.13", 0.0),
        (12_000..36_000, "--to-note C4", 4.651),
        (0..24_000, "--pitch -1", -1.0),
        (47_520..48_000, "--pitch -2.5", -2.5),
        (0..48_000, "--pitch 3", 3.0),
    ] {
        write_sample(&dir, looped.clone(), 0);
        dir.succeeds(&format!("render in.wav out.flac {flags}"));
        dir.render("out.flac", "--bypass");
        let (out, Range { start, end }) = read_sample(&dir);
        // The key is held for a few cycles, and then let go.
        let played = [&out[..end], &out[start..end].repeat(8), &out[end..]].concat();
        let held = &played[4800..(end + 8 * (end - start) + 100).min(played.len())];
        let case = format!("{looped:?} {flags}");
        assert!(click_db(held) < -55.0, "{case}: {} dB", click_db(held));
        for part in held.chunks_exact(2400) {
            assert_near(level_db(part), level_db(held), 0.7);
        }
        let hz = frequency_hz(&held[held.len() - 9600..], 48e3);
        assert_near((hz / transposed(200.0, semitones)) as f32, 1.0, 1.5e-3);
    }
    assert_eq!(read_sample(&dir).1, 0..48_000);
}

#[test]
fn a_loop_that_goes_to_and_fro_turns_where_the_wave_is_flat() {
    let dir = TestDir::new();
    write_sample(&dir, 12_000..36_000, 1);
    dir.render("in.wav", "--pitch 1");
    let (out, looped) = read_sample(&dir);
    let back = Vec::from_iter(out[looped.start + 1..looped.end - 1].iter().rev().copied());
    let played = [&out[looped.clone()], &back, &out[looped]].concat();
    assert!(click_db(&played) < -50.0, "{} dB", click_db(&played));
}

#[test]
fn a_sound_that_is_not_changed_keeps_its_loop_and_every_sample() {
    let dir = TestDir::new();
    write_sample(&dir, 100..1000, 0);
    dir.render("in.wav", "--bypass --pitch 2");
    let (out, looped) = read_sample(&dir);
    assert_eq!(looped, 100..1000);
    assert!(largest_difference(&out, &dir.read_wav("in.wav").channels[0]) < 1e-9);
}
