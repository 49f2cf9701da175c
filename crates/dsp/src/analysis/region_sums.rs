//! Cuts a band of a spectrum at its valleys, and sums over the bins of each region.
//!
//! Regions are a few bins wide, so a loop over each would be mispredicted at every end. The sums are
//! segmented scans instead, whose last values are then packed together.

use super::spectrum::Spectrum;
use sinebank_math::simd::*;
use sinebank_math::vectorised;
use std::ops::Range;

/// Each vector has a value for each region, and room for `LANES` more.
pub struct RegionSums {
    pub count: usize,
    /// Where each region begins, in bins from the band's first, and then where the last ends.
    pub edges: Vec<f32>,
    /// Power, and the same bins' power a frame before. Then a weight, and that times the true frequency
    /// in bins from the band's first.
    pub totals: [Vec<f32>; 4],
    /// The power where each region meets the one below.
    pub valleys: Vec<f32>,
    slopes: Vec<f32>,
}

impl RegionSums {
    pub fn new(max_bins: usize) -> Self {
        let room = || vec![0.0; max_bins + 2 * LANES];
        Self {
            count: 0,
            edges: room(),
            totals: [(); 4].map(|()| room()),
            valleys: room(),
            slopes: room(),
        }
    }

    /// Also gives each bin the number of its region, counting from `first_region`. The slices have a
    /// value for each bin of the spectrum.
    pub fn measure(
        &mut self,
        spectrum: &Spectrum,
        bins: Range<usize>,
        past_power: &[f32],
        first_region: usize,
        bin_regions: &mut [u32],
    ) {
        let (first, count) = (bins.start, bins.len());
        spectrum.write_slopes(first, &mut self.slopes[..count.next_multiple_of(LANES)]);
        let powers = [&spectrum.power[first..], &past_power[first..]];
        self.valleys[0] = spectrum.power[first].min(spectrum.power[first.saturating_sub(1)]);
        let bin_regions = &mut bin_regions[first..];
        vectorised!(simd => self.scan(simd, count, powers, first_region, bin_regions));
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &mut self,
        simd: S,
        bins: usize,
        [powers, past_powers]: [&[f32]; 2],
        first_region: usize,
        bin_regions: &mut [u32],
    ) {
        let zero = f32x16::splat(simd, 0.0);
        let (mut count, mut last_power, mut carried) = (0, zero, [0.0; 4]);
        for run in 0..bins.div_ceil(LANES) {
            let at = run * LANES;
            let places = (lane_numbers(simd) + at as i32).to_float::<f32x16<S>>();
            let (power, slope) = (load(simd, &powers[at..]), read(simd, &self.slopes, at));
            let below = last_power.slide::<{ LANES - 1 }>(power);
            let above = load(simd, &powers[at + 1..]);
            let beyond = load(simd, powers.get(at + 2..).unwrap_or_default());
            // A valley's own bin goes to the side that its true frequency lies on.
            let next_slope = read(simd, &self.slopes, at + 1);
            let is_valley = power.simd_lt(below) & power.simd_le(above) & slope.simd_le(0.0);
            let is_before = above.simd_lt(power) & above.simd_le(beyond) & next_slope.simd_gt(0.0);
            let is_inner = places.simd_gt(0.0) & places.simd_lt(bins as f32 - 2.0);
            let is_end = ((is_valley | is_before) & is_inner) | places.simd_eq(bins as f32 - 1.0);

            // The weight is the square of power, so that a region's frequency is its peak's more than
            // its skirts'. It is scaled and raised so as neither to overflow nor to turn denormal.
            let emphasis = power.mul_add(1e6, 1e-6);
            let ends = is_end.select(zero + 1.0, zero);
            let mut scan = Scan {
                sums: [
                    power,
                    load(simd, &past_powers[at..]),
                    emphasis * power,
                    emphasis * power.mul_add(places, slope),
                ],
                ends_before: ends.shift_elements_right::<1>(0.0),
            };
            scan.step::<1>();
            scan.step::<2>();
            scan.step::<4>();
            scan.step::<8>();
            let regions = scan.ends_before.to_int::<i32x16<S>>() + (first_region + count) as i32;
            store(*regions.cast_unsigned(), &mut bin_regions[at..]);
            let is_first = scan.ends_before.simd_eq(0.0);
            for n in 0..4 {
                let sums = is_first.select(scan.sums[n] + carried[n], scan.sums[n]);
                (sums.compress(is_end)).store_slice(&mut self.totals[n][count..][..LANES]);
                carried[n] = is_end.select(zero, sums)[LANES - 1];
            }
            ((places + 1.0).compress(is_end)).store_slice(&mut self.edges[count + 1..][..LANES]);
            (power.min(above).compress(is_end))
                .store_slice(&mut self.valleys[count + 1..][..LANES]);
            (count, last_power) = (count + count_true(is_end), power);
        }
        self.count = count;
    }
}

/// Hillis and Steele's scan, which stops at the end of each region.
struct Scan<S: Simd> {
    sums: [f32x16<S>; 4],
    /// How many regions end within the lanes that have been summed.
    ends_before: f32x16<S>,
}

impl<S: Simd> Scan<S> {
    #[inline(always)]
    fn step<const REACH: usize>(&mut self) {
        let goes_on = self.ends_before.simd_eq(0.0);
        for sums in &mut self.sums {
            *sums = goes_on.select(*sums + sums.shift_elements_right::<REACH>(0.0), *sums);
        }
        self.ends_before += self.ends_before.shift_elements_right::<REACH>(0.0);
    }
}
