//! The roll's rows and keys: their pitches, their names, and which of them are lit.

use super::axes::Axes;
use crate::editor::note_names::{NoteNames, is_black_key};
use crate::editor::{edits::Edits, theme};
use egui::{Painter, Rect};
use sinebank_engine::controls::Control;
use sinebank_engine::{PitchReading, VoicePitch, scale_notes};
use std::ops::RangeInclusive;

pub struct Rows {
    scale: [bool; 12],
    tonic: usize,
    names: NoteNames,
}

impl Rows {
    pub fn of(edits: &Edits) -> Self {
        let controls = edits.controls();
        Self {
            scale: scale_notes(controls),
            tonic: controls.choice(Control::KEY),
            names: NoteNames::of(controls),
        }
    }

    /// The pitch of the row that lies `steps` above the nearest one. A dragged note lands there.
    pub fn step(&self, pitch: f32, steps: i32) -> f32 {
        pitch.round() + steps as f32
    }

    /// Of the nearest row.
    pub fn name(&self, pitch: f32) -> String {
        self.names.name(pitch.round() as i32)
    }

    /// The scale's rows are lit, and the tonic's most. Without a scale, the white keys' are.
    pub fn paint(&self, painter: &Painter, axes: &Axes) {
        for note in shown_notes(axes) {
            let fill = match (self.has_scale(), self.is_in_scale(note)) {
                (true, true) if self.is_tonic(note) => {
                    theme::SIDE.lerp_to_gamma(theme::ACCENT, 0.13)
                }
                (true, true) => theme::PANEL.lerp_to_gamma(theme::ACCENT, 0.02),
                (false, _) if !is_black_key(note) => theme::SIDE,
                _ => continue,
            };
            let row = axes.row(note as f32, axes.plot.x_range());
            painter.rect_filled(row.with_min_y(row.top() + 1.0), 0.0, fill);
        }
    }

    /// A key is lit while it is held, and otherwise in the colour of a voice that is on it.
    pub fn paint_keys(&self, painter: &Painter, axes: &Axes, area: Rect, now: &PitchReading) {
        painter.rect_filled(area, 0.0, theme::WELL);
        for note in shown_notes(axes) {
            let row = axes.row(note as f32, area.left() + 1.0..=area.right());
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
            let is_home = self.is_in_scale(note) && self.is_tonic(note);
            let (fill, ink) = match (light, is_black_key(note)) {
                (Some(colour), _) => (colour, theme::WELL),
                (None, true) => (theme::SIDE, theme::FAINT),
                (None, false) => (theme::RAISED, theme::DIM),
            };
            let is_marked = is_home && light.is_none();
            let ink = if is_marked { theme::ACCENT } else { ink };
            painter.rect_filled(row.with_min_y(row.top() + 1.0), 0.0, fill);
            let (is_landmark, is_named) = match self.has_scale() {
                true => (is_home, self.is_in_scale(note)),
                false => (note % 12 == 0, !is_black_key(note)),
            };
            if (is_landmark || row.height() >= 11.0 && (is_named || light.is_some()))
                && area.shrink(5.0).y_range().contains(row.center().y)
            {
                theme::strong(10.0, ink).centred(painter, row.center(), self.name(note as f32));
            }
        }
    }

    fn has_scale(&self) -> bool {
        self.scale.contains(&true)
    }

    fn is_in_scale(&self, note: i32) -> bool {
        self.scale[note.rem_euclid(12) as usize]
    }

    fn is_tonic(&self, note: i32) -> bool {
        note.rem_euclid(12) as usize == self.tonic
    }
}

fn shown_notes(axes: &Axes) -> RangeInclusive<i32> {
    axes.pitches[0].floor() as i32..=axes.pitches[1].ceil() as i32
}
