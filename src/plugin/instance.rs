//! One instance, from the host's side: activation, processing and restarts.

use super::containment::contained;
use super::processor::Processor;
use super::shared::Shared;
use super::{state, window};
use crate::engine::StreamFormat;
use nice_plug::prelude::*;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// After this many panics an instance stays muted, so that a lasting fault is no restart loop.
const MAX_RECOVERIES: u32 = 3;

#[derive(Default)]
pub struct Sinebank {
    pub(super) shared: Arc<Shared>,
    processor: Option<Processor>,
    restart_requested: bool,
    panics: u32,
}

const fn layout(name: &'static str, inputs: u32, outputs: u32) -> AudioIOLayout {
    AudioIOLayout {
        main_input_channels: NonZeroU32::new(inputs),
        main_output_channels: NonZeroU32::new(outputs),
        names: PortNames {
            layout: Some(name),
            ..PortNames::const_default()
        },
        ..AudioIOLayout::const_default()
    }
}

impl Sinebank {
    /// Runs `work` unless the processor is missing or has panicked.
    fn with_processor<T>(&mut self, work: impl FnOnce(&mut Processor, &Shared) -> T) -> Option<T> {
        let processor = self
            .processor
            .as_mut()
            .filter(|_| !self.shared.has_failed())?;
        let result = contained(|| work(processor, &self.shared));
        if result.is_none() {
            self.shared.failed.store(true, Ordering::Relaxed);
            self.panics += 1;
        }
        result
    }
}

impl Plugin for Sinebank {
    const NAME: &'static str = "Sinebank";
    const VENDOR: &'static str = "Sinebank";
    const URL: &'static str = "";
    const EMAIL: &'static str = "";
    const VERSION: &'static str = env!("CARGO_PKG_VERSION");

    const AUDIO_IO_LAYOUTS: &'static [AudioIOLayout] = &[
        layout("Stereo", 2, 2),
        layout("Mono", 1, 1),
        layout("Mono to stereo", 1, 2),
    ];
    const MIDI_INPUT: MidiConfig = MidiConfig::MidiCCs;
    const SAMPLE_ACCURATE_AUTOMATION: bool = true;
    /// In VST3, automation points count too, and a host may send one for every sample.
    const INPUT_EVENT_CAPACITY: usize = 8192;

    type Editor = window::Window;
    type SysExMessage = ();
    type BackgroundTask = ();

    fn params(&self) -> Arc<dyn Params> {
        self.shared.clone()
    }

    fn editor(&mut self, _: AsyncExecutor<Self>) -> Option<Self::Editor> {
        contained(|| window::create(self.shared.clone()))?
    }

    fn filter_state(state: &mut PluginState) {
        state::repair(state);
    }

    fn activate(
        &mut self,
        layout: &AudioIOLayout,
        config: &BufferConfig,
        context: &mut impl ActivateContext<Self>,
    ) -> bool {
        self.deactivate();
        let count = |channels: Option<NonZeroU32>| channels.map_or(0, |n| n.get() as usize);
        let format = StreamFormat {
            sample_rate_hz: config.sample_rate.round() as u32,
            input_channels: count(layout.main_input_channels),
            output_channels: count(layout.main_output_channels),
            max_block_samples: config.max_buffer_size as usize,
        };
        match contained(|| Processor::new(format, &self.shared)) {
            Some(Ok(processor)) => {
                context.set_latency_samples(processor.shifter.latency_samples() as u32);
                self.processor = Some(processor);
                self.shared.failed.store(false, Ordering::Relaxed);
            }
            Some(Err(error)) => nice_error!("Sinebank cannot start: {error}"),
            None => self.shared.failed.store(true, Ordering::Relaxed),
        }
        self.processor.is_some()
    }

    fn reset(&mut self) {
        self.with_processor(|processor, _| processor.reset());
    }

    fn process(
        &mut self,
        buffer: &mut Buffer,
        _: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        let channels = buffer.as_slice();
        let outcome = self.with_processor(|processor, shared| {
            processor.process(
                shared,
                channels,
                std::iter::from_fn(|| context.next_event()),
            );
            (
                processor.shifter.tail_samples(),
                processor.shifter.is_outdated(),
            )
        });
        let (tail_samples, needs_restart) = outcome.unwrap_or_else(|| {
            channels.iter_mut().for_each(|samples| samples.fill(0.0));
            (Some(0), self.panics <= MAX_RECOVERIES)
        });
        // Until the restart, the old shifter plays on with the latency that the host knows.
        if needs_restart && !self.restart_requested {
            context.request_restart();
        }
        self.restart_requested = needs_restart;
        match tail_samples {
            Some(samples) => ProcessStatus::Tail(samples as u32),
            None => ProcessStatus::KeepAlive,
        }
    }

    fn deactivate(&mut self) {
        contained(|| self.processor = None);
        self.restart_requested = false;
    }
}

impl Drop for Sinebank {
    fn drop(&mut self) {
        self.deactivate();
    }
}
