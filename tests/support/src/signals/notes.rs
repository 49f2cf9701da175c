//! Pitched sounds, made of harmonics.

use super::{RATE_HZ, mix, samples};
use crate::measure::transposed;
use std::f64::consts::TAU;

/// Of a MIDI note.
pub fn note_hz(note: f64) -> f64 {
    transposed(440.0, note - 69.0)
}

/// A frequency as a function of time, which swings by `depth` semitones either way.
pub fn vibrato(centre_hz: f64, depth: f64, rate_hz: f64) -> impl Fn(f64) -> f64 {
    move |time| transposed(centre_hz, depth * (TAU * rate_hz * time).sin())
}

/// `sample` is given the time, and the fundamental's frequency and its phase in turns.
fn oscillate(
    seconds: f64,
    hz: impl Fn(f64) -> f64,
    sample: impl Fn(f64, f64, f64) -> f32,
) -> Vec<f32> {
    let mut turns = 0.0;
    let sample = |n: usize| {
        let time = n as f64 / RATE_HZ;
        let hz = hz(time);
        turns += hz / RATE_HZ;
        sample(time, hz, turns)
    };
    (0..samples(seconds)).map(sample).collect()
}

/// Harmonics with scattered phases, each a number and an amplitude. `hz` is a function of time.
pub fn harmonics(seconds: f64, partials: &[(u32, f64)], hz: impl Fn(f64) -> f64) -> Vec<f32> {
    oscillate(seconds, hz, |_, _, turns| {
        let partial = |&(number, amplitude): &(u32, f64)| {
            let number = f64::from(number);
            let turns = number * turns + 0.13 * number * number;
            amplitude as f32 * ((TAU * turns.fract()) as f32).sin()
        };
        partials.iter().map(partial).sum()
    })
}

/// Thirty harmonics in phase, as in a voice. `amplitude` is a function of time and frequency.
pub fn pulses(
    seconds: f64,
    hz: impl Fn(f64) -> f64,
    amplitude: impl Fn(f64, f64) -> f64,
) -> Vec<f32> {
    oscillate(seconds, hz, |time, hz, turns| {
        let harmonic = |number: f64| amplitude(time, number * hz) * (TAU * number * turns).cos();
        (1..=30).map(f64::from).map(harmonic).sum::<f64>() as f32
    })
}

/// Harmonic `n` of each note is at an amplitude of 0.1 / `n`, up to the tenth.
pub fn chord(notes: &[f64], seconds: f64) -> Vec<f32> {
    let partials = Vec::from_iter((1..=10).map(|number| (number, 0.1 / f64::from(number))));
    let tone = |hz| harmonics(seconds, &partials, |_| hz);
    let tones = notes.iter().map(|&note| tone(note_hz(note)));
    tones.reduce(|a, b| mix(&a, &b, 1.0)).unwrap()
}

/// "Ah", with a vibrato of `depth` semitones either way at 5.5 Hz.
pub fn vowel(note: f64, depth: f64, seconds: f64) -> Vec<f32> {
    let amplitude = |number: f64| {
        let hz = number * note_hz(note);
        let resonance =
            |centre: f64| centre * centre / (centre * centre - hz * hz).hypot(130.0 * hz);
        0.03 / number * resonance(730.0) * resonance(1150.0) * resonance(2600.0)
    };
    let count = (4000.0 / note_hz(note)) as u32;
    let partials = Vec::from_iter((1..=count).map(|number| (number, amplitude(number.into()))));
    harmonics(seconds, &partials, vibrato(note_hz(note), depth, 5.5))
}
