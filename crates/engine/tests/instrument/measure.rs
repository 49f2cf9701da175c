//! Measures of 48 kHz sound, which share no code with the shifter.

use crate::rig::RATE;
use rustfft::num_complex::Complex64;
use std::f64::consts::{PI, TAU};

pub use sinebank_test_support::measure::{correlation, larger, level_db};

/// Between two times in seconds.
pub fn span(samples: &[f32], from: f32, to: f32) -> &[f32] {
    &samples[(from * RATE as f32) as usize..(to * RATE as f32) as usize]
}

pub fn is_silent(samples: &[f32]) -> bool {
    samples.iter().all(|&sample| sample == 0.0)
}

/// The level at one frequency, against `amplitude`.
pub fn partial_db(samples: &[f32], hz: f32, amplitude: f32) -> f32 {
    20.0 * (phasor(samples, hz).norm() as f32 / amplitude).log10()
}

/// Fails unless a partial lies within so many cents of `hz` and so many decibels of `amplitude`.
#[track_caller]
pub fn assert_partial(
    samples: &[f32],
    hz: f32,
    amplitude: f32,
    (cents, db): (f32, f32),
    case: &str,
) {
    const LAG: usize = 64;
    let guesses = (-2..=2).map(|step| hz * (step as f32 * cents / 4800.0).exp2());
    let guesses = guesses.map(|hz| (hz, phasor(samples, hz).norm()));
    let mut found_hz = guesses.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
    for _ in 0..2 {
        let advance =
            phasor(&samples[LAG..], found_hz) / phasor(&samples[..samples.len() - LAG], found_hz);
        let expected = Complex64::cis(TAU * f64::from(found_hz) * LAG as f64 / f64::from(RATE));
        found_hz += ((advance / expected).arg() / TAU * f64::from(RATE) / LAG as f64) as f32;
    }
    let error = (
        1200.0 * (found_hz / hz).log2(),
        partial_db(samples, found_hz, amplitude),
    );
    assert!(
        error.0.abs() < cents && error.1.abs() < db,
        "{case}: {hz} Hz is off by {error:?} cents and dB"
    );
}

/// The largest fourth difference. Partials below 1 kHz hardly show in it, and a step shows threefold.
pub fn sharpest_edge(samples: &[f32]) -> f32 {
    let edges = samples
        .array_windows()
        .map(|[a, b, c, d, e]| (a + e - 4.0 * (b + d) + 6.0 * c).abs());
    edges.fold(0.0, larger)
}

/// Every 10 ms, over 40 ms: the frequency in `range_hz` at which the sound best repeats, and how well.
pub fn pitches(samples: &[f32], rate: u32, range_hz: (f32, f32)) -> Vec<(f32, f32)> {
    let (rate_hz, length) = (rate as f32, rate as usize / 25);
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
        let [before, here, after] = [lag - 1, lag, lag + 1].map(likeness);
        let period = lag as f32 + 0.5 * (after - before) / (2.0 * here - before - after);
        (rate_hz * periods as f32 / period, best)
    };
    samples
        .windows(length)
        .step_by(length / 4)
        .map(pitch)
        .collect()
}

pub fn is_within_cents(hz: f32, goal_hz: f32, cents: f32) -> bool {
    (1200.0 * (hz / goal_hz).log2()).abs() < cents
}

/// The share of moments at which the pitch is within `cents` of `hz`.
pub fn share_in_tune(samples: &[f32], hz: f32, cents: f32) -> f32 {
    let pitches = pitches(samples, RATE, (hz * 0.9, hz * 1.1));
    let is_in_tune = |pitch: &&(f32, f32)| pitch.1 > 0.8 && is_within_cents(pitch.0, hz, cents);
    pitches.iter().filter(is_in_tune).count() as f32 / pitches.len() as f32
}

fn phasor(samples: &[f32], hz: f32) -> Complex64 {
    let length = samples.len() as f64;
    let term = |(n, &sample): (usize, &f32)| {
        let weight = (PI * n as f64 / length).sin().powi(2) * 4.0 / length;
        Complex64::from_polar(
            weight * f64::from(sample),
            -TAU * f64::from(hz) * n as f64 / f64::from(RATE),
        )
    };
    samples.iter().enumerate().map(term).sum()
}
