//! What the roll shows in one frame, of the song or of a live input.

use super::axes::Axes;
use super::blobs::{Blobs, paint_marks};
use super::lines::Lines;
use crate::editor::notes::{RollNote, Selected, Sheet};
use egui::Painter;

/// More notes than this are drawn as plain marks.
const MOST_BLOBS: usize = 600;
/// Breaths and clicks between phrases have pitches too. They are shorter or fainter than this.
const SHORTEST_NOTE_SECONDS: f64 = 0.1;
const FAINTEST_NOTE_DB: f32 = -26.0;

pub struct Scene<'a> {
    sheet: &'a Sheet,
    lines: Lines<'a>,
    shift: f32,
    /// `None` if there are too many.
    notes: Option<Vec<RollNote>>,
}

impl<'a> Scene<'a> {
    pub fn new(sheet: &'a Sheet, lines: Lines<'a>, shift: f32, axes: &Axes) -> Self {
        Self {
            notes: notes_in_view(sheet, axes),
            sheet,
            lines,
            shift,
        }
    }

    pub fn notes(&self) -> &[RollNote] {
        self.notes.as_deref().unwrap_or_default()
    }

    /// Those that the roll's range should hold.
    pub fn pitches(&self, axes: &Axes) -> Vec<f32> {
        if self.notes.is_none() {
            let span = axes.span();
            let heard = self.sheet.heard_in(&span).map(|it| it.pitch);
            let all = heard.chain(self.sheet.edits_in(&span).map(|it| it.note));
            let step = (self.sheet.heard.len() + self.sheet.edits.len()) / MOST_BLOBS;
            return all.step_by(step | 1).map(|it| it + self.shift).collect();
        }
        let mut pitches = Vec::from_iter(self.lines.held_keys(axes));
        for note in self.clear_notes() {
            pitches.extend([note.sung_pitch(), note.pitch() + self.shift]);
            pitches.extend(self.lines.outputs(note));
        }
        pitches
    }

    /// Leaves out blips.
    pub fn clear_notes(&self) -> impl Iterator<Item = &RollNote> {
        self.notes().iter().filter(|note| {
            let is_loud =
                (note.sung.iter()).any(|it| it.peak_db > self.sheet.top_db + FAINTEST_NOTE_DB);
            let seconds = note.edit.end_seconds - note.edit.start_seconds;
            note.is_stored || (is_loud && seconds >= SHORTEST_NOTE_SECONDS)
        })
    }

    pub fn paint(
        &self,
        painter: &Painter,
        axes: &Axes,
        selected: &Selected,
        hovered: Option<&RollNote>,
    ) {
        self.lines.paint_held_keys(painter, axes);
        let Some(notes) = &self.notes else {
            return paint_marks(painter, axes, self.sheet, self.shift);
        };
        let blobs = self.blobs(painter, axes);
        let is_hovered = |note: &RollNote| hovered.is_some_and(|it| it.edit == note.edit);
        for note in notes {
            blobs.paint(note, selected.contains(&note.edit), is_hovered(note));
        }
        self.lines.paint(painter, axes, notes);
        let unpointed = notes.iter().filter(|it| !is_hovered(it));
        unpointed.for_each(|it| blobs.paint_label(it));
    }

    pub fn blobs<'p>(&self, painter: &'p Painter, axes: &Axes) -> Blobs<'p> {
        Blobs {
            painter,
            axes: *axes,
            shift: self.shift,
            top_db: self.sheet.top_db,
        }
    }
}

pub fn notes_in_view(sheet: &Sheet, axes: &Axes) -> Option<Vec<RollNote>> {
    let span = axes.span();
    let is_crowded = sheet.heard_in(&span).nth(MOST_BLOBS).is_some()
        || sheet.edits_in(&span).nth(MOST_BLOBS).is_some();
    (!is_crowded).then(|| sheet.notes_in(&span))
}
