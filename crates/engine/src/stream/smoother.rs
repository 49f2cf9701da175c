//! Smooths a control from sample to sample.

/// Two one-pole filters in series, so that a step has no corner.
#[derive(Clone, Copy, Default)]
pub struct Smoother {
    target: f32,
    /// Distances from the target, which unlike the values themselves decay all the way to zero.
    distance: [f32; 2],
}

impl Smoother {
    /// A step has come to rest within this many time constants.
    pub const SETTLING: f32 = 25.0;

    pub fn resting_at(target: f32) -> Self {
        Self {
            target,
            distance: [0.0; 2],
        }
    }

    pub fn aim(&mut self, target: f32) {
        self.distance = self
            .distance
            .map(|distance| distance + (self.target - target));
        self.target = target;
    }

    pub fn is_resting(&self) -> bool {
        self.distance == [0.0; 2]
    }

    pub fn is_resting_at_zero(&self) -> bool {
        self.is_resting() && self.target == 0.0
    }

    /// `speed` is one over each filter's time constant in samples.
    pub fn next(&mut self, speed: f32) -> f32 {
        let [first, second] = &mut self.distance;
        if first.abs() + second.abs() < 1e-8 {
            (*first, *second) = (0.0, 0.0);
        }
        *first -= speed * *first;
        *second += speed * (*first - *second);
        self.target + *second
    }
}
