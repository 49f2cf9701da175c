//! The editor's own undo and redo. Hosts differ in what they undo, and some undo nothing.

use super::notes::NoteEdits;
use super::state::Selection;
use sinebank_engine::FrozenSpectrum;
use sinebank_engine::controls::Control;
use sinebank_engine::kernels::KernelChoice;
use sinebank_engine::scala::Scala;
use std::collections::VecDeque;

const MOST_STEPS: usize = 200;
/// In all the steps together. It bounds their memory, to about 64 MB.
const MOST_NOTE_EDITS: usize = 1_000_000;

/// How things were before one edit. It holds only what the edit changed, so that undoing it
/// leaves the host's automation of other controls alone.
#[derive(Default, PartialEq)]
pub struct UndoStep {
    pub values: Vec<(Control, f32)>,
    pub kernel: Option<Option<KernelChoice>>,
    pub scala: Option<Option<Scala>>,
    /// The sound that was let go.
    pub frozen: Option<FrozenSpectrum>,
    pub notes: Option<NoteEdits>,
    pub selection: Option<Selection>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Default)]
pub struct UndoStack {
    /// The edit under way.
    pub open: UndoStep,
    /// For each `Direction`, with the nearest step last.
    steps: [VecDeque<UndoStep>; 2],
}

impl UndoStack {
    pub fn remember(&mut self, control: Control, value: f32) {
        if self.open.values.iter().all(|&(other, _)| other != control) {
            self.open.values.push((control, value));
        }
    }

    /// Ends the edit under way, if there is one.
    pub fn commit(&mut self) {
        if self.open != UndoStep::default() {
            self.steps[Direction::Redo as usize].clear();
            self.keep_open_step_for(Direction::Undo);
        }
    }

    pub fn can_go(&self, direction: Direction) -> bool {
        let is_editing = self.open != UndoStep::default();
        let has_steps = !self.steps[direction as usize].is_empty();
        match direction {
            Direction::Undo => has_steps || is_editing,
            Direction::Redo => has_steps && !is_editing,
        }
    }

    /// The caller applies the step as an edit, and then calls `keep_open_step_for` with the other
    /// direction.
    pub fn pop(&mut self, direction: Direction) -> Option<UndoStep> {
        self.commit();
        self.steps[direction as usize].pop_back()
    }

    pub fn keep_open_step_for(&mut self, direction: Direction) {
        let steps = &mut self.steps[direction as usize];
        steps.push_back(std::mem::take(&mut self.open));
        let note_edits = |step: &UndoStep| step.notes.as_ref().map_or(0, |it| it.len());
        while steps.len() > MOST_STEPS
            || steps.iter().map(note_edits).sum::<usize>() > MOST_NOTE_EDITS
        {
            steps.pop_front();
        }
    }
}
