//! Time and frequency reassignment (Auger and Flandrin), for a few chosen bins at a time.

use super::bins::{Bins, MARGIN, windowed};
use super::{MAX_OFFSET_BINS, Spectrum, TINY_POWER};
use rustfft::num_complex::Complex32;
use sinebank_math::simd::*;
use sinebank_math::{turns_of, vectorised};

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
