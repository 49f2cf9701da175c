//! The loops over a spectrum's unwindowed bins.

use crate::analysis::sinusoid::sinc;
use crate::lanes::runs;
use rustfft::num_complex::Complex32;
use sinebank_math::simd::*;
use sinebank_math::{AlignedBuffer, rotor};
use std::ops::Range;

/// A sinusoid that is taken out is followed this far either side.
pub const TAPER_BINS: usize = 40;
/// Bin 0 is stored this far in, and as much again follows the last, so that whole vectors can be read.
pub const MARGIN: usize = 2 * LANES;

/// The real parts and the imaginary parts.
pub type Bins = [AlignedBuffer<f32>; 2];

pub fn silent_bins(count: usize) -> Bins {
    [(); 2].map(|()| AlignedBuffer::zeroed(count + 2 * MARGIN))
}

/// Writes the first `count` bins of one channel or two. Their phase moves to the window's centre by a
/// half turn in each odd bin.
#[inline(always)]
pub fn part_channels<S: Simd>(
    simd: S,
    [re, im]: &Bins,
    points: usize,
    count: usize,
    channels: &mut [Bins],
) {
    let (re, im) = (&re[..], &im[..]);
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
pub fn subtract_lobe(
    channels: &mut [Bins],
    places: Range<usize>,
    offset: f32,
    phasors: &[Complex32],
) {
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
    #[inline(always)]
    fn new(part: &'a [f32], first_bin: usize, count: usize) -> Self {
        let from = |bin: usize| runs(part, MARGIN - 1 + bin, count);
        Self([from(first_bin), from(first_bin + 1), from(first_bin + 2)])
    }

    /// For the real and the imaginary part.
    #[inline(always)]
    fn of([re, im]: &'a Bins, first_bin: usize, count: usize) -> [Self; 2] {
        [
            Self::new(re, first_bin, count),
            Self::new(im, first_bin, count),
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
pub fn windowed<S: Simd>([below, here, above]: [f32x16<S>; 3]) -> f32x16<S> {
    here.mul_add(2.0, below + above)
}

/// Each bin's power, or its slope.
#[inline(always)]
pub fn sum_over_channels<S: Simd, const IS_SLOPE: bool>(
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
pub fn append_phasors<S: Simd>(
    simd: S,
    channels: &[Bins],
    bins: Range<usize>,
    phasors: &mut Vec<Complex32>,
) {
    let (first_bin, count) = (bins.start, bins.len().div_ceil(LANES));
    if let [left, right] = channels {
        let ([a, b], [c, d]) = (
            Taps::of(left, first_bin, count),
            Taps::of(right, first_bin, count),
        );
        for run in 0..count {
            let [a, b, c, d] = interleave([
                windowed(a.at(simd, run)),
                windowed(b.at(simd, run)),
                windowed(c.at(simd, run)),
                windowed(d.at(simd, run)),
            ]);
            let parts = [*a, *b, *c, *d];
            let pairs =
                &parts.as_flattened().as_chunks().0[..2 * LANES.min(bins.len() - run * LANES)];
            phasors.extend(pairs.iter().map(|&[re, im]| Complex32::new(re, im)));
        }
        return;
    }
    let start = phasors.len();
    phasors.resize(start + bins.len() * channels.len(), Complex32::ZERO);
    let phasors = &mut phasors[start..];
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
