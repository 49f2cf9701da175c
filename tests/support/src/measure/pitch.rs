//! The frequency and level of single partials, and the pitch of notes.

use super::correlation;
use crate::signals::{RATE, RATE_HZ, TONE_PEAK};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;
use std::f64::consts::{PI, TAU};

pub fn cents(frequency_hz: f64, reference_hz: f64) -> f64 {
    1200.0 * (frequency_hz / reference_hz).log2()
}

pub fn ratio(semitones: impl Into<f64>) -> f64 {
    (semitones.into() / 12.0).exp2()
}

pub fn transposed(frequency_hz: f64, semitones: f64) -> f64 {
    frequency_hz * ratio(semitones)
}

fn windowed(samples: &[f32]) -> Vec<f64> {
    let hann = |n: usize| (PI * (n as f64 + 0.5) / samples.len() as f64).sin().powi(2);
    let samples = samples.iter().enumerate();
    samples.map(|(n, &it)| hann(n) * f64::from(it)).collect()
}

/// The amplitude and phase at one frequency.
fn phasor(windowed: &[f64], cycles_per_sample: f64) -> Complex64 {
    let step = Complex64::cis(-TAU * cycles_per_sample);
    let samples = windowed.iter().rev();
    4.0 * samples.fold(Complex64::ZERO, |sum, sample| sum * step + sample) / windowed.len() as f64
}

/// The level at one frequency, against `amplitude`.
pub fn partial_db(samples: &[f32], hz: f64, amplitude: f64) -> f64 {
    20.0 * (phasor(&windowed(samples), hz / RATE_HZ).norm() / amplitude).log10()
}

/// The level at one frequency, against that of a test tone.
pub fn tone_level_db(samples: &[f32], frequency_hz: f64) -> f64 {
    partial_db(samples, frequency_hz, TONE_PEAK)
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
    let at = |bin: f64| phasor(&windowed, bin / windowed.len() as f64).norm();
    for halving in 1..14 {
        bin += 0.5f64.powi(halving) * (at(bin + 1e-4) - at(bin - 1e-4)).signum();
    }
    bin / windowed.len() as f64 * rate_hz
}

/// Fails unless the loudest partial is within 1 cent of `expected_hz`, and 0.5 dB of a test tone.
#[track_caller]
pub fn assert_tone(samples: &[f32], expected_hz: f64) {
    let frequency_hz = frequency_hz(samples, RATE_HZ);
    let level_db = tone_level_db(samples, frequency_hz);
    assert!(
        cents(frequency_hz, expected_hz).abs() < 1.0 && level_db.abs() < 0.5,
        "{frequency_hz:.2} Hz at {level_db:.2} dB, not {expected_hz:.2} Hz"
    );
}

/// Fails unless a partial lies within so many cents of `hz` and so many decibels of `amplitude`.
#[track_caller]
pub fn assert_partial(samples: &[f32], hz: f64, amplitude: f64, within: (f64, f64), case: &str) {
    const LAG: usize = 64;
    let [whole, early, late] =
        [samples, &samples[..samples.len() - LAG], &samples[LAG..]].map(windowed);
    let guesses = (-2..=2).map(|step| transposed(hz, f64::from(step) * within.0 / 400.0) / RATE_HZ);
    let guesses = guesses.map(|cycles| (cycles, phasor(&whole, cycles).norm()));
    let mut cycles = guesses.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
    for _ in 0..2 {
        let advance = phasor(&late, cycles) / phasor(&early, cycles);
        let expected = Complex64::cis(TAU * cycles * LAG as f64);
        cycles += (advance / expected).arg() / TAU / LAG as f64;
    }
    let found_hz = cycles * RATE_HZ;
    let error = (
        cents(found_hz, hz),
        partial_db(samples, found_hz, amplitude),
    );
    assert!(
        error.0.abs() < within.0 && error.1.abs() < within.1,
        "{case}: {hz:.2} Hz is off by {error:.2?} cents and dB"
    );
}

/// Every 10 ms, over 40 ms: the frequency in `range_hz` at which the sound best repeats, and how well.
pub fn pitches(samples: &[f32], rate: u32, range_hz: (f64, f64)) -> Vec<(f64, f32)> {
    let (rate_hz, length) = (f64::from(rate), rate as usize / 25);
    let pitch = |window: &[f32]| {
        let likeness = |lag: usize| correlation(&window[lag..], &window[..length - lag]);
        let lags = (rate_hz / range_hz.1) as usize..=(rate_hz / range_hz.0) as usize;
        let (lag, best) = (lags.map(|lag| (lag, likeness(lag))))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap();
        // Over several periods, where a lag between samples matters less.
        let periods = (rate as usize / 200 / lag).max(1);
        let near = (lag * periods - periods..=lag * periods + periods)
            .max_by(|&a, &b| likeness(a).total_cmp(&likeness(b)));
        let lag = near.unwrap();
        let [before, here, after] = [lag - 1, lag, lag + 1].map(likeness).map(f64::from);
        let period = lag as f64 + 0.5 * (after - before) / (2.0 * here - before - after);
        (rate_hz * periods as f64 / period, best)
    };
    samples
        .windows(length)
        .step_by(length / 4)
        .map(pitch)
        .collect()
}

/// The share of moments at which the pitch is within `most_cents` of `hz`.
pub fn share_in_tune(samples: &[f32], hz: f64, most_cents: f64) -> f64 {
    let pitches = pitches(samples, RATE, (hz * 0.9, hz * 1.1));
    let is_in_tune = |pitch: &&(f64, f32)| pitch.1 > 0.8 && cents(pitch.0, hz).abs() < most_cents;
    pitches.iter().filter(is_in_tune).count() as f64 / pitches.len() as f64
}
