//! Small pictures, drawn as lines so that they are sharp at any scale.

use egui::{Color32, Painter, Pos2, Stroke, Vec2, vec2};
use std::f32::consts::{PI, TAU};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Icon {
    Left,
    Right,
    Down,
    Close,
    Power,
    Lamp,
}

impl Icon {
    pub fn paint(self, painter: &Painter, centre: Pos2, colour: Color32) {
        let line = |points: &[Vec2]| {
            let points = points.iter().map(|&point| centre + point).collect();
            painter.line(points, Stroke::new(1.5, colour));
        };
        match self {
            Self::Left => line(&[vec2(2.0, -4.5), vec2(-2.5, 0.0), vec2(2.0, 4.5)]),
            Self::Right => line(&[vec2(-2.0, -4.5), vec2(2.5, 0.0), vec2(-2.0, 4.5)]),
            Self::Down => line(&[vec2(-3.5, -1.5), vec2(0.0, 2.0), vec2(3.5, -1.5)]),
            Self::Close => {
                line(&[vec2(-4.0, -4.0), vec2(4.0, 4.0)]);
                line(&[vec2(-4.0, 4.0), vec2(4.0, -4.0)]);
            }
            Self::Power => {
                let ring =
                    (3..=21).map(|part| 4.8 * Vec2::angled(part as f32 / 24.0 * TAU - PI / 2.0));
                line(&ring.collect::<Vec<_>>());
                line(&[vec2(0.0, -6.0), vec2(0.0, -0.5)]);
            }
            Self::Lamp => {
                painter.circle_filled(centre, 3.0, colour);
            }
        }
    }
}
