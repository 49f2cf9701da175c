//! How a voice looks in the field: a disc that grows with its level, in a cloud of its copies.

use super::axes::FieldAxes;
use crate::editor::theme;
use crate::editor::widgets::reading;
use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Stroke, Vec2, pos2, vec2};
use sinebank_engine::controls::{Control, Controls, VoiceControl};

const MOST_DOTS: usize = 300;
/// Turning by the golden angle from dot to dot fills a disc evenly.
const GOLDEN_ANGLE: f32 = 2.399_963;

pub fn radius(controls: &Controls, voice: usize) -> f32 {
    let level_db = controls.get(Control::voice(voice, VoiceControl::Gain));
    7.0 + 9.0 * (level_db / 12.0).exp2()
}

/// A sketch of where the copies lie, not of each one's own place.
pub fn paint_cloud(painter: &Painter, axes: FieldAxes, controls: &Controls, voice: usize) {
    let copies = controls.get(Control::SWARM) as usize;
    if copies < 2 {
        return;
    }
    let (centre, dots) = (axes.position(controls, voice), copies.min(MOST_DOTS));
    let place = controls.get(Control::voice(voice, axes.across));
    let (from, to) = match axes.across {
        VoiceControl::Pan => {
            let reach = controls.fraction(Control::SWARM_WIDTH) * (100.0 - place.abs());
            (place - reach, place + reach)
        }
        _ => (place, place + controls.get(Control::SWARM_TIME)),
    };
    // A few cents would be less than a pixel, so the cloud has a least size.
    let rim = radius(controls, voice) + 6.0;
    let height = (axes.octave_height() * controls.get(Control::SWARM_DETUNE) / 1200.0).hypot(rim);
    let colour =
        theme::voice_colour(voice).gamma_multiply((2.2 / (dots as f32).powf(0.3)).min(0.8));
    let across = axes.x(from).min(centre.x - rim)..=axes.x(to).max(centre.x + rim);
    let bounds = Rect::from_x_y_ranges(across.clone(), centre.y - height..=centre.y + height);
    let density = 0.1 + 0.025 * (copies as f32).log2();
    let haze = theme::voice_colour(voice).gamma_multiply(density);
    paint_haze(painter, centre, bounds.expand(12.0), haze);
    for dot in 0..dots {
        let offset = Vec2::angled(GOLDEN_ANGLE * dot as f32 + voice as f32)
            * ((dot as f32 + 0.5) / dots as f32).sqrt();
        let x = egui::lerp(across.clone(), 0.5 + offset.x / 2.0);
        let at = pos2(x, centre.y + height * offset.y);
        painter.circle_filled(at, if dots > 64 { 1.4 } else { 2.0 }, colour);
    }
}

/// An ellipse that fades outwards from `centre`.
fn paint_haze(painter: &Painter, centre: Pos2, bounds: Rect, colour: Color32) {
    const CORNERS: u32 = 48;
    let mut mesh = Mesh::default();
    mesh.colored_vertex(centre, colour);
    for corner in 0..CORNERS {
        let outwards = Vec2::angled(corner as f32 / CORNERS as f32 * std::f32::consts::TAU);
        let at = bounds.center() + outwards * bounds.size() / 2.0;
        mesh.colored_vertex(at, Color32::TRANSPARENT);
        mesh.add_triangle(0, 1 + corner, 1 + (corner + 1) % CORNERS);
    }
    painter.add(mesh);
}

/// `glow` is the voice's meter, 0 to 1.
pub fn paint(
    painter: &Painter,
    axes: FieldAxes,
    controls: &Controls,
    voice: usize,
    glow: f32,
    is_chosen: bool,
) {
    let centre = axes.position(controls, voice);
    let (colour, radius) = (theme::voice_colour(voice), radius(controls, voice));
    painter.circle_filled(centre, radius + 12.0 * glow, colour.gamma_multiply(0.18));
    painter.circle(centre, radius, colour, Stroke::new(1.5, theme::WELL));
    if is_chosen {
        painter.circle_stroke(centre, radius + 3.0, Stroke::new(1.5, theme::TEXT));
    }
    theme::strong(11.0, theme::WELL).centred(painter, centre, voice + 1);
    let (side, anchor) = match centre.x > painter.clip_rect().right() - 90.0 {
        true => (-1.0, Align2::RIGHT_CENTER),
        false => (1.0, Align2::LEFT_CENTER),
    };
    let at = centre + vec2(side * (radius + 8.0), 0.0);
    let text = painter.layout_job(theme::strong(11.0, colour).job(interval(axes, controls, voice)));
    if !text.text().is_empty() {
        let rect = anchor.anchor_size(at, text.size());
        let backing = theme::WELL.gamma_multiply(0.85);
        painter.rect_filled(rect.expand2(vec2(3.0, 1.0)), 3.0, backing);
        painter.galley(rect.min, text, colour);
    }
}

/// As musicians say it, where they have a word for it: `3rd up`, `+7 st`.
pub fn interval(axes: FieldAxes, controls: &Controls, voice: usize) -> String {
    let pitch = Control::voice(voice, VoiceControl::Pitch);
    let degree = controls.get(Control::voice(voice, VoiceControl::Degree)) as i32;
    let semitones = (controls.get(pitch) != 0.0).then(|| reading(pitch, controls.get(pitch)));

    let way = if degree > 0 { "up" } else { "down" };
    let steps = match degree.abs() {
        0 => None,
        count if axes.scale_size != Some(7) => Some(format!("{count} {way}")),
        1 => Some(format!("2nd {way}")),
        2 => Some(format!("3rd {way}")),
        7 => Some(format!("octave {way}")),
        count => Some(format!("{}th {way}", count + 1)),
    };
    Vec::from_iter(steps.into_iter().chain(semitones)).join(", ")
}
