//! The `notes` setting, shared between a shifter and whoever edits it.

use crate::broadcast::{Broadcast, Feed};
use parking_lot::Mutex;
use sinebank_dsp::edits::{EditList, NoteEdit};
use std::sync::Arc;

pub const MAX_NOTES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("that is over the limit of 100,000 notes")]
pub struct TooManyNotes;

#[derive(Default)]
struct Setting {
    list: Broadcast<EditList>,
    /// As it was when the list was set.
    revision: u64,
}

impl Setting {
    fn revision(&self) -> u64 {
        self.revision + self.list.value().map_or(0, |it| it.hearing_changes())
    }
}

/// For any thread but the audio thread. A change is heard from the next frame.
#[derive(Clone, Default)]
pub struct EditsLink(Arc<Mutex<Setting>>);

impl EditsLink {
    pub fn set(&self, edits: Vec<NoteEdit>) -> Result<(), TooManyNotes> {
        if edits.len() > MAX_NOTES {
            return Err(TooManyNotes);
        }
        let list = (!edits.is_empty()).then(|| Arc::new(EditList::new(&edits)));
        let mut setting = self.0.lock();
        setting.revision = setting.revision() + 1;
        setting.list.send(list);
        Ok(())
    }

    /// In the order that they were set, each with what the last pass over it found.
    pub fn get(&self) -> Vec<NoteEdit> {
        self.0
            .lock()
            .list
            .value()
            .map_or_else(Vec::new, |it| it.edits())
    }

    /// Goes up whenever `get` would give something else.
    pub fn revision(&self) -> u64 {
        self.0.lock().revision()
    }

    pub(crate) fn feed(&self) -> Feed<EditList> {
        self.0.lock().list.feed()
    }
}
