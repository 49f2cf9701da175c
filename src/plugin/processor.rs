//! The shifter, fed with the host's parameters, notes and audio.

use super::instance_state::InstanceState;
use super::note_output::{EventPorts, NoteOutput};
use super::notes::NoteTranslator;
use super::parameters::ControlReader;
use super::workarounds::controller_order::ControllerOrder;
use nice_plug::prelude::PluginApi;
use sinebank_engine::{MAX_CHANNELS, Pacing, SetupError, Shifter, StreamFormat};
use std::ops::Range;

pub(super) struct Processor {
    pub format: StreamFormat,
    pub shifter: Shifter,
    reader: ControlReader,
    notes: NoteTranslator,
    controller_order: ControllerOrder,
    is_host_playing: bool,
    #[cfg(any(test, feature = "test-panic"))]
    panic_key: Option<u8>,
}

impl Processor {
    /// Boxed, so that the audio thread can pass it on without allocating.
    pub fn new(format: StreamFormat, shared: &InstanceState) -> Result<Box<Self>, SetupError> {
        let reader = ControlReader::new(&shared.parameters);
        // Also in a bounce, which must have the latency of playback.
        let shifter = Shifter::linked(format, &reader.controls, Pacing::RealTime, shared.links())?;
        Ok(Box::new(Self {
            format,
            shifter,
            reader,
            notes: NoteTranslator::new(),
            controller_order: ControllerOrder::new(),
            is_host_playing: false,
            #[cfg(any(test, feature = "test-panic"))]
            panic_key: super::containment::panic_key(),
        }))
    }

    pub fn reset(&mut self) {
        self.shifter.reset();
        self.notes.reset();
    }

    pub fn read_controls(&mut self, shared: &InstanceState) {
        if self.reader.refresh(&shared.parameters) {
            self.shifter.set_controls(&self.reader.controls);
        }
    }

    /// A host that stops may not wait for the tail, in which the notes would have ended.
    pub fn follow_playback(&mut self, is_playing: bool, output: &mut NoteOutput) {
        let was_playing = std::mem::replace(&mut self.is_host_playing, is_playing);
        if was_playing && !is_playing && self.shifter.sends_notes() {
            self.shifter.interrupt_sent_notes();
            output.end_all();
        }
    }

    /// The framework cuts blocks where a parameter changes; this cuts them at notes.
    pub fn process(
        &mut self,
        channels: &mut [&mut [f32]],
        api: PluginApi,
        output: &mut NoteOutput,
        host: &mut impl EventPorts,
    ) {
        output.begin_block(!self.shifter.sends_notes(), host);
        let block_samples = channels.first().map_or(0, |samples| samples.len());
        let mut start = 0;
        while let Some(event) = host.receive() {
            let end = (event.timing() as usize).clamp(start, block_samples);
            if end > start {
                self.shift(channels, start..end, output, host);
            }
            let is_passed = output.pass(event, host);
            self.notes.translate(event, |note| {
                if is_passed {
                    output.remember(note);
                }
                #[cfg(any(test, feature = "test-panic"))]
                if let sinebank_engine::NoteEvent::On { key, .. } = note {
                    assert_ne!(Some(key), self.panic_key, "a test panic");
                }
                if api != PluginApi::Vst3 || !self.controller_order.hold(note) {
                    self.shifter.play_note(note);
                }
            });
            start = end;
        }
        self.shift(channels, start..block_samples, output, host);
    }

    fn shift(
        &mut self,
        channels: &mut [&mut [f32]],
        run: Range<usize>,
        output: &mut NoteOutput,
        host: &mut impl EventPorts,
    ) {
        (self.controller_order).release(|event| self.shifter.play_note(event));
        let mut runs: [&mut [f32]; MAX_CHANNELS] = Default::default();
        for (slot, samples) in runs.iter_mut().zip(channels) {
            *slot = &mut samples[run.clone()];
        }
        (self.shifter).process_sending(&mut runs, |offset, event| {
            output.send(run.start + offset, event, host)
        });
    }
}
