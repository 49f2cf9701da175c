//! The preset bar: previous and next, the browser, the lock, and saving.

mod browser;
mod compare;
mod dialog;
mod kept_key;

pub use compare::{COMPARE_WIDTH, show_compare};

use super::edits::Edits;
use super::song_key::song_controls;
use super::state::EditorState;
use super::theme::{self, BUTTON_HEIGHT};
use super::widgets::{Button, Icon, Row, focus_ring, interact, set_value};
use browser::{Browser, BrowserAction};
use dialog::Dialog;
use egui::{Popup, PopupCloseBehavior, Rect, RectAlign, Role, Sense, Ui, pos2, vec2};
use kept_key::{KeptKey, asks_for_key};
use sinebank_engine::presets::{Preset, PresetLibrary};

pub const BAR_WIDTH: f32 = 3.0 * BUTTON_HEIGHT + NAME_WIDTH + 12.0 + 48.0;
const NAME_WIDTH: f32 = 210.0;

const DEFAULT_NAME: &str = "Default";

pub struct PresetBar {
    library: PresetLibrary,
    browser: Browser,
    /// The current preset's name, and what it holds if it can be read, to tell when it is edited.
    current: Option<(String, Option<Preset>)>,
    /// Where previous and next count from, if that is a preset that failed to load.
    unreadable: Option<String>,
    dialog: Option<Dialog>,
    kept_key: KeptKey,
}

fn current_name(state: &EditorState) -> &str {
    state.selection.preset.as_deref().unwrap_or(DEFAULT_NAME)
}

/// A key that the preset leaves to the user is no change to it.
fn is_as_loaded(preset: &Preset, edits: &Edits, is_locked: bool) -> bool {
    let keeps_key = is_locked || asks_for_key(preset);
    let is_own = |&(control, _): &_| !(keeps_key && song_controls().any(|it| it == control));
    let has_its_tuning = match &preset.scala {
        Some(scala) => is_locked || edits.tuning_table() == Some(scala.table()),
        None => keeps_key || edits.tuning_table().is_none(),
    };
    has_its_tuning && edits.matches(preset.values().filter(is_own), preset.kernel.as_ref())
}

impl PresetBar {
    pub fn new(library: PresetLibrary) -> Self {
        Self {
            library,
            browser: Browser::default(),
            current: None,
            unreadable: None,
            dialog: None,
            kept_key: KeptKey::default(),
        }
    }

    pub fn show(&mut self, ui: &Ui, edits: &mut Edits, state: &mut EditorState, row: &mut Row) {
        let height = BUTTON_HEIGHT + 2.0;
        let whole = row.clone().take(2.0 * BUTTON_HEIGHT + NAME_WIDTH, height);
        ui.painter()
            .rect_filled(whole, theme::RADIUS + 1.0, theme::WELL);
        let arrow = |name, icon, row: &mut Row| {
            let rect = row.take(BUTTON_HEIGHT, height).shrink(2.0);
            Button::symbol(name, icon).help(name).clicked(ui, rect)
        };
        if arrow("Previous preset", Icon::Left, row) {
            self.step(edits, state, -1);
        }
        self.name_and_browser(ui, edits, state, row.take(NAME_WIDTH, BUTTON_HEIGHT - 2.0));
        if arrow("Next preset", Icon::Right, row) {
            self.step(edits, state, 1);
        }

        let icon = match state.is_locked {
            true => Icon::Locked,
            false => Icon::Unlocked,
        };
        let help = "Keep the key and the scale while you try presets";
        let lock = Button::symbol("Lock key and scale", icon).help(help);
        let rect = row.skip(6.0).take(BUTTON_HEIGHT, BUTTON_HEIGHT);
        lock.toggle(ui, rect, &mut state.is_locked);
        let help = "Save these settings as a preset";
        let save = Button::new("Save preset").text("Save").help(help).flat();
        if save.clicked(ui, row.skip(6.0).take(48.0, BUTTON_HEIGHT)) {
            let current = self.library.find(current_name(state));
            let own = current.filter(|entry| !entry.built_in);
            self.dialog = Some(Dialog::save(own.as_ref().map_or("", |entry| &entry.name)));
        }

        if let Some(dialog) = &mut self.dialog {
            let mut preset = Preset::from_controls(edits.controls());
            (preset.kernel, preset.scala) = (edits.kernel(), edits.scala());
            if !dialog.show(ui, &self.library, &preset, &mut state.selection.preset) {
                (self.dialog, self.current) = (None, None);
            }
        }
    }

    fn step(&mut self, edits: &mut Edits, state: &mut EditorState, by: isize) {
        let entries = self.library.list();
        let from = self.unreadable.as_deref().unwrap_or(current_name(state));
        let place = entries.iter().position(|entry| entry.name == from);
        let next = place.map_or(0, |place| {
            (place as isize + by).rem_euclid(entries.len() as isize)
        });
        if let Some(entry) = entries.get(next as usize) {
            self.load(edits, state, &entry.name);
        }
    }

    fn load(&mut self, edits: &mut Edits, state: &mut EditorState, name: &str) {
        self.unreadable = None;
        match self.library.load(name) {
            Ok(preset) => {
                self.kept_key.load(&preset, edits, state.is_locked);
                state.selection.preset = Some(name.to_owned());
                self.current = Some((name.to_owned(), Some(preset)));
            }
            Err(error) => {
                self.unreadable = Some(name.to_owned());
                self.dialog = Some(Dialog::unreadable(&error));
            }
        }
    }

    fn name_and_browser(
        &mut self,
        ui: &Ui,
        edits: &mut Edits,
        state: &mut EditorState,
        rect: Rect,
    ) {
        let name = current_name(state);
        self.current.take_if(|(known, _)| known != name);
        let (_, preset) = self
            .current
            .get_or_insert_with(|| (name.to_owned(), self.library.load(name).ok()));
        let text = match preset {
            Some(preset) if is_as_loaded(preset, edits, state.is_locked) => name.to_owned(),
            _ => format!("{name} *"),
        };
        let description = preset.as_ref().map(|preset| preset.description.clone());
        let description = description.unwrap_or_default();

        let response = interact(ui, rect, Sense::click(), Role::ComboBox, "Preset");
        set_value(&response, &text);
        if response.hovered() {
            ui.painter().rect_filled(rect, theme::RADIUS, theme::RAISED);
        }
        let room = rect.shrink2(vec2(16.0, 0.0)).translate(vec2(-6.0, 0.0));
        let text = theme::regular(12.5, theme::TEXT).centred_in(ui.painter(), room, &text);
        let arrow = pos2(text.right() + 11.0, rect.center().y);
        Icon::Down.paint(ui.painter(), arrow, theme::FAINT);
        focus_ring(ui, &response);
        if response.clicked() {
            self.browser = Browser::new(self.library.catalogue(), name);
        }
        let popup = Popup::menu(&response)
            .align(RectAlign::BOTTOM)
            .align_alternatives(&[])
            .gap(8.0)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .accessible_name("Presets");
        let shown = popup.show(|ui| self.browser.show(ui, name));
        match shown.map(|shown| shown.inner) {
            Some(Some(BrowserAction::Load(name))) => self.load(edits, state, &name),
            Some(Some(BrowserAction::Ask(dialog))) => self.dialog = Some(dialog),
            None if !description.is_empty() => _ = response.on_hover_text(description),
            _ => {}
        }
    }
}
