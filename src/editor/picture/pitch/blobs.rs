//! Paints notes: each is a blob at its centre, as thick as it is loud.

use super::axes::Axes;
use crate::editor::note_names::signed;
use crate::editor::notes::{RollNote, Sheet};
use crate::editor::theme;
use egui::{Align2, Color32, Mesh, Painter, Rect, Shape, Stroke, pos2, vec2};
use sinebank_engine::notes::{Destination, Hearing};
use sinebank_engine::song::KeptNote;
use std::ops::Range;

/// The thickness is halved for each fall of so much.
const HALVING_DB: f32 = 12.0;
const ROUNDED_POINTS: f32 = 5.0;
const NARROWEST_POINTS: f32 = 6.0;

pub struct Blobs<'a> {
    pub painter: &'a Painter,
    pub axes: Axes,
    /// From a note's pitch to its row.
    pub shift: f32,
    /// The level of the thickest.
    pub top_db: f32,
}

impl Blobs<'_> {
    /// Where it can be grabbed.
    pub fn rect(&self, note: &RollNote) -> Rect {
        let (span, y) = (note.span(), self.axes.y(note.pitch() + self.shift));
        let [left, right] = [span.start, span.end].map(|it| self.axes.x(it));
        let size = vec2((right - left).max(NARROWEST_POINTS), 2.0 * self.reach());
        Rect::from_center_size(pos2(left.midpoint(right), y), size)
    }

    /// Half the greatest thickness.
    fn reach(&self) -> f32 {
        (0.62 * self.axes.points_per_semitone()).clamp(6.0, 20.0)
    }

    pub fn paint(&self, note: &RollNote, is_selected: bool, is_hovered: bool) {
        let colour = match note.edit.is_neutral() {
            _ if note.is_unmatched() => theme::DANGER,
            true => theme::NOTE,
            false => theme::EDITED,
        };
        let edge = match is_selected {
            true => Stroke::new(1.6, theme::TEXT),
            false => Stroke::new(
                1.0,
                colour.gamma_multiply(if is_hovered { 1.0 } else { 0.75 }),
            ),
        };
        let rect = self.rect(note);
        if !self.axes.plot.intersects(rect) {
            return;
        }
        if note.sung.is_empty() || note.is_unmatched() {
            let rect = rect
                .shrink2(vec2(0.0, 0.2 * rect.height()))
                .intersect(self.axes.plot.expand(8.0));
            self.painter
                .rect_filled(rect, 0.0, colour.gamma_multiply(0.12));
            let corners = [
                rect.left_top(),
                rect.right_top(),
                rect.right_bottom(),
                rect.left_bottom(),
                rect.left_top(),
            ];
            return self
                .painter
                .extend(Shape::dashed_line(&corners, edge, 4.0, 3.0));
        }
        let opacity = if is_selected || is_hovered { 0.6 } else { 0.42 };
        let fill = colour.gamma_multiply(if note.is_muted() { 0.0 } else { opacity });
        self.paint_shape(note, rect.center().y, fill, edge);
        if note.is_muted() {
            let across = rect.intersect(self.axes.plot.expand(8.0)).x_range();
            (self.painter).hline(across, rect.center().y, Stroke::new(1.0, colour));
        }
    }

    fn paint_shape(&self, note: &RollNote, y: f32, fill: Color32, edge: Stroke) {
        let span = note.span();
        let [left, right] = [span.start, span.end].map(|it| self.axes.x(it));
        let half_thickness = |seconds: f64| {
            let part = note.sung.iter().find(|it| it.span.end >= seconds);
            let level_db =
                (part.or(note.sung.last())).map_or(0.0, |it| smooth_level_db(it, seconds));
            let share = ((level_db + note.edit.gain_db - self.top_db) / HALVING_DB).exp2();
            let x = self.axes.x(seconds);
            let to_end = 1.0 - ((x - left).min(right - x) / ROUNDED_POINTS).clamp(0.1, 1.0);
            (
                x,
                (self.reach() * share.min(1.6)).max(2.5) * (1.0 - to_end * to_end).sqrt(),
            )
        };
        let columns = Vec::from_iter(self.axes.times(&span).map(half_thickness));
        let mut mesh = Mesh::default();
        for &(x, half) in &columns {
            let first = mesh.vertices.len() as u32;
            mesh.colored_vertex(pos2(x, y - half), fill);
            mesh.colored_vertex(pos2(x, y + half), fill);
            if first > 0 {
                mesh.add_triangle(first - 2, first - 1, first);
                mesh.add_triangle(first - 1, first, first + 1);
            }
        }
        self.painter.add(mesh);
        let top = columns.iter().map(|&(x, half)| pos2(x, y - half));
        let bottom = columns.iter().rev().map(|&(x, half)| pos2(x, y + half));
        (self.painter).add(Shape::closed_line(top.chain(bottom).collect(), edge));
    }

    /// What its edit does, on the side away from the sung line.
    pub fn paint_label(&self, note: &RollNote) {
        let (rect, moved) = (self.rect(note), note.pitch() - note.sung_pitch());
        let (text, colour) = match note.edit.to {
            _ if note.is_unmatched() => ("no match".to_owned(), theme::DANGER),
            Destination::Scale => return,
            Destination::Mute => ("muted".to_owned(), theme::EDITED),
            _ if moved.abs() < 0.995 => (
                format!("{} ct", signed((100.0 * moved).round() as i32)),
                theme::EDITED,
            ),
            _ => (format!("{moved:+.1}").replace('-', "−"), theme::EDITED),
        };
        if rect.width() >= 18.0 {
            let (at, anchor) = match moved < 0.0 {
                true => (rect.center_bottom(), Align2::CENTER_TOP),
                false => (rect.center_top(), Align2::CENTER_BOTTOM),
            };
            theme::strong(10.5, colour).anchored(self.painter, at, anchor, text);
        }
    }
}

fn smooth_level_db(note: &KeptNote, seconds: f64) -> f32 {
    let near = [-0.02, -0.01, 0.0, 0.01, 0.02].map(|it| note.point_at(seconds + it).level_db);
    near.iter().sum::<f32>() / near.len() as f32
}

/// Any number of notes as plain marks. Those that touch on a row are painted as one.
pub fn paint_marks(painter: &Painter, axes: &Axes, sheet: &Sheet, shift: f32) {
    let span = axes.span();
    let heard = sheet
        .heard_in(&span)
        .map(|it| (it.span.clone(), it.pitch + shift));
    paint_runs(painter, axes, theme::NOTE, heard);
    for (colour, is_unmatched) in [(theme::EDITED, false), (theme::DANGER, true)] {
        let edits = sheet.edits_in(&span).filter(|it| !it.is_neutral());
        let edits = edits.filter(|it| (it.hearing == Hearing::Missed) == is_unmatched);
        let marks = edits.map(|it| (it.start_seconds..it.end_seconds, it.note + shift));
        paint_runs(painter, axes, colour, marks);
    }
}

fn paint_runs(
    painter: &Painter,
    axes: &Axes,
    colour: Color32,
    notes: impl Iterator<Item = (Range<f64>, f32)>,
) {
    let height = axes.points_per_semitone().clamp(2.0, 8.0);
    let paint = |row: usize, run: Range<f64>| {
        let (left, y) = (axes.x(run.start), axes.y(row as f32));
        let across = left..=axes.x(run.end).max(left + 2.0);
        let rect = Rect::from_x_y_ranges(across, y - height / 2.0..=y + height / 2.0);
        painter.rect_filled(rect, 0.0, colour);
    };
    let touching_seconds = 2.0 / axes.points_per_second();
    let mut runs = [const { None::<Range<f64>> }; 128];
    for (span, pitch) in notes {
        let row = ((pitch + 0.5) as usize).min(runs.len() - 1);
        match &mut runs[row] {
            Some(run) if span.start < run.end + touching_seconds => run.end = run.end.max(span.end),
            run => run.replace(span).into_iter().for_each(|it| paint(row, it)),
        }
    }
    for (row, run) in runs.into_iter().enumerate() {
        run.into_iter().for_each(|it| paint(row, it));
    }
}
