//! The live picture: the pitch, the spectrum, or the spectrum's last seconds in 3D.

mod axes;
mod pitch;
mod spectrogram;
mod spectrum;
mod surface;
mod traces;

pub use axes::hz_text;

pub use pitch::Rows;
pub use spectrum::bins_end_hz;

use super::edits::Edits;
use super::notes::Notes;
use super::state::View;
use super::theme;
use super::widgets::segments;
use egui::{Painter, Rect, Shape, Stroke, Ui, pos2, vec2};
use pitch::{PitchHistory, PitchView};
use sinebank_engine::controls::Control;
use spectrogram::Spectrogram;
use surface::Camera;
use traces::Traces;

const VIEWS: [View; 3] = [View::Pitch, View::Spectrum, View::Surface];
const SWITCH_WIDTH: f32 = 204.0;
const TUNER_HEIGHT: f32 = 48.0;

/// What the views draw.
#[derive(Default)]
pub struct PictureData {
    pub pitches: PitchHistory,
    pub traces: Traces,
    pub spectrogram: Spectrogram,
}

/// Where each view is looking.
#[derive(Default)]
pub struct PictureViews {
    pub pitch: PitchView,
    camera: Camera,
}

impl PictureViews {
    pub fn show(
        &mut self,
        ui: &Ui,
        edits: &mut Edits,
        notes: &mut Notes,
        data: &PictureData,
        view: &mut View,
        area: Rect,
    ) {
        let painter = ui.painter();
        painter.rect_filled(area, 0.0, theme::WELL);
        let corner = area.right_top() + vec2(-SWITCH_WIDTH - 6.0, 7.0);
        let switch = Rect::from_min_size(corner, vec2(SWITCH_WIDTH, 26.0));
        let (top, below) = area.split_top_bottom_at_y(area.top() + TUNER_HEIGHT);
        let caption =
            Rect::from_x_y_ranges(top.left() + theme::MARGIN..=switch.left(), top.y_range());
        match view {
            View::Pitch => (self.pitch).show(ui, edits, notes, &data.pitches, (caption, below)),
            View::Spectrum => spectrum::show(ui, edits, &data.traces, area),
            View::Surface => surface::show(ui, &mut self.camera, &data.spectrogram, area),
        }
        if *view != View::Pitch {
            let room =
                Rect::from_min_max(caption.min, pos2(switch.left() - 12.0, top.top() + 40.0));
            legend(painter, room, *view, edits);
        }
        if edits.is_on(Control::BYPASS) {
            painter.rect_filled(area, 0.0, theme::WELL.gamma_multiply(0.7));
            theme::strong(15.0, theme::WARNING).centred(painter, area.center(), "Bypassed");
        }
        let help = "The notes, the spectrum, or the output's last seconds in 3D";
        let labels = ["Pitch", "Spectrum", "Surface"];
        if let Some(index) = segments(ui, switch, ("View", help), &labels, *view as usize) {
            *view = VIEWS[index];
        }
    }
}

/// As much of it as fits.
fn legend(painter: &Painter, area: Rect, view: View, edits: &Edits) {
    let (mut at, style) = (area.left_center(), theme::regular(11.0, theme::DIM));
    let mut entry = |text: &str, colour, is_dashed| {
        if at.x + 17.0 + style.width(painter, text) > area.right() {
            at.x = area.right();
            return;
        }
        let (sample, stroke) = ([at, at + vec2(12.0, 0.0)], Stroke::new(1.2, colour));
        match is_dashed {
            true => painter.extend(Shape::dashed_line(&sample, stroke, 4.5, 3.0)),
            false => _ = painter.circle_filled(at + vec2(8.0, 0.0), 3.5, colour),
        }
        let text = style.left(painter, at + vec2(17.0, 0.0), text);
        at = pos2(text.right() + 11.0, at.y);
    };
    if view == View::Spectrum {
        entry("Input", spectrum::INPUT_COLOUR, false);
        entry("Formants", spectrum::ENVELOPE_COLOUR, true);
    }
    let voices = Vec::from_iter(edits.voices_on());
    match voices[..] {
        // Beside the field, the nodes are the legend.
        [_, _, ..] if area.width() < 300.0 => {}
        _ if edits.is_midi() => entry("MIDI notes", theme::ACCENT, false),
        [0] => entry("Output", theme::ACCENT, false),
        _ => {
            for &voice in &voices {
                let word = if voices.len() <= 5 { "Voice " } else { "" };
                let text = format!("{word}{}", voice + 1);
                entry(&text, theme::voice_colour(voice), false);
            }
        }
    }
}
