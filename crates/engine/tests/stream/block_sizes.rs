//! With the same controls at the same samples, the block size makes no difference.

use crate::scene::{Scene, tour_input};
use sinebank_engine::DeviceChoice;
use sinebank_test_support::measure::assert_same;

#[test]
fn every_block_size_gives_the_same_output() {
    let (input, mut heard) = (tour_input(), Vec::new());
    for scene in Scene::tour() {
        let rig = |size| scene.rig(DeviceChoice::Cpu, |setup| setup.in_blocks_of(size));
        let (name, cues) = (&scene.name, &scene.cues);
        let expected = rig(512).play_channels(&input, cues);
        for size in [1, 37, 64, 4096] {
            let output = rig(size).play_channels(&input, cues);
            assert_same(&output, &expected, &format!("{name}, blocks of {size}"));
        }
        let mut random = fastrand::Rng::with_seed(1);
        let output = rig(1500).play_with(&input, cues, |_, _| random.usize(..=1500));
        assert_same(&output, &expected, &format!("{name}, random blocks"));
        assert!(!heard.contains(&expected), "{name} is like another scene");
        heard.push(expected);
    }
}

/// The allowance depends on the setting, so a device that is never found has one too.
#[test]
fn the_allowance_for_a_device_only_delays_the_output() {
    let input = tour_input();
    for scene in Scene::tour() {
        let mut plain = scene.rig(DeviceChoice::Cpu, |setup| setup);
        let expected = plain.play_channels(&input, &scene.cues);
        for size in [37, 4096] {
            let missing = DeviceChoice::Named("not there".into());
            let mut rig = scene.rig(missing, |setup| setup.in_blocks_of(size));
            let case = format!("{}, blocks of {size}", scene.name);
            let [longer, shorter] = [&rig, &plain].map(|rig| rig.shifter.latency_samples());
            assert!(longer > shorter, "{case} has no allowance");
            assert_same(&rig.play_channels(&input, &scene.cues), &expected, &case);
        }
    }
}
