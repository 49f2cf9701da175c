//! Adds up a few hundred steady sinusoids over a long span, by a non-uniform inverse FFT.
//!
//! The bank does the same for a short span, with many oscillators to each point of its grid. Here most
//! points are empty, so each sinusoid is laid on the grid by itself, and the grid can be coarser.

use super::spectrum::Workspace;
use crate::lanes::each_lane;
use rustfft::num_complex::Complex32;
use sinebank_math::simd::*;
use sinebank_math::{AlignedBuffer, Fft, exp2, vectorised};

const TAPS: usize = LANES / 2;
/// The grid has at least this many points for every four samples of the span.
const POINTS_PER_FOUR_SAMPLES: usize = 5;
/// Of Barnett's kernel, the exponential of a semicircle. It suits those two numbers.
const KERNEL_OCTAVES: f32 = 21.2;

pub struct SinusoidSum {
    pub fft: Fft,
    /// Two channels, as the real and the imaginary parts of one wave. Frequency 0 is in the middle.
    grid: [AlignedBuffer<f32>; 2],
    /// The fade, divided by the taper that the kernel puts on the span.
    gains: Vec<f32>,
}

impl SinusoidSum {
    /// `fade` has a gain for each sample of the span, which is even.
    pub fn new(fade: &[f32]) -> Self {
        let least = (fade.len() * POINTS_PER_FOUR_SAMPLES)
            .div_ceil(4)
            .max(4 * TAPS);
        let step = least.next_power_of_two() / 16;
        let sizes = [9, 10, 12, 14].map(|it| it * step);
        let points = sizes
            .into_iter()
            .find(|&it| it >= least)
            .unwrap_or(16 * step);
        let mut sum = Self {
            fft: Fft::new(points),
            grid: [(); 2].map(|()| AlignedBuffer::zeroed(points)),
            gains: vec![1.0; fade.len()],
        };
        // The taper is what becomes of a constant.
        let mut taper = vec![0.0; fade.len()];
        let workspace = &mut Workspace::new([&sum.fft]);
        sum.render(&[0.0], &[Complex32::ONE], &mut taper, workspace);
        sum.gains = fade
            .iter()
            .zip(taper)
            .map(|(fade, taper)| fade / taper)
            .collect();
        sum
    }

    /// Fills one span for each channel in turn. Frequencies are in cycles per sample, and each has a
    /// phasor for each channel, as at the middle of the span. Those next to Nyquist are left out.
    pub fn render(
        &mut self,
        frequencies: &[f32],
        phasors: &[Complex32],
        samples: &mut [f32],
        workspace: &mut Workspace,
    ) {
        let (span, points) = (self.gains.len(), self.fft.points());
        let channels = samples.len() / span;
        for (pair, samples) in samples.chunks_mut(2 * span).enumerate() {
            self.grid.iter_mut().for_each(|part| part.fill(0.0));
            vectorised!(simd => for (&frequency, phasors) in frequencies.iter().zip(phasors.chunks_exact(channels)) {
                let odd = phasors.get(2 * pair + 1).unwrap_or(&Complex32::ZERO);
                self.add(simd, frequency * points as f32, [phasors[2 * pair], *odd]);
            });
            let [im, re] = workspace.transform(&self.fft, [&self.grid[1], &self.grid[0]], span / 2);
            for (samples, wave) in samples.chunks_mut(span).zip([re, im]) {
                // The wave is circular, with the middle of the span at its start.
                for (at, wave) in [
                    (0, &wave[points - span / 2..]),
                    (span / 2, &wave[..span / 2]),
                ] {
                    let (samples, gains) = (
                        &mut samples[at..][..wave.len()],
                        &self.gains[at..][..wave.len()],
                    );
                    vectorised!(_ => for n in 0..wave.len() {
                        samples[n] = wave[n] * gains[n];
                    });
                }
            }
        }
    }

    /// At `place` points above the middle of the grid, and mirrored below it.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, place: f32, [even, odd]: [Complex32; 2]) {
        let (middle, below) = (self.fft.points() / 2, place as i32 as usize);
        if place < 0.0 || below + TAPS / 2 >= middle {
            return;
        }
        // The upper half of the lanes is the lower half backwards.
        let taps = lane_numbers(simd).min(-lane_numbers(simd) + (LANES as i32 - 1));
        let first = below as f32 - place - (TAPS / 2 - 1) as f32;
        let distances = (taps.to_float::<f32x16<S>>() + first) * (2.0 / TAPS as f32);
        let semicircle = distances.mul_add(-distances, 1.0).max(0.0).sqrt();
        let (own, mirrored) = each_lane((semicircle - 1.0) * KERNEL_OCTAVES, exp2).split();
        let lobes = [
            (
                middle + below + 1 - TAPS / 2,
                own,
                [even.re - odd.im, even.im + odd.re],
            ),
            (
                middle - below - TAPS / 2,
                mirrored,
                [even.re + odd.im, odd.re - even.im],
            ),
        ];
        for (start, kernel, values) in lobes {
            for part in 0..2 {
                let points = &mut self.grid[part][start..start + TAPS];
                (kernel.mul_add(values[part], f32x8::from_slice(simd, points))).store_slice(points);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::TAU;

    #[test]
    fn is_within_70_db_of_the_exact_sum_to_the_ends_of_the_span() {
        let mut random = fastrand::Rng::with_seed(1);
        for (span, channels) in [(4096, 2), (3456, 1), (250, 3)] {
            let frequencies = [
                0.0,
                0.0003,
                0.1 * random.f32(),
                0.25,
                0.3 + 0.1 * random.f32(),
            ];
            let phasor = |_| Complex32::from_polar(0.2, 7.0 * random.f32());
            let phasors = Vec::from_iter((0..frequencies.len() * channels).map(phasor));
            let mut samples = vec![f32::NAN; channels * span];
            let mut sum = SinusoidSum::new(&vec![1.0; span]);
            let workspace = &mut Workspace::new([&sum.fft]);
            sum.render(&frequencies, &phasors, &mut samples, workspace);
            for (index, sample) in samples.into_iter().enumerate() {
                let (channel, time) = (index / span, (index % span) as f64 - span as f64 / 2.0);
                let terms =
                    frequencies
                        .iter()
                        .zip(phasors.chunks(channels))
                        .map(|(&it, phasors)| {
                            let turns = (f64::from(it) * time).fract();
                            (phasors[channel] * Complex32::cis((TAU * turns) as f32)).re
                        });
                let error = sample - terms.sum::<f32>();
                assert!(error.abs() < 3e-4, "{span}, {index}: {error}");
            }
        }
    }
}
