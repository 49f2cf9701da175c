//! Formant preservation: reshapes a voice so that its resonances lie where they are wanted.
//!
//! Each region is first scaled by the spectral envelope where it lands, over the envelope where it
//! was. That is then corrected towards the input's smoothed power over the output's. No frame comes
//! out with more power than it went in with. Breath does not follow the pitch: its copies play it.

use super::minimum_phase::MinimumPhase;
use super::smoothed_power::{FrequencyGrid, POINTS_PER_WIDTH, SmoothedPower};
use super::sounding_regions::SoundingRegions;
use super::timbre::FormantInput;
use crate::lanes::{each_lane, pick};
use crate::plan::Plan;
use crate::ramp::ramp;
use sinebank_math::simd::*;
use sinebank_math::{exp2, log2, vectorised};
use std::ops::Range;

/// Gains here are of power. Noise may be raised by 18 dB to match other noise.
const MOST_NOISE_BOOST: f32 = 63.0;
/// The most that is added to all regions alike, beyond what wider harmonics need: 6 dB.
const MOST_MAKE_UP: f32 = 4.0;
/// Without harmonics, power is smoothed over at least this much, and more above the knee.
const UNVOICED_WIDTH_HZ: f32 = 200.0;
const UNVOICED_KNEE_HZ: f32 = 2000.0;
/// How much of the correction a voiced frame gets, in decibels.
const VOICED_CORRECTION_SHARE: f32 = 0.4;
/// Breath stays in place from warps this large. At smaller ones its two copies would beat.
const BREATH_SEMITONES: Range<f32> = 0.1..0.6;
/// Above this, in cycles per sample, the bank plays nothing.
const TOP: f32 = 0.49;
const LEAST_PITCHED_SHARE: f32 = 0.05;
const TINY_POWER: f32 = 1e-30;

/// Where the resonances should lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FormantSettings {
    /// How far they stay in place while the pitch moves, 0 to 1.
    pub hold: f32,
    pub shift_semitones: f32,
}

impl FormantSettings {
    pub fn is_neutral(self) -> bool {
        self.hold == 0.0 && self.shift_semitones == 0.0
    }
}

/// How one voice moves the pitch and the resonances.
#[derive(Clone, Copy)]
pub struct Warp {
    pitch_ratio: f32,
    formant_ratio: f32,
    /// How much of the breath follows the resonances, 0 to 1.
    breath_depth: f32,
}

impl Warp {
    /// `None` if the resonances move with the pitch, so that there is nothing to do.
    pub fn new(settings: FormantSettings, semitones: f32) -> Option<Self> {
        let apart = settings.hold * semitones - settings.shift_semitones;
        (apart != 0.0).then(|| Self {
            pitch_ratio: (semitones / 12.0).exp2(),
            formant_ratio: ((semitones - apart) / 12.0).exp2(),
            breath_depth: ramp(apart.abs(), &BREATH_SEMITONES),
        })
    }
}

/// What one voice makes of a run of regions.
struct ShapedRun {
    /// Where each lands on the grid, its power there, and its gain in power.
    place: [f32; LANES],
    power: [f32; LANES],
    gain: [f32; LANES],
    most_gain: [f32; LANES],
    /// The share of its power that is not left to the breath copies.
    pitched_share: [f32; LANES],
}

/// Serves each voice in turn, and keeps nothing from frame to frame.
pub struct FormantFilter {
    pub phase: MinimumPhase,
    regions: SoundingRegions,
    runs: Vec<ShapedRun>,
    wanted: SmoothedPower,
    shaped: SmoothedPower,
    plan: Plan,
}

impl FormantFilter {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            phase: MinimumPhase::new(max_regions),
            regions: SoundingRegions::new(plan, max_regions),
            runs: Vec::with_capacity(max_regions.div_ceil(LANES)),
            wanted: SmoothedPower::new(),
            shaped: SmoothedPower::new(),
            plan: plan.clone(),
        }
    }

    /// Call once for a frame, before `apply`.
    pub fn prepare(&mut self, input: FormantInput) {
        vectorised!(simd => self.regions.update(simd, input));
    }

    /// Scales the `gains` of the frame's own regions, and sets those and the `shifts` of its breath
    /// copies. For a voiced frame it also sets `phase`.
    pub fn apply(
        &mut self,
        input: FormantInput,
        warp: Warp,
        shifts: &mut [f32],
        gains: &mut [f32],
    ) {
        let analysis = input.analysis;
        let count = analysis.own_regions().len();
        let warp = Warp {
            breath_depth: if analysis.breath_sources.is_empty() {
                0.0
            } else {
                warp.breath_depth
            },
            ..warp
        };
        for (copy, &source) in (count..).zip(&analysis.breath_sources) {
            let breath = warp.breath_depth * input.noisiness.region_breath[source as usize];
            shifts[copy] = (warp.formant_ratio - 1.0) * analysis.regions[copy].frequency;
            gains[copy] = gains[source as usize] * breath.sqrt();
        }

        let grid = self.grid(input, warp);
        let most_make_up = MOST_MAKE_UP * (warp.pitch_ratio / warp.formant_ratio).max(1.0);
        vectorised!(simd => {
            let wanted_power = self.measure_wanted(simd, input, warp, grid);
            self.follow_envelope(simd, input, warp, grid, shifts);
            self.scale_gains(simd, (wanted_power / self.shaped_power(simd)).min(most_make_up));
            self.match_smoothed_power(simd, grid, wanted_power, analysis.fundamental.is_some());
            self.match_total_power(simd, grid, wanted_power);
            for (indices, run) in self.regions.indices.chunks(LANES).zip(&self.runs) {
                let factors = load(simd, &run.gain).sqrt();
                for lane in 0..indices.len() {
                    gains[indices[lane] as usize] *= factors[lane];
                }
            }
        });
        // Where breath takes over, the harmonics fade out, but that is no resonance.
        let columns = (self.runs.iter()).flat_map(|run| run.gain.iter().zip(&run.pitched_share));
        let resonance = columns.scan(1.0, |last, (gain, &share)| {
            if share > LEAST_PITCHED_SHARE {
                *last = gain / share;
            }
            Some(*last)
        });
        self.phase.update(resonance.take(analysis.harmonic_count));
    }

    /// Its triangle spans the wider of the input's and the output's harmonic spacing.
    fn grid(&self, input: FormantInput, warp: Warp) -> FrequencyGrid {
        let cycles = |hz| self.plan.cycles_per_sample(hz);
        let (spacing, knee) = match input.analysis.fundamental {
            Some(fundamental) => (fundamental, f32::INFINITY),
            None => (
                input.envelope.spacing().max(cycles(UNVOICED_WIDTH_HZ)),
                cycles(UNVOICED_KNEE_HZ),
            ),
        };
        FrequencyGrid::new(spacing * warp.pitch_ratio.max(warp.formant_ratio), knee)
    }

    /// Smooths the input's power, less its breath, where the resonances should go. Returns its sum.
    #[inline(always)]
    fn measure_wanted<S: Simd>(
        &mut self,
        simd: S,
        input: FormantInput,
        warp: Warp,
        grid: FrequencyGrid,
    ) -> f32 {
        // What lies below the new fundamental has no other harmonic to go to.
        let lowest = (input.analysis.fundamental).map_or(0.0, |it| it * warp.pitch_ratio);
        let zero = f32x16::splat(simd, 0.0);
        let mut total = zero;
        self.wanted.begin(grid);
        for run in &self.regions.runs {
            let frequency = load(simd, &run.frequency) * warp.formant_ratio;
            let kept = load(simd, &run.breath) * -warp.breath_depth + 1.0;
            let power = (frequency.simd_lt(0.5)).select(kept * load(simd, &run.power), zero);
            let frequency = frequency.simd_gt(0.0).select(frequency.max(lowest), zero);
            self.wanted.add(grid.places(frequency), power);
            total += power;
        }
        self.wanted.smooth(simd);
        total.reduce_sum() + TINY_POWER
    }

    #[inline(always)]
    fn follow_envelope<S: Simd>(
        &mut self,
        simd: S,
        input: FormantInput,
        warp: Warp,
        grid: FrequencyGrid,
        shifts: &[f32],
    ) {
        let zero = f32x16::splat(simd, 0.0);
        self.runs.clear();
        let regions = &self.regions;
        for (run, indices) in regions.runs.iter().zip(regions.indices.chunks(LANES)) {
            let shift = pick(simd, indices, |&it| shifts[it as usize]);
            let frequency = load(simd, &run.frequency) + shift;
            let (source, sounds) = (
                frequency * warp.formant_ratio.recip(),
                frequency.simd_lt(TOP),
            );
            // What lands past the top counts for no power, yet a kernel can bring it back.
            let most_gain =
                (input.noisiness.flatness(source) * MOST_NOISE_BOOST).max(run.most_gain);
            let most_gain = sounds.select(most_gain, zero + 1.0);
            let change = input.envelope.levels(source) - load(simd, &run.level);
            let kept = input.noisiness.breath(source) * -warp.breath_depth + 1.0;
            self.runs.push(ShapedRun {
                place: *grid.places(frequency),
                power: *sounds.select(load(simd, &run.power), zero),
                gain: *(each_lane(change * 2.0, exp2).min(most_gain) * kept),
                most_gain: *most_gain,
                pitched_share: *kept,
            });
        }
    }

    #[inline(always)]
    fn shaped_power<S: Simd>(&self, simd: S) -> f32 {
        let mut total = f32x16::splat(simd, 0.0);
        for run in &self.runs {
            total = load(simd, &run.power).mul_add(run.gain, total);
        }
        total.reduce_sum() + TINY_POWER
    }

    #[inline(always)]
    fn scale_gains<S: Simd>(&mut self, simd: S, factor: f32) {
        for run in &mut self.runs {
            run.gain = *(load(simd, &run.gain) * factor).min(run.most_gain);
        }
    }

    #[inline(always)]
    fn match_smoothed_power<S: Simd>(
        &mut self,
        simd: S,
        grid: FrequencyGrid,
        wanted_power: f32,
        is_voiced: bool,
    ) {
        self.shaped.begin(grid);
        for run in &self.runs {
            let power = load(simd, &run.power) * load(simd, &run.gain);
            self.shaped.add(load(simd, &run.place), power);
        }
        self.shaped.smooth(simd);
        let (floor, width) = (wanted_power * 1e-9 + TINY_POWER, POINTS_PER_WIDTH as f32);
        for run in &mut self.runs {
            let place = load(simd, &run.place);
            let places = [place, (place - width / 2.0).max(width), place + width / 2.0];
            let mut ratios = places;
            for n in 0..if is_voiced { 3 } else { 1 } {
                ratios[n] =
                    (self.wanted.at(places[n]) + floor) / (self.shaped.at(places[n]) + floor);
            }
            let [mut factor, below, above] = ratios;
            if is_voiced {
                // A harmonic also fills the valleys beside it. And the envelope between harmonics
                // is nearly right already, so only part of the correction is made.
                let octaves = each_lane(factor * (below * above).sqrt(), log2);
                factor = each_lane(octaves * (VOICED_CORRECTION_SHARE / 2.0), exp2);
            }
            run.gain = *(load(simd, &run.gain) * factor).min(run.most_gain);
        }
    }

    /// A shortfall, as when a lone partial leaves its own envelope, goes to the bands that were
    /// loud before the filter, so that it lifts no breath. None of them gets more than it had.
    #[inline(always)]
    fn match_total_power<S: Simd>(&mut self, simd: S, grid: FrequencyGrid, wanted_power: f32) {
        let shortfall = wanted_power - self.shaped_power(simd);
        if shortfall < 0.0 {
            return self.scale_gains(simd, wanted_power / (wanted_power - shortfall));
        }
        self.shaped.begin(grid);
        for run in &self.runs {
            (self.shaped).add(load(simd, &run.place), load(simd, &run.power));
        }
        self.shaped.smooth(simd);
        let mut total = f32x16::splat(simd, 0.0);
        for run in &mut self.runs {
            let share = (self.shaped.at(load(simd, &run.place)) / wanted_power)
                .max(1e-4)
                .min(1e3);
            // The place has served, and holds the region's claim from here on.
            run.place = *(share * share * share);
            total = load(simd, &run.power).mul_add(run.place, total);
        }
        let scale = shortfall / (total.reduce_sum() + TINY_POWER);
        for run in &mut self.runs {
            run.gain = *((load(simd, &run.place) * scale).min(1.0) + load(simd, &run.gain));
        }
    }
}
