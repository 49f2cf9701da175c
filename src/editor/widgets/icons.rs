//! Small pictures, drawn as lines so that they are sharp at any scale.

use egui::{Color32, Painter, Pos2, Rect, Stroke, Vec2, vec2};
use std::f32::consts::{PI, TAU};
use std::iter::once;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Icon {
    Left,
    Right,
    Down,
    Close,
    Power,
    Lamp,
    Undo,
    Redo,
    Locked,
    Unlocked,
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
            Self::Undo | Self::Redo => {
                let mirror = vec2(if self == Self::Undo { 1.0 } else { -1.0 }, 1.0);
                let bend = half_circle(-PI / 2.0).map(|point| vec2(1.5, 1.5) + 3.8 * point);
                let shaft = once(vec2(-5.0, -2.3)).chain(bend).chain([vec2(-2.0, 5.3)]);
                line(&Vec::from_iter(shaft.map(|point| point * mirror)));
                let head = [vec2(-2.0, -5.5), vec2(-5.2, -2.3), vec2(-2.0, 0.9)];
                line(&head.map(|point| point * mirror));
            }
            Self::Locked | Self::Unlocked => {
                let x = if self == Self::Locked { 0.0 } else { 4.5 };
                let bend = half_circle(PI).map(|point| vec2(x, -3.2) + 2.8 * point);
                let (left, right) = (vec2(x - 2.8, 0.0), vec2(x + 2.8, -1.0));
                line(&Vec::from_iter(once(left).chain(bend).chain([right])));
                let body = Rect::from_center_size(centre + vec2(0.0, 2.5), vec2(10.0, 7.5));
                painter.rect_filled(body, 1.5, colour);
            }
            Self::Lamp => {
                painter.circle_filled(centre, 3.0, colour);
            }
        }
    }
}

/// Clockwise from an angle, with a radius of 1.
fn half_circle(from_radians: f32) -> impl Iterator<Item = Vec2> {
    (0..=10).map(move |part| Vec2::angled(from_radians + part as f32 / 10.0 * PI))
}
