//! An unbroken line of pitch, and the notes in it: a phrase of a voice, or one string of a chord.

use super::envelope::{attack_bounds, before_release};
use super::evidence::is_note;
use super::heard_note::HeardNote;
use super::history::{History, OPENING_SECONDS};
use super::point::{
    Point, SAME_NOTE_SEMITONES, STEP_SECONDS, count_in, heard_seconds, is_solo, pitches,
    without_slips,
};
use super::steps::note_bounds;
use std::ops::Range;

/// A track ends after so long a gap. Once a note of a chord has been heard for a while, the others
/// can hide it for longer than a voice pauses.
const SOLO_GAP_SECONDS: f64 = 0.06;
const CHORD_GAP_SECONDS: f64 = 0.25;
/// How far a voice may move from one point to the next, as it joins or leaves a chord.
const GLIDE_SECONDS: f64 = 2.5 * STEP_SECONDS;
const GLIDE_SEMITONES: f32 = 1.5;
const REVIEW_SECONDS: f64 = 3.0;
/// A drone is cut into notes of this length.
const LONGEST_SECONDS: f64 = 60.0;
/// The last note can still change the one before it.
const OPEN_NOTES: usize = 2;
/// The tracker smooths the level of a chord's note, and so ends it this late.
const SMOOTHING_SECONDS: f64 = 0.025;

#[derive(Clone)]
pub struct Track {
    /// Never empty.
    points: Vec<Point>,
    /// Of the last point that it has given up.
    given_up_seconds: f64,
}

impl Track {
    pub fn new(point: Point) -> Self {
        Self {
            points: vec![point],
            given_up_seconds: f64::MIN,
        }
    }

    pub fn start_seconds(&self) -> f64 {
        self.points[0].seconds
    }

    pub fn last(&self) -> &Point {
        &self.points[self.points.len() - 1]
    }

    /// Up to 1, if the point can go on from it. A soloist's line goes on over any leap.
    pub fn distance(&self, point: &Point) -> Option<f32> {
        let last = self.last();
        let gap_seconds = point.seconds - last.seconds;
        let reach = match (last.note.is_solo || point.note.is_solo) && gap_seconds < GLIDE_SECONDS {
            true => GLIDE_SEMITONES,
            false => SAME_NOTE_SEMITONES,
        };
        let distance =
            (point.note.pitch - last.note.pitch).abs() / reach + gap_seconds as f32 / 2.0;
        let is_one_line = last.note.is_solo && point.note.is_solo;
        let distance = if is_one_line {
            gap_seconds as f32
        } else {
            distance
        };
        (gap_seconds > 0.0 && distance < 1.0).then_some(distance)
    }

    /// Now and then, gives up the notes that can no longer change.
    pub fn push(&mut self, point: Point, history: &History) -> Vec<HeardNote> {
        self.points.push(point);
        if !self.points.len().is_multiple_of(count_in(REVIEW_SECONDS)) {
            return Vec::new();
        }
        let mut parts = self.cut(history);
        parts.truncate(parts.len().saturating_sub(OPEN_NOTES));
        let Some(end) = parts.last().map(|part| part.end) else {
            return Vec::new();
        };
        let notes = self.notes_in(parts, history);
        self.given_up_seconds = self.points[end - 1].seconds;
        self.points.drain(..end);
        notes
    }

    pub fn has_ended(&self, seconds: f64, has_soloist: bool) -> bool {
        let (last, heard_seconds) = (self.last(), heard_seconds(&self.points));
        let gap_seconds = match last.note.is_solo || has_soloist {
            true => SOLO_GAP_SECONDS,
            false => CHORD_GAP_SECONDS.min(SOLO_GAP_SECONDS + 2.0 * heard_seconds),
        };
        seconds - last.seconds > gap_seconds || heard_seconds > LONGEST_SECONDS
    }

    pub fn notes(&self, history: &History) -> Vec<HeardNote> {
        self.notes_in(self.cut(history), history)
    }

    /// The points of each note that it may hold.
    fn cut(&self, history: &History) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        for &[start, end] in note_bounds(&self.points).array_windows() {
            let attacks = attack_bounds(&self.points[start..end], history);
            parts.extend(
                attacks
                    .array_windows()
                    .map(|[from, to]| start + from..start + to),
            );
        }
        parts
    }

    fn notes_in(&self, parts: Vec<Range<usize>>, history: &History) -> Vec<HeardNote> {
        Vec::from_iter(parts.into_iter().filter_map(|it| self.note(it, history)))
    }

    fn note(&self, part: Range<usize>, history: &History) -> Option<HeardNote> {
        let body = without_slips(&self.points[part.clone()]);
        if !is_note(&body) {
            return None;
        }
        let held = before_release(&body);
        let pitch = pitches(held).interquartile_mean();
        let (first, last) = (&self.points[part.start], &held[held.len() - 1]);
        let opening = &held[..held.len().min(count_in(OPENING_SECONDS))];
        let before = self.points[..part.start].last();
        let before_seconds = before.map_or(self.given_up_seconds, |point| point.seconds);
        // A point stands for the time on both sides of it.
        let start_seconds = match first.seconds - before_seconds < GLIDE_SECONDS {
            true => first.seconds.midpoint(before_seconds),
            false => (history.start_seconds(first, pitch, is_solo(opening)))
                .max(before_seconds + STEP_SECONDS),
        };
        let end_seconds = match self.points.get(part.end) {
            Some(next) if next.seconds - last.seconds < GLIDE_SECONDS => {
                last.seconds.midpoint(next.seconds)
            }
            _ if last.note.is_solo => last.seconds + STEP_SECONDS / 2.0,
            _ => last.seconds - SMOOTHING_SECONDS,
        };
        let span = [start_seconds, end_seconds];
        (end_seconds - start_seconds > GLIDE_SECONDS).then(|| HeardNote::new(span, pitch, held))
    }
}
