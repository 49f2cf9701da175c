//! Places times and pitches on the roll.

use egui::{Rangef, Rect, remap};

#[derive(Clone, Copy)]
pub struct Axes {
    pub plot: Rect,
    /// The note numbers at the bottom and the top.
    pub pitches: [f32; 2],
}

impl Axes {
    pub fn y(&self, pitch: f32) -> f32 {
        let ([lowest, highest], plot) = (self.pitches, self.plot);
        remap(pitch, lowest..=highest, plot.bottom()..=plot.top())
    }

    /// The band of a semitone around `pitch`.
    pub fn row(&self, pitch: f32, across: impl Into<Rangef>) -> Rect {
        Rect::from_x_y_ranges(across, self.y(pitch + 0.5)..=self.y(pitch - 0.5))
    }
}
