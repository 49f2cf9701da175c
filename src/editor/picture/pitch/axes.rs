//! Places times and pitches on the roll.

use egui::{Pos2, Rangef, Rect, pos2, remap};
use std::ops::Range;

/// A curve has a point no oftener than this, in time and across the screen.
const LEAST_STEP_SECONDS: f64 = 0.01;
const LEAST_STEP_POINTS: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct Axes {
    pub plot: Rect,
    /// At the left and the right.
    pub seconds: [f64; 2],
    /// The note numbers at the bottom and the top.
    pub pitches: [f32; 2],
}

impl Axes {
    pub fn span(&self) -> Range<f64> {
        self.seconds[0]..self.seconds[1]
    }

    pub fn points_per_second(&self) -> f64 {
        f64::from(self.plot.width()) / (self.seconds[1] - self.seconds[0])
    }

    pub fn points_per_semitone(&self) -> f32 {
        self.plot.height() / (self.pitches[1] - self.pitches[0])
    }

    pub fn x(&self, seconds: f64) -> f32 {
        self.plot.left() + ((seconds - self.seconds[0]) * self.points_per_second()) as f32
    }

    pub fn at(&self, seconds: f64, pitch: f32) -> Pos2 {
        pos2(self.x(seconds), self.y(pitch))
    }

    pub fn seconds_at(&self, x: f32) -> f64 {
        self.seconds[0] + f64::from(x - self.plot.left()) / self.points_per_second()
    }

    pub fn pitch_at(&self, y: f32) -> f32 {
        self.pitches[0] + (self.plot.bottom() - y) / self.points_per_semitone()
    }

    /// Where a curve over `span` has its points, as far as it is in view.
    pub fn times(&self, span: &Range<f64>) -> impl Iterator<Item = f64> + use<> {
        let (start, seconds) = (span.start, span.end - span.start);
        let least_step = LEAST_STEP_SECONDS.max(LEAST_STEP_POINTS / self.points_per_second());
        let steps = (seconds / least_step).ceil().max(1.0);
        let [first, last] = self.seconds.map(|edge| (edge - start) / seconds * steps);
        let shown = (first - 2.0).max(0.0) as u32..=(last + 3.0).min(steps) as u32;
        shown.map(move |step| start + seconds * f64::from(step) / steps)
    }

    pub fn y(&self, pitch: f32) -> f32 {
        let ([lowest, highest], plot) = (self.pitches, self.plot);
        remap(pitch, lowest..=highest, plot.bottom()..=plot.top())
    }

    /// The band of a semitone around `pitch`.
    pub fn row(&self, pitch: f32, across: impl Into<Rangef>) -> Rect {
        Rect::from_x_y_ranges(across, self.y(pitch + 0.5)..=self.y(pitch - 0.5))
    }
}
