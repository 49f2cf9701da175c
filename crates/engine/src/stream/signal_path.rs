//! Cuts blocks at the moments where a frame has work to do, and carries the sound between them.

use super::channel_group::{ChannelGroup, Stages};
use super::clock::{Clock, Transport};
use super::control_delay::ControlDelay;
use super::cuts::Cuts;
use super::feedback::{Feedback, FeedbackSettings};
use super::limiter::Limiter;
use super::mixer::Mixer;
use super::schedule::{FrameStep, Schedule};
use super::settings::{
    cut_settings, effect_settings, expansion_settings, feedback_settings, frame_settings,
    note_lead_seconds,
};
use crate::broadcast::Feed;
use crate::controls::{Control, Controls};
use crate::format::StreamFormat;
use crate::kernels::Kernel;
use crate::links::Links;
use crate::renderer::{Pacing, RenderTiming, auto_means_cpu};
use crate::scala::ScalaFeed;
use sinebank_bank::{Frame, FrameLayout};
use sinebank_dsp::analysis::HarmonicGrouping;
use sinebank_dsp::edits::EditList;
use sinebank_dsp::midi::NoteEvent;
use sinebank_dsp::{Effects, FrameSettings, Needs, Plan, Synthesiser};
use std::ops::Range;
use std::sync::Arc;

/// A shifter without its analysis. A driver repeats `begin_run` and `play`, and then does the
/// `due_steps`, in which it gives each group an analysed frame.
pub struct Stream {
    pub(crate) format: StreamFormat,
    pub(crate) plan: Plan,
    /// Of each group.
    pub(crate) layout: FrameLayout,
    /// Never empty. The first speaks for all in what they share.
    pub(crate) groups: Vec<ChannelGroup>,
    pub(crate) controls: Controls,
    /// From the controls at the centre of the frame under way.
    pub(crate) frame_settings: FrameSettings,
    pub(crate) latency_samples: usize,
    control_delay: ControlDelay,
    schedule: Schedule,
    clock: Clock,
    song_seconds: Option<f64>,
    kernel_feed: Feed<Kernel>,
    edit_feed: Feed<EditList>,
    scala_feed: ScalaFeed,
    feedback: Feedback,
    cuts: Cuts,
    mixer: Mixer,
    limiter: Limiter,
    /// False until the first sample, so that controls set before it apply from the start.
    has_started: bool,
}

impl Stream {
    /// Applies from the next input sample, except for the controls that need a new stream.
    pub fn set_controls(&mut self, controls: &Controls) {
        self.controls = *controls;
        self.feedback.aim(self.feedback_settings());
        self.cuts.aim(cut_settings(controls));
        self.mixer.aim(controls);
        self.limiter.aim(controls);
    }

    /// Applies from the next input sample.
    pub fn play_note(&mut self, event: NoteEvent) {
        let early_frames = note_lead_seconds(&self.controls) / self.plan.hop_seconds();
        if let Some(early) = self.control_delay.queue_note(event, early_frames as u64) {
            play_now(&mut self.groups, early);
        }
    }

    /// Sets the place in the song, from the next input sample.
    pub fn set_transport(&mut self, transport: Transport) {
        let old_bpm = self.clock.tempo_bpm;
        self.clock.set_transport(transport);
        if self.clock.tempo_bpm != old_bpm && self.controls.is_on(Control::SYNC) {
            self.feedback.aim(self.feedback_settings());
        }
    }

    /// Of the centre of the frame under way; `None` while the host stands or gives no position.
    pub fn song_seconds(&self) -> Option<f64> {
        self.song_seconds
    }

    /// How long output can go on after the input falls silent; `None` for ever.
    pub fn tail_samples(&self) -> Option<usize> {
        let repeats = self.feedback.ringing_samples()? + self.cuts.ringing_samples();
        // Echoes that are on their way outlast a delay that has been shortened.
        let pending = self.groups.iter().map(|it| it.overlap.pending_samples());
        let delayed = pending.fold(self.ringing_samples()? + self.delay_samples(), usize::max);
        Some(self.latency_samples + delayed + repeats)
    }

    pub(crate) fn new(
        plan: Plan,
        format: StreamFormat,
        controls: &Controls,
        pacing: Pacing,
        links: &Links,
    ) -> Self {
        let (rate_hz, hop_samples) = (format.sample_rate_hz, plan.hop_samples);
        let timing = RenderTiming {
            sample_rate_hz: rate_hz,
            hop_samples,
            max_block_samples: format.max_block_samples,
            base_latency_samples: plan.latency_samples(),
            pacing,
            auto_means_cpu: auto_means_cpu(controls),
            has_feedback: controls.get(Control::FEEDBACK) > 0.0,
        };
        let (count, inputs, outputs) = match format.input_channels {
            all if all == 1 || controls.is_on(Control::LINK) => (1, all, format.output_channels),
            // Each is rendered in stereo and gives its own side, so that panning still works.
            2 => (2, 1, 2),
            all => (all, 1, 1),
        };
        let max_copies = expansion_settings(controls).max_copies();
        let layout = Synthesiser::layout(&plan, outputs, Effects::max_bins(&plan), max_copies);
        let group =
            |frozen| ChannelGroup::new(&plan, inputs, &layout, timing, (&links.device, &frozen));
        let groups = Vec::from_iter(links.frozen.split(count).map(group));
        let latency_samples =
            plan.latency_samples() + groups[0].renderer.delay_frames() * hop_samples;
        let mut stream = Self {
            format,
            layout,
            groups,
            controls: *controls,
            frame_settings: frame_settings(controls, links.scala.feed().table()),
            latency_samples,
            control_delay: ControlDelay::new(plan.look_ahead_samples.div_ceil(hop_samples)),
            schedule: Schedule::new(&plan),
            clock: Clock::new(rate_hz),
            song_seconds: None,
            kernel_feed: links.kernel.feed(),
            edit_feed: links.edits.feed(),
            scala_feed: links.scala.feed().clone(),
            feedback: Feedback::new(format, hop_samples),
            cuts: Cuts::new(rate_hz, latency_samples, hop_samples),
            mixer: Mixer::new(
                format.output_channels,
                rate_hz,
                latency_samples,
                hop_samples,
            ),
            limiter: Limiter::new(rate_hz, latency_samples),
            has_started: false,
            plan,
        };
        stream.prepare_kernel();
        stream.set_controls(controls);
        stream
    }

    /// Forgets all buffered audio and held notes.
    pub(crate) fn reset(&mut self) {
        self.groups.iter_mut().for_each(ChannelGroup::reset);
        self.clock.reset();
        self.control_delay.reset();
        self.limiter.reset();
        self.has_started = false;
    }

    /// Returns how many of `samples` can be played before there is work to do. That is none at the
    /// very start, where a frame begins.
    pub(crate) fn begin_run(&mut self, samples: usize) -> usize {
        if !std::mem::replace(&mut self.has_started, true) {
            let samples_ago = |frame| self.plan.look_ahead_samples - frame * self.plan.hop_samples;
            (self.control_delay).prime(&self.controls, |it| {
                self.clock.song_seconds(samples_ago(it))
            });
            self.feedback.prime(self.feedback_settings());
            self.cuts.prime(cut_settings(&self.controls));
            self.mixer.prime(&self.controls);
            (self.groups.iter_mut())
                .for_each(|group| group.overlap.reset(self.plan.spread_samples));
            self.schedule.reset();
            return 0;
        }
        if self.schedule.is_at_frame_centre() {
            self.control_delay
                .take_snapshot(&self.controls, self.clock.song_seconds(0));
        }
        samples.min(self.schedule.samples_to_next_stop())
    }

    /// Replaces a `run` of sanitised input with output. `analyse` is given each channel of the input,
    /// with the feedback added.
    pub(crate) fn play(
        &mut self,
        channels: &mut [&mut [f32]],
        run: Range<usize>,
        mut analyse: impl FnMut(usize, &[f32]),
    ) {
        let (inputs, copies) = channels.split_at_mut(self.format.input_channels);
        let input = |channel: usize| &inputs[channel][run.clone()];
        let overlap = |channel: usize| &self.groups[channel % self.groups.len()].overlap;
        let sides = self.layout.channels;
        (self.feedback).run(input, |channel| {
            overlap(channel).unread_feedback(channel % sides)
        });
        for channel in 0..inputs.len() {
            let sum = self.feedback.sum(channel);
            analyse(channel, sum.unwrap_or(input(channel)));
        }
        for copy in copies {
            copy[run.clone()].copy_from_slice(input(0));
        }
        self.cuts.begin_run(run.len());
        self.mixer.begin_run(run.len());
        for (channel, samples) in channels.iter_mut().enumerate() {
            let wet = (self.cuts).filter(channel, overlap(channel).unread(channel % sides));
            self.mixer.mix(channel, &mut samples[run.clone()], wet);
        }
        self.limiter.limit(channels, run.clone());
        (self.groups.iter_mut()).for_each(|group| group.overlap.advance(run.len()));
        self.clock.advance(run.len());
        self.schedule.advance(run.len());
    }

    pub(crate) fn due_steps(&self) -> impl Iterator<Item = FrameStep> + use<> {
        self.schedule.due_steps()
    }

    /// Takes the controls and notes at the next frame's centre, and works out each group's needs.
    /// A file's `input_seconds` take the place of the host's position.
    pub(crate) fn begin_frame(&mut self, input_seconds: Option<f64>) {
        let (controls, song_seconds) =
            (self.control_delay).next_frame(|event| play_now(&mut self.groups, event));
        self.frame_settings = frame_settings(&controls, self.scala_feed.table());
        self.song_seconds = input_seconds.or(song_seconds);
        self.kernel_feed.update();
        self.edit_feed.update();
        let (seconds, beats) = self.clock.position(self.plan.look_ahead_samples);
        let expansion = &mut self.frame_settings.synthesis.expansion;
        (expansion.kernel.seconds, expansion.kernel.beats) = (seconds as f32, beats as f32);
        expansion.tempo_bpm = self.clock.tempo_bpm as f32;
        let is_built = self.prepare_kernel();
        let place = self
            .edit_feed
            .value()
            .map(Arc::as_ref)
            .zip(self.song_seconds);
        // Unlinked channels could each hear something else.
        let reports = self.groups.len() == 1;
        for group in &mut self.groups {
            group.synthesiser.edits.begin_frame(place, reports);
            (group.synthesiser).want_kernel(self.kernel_feed.value(), is_built);
            group.needs =
                (self.frame_settings).needs(&self.plan, &group.effects, &group.synthesiser);
        }
    }

    /// Of a new stream whose controls will not change: what every frame will need, if that is known.
    pub(crate) fn lasting_needs(&self) -> Option<Needs> {
        let settings = frame_settings(&self.controls, self.scala_feed.table());
        let group = &self.groups[0];
        let mut needs = settings.needs(&self.plan, &group.effects, &group.synthesiser);
        // Notes that are still to come may move formants.
        needs.formants = settings.synthesis.voices.has_formant_settings();
        let is_known = !needs.is_exact && needs.grouping != HarmonicGrouping::Never;
        let has_edits = self.edit_feed.value().is_some_and(|it| it.changes_sound());
        (is_known && !has_edits && self.feedback_settings().is_none()).then_some(needs)
    }

    /// Call it once each group has its analysed frame.
    pub(crate) fn apply_effects(&mut self) {
        (self.groups.iter_mut()).for_each(|group| group.apply_effects(&self.frame_settings));
    }

    /// `show` sees the first group's frame.
    pub(crate) fn render_frame(&mut self, may_shed: bool, mut show: impl FnMut(Stages, &Frame)) {
        for (index, group) in self.groups.iter_mut().enumerate() {
            let show = |stages: Stages, frame: &Frame| {
                if index == 0 {
                    show(stages, frame);
                }
            };
            group.render_frame(&self.frame_settings, may_shed, self.feedback.is_on(), show);
        }
    }

    /// Has each group's device build the kernel. True once all are ready for it.
    fn prepare_kernel(&mut self) -> bool {
        let (groups, kernel) = (self.groups.iter_mut(), self.kernel_feed.value());
        groups.fold(true, |all, it| it.renderer.prepare_kernel(kernel) & all)
    }

    /// How long the analysis and the effects draw a sound out.
    fn ringing_samples(&self) -> Option<usize> {
        let effects = effect_settings(&self.controls);
        let analysis_samples = self.plan.longest_window_samples() / 2 + self.plan.hop_samples;
        Some(analysis_samples + self.groups[0].effects.ringing_samples(&effects)?)
    }

    fn delay_samples(&self) -> usize {
        let mut expansion = expansion_settings(&self.controls);
        expansion.tempo_bpm = self.clock.tempo_bpm as f32;
        expansion.longest_delay_samples(&self.plan)
    }

    fn feedback_settings(&self) -> Option<FeedbackSettings> {
        let repeat_samples = self.latency_samples.max(self.delay_samples());
        feedback_settings(&self.controls, repeat_samples, || self.ringing_samples())
    }
}

fn play_now(groups: &mut [ChannelGroup], event: NoteEvent) {
    (groups.iter_mut()).for_each(|group| group.synthesiser.play_note(event));
}
