//! A Hann-windowed spectrum of all channels, with phase measured at the window's centre.
//!
//! The FFT is of the unwindowed samples. The window and its derivative are each three taps across
//! bins, so one transform gives both the spectrum and, by reassignment, each bin's true frequency.
//!
//! Two channels share each FFT, as its real and imaginary parts, and are parted by their symmetry.

use super::segment::Segment;
use super::sinusoid::{Sinusoid, sinc};
use crate::input::ChannelHistory;
use crate::lanes::{append_places, runs};
use rustfft::num_complex::Complex32;
use sinebank_math::simd::*;
use sinebank_math::{AlignedBuffer, Fft, rotor, turns_of, vectorised};
use std::ops::Range;

/// Keeps quotients finite in silence.
pub const TINY_POWER: f32 = 1e-30;
/// Past the main lobe, a bin says little about where its sound lies.
pub const MAX_OFFSET_BINS: f32 = 4.0;
/// `subtract` follows a sinusoid this far either side.
const TAPER_BINS: usize = 40;
/// Bin 0 is stored this far in, and as much again follows the last, so that whole vectors can be read.
const MARGIN: usize = 2 * LANES;

/// The real parts and the imaginary parts.
type Bins = [AlignedBuffer<f32>; 2];

#[derive(Clone, Copy)]
pub struct SpectrumShape {
    pub window_samples: usize,
    /// Its segments have one sample for this many of the window.
    pub decimation: usize,
    /// Bins above this, in cycles per sample, are left out.
    pub top: f32,
}

pub struct Spectrum {
    fft: Fft,
    window_samples: usize,
    bin_width: f32,
    phasor_bins: usize,
    /// The transform of two channels.
    pair: Bins,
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
        let bins = |count: usize| [(); 2].map(|()| AlignedBuffer::zeroed(count + 2 * MARGIN));
        Self {
            fft: Fft::new(points),
            window_samples: shape.window_samples,
            bin_width: 1.0 / shape.window_samples as f32,
            phasor_bins,
            pair: bins(points),
            silence: vec![0.0; channels % 2 * points],
            unwindowed: (0..channels).map(|_| bins(phasor_bins)).collect(),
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
    pub fn transform(&mut self, segment: &Segment) {
        let points = self.fft.points();
        self.transform_samples(|channel| segment.middle(channel, points));
    }

    fn transform_samples<'a>(&mut self, samples: impl Fn(usize) -> &'a [f32]) {
        let points = self.fft.points();
        for (index, channels) in self.unwindowed.chunks_mut(2).enumerate() {
            let odd = (channels.len() == 2).then(|| samples(2 * index + 1));
            let input = [samples(2 * index), odd.unwrap_or(&self.silence)];
            let output = self.pair.each_mut().map(|it| &mut it[MARGIN..][..points]);
            self.fft.transform(input, output);
            for part in &mut self.pair {
                part[MARGIN + points] = part[MARGIN];
            }
            vectorised!(simd => part_channels(simd, &self.pair, self.phasor_bins + 1, channels));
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
        phasors.resize(start + bins.len() * channels, Complex32::ZERO);
        let phasors = &mut phasors[start..];
        vectorised!(simd => write_phasors(simd, &self.unwindowed, bins.start, phasors));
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

/// Where in frequency and time the sound of a bin lies, for a bin in each lane.
pub struct Reassignment {
    /// How far above the bin below, the bin itself and the bin above, each for its own sound.
    pub offset_bins: [[f32; LANES]; 3],
    /// The group delay: how long after the window's centre, as a share of the window.
    pub delay: [f32; LANES],
}

impl Reassignment {
    /// Of up to `LANES` bins, in spectra with the same channels. The outermost give way to their neighbours.
    pub fn of<'a>(bins: impl Iterator<Item = (&'a Spectrum, usize)>) -> Self {
        let (mut lanes, mut count) = ([(&[][..], 0); LANES], 0);
        for (spectrum, bin) in bins {
            let bin = bin.max(1).min(spectrum.power.len() - 2);
            lanes[count] = (&spectrum.unwindowed[..], MARGIN - 2 + bin);
            count += 1;
        }
        let first = lanes[0];
        lanes[count..].fill(first);
        vectorised!(simd => Self::measure(simd, &lanes))
    }

    /// Each lane has its channels, and where its five taps begin.
    #[inline(always)]
    fn measure<S: Simd>(simd: S, lanes: &[(&[Bins], usize); LANES]) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        let (mut powers, mut slopes, mut turn) = ([zero; 3], [zero; 3], [zero; 2]);
        for channel in 0..lanes[0].0.len() {
            let mut values = [[zero; 3]; 2];
            for part in 0..2 {
                let mut taps = [zero; 8];
                for pair in 0..LANES / 2 {
                    let [(low, low_at), (high, high_at)] = [lanes[2 * pair], lanes[2 * pair + 1]];
                    taps[pair] =
                        f32x8::from_slice(simd, &low[channel][part][low_at..][..8]).combine(
                            f32x8::from_slice(simd, &high[channel][part][high_at..][..8]),
                        );
                }
                let taps = deinterleave(taps);
                for bin in 0..3 {
                    let value = windowed([taps[bin], taps[bin + 1], taps[bin + 2]]);
                    powers[bin] = value.mul_add(value, powers[bin]);
                    slopes[bin] = value.mul_add(taps[bin + 2] - taps[bin], slopes[bin]);
                    values[part][bin] = value;
                }
            }
            let [re, im] = values;
            turn[0] += re[1] * (re[0] + re[2]) + im[1] * (im[0] + im[2]);
            turn[1] += re[1] * (im[0] - im[2]) - im[1] * (re[0] - re[2]);
        }
        let (mut offset_bins, mut delay) = ([[0.0; LANES]; 3], [0.0; LANES]);
        for bin in 0..3 {
            let offset = slopes[bin] / (powers[bin] + TINY_POWER);
            offset_bins[bin] = *offset.max(-MAX_OFFSET_BINS).min(MAX_OFFSET_BINS);
        }
        let [re, im] = [*turn[0], *turn[1]];
        for lane in 0..LANES {
            delay[lane] = turns_of(Complex32::new(re[lane], im[lane]));
        }
        Self { offset_bins, delay }
    }
}

/// The spectrum of input that has all arrived, and so needs no forecast.
pub struct InputSpectrum {
    pub spectrum: Spectrum,
}

impl InputSpectrum {
    /// Bins above `top`, in cycles per sample, are left out.
    pub fn new(window_samples: usize, channels: usize, top: f32) -> Self {
        let shape = SpectrumShape {
            window_samples,
            decimation: 1,
            top,
        };
        Self {
            spectrum: Spectrum::new(shape, channels),
        }
    }

    /// Of the window that ends at `end`.
    pub fn transform(&mut self, input: &[ChannelHistory], end: i64) -> &Spectrum {
        let length = self.spectrum.window_samples;
        let samples = |channel: usize| input[channel].slice(end - length as i64, length);
        self.spectrum.transform_samples(samples);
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

/// Writes the first `count` bins of one channel or two. Their phase moves to the window's centre by a
/// half turn in each odd bin.
#[inline(always)]
fn part_channels<S: Simd>(simd: S, [re, im]: &Bins, count: usize, channels: &mut [Bins]) {
    let (re, im, points) = (&re[..], &im[..], re.len() - 2 * MARGIN);
    let signs = (lane_numbers(simd) & 1).simd_eq(0);
    let gain = f32x16::splat(simd, 0.25 / points as f32);
    let gain = signs.select(gain, -gain);
    let count = count.div_ceil(LANES);
    let mirror = MARGIN + points + 1 - count * LANES;
    // The odd channel's bins are the even one's, a quarter turn on.
    for (bins, (re, im, im_gain)) in channels.iter_mut().zip([(re, im, gain), (im, re, -gain)]) {
        for (part, (from, sign, gain)) in
            bins.iter_mut().zip([(re, 1.0, gain), (im, -1.0, im_gain)])
        {
            let (up, down) = (runs(from, MARGIN, count), runs(from, mirror, count));
            let to = &mut part[MARGIN..].as_chunks_mut().0[..count];
            for run in 0..count {
                let mirrored = f32x16::load_array(simd, down[count - 1 - run]).reverse();
                to[run] = *(mirrored.mul_add(sign, up[run]) * gain);
            }
        }
    }
}

#[inline(always)]
fn subtract_lobe(channels: &mut [Bins], places: Range<usize>, offset: f32, phasors: &[Complex32]) {
    let mut shares = [0.0; 2 * TAPER_BINS + 1];
    for step in 0..places.len().min(shares.len()) {
        let offset = offset - step as i32 as f32;
        let taper = rotor(offset * (0.25 / TAPER_BINS as f32)).re;
        shares[step] = 0.25 * taper * taper * sinc(offset);
    }
    for (bins, phasor) in channels.iter_mut().zip(phasors) {
        for (part, value) in bins.iter_mut().zip([phasor.re, phasor.im]) {
            for (bin, share) in part[places.clone()].iter_mut().zip(&shares) {
                *bin -= value * share;
            }
        }
    }
}

/// Runs of one part of a channel's bins, and of their neighbours.
struct Taps<'a>([&'a [[f32; LANES]]; 3]);

impl<'a> Taps<'a> {
    /// For the real and the imaginary part.
    #[inline(always)]
    fn of([re, im]: &'a Bins, first_bin: usize, count: usize) -> [Self; 2] {
        let at = MARGIN + first_bin;
        [
            Self([
                runs(re, at - 1, count),
                runs(re, at, count),
                runs(re, at + 1, count),
            ]),
            Self([
                runs(im, at - 1, count),
                runs(im, at, count),
                runs(im, at + 1, count),
            ]),
        ]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, run: usize) -> [f32x16<S>; 3] {
        let [below, here, above] = self.0;
        [
            below[run].simd_into(simd),
            here[run].simd_into(simd),
            above[run].simd_into(simd),
        ]
    }
}

#[inline(always)]
fn windowed<S: Simd>([below, here, above]: [f32x16<S>; 3]) -> f32x16<S> {
    here.mul_add(2.0, below + above)
}

/// Each bin's power, or its slope.
#[inline(always)]
fn sum_over_channels<S: Simd, const IS_SLOPE: bool>(
    simd: S,
    channels: &[Bins],
    first_bin: usize,
    sums: &mut [f32],
) {
    for (channel, bins) in channels.iter().enumerate() {
        let parts = Taps::of(bins, first_bin, sums.len().div_ceil(LANES));
        for (run, sums) in sums.chunks_mut(LANES).enumerate() {
            let mut sum = if channel == 0 {
                f32x16::splat(simd, 0.0)
            } else {
                load(simd, sums)
            };
            for part in &parts {
                let taps = part.at(simd, run);
                let value = windowed(taps);
                sum = value.mul_add(if IS_SLOPE { taps[2] - taps[0] } else { value }, sum);
            }
            store(*sum, sums);
        }
    }
}

#[inline(always)]
fn write_phasors<S: Simd>(simd: S, channels: &[Bins], first_bin: usize, phasors: &mut [Complex32]) {
    let count = phasors.len().div_ceil(LANES * channels.len());
    if let [left, right] = channels {
        let ([a, b], [c, d]) = (
            Taps::of(left, first_bin, count),
            Taps::of(right, first_bin, count),
        );
        for (run, phasors) in phasors.chunks_mut(2 * LANES).enumerate() {
            let [a, b, c, d] = interleave([
                windowed(a.at(simd, run)),
                windowed(b.at(simd, run)),
                windowed(c.at(simd, run)),
                windowed(d.at(simd, run)),
            ]);
            let parts = [*a, *b, *c, *d];
            let (pairs, mut stereo) = (
                parts.as_flattened().as_chunks().0,
                [Complex32::ZERO; 2 * LANES],
            );
            for (phasor, &[re, im]) in stereo.iter_mut().zip(pairs) {
                *phasor = Complex32::new(re, im);
            }
            store(stereo, phasors);
        }
        return;
    }
    for (channel, bins) in channels.iter().enumerate() {
        let [re, im] = Taps::of(bins, first_bin, count);
        for (run, phasors) in phasors.chunks_mut(LANES * channels.len()).enumerate() {
            let (re, im) = (windowed(re.at(simd, run)), windowed(im.at(simd, run)));
            for (lane, bin) in phasors.chunks_exact_mut(channels.len()).enumerate() {
                bin[channel] = Complex32::new(re[lane], im[lane]);
            }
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
