//! A note at one moment, and what a run of such points comes to.

use super::snapshot::Sighting;
use super::statistics::{Sorted, mean};

/// The time from one point to the next, give or take a fifth.
pub const STEP_SECONDS: f64 = 0.0105;
pub const SAME_NOTE_SEMITONES: f32 = 0.6;
/// Further from a note than this, a point is a slip of the tracker's, such as a wrong octave.
const SLIP_SEMITONES: f32 = 5.0;

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub seconds: f64,
    pub note: Sighting,
    pub level_db: f32,
    /// The level of all that sounds, and its decaying peak.
    pub frame_db: f32,
    pub peak_db: f32,
    /// How exactly the waveform repeats, up to 1.
    pub clarity: f32,
}

/// Without any gaps between the points.
pub fn heard_seconds(points: &[Point]) -> f64 {
    points.len() as f64 * STEP_SECONDS
}

pub fn count_in(seconds: f64) -> usize {
    (seconds / STEP_SECONDS).round() as usize
}

pub fn is_solo(points: &[Point]) -> bool {
    mean(points.iter().map(|it| f32::from(it.note.is_solo))) > 0.5
}

pub fn pitches(points: &[Point]) -> Sorted {
    Sorted::new(points.iter().map(|point| point.note.pitch))
}

pub fn without_slips(points: &[Point]) -> Vec<Point> {
    let median = pitches(points).median();
    let is_near = |point: &&Point| (point.note.pitch - median).abs() < SLIP_SEMITONES;
    points.iter().filter(is_near).copied().collect()
}
