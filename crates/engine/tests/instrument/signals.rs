//! Test signals at 48 kHz.

use crate::rig::RATE;
use std::f64::consts::TAU;

pub use sinebank_test_support::signals::sine;

pub fn note_hz(note: f32) -> f32 {
    440.0 * ((note - 69.0) / 12.0).exp2()
}

pub fn silence(seconds: f32) -> Vec<f32> {
    vec![0.0; (seconds * RATE as f32) as usize]
}

/// Harmonics, each a number and an amplitude, of a fundamental that is a function of time.
pub fn harmonics(seconds: f32, partials: &[(u32, f32)], hz: impl Fn(f32) -> f32) -> Vec<f32> {
    let mut turns = 0.0;
    let sample = |n: usize| {
        turns += f64::from(hz(n as f32 / RATE as f32)) / f64::from(RATE);
        let partial = |&(number, amplitude): &(u32, f32)| {
            let number = f64::from(number);
            amplitude * ((TAU * (number * turns + 0.13 * number * number).fract()) as f32).sin()
        };
        partials.iter().map(partial).sum()
    };
    (0..silence(seconds).len()).map(sample).collect()
}

/// Harmonic `n` of each note is at an amplitude of 0.1 / `n`.
pub fn chord(notes: &[f32], seconds: f32) -> Vec<f32> {
    let partials: Vec<_> = (1..=10)
        .map(|number| (number, 0.1 / number as f32))
        .collect();
    let tones = notes
        .iter()
        .map(|&note| harmonics(seconds, &partials, |_| note_hz(note)));
    tones.reduce(|a, b| mix(&a, &b, 1.0)).unwrap()
}

/// "Ah", with a vibrato of `depth` semitones either way at 5.5 Hz.
pub fn vowel(note: f32, depth: f32, seconds: f32) -> Vec<f32> {
    let amplitude = |number: u32| {
        let hz = number as f32 * note_hz(note);
        let resonance =
            |centre: f32| centre * centre / (centre * centre - hz * hz).hypot(130.0 * hz);
        0.03 / number as f32 * resonance(730.0) * resonance(1150.0) * resonance(2600.0)
    };
    let count = (4000.0 / note_hz(note)) as u32;
    let partials: Vec<_> = (1..=count)
        .map(|number| (number, amplitude(number)))
        .collect();
    harmonics(seconds, &partials, |time| {
        note_hz(note + depth * (TAU as f32 * 5.5 * time).sin())
    })
}

pub fn noise(seed: u64, seconds: f32) -> Vec<f32> {
    // Neighbouring seeds would give streams that are alike.
    let mut random = fastrand::Rng::with_seed(seed).fork();
    silence(seconds)
        .iter()
        .map(|_| 0.4 * (random.f32() - 0.5))
        .collect()
}

/// Kick, hat, snare, hat, four to the second.
pub fn drums(seconds: f32) -> Vec<f32> {
    let beat = RATE as usize / 4;
    let sample = |(n, noise): (usize, &f32)| {
        let time = (n % beat) as f32 / RATE as f32;
        let decay = |seconds: f32| (-time / seconds).exp();
        let wave = |turns: f32| (TAU as f32 * turns).sin();
        match n / beat % 4 {
            0 => 0.6 * wave(50.0 * time + 3.0 * (1.0 - decay(0.03))) * decay(0.05),
            2 => (3.0 * noise + 0.25 * wave(190.0 * time)) * decay(0.05),
            _ => noise * decay(0.02),
        }
    };
    noise(7, seconds).iter().enumerate().map(sample).collect()
}

/// `a` plus `gain` times `b`.
pub fn mix(a: &[f32], b: &[f32], gain: f32) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + gain * b).collect()
}
