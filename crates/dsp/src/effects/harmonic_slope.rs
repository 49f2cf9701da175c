//! A weighted least-squares line through zero and a value at each harmonic: what the values have
//! in common, at the fundamental.

#[derive(Default)]
pub struct HarmonicSlope {
    moment: f32,
    weight: f32,
}

impl HarmonicSlope {
    #[inline]
    pub fn add(&mut self, number: usize, weight: f32, value: f32) {
        self.moment += weight * number as f32 * value;
        self.weight += weight * (number as f32).powi(2);
    }

    /// Zero if nothing was added.
    pub fn slope(&self) -> f32 {
        self.moment / (self.weight + f32::MIN_POSITIVE)
    }
}
