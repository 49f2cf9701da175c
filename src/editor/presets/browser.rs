//! The preset browser: categories on the left, and their presets, or those found by name, with what
//! each one does.

use super::dialog::Dialog;
use crate::editor::theme::{self, BUTTON_HEIGHT};
use crate::editor::widgets::{Button, Row, described_item, menu_item, scroll_area, text_field};
use egui::{Align, Id, Key, Rect, Stroke, Ui, vec2};
use sinebank_engine::presets::PresetEntry;

const SIZE: egui::Vec2 = vec2(640.0, 340.0);
const CATEGORY_WIDTH: f32 = 132.0;
const CATEGORY_HEIGHT: f32 = 26.0;
const USERS_CATEGORY: &str = "Yours";

pub enum BrowserAction {
    Load(String),
    Ask(Dialog),
}

#[derive(Default)]
pub struct Browser {
    /// As they were when it was opened.
    entries: Vec<PresetEntry>,
    category: String,
    search: String,
    is_new: bool,
}

fn category(entry: &PresetEntry) -> &str {
    match entry.built_in {
        true => &entry.category,
        false => USERS_CATEGORY,
    }
}

/// Every word of `search` is in the name, in any order and letter case.
fn is_found(name: &str, search: &str) -> bool {
    let (name, search) = (name.to_lowercase(), search.to_lowercase());
    (search.split([' ', '-', '_'])).all(|word| name.contains(word))
}

impl Browser {
    /// It opens at the preset in use.
    pub fn new(entries: Vec<PresetEntry>, current: &str) -> Self {
        let current = entries
            .iter()
            .find(|entry| entry.name == current)
            .or(entries.first());
        let category = current.map_or(USERS_CATEGORY, category).to_owned();
        Self {
            entries,
            category,
            search: String::new(),
            is_new: true,
        }
    }

    /// A click loads a preset and leaves the browser open, for trying the next.
    pub fn show(&mut self, ui: &mut Ui, current: &str) -> Option<BrowserAction> {
        let (_, area) = ui.allocate_space(SIZE);
        let (left, right) = area.split_left_right_at_x(area.left() + CATEGORY_WIDTH);
        self.categories(ui, left);
        let edge = Stroke::new(1.0, theme::LINE);
        ui.painter().vline(right.left() + 7.5, area.y_range(), edge);
        let is_new = !ui.is_sizing_pass() && std::mem::take(&mut self.is_new);
        let right = right.with_min_x(right.left() + 16.0);
        let is_entered = self.search_field(ui, right.with_max_y(right.top() + 26.0), is_new);
        let mut list = right.with_min_y(right.top() + 34.0);
        let (mut action, is_searching) = (None, self.is_searching());
        if self.category == USERS_CATEGORY && !is_searching {
            let buttons;
            (list, buttons) = list.split_top_bottom_at_y(list.bottom() - BUTTON_HEIGHT - 8.0);
            action = self.users_buttons(ui, current, buttons);
        }

        let is_listed = |entry: &&PresetEntry| match is_searching {
            true => is_found(&entry.name, &self.search),
            false => category(entry) == self.category,
        };
        let entries = Vec::from_iter(self.entries.iter().filter(is_listed));
        match entries.first() {
            None => {
                let text = match is_searching {
                    true => "No preset has this name.",
                    false => "Presets that you save are listed here.",
                };
                theme::regular(12.0, theme::FAINT).centred(ui.painter(), list.center(), text);
            }
            Some(first) if is_entered && is_searching => {
                action = Some(BrowserAction::Load(first.name.clone()));
            }
            Some(_) => {}
        }
        let list_name = format!("{} {}", self.category, self.search);
        scroll_area(ui, list, &list_name, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for entry in entries {
                let is_current = entry.name == current;
                let response = described_item(ui, &entry.name, &entry.description, is_current);
                if response.gained_focus() || is_new && is_current {
                    response.scroll_to_me(None);
                }
                if response.double_clicked() {
                    ui.close();
                } else if response.clicked() {
                    action = Some(BrowserAction::Load(entry.name.clone()));
                }
            }
        });
        action
    }

    fn is_searching(&self) -> bool {
        !self.search.trim().is_empty()
    }

    /// Returns whether Enter was pressed in it.
    fn search_field(&mut self, ui: &mut Ui, rect: Rect, is_new: bool) -> bool {
        let name = "Search by name";
        let field = text_field(ui, rect, name, &mut self.search, Align::Min, is_new);
        if self.search.is_empty() {
            let at = rect.left_center() + vec2(10.0, 0.0);
            theme::regular(12.0, theme::FAINT).left(ui.painter(), at, name);
        }
        field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn categories(&mut self, ui: &Ui, area: Rect) {
        let mut names = Vec::new();
        for name in self.entries.iter().map(category).chain([USERS_CATEGORY]) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        for (index, name) in names.into_iter().enumerate() {
            let corner = area.min + vec2(0.0, index as f32 * CATEGORY_HEIGHT);
            let rect = Rect::from_min_size(corner, vec2(area.width(), CATEGORY_HEIGHT));
            let is_chosen = name == self.category && !self.is_searching();
            if is_chosen {
                ui.painter().rect_filled(rect, theme::RADIUS, theme::RAISED);
            }
            if menu_item(ui, Id::unique(("category", name)), rect, name, is_chosen).clicked() {
                self.category = name.to_owned();
                self.search.clear();
            }
        }
    }

    fn users_buttons(&self, ui: &Ui, current: &str, area: Rect) -> Option<BrowserAction> {
        let mut users = self.entries.iter().filter(|entry| !entry.built_in);
        let is_users = users.any(|entry| entry.name == current);
        let area = area.with_min_y(area.bottom() - BUTTON_HEIGHT);
        let mut row = Row::at(area.right() - 180.0, area);
        let mut action = None;
        for (text, dialog) in [
            ("Rename…", Dialog::rename as fn(&str) -> Dialog),
            ("Delete…", Dialog::delete),
        ] {
            let rect = row.skip(6.0).take(84.0, BUTTON_HEIGHT);
            if Button::new(text).enabled(is_users).clicked(ui, rect) {
                action = Some(BrowserAction::Ask(dialog(current)));
                ui.close();
            }
        }
        action
    }
}
