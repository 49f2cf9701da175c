//! Which part of the song the roll shows.

use crate::editor::notes::Notes;
use sinebank_engine::song::HostPosition;
use std::ops::Range;

const FIRST_POINTS_PER_SECOND: f64 = 100.0;
const MOST_POINTS_PER_SECOND: f64 = 1500.0;
const LEAST_WHOLE_SECONDS: f64 = 30.0;
/// The whole song is shown with a little room after it.
const MARGIN: f64 = 1.05;
/// As shares of the width: where the playhead comes in after a jump, and where it starts to push.
const ENTRY_SHARE: f64 = 0.08;
const PUSH_SHARE: f64 = 0.85;
/// A host that goes back to where it began does so this soon after it stops.
const RETURN_SECONDS: f64 = 0.6;

pub struct Timeline {
    left_seconds: f64,
    points_per_second: f64,
    /// Until the user scrolls, and again from the next start.
    pub is_following: bool,
    width: f64,
    end_seconds: f64,
    position: HostPosition,
    /// On the window's clock.
    stopped_at_seconds: f64,
    has_shown_notes: bool,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            left_seconds: 0.0,
            points_per_second: FIRST_POINTS_PER_SECOND,
            is_following: true,
            width: 1.0,
            end_seconds: 0.0,
            position: HostPosition::Unknown,
            stopped_at_seconds: f64::NEG_INFINITY,
            has_shown_notes: false,
        }
    }
}

impl Timeline {
    pub fn shown(&self) -> [f64; 2] {
        [self.left_seconds, self.left_seconds + self.seconds_across()]
    }

    /// Of all that can be scrolled to.
    pub fn whole_seconds(&self) -> f64 {
        self.end_seconds.max(self.shown()[1])
    }

    fn seconds_across(&self) -> f64 {
        self.width / self.points_per_second
    }

    /// Call in every frame. While a note is selected or held, the roll stands still.
    pub fn follow(&mut self, notes: &Notes, width: f32, now_seconds: f64, is_held: bool) {
        let (position, sheet) = (notes.position, &notes.sheet);
        let last = std::mem::replace(&mut self.position, position);
        self.width = width.max(1.0).into();
        self.end_seconds = sheet.end_seconds.max(position.seconds().unwrap_or(0.0));
        self.is_following |= position.is_playing() && !last.is_playing();
        if last.is_playing() {
            self.stopped_at_seconds = now_seconds;
        }
        let is_located = position != last && now_seconds - self.stopped_at_seconds > RETURN_SECONDS;
        if let Some(seconds) = position
            .seconds()
            .filter(|_| !is_held && notes.selected.is_empty())
        {
            let share = (seconds - self.left_seconds) / self.seconds_across();
            let is_playing = position.is_playing() && self.is_following;
            if (is_playing || is_located) && !(0.0..1.0).contains(&share) {
                self.place(seconds, ENTRY_SHARE);
            } else if is_playing && share > PUSH_SHARE {
                self.place(seconds, PUSH_SHARE);
            }
        }
        // A window that opens on a silent stretch would look as if it had lost the song.
        if !sheet.is_empty() && !std::mem::replace(&mut self.has_shown_notes, true) {
            let span = self.shown()[0]..self.shown()[1];
            let first = (sheet.edits.first().map(|it| it.start_seconds))
                .or(sheet.heard.first().map(|it| it.span.start));
            let is_blank = !position.is_playing() && sheet.heard_in(&span).next().is_none();
            if let Some(seconds) = first.filter(|_| is_blank) {
                self.place(seconds, 0.3);
            }
        }
    }

    pub fn scroll(&mut self, points: f32) {
        self.place(
            self.left_seconds - f64::from(points) / self.points_per_second,
            0.0,
        );
        self.is_following = false;
    }

    pub fn centre_on(&mut self, seconds: f64) {
        self.place(seconds, 0.5);
        self.is_following = false;
    }

    pub fn reveal(&mut self, span: &Range<f64>) {
        if span.start < self.shown()[0] || span.end > self.shown()[1] {
            self.centre_on(span.start.midpoint(span.end));
        }
    }

    /// What is at `seconds` stays where it is, unless that would only show more of nothing.
    pub fn zoom(&mut self, factor: f32, seconds: f64) {
        let share = (seconds - self.left_seconds) / self.seconds_across();
        let least = self.width / (MARGIN * self.end_seconds).max(LEAST_WHOLE_SECONDS);
        let wanted = self.points_per_second * f64::from(factor);
        let furthest_seconds = self.shown()[1].max(MARGIN * self.end_seconds);
        self.points_per_second = wanted.max(least).min(MOST_POINTS_PER_SECOND);
        self.place(seconds, share);
        if wanted <= least {
            self.place(0.0, 0.0);
        } else if self.shown()[1] > furthest_seconds {
            self.place(furthest_seconds, 1.0);
        }
    }

    pub fn show_whole(&mut self) {
        self.points_per_second =
            self.width / (MARGIN * self.end_seconds).max(self.width / MOST_POINTS_PER_SECOND);
        self.place(0.0, 0.0);
    }

    fn place(&mut self, seconds: f64, share: f64) {
        let across = self.seconds_across();
        let left = (seconds - share * across).min(self.end_seconds - ENTRY_SHARE * across);
        self.left_seconds = left.max(0.0);
    }
}
