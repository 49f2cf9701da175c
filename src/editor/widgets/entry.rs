//! Typing a value over a control.

use crate::editor::theme;
use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditState;
use egui::{Align, Align2, Id, Key, Margin, PopupAnchor, Rect, Response, TextEdit, Tooltip, Ui};
use sinebank_engine::controls::{Notation, Spec};

const LONGEST_TEXT: usize = 200;

#[derive(Clone, Default)]
struct Entry {
    text: String,
    is_new: bool,
    is_edited: bool,
    /// Someone who came by the keyboard gets the focus back.
    returns_focus: bool,
    error: Option<String>,
}

pub fn control_id(spec: &Spec) -> Id {
    Id::unique(spec.id)
}

fn entry_id(spec: &Spec) -> Id {
    control_id(spec).with("entry")
}

pub fn open(ui: &Ui, notation: &Notation, value: f32, returns_focus: bool) {
    let entry = Entry {
        text: notation.format(value),
        is_new: true,
        returns_focus,
        ..Entry::default()
    };
    ui.data_mut(|data| data.insert_temp(entry_id(&notation.spec), entry));
}

pub fn is_open(ui: &Ui, spec: &Spec) -> bool {
    ui.data(|data| data.get_temp::<Entry>(entry_id(spec)).is_some())
}

/// Shows the control's field if it is open, and returns a value once it is entered.
pub fn show(ui: &mut Ui, notation: &Notation, rect: Rect) -> Option<f32> {
    let spec = &notation.spec;
    let id = entry_id(spec);
    let mut entry = ui.data(|data| data.get_temp::<Entry>(id))?;
    let name = format!("{} value", spec.name);
    let is_new = std::mem::take(&mut entry.is_new);
    let response = text_field(ui, rect, &name, &mut entry.text, Align::Center, is_new);
    entry.is_edited |= response.changed();
    let pressed = |key| ui.input(|input| input.key_pressed(key));

    if !is_new && !response.has_focus() {
        let parsed = (entry.is_edited && !pressed(Key::Escape))
            .then(|| notation.parse_as_shown(&entry.text));
        match parsed {
            Some(Err(error)) if pressed(Key::Enter) => {
                entry.error = Some(format!("Expected {}", error.expected));
                entry.is_new = true;
            }
            _ => {
                if entry.returns_focus && (pressed(Key::Enter) || pressed(Key::Escape)) {
                    ui.memory_mut(|memory| memory.request_focus(control_id(spec)));
                }
                ui.data_mut(|data| data.remove::<Entry>(id));
                return parsed?.ok();
            }
        }
    }
    if let Some(error) = &entry.error {
        let anchor = PopupAnchor::ParentRect(rect);
        Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), id, anchor)
            .show(|ui| ui.colored_label(theme::DANGER, error));
    }
    ui.data_mut(|data| data.insert_temp(id, entry));
    None
}

/// A line of text. When `is_new`, it takes the focus with all of its text selected.
pub fn text_field(
    ui: &mut Ui,
    rect: Rect,
    name: &str,
    text: &mut String,
    align: Align,
    is_new: bool,
) -> Response {
    let id = Id::unique(("field", name));
    let field = TextEdit::singleline(text)
        .id(id)
        .char_limit(LONGEST_TEXT)
        .align(Align2([align, Align::Center]))
        .margin(Margin::symmetric(6, 2));
    let response = ui.place(rect, field).accessible_name(name);
    // Only now, or the Enter that opened the field would also close it.
    if is_new {
        let mut state = TextEditState::default();
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
        state.cursor.set_char_range(Some(all));
        state.store(ui.ctx(), id);
        response.request_focus();
        ui.request_repaint();
    }
    response
}
