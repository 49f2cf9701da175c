//! Cuts a track where its pitch steps to another note.
//!
//! A Viterbi search fits it with level stretches, at a price for each. Those that are only a scoop, a
//! slide or a drift are then given to their neighbours.

use super::point::{
    Point, SAME_NOTE_SEMITONES, STEP_SECONDS, heard_seconds, pitches, without_slips,
};
use super::statistics::{highest, mean};
use std::cmp::Reverse;

/// In semitone seconds. It is more than a swing of a wide vibrato would save, and less than a short
/// note a semitone away.
const STEP_PRICE: f32 = 0.05;
const LEVEL_SEMITONES: f32 = 0.125;
/// A slip counts as no further off than this.
const FURTHEST_SEMITONES: f32 = 3.0;

const SHORTEST_SECONDS: f64 = 0.055;
/// While one note gives way to the next, the waveform repeats far below both.
const OVERLAP_SECONDS: f64 = 0.12;
const OVERLAP_SEMITONES: f32 = 6.0;
/// A scoop or a fall covers this share of the way to its note in the middle half of its time.
const SCOOP_SECONDS: f64 = 0.25;
const SCOOP_SHARE: f32 = 0.2;
/// A near one may instead turn on the way, and spread over this share, or be too short to tell.
const TURN_SEMITONES: f32 = 3.5;
const TURN_SHARE: f32 = 0.45;
const GRACE_SECONDS: f64 = 0.08;
/// As for a scoop, of the whole way between two notes.
const SLIDE_SECONDS: f64 = 0.35;
const SLIDE_SHARE: f32 = 0.15;
/// A pause on the way is a note only if it lasts this many times as long as its slower step.
const PAUSE_STEPS: f64 = 1.7;
/// A vibrato's longest cycle and least spread. Where it swings against a slide, it makes a ledge.
const CYCLE_SECONDS: f64 = 0.2;
const VIBRATO_SEMITONES: f32 = 0.3;
const LEDGE_SECONDS: f64 = 0.13;

/// Why a stretch is no note. The last is mended first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flaw {
    Passing,
    Short,
    Overlap,
    SameAsNext,
}

struct Stretch<'a> {
    points: &'a [Point],
    centre: f32,
    /// The interquartile range of its pitch.
    spread: f32,
}

/// The index of each note's first point, and then the number of points.
pub fn note_bounds(points: &[Point]) -> Vec<usize> {
    let mut bounds = level_bounds(points);
    let stretch =
        |bounds: &[usize], index: usize| Stretch::new(&points[bounds[index]..bounds[index + 1]]);
    let mut stretches = Vec::from_iter((0..bounds.len() - 1).map(|it| stretch(&bounds, it)));
    while let Some((flaw, index)) = worst_flaw(&stretches) {
        let is_last = index + 1 == stretches.len();
        bounds.remove(index + usize::from(!is_last));
        if index > 0 && !is_last && flaw < Flaw::Overlap {
            let (start, end) = (bounds[index - 1], bounds[index + 1]);
            let sides = [stretches[index - 1].centre, stretches[index + 1].centre];
            bounds[index] = start + crossing(&points[start..end], sides);
        }
        stretches.remove(index);
        for index in index.saturating_sub(1)..stretches.len().min(index + 1) {
            stretches[index] = stretch(&bounds, index);
        }
    }
    bounds
}

fn level_bounds(points: &[Point]) -> Vec<usize> {
    let top = highest(points.iter().map(|point| point.note.pitch));
    let levels = (pitches(points).range() / LEVEL_SEMITONES) as usize + 2;
    // For each level, the cost of the best path that ends on it, and where that last stepped.
    let (mut paths, mut least) = (vec![(0.0, 0); levels], 0.0);
    let mut last_steps = Vec::with_capacity(points.len());
    for (index, point) in points.iter().enumerate() {
        let mut best = (f32::MAX, 0);
        for (level, path) in paths.iter_mut().enumerate() {
            path.0 -= least;
            if path.0 > STEP_PRICE {
                *path = (STEP_PRICE, index);
            }
            let distance = (top - level as f32 * LEVEL_SEMITONES - point.note.pitch).abs();
            path.0 += distance.min(FURTHEST_SEMITONES) * STEP_SECONDS as f32;
            if path.0 < best.0 {
                best = *path;
            }
        }
        least = best.0;
        last_steps.push(best.1);
    }
    let before = |&end: &usize| Some(last_steps[end.checked_sub(1)?]);
    let mut bounds = Vec::from_iter(std::iter::successors(Some(points.len()), before));
    bounds.reverse();
    bounds
}

/// Of equal flaws, the shortest stretch's.
fn worst_flaw(stretches: &[Stretch]) -> Option<(Flaw, usize)> {
    let flawed = stretches.iter().enumerate().filter_map(|(index, it)| {
        let flaw = it.flaw(stretches[..index].last(), stretches.get(index + 1))?;
        Some((flaw, Reverse(it.points.len()), index))
    });
    flawed.max().map(|(flaw, _, index)| (flaw, index))
}

impl<'a> Stretch<'a> {
    fn new(points: &'a [Point]) -> Self {
        let pitches = pitches(&without_slips(points));
        Self {
            points,
            centre: pitches.interquartile_mean(),
            spread: pitches.interquartile_range(),
        }
    }

    fn seconds(&self) -> f64 {
        heard_seconds(self.points)
    }

    fn flaw(&self, last: Option<&Self>, next: Option<&Self>) -> Option<Flaw> {
        let is_passing = match (last, next) {
            (None, None) => return None,
            (Some(last), Some(next)) => self.is_slide(last, next),
            (Some(last), None) => self.is_scoop(self.centre - last.centre),
            (None, Some(next)) => self.is_scoop(next.centre - self.centre),
        };
        let is_swing = [last, next]
            .into_iter()
            .flatten()
            .any(|it| self.is_swing_of(it));
        let fundamentals = self
            .points
            .iter()
            .map(|it| it.note.harmonics.has_fundamental);
        if next.is_some_and(|next| (next.centre - self.centre).abs() < SAME_NOTE_SEMITONES) {
            Some(Flaw::SameAsNext)
        } else if self.seconds() < OVERLAP_SECONDS
            && next.is_some_and(|next| next.centre > self.centre + OVERLAP_SEMITONES)
            && mean(fundamentals.map(f32::from)) < 0.4
        {
            Some(Flaw::Overlap)
        } else if self.seconds() < SHORTEST_SECONDS {
            Some(Flaw::Short)
        } else {
            (is_passing || is_swing).then_some(Flaw::Passing)
        }
    }

    /// How far the pitch moves in the middle half of its time.
    fn travel(&self) -> f32 {
        let at_quarter = |quarter: usize| self.points[quarter * self.points.len() / 4].note.pitch;
        at_quarter(3) - at_quarter(1)
    }

    /// Or a fall. `way` is the interval in which it would move.
    fn is_scoop(&self, way: f32) -> bool {
        let wavers = self.seconds() < GRACE_SECONDS || self.spread > TURN_SHARE * way.abs();
        (self.seconds() < SCOOP_SECONDS && self.travel() / way > SCOOP_SHARE)
            || (self.seconds() < CYCLE_SECONDS && way.abs() < TURN_SEMITONES && wavers)
    }

    fn is_slide(&self, last: &Self, next: &Self) -> bool {
        let is_between = (self.centre - last.centre) * (next.centre - self.centre) > 0.0;
        let moves = self.travel() / (next.centre - last.centre) > SLIDE_SHARE;
        let is_ledge = self.seconds() < LEDGE_SECONDS && last.has_vibrato() && next.has_vibrato();
        let step_seconds = last.step_seconds(self).max(self.step_seconds(next));
        let is_pause = self.seconds() < CYCLE_SECONDS.min(PAUSE_STEPS * step_seconds);
        is_between && (is_ledge || is_pause || (moves && self.seconds() < SLIDE_SECONDS))
    }

    /// How long the step to the next would take at the pace of its middle.
    fn step_seconds(&self, next: &Self) -> f64 {
        let before = &self.points[self.points.len().saturating_sub(2)];
        let after = &next.points[2.min(next.points.len() - 1)];
        let share = (after.note.pitch - before.note.pitch) / (next.centre - self.centre);
        (after.seconds - before.seconds) / f64::from(share.abs())
    }

    fn is_swing_of(&self, other: &Self) -> bool {
        other.has_vibrato()
            && self.seconds() < CYCLE_SECONDS
            && (self.centre - other.centre).abs() < SAME_NOTE_SEMITONES + other.spread / 2.0
    }

    fn has_vibrato(&self) -> bool {
        self.seconds() > CYCLE_SECONDS && self.spread > VIBRATO_SEMITONES
    }
}

/// The first point of the second of two notes: where the pitch passes midway between their centres.
fn crossing(points: &[Point], [first, second]: [f32; 2]) -> usize {
    let (mut cost, mut best) = (0.0, (f32::MAX, 1));
    for (point, next) in points.iter().zip(1..points.len()) {
        cost += (point.note.pitch - first).abs() - (point.note.pitch - second).abs();
        if cost < best.0 {
            best = (cost, next);
        }
    }
    best.1
}
