//! The audio thread's side of an active instance. Playing a block allocates nothing.

use super::callbacks::{Host, as_audio_thread};
use super::events::{as_midi, transport};
use super::{Event, Layout, Setup};
use clack_extensions::params::PluginParams;
use clack_extensions::tail::{PluginTail, TailLength};
use clack_host::prelude::*;
use sinebank_engine::song::HostPosition;

const EVENTS_PER_BLOCK: usize = 4096;

pub struct Player {
    processor: PluginAudioProcessor<Host>,
    parameter_ids: Vec<ClapId>,
    events: EventBuffer,
    replies: EventBuffer,
    input_ports: AudioPorts,
    output_ports: AudioPorts,
    input: Vec<Vec<f32>>,
    output: Vec<Vec<f32>>,
    block_samples: usize,
    sample_rate_hz: f64,
    /// Of the next block. It moves on while the host plays.
    pub position: HostPosition,
}

impl Player {
    pub(super) fn new(
        processor: StoppedPluginAudioProcessor<Host>,
        setup: Setup,
        parameter_ids: Vec<ClapId>,
    ) -> Self {
        let (inputs, outputs) = match setup.layout {
            Layout::Stereo => (2, 2),
            Layout::Mono => (1, 1),
            Layout::MonoToStereo => (1, 2),
        };
        Self {
            processor: processor.into(),
            parameter_ids,
            events: EventBuffer::with_capacity(EVENTS_PER_BLOCK),
            replies: EventBuffer::with_capacity(EVENTS_PER_BLOCK),
            input_ports: AudioPorts::with_capacity(inputs, 1),
            output_ports: AudioPorts::with_capacity(outputs, 1),
            input: vec![vec![0.0; setup.max_block_samples]; inputs],
            output: vec![vec![0.0; setup.max_block_samples]; outputs],
            block_samples: 0,
            sample_rate_hz: setup.sample_rate_hz,
            position: HostPosition::NotGiven,
        }
    }

    /// For the next block, in order of time.
    pub fn queue(&mut self, offset_samples: usize, event: Event) {
        event.push(offset_samples as u32, &self.parameter_ids, &mut self.events);
    }

    /// Takes a slice for each input channel.
    pub fn process<'a>(&mut self, block: impl Iterator<Item = &'a [f32]>) {
        for (buffer, samples) in self.input.iter_mut().zip(block) {
            self.block_samples = samples.len();
            buffer[..samples.len()].copy_from_slice(samples);
        }
        let length = self.block_samples;
        // Shows up any sample that the plugin leaves unwritten.
        self.output
            .iter_mut()
            .for_each(|buffer| buffer[..length].fill(f32::NAN));
        let inputs = self
            .input
            .iter_mut()
            .map(|buffer| InputChannel::variable(&mut buffer[..length]));
        let inputs = self.input_ports.with_input_buffers([AudioPortBuffer {
            channels: AudioPortBufferType::f32_input_only(inputs),
            latency: 0,
        }]);
        let outputs = self.output.iter_mut().map(|buffer| &mut buffer[..length]);
        let mut outputs = self.output_ports.with_output_buffers([AudioPortBuffer {
            channels: AudioPortBufferType::f32_output_only(outputs),
            latency: 0,
        }]);
        self.replies.clear();
        let transport = (self.position.seconds()).map(|_| transport(0, self.position));
        if let HostPosition::Playing(seconds) = &mut self.position {
            *seconds += length as f64 / self.sample_rate_hz;
        }
        as_audio_thread(|| {
            let processor = self.processor.ensure_processing_started().unwrap();
            let (events, replies) = (self.events.as_input(), &mut self.replies.as_output());
            processor
                .process(
                    &inputs,
                    &mut outputs,
                    &events,
                    replies,
                    None,
                    transport.as_ref(),
                )
                .unwrap();
        });
        self.events.clear();
    }

    /// The last block, a slice for each channel.
    pub fn output(&self) -> impl Iterator<Item = &[f32]> {
        self.output
            .iter()
            .map(|buffer| &buffer[..self.block_samples])
    }

    /// The MIDI that came with the last block, with each message's place in it.
    pub fn sent(&self) -> impl Iterator<Item = (usize, [u8; 3])> {
        (self.replies.iter()).filter_map(|it| Some((it.header().time() as usize, as_midi(it)?)))
    }

    /// Delivers the queued events without audio.
    pub fn flush(&mut self) {
        let mut handle = self.processor.plugin_handle();
        let params: PluginParams = handle.get_extension().unwrap();
        as_audio_thread(|| {
            params.flush_active(
                &mut handle,
                &self.events.as_input(),
                &mut self.replies.as_output(),
            )
        });
        self.events.clear();
    }

    pub fn reset(&mut self) {
        as_audio_thread(|| self.processor.reset());
    }

    /// The next block starts processing again.
    pub fn stop(&mut self) {
        as_audio_thread(|| _ = self.processor.ensure_processing_stopped());
    }

    /// `None` is for ever.
    pub fn tail_samples(&mut self) -> Option<usize> {
        let handle = self.processor.plugin_handle();
        match handle.get_extension::<PluginTail>().unwrap().get(&handle) {
            TailLength::Finite(samples) => Some(samples as usize),
            TailLength::Infinite => None,
        }
    }

    pub(super) fn into_stopped(self) -> StoppedPluginAudioProcessor<Host> {
        as_audio_thread(|| self.processor.into_stopped())
    }
}
