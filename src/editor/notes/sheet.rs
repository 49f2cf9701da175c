//! Heard notes and edits together, as the roll shows them: each edit is a note, and so is whatever
//! was heard outside the edits.

use super::list::{NoteEdits, by_place};
use sinebank_engine::notes::{Destination, HeardNote, Hearing, NoteEdit, edit_of};
use sinebank_engine::song::{KeptNote, SHORTEST_NOTE_SECONDS, centre};
use std::ops::Range;
use std::sync::Arc;

/// An edit applies to a note that sounds nearer to its own than this.
pub const REACH_SEMITONES: f32 = 0.95;
/// So that the room before the first phrase does not count as loud.
const LEAST_TOP_DB: f32 = -30.0;
/// A note that starts later than this after another's end has no bearing on it.
const NEIGHBOUR_SECONDS: f64 = 0.08;

#[derive(Clone)]
pub struct RollNote {
    /// One that changes nothing, unless it is stored.
    pub edit: NoteEdit,
    pub is_stored: bool,
    /// What was heard of it, in order.
    pub sung: Vec<KeptNote>,
}

impl RollNote {
    pub fn span(&self) -> Range<f64> {
        span_of(&self.edit)
    }

    pub fn sung_pitch(&self) -> f32 {
        self.edit.hearing.centre().unwrap_or(self.edit.note)
    }

    /// Where its edit has put its centre.
    pub fn pitch(&self) -> f32 {
        match self.edit.to {
            Destination::Pitch(to) => to,
            Destination::Scale | Destination::Mute => self.sung_pitch(),
        }
    }

    pub fn is_muted(&self) -> bool {
        self.edit.to == Destination::Mute
    }

    pub fn is_unmatched(&self) -> bool {
        self.edit.hearing == Hearing::Missed
    }
}

pub fn span_of(edit: &NoteEdit) -> Range<f64> {
    edit.start_seconds..edit.end_seconds
}

#[derive(Default)]
pub struct Sheet {
    pub heard: Arc<Vec<KeptNote>>,
    pub edits: NoteEdits,
    /// Of the last note.
    pub end_seconds: f64,
    /// Of the loudest note.
    pub top_db: f32,
    /// Bounds how far back a search has to look.
    longest_seconds: f64,
}

impl Sheet {
    pub fn new(heard: Arc<Vec<KeptNote>>, edits: NoteEdits) -> Self {
        let spans = (heard.iter().map(|it| it.span.clone())).chain(edits.iter().map(span_of));
        let (end_seconds, longest_seconds) = spans.fold((0f64, 0f64), |(end, longest), it| {
            (end.max(it.end), longest.max(it.end - it.start))
        });
        Self {
            top_db: (heard.iter().map(|it| it.peak_db)).fold(LEAST_TOP_DB, f32::max),
            heard,
            edits,
            end_seconds,
            longest_seconds,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.heard.is_empty() && self.edits.is_empty()
    }

    pub fn heard_in(&self, span: &Range<f64>) -> impl Iterator<Item = &KeptNote> {
        self.overlapping(&self.heard[..], span, |it| it.span.clone())
    }

    pub fn edits_in(&self, span: &Range<f64>) -> impl Iterator<Item = &NoteEdit> {
        self.overlapping(&self.edits[..], span, span_of)
    }

    fn overlapping<'a, T>(
        &self,
        sorted: &'a [T],
        &Range { start, end }: &Range<f64>,
        span: fn(&T) -> Range<f64>,
    ) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let first = sorted.partition_point(|it| span(it).start < start - self.longest_seconds);
        let begun = (sorted[first..].iter()).take_while(move |it| span(it).start <= end);
        begun.filter(move |it| span(it).end > start)
    }

    /// In order of their places.
    pub fn notes_in(&self, span: &Range<f64>) -> Vec<RollNote> {
        let mut notes = Vec::from_iter(self.edits_in(span).map(|edit| RollNote {
            edit: *edit,
            is_stored: true,
            sung: self.sung(edit),
        }));
        let unedited = self.heard_in(span).flat_map(|it| self.unedited_parts(it));
        notes.extend(unedited.map(|part| RollNote {
            edit: NoteEdit::new(part.span.start, part.span.end, part.pitch),
            is_stored: false,
            sung: vec![part],
        }));
        notes.sort_by(|a, b| by_place(&a.edit, &b.edit));
        notes
    }

    pub fn all_notes(&self) -> Vec<RollNote> {
        self.notes_in(&(f64::MIN..f64::MAX))
    }

    /// What was heard of an edit's note.
    pub fn sung(&self, edit: &NoteEdit) -> Vec<KeptNote> {
        let span = span_of(edit);
        let parts = self.heard_in(&span).filter_map(|it| part_under(it, edit));
        parts.collect()
    }

    fn unedited_parts(&self, note: &KeptNote) -> Vec<KeptNote> {
        let own = |edit: &&NoteEdit| part_under(note, edit).is_some();
        let edited = self.edits_in(&note.span).filter(own).map(span_of);
        let (mut parts, mut from) = (Vec::new(), note.span.start);
        for Range { start, end } in edited.chain(std::iter::once(note.span.end..note.span.end)) {
            if start - from >= SHORTEST_NOTE_SECONDS || (from..start) == note.span {
                parts.extend(note.part(&(from..start)));
            }
            from = from.max(end);
        }
        parts
    }

    /// `edit` with what a pass over it should find, so that the very next pass plays it well.
    pub fn with_hearing(&self, edit: NoteEdit) -> NoteEdit {
        let (span, sung) = (span_of(&edit), self.sung(&edit));
        let sung_seconds: f64 = sung.iter().map(|it| it.seconds_in(&span)).sum();
        let points = || sung.iter().flat_map(KeptNote::points);
        let centre = match &sung[..] {
            [one] => Some(one.pitch),
            _ => centre(points()),
        };
        let Some(pitch) = centre.filter(|_| 2.0 * sung_seconds > span.end - span.start) else {
            return NoteEdit {
                hearing: Hearing::Unheard,
                ..edit
            };
        };
        let heard = |span: &Range<f64>, pitch| HeardNote {
            start_seconds: span.start,
            end_seconds: span.end,
            pitch,
            ..HeardNote::default()
        };
        let near = span.start..span.end + NEIGHBOUR_SECONDS;
        let others = self
            .heard_in(&near)
            .filter_map(|it| match part_under(it, &edit) {
                Some(_) => it
                    .part(&(span.end..f64::MAX))
                    .filter(|it| it.span.end > near.end),
                None => Some(it.clone()),
            });
        let others = Vec::from_iter(others.map(|it| heard(&it.span, it.pitch)));
        let mut own = heard(&span, pitch);
        own.contour.extend(points().map(|it| it.pitch));
        NoteEdit {
            hearing: edit_of(&own, others.iter()).hearing,
            ..edit
        }
    }
}

/// A split note's halves may each lie far from the centre of the whole.
fn part_under(note: &KeptNote, edit: &NoteEdit) -> Option<KeptNote> {
    let is_near = |pitch: f32| (pitch - edit.note).abs() < REACH_SEMITONES;
    let middle = edit.start_seconds.midpoint(edit.end_seconds);
    if !is_near(note.pitch) && !note.span.contains(&middle) {
        return None;
    }
    (note.part(&span_of(edit))).filter(|part| is_near(part.pitch))
}
