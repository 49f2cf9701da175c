//! With the same controls at the same samples, the block size makes no difference.

use crate::scene::Scene;
use sinebank_engine::{DeviceChoice, Shifter, StreamFormat};
use sinebank_test_support::{measure::*, signals::*};

fn render(
    scene: &Scene,
    input: &Audio,
    device: DeviceChoice,
    max_block_samples: usize,
    blocks: impl FnMut() -> usize,
) -> Audio {
    let format = StreamFormat::new(RATE_HZ as u32, input.len(), max_block_samples);
    let mut shifter = Shifter::new(format, &scene.controls, device).unwrap();
    scene.render(&mut shifter, input, blocks)
}

#[test]
fn every_block_size_gives_the_same_output() {
    let input = music(2, samples(0.4), RATE_HZ);
    for (name, scene) in Scene::tour(input[0].len()) {
        let expected = render(&scene, &input, DeviceChoice::Cpu, 512, || 512);
        for size in [1, 37, 64, 4096] {
            let output = render(&scene, &input, DeviceChoice::Cpu, size, || size);
            assert_same(&output, &expected, &format!("{name}, blocks of {size}"));
        }
        let mut random = fastrand::Rng::with_seed(1);
        let output = render(&scene, &input, DeviceChoice::Cpu, 1500, || {
            random.usize(..=1500)
        });
        assert_same(&output, &expected, &format!("{name}, random blocks"));
    }
}

#[test]
fn the_allowance_for_a_device_only_delays_the_output() {
    let input = music(2, samples(0.4), RATE_HZ);
    for (name, scene) in Scene::tour(input[0].len()).step_by(2) {
        let expected = render(&scene, &input, DeviceChoice::Cpu, 512, || 512);
        for size in [37, 4096] {
            let output = render(&scene, &input, DeviceChoice::Auto, size, || size);
            assert_same(&output, &expected, &format!("{name}, blocks of {size}"));
        }
    }
}
