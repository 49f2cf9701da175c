//! All the edits of a song.

use serde::{Deserialize, Serialize};
use sinebank_engine::notes::{Hearing, NoteEdit};
use std::cmp::Ordering;
use std::sync::Arc;

/// In order of their places. Cheap to clone, and to compare with a clone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<NoteEdit>", into = "Vec<NoteEdit>")]
pub struct NoteEdits(Arc<Vec<NoteEdit>>);

impl NoteEdits {
    /// The one that was made on the same note.
    pub fn find(&self, edit: &NoteEdit) -> Option<&NoteEdit> {
        let place = self.binary_search_by(|it| by_place(it, edit));
        Some(&self[place.ok()?])
    }

    /// `edits`, with what has since been heard of their notes. An undo must not take that back.
    pub fn replaced_by(&self, mut edits: Vec<NoteEdit>) -> Self {
        for edit in &mut edits {
            let known = self.find(edit).map(|it| it.hearing);
            edit.hearing = (known.filter(|&it| it != Hearing::Unheard)).unwrap_or(edit.hearing);
        }
        edits.into()
    }

    pub fn unmatched(&self) -> impl Iterator<Item = &NoteEdit> {
        self.iter().filter(|it| it.hearing == Hearing::Missed)
    }
}

pub fn by_place(a: &NoteEdit, b: &NoteEdit) -> Ordering {
    (a.start_seconds.total_cmp(&b.start_seconds))
        .then(a.note.total_cmp(&b.note))
        .then(a.end_seconds.total_cmp(&b.end_seconds))
}

impl From<Vec<NoteEdit>> for NoteEdits {
    fn from(mut edits: Vec<NoteEdit>) -> Self {
        edits.sort_by(by_place);
        Self(edits.into())
    }
}

impl From<NoteEdits> for Vec<NoteEdit> {
    fn from(edits: NoteEdits) -> Self {
        edits.to_vec()
    }
}

impl std::ops::Deref for NoteEdits {
    type Target = [NoteEdit];

    fn deref(&self) -> &[NoteEdit] {
        &self.0
    }
}

impl PartialEq for NoteEdits {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}
