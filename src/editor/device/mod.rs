//! The device panel: the chooser, what is really rendering and why, and the speed test.

mod chooser;
mod default;
mod report;
mod words;

pub use words::{device_summary, latency_ms};

use super::edits::Edits;
use super::theme::{self, BUTTON_HEIGHT, MARGIN};
use super::widgets::{Button, Icon, Row, scroll_area};
use default::DefaultDevice;
use egui::{Align2, Rect, Ui, vec2};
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
        let switches = buttons.translate(vec2(0.0, -BUTTON_HEIGHT - 8.0));
        column(
            ui,
            right.with_max_y(switches.top()),
            "Rendering now",
            |ui| {
                report::show(ui, status, self.speed.as_ref());
            },
        );

        let mut row = Row::at(buttons.left(), buttons);
        let is_testing = self.running_test.is_some();
        let text = if is_testing {
            "Testing…"
        } else {
            "Speed test"
        };
        let help = "Times the chosen device against the CPU";
        let test = Button::new("Speed test").text(text).help(help);
        if test.clicked(ui, row.take(92.0, BUTTON_HEIGHT)) && !is_testing {
            self.running_test = SpeedTest::start(self.link.choice()).ok();
        }
        let now_seconds = ui.input(|input| input.time);
        let is_copied = now_seconds - self.copied_at_seconds < COPIED_NOTICE_SECONDS;
        let name = "Copy diagnostics";
        let copy = Button::new(name).text(if is_copied { "Copied" } else { name });
        if copy.clicked(ui, row.skip(8.0).take(124.0, BUTTON_HEIGHT)) {
            let verdict = self.speed.as_ref().map_or("", |speed| &speed.verdict);
            let controls = words::changed_controls(edits.controls());
            ui.copy_text(format!("{}\n{controls}{verdict}", self.link.diagnostics()));
            self.copied_at_seconds = now_seconds;
        }
        let mut row = Row::at(switches.left(), switches);
        for (control, width) in [(Control::LINK, 128.0), (Control::SHED, 148.0)] {
            let rect = row.take(width, BUTTON_HEIGHT);
            Button::new(control.spec().name).switch(ui, edits, control, rect);
            row.skip(8.0);
        }

        let close = Rect::from_center_size(area.right_top() + vec2(-22.0, 20.0), vec2(26.0, 26.0));
        if Button::symbol("Close the device panel", Icon::Close).clicked(ui, close) {
            self.is_open = false;
        }
    }
}

fn column(ui: &mut Ui, area: Rect, title: &str, contents: impl FnOnce(&mut Ui)) {
    let at = area.min + vec2(0.0, 20.0);
    theme::heading(ui.painter(), at, Align2::LEFT_CENTER, title);
    scroll_area(ui, area.with_min_y(area.top() + 36.0), title, contents);
}
