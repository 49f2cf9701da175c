//! What is rendering, why, and how fast.

use super::words::{self, duration};
use crate::editor::{theme, widgets::Row};
use egui::{Align2, Grid, RichText, Role, Sense, Ui, WidgetInfo, vec2};
use sinebank_engine::{DeviceStatus, SpeedReport, SpeedRow};

pub fn show(ui: &mut Ui, status: &DeviceStatus, speed: Option<&SpeedReport>) {
    renderer(ui, status);
    if let Some(speed) = speed {
        speed_table(ui, speed);
    }
    if !status.build_log.is_empty() {
        subheading(ui, "Build log");
        ui.label(RichText::new(&status.build_log).size(11.0));
    }
}

fn subheading(ui: &mut Ui, title: &str) {
    let (_, rect) = ui.allocate_space(vec2(1.0, 26.0));
    theme::heading(ui.painter(), rect.left_bottom(), Align2::LEFT_BOTTOM, title);
}

fn renderer(ui: &mut Ui, status: &DeviceStatus) {
    ui.label(theme::strong(16.0, theme::TEXT).rich(&status.renderer));
    let is_fault = status.state.is_fault();
    let colour = if is_fault { theme::WARNING } else { theme::DIM };
    ui.colored_label(colour, &status.reason);
    if !is_fault && let Some(fault) = &status.last_fault {
        ui.label(format!("Earlier: {fault}"));
    }
    ui.add_space(6.0);
    let figures = [
        (
            "Latency",
            format!("{:.1} ms", words::latency_ms(status)),
            "As reported to the host, which makes up for it",
        ),
        (
            "Late blocks",
            format!("{:.1} %", 100.0 * status.frames.late_share()),
            "The CPU rendered these in the device's place, with no gap",
        ),
        (
            "Device time",
            duration(status.device_us),
            "The device's own work on one frame of sound",
        ),
        (
            "Round trip",
            duration(status.round_trip_us),
            "One frame, from upload to download",
        ),
    ];
    let (_, area) = ui.allocate_space(vec2(ui.available_width(), 50.0));
    let mut row = Row::at(area.left(), area);
    let width = ((area.width() - 18.0) / 4.0).floor();
    for (name, value, help) in figures {
        let rect = row.take(width, area.height());
        row.skip(6.0);
        let response = ui.interact(rect, egui::Id::unique(name), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{name}: {value}")));
        response.on_hover_text(help);
        let painter = ui.painter();
        painter.rect_filled(rect, theme::RADIUS, theme::PANEL);
        let at = |y| rect.min + vec2(10.0, y);
        theme::regular(11.0, theme::DIM).anchored(painter, at(8.0), Align2::LEFT_TOP, name);
        theme::strong(15.0, theme::TEXT).anchored(painter, at(24.0), Align2::LEFT_TOP, value);
    }
}

fn speed_table(ui: &mut Ui, speed: &SpeedReport) {
    subheading(ui, "Speed test");
    ui.colored_label(theme::TEXT, &speed.verdict);
    let grid = Grid::new("speed").min_col_width(64.0).min_row_height(14.0);
    grid.show(ui, |ui| {
        let mut line = |title: &str, cell: &dyn Fn(&SpeedRow) -> String| {
            ui.colored_label(theme::FAINT, title);
            speed.rows.iter().for_each(|row| _ = ui.label(cell(row)));
            ui.end_row();
        };
        line("Voices", &|row| row.voices.to_string());
        line("CPU", &|row| duration(Some(row.cpu_us)));
        if speed.device.is_some() {
            line("Device", &|row| duration(row.device_us));
        }
    });
    let hop = duration(Some(speed.hop_us));
    ui.colored_label(theme::FAINT, format!("For one frame, which lasts {hop}."));
}
