//! Links snapshots into tracks, and makes notes of those with hindsight.

use super::heard_note::HeardNote;
use super::history::{History, PastFrame};
use super::point::{Point, STEP_SECONDS};
use super::snapshot::NoteSnapshot;
use super::spectrum::decibels;
use super::track::Track;

/// After so many frames of a soloist, no chord is left.
const SOLO_FRAMES: usize = 4;
const PEAK_DB_PER_SECOND: f32 = 6.0;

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

        let last_solo = self.history.frames.back().filter(|frame| frame.is_solo);
        let sightings = snapshot.sightings(last_solo.map(|frame| frame.pitches[0]));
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
        let starts = self.tracks.iter().map(Track::start_seconds);
        self.history.keep_for(starts.fold(seconds, f64::min));
    }

    /// The notes that are not finished, as they would be if the sound stopped now. Some may have
    /// ended a few seconds ago, and any may yet change.
    pub fn under_way(&self) -> Vec<HeardNote> {
        let notes = |track: &Track| track.notes(&self.history);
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
        let has_ended =
            |track: &mut Track| track.has_ended(seconds, self.solo_frames >= SOLO_FRAMES);
        for track in self.tracks.extract_if(.., has_ended) {
            self.finished.extend(track.notes(&self.history));
        }
    }

    fn extend_track(&mut self, point: Point) {
        let near = (self.tracks.iter_mut()).filter_map(|it| Some((it.distance(&point)?, it)));
        match near.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, track)) => self.finished.extend(track.push(point, &self.history)),
            None => self.tracks.push(Track::new(point)),
        }
    }
}
