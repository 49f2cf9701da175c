//! Notices a pitch that moves, as in speech or vibrato. Its upper harmonics smear into a flat spectrum,
//! and would be taken for noise.

use crate::analysis::{Pitch, hann_offset};
use crate::plan::Plan;

/// How long a movement is remembered, which spans the turns of a vibrato.
const MEMORY_SECONDS: f32 = 0.1;
/// Movements are shares of the pitch. A new one has this much until it proves steady.
const FIRST_MOVEMENT: f32 = 0.006;
/// A leap counts as no more, so that it is soon forgotten.
const MOST_MOVEMENT: f32 = 0.03;

pub struct Glide {
    window_samples: f32,
    mean_frequency: Option<f32>,
    movement: f32,
    mean_coefficient: f32,
    memory_coefficient: f32,
}

impl Glide {
    pub fn new(plan: &Plan) -> Self {
        let half_window_seconds = plan.main_window_samples() as f32 / 2.0 / plan.sample_rate_hz;
        Self {
            window_samples: plan.main_window_samples() as f32,
            mean_frequency: None,
            movement: 0.0,
            mean_coefficient: plan.one_pole_coefficient(half_window_seconds),
            memory_coefficient: plan.one_pole_coefficient(MEMORY_SECONDS),
        }
    }

    /// Call about once for each hop of input. Returns how far the pitch strays from its recent mean.
    pub fn update(&mut self, pitch: Option<Pitch>, main_power: &[f32]) -> f32 {
        let Some(frequency) = pitch.and_then(|pitch| self.measure(pitch, main_power)) else {
            self.mean_frequency = None;
            return 0.0;
        };
        let strayed =
            (self.mean_frequency).map_or(FIRST_MOVEMENT, |mean| (frequency / mean - 1.0).abs());
        let remembered = self.movement * (1.0 - self.memory_coefficient);
        self.movement = strayed.min(MOST_MOVEMENT).max(remembered);
        let mean = self.mean_frequency.get_or_insert(frequency);
        *mean += self.mean_coefficient * (frequency - *mean);
        self.movement
    }

    /// From the loudest harmonic's peak, since noise makes the waveform's period jitter.
    fn measure(&self, pitch: Pitch, power: &[f32]) -> Option<f32> {
        let first = ((pitch.frequency * self.window_samples / 2.0) as usize).max(1);
        let bin = (first..power.len() - 1).max_by(|&a, &b| power[a].total_cmp(&power[b]))?;
        let offset = hann_offset([bin - 1, bin, bin + 1].map(|bin| power[bin].sqrt()));
        let frequency = (bin as f32 + offset) / self.window_samples;
        Some(frequency / (frequency / pitch.frequency).round().max(1.0))
    }
}
