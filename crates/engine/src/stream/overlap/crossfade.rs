//! The curve along which one frame's later half gives way to the next frame's earlier half: slowly,
//! or at an onset all at once, which keeps the attack whole.

use sinebank_dsp::{Crossfade, Plan};
use std::f32::consts::FRAC_PI_2;

const CUT_SECONDS: f32 = 0.001;

/// Each is the newer frame's share of each sample of a hop.
pub struct FadeCurves {
    slow: Vec<f32>,
    onset: Vec<f32>,
    cut_samples: usize,
}

impl FadeCurves {
    pub fn new(plan: &Plan) -> Self {
        let progress = (0..plan.hop_samples).map(|n| n as f32 / plan.hop_samples as f32);
        Self {
            slow: Vec::from_iter(progress.map(|x| match plan.crossfade {
                Crossfade::Linear => x,
                Crossfade::RaisedCosine => raised_cosine(x),
            })),
            onset: vec![0.0; plan.hop_samples],
            cut_samples: plan.samples(CUT_SECONDS),
        }
    }

    pub fn towards(&mut self, onset_age_samples: Option<usize>) -> &[f32] {
        let Some(age_samples) = onset_age_samples else {
            return &self.slow;
        };
        // The older frame has nothing of the attack, so the cut must be over by then, however
        // little of the hop comes before.
        let onset = self.slow.len().saturating_sub(age_samples);
        let cut_samples = self.cut_samples.min(onset + 1) as f32;
        for (n, share) in self.onset.iter_mut().enumerate() {
            let samples_to_go = onset.saturating_sub(n) as f32;
            *share = raised_cosine((1.0 - samples_to_go / cut_samples).max(0.0));
        }
        &self.onset
    }
}

fn raised_cosine(progress: f32) -> f32 {
    (FRAC_PI_2 * progress).sin().powi(2)
}
