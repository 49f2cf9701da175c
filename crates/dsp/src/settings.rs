//! Every stage's settings for one frame, and what they need of the analysis.

use crate::analysis::{HarmonicGrouping, Material, Need, Needs};
use crate::effects::{EffectSettings, Effects};
use crate::plan::{Grouping, Plan};
use crate::synthesiser::{SynthesisSettings, Synthesiser};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameSettings {
    pub effects: EffectSettings,
    pub synthesis: SynthesisSettings,
}

impl FrameSettings {
    /// The stages have a say too, since what is fading out or held outlasts its settings.
    pub fn needs(&self, plan: &Plan, effects: &Effects, synthesiser: &Synthesiser) -> Needs {
        let (model, voices) = (self.effects.model, &self.synthesis.voices);
        let is_modelled = effects.model.is_wanted(model);
        // The exact analysis would let a hit that is still to come into a freeze. With a short
        // look-ahead it also reads a wavering sound 1 dB low, and a blur would play it so.
        let needs_forecast = model.is_frozen || (plan.has_short_look_ahead && is_modelled);
        let is_exact =
            !plan.is_stretched && !needs_forecast && synthesiser.is_at_rest(&self.synthesis);
        let formants = synthesiser.moves_formants(&self.synthesis);
        let for_edits = synthesiser.edits.grouping();
        let grouping = if is_modelled {
            // The model is fed by spectral peaks, which regrouping would replace.
            HarmonicGrouping::Never
        } else if voices.is_absolute() {
            HarmonicGrouping::Always
        } else if plan.grouping == Grouping::SingleBins {
            HarmonicGrouping::Never
        } else if let Some(grouping) = for_edits {
            grouping
        } else if is_exact && !formants {
            HarmonicGrouping::Never
        } else if voices.has_formant_settings() || voices.snap.is_some() {
            HarmonicGrouping::IfConfirmed(Material::Voice)
        } else {
            HarmonicGrouping::IfConfirmed(Material::Any)
        };
        let follows_pitch = voices.is_absolute()
            || voices.snap.is_some()
            || for_edits.is_some()
            || synthesiser.reads_fundamental();
        let is_tracked = follows_pitch || plan.is_stretched || grouping != HarmonicGrouping::Never;
        let is_input_heard = !effects.model.outlasts_input(model);
        Needs {
            is_exact,
            grouping,
            fundamental: Need::to_play(is_tracked && is_input_heard),
            notes: Need::to_play(voices.input_snap().is_some() || for_edits.is_some()),
            model_notes: follows_pitch,
            formants,
            envelope: formants || self.synthesis.expansion.needs_envelope(),
        }
    }
}
