//! What needs the plugin's insides or its allocator. `tests/plugin` tests the built bundle.

#![allow(unsafe_code)]

mod allocation;
mod edits;
mod overload;
mod panics;
mod rates;
mod rebuild;
mod saved_notes;
mod solo;
mod vst3;
mod vst3_host;

use super::identity::clap_entry;
use clack_host::prelude::PluginEntry;
use sinebank_test_support::host::{Plugin, Setup};

/// An instance of the copy of the plugin that is linked into the tests.
fn active(setup: Setup, settings: &str) -> Plugin {
    // SAFETY: the entry is this project's own.
    let entry = unsafe { PluginEntry::load_from_raw(&clap_entry, c"linked") }.unwrap();
    let mut plugin = Plugin::configured(&entry, settings);
    plugin.activate(setup);
    plugin
}
