//! A Hann-windowed spectrum of all channels, with phase measured at the window's centre.
//!
//! The FFT is of the unwindowed samples. The window and its derivative are each three taps across
//! bins, so one transform gives both the spectrum and, by reassignment, each bin's true frequency.
//!
//! Two channels share each FFT, as its real and imaginary parts, and are parted by their symmetry.

mod bins;
mod reassignment;

pub use reassignment::Reassignment;

use super::segment::Segment;
use super::sinusoid::Sinusoid;
use crate::input::ChannelHistory;
use crate::lanes::append_places;
use bins::{
    Bins, MARGIN, TAPER_BINS, append_phasors, part_channels, silent_bins, subtract_lobe,
    sum_over_channels,
};
use rustfft::num_complex::Complex32;
use sinebank_math::simd::*;
use sinebank_math::{AlignedBuffer, Fft, FftScratch, vectorised};
use std::ops::Range;

/// Keeps quotients finite in silence.
pub const TINY_POWER: f32 = 1e-30;
/// Past the main lobe, a bin says little about where its sound lies.
pub const MAX_OFFSET_BINS: f32 = 4.0;

#[derive(Clone, Copy)]
pub struct SpectrumShape {
    pub window_samples: usize,
    /// Its segments have one sample for this many of the window.
    pub decimation: usize,
    /// Bins above this, in cycles per sample, are left out.
    pub top: f32,
}

/// Room for a transform. Those that follow each other share it, which keeps it in the cache.
pub struct Workspace {
    /// The transform of two channels.
    pair: Bins,
    scratch: FftScratch,
}

impl Workspace {
    pub fn new<'a>(ffts: impl IntoIterator<Item = &'a Fft>) -> Self {
        let (mut scratch, mut points) = (FftScratch::default(), 0);
        for fft in ffts {
            scratch.make_room_for(fft);
            points = fft.points().max(points);
        }
        let pair = silent_bins(points);
        Self { pair, scratch }
    }

    /// The outputs are good within `reach` of either end.
    pub fn transform(&mut self, fft: &Fft, input: [&[f32]; 2], reach: usize) -> [&[f32]; 2] {
        let places = MARGIN..MARGIN + fft.points();
        let output = self.pair.each_mut().map(|it| &mut it[places.clone()]);
        fft.transform(input, output, reach, &mut self.scratch);
        for part in &mut self.pair {
            part[places.end] = part[places.start];
        }
        self.pair.each_ref().map(|it| &it[places.clone()])
    }
}

pub struct Spectrum {
    pub fft: Fft,
    window_samples: usize,
    bin_width: f32,
    phasor_bins: usize,
    /// The partner of an odd last channel.
    silence: Vec<f32>,
    /// For each channel, from bin −1. Once windowed, the bins of a sinusoid add up to its amplitude.
    unwindowed: Vec<Bins>,
    /// Summed over the channels, never as samples, so that opposite polarity cannot cancel.
    pub power: AlignedBuffer<f32>,
}

impl Spectrum {
    pub fn new(shape: SpectrumShape, channels: usize) -> Self {
        let points = shape.window_samples / shape.decimation;
        let top_bins = (shape.top * shape.window_samples as f32) as usize + 2;
        // A seam reads a little past the top.
        let phasor_bins = (top_bins + top_bins / 8).min(points / 2 + 1);
        Self {
            fft: Fft::new(points),
            window_samples: shape.window_samples,
            bin_width: 1.0 / shape.window_samples as f32,
            phasor_bins,
            silence: vec![0.0; channels % 2 * points],
            unwindowed: (0..channels).map(|_| silent_bins(phasor_bins)).collect(),
            power: AlignedBuffer::zeroed(top_bins.min(phasor_bins)),
        }
    }

    pub fn window_samples(&self) -> usize {
        self.window_samples
    }

    /// In cycles per sample.
    pub fn bin_width(&self) -> f32 {
        self.bin_width
    }

    /// Whether it reaches Nyquist.
    pub fn is_whole(&self) -> bool {
        self.power.len() > self.window_samples / 2
    }

    /// Where its last bin ends, in cycles per sample.
    pub fn top(&self) -> f32 {
        (self.power.len() as f32 - 0.5) * self.bin_width()
    }

    /// How many bins have a phasor, which can be more than have a power.
    pub fn phasor_bins(&self) -> usize {
        self.phasor_bins
    }

    /// Transforms the middle of the segment.
    pub fn transform(&mut self, segment: &Segment, workspace: &mut Workspace) {
        let points = self.fft.points();
        self.transform_samples(|channel| segment.middle(channel, points), workspace);
    }

    fn transform_samples<'a>(
        &mut self,
        samples: impl Fn(usize) -> &'a [f32],
        workspace: &mut Workspace,
    ) {
        let points = self.fft.points();
        for (index, channels) in self.unwindowed.chunks_mut(2).enumerate() {
            let odd = (channels.len() == 2).then(|| samples(2 * index + 1));
            let input = [samples(2 * index), odd.unwrap_or(&self.silence)];
            let count = self.phasor_bins + 1;
            workspace.transform(&self.fft, input, count);
            vectorised!(simd => part_channels(simd, &workspace.pair, points, count, channels));
            for [re, im] in channels {
                (re[MARGIN - 1], im[MARGIN - 1]) = (re[MARGIN + 1], -im[MARGIN + 1]);
            }
        }
        self.measure_power(self.power.len());
    }

    /// Takes sinusoids out, given as at the window's centre. They are tapered in frequency, which
    /// leaves a little of them at the window's ends, where it weighs nothing.
    pub fn subtract(&mut self, sinusoids: &[Sinusoid]) {
        let (points, mut end) = (self.fft.points() as f32, 0);
        for sinusoid in sinusoids {
            let place = sinusoid.frequency * self.window_samples as f32;
            end = end.max(place as usize + TAPER_BINS + 2);
            let (own, mirrored) = (sinusoid.phasors, sinusoid.phasors.map(|it| it.conj()));
            for (place, phasors) in [(place, own), (-place, mirrored), (points - place, mirrored)] {
                let edge = |bins: f32| (place + bins + (MARGIN + 1) as f32) as usize;
                let start = edge(-(TAPER_BINS as f32)).max(MARGIN - 1);
                let end = edge(TAPER_BINS as f32).min(MARGIN + self.phasor_bins + 1);
                if start < end {
                    let (channels, offset) =
                        (&mut self.unwindowed, place - (start as f32 - MARGIN as f32));
                    vectorised!(_ => subtract_lobe(channels, start..end, offset, &phasors));
                }
            }
        }
        self.measure_power(end.min(self.power.len()));
    }

    /// Of the bins below `end`.
    fn measure_power(&mut self, end: usize) {
        let power = &mut self.power[..end];
        vectorised!(simd => sum_over_channels::<_, false>(simd, &self.unwindowed, 0, power));
    }

    /// As `power`, of one channel.
    pub fn write_channel_power(&self, channel: usize, power: &mut [f32]) {
        let channels = &self.unwindowed[channel..=channel];
        vectorised!(simd => sum_over_channels::<_, false>(simd, channels, 0, power));
    }

    /// For each bin from `first_bin` on, its power times how far its sound lies above it, in bins.
    pub fn write_slopes(&self, first_bin: usize, slopes: &mut [f32]) {
        vectorised!(simd => sum_over_channels::<_, true>(simd, &self.unwindowed, first_bin, slopes));
    }

    #[inline]
    pub fn phasor(&self, channel: usize, bin: usize) -> Complex32 {
        let windowed = |part: &[f32]| {
            let taps = &part[MARGIN - 1 + bin..][..3];
            (taps[0] + taps[2]) + (taps[1] + taps[1])
        };
        let [re, im] = &self.unwindowed[channel];
        Complex32::new(windowed(re), windowed(im))
    }

    /// Appends the bins' phasors, channel by channel within each bin.
    pub fn append_phasors(&self, bins: Range<usize>, phasors: &mut Vec<Complex32>) {
        let (start, channels) = (phasors.len(), self.unwindowed.len());
        vectorised!(simd => append_phasors(simd, &self.unwindowed, bins.clone(), phasors));
        let phasors = &mut phasors[start..];
        // DC and Nyquist have no mirror image to stand in for.
        for edge in [0, self.fft.points() / 2] {
            if bins.contains(&edge) {
                let edge = &mut phasors[(edge - bins.start) * channels..][..channels];
                edge.iter_mut().for_each(|phasor| *phasor *= 0.5);
            }
        }
    }

    /// Of up to `LANES` bins.
    pub fn reassign(&self, bins: &[u32]) -> Reassignment {
        Reassignment::of(bins.iter().map(|&bin| (self, bin as usize)))
    }
}

/// The spectrum of input that has all arrived, and so needs no forecast.
pub struct InputSpectrum {
    pub spectrum: Spectrum,
    pub workspace: Workspace,
}

impl InputSpectrum {
    /// Bins above `top`, in cycles per sample, are left out.
    pub fn new(window_samples: usize, channels: usize, top: f32) -> Self {
        let shape = SpectrumShape {
            window_samples,
            decimation: 1,
            top,
        };
        let spectrum = Spectrum::new(shape, channels);
        Self {
            workspace: Workspace::new([&spectrum.fft]),
            spectrum,
        }
    }

    /// Of the window that ends at `end`.
    pub fn transform(&mut self, input: &[ChannelHistory], end: i64) -> &Spectrum {
        let length = self.spectrum.window_samples;
        let samples = |channel: usize| input[channel].slice(end - length as i64, length);
        self.spectrum
            .transform_samples(samples, &mut self.workspace);
        &self.spectrum
    }
}

/// Replaces `peaks` with the places of the values that are higher than both neighbours.
pub fn find_peaks(values: &[f32], peaks: &mut Vec<u32>) {
    peaks.clear();
    vectorised!(simd => {
        let inner = values.len().saturating_sub(2);
        for run in 0..inner.div_ceil(LANES) {
            let (values, places) = (&values[run * LANES..], lane_numbers(simd) + (run * LANES) as i32);
            let here = load(simd, &values[1..]);
            let is_peak = here.simd_gt(load(simd, values))
                & here.simd_ge(load(simd, &values[2..]))
                & places.simd_lt(inner as i32);
            append_places(is_peak, run * LANES + 1, peaks);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f32::consts::TAU;

    fn spectrum_of(channels: &[Vec<f32>]) -> Spectrum {
        let input = Vec::from_iter(channels.iter().map(|samples| {
            let mut history = ChannelHistory::new(1024);
            history.push(samples);
            history
        }));
        let mut spectrum = InputSpectrum::new(1024, channels.len(), 1.0);
        spectrum.transform(&input, 1024);
        spectrum.spectrum
    }

    fn cosine(cycles: f32, at_centre: Complex32) -> Vec<f32> {
        let rotor = |n: i32| Complex32::cis(TAU * cycles * n as f32 / 1024.0);
        Vec::from_iter((-512..512).map(|n| (at_centre * rotor(n)).re))
    }

    #[test]
    fn reassignment_finds_the_frequency_though_the_channels_cancel() {
        let spectrum = spectrum_of(&[Complex32::I, -Complex32::I].map(|phase| cosine(40.3, phase)));
        for (bin, offsets) in (39..).zip(spectrum.reassign(&[40]).offset_bins) {
            assert!((bin as f32 + offsets[0] - 40.3).abs() < 1e-3);
        }
    }

    #[test]
    fn each_channels_bins_add_up_to_its_own_value_at_the_centre() {
        let values = [(0.5, 0.1), (-0.2, 0.3), (0.0, -0.7)].map(|(re, im)| Complex32::new(re, im));
        for channels in 1..=3 {
            let waves = Vec::from_iter(values[..channels].iter().map(|&value| cosine(40.3, value)));
            let (spectrum, mut phasors) = (spectrum_of(&waves), Vec::new());
            spectrum.append_phasors(21..60, &mut phasors);
            for (channel, value) in values[..channels].iter().enumerate() {
                let sum: Complex32 = phasors[channel..].iter().step_by(channels).sum();
                assert!((sum - value).norm() < 1e-3, "{sum} {value}");
                assert_eq!(
                    phasors[20 * channels + channel],
                    spectrum.phasor(channel, 41)
                );
            }
            let power: f32 = phasors[20 * channels..][..channels]
                .iter()
                .map(Complex32::norm_sqr)
                .sum();
            assert!((spectrum.power[41] / power - 1.0).abs() < 1e-5);
        }
    }

    #[test]
    fn group_delay_finds_a_click() {
        let mut click = vec![0.0; 1024];
        click[512 + 100] = 1.0;
        let delay = spectrum_of(&[click]).reassign(&[77]).delay[0];
        assert!((1024.0 * delay - 100.0).abs() < 0.01);
    }
}
