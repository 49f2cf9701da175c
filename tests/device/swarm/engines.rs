//! The same swarm on either engine, and from one to the other.

use super::{BLOCK_SAMPLES, kernel, play_kernel, seconds_at};
use crate::player::PATIENCE;
use sinebank_engine::{DeviceChoice, DeviceState};
use sinebank_test_support::measure::{error_db, level_db, peak, tone_level_db};
use sinebank_test_support::rig::{Rig, Setup, on};
use sinebank_test_support::short_or_long;
use sinebank_test_support::signals::{RATE_HZ, music, recording, sine};
use std::time::{Duration, Instant};

const SWAY: &str = "float pace = 3.0f + 0.001f * p->input_hz;
    p->hz *= exp2(p->knob1 * sin(pace * p->seconds + p->copy) / 12.0f);
    p->pan = sin(p->age + p->voice + p->beats + p->bpm); p->gain = 1.0f - p->level / p->copies;";

/// Plays offline on both engines, and returns the difference in dB. `act` comes before each block.
fn null_db(input: &[Vec<f32>], settings: &str, act: impl Fn(&mut Rig, usize)) -> f64 {
    let notes = [0, 1, 2].map(|block| (seconds_at(block), on(0, 60 + 4 * block as u8)));
    let play = |rig: &mut Rig| {
        rig.play_with(input, &notes, |rig, start| {
            act(rig, start / BLOCK_SAMPLES);
            BLOCK_SAMPLES
        })
    };
    let setup = Setup::new(settings).channels(input.len());
    let mut on_device = setup.offline().rig_on(DeviceChoice::OpenCl, None);
    let (output, status) = (play(&mut on_device), on_device.links.device.status());
    assert!(
        status.frames.device > (input[0].len() as u64 / 350).max(20) && status.frames.cpu == 0,
        "{status:?}"
    );
    assert_eq!(status.latency_samples, on_device.shifter.latency_samples());
    assert!(peak(&output[0]) > 0.02);
    let error = error_db(&output, &play(&mut setup.rig()));
    println!("{settings}: {error:.1} dB");
    error
}

#[test]
fn the_engines_null_for_voices_and_for_a_swarm() {
    #[rustfmt::skip]
    let cases = [
        (2, 14_000, -90.0, "pitch=7"),
        (1, 14_000, -90.0, "pitch=-12 mode=classic"),
        (2, 14_000, -90.0, "pitch=19 mode=live"),
        (2, 14_000, -90.0, "pitch=30 mode=classic shift-hz=-400"),
        (1, 14_000, -90.0, "pitch=3 blur-frequency=50 scale=major"),
        (2, 14_000, -90.0, "window=1024 voice2-on=on voice2-pitch=-5 voice2-pan=L50"),
        (2, 9000, -70.0, "swarm=40 drift=60 pitch=7"),
        (1, 9000, -70.0, "swarm=3 swarm-detune=2400 formants=100 swarm-timbre=6 mode=live"),
        (3, 9000, -70.0, "swarm=2 mode=classic shift-hz=-400 voice2-on=on voice2-delay=20"),
        (2, 1500, -70.0, "swarm=1024 midi-mode=relative window=512 swarm-time=5"),
        // The analysis of a repeat can turn a rounding error into another choice of peaks.
        (1, 9000, -40.0, "pitch=5 feedback=60 voice1-delay=70"),
    ];
    for (channels, length, limit_db, settings) in cases {
        let error = null_db(&music(channels, length, RATE_HZ), settings, |_, _| ());
        assert!(error < limit_db, "{settings}: {error} dB");
    }
}

#[test]
fn the_engines_null_as_a_swarm_gains_and_loses_its_peaks() {
    let settings = "swarm=50 window=1024 voice2-on=on voice2-pitch=-5";
    let error = null_db(
        &music(2, 20_000, RATE_HZ),
        settings,
        |rig, block| match block {
            0 | 20 => rig
                .links
                .kernel
                .choose(kernel("p->hz += 100.0f; p->pan = p->age;")),
            8 => rig.links.kernel.choose(kernel("p->hz += p->copy;")),
            _ => {}
        },
    );
    assert!(error < -60.0, "{error} dB");
}

#[test]
fn soak_the_engines_null_through_a_change_of_kernel() {
    let blocks = short_or_long(100, 470);
    let input = recording("loop_garzul").map(|it| it.repeat(2)[..blocks * BLOCK_SAMPLES].to_vec());
    let error = null_db(&input, "swarm=2 drift=30 window=2048", |rig, block| {
        if block == 0 {
            rig.links.kernel.choose(kernel(SWAY));
        } else if block == blocks - 70 {
            rig.links.kernel.choose(kernel("p->hz = 3000.0f - p->hz;"));
        }
    });
    assert!(error < -40.0, "{error} dB");
}

#[test]
fn either_engine_takes_over_in_mid_note() {
    let (settings, input) = ("swarm=3 drift=50 window=1024", music(2, 100_000, RATE_HZ));
    let mut rig = (Setup::new(settings).channels(2)).rig_on(DeviceChoice::OpenCl, kernel(SWAY));
    let link = rig.links.device.clone();
    let output = rig.play_with(&input, &[], |_, start| {
        // A change of choice starts a new worker, and blocks in a burst leave it no time.
        let block = start / BLOCK_SAMPLES;
        match block {
            100 => link.choose(DeviceChoice::Named("not there".into())),
            110 => link.choose(DeviceChoice::OpenCl),
            _ => {}
        }
        if block % 110 == 10 {
            link.wait_until_ready().unwrap();
        }
        if block / 10 % 2 == 1 {
            // The driver may rig seconds to build the kernel.
            let has_begun = link.status().frames.device > 0;
            std::thread::sleep(Duration::from_millis(if has_begun { 25 } else { 400 }));
        }
        BLOCK_SAMPLES
    });
    let frames = link.status().frames;
    assert!(frames.device > 0 && frames.cpu > 0, "{frames:?}");
    let expected = play_kernel(settings, SWAY, &input);
    for start in (0..99_000).step_by(500) {
        let error = error_db(
            &[&output[0][start..][..500]],
            &[&expected[0][start..][..500]],
        );
        assert!(error < -60.0, "{error} dB at {start}");
    }
}

#[test]
fn the_last_kernel_plays_while_the_device_builds_the_next() {
    let mut rig = Setup::new("window=1024").rig_on(DeviceChoice::OpenCl, None);
    rig.links.device.wait_until_ready().unwrap();
    let tone = sine(375.0, 1024.0 / RATE_HZ);
    let play = |rig: &mut Rig| {
        let mut block = tone.clone();
        rig.shifter.process(&mut [&mut block]);
        std::thread::sleep(Duration::from_millis(5));
        block
    };
    (0..8).for_each(|_| _ = play(&mut rig));
    rig.links.kernel.choose(kernel("p->hz *= 2.0f;"));
    let start = Instant::now();
    loop {
        let block = play(&mut rig);
        assert!((level_db(&block) - level_db(&tone)).abs() < 2.0 && start.elapsed() < PATIENCE);
        if tone_level_db(&block, 750.0) > -0.1 {
            break;
        }
    }
    let before = rig.links.device.status().frames.device;
    while rig.links.device.status().frames.device == before {
        assert!(tone_level_db(&play(&mut rig), 750.0) > -0.1 && start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(rig.links.device.status().state, DeviceState::Device);
}

#[cfg(target_os = "linux")]
#[test]
fn auto_takes_a_gpu_for_a_large_swarm_even_in_live() {
    crate::double::isolated(|| {
        crate::double::arm("clGetDeviceInfo gpu");
        // With this kernel every copy plays the whole frame, which is worth waiting for a GPU.
        let mut rig = (Setup::new("swarm=200").offline()).rig_on(DeviceChoice::Auto, kernel(SWAY));
        rig.play_channels(&music(1, 1000, RATE_HZ), &[]);
        let frames = rig.links.device.status().frames;
        assert!(frames.device > 0 && frames.late == 0, "{frames:?}");

        let live = |settings| Setup::new(settings).rig_on(DeviceChoice::Auto, None);
        let mut small = live("mode=live swarm=32");
        assert!(
            small.shifter.latency_samples() < live("mode=live swarm=33").shifter.latency_samples()
        );
        assert!(!small.shifter.is_outdated());
        small.cue(&sinebank_test_support::rig::set("swarm=33"));
        small.shifter.set_controls(&small.setup.controls);
        assert!(small.shifter.is_outdated());
    });
}
