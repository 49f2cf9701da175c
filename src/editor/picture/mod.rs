//! The live picture: the pitch, the spectrum, or the spectrum's last seconds in 3D.

mod axes;
mod pitch;
mod spectrogram;
mod spectrum;
mod surface;
mod traces;

pub use axes::hz_text;
pub use pitch::PitchHistory;
pub use spectrogram::Spectrogram;
pub use spectrum::bins_end_hz;
pub use traces::Traces;

use super::edits::Edits;
use super::state::View;
use super::theme;
use super::widgets::segments;
use egui::{Align2, Painter, Rect, Shape, Stroke, Ui, pos2, vec2};
use pitch::NoteRange;
use sinebank_engine::controls::{Control, MidiMode};
use surface::Camera;

const VIEWS: [View; 3] = [View::Pitch, View::Spectrum, View::Surface];
const SWITCH_WIDTH: f32 = 204.0;
const TUNER_HEIGHT: f32 = 48.0;

/// What the views draw.
pub struct PictureData<'a> {
    pub pitches: &'a PitchHistory,
    pub traces: &'a Traces,
    pub spectrogram: &'a Spectrogram,
}

/// Where each view is looking.
#[derive(Default)]
pub struct PictureViews {
    range: NoteRange,
    camera: Camera,
}

impl PictureViews {
    pub fn show(
        &mut self,
        ui: &Ui,
        edits: &mut Edits,
        data: PictureData,
        view: &mut View,
        area: Rect,
    ) {
        ui.painter().rect_filled(area, 0.0, theme::WELL);
        let switch = Rect::from_min_size(
            area.right_top() + vec2(-SWITCH_WIDTH - 6.0, 7.0),
            vec2(SWITCH_WIDTH, 26.0),
        );
        let (top, below) = area.split_top_bottom_at_y(area.top() + TUNER_HEIGHT);
        let caption =
            Rect::from_x_y_ranges(top.left() + theme::MARGIN..=switch.left(), top.y_range());
        match view {
            View::Pitch => pitch::show(ui, edits, data.pitches, &mut self.range, caption, below),
            View::Spectrum => spectrum::show(ui, edits, data.traces, area),
            View::Surface => surface::show(ui, &mut self.camera, data.spectrogram, area),
        }
        if *view != View::Pitch {
            legend(
                ui.painter(),
                Rect::from_min_max(caption.min, pos2(switch.left() - 12.0, top.top() + 40.0)),
                *view,
                edits,
            );
        }
        if edits.is_on(Control::BYPASS) {
            ui.painter()
                .rect_filled(area, 0.0, theme::WELL.gamma_multiply(0.7));
            ui.painter().text(
                area.center(),
                Align2::CENTER_CENTER,
                "Bypassed",
                theme::strong(15.0),
                theme::WARNING,
            );
        }
        let about = (
            "View",
            "The notes, the spectrum, or the output's last seconds in 3D",
        );
        if let Some(index) = segments(
            ui,
            switch,
            about,
            &["Pitch", "Spectrum", "Surface"],
            *view as usize,
        ) {
            *view = VIEWS[index];
        }
    }
}

/// As much of it as fits.
fn legend(painter: &Painter, area: Rect, view: View, edits: &Edits) {
    let mut at = area.left_center();
    let mut entry = |text: &str, colour, is_dashed| {
        if at.x + 17.0 + theme::text_width(painter, text, theme::regular(11.0)) > area.right() {
            at.x = area.right();
            return;
        }
        let sample = [at, at + vec2(12.0, 0.0)];
        match is_dashed {
            true => painter.extend(Shape::dashed_line(
                &sample,
                Stroke::new(1.2, colour),
                4.5,
                3.0,
            )),
            false => _ = painter.circle_filled(at + vec2(8.0, 0.0), 3.5, colour),
        }
        let text = painter.text(
            at + vec2(17.0, 0.0),
            Align2::LEFT_CENTER,
            text,
            theme::regular(11.0),
            theme::DIM,
        );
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
        _ if edits.controls().midi_mode() != MidiMode::Off => {
            entry("MIDI notes", theme::ACCENT, false)
        }
        [0] => entry("Output", theme::ACCENT, false),
        _ => {
            for &voice in &voices {
                let word = if voices.len() <= 5 { "Voice " } else { "" };
                entry(
                    &format!("{word}{}", voice + 1),
                    theme::voice_colour(voice),
                    false,
                );
            }
        }
    }
}
