//! A Hann-windowed spectrum of all channels, with phase measured at the window's centre.
//!
//! The FFT is of the bare samples. The window and its derivative are each three taps across
//! bins, so one transform gives both the spectrum and each bin's true frequency.

use multiversion::multiversion;
use realfft::{RealFftPlanner, RealToComplex};
use rustfft::num_complex::Complex32;
use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

/// Keeps quotients finite in silence.
pub const TINY_POWER: f32 = 1e-30;
/// Past the main lobe, a bin says little about where its sound lies.
const MAX_OFFSET_BINS: f32 = 4.0;

pub struct Spectrum {
    fft: Arc<dyn RealToComplex<f32>>,
    fft_input: Vec<f32>,
    fft_scratch: Vec<Complex32>,
    /// For each channel, the bare transform with a mirrored bin at each end.
    bare: Vec<Vec<Complex32>>,
    /// Scaled so that the bins of a sinusoid add up to its amplitude.
    tap_gain: f32,
    /// Summed over the channels, never as samples, so that opposite polarity cannot cancel.
    pub power: Vec<f32>,
}

impl Spectrum {
    pub fn new(planner: &mut RealFftPlanner<f32>, window_samples: usize, channels: usize) -> Self {
        let fft = planner.plan_fft_forward(window_samples);
        let bins = window_samples / 2 + 1;
        Self {
            fft_input: fft.make_input_vec(),
            fft_scratch: fft.make_scratch_vec(),
            fft,
            bare: vec![vec![Complex32::ZERO; bins + 2]; channels],
            tap_gain: 0.5 / window_samples as f32,
            power: vec![0.0; bins],
        }
    }

    pub fn window_samples(&self) -> usize {
        self.fft_input.len()
    }

    /// In cycles per sample.
    pub fn bin_width(&self) -> f32 {
        1.0 / self.window_samples() as f32
    }

    /// `fill` gets a channel and the window's earlier and later halves to write.
    pub fn transform(&mut self, mut fill: impl FnMut(usize, &mut [f32], &mut [f32])) {
        let bins = self.power.len();
        self.power.fill(0.0);
        for (channel, bare) in self.bare.iter_mut().enumerate() {
            let (later, earlier) = self.fft_input.split_at_mut(bins - 1);
            fill(channel, earlier, later);
            // Fails only on lengths, which `new` fixed.
            let _ = self.fft.process_with_scratch(
                &mut self.fft_input,
                &mut bare[1..=bins],
                &mut self.fft_scratch,
            );
            bare[0] = bare[2].conj();
            bare[bins + 1] = bare[bins - 1].conj();
            add_windowed_power(&mut self.power, bare, self.tap_gain);
        }
    }

    #[inline]
    pub fn phasor(&self, channel: usize, bin: usize) -> Complex32 {
        windowed(&self.bare[channel][bin..bin + 3]) * self.tap_gain
    }

    /// Appends the bins' phasors, channel by channel within each bin.
    pub fn append_phasors(&self, bins: Range<usize>, phasors: &mut Vec<Complex32>) {
        let (start, channels) = (phasors.len(), self.bare.len());
        phasors.resize(start + bins.len() * channels, Complex32::ZERO);
        for (channel, bare) in self.bare.iter().enumerate() {
            let taps = bare[bins.start..bins.end + 2].windows(3);
            for (bin, taps) in phasors[start..].chunks_exact_mut(channels).zip(taps) {
                bin[channel] = windowed(taps) * self.tap_gain;
            }
        }
        // DC and Nyquist have no mirror image to stand in for.
        for edge in [0, self.power.len() - 1]
            .into_iter()
            .filter(|edge| bins.contains(edge))
        {
            let at = start + (edge - bins.start) * channels;
            phasors[at..at + channels]
                .iter_mut()
                .for_each(|phasor| *phasor *= 0.5);
        }
    }

    /// How far the sound in a bin lies above it, in bins.
    #[inline]
    pub fn offset_bins(&self, bin: usize) -> f32 {
        let slope: f32 = self
            .bare
            .iter()
            .map(|bare| {
                let taps = &bare[bin..bin + 3];
                ((taps[2] - taps[0]) * windowed(taps).conj()).re
            })
            .sum();
        let offset = slope * self.tap_gain * self.tap_gain / (self.power[bin] + TINY_POWER);
        offset.clamp(-MAX_OFFSET_BINS, MAX_OFFSET_BINS)
    }

    /// The true frequency of the sound in a bin, in cycles per sample.
    #[inline]
    pub fn frequency(&self, bin: usize) -> f32 {
        ((bin as f32 + self.offset_bins(bin)) * self.bin_width()).max(0.0)
    }

    /// When the sound in a bin happens, from the window's centre.
    pub fn time_samples(&self, bin: usize) -> f32 {
        let bin = bin.clamp(1, self.power.len() - 2);
        let turn: Complex32 = (0..self.bare.len())
            .map(|channel| {
                let [below, here, above] =
                    [bin - 1, bin, bin + 1].map(|bin| self.phasor(channel, bin));
                here * above.conj() + below * here.conj()
            })
            .sum();
        turn.arg() / TAU * self.window_samples() as f32
    }

    /// Splits `bins` at the valleys, and passes each hill's bins and its peak.
    #[inline]
    pub fn for_each_hill(&self, bins: Range<usize>, mut visit: impl FnMut(Range<usize>, usize)) {
        let power = &self.power[..bins.end];
        let mut start = bins.start;
        while start < power.len() {
            let mut peak = start;
            while peak + 1 < power.len() && power[peak + 1] >= power[peak] {
                peak += 1;
            }
            let mut valley = peak;
            while valley + 1 < power.len() && power[valley + 1] < power[valley] {
                valley += 1;
            }
            let mut end = valley + 1;
            // The valley's own bin goes to the side that it holds more of.
            if valley > peak
                && end < power.len()
                && self.offset_bins(valley) > crate::lab::K.valley()
            {
                end = valley;
            }
            visit(start..end, peak);
            start = end;
        }
    }
}

#[inline(always)]
fn windowed(taps: &[Complex32]) -> Complex32 {
    taps[0] + taps[2] + taps[1] * 2.0
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn add_windowed_power(power: &mut [f32], bare: &[Complex32], tap_gain: f32) {
    let neighbours = bare.iter().zip(&bare[1..]).zip(&bare[2..]);
    for (power, ((&below, &here), &above)) in power.iter_mut().zip(neighbours) {
        *power += (windowed(&[below, here, above]) * tap_gain).norm_sqr();
    }
}
