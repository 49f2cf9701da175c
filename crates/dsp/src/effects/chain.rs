//! The effects, in their order.

use super::harmonics::Harmonics;
use super::model::{FrozenLink, ModelSettings, SinesPlusNoise};
use super::selection::{Selection, SelectionSettings};
use super::separation::{Separation, SeparationSettings};
use super::stretch::Stretch;
use crate::analysis::{AnalysisFrame, Needs, NoteTracker, PeakList, Pitch};
use crate::plan::Plan;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EffectSettings {
    pub separation: SeparationSettings,
    pub model: ModelSettings,
    pub selection: SelectionSettings,
    /// Whether unpitched sound passes unshifted. It must then begin and end in the input's phase.
    pub passes_unpitched: bool,
}

/// Only `new` allocates, unless the plan is stretched.
pub struct Effects {
    separation: Separation,
    stretch: Option<Stretch>,
    harmonics: Harmonics,
    peaks: PeakList,
    pub(crate) model: SinesPlusNoise,
    /// Of a frozen or blurred sound, which is no longer the input.
    notes: NoteTracker,
    selection: Selection,
}

impl Effects {
    /// The most bins, and so the most regions, that a frame can have once the effects have run.
    pub fn max_bins(plan: &Plan) -> usize {
        plan.max_bins() + SinesPlusNoise::max_oscillators(plan)
    }

    pub fn new(plan: &Plan, channels: usize, frozen: &FrozenLink) -> Self {
        let max_regions = Self::max_bins(plan);
        Self {
            separation: Separation::new(plan),
            stretch: plan.is_stretched.then(|| Stretch::new(plan, channels)),
            harmonics: Harmonics::new(plan, channels, max_regions),
            peaks: PeakList::new(plan),
            model: SinesPlusNoise::new(plan, channels, max_regions, frozen),
            notes: NoteTracker::new(plan, max_regions),
            selection: Selection::new(plan, max_regions),
        }
    }

    pub fn reset(&mut self) {
        self.separation.reset();
        self.stretch.iter_mut().for_each(Stretch::reset);
        self.harmonics.reset();
        self.model.reset();
        self.notes.reset();
        self.selection.reset();
    }

    /// How long they sound on after the analysis has fallen silent; `None` for ever.
    pub fn ringing_samples(&self, settings: &EffectSettings) -> Option<usize> {
        self.model.ringing_samples(settings.model)
    }

    /// Whether `freeze` is on and has caught no sound yet.
    pub fn is_freeze_waiting(&self) -> bool {
        self.model.is_waiting()
    }

    pub fn apply(&mut self, analysis: &mut AnalysisFrame, settings: &EffectSettings, needs: Needs) {
        let is_modelled = self.model.is_wanted(settings.model);
        analysis.debug_check();
        self.separation.apply(analysis, settings.separation);
        if let Some(stretch) = &mut self.stretch {
            stretch.follow_peaks(analysis);
        }
        if self.harmonics.regroup(analysis) && settings.passes_unpitched {
            analysis.restart_all();
        }
        if let Some(stretch) = &mut self.stretch {
            stretch.apply(analysis, is_modelled);
        }
        if is_modelled {
            self.peaks.update(analysis);
        }
        self.model.apply(analysis, &self.peaks.list, settings.model);
        analysis.debug_check();
        if self.model.outlasts_input(settings.model) && needs.model_notes {
            let partials = self.model.partials().map(|(it, power)| (it, power, 1.0));
            analysis.notes = self.notes.follow(partials, None);
            analysis.pitch =
                (analysis.notes.loudest()).map(|(_, it)| Pitch::steady(it.series.frequency));
        } else {
            self.notes.reset();
        }
        (self.selection).choose(&analysis.regions, settings.selection, &mut analysis.gains);
    }
}
