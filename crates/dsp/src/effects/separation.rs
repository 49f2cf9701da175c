//! `tone` and `percussion`: harmonic-percussive separation by median filtering (HPSS), made causal.
//!
//! A median over past frames finds what is held, and a median across frequency finds what is broad.
//! Every region is shared between the two, so they add up to it.

use super::medians::{LANES, Rows, select_in_columns};
use crate::analysis::AnalysisFrame;
use crate::plan::Plan;

/// Factors of amplitude.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeparationSettings {
    pub tone_gain: f32,
    pub percussion_gain: f32,
}

/// Between the frames that are kept.
const ROW_SECONDS: f32 = 0.043;
const FREQUENCY_BINS: usize = 17;
/// A partial is tone once it has lasted and stands this many times above the median change around it,
const LASTING_MARGIN: f32 = 5.0;
/// and then up to this many times its held level.
const HELD_HEADROOM: f32 = 1.15;
/// A new or wavering one is tone at once if it stands out this far, and lies above the drums' own
/// pitches.
const NARROW_MARGIN: f32 = 16.0;
const ABOVE_DRUMS_HZ: f32 = 260.0;
const LEVEL_GLIDE_SECONDS: f32 = 0.008;
const TINY: f32 = 1e-30;

pub struct Separation {
    /// Of the main window.
    magnitudes: Rows,
    /// The median of `change` across frequency.
    broad: Rows,
    hops_per_row: usize,
    hops_to_next_row: usize,
    /// How far each bin is from what is held, mirrored past both ends.
    change: Vec<f32>,
    above_drums_bins: f32,
    region_gains: Vec<f32>,
    /// Of tone and percussion.
    levels: [f32; 2],
    level_coefficient: f32,
    has_started: bool,
    /// Whether the medians hold the recent past.
    is_running: bool,
}

impl Separation {
    pub fn new(plan: &Plan) -> Self {
        let window_samples = plan.window_samples[plan.main_window];
        let bins = (window_samples / 2 + 1).next_multiple_of(LANES);
        // The median must span well over twice the time that a hit stays in the window.
        let row_samples = plan.samples(ROW_SECONDS).max(window_samples * 3 / 8);
        Self {
            magnitudes: Rows::new(bins),
            broad: Rows::new(bins),
            hops_per_row: row_samples.div_ceil(plan.hop_samples),
            hops_to_next_row: 0,
            change: vec![0.0; bins + FREQUENCY_BINS],
            above_drums_bins: plan.cycles_per_sample(ABOVE_DRUMS_HZ) * window_samples as f32,
            region_gains: Vec::with_capacity(plan.max_bins()),
            levels: [1.0; 2],
            level_coefficient: plan.one_pole_coefficient(LEVEL_GLIDE_SECONDS),
            has_started: false,
            is_running: false,
        }
    }

    pub fn reset(&mut self) {
        (self.has_started, self.is_running, self.levels) = (false, false, [1.0; 2]);
    }

    pub fn apply(&mut self, analysis: &mut AnalysisFrame, settings: SeparationSettings) {
        // The first frame follows silence, so it needs no smoothing.
        let is_first_frame = !std::mem::replace(&mut self.has_started, true);
        let goals = [settings.tone_gain, settings.percussion_gain];
        analysis.input_peak *= goals.into_iter().fold(1.0, f32::max);
        for (level, goal) in self.levels.iter_mut().zip(goals) {
            *level += self.level_coefficient * (goal - *level);
            if is_first_frame || (goal - *level).abs() < 1e-5 {
                *level = goal;
            }
        }
        if self.levels == [1.0; 2] || analysis.regions.is_empty() {
            self.is_running = false;
            return;
        }
        self.take_medians(&analysis.main_power);
        self.weigh_regions(analysis);
    }

    /// The median across frequency is taken of the change, so that a dense held chord does not raise it.
    fn take_medians(&mut self, main_power: &[f32]) {
        let is_first = !std::mem::replace(&mut self.is_running, true);
        let is_kept = is_first || self.hops_to_next_row == 1;
        self.hops_to_next_row = if is_kept {
            self.hops_per_row
        } else {
            self.hops_to_next_row - 1
        };

        for (magnitude, power) in self.magnitudes.present.iter_mut().zip(main_power) {
            *magnitude = power.sqrt();
        }
        self.magnitudes.update(is_first, is_kept);

        let (reach, bins) = (FREQUENCY_BINS / 2, main_power.len());
        let pairs = self.magnitudes.present.iter().zip(&self.magnitudes.median);
        for (change, (present, held)) in self.change[reach..].iter_mut().zip(pairs) {
            *change = (present - held).abs();
        }
        for step in 1..=reach {
            self.change[reach - step] = self.change[reach + step];
            self.change[reach + bins - 1 + step] = self.change[reach + bins - 1 - step];
        }
        let neighbours: [_; FREQUENCY_BINS] = std::array::from_fn(|step| &self.change[step..]);
        select_in_columns(neighbours, reach, &mut self.broad.present);
        self.broad.update(is_first, is_kept);
    }

    fn tone_share(&self, bin: usize) -> f32 {
        let (present, held) = (self.magnitudes.present[bin], self.magnitudes.median[bin]);
        let outweighs = |value: f32, rival: f32| {
            let lead = (value / (rival + TINY)).min(1e3).powi(4);
            lead / (1.0 + lead)
        };
        // Against the median change, so that a chord does not duck under each hit.
        let broad = self.broad.present[bin];
        let lasting = outweighs(held, LASTING_MARGIN * broad.min(self.broad.median[bin]))
            * (HELD_HEADROOM * held / (present + TINY)).min(1.0);
        let is_high = (bin as f32 / self.above_drums_bins * 2.0 - 1.0).clamp(0.0, 1.0);
        lasting.max(is_high * outweighs(present, NARROW_MARGIN * broad))
    }

    fn weigh_regions(&mut self, analysis: &mut AnalysisFrame) {
        let main_power = &analysis.main_power;
        let last = main_power.len() - 1;
        let bin = |edge: f32| ((edge * 2.0 * last as f32 + 0.99) as usize).min(last);
        let [tone, percussion] = self.levels;
        self.region_gains.clear();
        for index in 0..analysis.regions.len() {
            let start = bin(analysis.regions[index].lower_edge);
            let end =
                (analysis.regions.get(index + 1)).map_or(last + 1, |next| bin(next.lower_edge));
            let (mut tone_power, mut power) = (0.0, TINY);
            for (bin, bin_power) in (start..).zip(&main_power[start..end.max(start + 1)]) {
                tone_power += self.tone_share(bin) * bin_power;
                power += bin_power;
            }
            let gain = percussion + (tone - percussion) * tone_power / power;
            self.region_gains.push(gain);
            analysis.regions[index].power *= gain * gain;
        }
        let bins = analysis.bin_phasors.chunks_exact_mut(analysis.channels);
        for (phasors, &region) in bins.zip(&analysis.bin_region) {
            let gain = self.region_gains[region as usize];
            phasors.iter_mut().for_each(|phasor| *phasor *= gain);
        }
    }
}
