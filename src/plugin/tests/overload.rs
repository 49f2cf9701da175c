//! VST3 tells playback from a bounce by the pace of the host's calls.

use super::vst3_host::{BLOCK_SAMPLES, Vst3};
use crate::Control;
use sinebank_test_support::own_process::in_own_process;
use sinebank_test_support::signals::{RATE_HZ, music};
use std::time::{Duration, Instant};

const SILENT_BLOCKS: u32 = 250;
/// Four million oscillators, which no processor plays in time.
const HEAVY: [(Control, f32); 4] = [
    (Control::SWARM, 1024.0),
    (Control::SWARM_TIME, 0.0),
    (Control::MODE, 2.0),
    (Control::WINDOW, 4.0),
];

/// Silence, and then sound for as long as the latency and a little more.
fn play(plugin: &Vst3, shed: f32, is_paced: bool) -> Vec<f32> {
    plugin.reset();
    let first = plugin.changes(&[&HEAVY[..], &[(Control::SHED, shed)]].concat(), &[]);
    plugin.process([0.0; _], &first);
    let (none, start) = (plugin.changes(&[], &[]), Instant::now());
    let period = Duration::from_secs_f64(BLOCK_SAMPLES as f64 / RATE_HZ);
    for block in 0..SILENT_BLOCKS {
        if is_paced {
            std::thread::sleep((period * block).saturating_sub(start.elapsed()));
        }
        plugin.process([0.0; _], &none);
    }
    let sound = music(1, plugin.latency_samples() + 2 * BLOCK_SAMPLES, RATE_HZ).remove(0);
    let blocks = sound.as_chunks().0.iter();
    Vec::from_iter(blocks.flat_map(|block| plugin.process(*block, &none)))
}

#[test]
fn playback_sheds_and_the_bounce_after_it_is_whole() {
    in_own_process(&[("SINEBANK_DEVICE", "cpu".as_ref())], || {
        let plugin = Vst3::new();
        let whole = play(&plugin, 0.0, false);
        assert!(whole.iter().any(|sample| sample.abs() > 0.01));
        // A busy machine may need several tries to keep time.
        assert!((0..40).any(|_| play(&plugin, 1.0, true) != whole));
        assert!(play(&plugin, 1.0, false) == whole);
    });
}
