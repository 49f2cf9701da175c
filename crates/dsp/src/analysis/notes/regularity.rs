//! Tells when a pitch contour is a regular vibrato: when a filter that allows for no steps predicts
//! it well from some way behind. Pitches are in semitones.

use super::vibrato::{VibratoFilter, VibratoStep};
use std::collections::VecDeque;

/// The most that the prediction may be off, as a share of the vibrato's depth.
const MOST_ERROR_SHARE: f32 = 0.3;
/// Anything wider is an ornament.
const MOST_DEPTH_SEMITONES: f32 = 1.6;
/// A pitch this far from the filter's centre is another note's.
const FURTHEST_SEMITONES: f32 = 2.2;
/// How fast the depth is forgotten once the vibrato is no longer regular.
const FORGOTTEN_SEMITONES_PER_SECOND: f32 = 1.0;

pub struct RegularVibrato {
    /// It has taken in the contour up to `recent`.
    pub lagging: VibratoFilter,
    pub recent: VecDeque<f32>,
    /// Either side of the centre.
    pub depth_semitones: f32,
    lag_samples: usize,
}

impl RegularVibrato {
    pub fn new(lag_samples: usize) -> Self {
        Self {
            lagging: VibratoFilter::default(),
            recent: VecDeque::with_capacity(lag_samples),
            depth_semitones: 0.0,
            lag_samples,
        }
    }

    pub fn begin(&mut self, pitch: f32) {
        (self.lagging, self.depth_semitones) = (VibratoFilter::new(pitch), 0.0);
        self.recent.clear();
    }

    /// Takes the contour's next sample, and returns whether it is regular.
    pub fn follow(&mut self, pitch: f32, step: &VibratoStep) -> bool {
        let is_full = self.recent.len() == self.lag_samples;
        let oldest = self.recent.pop_front_if(|_| is_full);
        self.recent.push_back(pitch);
        let Some(oldest) = oldest else { return false };
        self.lagging.follow(oldest, step);
        let (mut predicted, weights) = (self.lagging, self.lagging.weights());
        if (oldest - predicted.centre()).abs() > FURTHEST_SEMITONES {
            self.lagging = VibratoFilter::new(oldest);
        }
        let errors = self.recent.iter().map(|pitch| {
            predicted.predict(step);
            (pitch - predicted.expected(&weights).0).powi(2)
        });
        let error = (errors.sum::<f32>() / self.lag_samples as f32).sqrt();
        let depth = predicted.depth(&weights);
        let is_regular = error < MOST_ERROR_SHARE * depth && depth < MOST_DEPTH_SEMITONES;
        let remembered = self.depth_semitones - step.seconds * FORGOTTEN_SEMITONES_PER_SECOND;
        self.depth_semitones = remembered.max(if is_regular { depth } else { 0.0 });
        is_regular
    }
}
