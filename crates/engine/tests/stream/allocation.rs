//! Nothing that the audio thread calls allocates or frees memory.

use crate::scene::{Change, Scene};
use assert_no_alloc::{AllocDisabler, assert_no_alloc, reset_violation_count, violation_count};
use sinebank_engine::controls::Control;
use sinebank_engine::{DeviceChoice, DeviceLink, Links, NoteEvent, Pacing, Shifter, StreamFormat};
use sinebank_test_support::{measure::*, signals::*};
use std::hint::black_box;
use std::time::{Duration, Instant};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

pub fn allocations_in(work: impl FnOnce()) -> u32 {
    reset_violation_count();
    assert_no_alloc(work);
    violation_count()
}

#[test]
fn the_counter_sees_an_allocation() {
    assert!(allocations_in(|| drop(black_box(vec![1]))) > 0);
}

#[test]
fn no_mode_or_feature_allocates() {
    let length = samples(0.4);
    for device in [DeviceChoice::Cpu, DeviceChoice::OpenCl] {
        for (name, mut scene) in Scene::tour(length) {
            scene.controls.set(Control::SHED, 1.0);
            let format = StreamFormat::new(RATE_HZ as u32, 2, 128);
            let links = Links {
                device: DeviceLink::new(device.clone()),
                ..Links::default()
            };
            let mut shifter =
                Shifter::linked(format, &scene.controls, Pacing::RealTime, &links).unwrap();
            // Real-time pacing never waits for the device, so the blocks leave it time to answer.
            let uses_device = device == DeviceChoice::OpenCl;
            let next_block = || {
                std::thread::sleep(Duration::from_millis(uses_device.into()));
                128
            };
            let deadline = Instant::now() + Duration::from_secs(180);
            loop {
                let mut audio = music(2, length, RATE_HZ);
                let allocations = allocations_in(|| {
                    scene.play(&mut shifter, &mut audio, next_block);
                    black_box((shifter.tail_samples(), shifter.is_outdated()));
                    shifter.reset();
                    scene.play(&mut shifter, &mut audio, next_block);
                });
                assert_eq!(allocations, 0, "{name} on {device:?}");
                assert!(peak(&audio[0]) > 0.0, "{name} on {device:?}");
                let status = links.device.status();
                if !uses_device || status.frames.device > 0 {
                    break;
                }
                assert!(Instant::now() < deadline, "{name}: {status:?}");
            }
        }
    }
}

#[test]
fn a_flood_of_notes_does_not_allocate() {
    let mut scene = Scene::new("midi-mode=relative");
    let note = |n: usize| NoteEvent::On {
        channel: (n % 16) as u8,
        key: (n % 127) as u8,
        velocity: 0.1,
    };
    scene.changes = (0..20_000)
        .map(|n| (n / 100, Change::Note(note(n))))
        .collect();
    let mut shifter = scene.shifter(StreamFormat::new(RATE_HZ as u32, 1, 512));
    let mut audio = music(1, samples(0.2), RATE_HZ);
    assert_eq!(
        allocations_in(|| _ = scene.play(&mut shifter, &mut audio, || 512)),
        0
    );
    assert!(peak(&audio[0]) > 0.01);
}
