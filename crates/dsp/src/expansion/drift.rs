//! Seeded randomness without state, so that a bounce repeats: an integer hash, and value noise.

use multiversion::multiversion;

/// Of a position's 32 bits, these lie within a cell. A course repeats after 4,096 cells.
const CELL_BITS: u32 = 20;

/// The finaliser of MurmurHash3.
#[inline(always)]
pub fn hash(value: u32) -> u32 {
    let value = (value ^ (value >> 16)).wrapping_mul(0x85eb_ca6b);
    let value = (value ^ (value >> 13)).wrapping_mul(0xc2b2_ae35);
    value ^ (value >> 16)
}

/// From −1 to 1.
pub fn signed_hash(value: u32) -> f32 {
    hash(value) as i32 as f32 / (1u32 << 31) as f32
}

/// Smooth noise, with its own pace and course for each seed.
#[derive(Clone, Copy)]
pub struct ValueNoise {
    /// The slowest seed's cells per hop, in fixed point. The fastest has three times that.
    slowest_step: u32,
}

impl ValueNoise {
    pub fn new(slowest_hz: f32, hop_seconds: f32) -> Self {
        Self {
            slowest_step: (slowest_hz * hop_seconds * (1 << CELL_BITS) as f32) as u32,
        }
    }

    /// Two independent values from −1 to 1.
    #[inline(always)]
    pub fn at(self, seed: u32, hop: u64) -> [f32; 2] {
        const CELL: u32 = 1 << CELL_BITS;
        let own = hash(seed.wrapping_add(0x9e37_79b9));
        let step = self.slowest_step.wrapping_mul(128 + (own & 255)) >> 7;
        let position = own.wrapping_add((hop as u32).wrapping_mul(step));
        let share = (position % CELL) as i32 as f32 / CELL as f32;
        let eased = share * share * (3.0 - 2.0 * share);
        let from = hash((position / CELL) ^ own);
        let to = hash((position.wrapping_add(CELL) / CELL) ^ own);
        let between = |shift: u32| {
            let value = |bits: u32| (bits << shift) as i32 as f32 / (1u32 << 31) as f32;
            value(from) + eased * (value(to) - value(from))
        };
        [between(0), between(16)]
    }

    /// The same for a run of seeds, in vectors.
    pub fn fill(self, first_seed: u32, hop: u64, values: &mut [[f32; 2]]) {
        fill(self, first_seed, hop, values);
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn fill(noise: ValueNoise, first_seed: u32, hop: u64, values: &mut [[f32; 2]]) {
    for (index, pair) in values.iter_mut().enumerate() {
        *pair = noise.at(first_seed.wrapping_add(index as u32), hop);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_is_smooth_wide_and_its_own_for_each_seed() {
        let noise = ValueNoise::new(0.5, 0.005);
        let [a, b] =
            [0, 1].map(|seed| Vec::from_iter((0..100_000).map(|hop| noise.at(seed, hop)[0])));
        assert!(a.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.025));
        let mean_product =
            |x: &[f32], y: &[f32]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f32>() / 1e5;
        assert!(mean_product(&a, &a) > 0.2 && mean_product(&a, &b).abs() < 0.04);
    }
}
