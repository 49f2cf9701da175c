//! The stretch as an effect. Later stages see its frames as if nothing were stretched.

use super::chirp::slow_glide;
use super::noise::{self, NoiseRenewal};
use super::prominence::Prominence;
use super::rotation::StretchRotation;
use super::smoothing::average_periods;
use crate::analysis::AnalysisFrame;
use crate::plan::Plan;

/// It allocates, since a stretch is always offline.
pub struct Stretch {
    plan: Plan,
    channels: usize,
    rotation: StretchRotation,
    prominence: Prominence,
    noise: NoiseRenewal,
}

impl Stretch {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        Self {
            plan: plan.clone(),
            channels,
            rotation: StretchRotation::new(plan),
            prominence: Prominence::new(plan),
            noise: NoiseRenewal::new(plan, channels),
        }
    }

    pub fn reset(&mut self) {
        *self = Self::new(&self.plan, self.channels);
    }

    /// Moves on one frame. Call it before the frame is grouped by harmonic, and `apply` after.
    pub fn follow_peaks(&mut self, analysis: &mut AnalysisFrame) {
        let hop_samples = self.plan.hop_samples as f32;
        let speed = analysis.hop_samples as f32 / hop_samples;
        average_periods(analysis, &self.plan, speed);
        if speed * noise::STRETCHES.start < 1.0 {
            self.prominence.update(analysis);
        } else {
            self.prominence.forget();
        }
        // Harmonics are cut out of a voiced frame's bins, whose shape must then stay.
        if analysis.voiced.is_none() {
            for partial in &self.prominence.partials {
                slow_glide(analysis, partial, 1.0 - speed, hop_samples / 2.0);
            }
        }
        self.rotation.follow_peaks(analysis);
    }

    pub fn apply(&mut self, analysis: &mut AnalysisFrame, is_modelled: bool) {
        self.rotation.apply(analysis);
        // The model plays noise of its own, and needs the frame's room for it.
        if !is_modelled {
            self.noise.apply(analysis, &self.prominence.partials);
        }
    }
}
