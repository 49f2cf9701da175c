//! Formant preservation: reshapes a voice so that its resonances lie where they are wanted.
//!
//! Each region is first scaled by the spectral envelope where it lands, over the envelope where it
//! was. That is then corrected towards the input's smoothed power over the output's. No frame comes
//! out with more power than it went in with. Breath does not follow the pitch: its copies play it.

use super::minimum_phase::MinimumPhase;
use super::smoothed_power::{FrequencyGrid, POINTS_PER_WIDTH, SmoothedPower};
use super::sounding_regions::SoundingRegions;
use super::timbre::FormantInput;
use crate::fir::dot;
use crate::plan::Plan;
use crate::ramp::ramp;
use sinebank_math::exp2;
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

/// Serves each voice in turn, and keeps nothing from frame to frame.
pub struct FormantFilter {
    pub phase: MinimumPhase,
    regions: SoundingRegions,
    /// For each of those, in one voice: where it lands on the grid, its power there, and its gain.
    places: Vec<f32>,
    powers: Vec<f32>,
    most_gains: Vec<f32>,
    power_gains: Vec<f32>,
    /// The share of its power that is not left to the breath copies.
    pitched_shares: Vec<f32>,
    wanted: SmoothedPower,
    shaped: SmoothedPower,
    plan: Plan,
}

impl FormantFilter {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            phase: MinimumPhase::new(max_regions),
            regions: SoundingRegions::new(plan, max_regions),
            places: Vec::with_capacity(max_regions),
            powers: Vec::with_capacity(max_regions),
            most_gains: Vec::with_capacity(max_regions),
            power_gains: Vec::with_capacity(max_regions),
            pitched_shares: Vec::with_capacity(max_regions),
            wanted: SmoothedPower::new(),
            shaped: SmoothedPower::new(),
            plan: plan.clone(),
        }
    }

    /// Call once for a frame, before `apply`.
    pub fn prepare(&mut self, input: FormantInput) {
        self.regions.update(input);
        let columns = [
            &mut self.places,
            &mut self.powers,
            &mut self.most_gains,
            &mut self.power_gains,
            &mut self.pitched_shares,
        ];
        for column in columns {
            column.resize(self.regions.list.len(), 0.0);
        }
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
            let frequency = analysis.regions[copy].frequency;
            shifts[copy] = (warp.formant_ratio - 1.0) * frequency;
            gains[copy] = gains[source as usize]
                * (warp.breath_depth * input.noisiness.breath(frequency)).sqrt();
        }

        let grid = self.grid(input, warp);
        let wanted_power = self.measure_wanted(input, warp, grid);
        self.follow_envelope(input, warp, grid, shifts);
        let most_make_up = MOST_MAKE_UP * (warp.pitch_ratio / warp.formant_ratio).max(1.0);
        self.scale_gains((wanted_power / self.shaped_power()).min(most_make_up));
        self.match_smoothed_power(grid, wanted_power, analysis.fundamental.is_some());
        self.match_total_power(grid, wanted_power);
        for (region, power_gain) in self.regions.list.iter().zip(&self.power_gains) {
            gains[region.index] *= power_gain.sqrt();
        }
        // Where breath takes over, the harmonics fade out, but that is no resonance.
        let columns = self.power_gains.iter().zip(&self.pitched_shares);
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
    fn measure_wanted(&mut self, input: FormantInput, warp: Warp, grid: FrequencyGrid) -> f32 {
        // What lies below the new fundamental has no other harmonic to go to.
        let lowest = (input.analysis.fundamental).map_or(0.0, |it| it * warp.pitch_ratio);
        let columns = self.places.iter_mut().zip(&mut self.powers);
        for ((place, power), region) in columns.zip(&self.regions.list) {
            let frequency = region.frequency * warp.formant_ratio;
            let kept = 1.0 - warp.breath_depth * region.breath;
            *place = frequency.max(lowest) * f32::from(frequency > 0.0);
            *power = region.power * kept * f32::from(frequency < 0.5);
        }
        grid.place_all(&mut self.places);
        (self.wanted).measure(grid, &self.places, self.powers.iter().copied());
        self.powers.iter().sum::<f32>() + TINY_POWER
    }

    fn follow_envelope(
        &mut self,
        input: FormantInput,
        warp: Warp,
        grid: FrequencyGrid,
        shifts: &[f32],
    ) {
        let to_source = warp.formant_ratio.recip();
        for (n, region) in self.regions.list.iter().enumerate() {
            let frequency = region.frequency + shifts[region.index];
            let source = frequency * to_source;
            // What lands past the top counts for no power, yet a kernel can bring it back.
            let most_gain = match frequency < TOP {
                true => (MOST_NOISE_BOOST * input.noisiness.flatness(source)).max(region.most_gain),
                false => 1.0,
            };
            let change = input.envelope.level(source) - region.level;
            let kept = 1.0 - warp.breath_depth * input.noisiness.breath(source);
            self.power_gains[n] = exp2(2.0 * change).min(most_gain) * kept;
            self.pitched_shares[n] = kept;
            self.powers[n] = region.power * f32::from(frequency < TOP);
            (self.places[n], self.most_gains[n]) = (frequency, most_gain);
        }
        grid.place_all(&mut self.places);
    }

    fn shaped_power(&self) -> f32 {
        dot(&self.powers, &self.power_gains) + TINY_POWER
    }

    fn scale_gains(&mut self, factor: f32) {
        for (gain, most_gain) in self.power_gains.iter_mut().zip(&self.most_gains) {
            *gain = (*gain * factor).min(*most_gain);
        }
    }

    fn match_smoothed_power(&mut self, grid: FrequencyGrid, wanted_power: f32, is_voiced: bool) {
        let powers = self.powers.iter().zip(&self.power_gains);
        (self.shaped).measure(grid, &self.places, powers.map(|(power, gain)| power * gain));
        let floor = wanted_power * 1e-9 + TINY_POWER;
        let ratio = |place: f32| (self.wanted.at(place) + floor) / (self.shaped.at(place) + floor);
        let width = POINTS_PER_WIDTH as f32;
        let columns = self.places.iter().zip(&self.most_gains);
        for (gain, (&place, &most_gain)) in self.power_gains.iter_mut().zip(columns) {
            let mut factor = ratio(place);
            if is_voiced {
                // A harmonic also fills the valleys beside it. And the envelope between harmonics
                // is nearly right already, so only part of the correction is made.
                let [below, above] =
                    [(place - width / 2.0).max(width), place + width / 2.0].map(ratio);
                factor = (factor * (below * above).sqrt()).powf(VOICED_CORRECTION_SHARE / 2.0);
            }
            *gain = (*gain * factor).min(most_gain);
        }
    }

    /// A shortfall, as when a lone partial leaves its own envelope, goes to the bands that were
    /// loud before the filter, so that it lifts no breath. None of them gets more than it had.
    fn match_total_power(&mut self, grid: FrequencyGrid, wanted_power: f32) {
        let shortfall = wanted_power - self.shaped_power();
        if shortfall < 0.0 {
            return self.scale_gains(wanted_power / (wanted_power - shortfall));
        }
        (self.shaped).measure(grid, &self.places, self.powers.iter().copied());
        let (shares, to_share) = (&mut self.places, wanted_power.recip());
        for place in shares.iter_mut() {
            *place = (self.shaped.at(*place) * to_share).clamp(1e-4, 1e3).powi(3);
        }
        let scale = shortfall / (dot(&self.powers, shares) + TINY_POWER);
        for (gain, share) in self.power_gains.iter_mut().zip(shares) {
            *gain += (scale * *share).min(1.0);
        }
    }
}
