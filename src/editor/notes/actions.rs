//! What is done to the selected notes.

use super::sheet::{REACH_SEMITONES, RollNote, Sheet, span_of};
use super::{NoteEdits, Notes, Selected};
use crate::editor::edits::{Edits, Gesture};
use crate::editor::picture::Rows;
use sinebank_engine::notes::{Destination, Hearing, MAX_NOTES, NoteEdit};
use sinebank_engine::song::{KeptNote, centre};

const SHORTEST_HALF_SECONDS: f64 = 0.04;
const LONGEST_JOINED_GAP_SECONDS: f64 = 0.3;
/// Two passes find a note's ends this near to each other.
const SAME_END_SECONDS: f64 = 0.035;
/// A file of notes takes a lower number for an interval.
const LOWEST_DESTINATION: f32 = 13.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Centre,
    Split,
    Join,
    Mute,
    Reset,
}

impl Action {
    /// With their names and their help.
    pub const ALL: [(Self, &str, &str); 5] = [
        (
            Self::Centre,
            "Centre",
            "Put it on the nearest row: double-click it, or press Enter",
        ),
        (
            Self::Split,
            "Split",
            "Cut it at the playhead, or in half. Right-click it to cut elsewhere",
        ),
        (
            Self::Join,
            "Join",
            "Make one note of neighbours at about the same pitch",
        ),
        (Self::Mute, "Mute", "Silence it, or bring it back"),
        (Self::Reset, "Reset", "Take its edit away: Delete"),
    ];
}

impl Notes {
    /// A note is split at `at_seconds`, if that is within it.
    pub fn act(&mut self, edits: &mut Edits, action: Action, at_seconds: Option<f64>) {
        let notes = self.selection();
        let new = match action {
            Action::Centre => return self.step_rows(edits, &notes, 0, Gesture::Click),
            Action::Mute => {
                let to = match notes.iter().all(RollNote::is_muted) {
                    true => Destination::Scale,
                    false => Destination::Mute,
                };
                return self.change(edits, &notes, Gesture::Click, |it| it.edit.to = to);
            }
            Action::Reset => {
                self.replace(edits, &notes, Vec::new(), Gesture::Click);
                self.selected = Selected::of(self.selection().iter().map(|it| &it.edit));
                return;
            }
            Action::Split => {
                let halves = notes.iter().map(|it| split(&self.sheet, it, at_seconds));
                let halves = halves.collect::<Option<Vec<_>>>();
                (halves.map(|it| it.concat())).ok_or("That is too short to split.")
            }
            Action::Join => (join(&self.sheet, &notes).map(|it| vec![it]))
                .ok_or("Select neighbours within a semitone."),
        };
        match new {
            Ok(new) => {
                self.selected = Selected::of(&new);
                self.replace(edits, &notes, new, Gesture::Click);
            }
            Err(reason) => self.refuse(reason),
        }
    }

    /// Puts each note so many rows above the nearest one.
    pub fn step_rows(
        &mut self,
        edits: &mut Edits,
        notes: &[RollNote],
        steps: i32,
        gesture: Gesture,
    ) {
        let (rows, shift) = (Rows::of(edits), edits.note_shift());
        let landing = |note: &RollNote| rows.step(note.pitch() + shift, steps) - shift;
        self.move_to(edits, notes, gesture, landing);
    }

    pub fn move_to(
        &mut self,
        edits: &mut Edits,
        notes: &[RollNote],
        gesture: Gesture,
        pitch: impl Fn(&RollNote) -> f32,
    ) {
        self.change(edits, notes, gesture, |it| {
            let pitch = pitch(it).clamp(LOWEST_DESTINATION, NoteEdit::HIGHEST_PITCH);
            it.edit.to = Destination::Pitch(pitch);
        });
    }

    pub fn change(
        &mut self,
        edits: &mut Edits,
        notes: &[RollNote],
        gesture: Gesture,
        change: impl Fn(&mut RollNote),
    ) {
        let changed = notes.iter().cloned().map(|mut note| {
            change(&mut note);
            match note.edit.hearing {
                Hearing::Unheard => self.sheet.with_hearing(note.edit),
                _ => note.edit,
            }
        });
        let changed = changed.collect();
        self.replace(edits, notes, changed, gesture);
    }

    fn replace(
        &mut self,
        edits: &mut Edits,
        old: &[RollNote],
        new: Vec<NoteEdit>,
        gesture: Gesture,
    ) {
        let old = NoteEdits::from(Vec::from_iter(old.iter().map(|it| it.edit)));
        let others = self.sheet.edits.iter().filter(|it| old.find(it).is_none());
        let new = new.into_iter().filter(|it| !self.is_needless(it));
        let all = others.copied().chain(new).collect();
        self.store(edits, all, gesture);
    }

    pub(super) fn store(&mut self, edits: &mut Edits, all: Vec<NoteEdit>, gesture: Gesture) {
        if all.len() > MAX_NOTES {
            return self.refuse("That would be over 100,000 edits.");
        }
        edits.set_notes(all, gesture);
        self.sheet = Sheet::new(self.sheet.heard.clone(), edits.notes().clone());
    }

    pub(super) fn refuse(&mut self, reason: &'static str) {
        self.refusal = Some((reason, self.selected.clone()));
    }

    /// An edit that changes nothing is kept only to mark a split or a join.
    fn is_needless(&self, edit: &NoteEdit) -> bool {
        let span = span_of(edit);
        let is_same = |note: &KeptNote| {
            (note.span.start - span.start)
                .abs()
                .max((note.span.end - span.end).abs())
                < SAME_END_SECONDS
                && (note.pitch - edit.note).abs() < REACH_SEMITONES
        };
        edit.is_neutral() && self.sheet.heard_in(&span).any(is_same)
    }
}

/// Each half has a centre of its own, and is moved as far as the whole was.
fn split(sheet: &Sheet, note: &RollNote, at_seconds: Option<f64>) -> Option<[NoteEdit; 2]> {
    let (start, end) = (note.edit.start_seconds, note.edit.end_seconds);
    let inside = start + SHORTEST_HALF_SECONDS..end - SHORTEST_HALF_SECONDS;
    let mut places = at_seconds.into_iter().chain([start.midpoint(end)]);
    let at = places.find(|it| inside.contains(it))?;
    Some([start..at, at..end].map(|span| {
        let parts = Vec::from_iter(note.sung.iter().filter_map(|it| it.part(&span)));
        respanned(sheet, note, span, &parts)
    }))
}

/// It is edited as the first edited one of them was.
fn join(sheet: &Sheet, notes: &[RollNote]) -> Option<NoteEdit> {
    let [first, .., last] = notes else {
        return None;
    };
    let model = notes.iter().find(|it| !it.edit.is_neutral());
    let parts = Vec::from_iter(notes.iter().flat_map(|it| it.sung.clone()));
    let span = first.edit.start_seconds..last.edit.end_seconds;
    let joined = respanned(sheet, model.unwrap_or(first), span, &parts);
    let follows = |pair: &[RollNote]| {
        let gap_seconds = pair[1].edit.start_seconds - pair[0].edit.end_seconds;
        (-SAME_END_SECONDS..LONGEST_JOINED_GAP_SECONDS).contains(&gap_seconds)
    };
    let is_near = |it: &RollNote| (it.sung_pitch() - joined.note).abs() < REACH_SEMITONES;
    (notes.windows(2).all(follows) && notes.iter().all(is_near)).then_some(joined)
}

fn respanned(
    sheet: &Sheet,
    note: &RollNote,
    span: std::ops::Range<f64>,
    sung: &[KeptNote],
) -> NoteEdit {
    let pitch = centre(sung.iter().flat_map(KeptNote::points)).unwrap_or(note.sung_pitch());
    let to = match note.edit.to {
        Destination::Pitch(to) => Destination::Pitch(to + pitch - note.sung_pitch()),
        other => other,
    };
    sheet.with_hearing(NoteEdit {
        start_seconds: span.start,
        end_seconds: span.end,
        note: pitch,
        to,
        ..note.edit
    })
}
