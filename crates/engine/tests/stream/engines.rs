//! Every feature sounds the same on an OpenCL device as on the CPU.

use crate::scene::{Scene, tour_input};
use sinebank_engine::{DeviceChoice, DeviceLink};
use sinebank_test_support::{measure::assert_same, rig::Setup};

#[test]
fn every_feature_sounds_the_same_on_either_engine() {
    let input = tour_input();
    // The helper lives as long as any link, so the scenes share one.
    let _link = DeviceLink::new(DeviceChoice::OpenCl);
    for scene in Scene::tour() {
        let render = |device| {
            let mut rig = scene.rig(device, Setup::offline);
            let output = rig.play_channels(&input, &scene.cues);
            (output, rig.links.device.status().frames)
        };
        let (expected, _) = render(DeviceChoice::Cpu);
        let (output, frames) = render(DeviceChoice::OpenCl);
        assert!(
            frames.device > 60 && frames.cpu == 0,
            "{}: {frames:?}",
            scene.name
        );
        assert_same(&output, &expected, &scene.name);
    }
}
