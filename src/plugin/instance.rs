//! One instance, from the host's side: the calls that it makes.

use super::activation::Activation;
use super::containment::contained;
use super::identity::{Standard, Variant};
use super::instance_state::InstanceState;
use super::note_output::{HostPorts, NoteOutput};
use super::processor::Processor;
use super::workarounds::panic_hook::report_panics_briefly;
use super::workarounds::rebuild::{BackgroundJob, drain};
use super::{state, window};
use nice_plug::prelude::*;
use sinebank_engine::{HostPace, StreamFormat};
use std::sync::Arc;
use std::time::Instant;

pub type Sinebank = Instance<Standard>;

pub struct Instance<V: Variant> {
    pub(super) shared: Arc<InstanceState>,
    /// `None` also while it is active at a sample rate that no shifter serves.
    activation: Option<Activation>,
    input_channels: usize,
    /// As the last activation left it.
    host_pace: HostPace,
    note_output: NoteOutput,
    executor: Option<AsyncExecutor<Self>>,
}

impl<V: Variant> Default for Instance<V> {
    fn default() -> Self {
        report_panics_briefly();
        Self {
            shared: Arc::new(InstanceState::new::<V>()),
            activation: None,
            input_channels: 0,
            host_pace: HostPace::default(),
            note_output: NoteOutput::default(),
            executor: None,
        }
    }
}

impl<V: Variant> Instance<V> {
    /// In place.
    pub fn process_channels(
        &mut self,
        channels: &mut [&mut [f32]],
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        match &mut self.activation {
            Some(activation) => {
                activation.process(&self.shared, channels, &mut self.note_output, context)
            }
            None => {
                self.note_output.end_all_now(&mut HostPorts::new(context));
                pass_dry(channels, self.input_channels)
            }
        }
    }
}

impl<V: Variant> Plugin for Instance<V> {
    const NAME: &'static str = V::NAME;
    const VENDOR: &'static str = "Sinebank";
    const URL: &'static str = "";
    const EMAIL: &'static str = "";
    const VERSION: &'static str = env!("CARGO_PKG_VERSION");

    const AUDIO_IO_LAYOUTS: &'static [AudioIOLayout] = V::LAYOUTS;
    const MIDI_INPUT: MidiConfig = MidiConfig::MidiCCs;
    const MIDI_OUTPUT: MidiConfig = match V::HAS_MIDI_OUTPUT {
        true => MidiConfig::MidiCCs,
        false => MidiConfig::None,
    };
    const SAMPLE_ACCURATE_AUTOMATION: bool = true;
    /// In VST3, automation points count too, and a host may send one for every sample.
    const INPUT_EVENT_CAPACITY: usize = 8192;

    type Editor = window::Window;
    type SysExMessage = ();
    type BackgroundTask = BackgroundJob;

    fn task_executor(&mut self) -> TaskExecutor<Self> {
        let shared = self.shared.clone();
        Box::new(move |task| task.run(|format| Processor::new(format, &shared).ok()))
    }

    fn params(&self) -> Arc<dyn Params> {
        self.shared.clone()
    }

    fn editor(&mut self, executor: AsyncExecutor<Self>) -> Option<Self::Editor> {
        self.executor = Some(executor);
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
        // The framework activates an active plugin again to load its state.
        if let Some(activation) = &mut self.activation {
            activation.host_pace().expect_restart(Instant::now());
        }
        self.deactivate();
        self.host_pace.reset(Instant::now());
        // In VST3, nice-plug 0.4.2 gives the mode of the set-up before this one.
        self.host_pace.declared_playback = (context.plugin_api() != PluginApi::Vst3)
            .then_some(config.process_mode != ProcessMode::Offline);
        let count = |channels: Option<NonZeroU32>| channels.map_or(0, |n| n.get() as usize);
        let mut format = StreamFormat::new(
            config.sample_rate.round() as u32,
            count(layout.main_output_channels),
            config.max_buffer_size as usize,
        );
        format.input_channels = count(layout.main_input_channels);
        self.input_channels = format.input_channels;
        let Some(made) = contained(|| Processor::new(format, &self.shared)) else {
            self.shared.health.fail();
            return false;
        };
        self.shared.health.recover();
        *self.shared.health.refusal.lock() = made.as_ref().err().cloned();
        match made {
            Ok(mut processor) => {
                *processor.shifter.host_pace() = self.host_pace;
                context.set_latency_samples(processor.shifter.latency_samples() as u32);
                self.activation = Some(Activation::new(processor));
            }
            // A host would answer a refusal by muting the track, or by dropping the plugin.
            Err(error) => {
                nice_warn!("Sinebank passes only the dry sound: {error}");
                context.set_latency_samples(0);
            }
        }
        true
    }

    fn reset(&mut self) {
        if let Some(activation) = &mut self.activation {
            activation.reset(&self.shared);
        }
    }

    fn process(
        &mut self,
        buffer: &mut Buffer,
        _: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        self.process_channels(buffer.as_slice(), context)
    }

    fn deactivate(&mut self) {
        if let Some(activation) = &mut self.activation {
            self.host_pace = *activation.host_pace();
        }
        if let (Some(_), Some(executor)) = (&self.activation, &self.executor) {
            drain(|task| executor.execute_background(task));
        }
        contained(|| self.activation = None);
    }
}

/// The framework has already copied each input to its output.
fn pass_dry(channels: &mut [&mut [f32]], input_channels: usize) -> ProcessStatus {
    let samples = channels.iter_mut().flat_map(|samples| samples.iter_mut());
    (samples.filter(|sample| !sample.is_finite())).for_each(|sample| *sample = 0.0);
    if let ([left, right], 1) = (channels, input_channels) {
        right.copy_from_slice(left);
    }
    ProcessStatus::Normal
}

impl<V: Variant> Drop for Instance<V> {
    fn drop(&mut self) {
        contained(|| self.activation = None);
    }
}
