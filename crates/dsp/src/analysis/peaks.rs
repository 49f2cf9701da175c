//! The frame's spectral peaks, each with a tonality from its height over the local spectral floor.

use super::frame::AnalysisFrame;
use super::peak_region::PeakRegion;
use crate::plan::{Grouping, Plan};
use crate::ramp::ramp;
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
        let main_power = &analysis.main_power;
        self.floor.update(main_power);
        self.list.clear();
        let regions = &analysis.regions;
        let mut start = 0;
        while start < regions.len() {
            let (top_region, end) = if self.regions_are_bins {
                top_and_end(regions, start)
            } else {
                (start, start + 1)
            };
            let frequency = regions[top_region].frequency;
            self.list.push(Peak {
                frequency,
                power: regions[start..end].iter().map(|region| region.power).sum(),
                tonality: self.floor.tonality(main_power, frequency),
                regions: start..end,
                top_region,
            });
            start = end;
        }
    }
}

/// The local geometric mean of a power spectrum.
pub struct SpectralFloor {
    /// Running sums of logarithms, which are exact as integers.
    sums: Vec<i64>,
}

impl SpectralFloor {
    pub fn new(plan: &Plan) -> Self {
        Self {
            sums: Vec::with_capacity(plan.max_bins() + 1),
        }
    }

    pub fn update(&mut self, power: &[f32]) {
        self.sums.clear();
        self.sums.push(0);
        self.sums.extend(power.iter().scan(0, |sum, &power| {
            *sum += rough_logarithm(power);
            Some(*sum)
        }));
    }

    /// From 0 for noise to 1 for a partial, at a frequency in cycles per sample. `power` is the same
    /// spectrum, and reaches Nyquist.
    pub fn tonality(&self, power: &[f32], frequency: f32) -> f32 {
        let last = power.len() - 1;
        let height_db = self.height_db(
            power,
            ((frequency * 2.0 * last as f32 + 0.5) as usize).min(last),
        );
        ramp(height_db, &DOUBTFUL_DB)
    }

    /// How far a bin of the same spectrum stands above the floor.
    pub fn height_db(&self, power: &[f32], bin: usize) -> f32 {
        let last = power.len() - 1;
        let around = bin.saturating_sub(FLOOR_REACH_BINS)..(bin + FLOOR_REACH_BINS).min(last) + 1;
        let floor = (self.sums[around.end] - self.sums[around.start]) as f32 / around.len() as f32;
        (rough_logarithm(power[bin]) as f32 - floor) * DB_PER_STEP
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
