//! Activation, restarts and changes of format, in any legal order.

use crate::{active, configured};
use sinebank::Control;
use sinebank_test_support::host::{Event, Layout, Setup};
use sinebank_test_support::{measure::*, short_or_long, signals::*};

#[test]
fn one_instance_follows_changes_of_rate_and_block_size() {
    let mut plugin = configured("pitch=7 device=auto");
    for (sample_rate_hz, max_block_samples) in [
        (8_000.0, 16),
        (192_000.0, 32_768),
        (44_100.0, 441),
        (384_000.0, 4096),
        (22_050.5, 1),
        (96_000.0, 64),
    ] {
        plugin.activate(Setup {
            sample_rate_hz,
            max_block_samples,
            ..Setup::MONO
        });
        let length = (0.8 * sample_rate_hz) as usize;
        let output = plugin
            .bounce(&[sine_at(sample_rate_hz, 440.0, length)], &[])
            .remove(0);
        let heard_hz = frequency_hz(&output[length / 4..3 * length / 4], sample_rate_hz);
        assert!(
            cents(heard_hz, transposed(440.0, 7.0)).abs() < 1.0,
            "{sample_rate_hz} Hz"
        );
    }
}

#[test]
fn at_an_impossible_rate_the_dry_sound_passes_with_no_latency() {
    let (mut plugin, input) = (active(Setup::MONO, ""), [noise(1, 0.05), noise(2, 0.05)]);
    plugin.apply("pitch=12").unwrap();
    for (sample_rate_hz, layout, inputs, sources) in [
        (10.0, Layout::Mono, 1, &[0][..]),
        (1_234_567.8, Layout::Stereo, 2, &[0, 1]),
        (1e9, Layout::MonoToStereo, 1, &[0, 0]),
    ] {
        plugin.activate(Setup {
            sample_rate_hz,
            layout,
            ..Setup::MONO
        });
        assert_eq!(plugin.latency_samples(), 0);
        let expected = sources.iter().map(|&source| &input[source]);
        assert!(plugin.play(&input[..inputs], &[]).iter().eq(expected));
    }
    plugin.activate(Setup::MONO);
    assert_tone(
        &plugin.play(&[sine(440.0, 0.8)], &[])[0][samples(0.3)..],
        880.0,
    );
}

#[test]
fn a_new_mode_or_window_is_announced_and_causes_no_restart_loop() {
    let mut plugin = active(Setup::MONO, "");
    for (control, value, settings) in [
        (Control::MODE, 1.0, "mode=live"),
        (Control::LIVE_LATENCY, 2.0, "mode=live live-latency=6"),
        (Control::MODE, 0.0, ""),
        (Control::WINDOW, 1.0, "window=1024"),
    ] {
        let (restarts, announcements) = (plugin.restarts, plugin.latency_announcements());
        let output = plugin.play(&[sine(440.0, 1.0)], &[(5000, Event::Set(control, value))]);
        assert_tone(&output[0][samples(0.5)..], 440.0);
        assert_eq!(
            plugin.latency_samples(),
            active(Setup::MONO, settings).latency_samples()
        );
        assert_eq!(plugin.latency_announcements(), announcements + 1);
        // The framework spends a second restart on announcing the latency.
        assert!((1..=2).contains(&(plugin.restarts - restarts)));
    }
}

#[test]
fn until_the_host_restarts_it_the_plugin_plays_on_as_it_was() {
    let input = music(1, samples(0.4), RATE_HZ);
    let expected = active(Setup::MONO, "pitch=3").play(&input, &[]);
    let mut plugin = active(Setup::MONO, "pitch=3");
    let latency = plugin.latency_samples();
    let mut output = Vec::new();
    for (index, block) in input[0].chunks(512).enumerate() {
        if index == 10 {
            plugin.set(Control::MODE, 2.0);
        }
        plugin.player().process([block].into_iter());
        output.extend(plugin.player().output().flatten());
    }
    assert_eq!(plugin.latency_samples(), latency);
    assert_same(&[output], &expected, "the output");
}

#[test]
fn no_automatable_control_restarts_the_plugin() {
    let mut plugin = active(Setup::MONO, "");
    let before = (plugin.restarts, plugin.latency_samples());
    let controls = Control::all().filter(|control| control.spec().automatable);
    let to_the_top =
        |(n, control): (usize, Control)| (100 * n, Event::Set(control, control.spec().range().1));
    plugin.play(
        &[sine(440.0, 0.3)],
        &controls.enumerate().map(to_the_top).collect::<Vec<_>>(),
    );
    assert_eq!((plugin.restarts, plugin.latency_samples()), before);
}

#[test]
fn soak_any_legal_order_of_calls_leaves_it_as_new() {
    let input = music(2, samples(0.25), RATE_HZ);
    let expected = active(Setup::STEREO, "pitch=4").bounce(&input, &[]);
    for seed in 0..short_or_long(6, 200) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut plugin = configured("pitch=4 device=auto");
        for _ in 0..30 {
            match (random.u8(..9), plugin.is_active()) {
                (0, _) => plugin.deactivate(),
                (1, _) => plugin.set(Control::MODE, random.u8(..3).into()),
                (2, _) => plugin.choose_device(["cpu", "auto"][random.usize(..2)]),
                (3, true) => plugin.player().reset(),
                (4, true) => plugin.player().stop(),
                (5.., true) => {
                    let output = plugin.play(&music(2, random.usize(1..3000), RATE_HZ), &[]);
                    assert!(
                        output.iter().flatten().all(|sample| sample.is_finite()),
                        "seed {seed}"
                    );
                }
                _ => plugin.activate(Setup {
                    sample_rate_hz: [16_000.0, 44_100.0, 96_000.0][random.usize(..3)],
                    max_block_samples: random.usize(1..2048),
                    layout: [Layout::Stereo, Layout::Mono, Layout::MonoToStereo][random.usize(..3)],
                }),
            }
        }
        plugin.set(Control::MODE, 0.0);
        plugin.activate(Setup::STEREO);
        assert_same(
            &plugin.bounce(&input, &[]),
            &expected,
            &format!("seed {seed}"),
        );
    }
}
