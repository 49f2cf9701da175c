//! Asking for a preset's name, or whether to go ahead, and saying what went wrong.

use crate::editor::theme::{self, BUTTON_HEIGHT};
use crate::editor::widgets::{Button, Row, text_field};
use egui::{Align, Color32, Frame, Id, Key, Modal, Ui, vec2};
use sinebank_engine::presets::{Preset, PresetError, PresetLibrary};

const WIDTH: f32 = 320.0;
const BUTTON_WIDTH: f32 = 84.0;

enum Question {
    /// The name of the preset being edited, which may be replaced without asking.
    Save(String),
    Replace,
    Rename(String),
    Delete,
    Unreadable,
}

pub struct Dialog {
    question: Question,
    name: String,
    error: Option<String>,
    wants_focus: bool,
}

impl Dialog {
    fn new(question: Question, name: &str) -> Self {
        Self {
            question,
            name: name.to_owned(),
            error: None,
            wants_focus: true,
        }
    }

    pub fn save(name: &str) -> Self {
        Self::new(Question::Save(name.to_owned()), name)
    }

    pub fn rename(name: &str) -> Self {
        Self::new(Question::Rename(name.to_owned()), name)
    }

    pub fn delete(name: &str) -> Self {
        Self::new(Question::Delete, name)
    }

    pub fn unreadable(error: &PresetError) -> Self {
        Self {
            error: Some(error.to_string()),
            ..Self::new(Question::Unreadable, "")
        }
    }

    /// Whether it is still open. `current` is the name of the preset in use.
    pub fn show(
        &mut self,
        ui: &Ui,
        library: &PresetLibrary,
        preset: &Preset,
        current: &mut Option<String>,
    ) -> bool {
        let frame = Frame::popup(ui.style()).inner_margin(18.0);
        let modal = Modal::new(Id::unique("preset dialog"))
            .frame(frame)
            .backdrop_color(Color32::from_black_alpha(140));
        let shown = modal.show(ui.ctx(), |ui| self.ask(ui));
        if shown.should_close() {
            return false;
        }
        if !shown.inner {
            return true;
        }
        let is_done = self.carry_out(library, preset, current);
        self.error = is_done.as_ref().err().map(PresetError::to_string);
        self.wants_focus = true;
        !is_done.unwrap_or(false)
    }

    /// Whether the answer is yes.
    fn ask(&mut self, ui: &mut Ui) -> bool {
        let (title, yes) = match self.question {
            Question::Save(_) => ("Save preset as".to_owned(), "Save"),
            Question::Replace => (format!("Replace “{}”?", self.name), "Replace"),
            Question::Rename(_) => ("Rename preset".to_owned(), "Rename"),
            Question::Delete => (format!("Delete “{}”?", self.name), "Delete"),
            Question::Unreadable => ("This preset cannot be loaded".to_owned(), "OK"),
        };
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 12.0;
        ui.label(theme::strong(14.0, theme::TEXT).rich(title));
        let mut wants_focus = !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus);
        let mut is_entered = false;
        match self.question {
            Question::Save(_) | Question::Rename(_) => {
                let (_, rect) = ui.allocate_space(vec2(WIDTH, 28.0));
                let is_new = std::mem::take(&mut wants_focus);
                let field = text_field(ui, rect, "Preset name", &mut self.name, Align::Min, is_new);
                is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            }
            Question::Replace | Question::Delete => _ = ui.label("What it holds now will be lost."),
            Question::Unreadable => {}
        }
        if let Some(error) = &self.error {
            ui.colored_label(theme::DANGER, error);
        }

        let (_, buttons) = ui.allocate_space(vec2(WIDTH, BUTTON_HEIGHT));
        let mut row = Row::at(buttons.right() - 2.0 * BUTTON_WIDTH - 8.0, buttons);
        let cancel = row.take(BUTTON_WIDTH, BUTTON_HEIGHT);
        if !matches!(self.question, Question::Unreadable)
            && Button::new("Cancel").flat().clicked(ui, cancel)
        {
            ui.close();
        }
        let yes = Button::new(yes).show(ui, row.skip(8.0).take(BUTTON_WIDTH, BUTTON_HEIGHT));
        if wants_focus {
            yes.request_focus();
        }
        yes.clicked() || is_entered
    }

    /// Acts on a yes. Returns false if that leads to another question.
    fn carry_out(
        &mut self,
        library: &PresetLibrary,
        preset: &Preset,
        current: &mut Option<String>,
    ) -> Result<bool, PresetError> {
        let name = self.name.trim();
        match &self.question {
            Question::Save(own) if own != name && is_taken(library, name) => {
                self.question = Question::Replace;
                return Ok(false);
            }
            Question::Save(_) | Question::Replace => library.save_preset(name, preset)?,
            Question::Rename(old) => library.rename(old, name)?,
            Question::Delete => library.delete(name)?,
            Question::Unreadable => return Ok(true),
        }
        *current = library.find(name).map(|entry| entry.name);
        Ok(true)
    }
}

fn is_taken(library: &PresetLibrary, name: &str) -> bool {
    library.find(name).is_some_and(|entry| !entry.built_in)
}
