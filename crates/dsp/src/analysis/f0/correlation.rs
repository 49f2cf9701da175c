//! Normalised cross-correlation of a signal with itself one lag later, centred on one moment.

use crate::lanes::runs;
use sinebank_math::simd::*;
use sinebank_math::vectorised;

/// −80 dBFS. Anything quieter has no pitch.
pub const QUIETEST_POWER: f32 = 1e-8;
const TINY_ENERGY: f32 = 1e-18;

/// The two segments of `length` that lie `lag` apart about `centre`, or as near it as they fit.
pub fn segments(signal: &[f32], centre: f32, lag: usize, length: usize) -> [&[f32]; 2] {
    let start = ((centre - (lag + length) as f32 / 2.0 + 1.0) as usize)
        .min(signal.len().saturating_sub(lag + length));
    let both = signal.get(start..start + lag + length);
    both.map_or([&[]; 2], |both| [&both[..length], &both[lag..]])
}

/// The correlation at every lag from 0 up. Most of its sums take one product in `STEP`, which is 1, or 2 for a
/// signal with no treble.
pub struct Correlations<const STEP: usize> {
    /// For each lag, −1 to 1.
    pub values: Vec<f32>,
    window: usize,
}

impl<const STEP: usize> Correlations<STEP> {
    pub fn new(lags: usize, window: usize) -> Self {
        Self {
            values: vec![1.0; lags],
            window,
        }
    }

    /// Over `window` samples, or over one lag if that is longer. Lags from about `lags` on are kept
    /// as they were.
    pub fn measure(&mut self, signal: &[f32], centre: f32, lags: usize) {
        vectorised!(simd => self.correlate(simd, signal, centre, lags));
    }

    /// Most lags reach the end of the signal. They then share their later segment, and each takes a lane.
    #[inline(always)]
    fn correlate<S: Simd>(&mut self, simd: S, signal: &[f32], centre: f32, lags: usize) {
        let zero = f32x16::splat(simd, 0.0);
        let is_summed = (lane_numbers(simd) & (STEP as i32 - 1)).simd_eq(0);
        for (run, values) in self.values[1..].chunks_mut(LANES).enumerate() {
            let longest = (run + 1) * LANES;
            let length = self.window.max(longest);
            if run * LANES >= lags {
                return;
            }
            if centre + ((longest - LANES + length) / 2) as f32 + 1.0 < signal.len() as f32 {
                for (lane, value) in values.iter_mut().enumerate() {
                    let lag = run * LANES + lane + 1;
                    *value = plain_correlation(simd, segments(signal, centre, lag, length));
                }
                continue;
            }
            let Some(start) = signal.len().checked_sub(longest + length) else {
                values.fill(0.0);
                continue;
            };
            let (earlier, later) = (
                &signal[start..],
                runs(signal, start + longest, length / LANES),
            );
            // Two of each sum, so that no addition waits for the last.
            let (mut products, mut energies, mut later_energies) = ([zero; 2], [zero; 2], zero);
            for (index, later) in later.iter().enumerate() {
                let earlier = &earlier[index * LANES..][..2 * LANES];
                for n in 0..LANES / STEP {
                    let samples = read(simd, earlier, n * STEP);
                    products[n % 2] = samples.mul_add(later[n * STEP], products[n % 2]);
                    energies[n % 2] = samples.mul_add(samples, energies[n % 2]);
                }
                later_energies = f32x16::load_array(simd, *later).mul_add(*later, later_energies);
            }
            let later_energy = is_summed.select(later_energies, zero).reduce_sum();
            let scale = (energies[0] + energies[1]).sqrt() * later_energy.sqrt() + TINY_ENERGY;
            store(*((products[0] + products[1]) / scale).reverse(), values);
        }
    }
}

/// Of whole vectors.
#[inline(always)]
fn plain_correlation<S: Simd>(simd: S, [earlier, later]: [&[f32]; 2]) -> f32 {
    let (count, mut sums) = (earlier.len() / LANES, [f32x16::splat(simd, 0.0); 3]);
    let (earlier, later) = (runs(earlier, 0, count), runs(later, 0, count));
    for run in 0..count {
        sums = add_products(
            sums,
            earlier[run].simd_into(simd),
            later[run].simd_into(simd),
        );
    }
    normalise(sums)
}

/// At one lag, under a tapered window, so that it does not ripple as pulses enter and leave.
#[inline(always)]
fn tapered_correlation<S: Simd>(simd: S, earlier: &[f32], later: &[f32]) -> f32 {
    let step = 2.0 / earlier.len() as f32;
    let mut sums = [f32x16::splat(simd, 0.0); 3];
    for run in 0..earlier.len().div_ceil(LANES) {
        // The last vector overlaps the one before, and leaves out the samples that were in that.
        let at = (run * LANES).min(earlier.len().saturating_sub(LANES));
        let numbers = lane_numbers(simd) + at as i32;
        let place = (numbers.to_float::<f32x16<S>>() + 0.5) * step - 1.0;
        let is_new = numbers.simd_ge((run * LANES) as i32);
        let taper = is_new.select(place.mul_add(-place, 1.0), f32x16::splat(simd, 0.0));
        let (a, b) = (
            taper * load(simd, &earlier[at..]),
            taper * load(simd, &later[at..]),
        );
        sums = add_products(sums, a, b);
    }
    normalise(sums)
}

#[inline(always)]
fn add_products<S: Simd>(
    [ab, aa, bb]: [f32x16<S>; 3],
    a: f32x16<S>,
    b: f32x16<S>,
) -> [f32x16<S>; 3] {
    [a.mul_add(b, ab), a.mul_add(a, aa), b.mul_add(b, bb)]
}

#[inline(always)]
fn normalise<S: Simd>([ab, aa, bb]: [f32x16<S>; 3]) -> f32 {
    ab.reduce_sum() / (aa.reduce_sum().sqrt() * bb.reduce_sum().sqrt() + TINY_ENERGY)
}

/// The peak of the tapered correlation that is nearest to `lag`: its place and its height.
pub fn climb(signal: &[f32], centre: f32, lag: f32, window: usize) -> Option<(f32, f32)> {
    let correlation = |lag: usize| {
        // An odd lag takes an odd window, so that every lag is centred on the same sample.
        let [earlier, later] = segments(signal, centre, lag, window / 2 * 2 + lag % 2);
        vectorised!(simd => tapered_correlation(simd, earlier, later))
    };
    let mut lag = (lag.round() as usize).max(2);
    let mut around = [lag - 1, lag, lag + 1].map(correlation);
    for _ in 0..=lag / 16 {
        let [before, here, after] = around;
        if after > here.max(before) {
            lag += 1;
            around = [here, after, correlation(lag + 1)];
        } else if before > here && lag > 2 {
            lag -= 1;
            around = [correlation(lag - 1), before, here];
        } else {
            let (offset, height) = parabolic_peak(around);
            return Some((lag as f32 + offset, height));
        }
    }
    None
}

pub fn whole_lanes(length: usize) -> usize {
    length.next_multiple_of(LANES)
}

/// The top of the parabola through three values: its distance from the middle one, and its height.
pub fn parabolic_peak([before, here, after]: [f32; 3]) -> (f32, f32) {
    let bend = (2.0 * here - before - after).max(1e-9);
    let offset = (0.5 * (after - before) / bend).clamp(-1.0, 1.0);
    (offset, here + 0.25 * (after - before) * offset)
}
