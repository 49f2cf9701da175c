//! Loads that are too much for the CPU.

use crate::player::{fill, timing};
use crate::swarm::{EVERY_COPY_WHOLE, kernel, play};
use assert_no_alloc::{assert_no_alloc, violation_count};
use sinebank_bank::{CpuEngine, Frame, Load, Thinner, error_db};
use sinebank_engine::controls::Control;
use sinebank_engine::{DeviceChoice, DeviceLink, DeviceStatus, Links, Pacing, Renderer};
use sinebank_test_support::measure::{level_db, peak};
use sinebank_test_support::rig::Setup;
use sinebank_test_support::signals::{RATE_HZ, music, noise, sine};

const HEAVY: Load = Load {
    channels: 2,
    span_samples: 64,
    layers: 2,
    bins: 80_000,
    voices: 16,
};

/// One bin in 400 is 70 dB above the rest.
fn peaky_frame() -> Frame {
    let mut frame = HEAVY.frame(1);
    for bin in frame.bin_phasors.chunks_mut(2).step_by(400) {
        bin.iter_mut().for_each(|phasor| *phasor *= 3162.0);
    }
    frame
}

/// Plays 1.3 million oscillators in a hop of 1.3 ms. Returns the last span's error.
fn overload(pacing: Pacing, may_shed: bool) -> (f64, DeviceStatus) {
    let (frame, mut whole) = (peaky_frame(), vec![0.0; 128]);
    CpuEngine::new(&HEAVY.layout()).render(&frame, &mut whole);
    let link = DeviceLink::new(DeviceChoice::Named("dropped out".into()));
    let mut renderer = Renderer::new(HEAVY.layout(), timing(pacing), &link);
    let first_hops = renderer.delay_frames() + 3;
    let mut hop = || {
        fill(renderer.frame_mut(), &frame);
        renderer.submit();
        renderer
            .collect(may_shed)
            .map(|samples| error_db(samples, &whole))
    };
    (0..first_hops).for_each(|_| _ = hop());
    let allocations = violation_count();
    let error = if pacing == Pacing::RealTime {
        assert_no_alloc(hop)
    } else {
        hop()
    };
    assert_eq!(violation_count(), allocations);
    (error.unwrap(), link.status())
}

#[test]
fn the_quietest_are_shed_and_the_status_says_so() {
    let (error, status) = overload(Pacing::RealTime, true);
    assert!((-60.0..-35.0).contains(&error), "{error} dB");
    assert!(status.shedding && status.frames.shed == status.frames.cpu);
    assert!(status.reason.contains("quietest"), "{}", status.reason);
}

#[test]
fn nothing_is_shed_with_the_switch_off_or_offline() {
    for (error, status) in [
        overload(Pacing::RealTime, false),
        overload(Pacing::Offline, true),
    ] {
        assert_eq!((error, status.frames.shed), (f64::NEG_INFINITY, 0));
    }
}

#[test]
fn thinning_keeps_as_many_as_asked_even_among_equals() {
    let (mut thinner, mut frame) = (Thinner::new(&HEAVY.layout()), peaky_frame());
    let loudest = thinner.keep_loudest(&frame, 200);
    assert_eq!(loudest.layer_ends, [100, 200]);
    assert!((loudest.bin_frequency.iter()).eq(frame.bin_frequency.iter().step_by(400)));
    frame.bin_phasors.fill(1.0.into());
    frame.region_rotor.fill(1.0.into());
    assert_eq!(thinner.keep_loudest(&frame, 333).bin_frequency.len(), 333);
}

#[test]
fn a_bounce_is_whole_and_the_status_says_if_it_needs_a_gpu() {
    // Eight million oscillators, which two cores do not play in time.
    let heavy = "swarm=1024 mode=classic window=16384";
    for (settings, needs_gpu) in [(heavy, true), ("swarm=2 window=1024", false)] {
        let links = Links {
            device: DeviceLink::new(DeviceChoice::Cpu),
            ..Links::default()
        };
        links.device.limit_cores(2);
        links.kernel.choose(kernel(EVERY_COPY_WHOLE));
        let mut rig = Setup::new(&format!("{settings} shed=on")).rig_with_links(links);
        rig.shifter.process(&mut [&mut music(1, 1500, RATE_HZ)[0]]);
        let status = rig.links.device.status();
        assert!(status.frames.cpu > 0 && status.frames.shed == 0);
        assert_eq!(
            (status.needs_gpu, status.reason.contains("needs a GPU")),
            (needs_gpu, needs_gpu)
        );
    }
}

#[test]
fn shedding_drops_copies_and_keeps_the_level() {
    let input = music(2, 48_000, RATE_HZ);
    let mut rig = (Setup::new("swarm=1024 shed=on")
        .channels(2)
        .in_blocks_of(64))
    .rig();
    rig.shifter.host_pace().declared_playback = Some(true);
    let (output, alone) = (rig.play_channels(&input, &[]), play("swarm=16", &input));
    let status = rig.links.device.status();
    assert!(
        status.shedding && !status.needs_gpu && status.reason.contains("copies"),
        "{status:?}"
    );
    for start in (4800..43_200).step_by(4800) {
        let level = |sound: &[Vec<f32>]| {
            level_db(&[&sound[0][start..][..4800], &sound[1][start..][..4800]].concat())
        };
        assert!((level(&output) - level(&alone)).abs() < 3.5, "at {start}");
    }
}

/// The forecast knows only the oscillators, of which there are few.
#[test]
fn a_kernel_that_is_too_slow_is_shed_from_its_first_frame() {
    let body = "p->hz += sin(p->hz + p->copy);".repeat(60);
    let setup = Setup::new("swarm=256 mode=classic window=1024 shed=on");
    let mut rig = setup.rig_on(DeviceChoice::Cpu, kernel(&body));
    rig.shifter.host_pace().declared_playback = Some(true);
    rig.play(&noise(1, 0.08), &[]);
    let frames = rig.links.device.status().frames;
    assert!(frames.cpu > 10 && frames.shed == frames.cpu, "{frames:?}");
}

#[test]
fn copies_that_were_shed_come_back_at_the_same_level() {
    let input = sine(440.0, 0.25);
    let setup = Setup::new("swarm=1024 swarm-detune=0 swarm-time=0 mode=classic window=1024");
    let slow = kernel(&"p->pan += 1e-6f * sin(p->pan + p->copy);".repeat(10));
    let mut rig = setup.in_blocks_of(32).rig_on(DeviceChoice::Cpu, slow);
    rig.shifter.host_pace().declared_playback = Some(true);
    let output = rig.play_with(&[&input], &[], |rig, start| {
        rig.setup = rig.setup.with(Control::SHED, f32::from(start < 11_000));
        32
    });
    let frames = rig.links.device.status().frames;
    assert!(frames.shed > 10 && frames.cpu > frames.shed, "{frames:?}");
    assert!(
        peak(&output[0]) < 3.0 * peak(&input),
        "{}",
        peak(&output[0])
    );
}
