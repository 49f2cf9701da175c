//! The selected notes. Each is known by a point on it, which outlasts a new pass and an undo.

use super::sheet::{RollNote, Sheet};
use sinebank_engine::notes::NoteEdit;

const SAME_NOTE_SEMITONES: f32 = 0.4;

/// Times and pitches, in order.
#[derive(Clone, Default, PartialEq)]
pub struct Selected(Vec<(f64, f32)>);

impl Selected {
    pub fn of<'a>(notes: impl IntoIterator<Item = &'a NoteEdit>) -> Self {
        Self::default().with(notes)
    }

    pub fn with<'a>(&self, notes: impl IntoIterator<Item = &'a NoteEdit>) -> Self {
        let new = notes.into_iter().filter(|it| !self.contains(it));
        let mut points = self.0.clone();
        points.extend(new.map(|it| (it.start_seconds.midpoint(it.end_seconds), it.note)));
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(points)
    }

    pub fn toggle(&mut self, note: &NoteEdit) {
        match self.contains(note) {
            true => self.0.retain(|point| !is_on(point, note)),
            false => *self = self.with([note]),
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, note: &NoteEdit) -> bool {
        let first = self.0.partition_point(|it| it.0 < note.start_seconds);
        let mut within = (self.0[first..].iter()).take_while(|it| it.0 < note.end_seconds);
        within.any(|point| is_on(point, note))
    }

    pub fn among(&self, sheet: &Sheet) -> Vec<RollNote> {
        let (Some(first), Some(last)) = (self.0.first(), self.0.last()) else {
            return Vec::new();
        };
        let mut notes = sheet.notes_in(&(first.0..last.0));
        notes.retain(|it| self.contains(&it.edit));
        notes
    }

    /// It takes no longer when many are selected.
    pub fn first(&self, sheet: &Sheet) -> Option<RollNote> {
        note_at(self.0.first()?, sheet)
    }

    pub fn last(&self, sheet: &Sheet) -> Option<RollNote> {
        note_at(self.0.last()?, sheet)
    }
}

fn note_at(point: &(f64, f32), sheet: &Sheet) -> Option<RollNote> {
    let mut notes = sheet.notes_in(&(point.0..point.0)).into_iter();
    notes.find(|it| is_on(point, &it.edit))
}

fn is_on((seconds, pitch): &(f64, f32), note: &NoteEdit) -> bool {
    (note.start_seconds..note.end_seconds).contains(seconds)
        && (pitch - note.note).abs() < SAME_NOTE_SEMITONES
}
