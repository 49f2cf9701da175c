//! A heard note as the roll keeps it: with its pitch and its level along the way.

use crate::transcription::Sorted;
use std::ops::Range;
use std::sync::Arc;

const POINTS_PER_SECOND: f64 = 100.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub pitch: f32,
    pub level_db: f32,
}

/// Cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct KeptNote {
    pub span: Range<f64>,
    /// Its centre.
    pub pitch: f32,
    pub peak_db: f32,
    /// At even steps, from its start to its end. Never empty.
    points: Arc<[Point]>,
}

impl KeptNote {
    /// `None` without points.
    pub fn new(span: Range<f64>, pitch: f32, points: Arc<[Point]>) -> Option<Self> {
        Some(Self {
            span,
            pitch,
            peak_db: points.iter().map(|it| it.level_db).reduce(f32::max)?,
            points,
        })
    }

    fn sampled(span: Range<f64>, point_at: impl Fn(f64) -> Point) -> Option<Self> {
        let seconds = span.end - span.start;
        let steps = (seconds * POINTS_PER_SECOND).ceil().max(1.0);
        let point = |step| point_at(span.start + seconds * f64::from(step) / steps);
        let points = Arc::from_iter((0..=steps as u32).map(point));
        Self::new(span, centre(points.iter())?, points)
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Before its start and after its end, it holds still.
    pub fn point_at(&self, seconds: f64) -> Point {
        let last = self.points.len() - 1;
        let share = (seconds - self.span.start) / (self.span.end - self.span.start);
        let place = share.clamp(0.0, 1.0) * last as f64;
        let [before, after] = [0, 1].map(|next| self.points[last.min(place as usize + next)]);
        let between = |from: f32, to: f32| from + (to - from) * place.fract() as f32;
        Point {
            pitch: between(before.pitch, after.pitch),
            level_db: between(before.level_db, after.level_db),
        }
    }

    /// How long it sounds within `span`.
    pub fn seconds_in(&self, span: &Range<f64>) -> f64 {
        (self.span.end.min(span.end) - self.span.start.max(span.start)).max(0.0)
    }

    /// What lies within `span`, with a centre of its own.
    pub fn part(&self, span: &Range<f64>) -> Option<Self> {
        let part = self.span.start.max(span.start)..self.span.end.min(span.end);
        match part {
            _ if part == self.span => Some(self.clone()),
            _ if part.is_empty() => None,
            _ => Self::sampled(part, |seconds| self.point_at(seconds)),
        }
    }

    /// Drawn out over `span` with what `other` has there.
    pub(super) fn complete(&mut self, other: &Self, span: &Range<f64>) {
        let whole = self.span.start.min(span.start)..self.span.end.max(span.end);
        let point_at = |seconds| match self.span.contains(&seconds) {
            true => self.point_at(seconds),
            false => other.point_at(seconds),
        };
        if let Some(whole) = Self::sampled(whole, point_at) {
            *self = whole;
        }
    }
}

/// The interquartile mean of the pitches, which a scoop does not pull.
pub fn centre<'a>(points: impl Iterator<Item = &'a Point>) -> Option<f32> {
    let mut pitches = points.map(|it| it.pitch).peekable();
    (pitches.peek().is_some()).then(|| Sorted::new(pitches).interquartile_mean())
}
