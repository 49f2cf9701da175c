//! The frame's spectral peaks, each with a tonality from its height over the local spectral floor.

use super::frame::AnalysisFrame;
use super::peak_region::PeakRegion;
use crate::lanes::{look_up, pick};
use crate::plan::{Grouping, Plan};
use sinebank_math::simd::*;
use sinebank_math::vectorised;
use std::ops::Range;

/// The floor under a bin is the geometric mean of this many on either side.
const FLOOR_REACH_BINS: usize = 10;
/// Noise seldom stands this far above its floor, and a partial nearly always stands higher.
const DOUBTFUL_DB: Range<f32> = 8.0..13.0;
/// Of `rough_logarithm`.
pub const DB_PER_STEP: f32 = 3.0103 / (1 << 23) as f32;

#[derive(Clone, Debug)]
pub struct Peak {
    /// Cycles per sample.
    pub frequency: f32,
    pub power: f32,
    /// The share of it that is a partial, 0 to 1.
    pub tonality: f32,
    /// One region, or in Classic a run of bins.
    pub regions: Range<usize>,
    pub top_region: usize,
}

pub struct PeakList {
    /// From low to high.
    pub list: Vec<Peak>,
    floor: SpectralFloor,
    regions_are_bins: bool,
}

impl PeakList {
    pub fn new(plan: &Plan) -> Self {
        Self {
            list: Vec::with_capacity(plan.max_bins()),
            floor: SpectralFloor::new(plan),
            regions_are_bins: plan.grouping == Grouping::SingleBins,
        }
    }

    pub fn update(&mut self, analysis: &AnalysisFrame) {
        self.floor.update(&analysis.main_power);
        self.list.clear();
        let regions = &analysis.regions;
        let peak = |top_region: usize, power: f32, own: Range<usize>| Peak {
            frequency: regions[top_region].frequency,
            power,
            tonality: 0.0,
            regions: own,
            top_region,
        };
        if self.regions_are_bins {
            let mut start = 0;
            while start < regions.len() {
                let (top, end) = top_and_end(regions, start);
                let power = regions[start..end].iter().map(|region| region.power).sum();
                self.list.push(peak(top, power, start..end));
                start = end;
            }
        } else {
            let each = |index: usize| peak(index, regions[index].power, index..index + 1);
            self.list.extend((0..regions.len()).map(each));
        }
        vectorised!(simd => for peaks in self.list.chunks_mut(LANES) {
            let tonalities = self.floor.tonalities(pick(simd, peaks, |peak| peak.frequency));
            for lane in 0..peaks.len() {
                peaks[lane].tonality = tonalities[lane];
            }
        });
    }
}

/// The local geometric mean of a power spectrum.
pub struct SpectralFloor {
    /// How far each bin stands above it.
    pub heights_db: Vec<f32>,
    /// Running sums of logarithms, which are exact as integers, even when they wrap. They begin one
    /// reach before the first bin.
    sums: Vec<u32>,
}

impl SpectralFloor {
    /// Leaves room for a sum of logarithms.
    const SHIFT: u32 = 5;

    pub fn new(plan: &Plan) -> Self {
        Self {
            heights_db: Vec::with_capacity(plan.max_bins()),
            sums: vec![0; plan.max_bins() + 3 * LANES],
        }
    }

    pub fn update(&mut self, power: &[f32]) {
        self.heights_db.resize(power.len(), 0.0);
        vectorised!(simd => self.measure(simd, power));
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, power: &[f32]) {
        let (sums, mut total) = (&mut self.sums[..], 0u32);
        for run in 0..(power.len() + FLOOR_REACH_BINS).div_ceil(LANES) {
            let power = power.get(run * LANES..).unwrap_or_default();
            let mut scan = load(simd, power).to_bits() >> Self::SHIFT;
            scan += scan.shift_elements_right::<1>(0);
            scan += scan.shift_elements_right::<2>(0);
            scan += scan.shift_elements_right::<4>(0);
            scan += scan.shift_elements_right::<8>(0);
            store(
                *(scan + total),
                &mut sums[FLOOR_REACH_BINS + 1 + run * LANES..],
            );
            total = total.wrapping_add(scan[LANES - 1]);
        }
        let (reach, last) = (FLOOR_REACH_BINS as i32, power.len() as i32 - 1);
        for (run, heights_db) in self.heights_db.chunks_mut(LANES).enumerate() {
            let (at, bins) = (run * LANES, lane_numbers(simd) + (run * LANES) as i32);
            let count = (bins + reach).min(last) - (bins - reach).max(0) + 1;
            let sum = u32x16::from_slice(simd, &sums[at + 2 * FLOOR_REACH_BINS + 1..][..LANES])
                - u32x16::from_slice(simd, &sums[at..][..LANES]);
            let own = (load(simd, &power[at..]).to_bits() >> Self::SHIFT).cast_signed();
            let steps = (own * count - sum.cast_signed()).to_float::<f32x16<S>>()
                / count.to_float::<f32x16<S>>();
            store(
                *(steps * (DB_PER_STEP * (1 << Self::SHIFT) as f32)),
                heights_db,
            );
        }
    }

    /// From 0 for noise to 1 for a partial, at frequencies in cycles per sample. The spectrum must reach
    /// Nyquist.
    #[inline(always)]
    pub fn tonalities<S: Simd>(&self, frequencies: f32x16<S>) -> f32x16<S> {
        let bins = frequencies * (2 * (self.heights_db.len() - 1)) as f32 + 0.5;
        let way_db = look_up(&self.heights_db, bins) - DOUBTFUL_DB.start;
        (way_db / (DOUBTFUL_DB.end - DOUBTFUL_DB.start))
            .max(0.0)
            .min(1.0)
    }
}

/// A float's bits rise by 2²³ each time that it doubles, which is right to 0.3 dB.
pub fn rough_logarithm(power: f32) -> i64 {
    power.to_bits().into()
}

/// Climbs from `start` to the top, then down to the valley.
fn top_and_end(bins: &[PeakRegion], start: usize) -> (usize, usize) {
    let walk = |from: usize, is_rising: bool| {
        let pairs = bins[from..].array_windows();
        from + (pairs.take_while(|[here, next]| (next.power >= here.power) == is_rising)).count()
    };
    let top = walk(start, true);
    (top, walk(top, false) + 1)
}
