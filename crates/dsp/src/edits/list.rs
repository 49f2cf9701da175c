//! A song's edits, arranged so that finding those of one moment takes no longer when there are many.

use super::edit::NoteEdit;
use super::hearing::{Hearing, SharedHearing};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Entries are in order of their start. Each is the root of a search tree over a run of them, in whose
/// middle it stands.
struct Entry {
    index: usize,
    /// Of all in its run.
    latest_end_seconds: f64,
}

#[derive(Default)]
pub struct EditList {
    edits: Vec<(NoteEdit, SharedHearing)>,
    entries: Vec<Entry>,
    hearing_changes: AtomicU64,
}

impl EditList {
    /// An edit with a value out of range is kept, and not played.
    pub fn new(edits: &[NoteEdit]) -> Self {
        let mut playable = Vec::from_iter((0..edits.len()).filter(|&it| edits[it].is_playable()));
        playable.sort_by(|&a, &b| edits[a].start_seconds.total_cmp(&edits[b].start_seconds));
        let mut entries = Vec::from_iter(playable.into_iter().map(|index| Entry {
            index,
            latest_end_seconds: edits[index].end_seconds,
        }));
        gather_ends(&mut entries);
        let shared = |edit: &NoteEdit| {
            let hearing = SharedHearing::default();
            hearing.store(
                Some(edit.hearing)
                    .filter(|it| it.fits(edit.note))
                    .unwrap_or_default(),
            );
            (*edit, hearing)
        };
        Self {
            edits: edits.iter().map(shared).collect(),
            entries,
            hearing_changes: AtomicU64::new(0),
        }
    }

    /// In the order that they were given, with their latest hearings.
    pub fn edits(&self) -> Vec<NoteEdit> {
        (0..self.edits.len()).map(|index| self.get(index)).collect()
    }

    pub fn changes_sound(&self) -> bool {
        !self.entries.is_empty()
    }

    pub fn hearing_changes(&self) -> u64 {
        self.hearing_changes.load(Relaxed)
    }

    /// Visits the edits that overlap `seconds`, the latest first, until `visit` returns false.
    pub fn visit(&self, seconds: &Range<f64>, visit: &mut impl FnMut(usize, NoteEdit) -> bool) {
        self.search(&self.entries, seconds, visit);
    }

    /// Does nothing unless `index` is still that of `edit`.
    pub(super) fn report(&self, index: usize, edit: &NoteEdit, hearing: Hearing) {
        if let Some((own, shared)) = self.edits.get(index)
            && own.is_on_note_of(edit)
            && !is_alike(shared.load(), hearing)
        {
            shared.store(hearing);
            self.hearing_changes.fetch_add(1, Relaxed);
        }
    }

    fn get(&self, index: usize) -> NoteEdit {
        let (edit, hearing) = &self.edits[index];
        NoteEdit {
            hearing: hearing.load(),
            ..*edit
        }
    }

    fn search(
        &self,
        run: &[Entry],
        seconds: &Range<f64>,
        visit: &mut impl FnMut(usize, NoteEdit) -> bool,
    ) -> bool {
        let (before, [root, after @ ..]) = run.split_at(run.len() / 2) else {
            return true;
        };
        if root.latest_end_seconds < seconds.start {
            return true;
        }
        let edit = &self.edits[root.index].0;
        let goes_on = edit.start_seconds > seconds.end
            || (self.search(after, seconds, visit)
                && (edit.end_seconds < seconds.start || visit(root.index, self.get(root.index))));
        goes_on && self.search(before, seconds, visit)
    }
}

/// Returns the run's latest end.
fn gather_ends(run: &mut [Entry]) -> f64 {
    let (before, [root, after @ ..]) = run.split_at_mut(run.len() / 2) else {
        return f64::NEG_INFINITY;
    };
    let ends = [gather_ends(before), gather_ends(after)];
    root.latest_end_seconds = ends.into_iter().fold(root.latest_end_seconds, f64::max);
    root.latest_end_seconds
}

/// Frames fall a little differently in each pass, which is no reason for the next to sound different.
fn is_alike(old: Hearing, new: Hearing) -> bool {
    let next = |hearing| match hearing {
        Hearing::Solo { next, .. } => next,
        _ => None,
    };
    let leads_alike = match (next(old), next(new)) {
        (Some(old), Some(new)) => (old - new).abs() < 0.5,
        (old, new) => old == new,
    };
    std::mem::discriminant(&old) == std::mem::discriminant(&new)
        && old.centre() == new.centre()
        && leads_alike
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_just_the_edits_that_overlap() {
        let mut random = fastrand::Rng::with_seed(1);
        let edits = Vec::from_iter((0..500).map(|_| {
            let start = 100.0 * random.f64();
            NoteEdit {
                gain_db: random.i8(-1..=1).into(),
                ..NoteEdit::new(start, start + 0.01 + 30.0 * random.f64().powi(9), 60.0)
            }
        }));
        let list = EditList::new(&edits);
        for from in (0..140).map(f64::from) {
            let mut found = Vec::new();
            list.visit(&(from..from + 0.3), &mut |index, _| {
                found.push(index);
                true
            });
            found.sort_unstable();
            let overlaps = |it: &NoteEdit| {
                it.gain_db != 0.0 && it.start_seconds <= from + 0.3 && it.end_seconds >= from
            };
            let expected = Vec::from_iter((0..500).filter(|&it| overlaps(&edits[it])));
            assert_eq!(found, expected);
        }
    }
}
