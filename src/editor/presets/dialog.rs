//! Asking for a preset's name, or whether to go ahead, and saying what went wrong.

use crate::editor::theme;
use crate::editor::widgets::{question, text_field};
use egui::{Align, Key, Ui, vec2};
use sinebank_engine::presets::{Preset, PresetError, PresetLibrary};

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
        let (title, yes) = match self.question {
            Question::Save(_) => ("Save preset as".to_owned(), Some("Save")),
            Question::Replace => (format!("Replace “{}”?", self.name), Some("Replace")),
            Question::Rename(_) => ("Rename preset".to_owned(), Some("Rename")),
            Question::Delete => (format!("Delete “{}”?", self.name), Some("Delete")),
            Question::Unreadable => ("This preset cannot be loaded".to_owned(), None),
        };
        let answer = question(ui, &title, yes, |ui| self.body(ui));
        if answer != Some(true) {
            return answer.is_none();
        }
        let is_done = self.carry_out(library, preset, current);
        self.error = is_done.as_ref().err().map(PresetError::to_string);
        self.wants_focus = true;
        !is_done.unwrap_or(false)
    }

    /// Whether Enter was pressed in the name.
    fn body(&mut self, ui: &mut Ui) -> bool {
        let mut is_entered = false;
        match self.question {
            Question::Save(_) | Question::Rename(_) => {
                let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 28.0));
                let is_new = !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus);
                let field = text_field(ui, rect, "Preset name", &mut self.name, Align::Min, is_new);
                is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            }
            Question::Replace | Question::Delete => _ = ui.label("What it holds now will be lost."),
            Question::Unreadable => {}
        }
        if let Some(error) = &self.error {
            ui.colored_label(theme::DANGER, error);
        }
        is_entered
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
