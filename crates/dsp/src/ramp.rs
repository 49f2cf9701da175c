//! The soft threshold that many decisions use.

use std::ops::Range;

/// From 0 at the start of `range` to 1 at its end.
#[inline]
pub fn ramp(value: f32, range: &Range<f32>) -> f32 {
    ((value - range.start) / (range.end - range.start)).clamp(0.0, 1.0)
}
