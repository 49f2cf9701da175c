//! A swarm on the CPU's other cores. The rig fails if the audio thread allocates.

use super::{BLOCK_SAMPLES, kernel, seconds_at};
use crate::player::PATIENCE;
use sinebank_engine::{DeviceChoice, DeviceLink, FrameCounts, Links};
use sinebank_test_support::measure::{error_db, peak};
use sinebank_test_support::rig::{Rig, Setup, off, on};
use sinebank_test_support::signals::{RATE_HZ, music};
use std::time::{Duration, Instant};

const SWARM: &str = "swarm=40 drift=50 window=1024";
/// It changes the pitch only on a thread that keeps denormals.
const DENORMAL: &str = "p->hz *= 1.0f + p->copy * 1e-20f * 1e-20f * 1e20f * 1e18f;";

fn rig(setup: Setup, device: DeviceChoice, cores: usize) -> Rig {
    let device = DeviceLink::new(device);
    device.limit_cores(cores);
    setup.rig_with_links(Links {
        device,
        ..Links::default()
    })
}

fn missing() -> DeviceChoice {
    DeviceChoice::Named("not there".into())
}

fn frames(rig: &Rig) -> FrameCounts {
    rig.links.device.status().frames
}

#[test]
fn the_sound_is_the_same_to_the_bit_on_any_number_of_cores() {
    let mut input = music(2, 30_000, RATE_HZ);
    (input.iter_mut()).for_each(|channel| channel[12_000..17_000].fill(0.0));
    // Notes and a kernel that come and go move the copies between buses.
    let notes = [(0, on(0, 60)), (8, on(0, 67)), (15, off(0, 60))];
    let notes = notes.map(|(block, cue)| (seconds_at(block), cue));
    for more in [
        "",
        "midi-mode=relative",
        "feedback=60",
        "link=off mode=live",
    ] {
        let setup = Setup::new(&format!("{SWARM} {more}")).channels(2);
        let play = |setup, cores| {
            let mut rig = rig(setup, DeviceChoice::Cpu, cores);
            let output = rig.play_with(&input, &notes, |rig, start| {
                if start == 40 * BLOCK_SAMPLES {
                    rig.links.kernel.choose(kernel(DENORMAL));
                }
                BLOCK_SAMPLES
            });
            (output, frames(&rig))
        };
        let (alone, counts) = play(setup.offline(), 1);
        assert!(peak(&alone[0]) > 0.02 && counts.pool == 0);
        for cores in [2, 7] {
            let (shared, counts) = play(setup.offline(), cores);
            assert!(counts.pool > 50 && counts.pool == counts.cpu, "{counts:?}");
            assert!(shared == alone, "{more} on {cores}");
        }
        assert!(play(setup, 4).0 == play(setup, 1).0, "{more} in a bounce");
    }
}

#[test]
fn the_pool_and_the_audio_thread_take_over_from_each_other_in_mid_note() {
    let (input, start) = (music(1, 20_000, RATE_HZ), Instant::now());
    let [mut alone, mut shared] = [1, 3].map(|cores| rig(Setup::new(SWARM), missing(), cores));
    let is_enough = |it: FrameCounts| it.pool > 50 && it.cpu - it.pool > 5;
    while !is_enough(frames(&shared)) {
        // Blocks in a burst leave the pool no time.
        let output = shared.play_with(&input, &[], |_, start| {
            if start / BLOCK_SAMPLES % 8 < 4 {
                std::thread::sleep(Duration::from_millis(5));
            }
            BLOCK_SAMPLES
        });
        assert!(output == alone.play_channels(&input, &[]) && peak(&output[0]) > 0.02);
        assert!(start.elapsed() < PATIENCE, "{:?}", frames(&shared));
    }
    let status = shared.links.device.status();
    assert!(status.reason.contains("among 2 cores"), "{status:?}");
    assert_eq!((status.frames.late, status.frames.device), (0, 0));
}

#[test]
fn the_pool_and_a_device_take_over_from_each_other_in_mid_note() {
    let (setup, input) = (Setup::new(SWARM).offline(), music(1, 50_000, RATE_HZ));
    let mut rig = rig(setup, missing(), 3);
    let output = rig.play_with(&input, &[], |rig, start| {
        match (start / BLOCK_SAMPLES, frames(rig)) {
            (25, counts) => {
                assert!(counts.pool > 10, "{counts:?}");
                rig.links.device.choose(DeviceChoice::OpenCl);
            }
            (65, counts) => {
                assert!(counts.device > 10, "{counts:?}");
                rig.links.device.choose(missing());
            }
            _ => {}
        }
        BLOCK_SAMPLES
    });
    assert!(frames(&rig).pool > 10);
    let expected = setup.mono(&input[0]);
    for (heard, expected) in output[0].chunks(500).zip(expected.chunks(500)) {
        assert!(error_db(&[heard], &[expected]) < -60.0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn instances_share_threads_that_sleep_when_idle_and_end_with_the_last() {
    use crate::player::wait_until;
    // For each of the pool's threads, how often it has left a processor, or `None` while it runs.
    let threads = || {
        let tasks = std::fs::read_dir("/proc/self/task").unwrap().flatten();
        let statuses = tasks.flat_map(|it| std::fs::read_to_string(it.path().join("status")));
        let own = statuses.filter(|it| it.contains("sinebank-pool"));
        let switches = |it: String| Some(it.split_once("sleeping")?.1.split_once("ctxt")?.1.into());
        Vec::<Option<String>>::from_iter(own.map(switches))
    };
    sinebank_test_support::own_process::in_own_process(&[], || {
        let play = |settings| {
            let mut rig = rig(Setup::new(settings).offline(), DeviceChoice::Cpu, 3);
            rig.play_channels(&music(1, 5000, RATE_HZ), &[]);
            rig
        };
        let small = play("swarm=16");
        assert_eq!(threads(), []);
        let large = [SWARM; 2].map(play);
        wait_until(|| threads().len() == 3);
        wait_until(|| {
            let before = threads();
            std::thread::sleep(Duration::from_millis(300));
            !before.contains(&None) && threads() == before
        });
        drop((small, large));
        wait_until(|| threads().is_empty());
    });
}
