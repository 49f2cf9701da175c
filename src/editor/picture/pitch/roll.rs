//! Paints the piano roll: notes as bars and pitches as lines.

use super::axes::Axes;
use super::history::{HISTORY_SECONDS, Readings, are_joined, chord_pitches, solo_pitch};
use crate::editor::picture::spectrum::INPUT_COLOUR;
use crate::editor::theme;
use egui::{Color32, Mesh, Painter, Rect, Stroke, pos2};
use sinebank_engine::{PitchReading, VOICE_SLOTS};

const POINTS_PER_SECOND: f32 = 130.0;
/// Shorter notes are the tracker's hesitations.
const SHORTEST_BAR_POINTS: f32 = 6.0;
const SHORTEST_LINE_STEPS: usize = 7;
const SUNG_COLOUR: Color32 = Color32::from_rgb(0xa9, 0xb2, 0xc4);

pub fn seconds_across(plot: Rect) -> f32 {
    (plot.width() / POINTS_PER_SECOND).min(HISTORY_SECONDS as f32)
}

pub struct Roll {
    pub painter: Painter,
    pub axes: Axes,
}

impl Roll {
    fn x(&self, age_seconds: f32) -> f32 {
        self.axes.plot.right()
            - self.axes.plot.width() * age_seconds / seconds_across(self.axes.plot)
    }

    /// A faint line for each second, which moves with the notes.
    pub fn paint_seconds(&self, now_seconds: f64) {
        let stroke = Stroke::new(1.0, theme::TEXT.gamma_multiply(0.035));
        for second in 0..HISTORY_SECONDS as u8 {
            let x = self.x(now_seconds.fract() as f32 + f32::from(second));
            self.painter.vline(x, self.axes.plot.y_range(), stroke);
        }
    }

    /// `envelope` is the input's level at each reading, 0 to 1.
    pub fn paint_pitches(&self, readings: &Readings, envelope: &[f32]) {
        let held = |reading: &PitchReading| {
            Vec::from_iter(reading.held_keys.iter().flatten().map(|&key| key.into()))
        };
        self.paint_bars(readings, theme::TEXT.gamma_multiply(0.14), 1.0, held);
        self.paint_bars(readings, INPUT_COLOUR.gamma_multiply(0.7), 0.4, chord_notes);
        for slot in 0..VOICE_SLOTS {
            let target = |reading: &PitchReading| {
                Vec::from_iter(reading.voices[slot].and_then(|voice| voice.target))
            };
            let colour = theme::voice_colour(slot).gamma_multiply(0.16);
            self.paint_bars(readings, colour, 0.8, target);
        }
        self.paint_body(readings, envelope);
        self.paint_line(readings, Stroke::new(2.2, SUNG_COLOUR), solo_pitch);
        for slot in (0..VOICE_SLOTS).rev() {
            let output = |reading: &PitchReading| reading.voices[slot].map(|voice| voice.output);
            let stroke = Stroke::new(2.0, theme::voice_colour(slot));
            self.paint_line(readings, stroke, output);
        }
    }

    /// A bar for each stretch in which `notes` gives the same note. It fills `share` of its row.
    fn paint_bars(
        &self,
        readings: &Readings,
        colour: Color32,
        share: f32,
        notes: impl Fn(&PitchReading) -> Vec<i32>,
    ) {
        let mut open: Vec<(i32, f32)> = Vec::new();
        let oldest_seconds = readings.last().map_or(0.0, |&(age_seconds, _)| age_seconds);
        let steps = readings.iter().map(|&(age, reading)| (age, notes(reading)));
        for (age_seconds, notes) in steps.chain([(oldest_seconds, Vec::new())]) {
            let x = self.x(age_seconds);
            for (note, right) in open.extract_if(.., |(note, _)| !notes.contains(note)) {
                if right - x >= SHORTEST_BAR_POINTS {
                    let row = self.axes.row(note as f32, x..=right);
                    let bar = row.shrink2(egui::vec2(0.0, row.height() * (1.0 - share) / 2.0));
                    self.painter.rect_filled(bar, 3.0, colour);
                }
            }
            for note in notes {
                if open.iter().all(|&(other, _)| other != note) {
                    open.push((note, x));
                }
            }
        }
    }

    /// The sung line's body, which is as thick as the note is loud.
    fn paint_body(&self, readings: &Readings, envelope: &[f32]) {
        let reach = (0.9 * self.axes.row(0.0, 0.0..=0.0).height()).clamp(8.0, 30.0);
        let (mut mesh, mut last_pitch) = (Mesh::default(), None);
        for (&(age_seconds, reading), level) in readings.iter().zip(envelope) {
            let before = std::mem::replace(&mut last_pitch, solo_pitch(reading));
            let Some(pitch) = last_pitch else { continue };
            let first = mesh.vertices.len() as u32;
            // The outermost pair is clear, since a mesh has no smoothing of its own.
            let half = reach * level;
            for (offset, opacity) in [
                (-half - 1.0, 0.0),
                (-half, 0.2),
                (0.0, 0.42),
                (half, 0.2),
                (half + 1.0, 0.0),
            ] {
                let at = pos2(self.x(age_seconds), self.axes.y(pitch) + offset);
                mesh.colored_vertex(at, INPUT_COLOUR.gamma_multiply(opacity));
            }
            if are_joined(before, last_pitch) {
                for corner in first..first + 4 {
                    mesh.add_triangle(corner - 5, corner - 4, corner);
                    mesh.add_triangle(corner - 4, corner, corner + 1);
                }
            }
        }
        self.painter.add(mesh);
    }

    fn paint_line(
        &self,
        readings: &Readings,
        stroke: Stroke,
        pitch: impl Fn(&PitchReading) -> Option<f32>,
    ) {
        let runs = readings.chunk_by(|one, next| are_joined(pitch(one.1), pitch(next.1)));
        for run in runs.filter(|run| run.len() >= SHORTEST_LINE_STEPS) {
            let point = |&(age, reading): &(f32, &PitchReading)| {
                Some(pos2(self.x(age), self.axes.y(pitch(reading)?)))
            };
            let points = run.iter().filter_map(point).collect();
            self.painter.line(points, stroke);
        }
    }
}

fn chord_notes(reading: &PitchReading) -> Vec<i32> {
    let pitches = chord_pitches(reading);
    pitches.map(|pitch| pitch.round() as i32).collect()
}
