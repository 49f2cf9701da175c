//! What holds for any settings, rate, layout, block size and automation. A failure names its seed.

use crate::allocation::allocations_in;
use crate::scene::{Change, Scene};
use fastrand::Rng;
use sinebank_engine::controls::Control;
use sinebank_engine::{NoteEvent, StreamFormat};
use sinebank_test_support::{measure::*, short_or_long, signals::*};

const RATES_HZ: [u32; 9] = [
    8_000, 11_025, 22_050, 32_000, 44_100, 48_000, 88_200, 96_000, 192_000,
];

struct Case {
    seed: u64,
    random: Rng,
    format: StreamFormat,
    scene: Scene,
    input: Audio,
}

fn cases(first_seed: u64, count: u64) -> impl Iterator<Item = Case> {
    (first_seed..first_seed + short_or_long(count, 20 * count)).map(|seed| {
        let mut random = Rng::with_seed(seed);
        let rate_hz = RATES_HZ[random.usize(..RATES_HZ.len())];
        let block_samples = 1 << random.u32(..13);
        let format = match random.usize(..3) {
            0 => StreamFormat::mono_to_stereo(rate_hz, block_samples),
            channels => StreamFormat::new(rate_hz, channels, block_samples),
        };
        let length = rate_hz as usize / 2;
        let scene = Scene::random(&mut random, length);
        let input = music(format.output_channels, length, rate_hz.into());
        Case {
            seed,
            random,
            format,
            scene,
            input,
        }
    })
}

#[test]
fn soak_output_is_finite_and_the_same_in_other_blocks_and_after_a_reset() {
    let mut audible_cases = 0;
    for Case {
        seed,
        mut random,
        format,
        scene,
        input,
    } in cases(0, 30)
    {
        let (mut first, mut second) = (input.clone(), input.clone());
        let mut shifter = scene.shifter(format);
        let latency = shifter.latency_samples();
        let allocations = allocations_in(|| {
            scene.play(&mut shifter, &mut first, || format.max_block_samples);
            shifter.reset();
        });
        assert_eq!(allocations, 0, "seed {seed}");
        assert_eq!(shifter.latency_samples(), latency, "seed {seed}");
        assert!(
            first.iter().flatten().all(|sample| sample.abs() < 1e4),
            "seed {seed}"
        );

        // A frozen spectrum is meant to outlast a reset.
        if scene.controls.is_on(Control::FREEZE) {
            shifter = scene.shifter(format);
        }
        scene.play(&mut shifter, &mut second, || {
            random.usize(..=format.max_block_samples)
        });
        if first != second {
            assert_same(&second, &first, &format!("seed {seed}"));
        }
        audible_cases += usize::from(peak(&first[0]) > 1e-4);
    }
    assert!(audible_cases >= 20, "only {audible_cases} made a sound");
}

#[test]
fn soak_bypass_is_the_input_delayed_by_the_latency() {
    for Case {
        seed,
        format,
        mut scene,
        input,
        ..
    } in cases(10_000, 12)
    {
        scene.controls.set(Control::BYPASS, 1.0);
        scene
            .changes
            .retain(|(_, change)| !matches!(change, Change::Set(Control::BYPASS, _)));
        let mut shifter = scene.shifter(format);
        let mut output = input.clone();
        scene.play(&mut shifter, &mut output, || format.max_block_samples);
        for (index, output) in output.iter().enumerate() {
            let silence = vec![0.0; shifter.latency_samples()];
            let expected = silence
                .iter()
                .chain(&input[index.min(format.input_channels - 1)]);
            assert!(
                output
                    .iter()
                    .zip(expected)
                    .all(|(a, b)| (a - b).abs() < 1e-9),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn soak_silence_is_exact_after_the_tail() {
    for Case {
        seed,
        format,
        mut scene,
        mut input,
        ..
    } in cases(20_000, 16)
    {
        let end = input[0].len() - 1;
        // The longest blur and feedback ring for minutes, which is too slow to play out here.
        let shorten = |control, value: f32| {
            if control == Control::BLUR_TIME || control == Control::FEEDBACK {
                value / 200.0
            } else {
                value
            }
        };
        for control in Control::all() {
            (scene.controls).set(control, shorten(control, scene.controls.get(control)));
        }
        for (_, change) in &mut scene.changes {
            if let Change::Set(control, value) = change {
                *value = shorten(*control, *value);
            }
        }
        scene.changes.push((end, Change::Set(Control::FREEZE, 0.0)));
        scene.changes.push((
            end,
            Change::Note(NoteEvent::On {
                channel: 0,
                key: 60,
                velocity: 1.0,
            }),
        ));
        let mut shifter = scene.shifter(format);
        let controls = scene.play(&mut shifter, &mut input, || format.max_block_samples);

        let tail = shifter
            .tail_samples()
            .unwrap_or_else(|| panic!("seed {seed} has no end"));
        let mut after = vec![vec![0.0; tail + end / 4]; format.output_channels];
        Scene {
            controls,
            changes: Vec::new(),
        }
        .play(&mut shifter, &mut after, || format.max_block_samples);
        let last_sound = after
            .iter()
            .filter_map(|channel| channel.iter().rposition(|&sample| sample != 0.0))
            .max();
        assert!(
            last_sound < Some(tail),
            "seed {seed}: sound at {last_sound:?}, after a tail of {tail}"
        );
    }
}
