//! Links snapshots into tracks, and makes notes of those.

use super::heard_note::HeardNote;
use super::snapshot::{NoteSnapshot, Sighting};

const GAP_SECONDS: f64 = 0.05;
const LEAST_SECONDS: f64 = 0.08;
const STEP_SEMITONES: f32 = 0.7;

type Track = Vec<(f64, Sighting)>;

/// Allocates, so it is not for the audio thread.
#[derive(Clone, Default)]
pub struct NoteAssembler {
    tracks: Vec<Track>,
    finished: Vec<HeardNote>,
}

impl NoteAssembler {
    /// `seconds` is the time of the frame's centre. Snapshots come in order, up to 12 ms apart.
    pub fn push(&mut self, seconds: f64, snapshot: &NoteSnapshot) {
        let has_ended = |track: &mut Track| seconds - track[track.len() - 1].0 > GAP_SECONDS;
        let ended = self.tracks.extract_if(.., has_ended);
        self.finished.extend(ended.filter_map(|it| note_of(&it)));
        for &note in snapshot.notes.iter().flatten() {
            let is_near =
                |it: &&mut Track| (it[it.len() / 2].1.pitch - note.pitch).abs() < STEP_SEMITONES;
            match self.tracks.iter_mut().find(is_near) {
                Some(track) => track.push((seconds, note)),
                None => self.tracks.push(vec![(seconds, note)]),
            }
        }
    }

    /// The notes that are not finished, as they would be if the sound stopped now. Some may have
    /// ended a few seconds ago, and any may yet change.
    pub fn under_way(&self) -> Vec<HeardNote> {
        self.tracks.iter().filter_map(note_of).collect()
    }

    /// Those finished since the last call, in no set order.
    pub fn take_finished(&mut self) -> Vec<HeardNote> {
        std::mem::take(&mut self.finished)
    }

    /// Finishes every note, at a stop or before a jump.
    pub fn finish(&mut self) {
        self.finished.extend(self.under_way());
        self.tracks.clear();
    }
}

fn note_of(track: &Track) -> Option<HeardNote> {
    let (start_seconds, end_seconds) = (track.first()?.0, track.last()?.0);
    let mut pitches = Vec::from_iter(track.iter().map(|it| it.1.pitch));
    let contour = pitches.iter().copied().step_by(2).collect();
    pitches.sort_by(f32::total_cmp);
    let middle = &pitches[pitches.len() / 4..pitches.len() - pitches.len() / 4];
    let power = track.iter().map(|it| it.1.power).sum::<f32>() / track.len() as f32;
    (end_seconds - start_seconds >= LEAST_SECONDS).then(|| HeardNote {
        start_seconds,
        end_seconds,
        pitch: middle.iter().sum::<f32>() / middle.len() as f32,
        level_db: 10.0 * power.max(1e-20).log10(),
        contour,
    })
}
