//! A frame's envelope and breath, which are the same for every voice.

use super::envelope::Envelope;
use super::noisiness::Noisiness;
use crate::analysis::{AnalysisFrame, Needs, RegionCopies};
use crate::plan::Plan;

#[derive(Clone, Copy)]
pub struct FormantInput<'a> {
    pub analysis: &'a AnalysisFrame,
    pub envelope: &'a Envelope,
    pub noisiness: &'a Noisiness,
}

pub struct Timbre {
    pub envelope: Envelope,
    noisiness: Noisiness,
    breath: RegionCopies,
}

impl Timbre {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            envelope: Envelope::new(plan),
            noisiness: Noisiness::new(plan, max_regions),
            breath: RegionCopies::new(max_regions),
        }
    }

    pub fn reset(&mut self) {
        self.envelope.reset();
        self.noisiness.reset();
        self.breath.reset();
    }

    pub fn measure(&mut self, analysis: &mut AnalysisFrame, needs: Needs) {
        if let Some(fundamental) = analysis.fundamental.filter(|_| needs.formants) {
            let harmonics = &mut analysis.regions[..analysis.harmonic_count];
            analysis.short_term_power.measure(harmonics, fundamental);
        }
        match needs.envelope {
            true => self.envelope.update(analysis),
            false => self.envelope.reset(),
        }
        match needs.formants {
            true => self.noisiness.update(analysis),
            false => self.noisiness.reset(),
        }
    }

    /// Adds a copy of the regions that hold breath and sibilance, which a voice plays where its
    /// formants lie while the first follows its pitch.
    pub fn copy_breath(&mut self, analysis: &mut AnalysisFrame, needs: Needs) {
        if needs.formants {
            self.noisiness.measure_regions(&analysis.regions);
        }
        // The noisiness is the input's, which says nothing of a frozen or blurred sound.
        if !needs.formants || analysis.is_modelled {
            return self.breath.reset();
        }
        (self.breath).append(analysis, |region| {
            self.noisiness.region_breath[region] != 0.0
        });
        analysis.breath_sources.clone_from(&self.breath.sources);
    }

    pub fn of<'a>(&'a self, analysis: &'a AnalysisFrame) -> FormantInput<'a> {
        FormantInput {
            analysis,
            envelope: &self.envelope,
            noisiness: &self.noisiness,
        }
    }
}
