//! Averages that a few wild values cannot move. Each needs at least one value.

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let add = |(sum, count), value| (sum + f64::from(value), count + 1.0);
    let (sum, count) = values.into_iter().fold((0.0, 0.0), add);
    (sum / count) as f32
}

pub fn highest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(f32::MIN, f32::max)
}

pub struct Sorted(Vec<f32>);

impl Sorted {
    pub fn new(values: impl IntoIterator<Item = f32>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_unstable_by(f32::total_cmp);
        Self(values)
    }

    pub fn median(&self) -> f32 {
        self.0[self.0.len() / 2]
    }

    pub fn range(&self) -> f32 {
        self.0[self.0.len() - 1] - self.0[0]
    }

    pub fn interquartile_mean(&self) -> f32 {
        mean(self.middle_half().iter().copied())
    }

    pub fn interquartile_range(&self) -> f32 {
        let middle = self.middle_half();
        middle[middle.len() - 1] - middle[0]
    }

    fn middle_half(&self) -> &[f32] {
        &self.0[self.0.len() / 4..self.0.len() - self.0.len() / 4]
    }
}
