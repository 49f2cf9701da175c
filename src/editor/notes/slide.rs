//! Moves all the edits in time, after the clip that they were made on.

use super::sheet::Sheet;
use super::{Notes, Selected};
use crate::editor::edits::{Edits, Gesture};
use sinebank_engine::notes::{Hearing, NoteEdit};
use sinebank_engine::song::KeptNote;

/// Two passes over one recording agree this well on a note.
const TWIN_SEMITONES: f32 = 0.15;
const TWIN_SECONDS: f64 = 0.1;
/// These bound the search.
const MOST_EDITS_TRIED: usize = 32;
const MOST_SLIDES_TRIED: usize = 2000;

impl Notes {
    /// It stops where the first edit would lie before the song.
    pub(super) fn slide(&mut self, edits: &mut Edits, seconds: f64, gesture: Gesture) {
        let earliest = self.sheet.edits.first().map_or(0.0, |it| it.start_seconds);
        let seconds = seconds.max(-earliest.max(0.0));
        let slid = |edit: &NoteEdit| {
            let edit = slid(edit, seconds);
            match edit.hearing {
                Hearing::Unheard | Hearing::Missed => self.sheet.with_hearing(edit),
                _ => edit,
            }
        };
        let all = self.sheet.edits.iter().map(slid).collect();
        (self.selected, self.is_panel_open) = (Selected::default(), true);
        self.slid_ms += 1e3 * seconds as f32;
        self.store(edits, all, gesture);
    }

    pub(super) fn slide_to_their_notes(&mut self, edits: &mut Edits) {
        match best_slide(&self.sheet) {
            Some(seconds) => self.slide(edits, seconds, Gesture::Click),
            None => self.refuse("Not found. Play the clip where it is now."),
        }
    }
}

fn slid(edit: &NoteEdit, seconds: f64) -> NoteEdit {
    NoteEdit {
        start_seconds: edit.start_seconds + seconds,
        end_seconds: edit.end_seconds + seconds,
        ..*edit
    }
}

/// How unlike two notes are in pitch and in their ends, if they may be the same. 1 is the most.
fn mismatch(edit: &NoteEdit, note: &KeptNote) -> Option<f64> {
    let ends = [
        note.span.start - edit.start_seconds,
        note.span.end - edit.end_seconds,
    ];
    let seconds = ends[0].abs().max(ends[1].abs());
    let share =
        (seconds / TWIN_SECONDS).max(((note.pitch - edit.note) / TWIN_SEMITONES).abs().into());
    (share < 1.0).then_some(share)
}

/// The slide that puts the edits best on heard notes, if it finds one for at least half of them.
fn best_slide(sheet: &Sheet) -> Option<f64> {
    let step = sheet.edits.len().div_ceil(MOST_EDITS_TRIED).max(1);
    let tried = Vec::from_iter(sheet.edits.iter().step_by(step));
    let onto_twins = |edit: &NoteEdit| {
        let onto = |note: &KeptNote| {
            let seconds = note.span.start - edit.start_seconds;
            mismatch(&slid(edit, seconds), note).map(|_| seconds)
        };
        Vec::from_iter(sheet.heard.iter().filter_map(onto))
    };
    let lost = sheet.edits.unmatched().take(MOST_EDITS_TRIED);
    let mut slides = Vec::from_iter(lost.flat_map(onto_twins));
    slides.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    slides.truncate(MOST_SLIDES_TRIED);
    let cost = |seconds: f64| {
        let least = |edit: &&NoteEdit| {
            let edit = slid(edit, seconds);
            let span = edit.start_seconds..edit.end_seconds;
            let near = sheet.heard_in(&span).filter_map(|it| mismatch(&edit, it));
            near.reduce(f64::min)
        };
        let found = Vec::from_iter(tried.iter().filter_map(least));
        let lost = tried.len() - found.len();
        (lost <= found.len()).then(|| (seconds, lost as f64 + found.iter().sum::<f64>()))
    };
    let best = (slides.into_iter().filter_map(cost)).min_by(|a, b| a.1.total_cmp(&b.1));
    best.map(|it| it.0)
}
