//! A power spectrum smoothed with a triangle, so that harmonics merge into their envelope.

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
        let fit = ((MAX_POINTS - 2) as f32 / grid.place(0.5)).min(1.0);
        Self {
            scale: grid.scale * fit,
            ..grid
        }
    }

    /// Turns frequencies into places.
    pub fn place_all(self, values: &mut [f32]) {
        for value in values {
            *value = self.place(*value);
        }
    }

    #[inline]
    fn place(self, frequency: f32) -> f32 {
        let frequency = frequency.abs().min(0.5);
        self.scale * frequency / (1.0 + frequency * self.inverse_knee).sqrt()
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

    /// From places on `grid`, each with its power.
    #[inline]
    pub fn measure(
        &mut self,
        grid: FrequencyGrid,
        places: &[f32],
        powers: impl Iterator<Item = f32>,
    ) {
        let count = (grid.place(0.5) as usize + 2).min(MAX_POINTS);
        self.deposits.clear();
        self.deposits.resize(count + 2 * PADDING, 0.0);
        for (&place, power) in places.iter().zip(powers) {
            let (point, fraction) = split(place, count);
            self.deposits[PADDING + point] += (1.0 - fraction) * power;
            self.deposits[PADDING + point + 1] += fraction * power;
        }
        let triangle =
            |[a, b, c, d, e, f, g]: &[f32; 7]| 0.25 * (a + g) + 0.5 * (b + f) + 0.75 * (c + e) + d;
        self.points.clear();
        self.points
            .extend(self.deposits.array_windows().map(triangle));
    }

    #[inline]
    pub fn at(&self, place: f32) -> f32 {
        let (point, fraction) = split(place, self.points.len());
        (1.0 - fraction) * self.points[point] + fraction * self.points[point + 1]
    }
}

#[inline]
fn split(place: f32, count: usize) -> (usize, f32) {
    let point = (place as i32).clamp(0, count as i32 - 2);
    (point as usize, (place - point as f32).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn harmonics_one_width_apart_leave_no_ripple() {
        let (grid, mut smoothed) = (
            FrequencyGrid::new(0.01, f32::INFINITY),
            SmoothedPower::new(),
        );
        let places = Vec::from_iter((0..50).map(|number| grid.place(0.003 + 0.01 * number as f32)));
        smoothed.measure(grid, &places, std::iter::repeat(2.0));
        for step in 20..400 {
            assert!((smoothed.at(grid.place(step as f32 / 1e3)) - 2.0).abs() < 1e-4);
        }
    }
}
