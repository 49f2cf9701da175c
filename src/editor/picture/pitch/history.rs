//! The last seconds of pitch readings.

use sinebank_engine::{PitchReading, PitchStep};
use std::collections::VecDeque;

pub const HISTORY_SECONDS: f64 = 8.0;
/// The roll stops this long after the last pitch, so that a phrase can be looked at.
const RUN_ON_SECONDS: f32 = 0.6;
/// A rest between two chords is no reason to warn.
const NO_NOTES_SECONDS: f32 = 4.0;
const ENVELOPE_STEPS: usize = 10;
/// So that the room before the first phrase does not count as loud.
const LEAST_TOP_LEVEL: f32 = 0.03;
/// A line is broken where the pitch leaps by more than this between two readings.
const LEAP_SEMITONES: f32 = 3.0;

/// Newest first, with ages in seconds.
pub type Readings<'a> = [(f32, &'a PitchReading)];

pub struct PitchHistory {
    /// With their times on the roll, oldest first.
    pub steps: VecDeque<(f64, PitchStep)>,
    pub latest: PitchReading,
    /// It stands still while there is no pitch.
    pub now_seconds: f64,
    seconds_since_pitch: f32,
    seconds_since_note: f32,
}

impl Default for PitchHistory {
    fn default() -> Self {
        Self {
            steps: VecDeque::new(),
            latest: PitchReading::default(),
            now_seconds: 0.0,
            seconds_since_pitch: f32::INFINITY,
            seconds_since_note: f32::INFINITY,
        }
    }
}

impl PitchHistory {
    pub fn push(&mut self, step: PitchStep) {
        let (seconds, reading) = (step.seconds, step.reading);
        let holds_note = reading.held_keys.iter().any(Option::is_some);
        let has_pitch = holds_note || input_pitches(&reading).next().is_some();
        let since = |is_now, before| if is_now { 0.0 } else { before + seconds };
        self.seconds_since_note = since(holds_note, self.seconds_since_note);
        self.seconds_since_pitch = since(has_pitch, self.seconds_since_pitch);
        self.latest = reading;
        if self.seconds_since_pitch < RUN_ON_SECONDS {
            self.now_seconds += f64::from(seconds);
            self.steps.push_back((self.now_seconds, step));
            let oldest_seconds = self.now_seconds - HISTORY_SECONDS;
            let old = self
                .steps
                .partition_point(|(time, _)| *time < oldest_seconds);
            self.steps.drain(..old);
        }
    }

    /// Newest first, each with its age in seconds.
    pub fn by_age(&self) -> impl Iterator<Item = (f32, &PitchReading)> + Clone {
        let steps = self.steps.iter().rev();
        steps.map(|(time, step)| ((self.now_seconds - time) as f32, &step.reading))
    }

    /// The input's envelope, in step with `by_age`, as a share of its highest point.
    pub fn envelope(&self) -> Vec<f32> {
        let peaks = Vec::from_iter(self.steps.iter().rev().map(|(_, step)| step.input_peak));
        let highest = peaks.iter().fold(LEAST_TOP_LEVEL, |a, &b| a.max(b));
        // The input is ahead of the analysis, so each point takes the mean of older ones.
        let mean =
            |index| peaks[index..].iter().take(ENVELOPE_STEPS).sum::<f32>() / ENVELOPE_STEPS as f32;
        Vec::from_iter((0..peaks.len()).map(|index| mean(index) / highest))
    }

    pub fn has_no_notes(&self) -> bool {
        self.seconds_since_note > NO_NOTES_SECONDS
    }
}

/// The notes of a chord, or else the sung pitch.
pub fn input_pitches(reading: &PitchReading) -> impl Iterator<Item = f32> {
    chord_pitches(reading).chain(solo_pitch(reading))
}

pub fn solo_pitch(reading: &PitchReading) -> Option<f32> {
    reading.sung.filter(|_| !is_chord(reading))
}

pub fn is_chord(reading: &PitchReading) -> bool {
    reading.chord.iter().flatten().count() > 1
}

/// None, unless there are several.
pub fn chord_pitches(reading: &PitchReading) -> impl Iterator<Item = f32> {
    let notes = reading.chord.iter().flatten().copied();
    notes.filter(|_| is_chord(reading))
}

/// Whether the pitches of two readings in a row belong to one line.
pub fn are_joined(one: Option<f32>, next: Option<f32>) -> bool {
    matches!((one, next), (Some(one), Some(next)) if (one - next).abs() < LEAP_SEMITONES)
}
