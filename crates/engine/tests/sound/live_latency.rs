//! Live at each of its latencies.

use sinebank_engine::controls::Control;
use sinebank_engine::render_clip;
use sinebank_test_support::{measure::*, rig::*, short_or_long, signals::*};

const SHORTER_MS: [usize; 3] = [8, 6, 4];

fn live(latency_ms: usize, settings: &str) -> Setup {
    Setup::new(&format!("{LIVE} live-latency={latency_ms} {settings}"))
}

/// Noise cancels only if it is in time to the sample.
#[test]
fn the_delay_is_the_one_that_is_named_at_every_rate_and_window() {
    let input = noise(1, 0.15);
    for latency_ms in [12, 8, 6, 4] {
        for rate in [
            8_000, 22_050, 44_100, 48_000, 88_200, 96_000, 176_400, 192_000, 384_000,
        ] {
            for window in 0..6u8 {
                let setup = live(latency_ms, "").with(Control::WINDOW, window.into());
                let (mut rig, delay) =
                    (setup.at_rate(rate).rig(), latency_ms * rate as usize / 1000);
                let case = format!("{latency_ms} ms, {rate} Hz, window {window}");
                assert_eq!(rig.shifter.latency_samples(), delay, "{case}");
                let mut output = vec![input.clone()];
                rig.process(&mut output, &[], |_, _| 64);
                let null = null_db(&output[0][delay..], &input[..input.len() - delay]);
                assert!(null < -80.0, "{case}: {null:.1} dB");
            }
        }
    }
}

#[test]
fn a_shifted_click_is_in_time_and_keeps_its_level_wherever_it_falls_in_a_hop() {
    let mut click = vec![0.0; 8_009];
    click[4_000] = 0.9;
    for latency_ms in SHORTER_MS {
        let got = live(latency_ms, "pitch=-5").mono(&click.repeat(20));
        for got in got.chunks(click.len()) {
            let (at, level) = (loudest_index(got), relative_level_db(got, &click));
            assert!(
                at.abs_diff(4_000) <= 2 && level.abs() < 2.0,
                "{latency_ms} ms: {at}, {level:.1} dB"
            );
        }
    }
}

#[test]
fn soak_held_and_plucked_notes_stay_clean() {
    type Sound = fn(Source) -> Vec<f32>;
    let rows: [(Sound, usize, f64); 4] = [
        (Source::tone, 8192, -85.0),
        (Source::chord, 8192, -32.0),
        (Source::plucks, 1024, -18.5),
        (Source::vibrato, 1024, -38.0),
    ];
    for rate in short_or_long(vec![RATE, 192_000], vec![RATE, 44_100, 96_000, 192_000]) {
        let source = Source {
            rate,
            ..Source::new(7)
        };
        for (row, (make, size, limit)) in rows.into_iter().enumerate() {
            let (input, ideal) = (make(source), make(source.shifted(-5.0)));
            for latency_ms in [12, 8, 6, 4] {
                let got = live(latency_ms, "pitch=-5").at_rate(rate).mono(&input);
                let error = spectral_error_db(&got, &ideal, size, rate);
                assert!(
                    error < limit,
                    "row {row}, {latency_ms} ms, {rate} Hz: {error:.1} dB"
                );
            }
        }
    }
}

#[test]
fn soak_every_tool_plays_as_loud_as_at_12_ms_and_with_no_burst() {
    let cues = [(0.0, on(0, 62))];
    let frozen = [(0.3, set("freeze=on"))];
    for rate in short_or_long(vec![44_100], vec![RATE, 44_100, 96_000, 192_000]) {
        let source = Source {
            rate,
            ..Source::new(3)
        };
        let parts = [source.vowel(196.0, 1.0), source.plucks(), source.drums()];
        let input = parts
            .map(|it| it[rate as usize / 10..][..rate as usize / 2].to_vec())
            .concat();
        for (settings, cues) in [
            ("pitch=-7 formants=100", &[][..]),
            ("pitch=1 scale=major snap-speed=0", &[]),
            ("midi-mode=absolute formants=100", &cues),
            ("pitch=5 feedback=90", &[]),
            ("swarm=8 drift=50", &[]),
            ("pitch=3 blur-time=200", &[]),
            ("pitch=3", &frozen),
        ] {
            let play = |latency_ms| {
                live(latency_ms, settings)
                    .at_rate(rate)
                    .rig()
                    .play(&input, cues)
            };
            let usual = play(12);
            for latency_ms in SHORTER_MS {
                let got = play(latency_ms);
                let (level, rise) = (relative_level_db(&got, &usual), peak(&got) / peak(&usual));
                assert!(
                    level.abs() < 1.5 && rise < 1.5,
                    "{settings}, {latency_ms} ms, {rate} Hz: {level:.1} dB, peak times {rise:.2}"
                );
            }
        }
    }
}

#[test]
fn a_low_chord_stops_when_its_input_does() {
    let input = then_silence(&chord(&[40.0, 43.0], 0.6), 0.1);
    for latency_ms in SHORTER_MS {
        let got = live(latency_ms, "pitch=-12").mono(&input);
        let after = level_db(span(&got, 0.62, 0.66)) - level_db(span(&got, 0.3, 0.6));
        assert!(after < -50.0, "{latency_ms} ms: {after:.1} dB");
    }
}

#[test]
fn other_modes_and_a_stretch_ignore_it() {
    let input = [Source::new(1).plucks()[..samples(0.4)].to_vec()];
    for (mode, stretch) in [(STUDIO, 1.0), (CLASSIC, 1.0), (LIVE, 1.3)] {
        let [usual, shorter] = [12, 4].map(|ms| live(ms, &format!("{mode} pitch=3")));
        let render = |setup: Setup| render_clip(&input, RATE, &setup.controls, stretch).unwrap();
        assert_eq!(render(usual), render(shorter), "{mode}");
        let mut shifter = usual.rig().shifter;
        shifter.set_controls(&shorter.controls);
        assert_eq!(shifter.is_outdated(), mode == LIVE);
    }
}
