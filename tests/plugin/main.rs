//! The bundled CLAP plugin in a host. `cargo xtask bundle` comes first.

#![cfg(feature = "plugin")]

mod automation;
mod bad_input;
mod devices;
mod fuzz;
mod kernels;
mod lifecycle;
mod midi_out;
mod note_edits;
mod notes;
mod overload;
mod panics;
mod parameters;
#[cfg(target_os = "linux")]
mod resources;
mod sound;
mod state;
mod transport;
mod vst3;
#[cfg(windows)]
mod win32_window;

use sinebank::Control;
use sinebank_test_support::host::{Event, Plugin, Setup, load_bundle};

const MODES: [&str; 3] = ["studio", "live", "classic"];

fn configured(settings: &str) -> Plugin {
    Plugin::configured(&load_bundle(), settings)
}

fn active(setup: Setup, settings: &str) -> Plugin {
    let mut plugin = configured(settings);
    plugin.activate(setup);
    plugin
}

/// One channel through a fresh instance, with the latency removed.
fn shifted(settings: &str, input: &[f32], events: &[(usize, Event)]) -> Vec<f32> {
    active(Setup::MONO, settings)
        .bounce(&[input.to_vec()], events)
        .remove(0)
}

fn values(plugin: &mut Plugin) -> Vec<f32> {
    Control::all().map(|control| plugin.get(control)).collect()
}
