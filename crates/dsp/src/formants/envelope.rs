//! The spectral envelope: a curve through the tops of the harmonics.
//!
//! It rests on the loudest region in each stretch of about one harmonic spacing, so it neither dips
//! between the harmonics of a high voice nor blurs the formants of a low one.

use crate::analysis::{AnalysisFrame, PeakRegion, loudest_power};
use crate::lanes::{each_lane, interpolate};
use crate::plan::Plan;
use sinebank_math::simd::*;
use sinebank_math::{log2, vectorised};

/// The curve is kept at this many points, evenly spaced in the square root of frequency.
const GRID_POINTS: usize = 384;
const SPACING_HZ: (f32, f32) = (100.0, 1200.0);
/// A partial within 25 dB of the loudest can be the fundamental.
const FUNDAMENTAL_POWER_SHARE: f32 = 0.003;
/// Regions 15 dB below a partial do not count as its neighbours.
const NEIGHBOUR_POWER_SHARE: f32 = 0.03;
/// Higher up, vibrato blurs harmonics together and formants are wide.
const LEAST_SPACING_SHARE: f32 = 0.08;
/// The curve is flat more than 100 dB below its top.
const FLOOR_POWER_SHARE: f32 = 1e-10;
/// Within this share of the spacing, only the loudest region is a support.
const SUPPORT_REACH: f32 = 0.65;
/// A formant between two harmonics can stand this many times higher than the louder.
const MOST_OVERSHOOT: f32 = 2.0;
/// From one support to the next the curve falls by 18 dB at most, even where the sound ends.
const STEEPEST_STEP: f32 = 8.0;
const SMOOTHING_SECONDS: f32 = 0.01;
const SILENT_LEVEL: f32 = -64.0;

#[derive(Clone, Copy)]
struct Support {
    frequency: f32,
    power: f32,
    /// The inverse of amplitude.
    depth: f32,
}

pub struct Envelope {
    supports: Vec<Support>,
    /// The binary logarithm of amplitude on the grid; empty in silence.
    levels: Vec<f32>,
    spacing: f32,
    spacing_limits: (f32, f32),
    coefficient: f32,
}

impl Envelope {
    pub fn new(plan: &Plan) -> Self {
        Self {
            supports: Vec::with_capacity(plan.max_bins()),
            levels: Vec::with_capacity(GRID_POINTS),
            spacing: plan.cycles_per_sample(SPACING_HZ.0),
            spacing_limits: (
                plan.cycles_per_sample(SPACING_HZ.0),
                plan.cycles_per_sample(SPACING_HZ.1),
            ),
            coefficient: plan.one_pole_coefficient(SMOOTHING_SECONDS),
        }
    }

    pub fn reset(&mut self) {
        self.levels.clear();
    }

    pub fn update(&mut self, analysis: &AnalysisFrame) {
        let regions = &analysis.regions[..];
        let loudest = loudest_power(regions);
        if loudest < 1e-20 {
            return self.reset();
        }
        match analysis.fundamental {
            Some(_) => self.support_on_harmonics(analysis.harmonics(), loudest),
            None => self.find_supports(regions, loudest),
        }
        self.soften();
        // Harmonics are measured steadily enough to need no smoothing.
        let coefficient = if self.levels.is_empty() || analysis.fundamental.is_some() {
            1.0
        } else {
            self.coefficient
        };
        self.levels.resize(GRID_POINTS, 0.0);
        vectorised!(simd => {
            let depths = trace(simd, &self.supports);
            for (levels, depths) in self.levels.chunks_mut(LANES).zip(depths.chunks(LANES)) {
                let (now, before) = (-each_lane(load(simd, depths), log2), load(simd, levels));
                store(*(now - before).mul_add(coefficient, before), levels);
            }
        });
    }

    /// The binary logarithm of amplitude, at a frequency in cycles per sample.
    #[inline]
    pub fn level(&self, frequency: f32) -> f32 {
        let position = ((2.0 * frequency.abs()).sqrt() * (GRID_POINTS - 1) as f32)
            .min(GRID_POINTS as f32 - 1.001);
        let point = position as usize;
        match self.levels.get(point..point + 2) {
            Some(&[below, above]) => below + (position - point as f32) * (above - below),
            _ => SILENT_LEVEL,
        }
    }

    /// As `level`, in each lane.
    #[inline(always)]
    pub fn levels<S: Simd>(&self, frequencies: f32x16<S>) -> f32x16<S> {
        if self.levels.is_empty() {
            return f32x16::splat(frequencies.token(), SILENT_LEVEL);
        }
        let places = (frequencies.abs() * 2.0).sqrt() * (GRID_POINTS - 1) as f32;
        interpolate(&self.levels, places)
    }

    /// Between the harmonics, in cycles per sample.
    pub fn spacing(&self) -> f32 {
        self.spacing
    }

    /// At a frequency in cycles per sample.
    pub fn amplitude(&self, frequency: f32) -> f32 {
        self.level(frequency).exp2()
    }

    fn find_supports(&mut self, regions: &[PeakRegion], loudest: f32) {
        let (least, most) = self.spacing_limits;
        let is_strong = |region: &&PeakRegion| region.power >= FUNDAMENTAL_POWER_SHARE * loudest;
        let fundamental = regions
            .iter()
            .find(is_strong)
            .map_or(0.0, |region| region.frequency);
        // Rumble can pass for the fundamental, but does not fill the room round the loudest partial.
        let spacing = fundamental
            .max(0.5 * room_around_loudest(regions, loudest))
            .clamp(least, most);
        let lowest = 0.8
            * fundamental
                .max(if spacing > least { spacing } else { 0.0 })
                .min(most);

        self.supports.clear();
        for region in regions
            .iter()
            .filter(|region| region.frequency >= lowest || region.power == loudest)
        {
            let support = Support {
                frequency: region.frequency,
                power: region.power.max(FLOOR_POWER_SHARE * loudest),
                depth: 0.0,
            };
            let blur = (LEAST_SPACING_SHARE * region.frequency).min(most / 2.0);
            let reach = SUPPORT_REACH * spacing.max(blur);
            match self.supports.last_mut() {
                Some(last) if support.frequency - last.frequency < reach => {
                    if support.power > last.power {
                        // Regions are only nearly in order of true frequency.
                        last.frequency = support.frequency.max(last.frequency - reach / 2.0);
                        last.power = support.power;
                    }
                }
                _ => self.supports.push(support),
            }
        }
        let mut regions = regions.iter().peekable();
        let reach = 0.4 * spacing;
        for support in &mut self.supports {
            // A long window splits a harmonic with vibrato into several regions.
            let nearby = std::iter::from_fn(|| {
                regions.next_if(|region| region.frequency < support.frequency + reach)
            });
            let power: f32 = nearby
                .filter(|region| region.frequency > support.frequency - reach)
                .map(|region| region.power)
                .sum();
            support.depth = power.max(support.power).sqrt().recip();
        }
        self.spacing = spacing;
    }

    fn support_on_harmonics(&mut self, harmonics: &[PeakRegion], loudest: f32) {
        self.supports.clear();
        self.supports.extend(harmonics[1..].iter().map(|harmonic| {
            let power = harmonic.power.max(FLOOR_POWER_SHARE * loudest);
            Support {
                frequency: harmonic.frequency,
                power,
                depth: power.sqrt().recip(),
            }
        }));
        self.spacing = harmonics[1].frequency;
    }

    /// Limits the step from each support to the next.
    fn soften(&mut self) {
        let mut most = f32::INFINITY;
        let mut soften = |support: &mut Support| {
            support.depth = if most < support.depth {
                most
            } else {
                support.depth
            };
            most = STEEPEST_STEP * support.depth;
        };
        self.supports.iter_mut().for_each(&mut soften);
        self.supports.iter_mut().rev().for_each(&mut soften);
    }
}

/// How far the loudest partial lies from the nearest other of some weight, or from 0 Hz.
fn room_around_loudest(regions: &[PeakRegion], loudest: f32) -> f32 {
    let top = regions
        .iter()
        .find(|region| region.power == loudest)
        .map_or(0.0, |region| region.frequency);
    let neighbours = regions
        .iter()
        .filter(|region| region.power >= NEIGHBOUR_POWER_SHARE * loudest);
    // Sidebands of vibrato, and Classic's other bins, belong to the partial itself.
    let distances = neighbours
        .map(|region| (region.frequency - top).abs())
        .filter(|&distance| distance > 0.08 * top);
    distances.fold(top, f32::min)
}

/// The depth at each point of the grid, on a cubic through the supports either side. A resonance is a
/// smooth trough in the inverse of amplitude, so working there finds a formant's top even between two
/// harmonics.
#[inline(always)]
fn trace<S: Simd>(simd: S, supports: &[Support]) -> [f32; GRID_POINTS + LANES] {
    let (mut depths, mut start) = ([0.0; GRID_POINTS + LANES], 0);
    // There is a cubic below each support, and one above the last.
    for run in 0..=supports.len() / LANES {
        let cubics = Cubics::below(simd, supports, run * LANES);
        for lane in 0..LANES.min(supports.len() + 1 - run * LANES) {
            let end = start.max(cubics.ends[lane] as usize);
            // What a vector writes past the end is replaced by the next.
            loop {
                store(*cubics.at(simd, lane, start), &mut depths[start..]);
                start += LANES;
                if start >= end {
                    break;
                }
            }
            start = end;
        }
    }
    depths
}

/// In each lane, from one support to the next.
struct Cubics {
    /// The point of the grid where the next begins.
    ends: [i32; LANES],
    frequencies: [f32; LANES],
    inverse_widths: [f32; LANES],
    depths: [f32; LANES],
    rises: [f32; LANES],
    /// How much steeper than the straight line it is at each end.
    bends: [[f32; LANES]; 2],
    least_depths: [f32; LANES],
}

impl Cubics {
    /// Those that end at the supports from `first` on.
    #[inline(always)]
    fn below<S: Simd>(simd: S, supports: &[Support], first: usize) -> Self {
        let [mut frequencies, mut depths] = [[0.0; LANES + 3]; 2];
        for n in 0..LANES + 3 {
            let support = &supports[(first + n).saturating_sub(2).min(supports.len() - 1)];
            (frequencies[n], depths[n]) = (support.frequency, support.depth);
        }
        let [mut widths, mut rises] = [[f32x16::splat(simd, 0.0); 3]; 2];
        for n in 0..3 {
            widths[n] = read(simd, &frequencies, n + 1) - read(simd, &frequencies, n);
            rises[n] = read(simd, &depths, n + 1) - read(simd, &depths, n);
        }
        let (width, rise, mut bends) = (widths[1], rises[1], [[0.0; LANES]; 2]);
        for side in 0..2 {
            let (span, outer) = (widths[2 * side], rises[2 * side]);
            let outer = span.simd_gt(0.0).select(outer / span * width, rise);
            // Beside a cliff the slope is the gentler side's, or the last partial would sit below the edge.
            let most = outer.abs().min(rise.abs()) * 2.0 + read(simd, &depths, side + 1) * 0.5;
            bends[side] = *(((outer + rise) * 0.5).max(-most).min(most) - rise);
        }
        let (low, high) = (read(simd, &depths, 1), read(simd, &depths, 2));
        let ends =
            ((read(simd, &frequencies, 2).max(0.0) * 2.0).sqrt() * (GRID_POINTS - 1) as f32).ceil();
        let is_last = (lane_numbers(simd) + first as i32).simd_ge(supports.len() as i32);
        let all = f32x16::splat(simd, GRID_POINTS as f32);
        Self {
            ends: *is_last.select(all, ends.min(all)).to_int::<i32x16<S>>(),
            frequencies: *read(simd, &frequencies, 1),
            inverse_widths: *width
                .simd_gt(0.0)
                .select(width.recip(), f32x16::splat(simd, 0.0)),
            depths: *low,
            rises: *rise,
            bends,
            least_depths: *(low.min(high) / MOST_OVERSHOOT),
        }
    }

    /// One of them, at the points of the grid from `first` on.
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, lane: usize, first: usize) -> f32x16<S> {
        let roots = (lane_numbers(simd) + first as i32).to_float::<f32x16<S>>();
        let frequencies = roots * roots * (0.5 / ((GRID_POINTS - 1) as f32).powi(2));
        let t = (frequencies - self.frequencies[lane]) * self.inverse_widths[lane];
        let rest = -t + 1.0;
        let bend = rest.mul_add(self.bends[0][lane], t * -self.bends[1][lane]);
        let slope = rest.mul_add(bend, self.rises[lane]);
        t.mul_add(slope, self.depths[lane])
            .max(self.least_depths[lane])
    }
}
