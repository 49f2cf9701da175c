use sinebank_engine::StreamFormat;
use sinebank_engine::controls::{Control, Group};
use sinebank_test_support::{measure::*, rig::*, signals::*};

/// Each with the way back.
const SWITCHES: [(&str, &str); 11] = [
    ("voice2-on=on voice2-pitch=7", "voice2-on=off"),
    ("voice1-on=off", "voice1-on=on"),
    (
        "voice1-gain=6 voice2-on=on detune=30",
        "voice1-gain=0 voice2-on=off detune=0",
    ),
    ("midi-mode=relative", "midi-mode=off"),
    ("midi-mode=absolute", "midi-mode=off"),
    ("scale=major", "scale=off"),
    ("freeze=on", "freeze=off"),
    ("blur-time=900", "blur-time=0"),
    ("blur-frequency=50", "blur-frequency=0"),
    ("tone=-60", "tone=0"),
    ("shift-hz=130", "shift-hz=0"),
];

#[test]
fn nothing_clicks_when_switched() {
    let input = sine(280.0, 1.3);
    for mode in MODES {
        for (there, back) in SWITCHES {
            let cues = [(0.0, on(0, 65)), (0.5, set(there)), (0.9, set(back))];
            let output = Rig::mono(&format!("{mode} pitch=3")).play(&input, &cues);
            assert!(level_db(span(&output, 1.0, 1.2)) > -40.0, "{mode} {there}");
            let edge = sharpest_edge(span(&output, 0.4, 1.1));
            // Classic's ramps are straight, and have corners.
            let most = if mode == CLASSIC { 8e-3 } else { 1e-3 };
            assert!(edge < most, "{mode} {there}: {edge}");
        }
    }
}

#[test]
fn the_input_comes_back_exactly_once_everything_is_off() {
    let input = mix(&chord(&[57.5, 64.0], 2.0), &noise(1, 2.0), 0.1);
    for mode in [STUDIO, LIVE] {
        for (there, back) in SWITCHES {
            let cues = [(0.0, on(0, 65)), (0.2, set(there)), (0.6, set(back))];
            let error = mix(&Rig::mono(mode).play(&input, &cues), &input, -1.0);
            let error_db = |from, to| level_db(span(&error, from, to)) - level_db(&input);
            assert!(error_db(0.4, 0.6) > -40.0, "{mode} {there} does nothing");
            assert!(error_db(1.6, 1.9) < -80.0, "{mode} {there}");
        }
    }
}

#[test]
fn everything_recovers_from_a_burst_at_plus_40_db() {
    let burst = scaled(&noise(1, 0.1), 500.0);
    let input = [sine(280.0, 0.3), burst, sine(280.0, 1.6)].concat();
    for (settings, hz) in [
        ("scale=major", note_hz(62.0)),
        ("midi-mode=absolute", note_hz(62.0)),
        ("percussion=-60", 280.0),
        ("blur-time=200", 280.0),
    ] {
        let output = Rig::mono(settings).play(&input, &[(0.0, on(0, 62))]);
        assert_partial(span(&output, 1.4, 1.9), hz, 0.25, (1.0, 0.5), settings);
    }
}

#[test]
fn samples_that_are_no_numbers_count_as_silence() {
    let mut clean = sine(280.0, 0.5);
    let mut damaged = clean.clone();
    for (at, fault) in [(5000, f32::NAN), (9000, f32::INFINITY)] {
        (clean[at], damaged[at]) = (0.0, fault);
    }
    let setup = Setup::new("pitch=3 mix=50");
    assert_same(&[setup.mono(&damaged)], &[setup.mono(&clean)], "damaged");
}

fn random_cue(random: &mut fastrand::Rng) -> Cue {
    let is_ours =
        |control: &Control| !matches!(control.spec().group, Group::Engine | Group::Voice(3..));
    let is_spectral = |control: &Control| {
        control.spec().group == Group::Spectral
            || [Control::MIDI_MODE, Control::SCALE, Control::FOLLOW].contains(control)
    };
    let controls: Vec<_> = Control::all()
        .filter(if random.bool() { is_ours } else { is_spectral })
        .collect();
    let (channel, key) = (random.u8(0..3), random.u8(0..=16) * 8);
    match random.u8(0..8) {
        0 | 1 => on(channel, key),
        2 => off(channel, key),
        3 => bend(channel, random.f32() * 2.0 - 1.0),
        _ => {
            let control = random.choice(controls).unwrap();
            let spec = control.spec();
            let value = if random.u8(0..3) == 0 {
                spec.default
            } else {
                spec.denormalise(random.f32())
            };
            Cue::Set(vec![(control, value)])
        }
    }
}

#[test]
fn random_playing_is_finite_the_same_in_any_blocks_and_ends_in_silence() {
    let sounds = [
        vowel(50.0, 0.5, 0.3),
        silence(0.2),
        mix(&chord(&[60.0, 64.0], 0.3), &drums(0.3), 200.0),
    ];
    let input = sounds.concat();
    let mut audible_seeds = 0;
    for seed in 0..24 {
        let mut random = fastrand::Rng::with_seed(seed);
        let rate = [1_000, 8_000, 22_050, 44_100, 96_000, 192_000][seed as usize % 6];
        let format = match random.choice([0, 1, 2, 2, 5]).unwrap() {
            0 => StreamFormat::mono_to_stereo(rate, 512),
            channels => StreamFormat::new(rate, channels, 512),
        };
        let settings = format!(
            "{} window={}",
            MODES[random.usize(..3)],
            512 << random.u8(..6)
        );
        let seconds = input.len() as f64 / rate as f64;
        let mut cues: Vec<_> = (0..150)
            .map(|n| (n as f64 / 160.0 * seconds, random_cue(&mut random)))
            .collect();
        cues.push((0.95 * seconds, set("freeze=off blur-time=40")));

        let [first, second] = [512, random.usize(1..100)].map(|block_samples| {
            let mut rig = Setup {
                format,
                ..Setup::new(&settings)
            }
            .rig();
            let output = rig
                .play_with(&[&input], &cues, |_, _| block_samples)
                .swap_remove(0);
            let tail_samples = rig.shifter.tail_samples().unwrap();
            let ending = rig.play(&vec![0.0; tail_samples], &[]);
            assert!(
                is_silent(&ending[tail_samples - 2 * rig.shifter.latency_samples()..]),
                "seed {seed}"
            );
            output
        });
        assert!(first.iter().all(|sample| sample.is_finite()), "seed {seed}");
        assert!(first == second, "seed {seed}");
        audible_seeds += usize::from(level_db(&first) > -80.0);
    }
    assert!(audible_seeds >= 20, "only {audible_seeds} made a sound");
}
