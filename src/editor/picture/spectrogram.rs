//! The last seconds of the output's spectrum, coarse enough to be a surface.

use super::traces::{BOTTOM_DB, Traces, height};
use crate::editor::theme;
use egui::Color32;
use sinebank_engine::PICTURE_COLUMNS;
use std::collections::VecDeque;

const COLUMNS_PER_CELL: usize = 3;
pub const CELLS: usize = PICTURE_COLUMNS / COLUMNS_PER_CELL;
pub const HISTORY_SECONDS: usize = 4;
const ROWS_PER_SECOND: usize = 20;
pub const ROWS: usize = HISTORY_SECONDS * ROWS_PER_SECOND + 1;

#[derive(Clone, Copy, Default)]
pub struct SurfacePoint {
    /// 0 to about 1.
    pub height: f32,
    /// A blend of the voices' colours, led by the loudest.
    pub colour: Color32,
}

pub struct Spectrogram {
    /// The newest first.
    pub rows: VecDeque<[SurfacePoint; CELLS]>,
    /// How far the newest row has moved towards the next place, 0 to 1.
    pub progress: f32,
}

impl Default for Spectrogram {
    fn default() -> Self {
        Self {
            rows: vec![[SurfacePoint::default(); CELLS]; ROWS].into(),
            progress: 0.0,
        }
    }
}

impl Spectrogram {
    pub fn advance(&mut self, traces: &Traces, seconds: f32) {
        self.progress += seconds * ROWS_PER_SECOND as f32;
        let due = (self.progress as usize).min(ROWS);
        self.progress = self.progress.fract();
        if due == 0 {
            return;
        }
        let voices: Vec<_> = traces.visible_voices().collect();

        let row = std::array::from_fn(|index| {
            let (mut cell, mut total_weight) = (SurfacePoint::default(), 0.0);
            for &(slot, trace) in &voices {
                let levels = &trace.0[index * COLUMNS_PER_CELL..][..COLUMNS_PER_CELL];
                let level_db = levels.iter().copied().fold(BOTTOM_DB, f32::max);
                let weight = (level_db / 2.0).exp2();
                total_weight += weight;
                cell.height = cell.height.max(height(level_db));
                let colour = theme::voice_colour(slot);
                cell.colour = cell.colour.lerp_to_gamma(colour, weight / total_weight);
            }
            cell
        });
        for _ in 0..due {
            self.rows.pop_back();
            self.rows.push_front(row);
        }
    }

    pub fn is_silent(&self) -> bool {
        self.rows.iter().flatten().all(|point| point.height == 0.0)
    }
}
