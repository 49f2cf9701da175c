//! Channels that are analysed together, from their input to their shifted sound. With `link` on, one
//! group has them all; with it off, each has its own.

use crate::ceiling::Ceiling;
use crate::format::StreamFormat;
use crate::overlap::Overlap;
use crate::renderer::{RenderTiming, Renderer};
use crate::shifter::Links;
use sinebank_bank::Frame;
use sinebank_dsp::midi::NoteEvent;
use sinebank_dsp::{FramePipeline, PipelineSettings, Plan};
use sinebank_kernel::Kernel;
use std::sync::Arc;

pub(super) struct ChannelGroup {
    pub pipeline: FramePipeline,
    pub renderer: Renderer,
    ceiling: Ceiling,
    overlap: Overlap,
}

pub(super) struct ChannelGroups {
    /// Never empty.
    all: Vec<ChannelGroup>,
    /// Of each group.
    output_channels: usize,
}

impl ChannelGroups {
    pub fn new(
        plan: &Plan,
        format: StreamFormat,
        is_linked: bool,
        max_copies: usize,
        timing: RenderTiming,
        links: &Links,
    ) -> Self {
        let (count, input_channels, output_channels) = match format.input_channels {
            channels if is_linked || channels == 1 => (1, channels, format.output_channels),
            // Each is rendered in stereo and gives its own side, so that panning still works.
            2 => (2, 1, 2),
            channels => (channels, 1, 1),
        };
        let group = |frozen| {
            let pipeline =
                FramePipeline::new(plan, input_channels, output_channels, max_copies, &frozen);
            let layout = pipeline.layout();
            let renderer = Renderer::new(layout.clone(), timing, &links.device);
            ChannelGroup {
                ceiling: Ceiling::new(&layout, renderer.delay_frames()),
                overlap: Overlap::new(plan, output_channels, renderer.delay_frames()),
                pipeline,
                renderer,
            }
        };
        Self {
            all: links.frozen.split(count).map(group).collect(),
            output_channels,
        }
    }

    /// It speaks for all in what they share, and is the one that an editor shows.
    pub fn first(&self) -> &ChannelGroup {
        &self.all[0]
    }

    pub fn reset(&mut self) {
        for group in &mut self.all {
            group.pipeline.reset();
            group.renderer.reset();
        }
    }

    pub fn start(&mut self) {
        for group in &mut self.all {
            group.ceiling.reset();
            group.overlap.reset(group.pipeline.plan().spread_samples);
        }
    }

    pub fn pipelines(&mut self) -> impl Iterator<Item = &mut FramePipeline> {
        self.all.iter_mut().map(|group| &mut group.pipeline)
    }

    /// If one group has all the channels.
    pub fn only_pipeline(&mut self) -> Option<&mut FramePipeline> {
        match &mut self.all[..] {
            [group] => Some(&mut group.pipeline),
            _ => None,
        }
    }

    pub fn play_note(&mut self, event: NoteEvent) {
        self.pipelines()
            .for_each(|pipeline| pipeline.play_note(event));
    }

    /// Has each group's device build a kernel. True once all are ready for it.
    pub fn prepare_kernel(&mut self, kernel: Option<&Arc<Kernel>>) -> bool {
        let groups = self.all.iter_mut();
        groups.fold(true, |are_built, group| {
            group.renderer.prepare_kernel(kernel) & are_built
        })
    }

    pub fn begin_frame(&mut self, settings: &PipelineSettings, kernel: Option<&Arc<Kernel>>) {
        let is_built = self.prepare_kernel(kernel);
        for pipeline in self.pipelines() {
            pipeline.want_kernel(kernel, is_built);
            pipeline.begin_frame(pipeline.latest_centre(), settings);
        }
    }

    pub fn run_stages(&mut self, settings: &PipelineSettings) {
        let mut settings = *settings;
        for pipeline in self.pipelines() {
            pipeline.run_stages(&settings);
            (settings.is_displayed, settings.reads_pitch) = (false, false);
        }
    }

    /// Fills and submits the frame under way, and joins the one that is due to the sound. `show`
    /// sees the first group's.
    pub fn render_frame(
        &mut self,
        settings: &PipelineSettings,
        may_shed: bool,
        has_feedback: bool,
        mut show: impl FnMut(&FramePipeline, &Frame),
    ) {
        for (index, group) in self.all.iter_mut().enumerate() {
            let (pipeline, frame) = (&mut group.pipeline, group.renderer.frame_mut());
            pipeline.fill_frame(settings, frame);
            if index == 0 {
                show(pipeline, frame);
            }
            (group.overlap).expect(pipeline.onset_age_samples(), &frame.expansion);
            group.ceiling.expect(pipeline.ceiling(settings, frame));
            group.renderer.submit();
            let blocks = group.ceiling.limit(group.renderer.collect(may_shed));
            group.overlap.add(blocks, has_feedback);
        }
    }

    pub fn push(&mut self, channel: usize, samples: &[f32]) {
        let count = self.all.len();
        (self.all[channel % count].pipeline).push(channel / count, samples);
    }

    /// The shifted sound that is ready.
    pub fn unread(&self, channel: usize) -> &[f32] {
        (self.overlap(channel)).unread(channel % self.output_channels)
    }

    pub fn unread_feedback(&self, channel: usize) -> &[f32] {
        (self.overlap(channel)).unread_feedback(channel % self.output_channels)
    }

    pub fn advance(&mut self, samples: usize) {
        (self.all.iter_mut()).for_each(|group| group.overlap.advance(samples));
    }

    fn overlap(&self, channel: usize) -> &Overlap {
        &self.all[channel % self.all.len()].overlap
    }
}
