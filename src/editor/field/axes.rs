//! Where a voice stands in the field: pitch or degree upwards, and pan or delay across.

use crate::editor::{edits::Edits, note_names::signed, theme};
use egui::{Align2, Painter, Pos2, Rect, Stroke, lerp, pos2};
use sinebank_engine::controls::{Control, Controls, VOICE_COUNT, VoiceControl};

#[derive(Clone, Copy)]
pub struct FieldAxes {
    pub rect: Rect,
    /// `Pitch` or `Degree`.
    pub up: VoiceControl,
    /// `Pan` or `Delay`.
    pub across: VoiceControl,
    /// Octaves above and below the middle.
    pub octaves: f32,
    pub scale_size: Option<usize>,
    is_synced: bool,
}

impl FieldAxes {
    pub fn new(rect: Rect, up: VoiceControl, across: VoiceControl, edits: &Edits) -> Self {
        let controls = edits.controls();
        let axes = Self {
            rect,
            up,
            across,
            octaves: 1.0,
            scale_size: edits.scale_size(),
            is_synced: controls.is_on(Control::SYNC),
        };
        let voices = (0..VOICE_COUNT)
            .filter(|&voice| controls.is_on(Control::voice(voice, VoiceControl::On)));
        let farthest = voices
            .map(|voice| axes.octaves_up(controls, voice).abs())
            .fold(1.0, f32::max);
        Self {
            octaves: farthest.ceil(),
            ..axes
        }
    }

    fn degrees_per_octave(self) -> f32 {
        self.scale_size.unwrap_or(7) as f32
    }

    fn steps_per_octave(self) -> f32 {
        match self.up {
            VoiceControl::Degree => self.degrees_per_octave(),
            _ => 12.0,
        }
    }

    /// Pitch and degree add up, whichever of them is dragged.
    fn octaves_up(self, controls: &Controls, voice: usize) -> f32 {
        let get = |control| controls.get(Control::voice(voice, control));
        get(VoiceControl::Pitch) / 12.0 + get(VoiceControl::Degree) / self.degrees_per_octave()
    }

    /// The nearest whole number of semitones or degrees.
    pub fn steps_up(self, controls: &Controls, voice: usize) -> f32 {
        (self.octaves_up(controls, voice) * self.steps_per_octave()).round()
    }

    pub fn octave_height(self) -> f32 {
        self.rect.height() / (2.0 * self.octaves)
    }

    pub fn step_height(self) -> f32 {
        self.octave_height() / self.steps_per_octave()
    }

    pub fn x(self, value: f32) -> f32 {
        let share = Control::voice(0, self.across).spec().normalise(value);
        lerp(self.rect.x_range(), share)
    }

    pub fn position(self, controls: &Controls, voice: usize) -> Pos2 {
        let y = self.rect.center().y - self.octave_height() * self.octaves_up(controls, voice);
        let x = self.x(controls.get(Control::voice(voice, self.across)));
        self.rect.clamp(pos2(x, y))
    }

    /// The values of `up` and `across` at a place.
    pub fn values_at(self, at: Pos2) -> [f32; 2] {
        let share = ((at.x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0);
        let across = Control::voice(0, self.across).spec().denormalise(share);
        let up = (self.rect.center().y - at.y) / self.step_height();
        [up.round(), across.round()]
    }

    pub fn paint(self, painter: &Painter, area: Rect) {
        let line = |strength| Stroke::new(1.0, theme::WELL.lerp_to_gamma(theme::HOVERED, strength));

        let per_octave = self.steps_per_octave() as i32;
        let most = self.octaves as i32 * per_octave;
        for step in -most..=most {
            let y = painter
                .round_to_pixel_center(self.rect.center().y - step as f32 * self.step_height());
            let is_octave = step % per_octave == 0;
            if is_octave || self.step_height() >= 6.0 {
                let strength = match step {
                    0 => 1.0,
                    _ if is_octave => 0.8,
                    _ => 0.3,
                };
                painter.hline(area.left() + 32.0..=area.right(), y, line(strength));
            }
            if is_octave || self.step_height() >= 12.0 {
                let faint = theme::FAINT.gamma_multiply(0.7);
                let style = theme::regular(9.5, if is_octave { theme::DIM } else { faint });
                let at = pos2(area.left() + 26.0, y);
                style.anchored(painter, at, Align2::RIGHT_CENTER, signed(step));
            }
        }
        let marks: &[(f32, &str)] = match self.across {
            VoiceControl::Pan => &[(-100.0, "Left"), (0.0, "Centre"), (100.0, "Right")],
            _ if self.is_synced => &[
                (0.0, "0"),
                (125.0, "1/16"),
                (250.0, "1/8"),
                (500.0, "1/4"),
                (1000.0, "1/2"),
                (2000.0, "1/1"),
            ],
            _ => &[
                (0.0, "0"),
                (30.0, "30 ms"),
                (125.0, "125"),
                (500.0, "500"),
                (1000.0, "1 s"),
                (2000.0, "2 s"),
            ],
        };
        for &(value, text) in marks {
            let x = painter.round_to_pixel_center(self.x(value));
            painter.vline(x, self.rect.y_range(), line(0.6));
            let at = pos2(x, area.bottom() - 4.0);
            theme::regular(9.5, theme::FAINT).anchored(painter, at, Align2::CENTER_BOTTOM, text);
        }
    }
}
