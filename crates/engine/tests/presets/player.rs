//! Plays a mono recording through a preset, into stereo.

use sinebank_engine::DeviceChoice;
use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::presets::{Preset, PresetLibrary};
use sinebank_test_support::{rig::*, signals::*};

const MOST_COPIES: f32 = 32.0;

pub fn library() -> PresetLibrary {
    PresetLibrary::in_folder("no such folder")
}

pub fn preset(name: &str) -> Preset {
    library().load(name).unwrap()
}

pub fn controls(preset: &Preset) -> Controls {
    let mut controls = Controls::default();
    preset.apply_to(&mut controls);
    controls
}

pub fn play(name: &str, input: &[f32]) -> [Vec<f32>; 2] {
    play_with(&preset(name), input, &[])
}

/// With the latency removed, and `keys` held throughout.
pub fn play_with(preset: &Preset, input: &[f32], keys: &[u8]) -> [Vec<f32>; 2] {
    let mut setup = Setup::new("").mono_to_stereo().offline();
    preset.apply_to(&mut setup.controls);
    // A swarm's level does not depend on its size, which `tests/device` checks.
    let copies = setup.controls.get(Control::SWARM).min(MOST_COPIES);
    let mut rig =
        (setup.with(Control::SWARM, copies)).rig_on(DeviceChoice::Cpu, preset.kernel.clone());
    rig.links.scala.choose(preset.scala.clone());
    let cues = Vec::from_iter(keys.iter().map(|&key| (0.0, on(0, key))));
    rig.play_channels(&[input], &cues).try_into().unwrap()
}

pub fn mono(sides: &[Vec<f32>; 2]) -> Vec<f32> {
    scaled(&sum(sides.clone()), 0.5)
}
