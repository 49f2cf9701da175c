//! A note from its start to its end.

use super::point::{Point, count_in};
use super::spectrum::decibels;
use super::statistics::mean;

/// Pitches are MIDI numbers with a fraction.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeardNote {
    pub start_seconds: f64,
    pub end_seconds: f64,
    /// Its centre: the interquartile mean of its pitch.
    pub pitch: f32,
    /// Its mean power, against a sine at full scale.
    pub level_db: f32,
    /// Its pitch at even steps of about 10 ms: the first at its start, and the last at its end.
    pub contour: Vec<f32>,
}

impl HeardNote {
    pub(super) fn new(
        [start_seconds, end_seconds]: [f64; 2],
        pitch: f32,
        points: &[Point],
    ) -> Self {
        let steps = count_in(end_seconds - start_seconds).max(1);
        let pitch_at = |step: usize| {
            let seconds =
                start_seconds + (end_seconds - start_seconds) * step as f64 / steps as f64;
            let next = points
                .partition_point(|point| point.seconds < seconds)
                .clamp(1, points.len() - 1);
            let (a, b) = (&points[next - 1], &points[next]);
            let share = ((seconds - a.seconds) / (b.seconds - a.seconds)).clamp(0.0, 1.0);
            a.note.pitch + share as f32 * (b.note.pitch - a.note.pitch)
        };
        Self {
            start_seconds,
            end_seconds,
            pitch,
            level_db: decibels(mean(points.iter().map(|point| point.note.power))),
            contour: (0..=steps).map(pitch_at).collect(),
        }
    }

    pub fn seconds(&self) -> f64 {
        self.end_seconds - self.start_seconds
    }
}
