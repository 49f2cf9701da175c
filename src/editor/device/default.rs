//! The button that makes the chosen device the one that new instances start on.

use crate::editor::theme::{self, BUTTON_HEIGHT};
use crate::editor::widgets::{Button, Row, label};
use egui::{Rect, Ui};
use sinebank_engine::{DeviceChoice, DeviceLink};

#[derive(Default)]
pub struct DefaultDevice {
    /// Read from its file when first shown.
    known: Option<DeviceChoice>,
    problem: Option<String>,
}

impl DefaultDevice {
    pub fn show(&mut self, ui: &Ui, link: &DeviceLink, area: Rect) {
        let choice = link.choice();
        let known = self.known.get_or_insert_with(DeviceChoice::user_default);
        let mut row = Row::at(area.left(), area);
        let button = Button::new("Make default").enabled(choice != *known);
        if button.clicked(ui, row.take(104.0, BUTTON_HEIGHT)) {
            let saved = choice.make_user_default();
            *known = DeviceChoice::user_default();
            self.problem = match saved {
                Err(error) => Some(format!("Not saved: {error}")),
                Ok(()) => (choice != *known).then(|| "Saved, but SINEBANK_DEVICE wins".to_owned()),
            };
        }
        let (text, colour) = match &self.problem {
            Some(problem) => (problem.clone(), theme::WARNING),
            None => (format!("New instances start on {known}"), theme::FAINT),
        };
        let room = area.with_min_x(row.x + 10.0);
        label(ui, room, "Default device", &text, colour);
    }
}
