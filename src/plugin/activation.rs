//! An active instance: runs its processor, and replaces it after a panic or a change of latency.

use super::containment::contained;
use super::instance_state::InstanceState;
use super::note_output::{HostPorts, NoteOutput};
use super::processor::Processor;
use super::spare_dry::SpareDry;
use super::transport;
use super::workarounds::rebuild::{BackgroundJob, Rebuilder};
use nice_plug::prelude::*;
use sinebank_engine::HostPace;
use sinebank_engine::controls::Control;
use std::time::Instant;

pub(super) struct Activation {
    /// First, so that a build under way has ended before anything else is dropped.
    rebuilder: Rebuilder,
    processor: Box<Processor>,
    spare_dry: SpareDry,
    restart_requested: bool,
    /// False until the first block after activation or a reset.
    streaming: bool,
}

impl Activation {
    pub fn new(processor: Box<Processor>) -> Self {
        Self {
            rebuilder: Rebuilder::new(processor.format),
            spare_dry: SpareDry::new(processor.format),
            processor,
            restart_requested: false,
            streaming: false,
        }
    }

    pub fn host_pace(&mut self) -> &mut HostPace {
        self.processor.shifter.host_pace()
    }

    pub fn reset(&mut self, shared: &InstanceState) {
        self.streaming = false;
        self.spare_dry.reset();
        self.with_processor(shared, Processor::reset);
    }

    pub fn process<P: Plugin<BackgroundTask = BackgroundJob, SysExMessage = ()>>(
        &mut self,
        shared: &InstanceState,
        channels: &mut [&mut [f32]],
        output: &mut NoteOutput,
        context: &mut impl ProcessContext<P>,
    ) -> ProcessStatus {
        // A processor that has just been made or reset knows nothing of the notes that were sent.
        if self.adopt_new_processor(shared, context) || !self.streaming {
            output.end_all();
        }
        let outdated = self.with_processor(shared, |processor| {
            processor.read_controls(shared);
            processor.shifter.is_outdated()
        });
        if outdated == Some(true) || shared.health.may_recover() {
            self.ask_for_new_processor(shared, context);
        } else {
            self.restart_requested = false;
        }
        let block_samples = channels.first().map_or(0, |samples| samples.len());
        if let Some(job) = self.rebuilder.advance(block_samples) {
            context.execute_background(job);
        }
        self.streaming = true;

        self.spare_dry.record(channels);
        let tail_samples = self.with_processor(shared, |processor| {
            transport::follow(
                &mut processor.shifter,
                context.transport(),
                shared.is_position_late,
            );
            processor.follow_playback(context.transport().playing, output);
            let api = context.plugin_api();
            processor.process(channels, api, output, &mut HostPorts::new(context));
            processor.shifter.tail_samples()
        });
        if tail_samples.is_none() {
            channels.iter_mut().for_each(|samples| samples.fill(0.0));
            output.end_all_now(&mut HostPorts::new(context));
        }
        let latency_samples = self.processor.shifter.latency_samples();
        (self.spare_dry).fill_in(channels, latency_samples, tail_samples.is_some(), || {
            dry_gain(shared)
        });
        match tail_samples.unwrap_or(Some(latency_samples)) {
            Some(samples) => ProcessStatus::Tail(samples as u32),
            None => ProcessStatus::KeepAlive,
        }
    }

    /// Until it comes, the old shifter plays on with the latency that the host knows.
    fn ask_for_new_processor<P: Plugin>(
        &mut self,
        shared: &InstanceState,
        context: &impl ProcessContext<P>,
    ) {
        if context.plugin_api() == PluginApi::Clap {
            if !std::mem::replace(&mut self.restart_requested, true) {
                context.request_restart();
            }
            return;
        }
        self.rebuilder.request();
        if !self.streaming {
            // The only allocation on the audio thread. Some hosts hand over `mode` only with the
            // first block, and a bounce would outrun the background thread and begin in the old one.
            (self.rebuilder).build_here(|format| Processor::new(format, shared).ok());
            self.adopt_new_processor(shared, context);
        }
    }

    /// Returns whether one had come.
    fn adopt_new_processor<P: Plugin>(
        &mut self,
        shared: &InstanceState,
        context: &impl ProcessContext<P>,
    ) -> bool {
        let mut pace = *self.host_pace();
        let has_come = self.rebuilder.deliver(&mut self.processor);
        if has_come {
            // Some hosts answer a new latency with a restart.
            pace.expect_restart(Instant::now());
            *self.host_pace() = pace;
            context.set_latency_samples(self.processor.shifter.latency_samples() as u32);
            self.spare_dry.hand_over();
            shared.health.recover();
        }
        has_come
    }

    /// Runs `work` unless the processor has panicked.
    fn with_processor<T>(
        &mut self,
        shared: &InstanceState,
        work: impl FnOnce(&mut Processor) -> T,
    ) -> Option<T> {
        if shared.health.has_failed() {
            return None;
        }
        let result = contained(|| work(&mut self.processor));
        if result.is_none() {
            shared.health.fail();
        }
        result
    }
}

fn dry_gain(shared: &InstanceState) -> f32 {
    let controls = shared.controls();
    match controls.is_on(Control::BYPASS) {
        true => 1.0,
        false => controls.amplitude(Control::GAIN) * (1.0 - controls.fraction(Control::MIX)),
    }
}
