//! Nothing that the audio thread calls allocates or frees memory. The rig checks each call.

use crate::scene::{Scene, tour_input};
use sinebank_engine::controls::Control;
use sinebank_engine::{DeviceChoice, DeviceLink, Shifter};
use sinebank_test_support::{measure::*, rig::*, signals::*};
use std::hint::black_box;
use std::time::{Duration, Instant};

/// How many frames of each scene a device must have rendered.
const DEVICE_FRAMES: u64 = 10;

#[test]
#[should_panic = "the audio thread allocated"]
fn the_rig_sees_an_allocation() {
    Rig::mono("").on_audio_thread(|_| drop(black_box(vec![1])));
}

#[test]
fn no_mode_or_feature_allocates() {
    let input = tour_input();
    for device in [DeviceChoice::Cpu, DeviceChoice::OpenCl] {
        let uses_device = device == DeviceChoice::OpenCl;
        // The helper lives as long as any link, so the scenes share one.
        let _link = DeviceLink::new(device.clone());
        for scene in Scene::tour() {
            let case = format!("{} on {device}", scene.name);
            let shedding = |setup: Setup| setup.in_blocks_of(128).with(Control::SHED, 1.0);
            let mut rig = scene.rig(device.clone(), shedding);
            let deadline = Instant::now() + Duration::from_secs(180);
            for pass in 0.. {
                // Real-time pacing never waits for the device, so the blocks leave it time to
                // answer, and more with each pass in which it has not.
                let pause = |rig: &mut Rig, _| {
                    if uses_device && rig.links.device.status().frames.device < DEVICE_FRAMES {
                        std::thread::sleep(Duration::from_millis(2 << pass.min(5)));
                    }
                    128
                };
                rig.setup = shedding(scene.setup);
                let output = rig.play_with(&input, &scene.cues, pause);
                assert!(peak(&output[0]) > 0.0, "{case}");
                rig.on_audio_thread(|it| black_box((it.tail_samples(), it.is_outdated())));
                rig.on_audio_thread(Shifter::reset);
                let status = rig.links.device.status();
                if pass > 0 && (!uses_device || status.frames.device >= DEVICE_FRAMES) {
                    break;
                }
                assert!(Instant::now() < deadline, "{case}: {status:?}");
            }
        }
    }
}

#[test]
fn a_flood_of_notes_does_not_allocate() {
    let note = |n: u16| on_at_velocity((n % 16) as u8, (n % 127) as u8, 0.1);
    let cues = Vec::from_iter((0..20_000).map(|n| (f64::from(n / 100) / RATE_HZ, note(n))));
    let output = Rig::mono("midi-mode=relative").play(&vowel(57.0, 0.3, 0.2), &cues);
    assert!(peak(&output) > 0.01);
}
