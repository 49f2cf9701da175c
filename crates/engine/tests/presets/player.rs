//! Plays a mono recording through a preset, into stereo.

use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::presets::{Preset, PresetLibrary};
use sinebank_engine::{DeviceChoice, DeviceLink, Links, NoteEvent, Pacing, Shifter, StreamFormat};
use sinebank_test_support::measure::transposed;
use sinebank_test_support::signals::{RATE_HZ, samples, scaled, sum};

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

/// "Soft and relaxing", from Debian's `puredata-doc`.
pub fn speech() -> Vec<f32> {
    let file = hound::WavReader::open("/usr/share/puredata/doc/sound/voice.wav");
    let samples = file
        .expect("`cargo xtask test` installs puredata-doc")
        .into_samples::<i16>();
    samples
        .map(|sample| f32::from(sample.unwrap()) / 65_536.0)
        .collect()
}

/// One period of that voice's "a", repeated at the pitch of a note.
pub fn sung(note: f32) -> Vec<f32> {
    let period = &speech()[29_400..29_745];
    let (length, fade) = (samples(1.2), samples(0.02));
    let step = transposed(440.0, f64::from(note) - 69.0) / RATE_HZ * period.len() as f64;
    let sample = |time: usize| {
        let place = step * time as f64;
        let [from, to] = [0, 1].map(|next| period[(place as usize + next) % period.len()]);
        let gain = time.min(length - time).min(fade) as f32 / fade as f32;
        gain * (from + (to - from) * place.fract() as f32)
    };
    (0..length).map(sample).collect()
}

pub fn play(name: &str, input: &[f32]) -> [Vec<f32>; 2] {
    play_with(&preset(name), input, &[])
}

/// With the latency removed, and `keys` held throughout.
pub fn play_with(preset: &Preset, input: &[f32], keys: &[u8]) -> [Vec<f32>; 2] {
    let links = Links {
        device: DeviceLink::new(DeviceChoice::Cpu),
        ..Links::default()
    };
    links.kernel.choose(preset.kernel.clone());
    let format = StreamFormat::mono_to_stereo(RATE_HZ as u32, 512);
    // A swarm's level does not depend on its size, which `tests/device` checks.
    let mut controls = controls(preset);
    controls.set(
        Control::SWARM,
        controls.get(Control::SWARM).min(MOST_COPIES),
    );
    let mut shifter = Shifter::linked(format, &controls, Pacing::Offline, &links).unwrap();
    for &key in keys {
        shifter.play_note(NoteEvent::On {
            channel: 0,
            key,
            velocity: 1.0,
        });
    }
    let latency = shifter.latency_samples();
    let mut sides = [(); 2].map(|()| [input, &vec![0.0; latency]].concat());
    let [left, right] = &mut sides;
    for (left, right) in left.chunks_mut(512).zip(right.chunks_mut(512)) {
        shifter.process(&mut [left, right]);
    }
    sides.map(|side| side[latency..].to_vec())
}

pub fn mono(sides: &[Vec<f32>; 2]) -> Vec<f32> {
    scaled(&sum(sides.clone()), 0.5)
}
