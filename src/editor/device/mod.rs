//! The device panel: the chooser, what is really rendering and why, and the speed test.

mod chooser;
mod default;
mod report;
mod words;

pub use words::{device_summary, latency_ms};

use super::edits::Edits;
use super::theme::{self, BUTTON_HEIGHT, MARGIN};
use super::widgets::{Button, Icon, Row, switch};
use default::DefaultDevice;
use egui::{Align2, Rect, ScrollArea, Ui, UiBuilder, vec2};
use sinebank_engine::controls::Control;
use sinebank_engine::{DeviceLink, DeviceStatus, SpeedReport, SpeedTest, device_list_if_ready};

const COPIED_NOTICE_SECONDS: f64 = 2.0;
const WIDEST_CONTENTS: f32 = 1000.0;

pub struct DevicePanel {
    pub is_open: bool,
    link: DeviceLink,
    default: DefaultDevice,
    running_test: Option<SpeedTest>,
    speed: Option<SpeedReport>,
    copied_at_seconds: f64,
}

impl DevicePanel {
    pub fn new(link: DeviceLink) -> Self {
        Self {
            is_open: false,
            link,
            default: DefaultDevice::default(),
            running_test: None,
            speed: None,
            copied_at_seconds: f64::NEG_INFINITY,
        }
    }

    pub fn status(&self) -> DeviceStatus {
        self.link.status()
    }

    pub fn show(&mut self, ui: &mut Ui, edits: &mut Edits, status: &DeviceStatus, area: Rect) {
        ui.painter().rect_filled(area, 0.0, theme::WELL);
        let size = vec2(area.width().min(WIDEST_CONTENTS), area.height()) - vec2(2.0 * MARGIN, 0.0);
        let inner = Rect::from_center_size(area.center(), size);
        let (left, right) =
            inner.split_left_right_at_x((inner.left() + 0.44 * inner.width()).round());
        let right = right.with_min_x(right.left() + 28.0);
        let buttons = right.with_min_y(right.bottom() - BUTTON_HEIGHT - 24.0);

        let list = device_list_if_ready();
        column(ui, left.with_max_y(buttons.top()), "Render on", |ui| {
            if let Some(choice) = chooser::show(ui, &self.link.choice(), list.as_deref()) {
                self.link.choose(choice);
                edits.host.state_changed();
            }
        });
        (self.default).show(ui, &self.link, left.with_min_y(buttons.top()));
        if let Some(test) = self.running_test.take_if(|test| test.is_finished()) {
            self.speed = test.report();
        }
        column(ui, right.with_max_y(buttons.top()), "Rendering now", |ui| {
            report::show(ui, status, self.speed.as_ref());
        });

        let mut row = Row::at(buttons.left(), buttons);
        let is_testing = self.running_test.is_some();
        let test = Button::new("Speed test").text(if is_testing {
            "Testing…"
        } else {
            "Speed test"
        });
        let test = test.show(ui, row.take(92.0, BUTTON_HEIGHT));
        if test
            .on_hover_text("Times the chosen device against the CPU")
            .clicked()
            && !is_testing
        {
            self.running_test = SpeedTest::start(self.link.choice()).ok();
        }
        let now_seconds = ui.input(|input| input.time);
        let is_copied = now_seconds - self.copied_at_seconds < COPIED_NOTICE_SECONDS;
        let copy = Button::new("Copy diagnostics").text(if is_copied {
            "Copied"
        } else {
            "Copy diagnostics"
        });
        if copy
            .show(ui, row.skip(8.0).take(124.0, BUTTON_HEIGHT))
            .clicked()
        {
            let verdict = self.speed.as_ref().map_or("", |speed| &speed.verdict);
            let controls = words::changed_controls(edits.controls());
            ui.copy_text(format!("{}\n{controls}{verdict}", self.link.diagnostics()));
            self.copied_at_seconds = now_seconds;
        }
        row.x = buttons.right() - 160.0;
        switch(
            ui,
            edits,
            Control::SHED,
            row.take(160.0, BUTTON_HEIGHT),
            |button| button.text("Thin out on overload"),
        );

        let close = Rect::from_center_size(area.right_top() + vec2(-22.0, 20.0), vec2(26.0, 26.0));
        if Button::symbol("Close the device panel", Icon::Close)
            .show(ui, close)
            .clicked()
        {
            self.is_open = false;
        }
    }
}

fn column(ui: &mut Ui, area: Rect, title: &str, contents: impl FnOnce(&mut Ui)) {
    theme::heading(
        ui.painter(),
        area.min + vec2(0.0, 20.0),
        Align2::LEFT_CENTER,
        title,
    );
    let builder = UiBuilder::new()
        .id_salt(title)
        .max_rect(area.with_min_y(area.top() + 36.0));
    ScrollArea::vertical()
        .auto_shrink(false)
        .show(&mut ui.new_child(builder), contents);
}
