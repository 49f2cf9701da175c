//! Plays an `AnalysisFrame` in every voice and copy, as a `Frame` of oscillators.

use crate::analysis::{AnalysisFrame, Needs};
use crate::edits::{EditStage, shift_chord_formants};
use crate::expansion::{ExpansionInput, ExpansionSettings, ExpansionStage};
use crate::follow::{FollowSettings, Follower};
use crate::formants::Timbre;
use crate::midi::{Keyboard, KeyboardSettings, NoteEvent};
use crate::pitch::PitchReading;
use crate::plan::Plan;
use crate::voices::{
    MAX_VOICES, NoteShares, VoiceBank, VoiceBankSettings, ceiling, fade_at_zero_hz,
};
use sinebank_bank::{Frame, FrameLayout};
use sinebank_kernel::Kernel;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SynthesisSettings {
    pub keyboard: KeyboardSettings,
    pub follow: FollowSettings,
    pub voices: VoiceBankSettings,
    pub expansion: ExpansionSettings,
}

/// For each frame, call `prepare` and then `fill`. Only `new` allocates.
pub struct Synthesiser {
    pub edits: EditStage,
    plan: Plan,
    keyboard: Keyboard,
    follower: Follower,
    timbre: Timbre,
    shares: NoteShares,
    voices: VoiceBank,
    expansion: ExpansionStage,
}

impl Synthesiser {
    pub fn layout(plan: &Plan, channels: usize, max_bins: usize, max_copies: usize) -> FrameLayout {
        FrameLayout {
            channels,
            span_samples: plan.span_samples(),
            window_compensation: plan.window_compensation(),
            max_bins,
            max_regions: max_bins,
            max_voices: MAX_VOICES,
            max_copies,
        }
    }

    pub fn new(plan: &Plan, layout: &FrameLayout) -> Self {
        Self {
            edits: EditStage::new(plan),
            plan: plan.clone(),
            keyboard: Keyboard::new(plan),
            follower: Follower::new(plan),
            timbre: Timbre::new(plan, layout.max_regions),
            shares: NoteShares::new(plan, layout.max_regions),
            voices: VoiceBank::new(plan, layout.channels, layout.max_regions),
            expansion: ExpansionStage::new(plan, layout.max_regions, layout.max_copies),
        }
    }

    pub fn reset(&mut self) {
        self.edits.reset();
        self.keyboard.reset();
        self.follower.reset();
        self.timbre.reset();
        self.shares.reset();
        self.voices.reset();
        self.expansion.reset();
    }

    /// Applies from the next frame.
    pub fn play_note(&mut self, event: NoteEvent) {
        self.keyboard.play(event);
    }

    /// Applies from the next frame, or with `is_built` false, only at the start of a stream.
    pub fn want_kernel(&mut self, kernel: Option<&Arc<Kernel>>, is_built: bool) {
        self.expansion.want_kernel(kernel, is_built);
    }

    /// Moves the voices on by a hop, and does the work that they share.
    pub fn prepare(
        &mut self,
        analysis: &mut AnalysisFrame,
        settings: &SynthesisSettings,
        needs: Needs,
    ) {
        self.keyboard.advance(settings.keyboard);
        (self.follower).advance(&self.keyboard, settings);
        let settings = &self.follower.apply(settings);
        let notes = self.keyboard.notes(settings.keyboard);
        (self.voices).follow_targets(&notes, analysis.leading_frequency(), &settings.voices);
        let shift_hz = settings.voices.shift_hz;
        fade_at_zero_hz(&analysis.regions, shift_hz, &self.plan, &mut analysis.gains);
        self.timbre.measure(analysis, needs);
        self.edits.apply(analysis, settings.voices.tuning);
        if self.moves_single_notes(settings) {
            let edited = &self.edits.edited;
            self.shares.assign(edited, analysis);
            if !edited.is_changed_whole() {
                shift_chord_formants(
                    edited,
                    &analysis.regions,
                    &self.shares.owners,
                    &mut analysis.gains,
                );
            }
        } else {
            self.shares.reset();
        }
        self.timbre.copy_breath(analysis, needs);
        analysis.debug_check();
    }

    /// Replaces all that `frame` holds. If formants have moved, returns the amplitude that its
    /// samples must be held to.
    pub fn fill(
        &mut self,
        analysis: &AnalysisFrame,
        settings: &SynthesisSettings,
        needs: Needs,
        frame: &mut Frame,
    ) -> Option<f32> {
        let settings = &self.follower.apply(settings);
        let input = self.timbre.of(analysis);
        let notes =
            (self.moves_single_notes(settings)).then_some((&self.edits.edited, &self.shares));
        (self.voices).fill(input, notes, &settings.voices, needs.formants, frame);
        let input = ExpansionInput {
            analysis,
            envelope: input.envelope,
            slots: self.voices.sounding_slots(),
        };
        self.expansion.fill(&input, &settings.expansion, frame);
        needs
            .formants
            .then(|| ceiling(analysis, frame) * self.edits.edited.most_gain())
    }

    /// For each voice of the last frame, which of the eight voices or sixteen notes it is.
    pub fn sounding_slots(&self) -> &[usize] {
        self.voices.sounding_slots()
    }

    /// Adds where each voice took the sung pitch in the last frame, and the keys that were held.
    pub fn add_to_reading(&self, reading: &mut PitchReading) {
        reading.voices = (reading.sung).map_or_else(Default::default, |it| self.voices.pitches(it));
        reading.held_keys = self.keyboard.held_keys();
        reading.followed_keys = self.follower.chord();
    }

    /// The input's spectral envelope, at a frequency in cycles per sample, if `Needs::envelope`.
    pub fn envelope_amplitude(&self, frequency: f32) -> f32 {
        self.timbre.envelope.amplitude(frequency)
    }

    /// Whether it would play the next frame exactly as it was analysed.
    pub(crate) fn is_at_rest(&self, settings: &SynthesisSettings) -> bool {
        let notes = self.keyboard.notes(settings.keyboard);
        !self.edits.is_playing()
            && self.voices.is_at_rest(&notes, &settings.voices)
            && self.expansion.is_at_rest(&settings.expansion)
    }

    pub(crate) fn moves_formants(&self, settings: &SynthesisSettings) -> bool {
        let notes = self.keyboard.notes(settings.keyboard);
        self.edits.moves_formants() || self.voices.moves_formants(&notes, &settings.voices)
    }

    fn moves_single_notes(&self, settings: &SynthesisSettings) -> bool {
        self.edits.is_playing() || settings.voices.input_snap().is_some()
    }

    pub(crate) fn reads_fundamental(&self) -> bool {
        self.expansion.needs_fundamental()
    }
}
