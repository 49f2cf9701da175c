//! Every feature sounds the same on an OpenCL device as on the CPU.

use crate::scene::Scene;
use sinebank_engine::{DeviceChoice, DeviceLink, Links, Pacing, Shifter, StreamFormat};
use sinebank_test_support::{measure::*, signals::*};

#[test]
fn voices_notes_and_spectral_tools_sound_the_same_on_either_engine() {
    let input = music(2, samples(0.4), RATE_HZ);
    for (name, scene) in Scene::tour(input[0].len()) {
        let render = |choice| {
            let links = Links {
                device: DeviceLink::new(choice),
                ..Links::default()
            };
            let format = StreamFormat::new(RATE_HZ as u32, input.len(), 512);
            let mut shifter =
                Shifter::linked(format, &scene.controls, Pacing::Offline, &links).unwrap();
            let output = scene.render(&mut shifter, &input, || 512);
            (output, links.device.status().frames)
        };
        let (expected, _) = render(DeviceChoice::Cpu);
        let (output, frames) = render(DeviceChoice::OpenCl);
        assert!(frames.device > 60 && frames.cpu == 0, "{name}: {frames:?}");
        assert_same(&output, &expected, &name);
    }
}
