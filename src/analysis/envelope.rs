//! The spectral envelope: a curve over the tops of the partials that does not dip between them.

use super::partials::Hill;
use super::plan::Plan;

pub struct Envelope {
    /// Frequency and the logarithm of amplitude of the partials that it rests on.
    points: Vec<(f32, f32)>,
}

impl Envelope {
    pub fn new(plan: &Plan) -> Self {
        Self {
            points: Vec::with_capacity(plan.max_bins()),
        }
    }

    pub fn reset(&mut self) {
        self.points.clear();
    }

    pub fn update(&mut self, hills: &[Hill]) {
        self.points.clear();
        self.points.extend(
            hills
                .iter()
                .map(|hill| (hill.lower_edge, 0.5 * (hill.power + 1e-20).log2())),
        );
    }

    /// At a frequency in cycles per sample.
    pub fn amplitude(&self, frequency: f32) -> f32 {
        let index = self.points.partition_point(|point| point.0 < frequency);
        self.points.get(index).map_or(0.0, |point| point.1.exp2())
    }
}
