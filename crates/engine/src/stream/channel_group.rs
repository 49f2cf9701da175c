//! Channels that are analysed together, from their analysis frame to their shifted sound. With `link`
//! on, one group has them all; with it off, each has its own.

use super::overlap::Overlap;
use crate::renderer::{DeviceLink, RenderTiming, Renderer};
use sinebank_bank::{Frame, FrameLayout, Reducer};
use sinebank_dsp::effects::FrozenLink;
use sinebank_dsp::{AnalysisFrame, Effects, FrameSettings, Needs, Plan, Synthesiser};

/// A group's frame, and the stages that it has been through.
pub type Stages<'a> = (&'a AnalysisFrame, &'a Effects, &'a Synthesiser);

pub struct ChannelGroup {
    /// Of the frame under way. A driver meets them, and puts the result in `analysis`.
    pub needs: Needs,
    pub analysis: AnalysisFrame,
    pub effects: Effects,
    pub synthesiser: Synthesiser,
    reducer: Reducer,
    pub renderer: Renderer,
    pub(super) overlap: Overlap,
}

impl ChannelGroup {
    pub(super) fn new(
        plan: &Plan,
        input_channels: usize,
        layout: &FrameLayout,
        timing: RenderTiming,
        (device, frozen): (&DeviceLink, &FrozenLink),
    ) -> Self {
        let renderer = Renderer::new(layout.clone(), timing, device);
        Self {
            needs: Needs::default(),
            analysis: AnalysisFrame::new(plan, input_channels, layout.max_bins),
            effects: Effects::new(plan, input_channels, frozen),
            synthesiser: Synthesiser::new(plan, layout),
            reducer: Reducer::new(layout),
            overlap: Overlap::new(plan, layout, renderer.delay_frames()),
            renderer,
        }
    }

    pub(super) fn reset(&mut self) {
        self.effects.reset();
        self.synthesiser.reset();
        self.renderer.reset();
    }

    pub(super) fn apply_effects(&mut self, settings: &FrameSettings) {
        (self.effects).apply(&mut self.analysis, &settings.effects, self.needs);
        (self.synthesiser).prepare(&mut self.analysis, &settings.synthesis, self.needs);
    }

    /// Fills and submits the frame under way, and joins the one that is due to the sound.
    pub(super) fn render_frame(
        &mut self,
        settings: &FrameSettings,
        may_shed: bool,
        has_feedback: bool,
        show: impl FnOnce(Stages, &Frame),
    ) {
        let (analysis, frame) = (&self.analysis, self.renderer.frame_mut());
        let ceiling = (self.synthesiser).fill(analysis, &settings.synthesis, self.needs, frame);
        show((analysis, &self.effects, &self.synthesiser), frame);
        (self.overlap).expect(analysis.onset_age_samples, ceiling, &frame.expansion);
        self.reducer.apply(frame);
        self.renderer.submit();
        (self.overlap).add(self.renderer.collect(may_shed), has_feedback);
    }
}
