//! The bundled CLAP plugin in a host. `cargo xtask bundle` comes first.

#![cfg(feature = "plugin")]

mod allocation;
mod automation;
mod bad_input;
mod devices;
mod fuzz;
mod host;
mod lifecycle;
mod notes;
mod own_process;
mod panics;
mod parameters;
#[cfg(target_os = "linux")]
mod resources;
#[path = "../stream/signals.rs"]
mod signals;
mod sound;
mod state;
mod transport;
mod unsent_edits;

use host::{Plugin, Setup};
use sinebank::Control;

const MODES: [&str; 3] = ["studio", "live", "classic"];

/// An inactive instance on the CPU, with settings as they are typed: `pitch=7 mode=live`.
fn configured(settings: &str) -> Plugin {
    let mut plugin = Plugin::load();
    plugin.choose_device("cpu");
    settings
        .split_whitespace()
        .for_each(|setting| plugin.apply(setting).unwrap());
    plugin
}

fn active(setup: Setup, settings: &str) -> Plugin {
    let mut plugin = configured(settings);
    plugin.activate(setup);
    plugin
}

/// One channel through a fresh instance, with the latency removed.
fn shifted(settings: &str, input: &[f32], events: &[(usize, host::Event)]) -> Vec<f32> {
    active(Setup::MONO, settings)
        .bounce(&[input.to_vec()], events)
        .remove(0)
}

fn values(plugin: &mut Plugin) -> Vec<f32> {
    Control::all().map(|control| plugin.get(control)).collect()
}
