//! Spectra and spectrograms: the scoreboard's measures, and a few for clicks and level.

use super::{cents, larger, middle};
use crate::signals::{RATE, RATE_HZ, note_hz, samples};
use realfft::RealFftPlanner;
use std::f64::consts::PI;
use std::ops::Range;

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

/// Between magnitudes, after the best overall gain, so that level is judged on its own.
pub fn shape_error_db(got: &[f64], ideal: &[f64]) -> f64 {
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
    shape_error_db(&magnitudes(got, size, rate), &magnitudes(ideal, size, rate))
}

/// The power in a band, in frames of 20 ms.
pub fn band_powers(samples: &[f32], hz: Range<usize>) -> Vec<f64> {
    let bins = hz.start / 50..hz.end / 50;
    let power = |frame: &Vec<f64>| frame[bins.clone()].iter().map(|bin| bin * bin).sum();
    spectrogram(samples, 960, 1).iter().map(power).collect()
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

/// The share of a sound's energy at each frequency, in bins of 1 Hz or less.
pub struct Spectrum {
    shares: Vec<f64>,
    bin_hz: f64,
}

impl Spectrum {
    pub fn of(sound: &[f32]) -> Self {
        let mut padded = Vec::from_iter(sound.iter().map(|&sample| f64::from(sample)));
        padded.resize(sound.len().max(samples(1.0)).next_power_of_two(), 0.0);
        let fft = RealFftPlanner::new().plan_fft_forward(padded.len());
        let mut bins = fft.make_output_vec();
        fft.process(&mut padded, &mut bins).unwrap();
        let total: f64 = bins.iter().map(|bin| bin.norm_sqr()).sum();
        assert!(total > 0.0, "silence or NaN");
        Self {
            shares: bins.iter().map(|bin| bin.norm_sqr() / total).collect(),
            bin_hz: RATE_HZ / padded.len() as f64,
        }
    }

    fn band(&self, hz: Range<f64>) -> impl Iterator<Item = (f64, f64)> {
        let bins = (hz.start / self.bin_hz) as usize..(hz.end / self.bin_hz) as usize;
        bins.map(|bin| (bin as f64 * self.bin_hz, self.shares[bin]))
    }

    /// Within 40 cents of a note.
    pub fn share_db(&self, note: f64) -> f64 {
        10.0 * self
            .band(note_hz(note - 0.4)..note_hz(note + 0.4))
            .map(|(_, share)| share)
            .sum::<f64>()
            .log10()
    }

    /// The centre of the energy between two notes, as a note.
    pub fn centroid(&self, notes: Range<f64>) -> f64 {
        let band = || self.band(note_hz(notes.start)..note_hz(notes.end));
        let moment: f64 = band()
            .map(|(hz, share)| share * cents(hz, 440.0) / 100.0)
            .sum();
        69.0 + moment / band().map(|(_, share)| share).sum::<f64>()
    }
}
