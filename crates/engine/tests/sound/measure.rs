//! The scoreboard's measures, and a few for clicks and level.

use crate::render::RATE;
use realfft::RealFftPlanner;
use sinebank_test_support::measure::{larger, relative_level_db};
use std::f64::consts::PI;

pub fn null_db(got: &[f32], reference: &[f32]) -> f64 {
    assert_eq!(got.len(), reference.len());
    let difference: Vec<f32> = got.iter().zip(reference).map(|(a, b)| a - b).collect();
    relative_level_db(&difference, reference)
}

/// Without the quarter second at each end.
pub fn middle(samples: &[f32], rate: u32) -> &[f32] {
    &samples[rate as usize / 4..samples.len() - rate as usize / 4]
}

/// The magnitudes of frames a quarter of their length apart, under a Hann window raised to `taper`.
pub fn spectrogram(samples: &[f32], size: usize, taper: i32) -> Vec<Vec<f64>> {
    let fft = RealFftPlanner::<f64>::new().plan_fft_forward(size);
    let window: Vec<f64> = (0..size)
        .map(|n| (PI * n as f64 / size as f64).sin().powi(2 * taper))
        .collect();
    let frames = samples.windows(size).step_by(size / 4).map(|frame| {
        let mut frame: Vec<f64> = frame
            .iter()
            .zip(&window)
            .map(|(&sample, weight)| f64::from(sample) * weight)
            .collect();
        let mut bins = fft.make_output_vec();
        fft.process(&mut frame, &mut bins).unwrap();
        bins.iter().map(|bin| bin.norm()).collect()
    });
    frames.collect()
}

/// After the best overall gain, so that level is judged on its own.
pub fn error_db(got: &[f64], ideal: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let gain = dot(got, ideal) / dot(got, got);
    let error: f64 = got
        .iter()
        .zip(ideal)
        .map(|(got, ideal)| (gain * got - ideal).powi(2))
        .sum();
    10.0 * (error / dot(ideal, ideal)).log10()
}

/// `size` is counted at 48 kHz.
pub fn magnitudes(samples: &[f32], size: usize, rate: u32) -> Vec<f64> {
    spectrogram(
        middle(samples, rate),
        size * rate as usize / RATE as usize,
        1,
    )
    .concat()
}

pub fn spectral_error_db(got: &[f32], ideal: &[f32], size: usize, rate: u32) -> f64 {
    error_db(&magnitudes(got, size, rate), &magnitudes(ideal, size, rate))
}

/// The loudest moment of what lies above `hz`, against the sound as a whole. On a sound with
/// nothing up there, that is its worst click.
pub fn click_db(samples: &[f32], hz: f64) -> f64 {
    const SIZE: usize = 512;
    let frames = spectrogram(middle(samples, RATE), SIZE, 3);
    let power = |bins: &[f64]| bins.iter().map(|bin| bin * bin).sum::<f64>();
    let first_bin = (hz / f64::from(RATE) * SIZE as f64) as usize;
    let worst = frames
        .iter()
        .map(|bins| power(&bins[first_bin..]))
        .fold(0.0, larger);
    10.0 * (worst * frames.len() as f64 / power(&frames.concat())).log10()
}

/// The lowest and highest level over 20 ms, against the reference's mean.
pub fn level_range_db(got: &[f32], reference: &[f32]) -> (f64, f64) {
    let frames = |samples| {
        let frames = spectrogram(middle(samples, RATE), 1920, 1);
        frames
            .iter()
            .map(|bins| bins.iter().map(|bin| bin * bin).sum())
            .collect::<Vec<f64>>()
    };
    let reference = frames(reference);
    let mean = reference.iter().sum::<f64>() / reference.len() as f64;
    let levels = frames(got)
        .into_iter()
        .map(|power| 10.0 * (power / mean).log10());
    levels.fold((f64::MAX, f64::MIN), |(low, high), level| {
        (-larger(-low, -level), larger(high, level))
    })
}

/// The frequency of a lone sine, from its rising zero crossings.
pub fn frequency_hz(samples: &[f32], rate: u32) -> f64 {
    let crossings: Vec<f64> = (0..)
        .zip(samples.windows(2))
        .filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0)
        .map(|(index, pair)| f64::from(index) + f64::from(pair[0] / (pair[0] - pair[1])))
        .collect();
    (crossings.len() - 1) as f64 * f64::from(rate) / (crossings[crossings.len() - 1] - crossings[0])
}
