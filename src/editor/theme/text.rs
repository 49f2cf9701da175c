//! Lines of text. Whatever paints one returns its rectangle.

use egui::text::{LayoutJob, TextFormat, TextWrapping};
use egui::{Align2, Color32, FontFamily, FontId, Painter, Pos2, Rect, RichText};

pub struct TextStyle(pub TextFormat);

pub fn regular(size: f32, colour: Color32) -> TextStyle {
    TextStyle(TextFormat::simple(FontId::proportional(size), colour))
}

pub fn strong(size: f32, colour: Color32) -> TextStyle {
    let font = FontId::new(size, strong_family());
    TextStyle(TextFormat::simple(font, colour))
}

pub fn monospace(size: f32, colour: Color32) -> TextStyle {
    TextStyle(TextFormat::simple(FontId::monospace(size), colour))
}

pub(super) fn strong_family() -> FontFamily {
    FontFamily::Name("strong".into())
}

/// A group's title, in spaced capitals.
pub fn heading(painter: &Painter, at: Pos2, anchor: Align2, title: &str) -> Rect {
    let mut style = strong(10.0, super::FAINT);
    style.0.extra_letter_spacing = 1.2;
    style.anchored(painter, at, anchor, title.to_uppercase())
}

impl TextStyle {
    pub fn job(&self, text: impl ToString) -> LayoutJob {
        LayoutJob::simple_format(text.to_string(), self.0.clone())
    }

    /// For egui's own widgets.
    pub fn rich(self, text: impl Into<String>) -> RichText {
        RichText::new(text).font(self.0.font_id).color(self.0.color)
    }

    pub fn width(&self, painter: &Painter, text: &str) -> f32 {
        painter.layout_job(self.job(text)).size().x
    }

    pub fn anchored(
        &self,
        painter: &Painter,
        at: Pos2,
        anchor: Align2,
        text: impl ToString,
    ) -> Rect {
        let galley = painter.layout_job(self.job(text));
        let rect = anchor.anchor_size(at, galley.size());
        painter.galley(rect.min, galley, self.0.color);
        rect
    }

    pub fn left(&self, painter: &Painter, at: Pos2, text: impl ToString) -> Rect {
        self.anchored(painter, at, Align2::LEFT_CENTER, text)
    }

    pub fn centred(&self, painter: &Painter, at: Pos2, text: impl ToString) -> Rect {
        self.anchored(painter, at, Align2::CENTER_CENTER, text)
    }

    pub fn left_in(&self, painter: &Painter, room: Rect, text: &str) -> Rect {
        self.fitted(painter, room, Align2::LEFT_CENTER, text)
    }

    pub fn centred_in(&self, painter: &Painter, room: Rect, text: &str) -> Rect {
        self.fitted(painter, room, Align2::CENTER_CENTER, text)
    }

    /// It ends in an ellipsis if it is wider than `room`.
    fn fitted(&self, painter: &Painter, room: Rect, anchor: Align2, text: &str) -> Rect {
        let mut job = self.job(text);
        job.wrap = TextWrapping::truncate_at_width(room.width());
        job.break_on_newline = false;
        let galley = painter.layout_job(job);
        let rect = anchor.align_size_within_rect(galley.size(), room);
        painter.galley(rect.min, galley, self.0.color);
        rect
    }
}
