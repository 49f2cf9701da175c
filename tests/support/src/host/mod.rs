//! A CLAP host for the bundled plugin, shared by the tests and `examples/paced_host`.

#![allow(unsafe_code)]

mod callbacks;
mod events;
mod parameters;
mod player;
mod state;
pub mod status_log;
mod window;

pub use events::{Event, Note};
pub use player::Player;

use callbacks::{Host, Requests};
use clack_extensions::audio_ports_config::PluginAudioPortsConfig;
use clack_extensions::latency::PluginLatency;
use clack_host::extensions::{Extension, PluginExtensionSide};
use clack_host::prelude::*;
use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;

/// The order of the plugin's port configurations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Stereo,
    Mono,
    MonoToStereo,
}

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub sample_rate_hz: f64,
    pub max_block_samples: usize,
    pub layout: Layout,
}

impl Setup {
    pub const MONO: Self = Self {
        sample_rate_hz: 48_000.0,
        max_block_samples: 512,
        layout: Layout::Mono,
    };
    pub const STEREO: Self = Self {
        layout: Layout::Stereo,
        ..Self::MONO
    };
}

/// Beside the profile's folder, which holds `deps` or `examples`, which holds this program.
pub fn bundle_path() -> PathBuf {
    let program = std::env::current_exe().unwrap();
    program
        .ancestors()
        .nth(3)
        .unwrap()
        .join("bundled/Sinebank.clap")
}

pub fn load_bundle() -> PluginEntry {
    let path = bundle_path();
    // SAFETY: the file is this project's own plugin.
    unsafe { PluginEntry::load(&path) }.unwrap_or_else(|error| {
        panic!(
            "cannot load {}: {error}; run `cargo xtask bundle`",
            path.display()
        )
    })
}

/// One instance, on its main thread.
pub struct Plugin {
    /// Present while active, unless it is lent.
    player: Option<Player>,
    instance: PluginInstance<Host>,
    setup: Setup,
    parameter_ids: Vec<ClapId>,
    /// How often the plugin has been restarted at its own request.
    pub restarts: usize,
    /// The MIDI that it has sent, with each message's sample in its call of `play`.
    pub sent: Vec<(usize, [u8; 3])>,
}

impl Plugin {
    pub fn load() -> Self {
        Self::from_entry(&load_bundle())
    }

    /// An inactive instance on the CPU, with settings as they are typed: `pitch=7 mode=live`.
    pub fn configured(entry: &PluginEntry, settings: &str) -> Self {
        let mut plugin = Self::from_entry(entry);
        plugin.choose_device("cpu");
        for setting in settings.split_whitespace() {
            plugin.apply(setting).unwrap();
        }
        plugin
    }

    pub fn from_entry(entry: &PluginEntry) -> Self {
        let info = HostInfo::new("Sinebank tests", "Sinebank", "", "1").unwrap();
        let id = c"org.sinebank.sinebank";
        let instance = PluginInstance::new(
            |_| Requests::new(),
            |shared| callbacks::MainThread(shared),
            entry,
            id,
            &info,
        )
        .unwrap();
        let mut plugin = Self {
            player: None,
            instance,
            setup: Setup::STEREO,
            parameter_ids: Vec::new(),
            restarts: 0,
            sent: Vec::new(),
        };
        plugin.parameter_ids = plugin.parameters().iter().map(|info| info.id).collect();
        plugin
    }

    pub fn extension<E: Extension<ExtensionSide = PluginExtensionSide>>(&self) -> E {
        self.instance
            .plugin_shared_handle()
            .get_extension()
            .unwrap()
    }

    pub fn handle(&mut self) -> PluginMainThreadHandle<'_> {
        self.instance.plugin_handle()
    }

    /// Also serves the restart by which the framework announces a new latency.
    pub fn activate(&mut self, setup: Setup) {
        self.try_activate(setup).unwrap();
        self.serve_requests();
    }

    pub fn try_activate(&mut self, setup: Setup) -> Result<(), PluginInstanceError> {
        self.deactivate();
        self.setup = setup;
        let ports: PluginAudioPortsConfig = self.extension();
        ports
            .select(&self.handle(), ClapId::new(setup.layout as u32))
            .unwrap();
        let configuration = PluginAudioConfiguration {
            sample_rate: setup.sample_rate_hz,
            min_frames_count: 1,
            max_frames_count: setup.max_block_samples as u32,
        };
        self.instance
            .access_shared_handler(|requests| requests.activating.store(true, SeqCst));
        let processor = self.instance.activate(|_, _| (), configuration);
        self.instance
            .access_shared_handler(|requests| requests.activating.store(false, SeqCst));
        self.player = Some(Player::new(processor?, setup, self.parameter_ids.clone()));
        Ok(())
    }

    pub fn deactivate(&mut self) {
        if let Some(player) = self.player.take() {
            self.instance.deactivate(player.into_stopped());
        }
    }

    pub fn is_active(&self) -> bool {
        self.player.is_some()
    }

    pub fn player(&mut self) -> &mut Player {
        self.player.as_mut().expect("the plugin is not active")
    }

    /// For an audio thread to play while this one goes on as the main thread.
    pub fn lend_player(&mut self) -> Player {
        self.player.take().expect("the plugin is not active")
    }

    pub fn return_player(&mut self, player: Player) {
        self.player = Some(player);
    }

    /// Does what a host's event loop does between blocks.
    pub fn serve_requests(&mut self) {
        if self
            .instance
            .access_shared_handler(|requests| requests.callback.swap(false, SeqCst))
        {
            self.instance.call_on_main_thread_callback();
        }
        let restart = self
            .instance
            .access_shared_handler(|requests| requests.restart.swap(false, SeqCst));
        if restart && self.is_active() {
            self.restarts += 1;
            self.try_activate(self.setup).unwrap();
        }
    }

    pub fn latency_samples(&mut self) -> usize {
        self.extension::<PluginLatency>().get(&self.handle()) as usize
    }

    /// How often the plugin has said that its latency changed.
    pub fn latency_announcements(&self) -> usize {
        self.instance
            .access_shared_handler(|requests| requests.latency_changes.load(SeqCst))
    }

    /// Plays in blocks of the largest size, serving requests between them.
    pub fn play(&mut self, input: &[Vec<f32>], events: &[(usize, Event)]) -> Vec<Vec<f32>> {
        let block_samples = self.setup.max_block_samples;
        self.play_in_blocks(input, events, || block_samples)
    }

    pub fn play_in_blocks(
        &mut self,
        input: &[Vec<f32>],
        mut events: &[(usize, Event)],
        mut next_block_samples: impl FnMut() -> usize,
    ) -> Vec<Vec<f32>> {
        let mut output = vec![Vec::new(); self.player().output().count()];
        let mut start = 0;
        while start < input[0].len() {
            let end = input[0].len().min(start + next_block_samples());
            let due;
            (due, events) = events.split_at(events.partition_point(|(time, _)| *time < end));
            let player = self.player();
            due.iter()
                .for_each(|(time, event)| player.queue(time - start, *event));
            player.process(input.iter().map(|channel| &channel[start..end]));
            for (channel, block) in output.iter_mut().zip(player.output()) {
                channel.extend(block);
            }
            let sent = self.player.iter().flat_map(Player::sent);
            (self.sent).extend(sent.map(|(offset, message)| (start + offset, message)));
            self.serve_requests();
            start = end;
        }
        output
    }

    /// As `play`, with the latency removed, as a host's delay compensation does.
    pub fn bounce(&mut self, input: &[Vec<f32>], events: &[(usize, Event)]) -> Vec<Vec<f32>> {
        let latency = self.latency_samples();
        let pad = |channel: &Vec<f32>| [channel.as_slice(), &vec![0.0; latency]].concat();
        let output = self.play(&input.iter().map(pad).collect::<Vec<_>>(), events);
        output
            .iter()
            .map(|channel| channel[latency..].to_vec())
            .collect()
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        self.deactivate();
        let violation = self
            .instance
            .access_shared_handler(|requests| requests.violation.get().copied());
        if !std::thread::panicking() {
            assert_eq!(violation, None, "the plugin broke a rule of CLAP");
        }
    }
}
