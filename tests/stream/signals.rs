//! Test signals and measurements, shared with the plugin's tests and the paced host.

#![allow(dead_code)]

use realfft::RealFftPlanner;
use std::f64::consts::{PI, TAU};

pub const RATE_HZ: f64 = 48_000.0;
/// The peak of every test tone.
pub const TONE_PEAK: f64 = 0.25;

/// A vector for each channel.
pub type Audio = Vec<Vec<f32>>;

pub fn samples(seconds: f64) -> usize {
    (seconds * RATE_HZ).round() as usize
}

pub fn sine(frequency_hz: f64, seconds: f64) -> Vec<f32> {
    sine_at(RATE_HZ, frequency_hz, samples(seconds))
}

pub fn sine_at(rate_hz: f64, frequency_hz: f64, length: usize) -> Vec<f32> {
    let sample = |n| (TONE_PEAK * (TAU * frequency_hz * n as f64 / rate_hz).sin()) as f32;
    (0..length).map(sample).collect()
}

pub fn sum(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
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

pub fn energy(samples: &[f32]) -> f64 {
    samples
        .iter()
        .map(|&sample| f64::from(sample).powi(2))
        .sum()
}

pub fn peak(samples: &[f32]) -> f32 {
    samples
        .iter()
        .fold(0.0, |peak, sample| sample.abs().max(peak))
}

pub fn loudest_index(samples: &[f32]) -> usize {
    (0..samples.len())
        .max_by(|&a, &b| samples[a].abs().total_cmp(&samples[b].abs()))
        .unwrap()
}

/// The energy of the difference, against the energy of `expected`.
pub fn error_db(actual: &[impl AsRef<[f32]>], expected: &[impl AsRef<[f32]>]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    let (mut error, mut reference) = (0.0, 0.0);
    for (actual, expected) in actual.iter().zip(expected) {
        let (actual, expected) = (actual.as_ref(), expected.as_ref());
        assert_eq!(actual.len(), expected.len());
        let difference = |(a, b): (&f32, &f32)| f64::from(a - b).powi(2);
        error += actual.iter().zip(expected).map(difference).sum::<f64>();
        reference += energy(expected);
    }
    assert!(reference > 0.0, "the reference is silent");
    10.0 * (error / reference).log10()
}

#[track_caller]
pub fn assert_same(actual: &[impl AsRef<[f32]>], expected: &[impl AsRef<[f32]>], what: &str) {
    let error_db = error_db(actual, expected);
    assert!(error_db < -90.0, "{what}: differs at {error_db:.1} dB");
}

pub fn cents(frequency_hz: f64, reference_hz: f64) -> f64 {
    1200.0 * (frequency_hz / reference_hz).log2()
}

pub fn transposed(frequency_hz: f64, semitones: f64) -> f64 {
    frequency_hz * (semitones / 12.0).exp2()
}

fn windowed(samples: &[f32]) -> Vec<f64> {
    let hann = |n: usize| (PI * (n as f64 + 0.5) / samples.len() as f64).sin().powi(2);
    samples
        .iter()
        .enumerate()
        .map(|(n, &sample)| hann(n) * f64::from(sample))
        .collect()
}

fn amplitude(windowed: &[f64], cycles_per_sample: f64) -> f64 {
    let (mut real, mut imaginary) = (0.0, 0.0);
    for (n, sample) in windowed.iter().enumerate() {
        let (sin, cos) = (TAU * cycles_per_sample * n as f64).sin_cos();
        real += sample * cos;
        imaginary += sample * sin;
    }
    4.0 * real.hypot(imaginary) / windowed.len() as f64
}

/// The level at one frequency, against that of a test tone.
pub fn level_db(samples: &[f32], frequency_hz: f64) -> f64 {
    20.0 * (amplitude(&windowed(samples), frequency_hz / RATE_HZ) / TONE_PEAK).log10()
}

/// The frequency of the loudest partial.
pub fn frequency_hz(samples: &[f32], rate_hz: f64) -> f64 {
    let windowed = windowed(samples);
    let fft = RealFftPlanner::new().plan_fft_forward(windowed.len());
    let mut spectrum = fft.make_output_vec();
    fft.process(&mut windowed.clone(), &mut spectrum).unwrap();
    let power = |bin: &usize| spectrum[*bin].norm_sqr();
    let mut bin = (0..spectrum.len())
        .max_by(|a, b| power(a).total_cmp(&power(b)))
        .unwrap() as f64;
    let at = |bin: f64| amplitude(&windowed, bin / windowed.len() as f64);
    for halving in 1..14 {
        let step = 0.5f64.powi(halving);
        bin += if at(bin + 1e-4) > at(bin - 1e-4) {
            step
        } else {
            -step
        };
    }
    bin / windowed.len() as f64 * rate_hz
}

/// Within 1 cent, and 0.5 dB of a test tone.
#[track_caller]
pub fn assert_tone(samples: &[f32], expected_hz: f64) {
    let frequency_hz = frequency_hz(samples, RATE_HZ);
    let level_db = level_db(samples, frequency_hz);
    assert!(
        cents(frequency_hz, expected_hz).abs() < 1.0 && level_db.abs() < 0.5,
        "{frequency_hz:.2} Hz at {level_db:.2} dB, not {expected_hz:.2} Hz"
    );
}

/// Picks a count for CI or for `SINEBANK_SOAK=long`.
pub fn short_or_long<T>(short: T, long: T) -> T {
    if std::env::var("SINEBANK_SOAK").is_ok_and(|soak| soak == "long") {
        long
    } else {
        short
    }
}
