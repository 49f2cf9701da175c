//! How round controls are drawn.

use crate::editor::theme;
use egui::{Color32, Mesh, Painter, Pos2, Stroke, Vec2, vec2};
use std::f32::consts::{PI, TAU};

const SWEEP_RADIANS: f32 = 1.5 * PI;

/// From a knob's centre to a position on its travel, 0 to 1.
pub fn direction(position: f32) -> Vec2 {
    Vec2::angled((position - 0.5) * SWEEP_RADIANS - PI / 2.0)
}

/// The radii and widths of a round control's parts.
pub struct Dial {
    pub track_radius: f32,
    pub track_width: f32,
    pub cap_radius: f32,
    pub pointer_radii: [f32; 2],
    pub pointer_width: f32,
}

impl Dial {
    /// `lit` runs from the control's origin to its position.
    pub fn paint(
        &self,
        painter: &Painter,
        centre: Pos2,
        lit: [f32; 2],
        modulation: Option<f32>,
        is_active: bool,
    ) {
        self.arc(painter, centre, [0.0, 1.0], theme::HOVERED);
        self.arc(painter, centre, lit, theme::ACCENT);
        if let Some(position) = modulation {
            let at = centre + self.track_radius * direction(position);
            painter.circle_filled(at, 3.0, theme::WARNING);
        }
        cap(painter, centre, self.cap_radius, is_active);
        let point = |radius| centre + radius * direction(lit[1]);
        let stroke = Stroke::new(self.pointer_width, theme::TEXT);
        painter.line_segment(self.pointer_radii.map(point), stroke);
    }

    fn arc(&self, painter: &Painter, centre: Pos2, [from, to]: [f32; 2], colour: Color32) {
        let radius = self.track_radius;
        let pieces = ((to - from).abs() * radius * 1.5).ceil().max(1.0);
        let point = |piece: f32| centre + radius * direction(from + (to - from) * piece / pieces);
        if from != to {
            let points = (0..=pieces as usize).map(|piece| point(piece as f32));
            painter.line(points.collect(), Stroke::new(self.track_width, colour));
        }
        for end in [0.0, pieces] {
            painter.circle_filled(point(end), self.track_width / 2.0, colour);
        }
    }
}

/// A knob's body, lit from above.
fn cap(painter: &Painter, centre: Pos2, radius: f32, is_active: bool) {
    for (spread, alpha) in [(3.0, 22), (1.5, 44)] {
        let shadow = Color32::from_black_alpha(alpha);
        painter.circle_filled(centre + vec2(0.0, 1.5), radius + spread, shadow);
    }
    let top = theme::HOVERED.lerp_to_gamma(theme::DIM, if is_active { 0.2 } else { 0.08 });
    let bottom = theme::PANEL.lerp_to_gamma(theme::RAISED, 0.6);
    const CORNERS: u32 = 64;
    let mut mesh = Mesh::default();
    for corner in 0..CORNERS {
        let outwards = Vec2::angled(corner as f32 / CORNERS as f32 * TAU);
        let colour = top.lerp_to_gamma(bottom, 0.5 + outwards.y / 2.0);
        mesh.colored_vertex(centre + radius * outwards, colour);
        if corner >= 2 {
            mesh.add_triangle(0, corner - 1, corner);
        }
    }
    painter.add(mesh);
    // A mesh has no smoothing of its own, so a rim covers its edge.
    painter.circle_stroke(centre, radius - 0.6, Stroke::new(1.2, top));
}
