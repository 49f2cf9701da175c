//! Tells a partial from a chance peak of noise by how far it stands over its own valleys. Each peak is
//! judged in the window that the analysis chose for it, so this holds however fast the partial glides.

use crate::analysis::{AnalysisFrame, DB_PER_STEP, rough_logarithm};
use crate::plan::Plan;
use crate::ramp::ramp;
use rustfft::num_complex::Complex32;
use sinebank_math::peak;
use std::ops::Range;

/// A chance peak seldom stays this far over the higher of its valleys.
const DOUBTFUL_DB: Range<f32> = 17.0..21.0;
/// In the input's time.
const SMOOTHING_SECONDS: f32 = 0.015;
/// So that one deep valley is soon forgotten.
const MOST_DB: f32 = 30.0;

pub struct Partial {
    pub bins: Range<usize>,
    /// How sure it is to be one, above 0 and up to 1.
    pub tonality: f32,
}

pub struct Prominence {
    pub partials: Vec<Partial>,
    /// For each peak region, in this frame and the last.
    heights_db: Vec<Option<f32>>,
    past_heights_db: Vec<Option<f32>>,
    powers: Vec<f32>,
    smoothing_samples: f32,
}

impl Prominence {
    pub fn new(plan: &Plan) -> Self {
        Self {
            partials: Vec::new(),
            heights_db: Vec::new(),
            past_heights_db: Vec::new(),
            powers: Vec::new(),
            smoothing_samples: plan.samples(SMOOTHING_SECONDS) as f32,
        }
    }

    pub fn forget(&mut self) {
        self.partials.clear();
        self.heights_db.clear();
    }

    /// Moves on one frame, which is not yet grouped by harmonic.
    pub fn update(&mut self, analysis: &AnalysisFrame) {
        std::mem::swap(&mut self.heights_db, &mut self.past_heights_db);
        self.forget();
        self.heights_db.resize(analysis.regions.len(), None);
        let bins = analysis.bin_phasors.chunks_exact(analysis.channels);
        self.powers.clear();
        (self.powers).extend(bins.map(|bin| bin.iter().map(Complex32::norm_sqr).sum::<f32>()));
        let kept = (-(analysis.hop_samples as f32) / self.smoothing_samples).exp();

        let (regions, frequencies) = (&analysis.bin_region, &analysis.bin_frequency);
        let mut start = 0;
        for end in 1..=regions.len() {
            let region = regions[start];
            if regions.get(end) == Some(&region) && frequencies[end] > frequencies[end - 1] {
                continue;
            }
            let bins = std::mem::replace(&mut start, end)..end;
            // A region's second run of bins only mends a seam between two windows.
            let height_db @ None = &mut self.heights_db[region as usize] else {
                continue;
            };
            let now = over_valleys_db(&self.powers, &bins).min(MOST_DB);
            let past = (self.past_heights_db).get(analysis.regions[region as usize].past as usize);
            let past = past.copied().flatten().unwrap_or(now);
            let tonality = ramp(*height_db.insert(now + kept * (past - now)), &DOUBTFUL_DB);
            if tonality > 0.0 {
                self.partials.push(Partial { bins, tonality });
            }
        }
    }
}

fn over_valleys_db(powers: &[f32], bins: &Range<usize>) -> f32 {
    let top = peak(&powers[bins.clone()]);
    // A valley's bin goes to either of the regions that meet there.
    let valley_at = |edge: usize| powers[edge.max(1) - 1].min(powers[edge.min(powers.len() - 1)]);
    let valley = valley_at(bins.start).max(valley_at(bins.end));
    (rough_logarithm(top) - rough_logarithm(valley)) as f32 * DB_PER_STEP
}
