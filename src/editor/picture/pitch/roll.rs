//! Paints the piano roll: rows, keys, notes as bars and pitches as lines.

use super::history::{HISTORY_SECONDS, Readings, are_joined, chord_pitches, solo_pitch};
use crate::editor::note_names::{NoteNames, is_black_key};
use crate::editor::picture::spectrum::INPUT_COLOUR;
use crate::editor::theme;
use egui::{Color32, Mesh, Painter, Rect, Stroke, pos2, remap};
use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::{PitchReading, VOICE_SLOTS, VoicePitch, scale_notes};
use std::ops::RangeInclusive;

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
    pub plot: Rect,
    /// The note numbers at the bottom and the top.
    pub notes: [f32; 2],
}

impl Roll {
    fn x(&self, age_seconds: f32) -> f32 {
        self.plot.right() - self.plot.width() * age_seconds / seconds_across(self.plot)
    }

    fn y(&self, pitch: f32) -> f32 {
        let [lowest, highest] = self.notes;
        remap(
            pitch,
            lowest..=highest,
            self.plot.bottom()..=self.plot.top(),
        )
    }

    fn row(&self, note: i32, across: impl Into<egui::Rangef>) -> Rect {
        let [top, bottom] = [0.5, -0.5].map(|edge| self.y(note as f32 + edge));
        Rect::from_x_y_ranges(across, top..=bottom)
    }

    fn shown_notes(&self) -> RangeInclusive<i32> {
        self.notes[0].floor() as i32..=self.notes[1].ceil() as i32
    }

    /// The scale's rows are lit, and the tonic's most. Without a scale, the white keys' are.
    pub fn paint_rows(&self, controls: &Controls) {
        let scale = scale_notes(controls);
        for note in self.shown_notes() {
            let fill = match (scale.contains(&true), scale[note.rem_euclid(12) as usize]) {
                (true, true) if is_tonic(note, controls) => {
                    theme::SIDE.lerp_to_gamma(theme::ACCENT, 0.13)
                }
                (true, true) => theme::PANEL.lerp_to_gamma(theme::ACCENT, 0.02),
                (false, _) if !is_black_key(note) => theme::SIDE,
                _ => continue,
            };
            let row = self.row(note, self.plot.x_range());
            self.painter
                .rect_filled(row.with_min_y(row.top() + 1.0), 0.0, fill);
        }
    }

    /// A faint line for each second, which moves with the notes.
    pub fn paint_seconds(&self, now_seconds: f64) {
        let stroke = Stroke::new(1.0, theme::TEXT.gamma_multiply(0.035));
        for second in 0..HISTORY_SECONDS as u8 {
            let x = self.x(now_seconds.fract() as f32 + f32::from(second));
            self.painter.vline(x, self.plot.y_range(), stroke);
        }
    }

    /// A key is lit while it is held, and otherwise in the colour of a voice that is on it.
    pub fn paint_keys(
        &self,
        area: Rect,
        controls: &Controls,
        names: NoteNames,
        now: &PitchReading,
    ) {
        self.painter.rect_filled(area, 0.0, theme::WELL);
        let scale = scale_notes(controls);
        let has_scale = scale.contains(&true);
        for note in self.shown_notes() {
            let row = self.row(note, area.left() + 1.0..=area.right());
            let is_held = (now.held_keys.iter().flatten()).any(|&key| i32::from(key) == note);
            let is_on_note =
                |voice: VoicePitch| voice.target.unwrap_or(voice.output.round() as i32) == note;
            let voice = now
                .voices
                .iter()
                .position(|voice| voice.is_some_and(is_on_note));
            let light = is_held
                .then_some(theme::TEXT)
                .or(voice.map(theme::voice_colour));
            let is_in_scale = scale[note.rem_euclid(12) as usize];
            let is_home = is_in_scale && is_tonic(note, controls);
            let (fill, ink) = match (light, is_black_key(note)) {
                (Some(colour), _) => (colour, theme::WELL),
                (None, true) => (theme::SIDE, theme::FAINT),
                (None, false) => (theme::RAISED, theme::DIM),
            };
            let is_marked = is_home && light.is_none();
            let ink = if is_marked { theme::ACCENT } else { ink };
            self.painter
                .rect_filled(row.with_min_y(row.top() + 1.0), 0.0, fill);
            let (is_landmark, is_named) = match has_scale {
                true => (is_home, is_in_scale),
                false => (note % 12 == 0, !is_black_key(note)),
            };
            if (is_landmark || row.height() >= 11.0 && (is_named || light.is_some()))
                && area.shrink(5.0).y_range().contains(row.center().y)
            {
                theme::strong(10.0, ink).centred(&self.painter, row.center(), names.name(note));
            }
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
                    let row = self.row(note, x..=right);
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
        let reach = (0.9 * self.row(0, 0.0..=0.0).height()).clamp(8.0, 30.0);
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
                let at = pos2(self.x(age_seconds), self.y(pitch) + offset);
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
                Some(pos2(self.x(age), self.y(pitch(reading)?)))
            };
            let points = run.iter().filter_map(point).collect();
            self.painter.line(points, stroke);
        }
    }
}

fn is_tonic(note: i32, controls: &Controls) -> bool {
    note.rem_euclid(12) as usize == controls.choice(Control::KEY)
}

fn chord_notes(reading: &PitchReading) -> Vec<i32> {
    let pitches = chord_pitches(reading);
    pitches.map(|pitch| pitch.round() as i32).collect()
}
