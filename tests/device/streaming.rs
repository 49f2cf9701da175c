//! The renderer and the shifter on a device that behaves.

use crate::player::{LIGHT, Player, timing};
use sinebank_engine::{
    DeviceChoice, DeviceLink, DeviceState, Pacing, RenderTiming, Renderer, SpeedTest, device_list,
};
use sinebank_test_support::rig::Setup;

#[test]
fn offline_every_frame_comes_from_the_device() {
    let status = Player::with(DeviceChoice::OpenCl, LIGHT, Pacing::Offline).play(1200);
    assert_eq!((status.frames.cpu, status.state), (0, DeviceState::Device));
    assert!(status.frames.device > 1100);
    assert_eq!(status.renderer, device_list().best().unwrap().name);
    assert!(status.device_us > Some(0.0) && status.round_trip_us > Some(0.0));
}

#[test]
fn the_allowance_is_about_a_block_whatever_device_is_found() {
    for (sample_rate_hz, hop_samples, max_block_samples, expected) in [
        (48_000, 256, 1, 1),
        (48_000, 256, 300, 2),
        (48_000, 256, 512, 2),
        (48_000, 256, 8192, 4),
        (96_000, 512, 8192, 4),
        (48_000, 2048, 64, 1),
    ] {
        let timing = RenderTiming {
            sample_rate_hz,
            hop_samples,
            max_block_samples,
            ..timing(Pacing::RealTime)
        };
        let delay = |choice, auto_means_cpu| {
            let timing = RenderTiming {
                auto_means_cpu,
                ..timing
            };
            Renderer::new(LIGHT.layout(), timing, &DeviceLink::new(choice)).delay_frames()
        };
        assert_eq!(delay(DeviceChoice::Auto, false), expected);
        assert_eq!(
            delay(DeviceChoice::Named("not there".into()), true),
            expected
        );
        assert_eq!(delay(DeviceChoice::Auto, true), 0);
        assert_eq!(delay(DeviceChoice::Cpu, false), 0);
    }
}

#[test]
fn auto_adds_latency_only_for_a_swarm_that_calls_for_a_gpu() {
    for (settings, is_longer) in [
        ("", false),
        ("window=16384 midi-mode=relative", false),
        ("swarm=16", false),
        ("swarm=17", true),
        ("swarm=5 window=16384", true),
    ] {
        let setup = Setup::new(settings).channels(2).in_blocks_of(1024);
        let [auto, cpu] = [DeviceChoice::Auto, DeviceChoice::Cpu]
            .map(|choice| setup.rig_on(choice, None).shifter.latency_samples());
        assert_eq!(auto - cpu, usize::from(is_longer) * 1024, "{settings:?}");
    }
}

#[test]
fn two_renderers_on_one_link_each_keep_the_device() {
    let mut first = Player::started();
    let mut second = Player::on(first.link.clone(), LIGHT, Pacing::RealTime);
    second.play_on_device();
    let both = first.play_on_device().frames;
    assert!(both.device >= 60, "{both:?}");
    drop(second);
    assert!(first.link.status().frames.device < both.device);
    first.play_on_device();
}

#[cfg(target_os = "linux")]
#[test]
fn frames_have_their_memory_before_the_first_hop() {
    let page_faults = || {
        let fields = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        let (_, after_name) = fields.rsplit_once(") ").unwrap();
        let minor_faults = after_name.split(' ').nth(7).unwrap();
        minor_faults.parse::<u64>().unwrap()
    };
    let load = sinebank_bank::Load::studio(16_384, 16);
    let (frame, link) = (
        load.frame(1),
        DeviceLink::new(DeviceChoice::Named("-".repeat(9))),
    );
    // As the analysis lays it out.
    let layout = sinebank_bank::FrameLayout {
        max_regions: load.bins,
        ..load.layout()
    };
    let mut renderer = Renderer::new(layout, timing(Pacing::RealTime), &link);
    let before = page_faults();
    for _hop in 0..12 {
        crate::player::fill(renderer.frame_mut(), &frame);
        renderer.submit();
        renderer.collect(false);
    }
    // The frames alone have 900 pages. The few that are left are code and stack.
    assert!(page_faults() - before < 100, "{}", page_faults() - before);
}

#[test]
fn moving_between_devices_leaves_no_gap() {
    let mut player = Player::started();
    player.link.choose(DeviceChoice::Named("not there".into()));
    player.play_until_state(DeviceState::Missing);
    player.link.choose(DeviceChoice::Index(0));
    player.play_on_device();
    assert_eq!(player.link.saved_choice(), device_list().devices[0].name);
    assert!(!player.renderer.is_outdated());

    player.link.choose(DeviceChoice::Cpu);
    let status = player.play(20);
    assert_eq!(status.state, DeviceState::Cpu);
    assert!(status.frames.cpu >= 15 && player.renderer.is_outdated());
}

#[test]
fn a_device_waits_for_the_restart_that_gives_it_time() {
    let mut player = Player::new(DeviceChoice::Cpu);
    player.link.choose(DeviceChoice::OpenCl);
    assert!(player.renderer.is_outdated());
    assert_eq!(player.play(10).frames.cpu, 10);
}

#[test]
fn reset_forgets_the_frames_under_way() {
    let mut player = Player::started();
    assert!(player.renderer.delay_frames() > 1);
    player.renderer.reset();
    for _ in 0..=player.renderer.delay_frames() {
        player.renderer.frame_mut().clear();
        player.renderer.submit();
        assert_eq!(player.renderer.collect(false), None);
    }
}

#[test]
fn the_speed_test_times_both_engines() {
    let speed_test = |choice| SpeedTest::start(choice).unwrap().report().unwrap();
    let report = speed_test(DeviceChoice::OpenCl);
    assert!(
        report.device.is_some() && report.rows.len() > 1,
        "{report:?}"
    );
    assert!((report.rows.iter()).all(|row| row.cpu_us > 0.0 && row.device_us > Some(0.0)));
    let report = speed_test(DeviceChoice::Named("not there".into()));
    assert!(report.verdict.contains("not found") && !report.rows.is_empty());
}
