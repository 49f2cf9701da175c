//! The spectrum's scales: frequency as a keyboard with note names, and level.

use super::traces::{BOTTOM_DB, height};
use crate::editor::note_names::{NoteNames, is_black_key};
use crate::editor::theme;
use egui::{Align2, Color32, Painter, Rect, Stroke, lerp, pos2};
use sinebank_engine::{PICTURE_COLUMNS, Tuning, column_hz, hz_column};

pub const RULER_HEIGHT: f32 = 26.0;
const NARROWEST_OCTAVE_WITH_HZ: f32 = 64.0;
const LAST_COLUMN: f32 = (PICTURE_COLUMNS - 1) as f32;

pub fn note_hz(note: f32) -> f32 {
    440.0 * ((note - 69.0) / 12.0).exp2()
}

pub fn hz_text(hz: f32) -> String {
    match hz < 999.5 {
        true => format!("{hz:.0} Hz"),
        false => format!("{:.1} kHz", hz / 1000.0),
    }
}

/// The name of the nearest note.
pub fn note_text(hz: f32) -> String {
    NoteNames::SHARPS.name(Tuning::STANDARD.pitch_of(hz).round() as i32)
}

/// Places frequencies and levels in a rectangle.
#[derive(Clone, Copy)]
pub struct Axes(pub Rect);

impl Axes {
    pub fn column_x(self, column: f32) -> f32 {
        lerp(self.0.x_range(), column / LAST_COLUMN)
    }

    pub fn x(self, hz: f32) -> f32 {
        self.column_x(hz_column(hz))
    }

    pub fn hz(self, x: f32) -> f32 {
        column_hz((x - self.0.left()) / self.0.width() * LAST_COLUMN)
    }

    pub fn y(self, level_db: f32) -> f32 {
        self.0.bottom() - self.0.height() * height(level_db)
    }

    pub fn octave_width(self) -> f32 {
        self.x(200.0) - self.x(100.0)
    }

    pub fn paint_grid(self, painter: &Painter) {
        let stroke = Stroke::new(1.0, theme::WELL.lerp_to_gamma(theme::LINE, 0.5));
        for note in (24..=132).step_by(12) {
            let x = painter.round_to_pixel_center(self.x(note_hz(note as f32)));
            painter.vline(x, self.0.y_range(), stroke);
        }
        let step_db = if self.0.height() < 200.0 { 24 } else { 12 };
        // The legend has the top.
        let levels = (step_db..-BOTTOM_DB as usize).step_by(step_db);
        for level in levels.filter(|&level| self.y(-(level as f32)) > self.0.top() + 42.0) {
            let y = painter.round_to_pixel_center(self.y(-(level as f32)));
            painter.hline(self.0.x_range(), y, stroke);
            let at = pos2(self.0.left() + 6.0, y - 1.0);
            let style = theme::regular(9.5, theme::FAINT);
            style.anchored(painter, at, Align2::LEFT_BOTTOM, format!("−{level}"));
        }
    }

    /// Below the rectangle: a key for each semitone, and the name and frequency of each C.
    pub fn paint_ruler(self, painter: &Painter) {
        let top = self.0.bottom();
        for note in 15..=135 {
            let [left, right] = [-0.5, 0.5].map(|side| self.x(note_hz(note as f32 + side)));
            let fill = match is_black_key(note) {
                true => theme::PANEL,
                false if note % 12 == 0 => theme::FAINT,
                false => Color32::from_rgb(0x3d, 0x44, 0x54),
            };
            let key = Rect::from_x_y_ranges(left + 0.5..=right - 0.5, top + 1.0..=top + 7.0);
            painter.rect_filled(key, 0.0, fill);
        }
        for hz in (24..=120).step_by(12).map(|note| note_hz(note as f32)) {
            let at = pos2(self.x(hz), top + 16.5);
            let name = theme::strong(10.0, theme::DIM).centred(painter, at, note_text(hz));
            if self.octave_width() >= NARROWEST_OCTAVE_WITH_HZ {
                let beside = pos2(name.right() + 5.0, at.y);
                theme::regular(9.5, theme::FAINT).left(painter, beside, hz_text(hz));
            }
        }
    }
}
