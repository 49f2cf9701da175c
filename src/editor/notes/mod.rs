//! The song's notes and their edits: what there is, what is selected, and what can be done to it.
//! The roll in `picture` draws them.

mod actions;
mod list;
mod panel;
mod selected;
mod sheet;
mod slide;

pub use actions::Action;
pub use list::NoteEdits;
pub use selected::Selected;
pub use sheet::{RollNote, Sheet};

use super::edits::Edits;
use sinebank_engine::song::{Bars, HostPosition, SongLink};

pub struct Notes {
    link: SongLink,
    pub sheet: Sheet,
    pub bars: Bars,
    pub position: HostPosition,
    pub is_moving: bool,
    pub selected: Selected,
    /// With nothing selected.
    is_panel_open: bool,
    /// Why the last action was not carried out, and on which notes.
    refusal: Option<(&'static str, Selected)>,
    /// How far the edits have been slid since the panel opened.
    slid_ms: f32,
}

impl Notes {
    pub fn new(link: &SongLink) -> Self {
        Self {
            link: link.clone(),
            sheet: Sheet::default(),
            bars: Bars::default(),
            position: HostPosition::Unknown,
            is_moving: false,
            selected: Selected::default(),
            is_panel_open: false,
            refusal: None,
            slid_ms: 0.0,
        }
    }

    pub fn begin_frame(&mut self, edits: &Edits) {
        let song = self.link.song();
        self.is_moving = song.position != self.position;
        self.sheet = Sheet::new(song.notes, edits.notes().clone());
        (self.bars, self.position) = (song.bars, song.position);
        self.refusal.take_if(|it| it.1 != self.selected);
        if !self.has_panel() {
            self.slid_ms = 0.0;
        }
    }

    /// Whether their panel takes the place of the tab's controls.
    pub fn has_panel(&self) -> bool {
        self.is_panel_open || !self.selected.is_empty()
    }

    pub fn toggle_panel(&mut self) {
        match self.has_panel() {
            true => self.close_panel(),
            false => self.is_panel_open = true,
        }
    }

    pub fn close_panel(&mut self) {
        (self.is_panel_open, self.selected) = (false, Selected::default());
    }

    pub fn selection(&self) -> Vec<RollNote> {
        self.selected.among(&self.sheet)
    }
}
