//! Links snapshots into tracks, and makes notes of those with hindsight.

use super::envelope::{attack_bounds, before_release};
use super::evidence::is_note;
use super::heard_note::HeardNote;
use super::history::{History, PastFrame};
use super::snapshot::NoteSnapshot;
use super::spectrum::decibels;
use super::steps::note_bounds;
use super::track::{
    Point, SAME_NOTE_SEMITONES, STEP_SECONDS, count_in, is_solo, pitches, without_slips,
};
use std::ops::Range;

/// A track ends after so long a gap. A note of a chord can be hidden by the others for longer than
/// a voice pauses, but not once a soloist has had this many frames.
const SOLO_GAP_SECONDS: f64 = 0.06;
const CHORD_GAP_SECONDS: f64 = 0.25;
const SOLO_FRAMES: usize = 4;
/// How far a voice may move from one point to the next, as it joins or leaves a chord.
const GLIDE_SECONDS: f64 = 2.5 * STEP_SECONDS;
const GLIDE_SEMITONES: f32 = 1.5;
/// A track that goes on gives up its older notes this often, and a drone is cut after the second.
const REVIEW_SECONDS: f64 = 3.0;
const LONGEST_SECONDS: f64 = 60.0;
/// The last note can still change the one before it.
const OPEN_NOTES: usize = 2;
const PEAK_DB_PER_SECOND: f32 = 6.0;
/// The tracker smooths the level of a chord's note, and so ends it this late.
const SMOOTHING_SECONDS: f64 = 0.025;

#[derive(Clone)]
struct Track {
    /// Never empty.
    points: Vec<Point>,
    /// Of the last point that it has given up.
    given_up_seconds: f64,
}

/// Allocates, so it is not for the audio thread.
#[derive(Clone, Default)]
pub struct NoteAssembler {
    tracks: Vec<Track>,
    history: History,
    /// How many frames on end have held a soloist.
    solo_frames: usize,
    /// When the next snapshot is wanted, and the decaying peak of the level. `None` before the first.
    pace: Option<(f64, f32)>,
    finished: Vec<HeardNote>,
}

impl NoteAssembler {
    /// `seconds` is the time of the frame's centre. Snapshots come in order, up to 12 ms apart.
    pub fn push(&mut self, seconds: f64, snapshot: &NoteSnapshot) {
        if (self.history.frames.back()).is_some_and(|last| seconds < last.seconds) {
            self.finish();
        }
        let onset = (snapshot.onset_age_seconds).map(|age| seconds - f64::from(age));
        self.history.onsets_seconds.extend(onset);
        let (due_seconds, peak_db) = self.pace.unwrap_or((seconds, f32::MIN));
        if seconds < due_seconds {
            return;
        }
        let frame_db = decibels(snapshot.power);
        let peak_db = frame_db.max(peak_db - PEAK_DB_PER_SECOND * STEP_SECONDS as f32);
        let next_seconds = due_seconds.max(seconds - STEP_SECONDS / 2.0) + STEP_SECONDS;
        self.pace = Some((next_seconds, peak_db));

        let sightings = snapshot.sightings(self.solo_frames > 0);
        let is_solo = sightings.iter().any(|note| note.is_solo);
        self.solo_frames = if is_solo { self.solo_frames + 1 } else { 0 };
        self.history.frames.push_back(PastFrame {
            seconds,
            spectrum: snapshot.spectrum,
            pitches: sightings.iter().map(|note| note.pitch).collect(),
            is_solo,
        });
        self.end_tracks(seconds);
        for note in sightings {
            self.extend_track(Point {
                seconds,
                note,
                level_db: decibels(note.power),
                frame_db,
                peak_db,
                clarity: snapshot.clarity,
            });
        }
        let starts = self.tracks.iter().map(|track| track.points[0].seconds);
        self.history.keep_for(starts.fold(seconds, f64::min));
    }

    /// The notes that are not finished, as they would be if the sound stopped now. Some may have
    /// ended a few seconds ago, and any may yet change.
    pub fn under_way(&self) -> Vec<HeardNote> {
        let notes = |track: &Track| track.notes(&track.cut(&self.history), &self.history);
        self.tracks.iter().flat_map(notes).collect()
    }

    /// Those finished since the last call, in no set order.
    pub fn take_finished(&mut self) -> Vec<HeardNote> {
        std::mem::take(&mut self.finished)
    }

    /// Finishes every note, at a stop or before a jump.
    pub fn finish(&mut self) {
        *self = Self {
            finished: [self.take_finished(), self.under_way()].concat(),
            ..Self::default()
        };
    }

    fn end_tracks(&mut self, seconds: f64) {
        let has_ended = |track: &mut Track| {
            let last = track.last();
            let gap_seconds = match last.note.is_solo || self.solo_frames >= SOLO_FRAMES {
                true => SOLO_GAP_SECONDS,
                false => CHORD_GAP_SECONDS,
            };
            seconds - last.seconds > gap_seconds || track.points.len() > count_in(LONGEST_SECONDS)
        };
        for track in self.tracks.extract_if(.., has_ended) {
            (self.finished).extend(track.notes(&track.cut(&self.history), &self.history));
        }
    }

    fn extend_track(&mut self, point: Point) {
        let near = (self.tracks.iter_mut()).filter_map(|it| Some((it.distance(&point)?, it)));
        let Some((_, track)) = near.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return self.tracks.push(Track {
                points: vec![point],
                given_up_seconds: f64::MIN,
            });
        };
        track.points.push(point);
        if track.points.len().is_multiple_of(count_in(REVIEW_SECONDS)) {
            let mut parts = track.cut(&self.history);
            parts.truncate(parts.len().saturating_sub(OPEN_NOTES));
            self.finished.extend(track.notes(&parts, &self.history));
            let given_up = track.points.drain(..parts.last().map_or(0, |it| it.end));
            track.given_up_seconds =
                (given_up.map(|it| it.seconds)).fold(track.given_up_seconds, f64::max);
        }
    }
}

impl Track {
    fn last(&self) -> &Point {
        &self.points[self.points.len() - 1]
    }

    /// Up to 1, if the point can go on from it. A soloist's line goes on over any leap.
    fn distance(&self, point: &Point) -> Option<f32> {
        let last = self.last();
        let gap_seconds = point.seconds - last.seconds;
        let reach = match (last.note.is_solo || point.note.is_solo) && gap_seconds < GLIDE_SECONDS {
            true => GLIDE_SEMITONES,
            false => SAME_NOTE_SEMITONES,
        };
        let distance =
            (point.note.pitch - last.note.pitch).abs() / reach + gap_seconds as f32 / 2.0;
        let is_one_line = last.note.is_solo && point.note.is_solo;
        (gap_seconds > 0.0 && (distance < 1.0 || is_one_line)).then_some(distance.min(1.0))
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

    fn notes(&self, parts: &[Range<usize>], history: &History) -> Vec<HeardNote> {
        (parts
            .iter()
            .filter_map(|part| self.note(part.clone(), history)))
        .collect()
    }

    fn note(&self, part: Range<usize>, history: &History) -> Option<HeardNote> {
        let body = without_slips(&self.points[part.clone()]);
        if !is_note(&body) {
            return None;
        }
        let held = before_release(&body);
        let pitch = pitches(held).interquartile_mean();
        let (first, last) = (&self.points[part.start], &held[held.len() - 1]);
        let opening = &held[..held.len().min(2 * SOLO_FRAMES)];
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
