//! A power spectrum smoothed with a triangle, so that harmonics merge into their envelope.

use crate::lanes::interpolate;
use sinebank_math::simd::*;

pub const POINTS_PER_WIDTH: usize = 4;
const MAX_POINTS: usize = 2048;
const PADDING: usize = POINTS_PER_WIDTH - 1;

/// Maps frequency to a place on a grid. Frequencies are in cycles per sample.
#[derive(Clone, Copy)]
pub struct FrequencyGrid {
    inverse_knee: f32,
    scale: f32,
}

impl FrequencyGrid {
    /// The triangle reaches `width` either side, and widens with the root of frequency above `knee`.
    pub fn new(width: f32, knee: f32) -> Self {
        let grid = Self {
            inverse_knee: knee.recip(),
            scale: POINTS_PER_WIDTH as f32 / width,
        };
        let fit = ((MAX_POINTS - 2) as f32 / grid.last_place()).min(1.0);
        Self {
            scale: grid.scale * fit,
            ..grid
        }
    }

    #[inline(always)]
    pub fn places<S: Simd>(self, frequencies: f32x16<S>) -> f32x16<S> {
        let frequencies = frequencies.abs().min(0.5);
        frequencies * self.scale / (frequencies * self.inverse_knee + 1.0).sqrt()
    }

    /// Of Nyquist.
    fn last_place(self) -> f32 {
        self.scale * 0.5 / (1.0 + 0.5 * self.inverse_knee).sqrt()
    }
}

pub struct SmoothedPower {
    deposits: Vec<f32>,
    points: Vec<f32>,
}

impl SmoothedPower {
    pub fn new() -> Self {
        Self {
            deposits: Vec::with_capacity(MAX_POINTS + 2 * PADDING),
            points: Vec::with_capacity(MAX_POINTS),
        }
    }

    /// Forgets all power.
    pub fn begin(&mut self, grid: FrequencyGrid) {
        let count = (grid.last_place() as usize + 2).min(MAX_POINTS);
        self.points.resize(count, 0.0);
        self.deposits.clear();
        self.deposits.resize(count + 2 * PADDING, 0.0);
    }

    /// Takes places on the grid, each with its power.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, places: f32x16<S>, powers: f32x16<S>) {
        let points = places
            .to_int::<i32x16<S>>()
            .max(0)
            .min(self.points.len() as i32 - 2);
        let above = (places - points.to_float::<f32x16<S>>()).min(1.0) * powers;
        let (below, deposits) = (powers - above, &mut self.deposits[PADDING..]);
        // Neighbours often share a point, and would each wait for the last.
        for step in 0..LANES {
            let lane = step * 5 % LANES;
            let pair = &mut deposits[points[lane] as u32 as usize..][..2];
            pair[0] += below[lane];
            pair[1] += above[lane];
        }
    }

    /// Call it between `add` and `at`.
    #[inline(always)]
    pub fn smooth<S: Simd>(&mut self, simd: S) {
        for (run, points) in self.points.chunks_mut(LANES).enumerate() {
            let mut sum = f32x16::splat(simd, 0.0);
            for tap in 0..=2 * PADDING {
                let weight = 1.0 - tap.abs_diff(PADDING) as f32 / POINTS_PER_WIDTH as f32;
                sum = load(simd, &self.deposits[run * LANES + tap..]).mul_add(weight, sum);
            }
            store(*sum, points);
        }
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, places: f32x16<S>) -> f32x16<S> {
        interpolate(&self.points, places)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sinebank_math::vectorised;

    #[test]
    fn harmonics_one_width_apart_leave_no_ripple() {
        let grid = FrequencyGrid::new(0.01, f32::INFINITY);
        let mut smoothed = SmoothedPower::new();
        smoothed.begin(grid);
        let harmonics = Vec::from_iter((0..48).map(|number| 0.003 + 0.01 * number as f32));
        let between = Vec::from_iter((16..400).map(|step| step as f32 / 1e3));
        vectorised!(simd => {
            for run in harmonics.chunks(LANES) {
                smoothed.add(grid.places(load(simd, run)), f32x16::splat(simd, 2.0));
            }
            smoothed.smooth(simd);
            for run in between.chunks(LANES) {
                assert!((smoothed.at(grid.places(load(simd, run))) - 2.0).abs().reduce_max() < 1e-4);
            }
        });
    }
}
