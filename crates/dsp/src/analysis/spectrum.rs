//! A Hann-windowed spectrum of all channels, with phase measured at the window's centre.
//!
//! The FFT is of the unwindowed samples. The window and its derivative are each three taps across
//! bins, so one transform gives both the spectrum and, by reassignment, each bin's true frequency.
//!
//! Two channels share each FFT. A product summed over them is half its sum over the positive and the
//! negative frequency, so they are parted only for the bins that are played.

use super::segment::Segment;
use super::sinusoid::{Sinusoid, sinc};
use crate::input::ChannelHistory;
use multiversion::multiversion;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};
use sinebank_math::{AlignedBuffer, rotor, turns_of};
use std::ops::Range;
use std::sync::Arc;

/// Keeps quotients finite in silence.
pub const TINY_POWER: f32 = 1e-30;
/// Past the main lobe, a bin says little about where its sound lies.
pub const MAX_OFFSET_BINS: f32 = 4.0;
/// `subtract` follows a sinusoid this far either side.
const TAPER_BINS: i32 = 40;

#[derive(Clone, Copy)]
pub struct SpectrumShape {
    pub window_samples: usize,
    /// Its segments have one sample for this many of the window.
    pub decimation: usize,
    /// Bins above this, in cycles per sample, are left out.
    pub top: f32,
}

pub struct Spectrum {
    fft: Arc<dyn Fft<f32>>,
    points: usize,
    window_samples: usize,
    channels: usize,
    /// For each pair of channels, the unwindowed transform from bin −1 to bin `points + 1`.
    unwindowed: Vec<AlignedBuffer>,
    /// Scaled so that the bins of a sinusoid add up to its amplitude.
    tap_gain: f32,
    /// Summed over the channels, never as samples, so that opposite polarity cannot cancel.
    pub power: Vec<f32>,
}

impl Spectrum {
    pub fn new(planner: &mut FftPlanner<f32>, shape: SpectrumShape, channels: usize) -> Self {
        let points = shape.window_samples / shape.decimation;
        let pair = |_| AlignedBuffer::with_lead(points + 3, 1);
        let top_bins = (shape.top * shape.window_samples as f32) as usize + 2;
        Self {
            fft: planner.plan_fft_forward(points),
            points,
            window_samples: shape.window_samples,
            channels,
            unwindowed: (0..channels.div_ceil(2)).map(pair).collect(),
            tap_gain: 0.5 / points as f32,
            power: vec![0.0; top_bins.min(points / 2 + 1)],
        }
    }

    /// The length that `transform` needs.
    pub fn scratch_points(&self) -> usize {
        self.fft.get_immutable_scratch_len()
    }

    pub fn window_samples(&self) -> usize {
        self.window_samples
    }

    /// In cycles per sample.
    pub fn bin_width(&self) -> f32 {
        1.0 / self.window_samples as f32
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
        self.points / 2 + 1
    }

    /// Transforms the middle of the segment.
    pub fn transform(&mut self, segment: &Segment, scratch: &mut [Complex32]) {
        let points = self.points;
        for (pair, bins) in self.unwindowed.iter_mut().enumerate() {
            let samples = segment.middle(pair, points);
            (self.fft).process_immutable_with_scratch(samples, &mut bins[1..=points], scratch);
        }
        self.measure_power(self.power.len());
    }

    /// Takes sinusoids out, given as at the window's centre. They are tapered in frequency, which
    /// leaves a little of them at the window's ends, where it weighs nothing.
    pub fn subtract(&mut self, sinusoids: &[Sinusoid]) {
        let (points, mut end) = (self.points as i32, 0);
        for sinusoid in sinusoids {
            let place = sinusoid.frequency * self.window_samples as f32;
            let around = place as i32 + 1 - TAPER_BINS..=place as i32 + TAPER_BINS;
            end = end.max(*around.end() as usize + 2);
            for bin in around {
                let offset = place - bin as f32;
                let taper = rotor(offset / (4 * TAPER_BINS) as f32).re.powi(2);
                let gain = (points / 2 * (1 - 2 * (bin & 1))) as f32 * taper * sinc(offset);
                for (bins, &[even, odd]) in self
                    .unwindowed
                    .iter_mut()
                    .zip(sinusoid.phasors.as_chunks().0)
                {
                    bins[1 + bin.rem_euclid(points) as usize] -= (even + odd * Complex32::I) * gain;
                    bins[1 + (-bin).rem_euclid(points) as usize] -=
                        (even.conj() + odd.conj() * Complex32::I) * gain;
                }
            }
        }
        self.measure_power(end.min(self.power.len()));
    }

    /// Of the bins below `end`.
    fn measure_power(&mut self, end: usize) {
        let (points, power) = (self.points, &mut self.power[..end]);
        power.fill(0.0);
        for bins in &mut self.unwindowed {
            (bins[0], bins[points + 1], bins[points + 2]) = (bins[points], bins[1], bins[2]);
            add_power(power, both_sides(bins, 0..end), self.tap_gain);
        }
    }

    #[inline]
    pub fn phasor(&self, channel: usize, bin: usize) -> Complex32 {
        let [positive, negative] = both_sides(&self.unwindowed[channel / 2], bin..bin + 1);
        part_channels(windowed(positive), windowed(negative), bin, self.tap_gain)[channel % 2]
    }

    /// Appends the bins' phasors, channel by channel within each bin.
    pub fn append_phasors(&self, bins: Range<usize>, phasors: &mut Vec<Complex32>) {
        let (start, channels) = (phasors.len(), self.channels);
        phasors.resize(start + bins.len() * channels, Complex32::ZERO);
        for (pair, unwindowed) in self.unwindowed.iter().enumerate() {
            let (phasors, sides) = (&mut phasors[start..], both_sides(unwindowed, bins.clone()));
            write_phasors(
                phasors,
                channels,
                2 * pair,
                sides,
                bins.start,
                self.tap_gain,
            );
        }
        // DC and Nyquist have no mirror image to stand in for.
        for edge in [0, self.points / 2]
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
        let slopes = self.unwindowed.iter().map(|unwindowed| {
            let [positive, negative] = both_sides(unwindowed, bin..bin + 1);
            slope(positive, self.tap_gain) - slope(negative, self.tap_gain)
        });
        let offset = slopes.sum::<f32>() / (self.power[bin] + TINY_POWER);
        offset.clamp(-MAX_OFFSET_BINS, MAX_OFFSET_BINS)
    }

    /// For each bin, `offset_bins` times its power.
    pub fn write_slopes(&self, bins: Range<usize>, slopes: &mut [f32]) {
        slopes.fill(0.0);
        for unwindowed in &self.unwindowed {
            add_slopes(slopes, both_sides(unwindowed, bins.clone()), self.tap_gain);
        }
    }

    /// When the sound in a bin happens, from the window's centre.
    pub fn group_delay_samples(&self, bin: usize) -> f32 {
        let bin = bin.clamp(1, self.power.len() - 2);
        let mut turn = Complex32::ZERO;
        for unwindowed in &self.unwindowed {
            for taps in both_sides(unwindowed, bin - 1..bin + 2) {
                let (below, here, above) =
                    (windowed(taps), windowed(&taps[1..]), windowed(&taps[2..]));
                turn -= here * above.conj() + below * here.conj();
            }
        }
        turns_of(turn) * self.window_samples as f32
    }
}

/// The spectrum of input that has all arrived, and so needs no forecast.
pub struct InputSpectrum {
    pub spectrum: Spectrum,
    segment: Segment,
    scratch: AlignedBuffer,
}

impl InputSpectrum {
    /// Bins above `top`, in cycles per sample, are left out.
    pub fn new(
        planner: &mut FftPlanner<f32>,
        window_samples: usize,
        channels: usize,
        top: f32,
    ) -> Self {
        let shape = SpectrumShape {
            window_samples,
            decimation: 1,
            top,
        };
        let spectrum = Spectrum::new(planner, shape, channels);
        Self {
            segment: Segment::new(window_samples, channels),
            scratch: AlignedBuffer::zeroed(spectrum.scratch_points()),
            spectrum,
        }
    }

    /// Of the window that ends at `end`.
    pub fn transform(&mut self, input: &[ChannelHistory], end: i64) -> &Spectrum {
        let length = self.spectrum.window_samples;
        (self.segment).write(0, |channel| {
            input[channel].slice(end - length as i64, length)
        });
        self.spectrum.transform(&self.segment, &mut self.scratch);
        &self.spectrum
    }
}

/// Replaces `peaks` with the bins that are louder than both neighbours.
pub fn find_peaks(power: &[f32], peaks: &mut Vec<u32>) {
    peaks.resize(power.len(), 0);
    let mut count = 0;
    // Without a branch, which would be mispredicted half the time.
    for (bin, power) in (1..).zip(power.windows(3)) {
        peaks[count] = bin;
        count += usize::from((power[1] > power[0]) & (power[1] >= power[2]));
    }
    peaks.truncate(count);
}

/// The taps of some bins at the positive frequencies, and at the negative ones, which run backwards.
type Sides<'a> = [&'a [Complex32]; 2];

#[inline(always)]
fn both_sides(unwindowed: &[Complex32], bins: Range<usize>) -> Sides<'_> {
    let (length, last) = (bins.len() + 2, unwindowed.len() - 2);
    [
        &unwindowed[bins.start..][..length],
        &unwindowed[last - bins.end..][..length],
    ]
}

#[inline(always)]
fn windowed(taps: &[Complex32]) -> Complex32 {
    (taps[1] + taps[1]) - (taps[0] + taps[2])
}

#[inline(always)]
fn slope(taps: &[Complex32], tap_gain: f32) -> f32 {
    let (step, value) = (taps[0] - taps[2], windowed(taps));
    (step.re * value.re + step.im * value.im) * (0.5 * tap_gain * tap_gain)
}

/// The even and the odd channel. Phase moves to the window's centre by a half turn in each odd bin.
#[inline(always)]
fn part_channels(
    positive: Complex32,
    negative: Complex32,
    bin: usize,
    tap_gain: f32,
) -> [Complex32; 2] {
    let gain = f32::from_bits((0.5 * tap_gain).to_bits() | (bin as u32) << 31);
    [
        Complex32::new(positive.re + negative.re, positive.im - negative.im) * gain,
        Complex32::new(positive.im + negative.im, negative.re - positive.re) * gain,
    ]
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn add_power(power: &mut [f32], sides: Sides, tap_gain: f32) {
    let bin_power = |taps: &[Complex32]| windowed(taps).norm_sqr() * (0.5 * tap_gain * tap_gain);
    for (power, taps) in power.iter_mut().zip(sides[0].windows(3)) {
        *power += bin_power(taps);
    }
    for (power, taps) in power.iter_mut().rev().zip(sides[1].windows(3)) {
        *power += bin_power(taps);
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn add_slopes(slopes: &mut [f32], sides: Sides, tap_gain: f32) {
    for (sum, taps) in slopes.iter_mut().zip(sides[0].windows(3)) {
        *sum += slope(taps, tap_gain);
    }
    for (sum, taps) in slopes.iter_mut().rev().zip(sides[1].windows(3)) {
        *sum -= slope(taps, tap_gain);
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn write_phasors(
    phasors: &mut [Complex32],
    channels: usize,
    even_channel: usize,
    sides: Sides,
    first_bin: usize,
    tap_gain: f32,
) {
    // Plain indices, since a zip of windows is not inlined across instruction sets.
    let count = phasors.len() / channels;
    let (positive, negative) = (&sides[0][..count + 2], &sides[1][..count + 2]);
    if channels == 2 {
        let pairs = &mut phasors.as_chunks_mut().0[..count];
        for step in 0..count {
            let [above, below] = [&positive[step..], &negative[count - 1 - step..]];
            pairs[step] =
                part_channels(windowed(above), windowed(below), first_bin + step, tap_gain);
        }
        return;
    }
    for (step, bin) in phasors.chunks_exact_mut(channels).enumerate() {
        let [above, below] = [&positive[step..], &negative[count - 1 - step..]];
        let [even, odd] =
            part_channels(windowed(above), windowed(below), first_bin + step, tap_gain);
        bin[even_channel] = even;
        if let Some(phasor) = bin.get_mut(even_channel + 1) {
            *phasor = odd;
        }
    }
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
        let mut spectrum = InputSpectrum::new(&mut FftPlanner::new(), 1024, channels.len(), 1.0);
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
        for bin in 39..=41 {
            assert!((bin as f32 + spectrum.offset_bins(bin) - 40.3).abs() < 1e-3);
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
        assert!((spectrum_of(&[click]).group_delay_samples(77) - 100.0).abs() < 0.01);
    }
}
