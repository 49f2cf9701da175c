//! The audio thread's part of an active plugin.

use super::notes::Notes;
use super::parameter::ControlReader;
use super::shared::Shared;
use crate::engine::{MAX_CHANNELS, Pacing, SetupError, Shifter, StreamFormat};
use nice_plug::midi::NoteEvent as HostEvent;
use std::ops::Range;

pub(super) struct Processor {
    pub shifter: Shifter,
    reader: ControlReader,
    notes: Notes,
}

impl Processor {
    pub fn new(format: StreamFormat, shared: &Shared) -> Result<Self, SetupError> {
        let reader = ControlReader::new(&shared.parameters);
        // Hosts' offline flags cannot be trusted, and a bounce must equal playback anyway.
        let shifter = Shifter::linked(format, &reader.controls, Pacing::RealTime, shared.links())?;
        Ok(Self {
            shifter,
            reader,
            notes: Notes::new(),
        })
    }

    pub fn reset(&mut self) {
        self.shifter.reset();
        self.notes.reset();
    }

    /// The framework cuts blocks where a parameter changes; this cuts them at notes.
    pub fn process(
        &mut self,
        shared: &Shared,
        channels: &mut [&mut [f32]],
        events: impl Iterator<Item = HostEvent<()>>,
    ) {
        if self.reader.refresh(&shared.parameters) {
            self.shifter.set_controls(&self.reader.controls);
        }
        let block_samples = channels.first().map_or(0, |samples| samples.len());
        let mut start = 0;
        for event in events {
            let end = (event.timing() as usize).clamp(start, block_samples);
            self.shift(channels, start..end);
            self.notes
                .translate(event, |note| self.shifter.play_note(note));
            start = end;
        }
        self.shift(channels, start..block_samples);
    }

    fn shift(&mut self, channels: &mut [&mut [f32]], run: Range<usize>) {
        let mut runs: [&mut [f32]; MAX_CHANNELS] = Default::default();
        for (slot, samples) in runs.iter_mut().zip(channels) {
            *slot = &mut samples[run.clone()];
        }
        self.shifter.process(&mut runs);
    }
}
