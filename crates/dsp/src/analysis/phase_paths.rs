//! Finds the regions that take their phase rotation from a neighbour and not from their own past,
//! because that path is the louder, as in phase gradient heap integration.

use super::peak_region::PhaseLock;
use sinebank_math::simd::*;

/// A region leaves its own past only for a path 13 dB louder. Any sooner, and partials that cross
/// drag each other along.
const NEIGHBOUR_WEIGHT: f32 = 0.05;

/// Weights are kept as their bits, which sort alike.
pub struct PhasePaths {
    /// For each region, the weakest power on the path that its phase comes by.
    weights: Vec<u32>,
    /// The most that a path can weigh where the region meets the one below.
    valleys: Vec<u32>,
    followers: Vec<u32>,
}

impl PhasePaths {
    pub fn new(max_regions: usize) -> Self {
        Self {
            weights: vec![0; max_regions + LANES],
            valleys: vec![0; max_regions + LANES],
            followers: vec![0; max_regions],
        }
    }

    /// For the regions from `first` on: the power on the path from their own past, and in the valley below.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, first: usize, own: f32x16<S>, valley: f32x16<S>) {
        let (own, valley) = (own.to_bits(), (valley * NEIGHBOUR_WEIGHT).to_bits());
        store(*own, &mut self.weights[first..]);
        store(*valley, &mut self.valleys[first..]);
    }

    /// One sweep up and one down find the loudest path along a line. The locks meet at the centre.
    pub fn append_locks(&mut self, regions: usize, locks: &mut Vec<PhaseLock>) {
        if let Some(last) = regions.checked_sub(1) {
            self.sweep(0, 1..regions, -1, locks);
            self.sweep(last, (0..last).rev(), 1, locks);
        }
    }

    /// Offers each of the `regions` the path of the one before. Which take it is unpredictable, so this
    /// has no branch.
    #[inline(always)]
    fn sweep(
        &mut self,
        first_leader: usize,
        regions: impl Iterator<Item = usize>,
        to_leader: i32,
        locks: &mut Vec<PhaseLock>,
    ) {
        let (weights, valleys) = (&mut self.weights[..], &self.valleys[..]);
        let (followers, mut count) = (&mut self.followers[..], 0);
        let mut weight = weights[first_leader];
        for region in regions {
            let offer = weight.min(valleys[region + usize::from(to_leader > 0)]);
            followers[count] = region as u32;
            count += usize::from(offer > weights[region]);
            weight = offer.max(weights[region]);
            weights[region] = weight;
        }
        locks.extend(followers[..count].iter().map(|&region| PhaseLock {
            region,
            leader: region.wrapping_add_signed(to_leader),
            meet_samples: 0.0,
        }));
    }
}
