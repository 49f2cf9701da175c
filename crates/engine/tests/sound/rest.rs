//! At pitch 0 the bank gives the input back.

use sinebank_engine::controls::Control;
use sinebank_test_support::{measure::*, rig::*, signals::*};

#[test]
fn pitch_0_nulls_at_every_window_and_rate() {
    let [left, right] = recording("loop_amen").map(|samples| samples[..40_000].to_vec());
    // Noise fills the spectrum, and an offset tests 0 Hz.
    let left = sum([left, scaled(&noise(1, 1.0), 0.25), vec![0.05; right.len()]]);
    for mode in [STUDIO, LIVE] {
        let windows = (0..6).map(|window| Setup::new(mode).with(Control::WINDOW, window as f32));
        let rates = [8_000, 11_025, 44_100, 88_200, 192_000, 352_800, 384_000]
            .map(|rate| Setup::new(mode).at_rate(rate));
        for (case, setup) in windows.chain(rates).enumerate() {
            for (got, input) in setup.stereo([&left, &right]).iter().zip([&left, &right]) {
                let null = null_db(got, input);
                assert!(null < -80.0, "{mode}, case {case}: {null:.1} dB");
            }
        }
    }
}

#[test]
fn it_nulls_again_a_second_after_pitch_returns() {
    for name in ["guit_em9", "loop_garzul", "ambi_choir"] {
        let [input, _] = recording(name);
        let input = input.repeat(2);
        for mode in [STUDIO, LIVE] {
            let got = Setup::new(mode).automated(&input, Control::PITCH, |time| {
                if time < 0.7 { -5.0 } else { 0.0 }
            });
            let shifted = ..samples(0.6);
            assert!(null_db(&got[shifted], &input[shifted]) > -10.0);
            let settled = 17 * RATE as usize / 10;
            let null = null_db(&got[settled..], &input[settled..]);
            assert!(null < -80.0, "{mode}, {name}: {null:.1} dB");
        }
    }
}

#[test]
fn coming_to_rest_makes_no_click_and_no_dip() {
    let input = sum([220.0, 347.0, 1030.0].map(|hz| sine(hz, 2.5)));
    for mode in [STUDIO, LIVE] {
        let got =
            Setup::new(mode).automated(&input, Control::PITCH, |time| (3.0 - 5.0 * time).max(0.0));
        let (click, (dip, _)) = (click_db(&got, 3000.0), level_range_db(&got, &input));
        assert!(
            click < -70.0 && dip > -1.0,
            "{mode}: {click:.1} dB, {dip:.2} dB"
        );
    }
}

/// Away from rest, several windows share the spectrum, and their seams must not be heard.
#[test]
fn the_smallest_shift_is_all_but_transparent() {
    let input = Source::new(3).mix();
    for mode in [STUDIO, LIVE] {
        // The pitch swings either way, so that the phase it adds stays near zero.
        let got = Setup::new(mode).automated(&input, Control::FINE, |time| {
            0.02 * (60.0 * time).cos().signum()
        });
        let null = null_db(&got, &input);
        assert!(null < -50.0, "{mode}: {null:.1} dB");
    }
}

#[test]
fn classic_has_unity_gain() {
    for input in [Source::new(1).chord(), sine(440.0, 1.5)] {
        let level = relative_level_db(
            middle(&Setup::new(CLASSIC).mono(&input), RATE),
            middle(&input, RATE),
        );
        assert!(level.abs() < 0.2, "{level:.2} dB");
    }
}
