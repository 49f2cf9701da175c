//! The faults that are harder for a plugin than for a program, on the bundled `.clap`.
#![allow(unsafe_code)]

use crate::double::{self, arm, fired, for_each_case, isolated};
use crate::helper::{assert_helper_outlives, children};
use crate::player::wait_until;
use clack_host::prelude::PluginEntry;
use sinebank_bank::error_db;
use sinebank_test_support::host::{self, Plugin, Setup, status_log};
use sinebank_test_support::own_process::has_mapped;
use sinebank_test_support::signals::{RATE_HZ, music};
use std::time::Duration;

/// In a folder with a name such as users have.
fn install(has_helper: bool) -> PluginEntry {
    let folder = double::file("My Plugins: CLAP");
    std::fs::create_dir(&folder).unwrap();
    std::fs::copy(host::bundle_path(), folder.join("Sinebank.clap")).unwrap();
    if has_helper {
        let helper = env!("CARGO_BIN_EXE_sinebank-driver");
        std::fs::copy(helper, folder.join("sinebank-driver")).unwrap();
    }
    // SAFETY: an isolated test has no other thread yet, and the file is this project's plugin.
    unsafe {
        std::env::set_var("SINEBANK_LOG", double::file("status"));
        PluginEntry::load(folder.join("Sinebank.clap")).unwrap()
    }
}

fn start(entry: &PluginEntry, device: &str) -> Plugin {
    let mut plugin = Plugin::from_entry(entry);
    plugin.choose_device(device);
    plugin.apply("pitch=7").unwrap();
    plugin.activate(Setup::MONO);
    plugin
}

fn assert_sounds_as_on_the_cpu(entry: &PluginEntry, plugin: &mut Plugin) {
    let input = music(1, 12_000, RATE_HZ);
    let expected = start(entry, "cpu").bounce(&input, &[]).remove(0);
    assert!(expected.iter().any(|sample| sample.abs() > 0.1));
    assert!(error_db(&plugin.bounce(&input, &[])[0], &expected) < -90.0);
}

#[test]
fn the_host_survives_a_driver_that_aborts() {
    for_each_case(
        &["clGetPlatformIDs abort", "clBuildProgram abort"],
        |fault| {
            arm(fault);
            let entry = install(true);
            let mut plugin = start(&entry, "opencl");
            let status = status_log::when_started(1).remove(0);
            assert!(
                status["reason"]
                    .as_str()
                    .unwrap()
                    .contains("the driver crashed"),
                "{status}"
            );
            assert!(fired(fault));
            assert_sounds_as_on_the_cpu(&entry, &mut plugin);
        },
    );
}

#[test]
fn without_its_helper_the_plugin_plays_and_says_so() {
    isolated(|| {
        double::set_variable("PATH", double::file("nowhere"));
        let entry = install(false);
        let mut plugin = start(&entry, "opencl");
        let reason = status_log::when_started(1)[0]["reason"].to_string();
        assert!(
            reason.contains("sinebank-driver: it is not installed"),
            "{reason}"
        );
        assert_sounds_as_on_the_cpu(&entry, &mut plugin);
    });
}

#[test]
fn the_plugin_can_be_unloaded_while_its_driver_is_stuck() {
    isolated(|| {
        let entry = install(true);
        let mut plugin = start(&entry, "opencl");
        assert_eq!(status_log::when_started(1)[0]["state"], "device");
        arm("clFlush hang");
        assert_sounds_as_on_the_cpu(&entry, &mut plugin);
        plugin.play_in_blocks(&music(1, 12_000, RATE_HZ), &[], || {
            std::thread::sleep(Duration::from_millis(10));
            512
        });
        wait_until(|| fired("clFlush hang"));
        assert!(!has_mapped("self", "opencl") && children().len() == 1);
        // An idle instance keeps the helper, as a lease does.
        let idle = Plugin::from_entry(&entry);
        assert_helper_outlives(|| drop(plugin));
        drop((idle, entry));
        wait_until(|| children().is_empty());
    });
}
