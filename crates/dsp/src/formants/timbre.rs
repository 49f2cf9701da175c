//! A frame's envelope and breath, which are the same for every voice.

use super::breath::BreathCopy;
use super::envelope::Envelope;
use super::noisiness::Noisiness;
use crate::analysis::{AnalysisFrame, Needs};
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
    breath: BreathCopy,
}

impl Timbre {
    pub fn new(plan: &Plan, channels: usize, max_regions: usize) -> Self {
        Self {
            envelope: Envelope::new(plan),
            noisiness: Noisiness::new(plan),
            breath: BreathCopy::new(channels, max_regions),
        }
    }

    pub fn reset(&mut self) {
        self.envelope.reset();
        self.noisiness.reset();
        self.breath.reset();
    }

    /// Also adds the breath copies to the frame.
    pub fn measure(&mut self, analysis: &mut AnalysisFrame, needs: Needs) {
        if let Some(fundamental) = analysis.fundamental.filter(|_| needs.formants) {
            (analysis.short_term_power).measure(&mut analysis.regions, fundamental);
        }
        match needs.envelope {
            true => self.envelope.update(analysis),
            false => self.envelope.reset(),
        }
        match needs.formants {
            true => self.noisiness.update(analysis),
            false => self.noisiness.reset(),
        }
        // The noisiness is the input's, which says nothing of a frozen or blurred sound.
        match needs.formants && !analysis.is_modelled {
            true => self.breath.apply(analysis, &self.noisiness),
            false => self.breath.reset(),
        }
    }

    pub fn of<'a>(&'a self, analysis: &'a AnalysisFrame) -> FormantInput<'a> {
        FormantInput {
            analysis,
            envelope: &self.envelope,
            noisiness: &self.noisiness,
        }
    }
}
