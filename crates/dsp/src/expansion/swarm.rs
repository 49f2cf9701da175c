//! Each copy's own tuning, timbre, place and starting phase.
//!
//! Each is spread by an additive recurrence (a Kronecker sequence) with jitter. So any first few
//! copies cover the range without gaps, and no spacing repeats to make a regular beat.

use super::drift::{hash, signed_hash};
use super::settings::ExpansionSettings;
use sinebank_bank::MAX_COPIES;
use std::f64::consts::TAU;

/// Irrationals that have no simple relation, so that tuning, place and timbre are independent.
const STEPS: [f64; 3] = [0.618_033_988_75, 0.414_213_562_37, 0.732_050_807_57];
const DELAY_STEP: f64 = 0.754_877_666_25;

#[derive(Clone, Copy)]
pub struct CopyShape {
    pub ratio: f32,
    /// The square root of the ratio by which it reads the envelope higher.
    pub envelope_scale: f32,
    /// From −1 to 1.
    pub side: f32,
    pub start_phase: u32,
}

pub struct CopyShapes {
    pub list: Vec<CopyShape>,
    /// For each copy, its tuning, side and timbre, from −1 to 1.
    places: Vec<[f32; 3]>,
    start_phases: Vec<u32>,
    /// The detuning, timbre and formant hold that `list` is for.
    made_for: [f32; 3],
}

impl CopyShapes {
    pub fn new(max_copies: usize) -> Self {
        Self {
            list: Vec::with_capacity(max_copies),
            places: Vec::with_capacity(max_copies),
            start_phases: start_phases().take(max_copies).collect(),
            made_for: [0.0; 3],
        }
    }

    pub fn follow(&mut self, settings: &ExpansionSettings) {
        let copies = settings.swarm.copies.min(self.start_phases.len());
        let wanted = [
            settings.swarm.detune_cents,
            settings.swarm.timbre_semitones,
            settings.formants.hold,
        ];
        if self.places.len() != copies {
            self.place(copies);
        } else if self.made_for == wanted {
            return;
        }
        self.made_for = wanted;
        let shape = |(&[tuning, side, timbre], &start_phase): (&[f32; 3], &u32)| {
            let octaves = tuning * settings.swarm.detune_cents / 1200.0;
            let warp =
                settings.formants.hold * octaves - timbre * settings.swarm.timbre_semitones / 12.0;
            CopyShape {
                ratio: octaves.exp2(),
                envelope_scale: (warp / 2.0).exp2(),
                side,
                start_phase,
            }
        };
        self.list.clear();
        (self.list).extend(self.places.iter().zip(&self.start_phases).map(shape));
    }

    /// Centres each spread on the voice, with the outermost copy at the end of the range.
    fn place(&mut self, copies: usize) {
        self.places.clear();
        self.places.extend((0..copies).map(|copy| {
            std::array::from_fn(|axis| sequence(STEPS[axis], copy, (axis * MAX_COPIES) as u32))
        }));
        for axis in 0..STEPS.len() {
            let values = self.places.iter().map(|place| place[axis]);
            let mean = values.clone().sum::<f32>() / copies as f32;
            let reach = values.fold(f32::MIN_POSITIVE, |reach, value| {
                reach.max((value - mean).abs())
            });
            (self.places.iter_mut()).for_each(|place| place[axis] = (place[axis] - mean) / reach);
        }
    }
}

/// From 0 to 1, and exactly 0 for the first.
fn sequence(step: f64, index: usize, seed: u32) -> f32 {
    let jitter =
        signed_hash(seed + index as u32) * index as f32 / (2.0 * (index + 1).pow(2) as f32);
    (index as f64 * step + f64::from(jitter)).fract() as f32
}

/// The share of `swarm-time` by which one of a group's buses is late. The first is on time.
pub fn delay_share(group: usize, bus: usize) -> f32 {
    sequence(DELAY_STEP, bus, ((3 + group) * MAX_COPIES) as u32)
}

/// Every copy restarts its phases at an onset, where equal phases would add up to 30 dB. So each
/// starts at a right angle to the sum of those before it, to one side or the other at random. Any
/// first `n` then add up to the power of `n`.
fn start_phases() -> impl Iterator<Item = u32> {
    let later = (1..).scan(0.0, |sum_turns: &mut f64, copy: u32| {
        let side = if hash(copy) & 1 == 0 { 1.0 } else { -1.0 };
        let turns = *sum_turns + side / 4.0;
        *sum_turns += side * f64::from(copy).sqrt().recip().atan() / TAU;
        Some((turns.rem_euclid(1.0) * (1u64 << 32) as f64) as u32)
    });
    std::iter::once(0).chain(later)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustfft::num_complex::Complex64;

    #[test]
    fn any_number_of_copies_starts_with_the_power_of_its_sum() {
        let mut sum = Complex64::ZERO;
        for (count, phase) in (1..=1024).zip(start_phases()) {
            sum += Complex64::cis(TAU * f64::from(phase) / (1u64 << 32) as f64);
            assert!((sum.norm_sqr() / f64::from(count) - 1.0).abs() < 1e-6);
        }
    }

    #[test]
    fn tunings_cover_their_range_without_gaps_or_even_spacing() {
        let mut shapes = CopyShapes::new(MAX_COPIES);
        for copies in [8, 32, 100, 1024] {
            shapes.place(copies);
            let mut tunings = Vec::from_iter(shapes.places.iter().map(|place| place[0]));
            tunings.sort_by(f32::total_cmp);
            assert!(tunings[0] < -0.7 && tunings[copies - 1] > 0.7);
            let even_gap = 2.0 / (copies - 1) as f32;
            let gaps = tunings
                .windows(2)
                .map(|pair| (pair[1] - pair[0]) / even_gap);
            assert!(gaps.clone().all(|gap| gap < 3.5), "{copies}");
            assert!(gaps.filter(|gap| (gap - 1.0).abs() < 0.05).count() < copies / 3);
        }
    }
}
