//! Test signals, at 48 kHz unless they take a rate.

mod notes;
mod recordings;
mod source;

pub use notes::*;
pub use recordings::*;
pub use source::{HIT_SECONDS, Source};

use std::f64::consts::TAU;

pub const RATE: u32 = 48_000;
pub const RATE_HZ: f64 = RATE as f64;
/// The peak of every test tone.
pub const TONE_PEAK: f64 = 0.25;

/// A vector for each channel.
pub type Audio = Vec<Vec<f32>>;

pub fn samples(seconds: f64) -> usize {
    (seconds * RATE_HZ).round() as usize
}

pub fn silence(seconds: f64) -> Vec<f32> {
    vec![0.0; samples(seconds)]
}

pub fn then_silence(sound: &[f32], seconds: f64) -> Vec<f32> {
    [sound, &silence(seconds)].concat()
}

pub fn sine(frequency_hz: impl Into<f64>, seconds: f64) -> Vec<f32> {
    sine_at(RATE_HZ, frequency_hz.into(), samples(seconds))
}

pub fn sine_at(rate_hz: f64, frequency_hz: f64, length: usize) -> Vec<f32> {
    let sample = |n| (TONE_PEAK * (TAU * frequency_hz * n as f64 / rate_hz).sin()) as f32;
    (0..length).map(sample).collect()
}

/// A sung note with vibrato, drum-like hits and a little noise, different in each channel.
pub fn music(channels: usize, length: usize, rate_hz: f64) -> Audio {
    let channel = |index: usize| {
        let mut random = fastrand::Rng::with_seed(index as u64);
        let sample = |n: usize| {
            let time = n as f64 / rate_hz;
            let phase = TAU * 196.0 * time + 0.6 * (TAU * 5.0 * time).sin();
            let harmonic = |k: u8| (f64::from(k) * (phase + index as f64)).sin() / f64::from(k);
            let hit = (-((time + 0.1) % 0.23) * 90.0).exp();
            let noise = (0.4 * hit + 0.002) * (2.0 * random.f64() - 1.0);
            (0.1 * (1..=6).map(harmonic).sum::<f64>() + noise) as f32
        };
        (0..length).map(sample).collect()
    };
    (0..channels).map(channel).collect()
}

/// White, with a peak of 0.2.
pub fn noise(seed: u64, seconds: f64) -> Vec<f32> {
    // Neighbouring seeds would give streams that are alike.
    let mut random = fastrand::Rng::with_seed(seed).fork();
    Vec::from_iter((0..samples(seconds)).map(|_| 0.4 * (random.f32() - 0.5)))
}

/// Kick, hat, snare, hat, four to the second.
pub fn drums(seconds: f64) -> Vec<f32> {
    let beat = samples(0.25);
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

pub fn scaled(samples: &[f32], gain: f32) -> Vec<f32> {
    samples.iter().map(|sample| sample * gain).collect()
}

pub fn sum<const N: usize>(parts: [Vec<f32>; N]) -> Vec<f32> {
    (0..parts[0].len())
        .map(|index| parts.iter().map(|part| part[index]).sum())
        .collect()
}
