//! Gives each region to the note that has a harmonic nearest to it.

use super::series::{MAX_HARMONIC, Series};
use sinebank_math::ROUNDER;

/// Regions are judged this many at a time, which vectorises.
pub const RUN_REGIONS: usize = 32;
/// A harmonic is expected to lie within 10 cents of its place.
const SCATTER_SHARE: f32 = 0.006;
/// A region changes note only for a cost that is lower by this.
const HYSTERESIS: f32 = 2.5;

/// In cycles per sample.
#[derive(Clone, Copy)]
pub struct Scatter {
    /// How far any harmonic is expected to lie from its place.
    pub least: f32,
    /// How far a partial's skirts reach.
    pub skirt: f32,
}

#[derive(Clone, Copy, Default)]
pub struct HarmonicComb {
    pub slot: u32,
    frequency: f32,
    stiffness: f32,
}

impl HarmonicComb {
    pub fn new(slot: usize, series: Series) -> Self {
        Self {
            slot: slot as u32,
            frequency: series.frequency,
            stiffness: series.stiffness,
        }
    }

    /// The squared distance from the nearest harmonic in units of the scatter, and a little for
    /// its number, since of two that coincide the lower is usually the stronger.
    #[inline(always)]
    fn cost(self, frequency: f32, inverse_scatter: f32) -> f32 {
        let ratio = (frequency / self.frequency).min(2.0 * MAX_HARMONIC as f32);
        let rough = ratio / self.sharpness(ratio / self.sharpness(ratio));
        let harmonic = ((rough + ROUNDER) - ROUNDER).clamp(1.0, MAX_HARMONIC as f32);
        let distance = frequency - harmonic * self.frequency * self.sharpness(harmonic);
        (distance * inverse_scatter).powi(2) + harmonic.sqrt()
    }

    #[inline(always)]
    fn sharpness(self, harmonic: f32) -> f32 {
        1.0 + self.stiffness * (harmonic * harmonic - 1.0)
    }
}

/// Each region's slot, or `u32::MAX` where no harmonic is near.
#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
pub fn choose_owners(
    combs: &[HarmonicComb],
    scatter: Scatter,
    frequencies: &[f32; RUN_REGIONS],
    past_owners: &[u32; RUN_REGIONS],
) -> [u32; RUN_REGIONS] {
    let [mut inverse_scatters, mut least_costs] = [[0.0; RUN_REGIONS]; 2];
    for n in 0..RUN_REGIONS {
        inverse_scatters[n] = (scatter.least + SCATTER_SHARE * frequencies[n]).recip();
        least_costs[n] = (2.0 + scatter.skirt * inverse_scatters[n]).powi(2);
    }
    let mut owners = [u32::MAX; RUN_REGIONS];
    for comb in combs {
        for n in 0..RUN_REGIONS {
            let hysteresis = HYSTERESIS * f32::from(past_owners[n] == comb.slot);
            let cost = comb.cost(frequencies[n], inverse_scatters[n]) - hysteresis;
            owners[n] = if cost < least_costs[n] {
                comb.slot
            } else {
                owners[n]
            };
            least_costs[n] = least_costs[n].min(cost);
        }
    }
    owners
}
