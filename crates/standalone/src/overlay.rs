//! The app's two buttons, which take the place of the editor's logo.

use crate::session::session;
use crate::setup_dialog::SetupDialog;
use egui::{
    Area, Id, Order, PopupAnchor, Pos2, Rect, Sense, Tooltip, Ui, ViewportCommand, pos2, vec2,
};
use sinebank::app::{Button, Overlay, theme};
use std::sync::atomic::Ordering::Relaxed;

const SIZE: [f32; 2] = [146.0, 42.0];
const BUTTON_WIDTH: f32 = 62.0;
/// Without a block for this long, the driver is taken to have stopped.
const STALL_SECONDS: f64 = 3.0;
const MUTE_HINT: &str =
    "Muted. Click to listen. Wear headphones, or keep the microphone away from the speakers.";

pub fn create() -> Overlay {
    let is_new = session().settings.lock().devices.driver.is_none();
    let mut buttons = Buttons {
        dialog: is_new.then(SetupDialog::new),
        problem_count: 0,
        is_hint_over: false,
        last_block: (0, 0.0),
    };
    Box::new(move |ui| buttons.show(ui))
}

struct Buttons {
    dialog: Option<SetupDialog>,
    problem_count: usize,
    is_hint_over: bool,
    /// Its number, and when that was first seen.
    last_block: (u32, f64),
}

impl Buttons {
    fn show(&mut self, ui: &mut Ui) {
        session().has_drawn.store(true, Relaxed);
        let problems = self.problems(ui.input(|input| input.time));
        let is_troubled = !problems.is_empty();
        let is_news = std::mem::replace(&mut self.problem_count, problems.len()) < problems.len();
        let area = Area::new(Id::unique("app"))
            .order(Order::Middle)
            .fade_in(false);
        let area = area.fixed_pos(Pos2::ZERO);
        let is_asked = area.show(ui.ctx(), |ui| self.show_buttons(ui, is_troubled));
        if is_asked.inner || is_news {
            self.dialog.get_or_insert_with(SetupDialog::new);
        }
        self.dialog.take_if(|dialog| !dialog.show(ui, &problems));
        if session().should_close.load(Relaxed) {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    /// Returns whether Setup was clicked.
    fn show_buttons(&mut self, ui: &mut Ui, is_troubled: bool) -> bool {
        let (area, _) = ui.allocate_exact_size(SIZE.into(), Sense::hover());
        ui.painter().rect_filled(area, 0.0, theme::PANEL);
        let size = vec2(BUTTON_WIDTH, theme::BUTTON_HEIGHT);
        let rect = Rect::from_min_size(pos2(theme::MARGIN, 9.0), size);

        let mut is_muted = session().is_muted.load(Relaxed);
        let mute = Button::new("Mute").colour(theme::WARNING);
        let mute = mute.toggle(ui, rect, &mut is_muted);
        session().is_muted.store(is_muted, Relaxed);
        // It lies over the tabs and the tuner, so any click ends it.
        let is_clicked = self.dialog.is_none() && ui.input(|input| input.pointer.any_pressed());
        self.is_hint_over |= !is_muted || is_clicked;
        if !self.is_hint_over && self.dialog.is_none() {
            let anchor = PopupAnchor::ParentRect(rect);
            Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), mute.id, anchor)
                .show(|ui| ui.colored_label(theme::WARNING, MUTE_HINT));
        }

        let setup = Button::new("Setup").help("Audio and MIDI devices, and the tempo");
        let setup = setup
            .colour(theme::DANGER)
            .lit(egui::Role::Button, is_troubled);
        setup.clicked(ui, rect.translate(vec2(BUTTON_WIDTH + 4.0, 0.0)))
    }

    fn problems(&mut self, now_seconds: f64) -> Vec<String> {
        let session = session();
        let mut problems = session.launch.lock().problems.clone();
        problems.extend(session.problem.lock().clone());
        let block = session.blocks.load(Relaxed);
        if block != self.last_block.0 {
            self.last_block = (block, now_seconds);
        }
        if now_seconds - self.last_block.1 > STALL_SECONDS {
            problems.push("The sound has stopped. Apply starts it again.".into());
        }
        problems
    }
}

impl Drop for Buttons {
    fn drop(&mut self) {
        session().has_closed.store(true, Relaxed);
    }
}
