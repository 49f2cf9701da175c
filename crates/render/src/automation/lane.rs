//! One control's value over time.

use sinebank_engine::controls::Control;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub seconds: f64,
    pub value: f32,
}

#[derive(Debug, PartialEq)]
pub struct Lane {
    pub control: Control,
    /// At least one, in order of time. Two at the same time make a jump.
    pub points: Vec<Point>,
}

impl Lane {
    /// The value once `passed` points lie at or before `seconds`, and whether it is on the move.
    pub fn value_after(&self, passed: usize, seconds: f64) -> (f32, bool) {
        let from = self.points[passed.saturating_sub(1)];
        match self.points.get(passed) {
            Some(to) if to.value != from.value && !self.control.spec().is_stepped() => {
                let along =
                    ((seconds - from.seconds) / (to.seconds - from.seconds)).clamp(0.0, 1.0);
                (from.value + along as f32 * (to.value - from.value), true)
            }
            _ => (from.value, false),
        }
    }
}
