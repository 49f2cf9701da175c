//! What the wrapper runs: the plugin, between a choice of input channels and a mute.

use crate::host_context::{Activating, Processing, transport};
use crate::session::session;
use crate::settings::{Channels, Driver};
use nice_plug::prelude::*;
use sinebank::app::Sinebank;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub const MOST_INPUTS: usize = 64;
/// The wrapper lets JACK's buffer grow to this while it runs.
const JACK_GROWTH_SAMPLES: u32 = 2048;
/// Slow enough on the way up for feedback to be heard coming.
const UNMUTING_SECONDS: f32 = 0.5;
const MUTING_SECONDS: f32 = 0.01;
/// The wrapper's 24-bit samples would wrap round beyond full scale.
const FULL_SCALE: f32 = 1.0 - f32::EPSILON;

const fn layout(inputs: usize) -> AudioIOLayout {
    AudioIOLayout {
        main_input_channels: NonZeroU32::new(inputs as u32),
        main_output_channels: NonZeroU32::new(2),
        ..AudioIOLayout::const_default()
    }
}

/// The one that `--audio-layout=N` names has N inputs.
const LAYOUTS: [AudioIOLayout; MOST_INPUTS] = {
    let (mut layouts, mut index) = ([layout(1); MOST_INPUTS], 0);
    while index < MOST_INPUTS {
        layouts[index] = layout(index + 1);
        index += 1;
    }
    layouts
};

pub struct App {
    plugin: Sinebank,
    channels: Channels,
    is_jack: bool,
    /// From 0, which is muted, to 1.
    fade: f32,
    workspace: [Vec<f32>; 2],
}

impl Default for App {
    fn default() -> Self {
        let launch = session().launch.lock();
        Self {
            plugin: session().project.plugin(),
            channels: launch.channels,
            is_jack: launch.driver == Some(Driver::Jack),
            fade: 0.0,
            workspace: Default::default(),
        }
    }
}

impl Plugin for App {
    const NAME: &'static str = Sinebank::NAME;
    const VENDOR: &'static str = Sinebank::VENDOR;
    const URL: &'static str = Sinebank::URL;
    const EMAIL: &'static str = Sinebank::EMAIL;
    const VERSION: &'static str = Sinebank::VERSION;
    const AUDIO_IO_LAYOUTS: &'static [AudioIOLayout] = &LAYOUTS;
    const MIDI_INPUT: MidiConfig = Sinebank::MIDI_INPUT;
    const MIDI_OUTPUT: MidiConfig = Sinebank::MIDI_OUTPUT;

    type Editor = <Sinebank as Plugin>::Editor;
    type SysExMessage = ();
    type BackgroundTask = <Sinebank as Plugin>::BackgroundTask;

    fn setup_logger() -> Option<bool> {
        Some(crate::errors::listen())
    }

    fn task_executor(&mut self) -> TaskExecutor<Self> {
        self.plugin.task_executor()
    }

    fn params(&self) -> Arc<dyn Params> {
        self.plugin.params()
    }

    fn editor(&mut self, executor: AsyncExecutor<Self>) -> Option<Self::Editor> {
        let for_gui = executor.clone();
        let mut window = self.plugin.editor(AsyncExecutor::new(
            Arc::new(move |task| executor.execute_background(task)),
            Arc::new(move |task| for_gui.execute_gui(task)),
        ))?;
        window.overlay = Some(crate::overlay::create);
        Some(window)
    }

    fn activate(
        &mut self,
        _: &AudioIOLayout,
        config: &BufferConfig,
        _: &mut impl ActivateContext<Self>,
    ) -> bool {
        let longest_block = config.max_buffer_size.max(JACK_GROWTH_SAMPLES) as usize;
        self.workspace.fill(vec![0.0; longest_block]);
        let layout = layout(self.channels.indices().count());
        self.plugin.activate(&layout, config, &mut Activating)
    }

    fn reset(&mut self) {
        self.plugin.reset();
    }

    fn process(
        &mut self,
        buffer: &mut Buffer,
        _: &mut AuxiliaryBuffers,
        wrapper: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        let session = session();
        // The wrapper puts the input into the output's buffers, and if a block is late, JACK plays
        // whatever is in them. So they are cleared at once, and the work is done elsewhere.
        let mut channels = (self.workspace.each_mut()).map(|all| &mut all[..buffer.samples()]);
        for (channel, input) in channels.iter_mut().zip(self.channels.indices()) {
            channel.copy_from_slice(buffer.as_slice()[input]);
        }
        buffer
            .as_slice()
            .iter_mut()
            .for_each(|output| output.fill(0.0));
        session.blocks.fetch_add(1, Relaxed);
        let tempo_bpm = session.tempo_bpm.load(Relaxed);
        let transport = transport(wrapper.transport(), self.is_jack, tempo_bpm);
        let step = match session.is_muted.load(Relaxed) {
            true => -1.0 / (MUTING_SECONDS * transport.sample_rate),
            false => 1.0 / (UNMUTING_SECONDS * transport.sample_rate),
        };
        let mut context = Processing { wrapper, transport };
        let status = self.plugin.process_channels(&mut channels, &mut context);
        let limit = if self.is_jack { f32::MAX } else { FULL_SCALE };
        for (index, frame) in buffer.iter_samples().enumerate() {
            self.fade = (self.fade + step).clamp(0.0, 1.0);
            for (sample, channel) in frame.into_iter().zip(&channels) {
                *sample = (channel[index] * self.fade.powi(2)).clamp(-limit, limit);
            }
        }
        status
    }

    fn deactivate(&mut self) {
        self.plugin.deactivate();
        // Through its executor the plugin holds the wrapper, which would never give up its devices.
        self.plugin = Sinebank::default();
    }
}
