//! A text area for a kernel's source, with colours, line numbers and the place of a mistake.

use crate::editor::theme;
use crate::editor::widgets::scroll_area;
use egui::text::{CCursor, LayoutJob, TextFormat};
use egui::{Align2, Color32, Frame, Id, Margin, Rect, Stroke, TextBuffer, TextEdit, Ui, pos2};
use sinebank_engine::kernels::{SourceError, TokenKind, tokens};

const FONT_SIZE: f32 = 12.0;
const LINE_HEIGHT: f32 = 18.0;
const MARGIN: Margin = Margin {
    left: 42,
    right: 12,
    top: 10,
    bottom: 10,
};
/// A little past what a kernel may have, so that the checker can say so.
const LONGEST_TEXT: usize = 70_000;

/// Returns whether the text was changed.
pub fn show(ui: &mut Ui, text: &mut String, mistake: Option<&SourceError>, area: Rect) -> bool {
    scroll_area(ui, area, "code", |ui| {
        ui.shrink_clip_rect(area);
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            let mut job = highlighted(text.as_str());
            job.wrap.max_width = width;
            ui.painter().layout_job(job)
        };
        let output = TextEdit::multiline(text)
            .id(Id::unique("kernel source"))
            .code_editor()
            .char_limit(LONGEST_TEXT)
            .frame(Frame::NONE.inner_margin(MARGIN))
            .desired_width(f32::INFINITY)
            .min_size(area.size() - egui::vec2(8.0, 8.0))
            .layouter(&mut layouter)
            .show(ui);

        let (painter, origin) = (ui.painter(), output.galley_pos);
        let (mut line, mut is_line_ended) = (0, true);
        for row in &output.galley.rows {
            let is_first_row = std::mem::replace(&mut is_line_ended, row.ends_with_newline);
            line += usize::from(is_first_row);
            let row = row.rect().translate(origin.to_vec2());
            let is_wrong = mistake.is_some_and(|mistake| mistake.line == line);
            let faint = theme::FAINT.gamma_multiply(0.6);
            let colour = if is_wrong { theme::DANGER } else { faint };
            if is_wrong {
                let band = Rect::from_x_y_ranges(area.x_range(), row.y_range());
                painter.rect_filled(band, 0.0, colour.gamma_multiply(0.12));
            }
            if is_first_row && area.y_range().intersects(row.y_range()) {
                let at = pos2(origin.x - 14.0, row.top());
                theme::monospace(FONT_SIZE, colour).anchored(painter, at, Align2::RIGHT_TOP, line);
            }
        }
        if let Some(span) = mistake.map(|mistake| &mistake.span) {
            let [from, to] = [span.start, span.end].map(|byte| {
                let characters = text.char_indices().take_while(|&(at, _)| at < byte).count();
                let cursor = output.galley.pos_from_cursor(CCursor::new(characters));
                cursor.translate(origin.to_vec2())
            });
            let across = from.left()..=to.left().max(from.left() + 7.0);
            painter.hline(across, from.bottom() - 1.0, Stroke::new(1.5, theme::DANGER));
        }
        let response = output.response.response;
        response.accessible_name("Kernel source").changed()
    })
}

fn highlighted(source: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    let format = |colour| TextFormat {
        line_height: Some(LINE_HEIGHT),
        ..theme::monospace(FONT_SIZE, colour).0
    };
    // An empty text needs a section too, for the cursor's height.
    job.append("", 0.0, format(theme::TEXT));
    for token in tokens(source) {
        job.append(&source[token.span], 0.0, format(colour(token.kind)));
    }
    job
}

fn colour(kind: TokenKind) -> Color32 {
    match kind {
        TokenKind::Comment => theme::FAINT,
        TokenKind::Field => theme::ACCENT,
        TokenKind::Number => theme::WARNING,
        TokenKind::Keyword => theme::voice_colour(2),
        TokenKind::Type => theme::voice_colour(3),
        TokenKind::BuiltIn => theme::voice_colour(4),
        TokenKind::Symbol => theme::DIM,
        TokenKind::Name | TokenKind::Space => theme::TEXT,
        TokenKind::Invalid => theme::DANGER,
    }
}
