//! A box over the whole window that waits for an answer.

use super::{Button, Row};
use crate::editor::theme::{self, BUTTON_HEIGHT};
use egui::{Frame, Id, Modal, Ui, vec2};

const WIDTH: f32 = 320.0;
const BUTTON_WIDTH: f32 = 84.0;

/// Returns the answer once there is one. Without a word for `yes`, there is only an OK button.
///
/// The button has the focus while nothing else does. `body` returns true to answer yes.
pub fn question(
    ui: &Ui,
    title: &str,
    yes: Option<&str>,
    body: impl FnOnce(&mut Ui) -> bool,
) -> Option<bool> {
    let modal = Modal::new(Id::unique("question"))
        .frame(Frame::popup(ui.style()).inner_margin(18.0))
        .backdrop_color(theme::BACKDROP);
    let shown = modal.show(ui.ctx(), |ui| {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 12.0;
        ui.label(theme::strong(14.0, theme::TEXT).rich(title));
        let is_entered = body(ui);

        let (_, buttons) = ui.allocate_space(vec2(WIDTH, BUTTON_HEIGHT));
        let mut row = Row::at(buttons.right() - 2.0 * BUTTON_WIDTH - 8.0, buttons);
        let cancel = row.take(BUTTON_WIDTH, BUTTON_HEIGHT);
        if yes.is_some() && Button::new("Cancel").flat().clicked(ui, cancel) {
            ui.close();
        }
        let rect = row.skip(8.0).take(BUTTON_WIDTH, BUTTON_HEIGHT);
        let button = Button::new(yes.unwrap_or("OK")).show(ui, rect);
        if ui.memory(|memory| memory.focused().is_none()) && !ui.is_sizing_pass() {
            button.request_focus();
        }
        button.clicked() || is_entered
    });
    match shown.should_close() {
        true => Some(false),
        false => shown.inner.then_some(true),
    }
}
