//! The stretch as an effect. Later stages see its frames as if nothing were stretched.

use super::noise::NoiseRenewal;
use super::rotation::StretchRotation;
use crate::analysis::AnalysisFrame;
use crate::plan::Plan;

/// It allocates, since a stretch is always offline.
pub struct Stretch {
    plan: Plan,
    channels: usize,
    rotation: StretchRotation,
    noise: NoiseRenewal,
}

impl Stretch {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        Self {
            plan: plan.clone(),
            channels,
            rotation: StretchRotation::new(plan),
            noise: NoiseRenewal::new(plan, channels),
        }
    }

    pub fn reset(&mut self) {
        *self = Self::new(&self.plan, self.channels);
    }

    /// Moves on one frame. Call it before the frame is grouped by harmonic, and `apply` after.
    pub fn follow_peaks(&mut self, analysis: &AnalysisFrame) {
        self.rotation.follow_peaks(analysis);
    }

    pub fn apply(&mut self, analysis: &mut AnalysisFrame, is_modelled: bool) {
        self.rotation.apply(analysis);
        // The model plays noise of its own, and needs the frame's room for it.
        if !is_modelled {
            self.noise.apply(analysis);
        }
    }
}
