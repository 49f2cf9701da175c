//! A helper that is killed at random times under a swarm.
#![cfg(target_os = "linux")]

use super::{BLOCK_SAMPLES, kernel, play_kernel};
use crate::helper::{children, signal};
use crate::player::PATIENCE;
use sinebank_engine::DeviceChoice;
use sinebank_test_support::measure::error_db;
use sinebank_test_support::own_process::in_own_process;
use sinebank_test_support::rig::Setup;
use sinebank_test_support::short_or_long;
use sinebank_test_support::signals::{RATE_HZ, music};
use std::time::{Duration, Instant};

const KERNEL: &str = "p->hz *= 1.0f + 0.01f * sin(3.0f * p->seconds + p->copy);";

/// Each kill comes a random time after the device has taken over again, or in every other round
/// after the last kill, when the helper may be starting.
#[test]
fn soak_a_killed_helper_costs_no_sample_and_comes_back() {
    in_own_process(&[], || {
        let mut random = fastrand::Rng::with_seed(15);
        for round in 0..short_or_long(2, 12) {
            play_with_kills(round % 2 == 0, &mut random);
        }
    });
}

fn play_with_kills(waits_for_device: bool, random: &mut fastrand::Rng) {
    let settings = "swarm=3 drift=50";
    let mut rig = (Setup::new(settings).channels(2)).rig_on(DeviceChoice::OpenCl, kernel(KERNEL));
    let link = rig.links.device.clone();
    let wait_for_device = || {
        let (start, before) = (Instant::now(), link.status().frames.device);
        while link.status().frames.device < before + 5 && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(2));
        }
        assert!(
            link.status().frames.device >= before + 5,
            "{:?}",
            link.status()
        );
    };
    let (source, mut input, mut output) = (
        music(2, 100 * BLOCK_SAMPLES, RATE_HZ),
        Vec::new(),
        Vec::new(),
    );
    std::thread::scope(|scope| {
        let killer = scope.spawn(|| {
            // The back-off doubles with each.
            for _kill in 0..short_or_long(2, 3) {
                if waits_for_device {
                    wait_for_device();
                }
                crate::player::wait_until(|| !children().is_empty());
                std::thread::sleep(Duration::from_micros(random.u64(..400_000)));
                children()
                    .into_iter()
                    .for_each(|it| signal(it, libc::SIGKILL));
            }
            wait_for_device();
        });
        for start in (0..100).cycle().map(|block| block * BLOCK_SAMPLES) {
            let mut block = [0, 1].map(|side| source[side][start..][..BLOCK_SAMPLES].to_vec());
            input.push(block.clone());
            rig.shifter
                .process(&mut block.each_mut().map(Vec::as_mut_slice));
            output.extend_from_slice(&block[0]);
            // PoCL is a slow GPU, so the music slows down until it keeps up.
            std::thread::sleep(Duration::from_millis(10 + 2 * link.status().frames.late));
            if killer.is_finished() {
                break;
            }
        }
    });
    assert!(link.status().last_fault.is_some());
    let input = [0, 1].map(|side| Vec::from_iter(input.iter().flat_map(|it| it[side].clone())));
    let expected = play_kernel(settings, KERNEL, &input);
    let heard = output[rig.shifter.latency_samples()..].chunks_exact(BLOCK_SAMPLES);
    for (block, (heard, expected)) in heard.zip(expected[0].chunks(BLOCK_SAMPLES)).enumerate() {
        let error = error_db(&[heard], &[expected]);
        assert!(error < -60.0, "{error} dB in block {block}");
    }
}
