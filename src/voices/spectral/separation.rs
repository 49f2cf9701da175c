//! `tone` and `percussion`: a median over past frames finds what is held, and a median across
//! frequency finds what is broad. Every hill is shared between the two, so they add up to it.

use crate::analysis::{Partials, Plan};
use crate::controls::{Control, Controls};
use crate::voices::knob; // LAB
use multiversion::multiversion;

/// The present frame and those kept from before.
const TIME_ROWS: usize = 11;
const ROW_SECONDS: f32 = 0.032;
const FREQUENCY_BINS: usize = 17;
const LEVEL_GLIDE_SECONDS: f32 = 0.008;
const LANES: usize = 8;
const TINY: f32 = 1e-30;

pub struct Separation {
    /// Magnitudes of the main window, padded to whole lanes. The first is the present frame.
    rows: [Vec<f32>; TIME_ROWS],
    hops_per_row: usize,
    hops_to_next_row: usize,
    held: Vec<f32>,
    /// How far each bin is from what is held, mirrored past both ends.
    change: Vec<f32>,
    broad: Vec<f32>,
    hill_gains: Vec<f32>,
    /// Of tone and percussion.
    levels: [f32; 2],
    level_approach: f32,
    is_running: bool,
    k: [f32; 6],
}

impl Separation {
    pub fn new(plan: &Plan) -> Self {
        let window_samples = plan.window_samples[plan.main_window];
        let row = vec![0.0; (window_samples / 2 + 1).next_multiple_of(LANES)];
        // The median must span well over twice the time that a hit stays in the window.
        let row_samples = plan
            .samples(knob("s_row", ROW_SECONDS))
            .max(window_samples * 3 / 8);
        Self {
            rows: std::array::from_fn(|_| row.clone()),
            hops_per_row: row_samples.div_ceil(plan.hop_samples),
            hops_to_next_row: 0,
            held: row.clone(),
            change: vec![0.0; row.len() + FREQUENCY_BINS],
            broad: row,
            hill_gains: Vec::with_capacity(plan.max_bins()),
            levels: [1.0; 2],
            level_approach: plan.approach_per_hop(LEVEL_GLIDE_SECONDS),
            is_running: false,
            k: [
                knob("s_margin", 4.0),
                knob("s_cap", 1.3),
                knob("s_prom", 30.0),
                knob("s_lowhz", 250.0) / plan.sample_rate_hz * window_samples as f32,
                0.0,
                0.0,
            ],
        }
    }

    pub fn reset(&mut self) {
        (self.is_running, self.levels) = (false, [1.0; 2]);
    }

    /// With nothing to click, the levels jump.
    pub fn apply(
        &mut self,
        partials: &mut Partials,
        main_power: &[f32],
        controls: &Controls,
        jumps: bool,
    ) {
        let controls = [Control::TONE, Control::PERCUSSION].map(|level| {
            let is_off = controls.get(level) <= level.spec().range().0;
            if is_off {
                0.0
            } else {
                controls.amplitude(level)
            }
        });
        for (level, goal) in self.levels.iter_mut().zip(controls) {
            *level += self.level_approach * (goal - *level);
            if jumps || (goal - *level).abs() < 1e-5 {
                *level = goal;
            }
        }
        if self.levels == [1.0; 2] {
            self.is_running = false;
            return;
        }
        self.remember(main_power);
        if !partials.hills.is_empty() {
            self.take_medians(main_power.len());
            self.weigh_hills(partials, main_power);
        }
    }

    fn remember(&mut self, main_power: &[f32]) {
        let [present, past @ ..] = &mut self.rows;
        for (magnitude, power) in present.iter_mut().zip(main_power) {
            *magnitude = power.sqrt();
        }
        if !std::mem::replace(&mut self.is_running, true) {
            past.iter_mut().for_each(|row| row.copy_from_slice(present));
            self.hops_to_next_row = 0;
        }
        if self.hops_to_next_row == 0 {
            past.rotate_right(1);
            past[0].copy_from_slice(present);
            self.hops_to_next_row = self.hops_per_row;
        }
        self.hops_to_next_row -= 1;
    }

    /// The median across frequency is of the change, where a dense held chord leaves no mark.
    fn take_medians(&mut self, bins: usize) {
        median_of_rows(self.rows.each_ref().map(Vec::as_slice), &mut self.held);
        let reach = FREQUENCY_BINS / 2;
        let pairs = self.rows[0].iter().zip(&self.held);
        for (change, (present, held)) in self.change[reach..].iter_mut().zip(pairs) {
            *change = (present - held).abs();
        }
        for step in 1..=reach {
            self.change[reach - step] = self.change[reach + step];
            self.change[reach + bins - 1 + step] = self.change[reach + bins - 1 - step];
        }
        let neighbours: [_; FREQUENCY_BINS] = std::array::from_fn(|step| &self.change[step..]);
        median_of_rows(neighbours, &mut self.broad);
    }

    fn tone_share(&self, bin: usize) -> f32 {
        let (present, held, broad) = (self.rows[0][bin], self.held[bin], self.broad[bin]);
        let ahead_of = |rival: f32, margin: f32| {
            let lead = (rival / (margin * broad + TINY)).min(1e3).powi(4);
            lead / (1.0 + lead)
        };
        let lasting = ahead_of(held, self.k[0]) * (self.k[1] * held / (present + TINY)).min(1.0);
        // A note that has only just begun, or that wavers, is not yet held, but it is narrow.
        // So are a kick and a tom, which lie lower.
        let is_high = (bin as f32 / self.k[3] * 2.0 - 1.0).clamp(0.0, 1.0);
        lasting.max(is_high * ahead_of(present, self.k[2]))
    }

    fn weigh_hills(&mut self, partials: &mut Partials, main_power: &[f32]) {
        let last = main_power.len() - 1;
        let bin = |edge: f32| ((edge * 2.0 * last as f32 + 0.99) as usize).min(last);
        let [tone, percussion] = self.levels;
        self.hill_gains.clear();
        for index in 0..partials.hills.len() {
            let start = bin(partials.hills[index].lower_edge);
            let end = (partials.hills.get(index + 1)).map_or(last + 1, |next| bin(next.lower_edge));
            let (mut tone_power, mut power) = (0.0, TINY);
            for (bin, bin_power) in (start..).zip(&main_power[start..end.max(start + 1)]) {
                tone_power += self.tone_share(bin) * bin_power;
                power += bin_power;
            }
            let gain = percussion + (tone - percussion) * tone_power / power;
            self.hill_gains.push(gain);
            partials.hills[index].power *= gain * gain;
        }
        let bins = partials.bin_phasors.chunks_exact_mut(partials.channels);
        for (phasors, &hill) in bins.zip(&partials.bin_hill) {
            let gain = self.hill_gains[hill as usize];
            phasors.iter_mut().for_each(|phasor| *phasor *= gain);
        }
    }
}

/// Each column's median, by swaps that carry the larger half to the end.
#[multiversion(targets("x86_64+avx2+fma"))]
fn median_of_rows<const ROWS: usize>(rows: [&[f32]; ROWS], medians: &mut [f32]) {
    let rows = rows.map(|row| row.as_chunks::<LANES>().0);
    for (column, medians) in medians.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut values = rows.map(|row| row[column]);
        for end in (ROWS / 2..ROWS).rev() {
            *medians = values[0];
            for row in 0..end {
                let next = values[row + 1];
                for lane in 0..LANES {
                    let (a, b) = (medians[lane], next[lane]);
                    values[row][lane] = if a < b { a } else { b };
                    medians[lane] = if a > b { a } else { b };
                }
            }
        }
    }
}
