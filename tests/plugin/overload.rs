//! A swarm that no processor plays in time, in playback and in a bounce.

use crate::active;
use clack_extensions::render::{PluginRender, RenderMode};
use sinebank_test_support::host::{Plugin, Setup, status_log};
use sinebank_test_support::own_process::with_status_log;
use sinebank_test_support::signals::{Audio, RATE_HZ, music};

/// Two million oscillators, within a block of 1.3 ms.
const HEAVY: &str = "swarm=1024 swarm-time=0 mode=classic";
const SETUP: Setup = Setup {
    max_block_samples: 64,
    ..Setup::MONO
};

/// The output, and how many frames were shed.
fn play(plugin: &mut Plugin, mode: RenderMode) -> (Audio, u64) {
    let render: PluginRender = plugin.extension();
    render.set(&plugin.handle(), mode).unwrap();
    plugin.serve_requests();
    let output = plugin.bounce(&music(1, 1500, RATE_HZ), &[]);
    plugin.deactivate();
    let last = status_log::latest().pop().unwrap();
    plugin.activate(SETUP);
    (output, status_log::frames(&[last], "shed"))
}

#[test]
fn a_new_instance_sheds_in_playback_and_never_in_a_bounce() {
    with_status_log(&[], || {
        let off = &mut active(SETUP, &format!("{HEAVY} shed=off"));
        let whole = play(off, RenderMode::Realtime);
        assert_eq!(whole.1, 0);

        let plugin = &mut active(SETUP, HEAVY);
        assert!(play(plugin, RenderMode::Realtime).1 > 0);
        assert!(play(plugin, RenderMode::Offline) == whole);
        assert!(play(plugin, RenderMode::Realtime).1 > 0);
    });
}
