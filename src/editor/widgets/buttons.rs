//! Buttons and switches.

use super::icons::Icon;
use crate::editor::{edits::Edits, theme};
use egui::{Color32, Id, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2};
use sinebank_engine::controls::Control;

const ICON_WIDTH: f32 = 16.0;

pub struct Button<'a> {
    /// For screen readers, and unique in the window.
    name: &'a str,
    text: &'a str,
    help: Option<&'a str>,
    icon: Option<Icon>,
    role: Role,
    is_on: Option<bool>,
    colour: Color32,
    ink: Option<Color32>,
    fill: Color32,
    is_enabled: bool,
    is_small: bool,
}

impl<'a> Button<'a> {
    pub fn new(name: &'a str) -> Self {
        Self {
            name,
            text: name,
            help: None,
            icon: None,
            role: Role::Button,
            is_on: None,
            colour: theme::ACCENT,
            ink: None,
            fill: theme::RAISED,
            is_enabled: true,
            is_small: false,
        }
    }

    /// An icon alone.
    pub fn symbol(name: &'a str, icon: Icon) -> Self {
        let mut button = Self::new(name).text("").flat();
        button.icon = Some(icon);
        button
    }

    /// Its tooltip.
    pub fn help(mut self, help: &'a str) -> Self {
        self.help = Some(help);
        self
    }

    pub fn text(self, text: &'a str) -> Self {
        Self { text, ..self }
    }

    /// Makes it a button with two states, lit in the one.
    pub fn lit(mut self, role: Role, is_on: bool) -> Self {
        (self.role, self.is_on) = (role, Some(is_on));
        self
    }

    /// Its colour when lit.
    pub fn colour(self, colour: Color32) -> Self {
        Self { colour, ..self }
    }

    /// Its text's colour when it is not lit.
    pub fn ink(mut self, ink: Color32) -> Self {
        self.ink = Some(ink);
        self
    }

    /// Without a background until it is pointed at.
    pub fn flat(mut self) -> Self {
        self.fill = Color32::TRANSPARENT;
        self
    }

    pub fn small(mut self) -> Self {
        self.is_small = true;
        self
    }

    pub fn enabled(self, is_enabled: bool) -> Self {
        Self { is_enabled, ..self }
    }

    pub fn clicked(self, ui: &Ui, rect: Rect) -> bool {
        self.show(ui, rect).clicked()
    }

    /// Shows it lit while `is_on`, which a click inverts.
    pub fn toggle(self, ui: &Ui, rect: Rect, is_on: &mut bool) -> Response {
        let response = self.lit(Role::Switch, *is_on).show(ui, rect);
        *is_on ^= response.clicked();
        response
    }

    /// Shows it for a control that is on or off, which gives it its name and its help.
    pub fn switch(mut self, ui: &Ui, edits: &mut Edits, control: Control, rect: Rect) {
        let (spec, mut is_on) = (control.spec(), edits.is_on(control));
        (self.name, self.icon) = (spec.name, Some(Icon::Power));
        if self.help(spec.help).toggle(ui, rect, &mut is_on).clicked() {
            edits.set(control, is_on.into());
        }
    }

    pub fn show(self, ui: &Ui, rect: Rect) -> Response {
        let sense = match self.is_enabled {
            true => Sense::click(),
            false => Sense::hover(),
        };
        let response = ui.interact(rect, Id::unique(("button", self.name)), sense);
        response.widget_info(|| WidgetInfo {
            selected: self.is_on,
            ..WidgetInfo::labeled(self.role, self.is_enabled, self.name)
        });
        let (fill, colour) = match (self.is_on, response.hovered()) {
            _ if !self.is_enabled => (
                self.fill.gamma_multiply(0.5),
                theme::FAINT.gamma_multiply(0.6),
            ),
            (Some(true), true) => (self.colour.gamma_multiply(0.24), self.colour),
            (Some(true), false) => (self.colour.gamma_multiply(0.16), self.colour),
            (_, true) => (theme::HOVERED, theme::TEXT),
            (None, false) if self.fill.a() > 0 && !self.is_small => (self.fill, theme::TEXT),
            (_, false) => (self.fill, self.ink.unwrap_or(theme::DIM)),
        };
        let painter = ui.painter();
        painter.rect_filled(rect, theme::RADIUS, fill);
        let mut room = rect.shrink(3.0);
        if self.icon.is_some() {
            room.min.x += ICON_WIDTH;
        }
        let size = if self.is_small { 10.5 } else { 12.0 };
        let text = theme::regular(size, colour).centred_in(painter, room, self.text);
        if let Some(icon) = self.icon {
            let x = match self.text {
                "" => rect.center().x,
                _ => text.left() - 11.0,
            };
            icon.paint(painter, pos2(x, rect.center().y), colour);
        }
        focus_ring(ui, &response);
        match self.help {
            Some(help) => response.on_hover_text(help),
            None => response,
        }
    }
}

pub fn focus_ring(ui: &Ui, response: &Response) {
    if response.has_focus() {
        let stroke = Stroke::new(1.5, theme::TEXT);
        // On a fresh painter, so that it is never faded with its control.
        let painter = egui::Painter::new(ui.ctx().clone(), ui.layer_id(), ui.clip_rect());
        painter.rect_stroke(response.rect, theme::RADIUS, stroke, StrokeKind::Inside);
    }
}

/// Fades controls that have no effect at present. They can still be set.
pub fn faded_unless(ui: &mut Ui, has_effect: bool, add: impl FnOnce(&mut Ui)) {
    let opacity = ui.opacity();
    ui.multiply_opacity(if has_effect { 1.0 } else { 0.42 });
    add(ui);
    ui.set_opacity(opacity);
}
