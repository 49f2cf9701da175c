//! The roll's rows and keys: their pitches, their names, and which of them are lit. There is a row
//! for each semitone, or for each note of a Scala tuning.

use super::axes::Axes;
use crate::editor::chord_names::chord_name;
use crate::editor::note_names::{NoteNames, is_black_key, signed};
use crate::editor::widgets::describe_reading;
use crate::editor::{edits::Edits, theme};
use egui::{Align2, Color32, Painter, Rangef, Rect, Ui, pos2, vec2};
use sinebank_engine::controls::Follow;
use sinebank_engine::{Gamut, KeySet, PitchReading, Scale, VoicePitch};

/// Of more rows than this, only some are painted.
const MOST_ROWS: usize = 600;
const CHORD_LIGHT: f32 = 0.2;

pub struct Rows {
    gamut: Gamut,
    scale: Option<Scale>,
    names: NoteNames,
    /// What `follow` goes by, as keys and as notes.
    chord_keys: KeySet,
    chord: Option<Scale>,
}

impl Rows {
    pub fn of(edits: &Edits) -> Self {
        Self {
            gamut: edits.gamut(),
            scale: edits.scale(),
            names: NoteNames::of(edits.controls()),
            chord_keys: KeySet::default(),
            chord: None,
        }
    }

    /// With the chord that is being followed.
    pub fn at(edits: &Edits, now: &PitchReading) -> Self {
        let (mut rows, follow) = (Self::of(edits), edits.follow());
        if follow != Follow::Off {
            (rows.chord_keys, rows.chord) =
                (now.followed_keys, now.followed_keys.scale(rows.gamut));
        }
        if follow == Follow::Scale {
            rows.scale = rows.chord.or(rows.scale);
        }
        rows
    }

    /// The pitch of the row that lies `steps` above the nearest one. A dragged note lands there.
    pub fn step(&self, pitch: f32, steps: i32) -> f32 {
        self.gamut.pitch(self.nearest(pitch) + steps)
    }

    /// Of the semitone that is nearest to the nearest row.
    pub fn plain_name(&self, pitch: f32) -> String {
        self.names.name(semitone_of(self.step(pitch, 0)))
    }

    /// Of the nearest row: `E4`, or `E4−14` if it lies so many cents from that.
    pub fn name(&self, pitch: f32) -> String {
        let row = self.step(pitch, 0);
        match (100.0 * (row - semitone_of(row) as f32)).round() as i32 {
            0 => self.plain_name(row),
            cents => self.plain_name(row) + &signed(cents),
        }
    }

    /// The scale's rows are lit, and the chord's most, or else the tonic's. Without a scale, the
    /// white keys' are.
    pub fn paint(&self, painter: &Painter, axes: &Axes) {
        for note in self.shown_notes(axes) {
            let fill = match self.scale.map(|scale| scale.contains(note)) {
                _ if self.is_in_chord(note) => {
                    theme::SIDE.lerp_to_gamma(theme::ACCENT, CHORD_LIGHT)
                }
                Some(true) if self.is_tonic(note) && self.chord.is_none() => {
                    theme::SIDE.lerp_to_gamma(theme::ACCENT, 0.13)
                }
                Some(true) => theme::PANEL.lerp_to_gamma(theme::ACCENT, 0.02),
                None if !is_black_key(note) => theme::SIDE,
                _ => continue,
            };
            paint_row(painter, self.row(axes, note, axes.plot.x_range()), fill);
        }
    }

    /// A key is lit while it is held, and otherwise in the colour of a voice that is on it.
    pub fn paint_keys(&self, painter: &Painter, axes: &Axes, area: Rect, now: &PitchReading) {
        painter.rect_filled(area, 0.0, theme::WELL);
        let held = (now.held_keys).map(|key| self.gamut.note_of_key(key?));
        // In absolute mode a target is counted in semitones.
        let note_of = |voice: VoicePitch| {
            (voice.target.filter(|_| !self.gamut.has_table())).unwrap_or(self.nearest(voice.output))
        };
        let sung = now.voices.map(|voice| voice.map(note_of));
        // Painted last, since a name can be taller than its key.
        let mut names = Vec::new();
        for note in self.shown_notes(axes) {
            let row = self.row(axes, note, (area.left() + 1.0..=area.right()).into());
            let voice = sung.iter().position(|&it| it == Some(note));
            let is_held = self.chord.is_none() && held.contains(&Some(note));
            let light = (is_held.then_some(theme::TEXT)).or(voice.map(theme::voice_colour));
            let pitch = self.gamut.pitch(note);
            let is_black = is_black_key(semitone_of(pitch));
            let is_in_scale = self.scale.map(|scale| scale.contains(note));
            let is_home = is_in_scale == Some(true) && self.is_tonic(note);
            let (fill, ink) = match (light, is_black) {
                (Some(colour), _) => (colour, theme::WELL),
                (None, true) => (theme::SIDE, theme::FAINT),
                (None, false) => (theme::RAISED, theme::DIM),
            };
            let is_marked = self.chord.map_or(is_home, |chord| chord.contains(note));
            let ink = if is_marked && light.is_none() {
                theme::ACCENT
            } else {
                ink
            };
            paint_row(painter, row, fill);
            let is_landmark = is_in_scale.map_or(note % 12 == 0, |_| is_home);
            let is_named = is_in_scale.unwrap_or(!is_black) || is_marked || light.is_some();
            let y = axes.y(pitch);
            if (is_landmark || row.height() >= 11.0 && is_named)
                && area.shrink(5.0).y_range().contains(y)
            {
                names.push((pos2(row.center().x, y), ink, self.name(pitch)));
            }
        }
        for (at, ink, name) in names {
            theme::strong(10.0, ink).centred(painter, at, name);
        }
    }

    /// In the top left corner of `plot`.
    pub fn show_chord_name(&self, ui: &Ui, plot: Rect) {
        let pitches = (self.chord_keys.iter()).filter_map(|key| self.gamut.key_pitch(key));
        let Some(name) = chord_name(&Vec::from_iter(pitches.map(semitone_of)), self.names) else {
            return;
        };
        let (painter, style) = (ui.painter_at(plot), theme::strong(18.0, theme::ACCENT));
        let size = vec2(style.width(&painter, &name).ceil() + 20.0, 30.0);
        let rect = Align2::LEFT_TOP.anchor_size(plot.min + vec2(10.0, 10.0), size);
        painter.rect_filled(rect, theme::RADIUS, theme::RAISED);
        style.centred(&painter, rect.center(), &name);
        describe_reading(ui, rect, "Followed chord", &name);
    }

    fn nearest(&self, pitch: f32) -> i32 {
        let below = self.gamut.floor(pitch);
        below + i32::from(pitch >= self.top_of(below))
    }

    /// Midway to the next.
    fn top_of(&self, note: i32) -> f32 {
        self.gamut.pitch(note).midpoint(self.gamut.pitch(note + 1))
    }

    /// No taller than a semitone.
    fn row(&self, axes: &Axes, note: i32, across: Rangef) -> Rect {
        let share = axes.y(self.top_of(note))..=axes.y(self.top_of(note - 1));
        (axes.row(self.gamut.pitch(note), across)).intersect(Rect::from_x_y_ranges(across, share))
    }

    fn shown_notes(&self, axes: &Axes) -> impl Iterator<Item = i32> {
        let [lowest, highest] = axes.pitches.map(|pitch| self.gamut.floor(pitch));
        let notes = lowest..highest + 2;
        notes.clone().step_by(notes.len() / MOST_ROWS + 1)
    }

    fn is_in_chord(&self, note: i32) -> bool {
        self.chord.is_some_and(|chord| chord.contains(note))
    }

    fn is_tonic(&self, note: i32) -> bool {
        self.gamut.degree(note) == 0
    }
}

/// With a line above it, if it has room for one.
fn paint_row(painter: &Painter, row: Rect, fill: Color32) {
    let gap = (row.height() / 4.0).min(1.0);
    painter.rect_filled(row.with_min_y(row.top() + gap), 0.0, fill);
}

/// A quarter tone counts as sharp.
fn semitone_of(pitch: f32) -> i32 {
    (pitch - 0.005).round() as i32
}
