//! The spectrogram as a shaded landscape: one mesh of triangles, which the GPU draws from back to front.

use super::axes::{note_hz, note_text};
use super::spectrogram::{CELLS, HISTORY_SECONDS, ROWS, Spectrogram};
use crate::editor::theme;
use crate::editor::widgets::{focus_ring, interact, keep_arrow_keys, presses, wheel_notches};
use egui::{Color32, CursorIcon, Key, Mesh, Pos2, Rect, Role, Sense, Stroke, Ui, lerp, vec2};
use sinebank_engine::{PICTURE_COLUMNS, hz_column};

/// The landscape runs from −1 to 1 across, which is frequency. Time and level have these sizes.
const HALF_DEPTH: f32 = 0.55;
const PEAK_HEIGHT: f32 = 0.42;
const EYE_DISTANCE: f32 = 3.6;
/// Towards the light, as across, up and away.
const LIGHT: [f32; 3] = [-0.5, 0.7, -0.5];

#[derive(Clone, Copy)]
pub struct Camera {
    turn_radians: f32,
    tilt_radians: f32,
    zoom: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            turn_radians: 0.25,
            tilt_radians: 0.48,
            zoom: 1.0,
        }
    }
}

impl Camera {
    fn steer(&mut self, ui: &Ui, area: Rect) {
        let response = interact(ui, area, Sense::click_and_drag(), Role::Image, "Surface");
        keep_arrow_keys(ui, &response);
        let keys =
            |more, less| (presses(ui, &response, more) - presses(ui, &response, less)) as f32;
        let by_keys = vec2(
            keys(Key::ArrowRight, Key::ArrowLeft),
            keys(Key::ArrowDown, Key::ArrowUp),
        );
        let radians = 0.006 * response.drag_delta() + 0.1 * by_keys;
        let notches = wheel_notches(ui, &response) as f32 + keys(Key::PageUp, Key::PageDown);
        self.turn_radians += radians.x;
        self.tilt_radians = (self.tilt_radians + radians.y).clamp(0.08, 1.5);
        self.zoom = (self.zoom * 1.1f32.powf(notches)).clamp(0.5, 4.0);
        if response.double_clicked() {
            *self = Self::default();
        }
        focus_ring(ui, &response);
        response
            .on_hover_and_drag_cursor(CursorIcon::Grab)
            .on_hover_text_at_pointer("Drag to turn, wheel to zoom, double-click to reset");
    }

    /// From a place in the landscape, as across, up and away, to the screen.
    fn projection(self, area: Rect) -> impl Fn([f32; 3]) -> Pos2 {
        let (turn_sin, turn_cos) = self.turn_radians.sin_cos();
        let (tilt_sin, tilt_cos) = self.tilt_radians.sin_cos();
        let height = (area.height() * 0.78).min(area.width() * 0.45);
        let scale = self.zoom * vec2(area.width() * 0.37, height);
        move |[across, up, away]| {
            let x = across * turn_cos - away * turn_sin;
            let ground_depth = across * turn_sin + away * turn_cos;
            let y = up * tilt_cos + ground_depth * tilt_sin;
            let depth = ground_depth * tilt_cos - up * tilt_sin;
            area.center() + scale * vec2(x, -y) * (EYE_DISTANCE / (EYE_DISTANCE + depth))
        }
    }

    /// The place on the ground below the eye, as across and away.
    fn foot(self) -> [f32; 2] {
        let (turn_sin, turn_cos) = self.turn_radians.sin_cos();
        [turn_sin, turn_cos].map(|part| -EYE_DISTANCE * self.tilt_radians.cos() * part)
    }
}

pub fn show(ui: &Ui, camera: &mut Camera, spectrogram: &Spectrogram, area: Rect) {
    camera.steer(ui, area);
    let painter = ui.painter_at(area);
    let project = camera.projection(area);
    let corners = [
        [-1.0, -1.0],
        [1.0, -1.0],
        [1.0, 1.0],
        [-1.0, 1.0],
        [-1.0, -1.0],
    ];
    let outline = corners.map(|[across, away]| project([across, 0.0, away * HALF_DEPTH]));
    painter.line(outline.to_vec(), Stroke::new(1.5, theme::HOVERED));

    // Labels go on the edges that face the eye.
    let [side, end] = camera.foot().map(f32::signum);
    for hz in (24..=132).step_by(12).map(|note| note_hz(note as f32)) {
        let across = 2.0 * hz_column(hz) / (PICTURE_COLUMNS - 1) as f32 - 1.0;
        let at = project([across, 0.0, end * HALF_DEPTH]) + vec2(0.0, 11.0);
        theme::strong(10.0, theme::DIM).centred(&painter, at, note_text(hz));
    }
    for seconds in 0..=HISTORY_SECONDS {
        let age = seconds as f32 / HISTORY_SECONDS as f32;
        let away = lerp(-HALF_DEPTH..=HALF_DEPTH, age);
        let text = match seconds {
            0 => "now".to_owned(),
            _ => format!("−{seconds} s"),
        };
        let at = project([side * 1.07, 0.0, away]);
        theme::regular(10.0, theme::FAINT).centred(&painter, at, text);
    }
    painter.add(landscape(spectrogram, &project, camera.foot()));
}

fn landscape(
    spectrogram: &Spectrogram,
    project: impl Fn([f32; 3]) -> Pos2,
    foot: [f32; 2],
) -> Mesh {
    let across = |cell: usize| 2.0 * cell as f32 / (CELLS - 1) as f32 - 1.0;
    // The rows glide between the two ends, which stay where they are.
    let age = |row: usize| {
        ((row as f32 + spectrogram.progress - 1.0) / (ROWS - 2) as f32).clamp(0.0, 1.0)
    };
    let away = |row: usize| lerp(-HALF_DEPTH..=HALF_DEPTH, age(row));
    let up = |row: usize, cell: usize| {
        let point = spectrogram.rows[row.min(ROWS - 1)][cell.min(CELLS - 1)];
        PEAK_HEIGHT * point.height.powf(1.5)
    };

    let mut mesh = Mesh::default();
    for (row, cells) in spectrogram.rows.iter().enumerate() {
        for (index, cell) in cells.iter().enumerate() {
            let slope_across =
                (up(row, index + 1) - up(row, index.saturating_sub(1))) * CELLS as f32 / 4.0;
            let slope_away = (up(row + 1, index) - up(row.saturating_sub(1), index)) * ROWS as f32
                / (4.0 * HALF_DEPTH);
            let facing = (LIGHT[1] - slope_across * LIGHT[0] - slope_away * LIGHT[2])
                / (1.0 + slope_across.powi(2) + slope_away.powi(2)).sqrt();
            let colour = theme::SIDE
                .lerp_to_gamma(cell.colour, (1.7 * cell.height).min(1.0))
                .lerp_to_gamma(Color32::WHITE, (1.5 * cell.height - 0.9).clamp(0.0, 0.6));
            let light = (0.55 + 0.55 * facing).clamp(0.15, 1.0) * (1.0 - 0.55 * age(row));
            let at = project([across(index), up(row, index), away(row)]);
            mesh.colored_vertex(at, theme::WELL.lerp_to_gamma(colour, light));
        }
    }
    // In a landscape, nothing hides what is nearer to the eye in both directions.
    let farthest_first = |count: usize, place: &dyn Fn(usize) -> f32, eye: f32| {
        let mut order: Vec<usize> = (0..count - 1).collect();
        order.sort_by(|&a, &b| (place(b) - eye).abs().total_cmp(&(place(a) - eye).abs()));
        order
    };
    let cells = farthest_first(CELLS, &across, foot[0]);
    for row in farthest_first(ROWS, &away, foot[1]) {
        for &cell in &cells {
            let near = (row * CELLS + cell) as u32;
            let far = near + CELLS as u32;
            mesh.add_triangle(far, far + 1, near);
            mesh.add_triangle(far + 1, near + 1, near);
        }
    }
    mesh
}
