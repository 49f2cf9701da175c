//! What holds for any settings, rate, layout, block size and automation. A failure names its seed.

use crate::scene::Scene;
use sinebank_engine::Shifter;
use sinebank_engine::controls::Control;
use sinebank_test_support::{measure::*, rig::*, short_or_long, signals::*};

fn scenes(first_seed: u64, count: u64) -> impl Iterator<Item = (Scene, Audio)> {
    (first_seed..first_seed + short_or_long(count, 20 * count)).map(Scene::random)
}

/// The output with its latency, in the largest blocks.
fn process(rig: &mut Rig, mut audio: Audio, cues: &Cues) -> Audio {
    rig.process(&mut audio, cues, |rig, _| {
        rig.setup.format.max_block_samples
    });
    audio
}

/// Changes a control's value, at the start and in every cue.
fn map_values(scene: &mut Scene, control: Control, change: fn(f32) -> f32) {
    let controls = &mut scene.setup.controls;
    controls.set(control, change(controls.get(control)));
    for (_, cue) in &mut scene.cues {
        if let Cue::Set(values) = cue {
            let values = values.iter_mut().filter(|it| it.0 == control);
            values.for_each(|it| it.1 = change(it.1));
        }
    }
}

#[test]
fn soak_output_is_finite_and_the_same_in_other_blocks_and_after_a_reset() {
    let (mut random, mut audible_scenes) = (fastrand::Rng::with_seed(0), 0);
    for (scene, input) in scenes(0, 30) {
        let (name, mut rig) = (&scene.name, scene.setup.rig());
        let latency = rig.shifter.latency_samples();
        let first = process(&mut rig, input.clone(), &scene.cues);
        rig.on_audio_thread(Shifter::reset);
        assert_eq!(rig.shifter.latency_samples(), latency, "{name}");
        assert!(peak(&first.concat()) < 1e4, "{name}");

        rig.setup = scene.setup;
        // A frozen spectrum is meant to outlast a reset.
        if scene.setup.controls.is_on(Control::FREEZE) {
            rig = scene.setup.rig();
        }
        let (mut second, most) = (input, scene.setup.format.max_block_samples);
        rig.process(&mut second, &scene.cues, |_, _| random.usize(..=most));
        if first != second {
            assert_same(&second, &first, name);
        }
        audible_scenes += usize::from(peak(&first[0]) > 1e-4);
    }
    assert!(audible_scenes >= 20, "only {audible_scenes} made a sound");
}

#[test]
fn soak_bypass_is_the_input_delayed_by_the_latency() {
    for (mut scene, input) in scenes(10_000, 12) {
        map_values(&mut scene, Control::BYPASS, |_| 1.0);
        let mut rig = scene.setup.rig();
        let output = process(&mut rig, input.clone(), &scene.cues);
        let latency = vec![0.0; rig.shifter.latency_samples()];
        for (channel, output) in output.iter().enumerate() {
            let input = &input[channel.min(scene.setup.format.input_channels - 1)];
            let error = mix(output, &[&latency[..], input].concat(), -1.0);
            assert!(peak(&error) < 1e-9, "{}", scene.name);
        }
    }
}

#[test]
fn soak_silence_is_exact_after_the_tail() {
    for (mut scene, input) in scenes(20_000, 16) {
        // The longest blur and feedback ring for minutes, which is too slow to play out here.
        for control in [Control::BLUR_TIME, Control::FEEDBACK] {
            map_values(&mut scene, control, |value| value / 200.0);
        }
        let (channels, last) = (input.len(), input[0].len() - 1);
        let end = last as f64 / f64::from(scene.setup.format.sample_rate_hz);
        (scene.cues).extend([(end, set("freeze=off")), (end, on(0, 60))]);
        let (name, mut rig) = (&scene.name, scene.setup.rig());
        process(&mut rig, input, &scene.cues);

        let tail = rig.shifter.tail_samples().expect(name);
        for after in process(&mut rig, vec![vec![0.0; tail + last / 4]; channels], &[]) {
            assert!(is_silent(&after[tail..]), "{name}: sound after {tail}");
        }
    }
}
