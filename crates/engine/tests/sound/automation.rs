//! Moving `pitch` leaves no click and no dip.

use sinebank_engine::controls::Control;
use sinebank_test_support::{measure::*, rig::*, signals::*};
use std::f64::consts::TAU;

/// Partials that stay below 3 kHz an octave up, so that anything above 4 kHz is a fault.
fn check(control: Control, curve: fn(f64) -> f64, most_click_db: f64) {
    let note = sum([196.0, 392.0, 588.0, 784.0].map(|hz| sine(hz, 3.0)));
    for input in [sine(110.0, 3.0), sine(1370.0, 3.0), note] {
        for mode in [STUDIO, LIVE] {
            let got = Setup::new(mode).automated(&input, control, curve);
            let (click, (dip, bump)) = (click_db(&got, 4000.0), level_range_db(&got, &input));
            println!("{mode}: click {click:.1} dB, level {dip:.2} to {bump:.2} dB");
            assert!(null_db(&got, &input) > -60.0, "{mode}: nothing moved");
            assert!(click < most_click_db, "{mode}: a click at {click:.1} dB");
            assert!(dip > -1.0 && bump < 1.0, "{mode}: {dip:.2} to {bump:.2} dB");
        }
    }
}

#[test]
fn a_slow_glide() {
    check(Control::PITCH, |time| 2.0 + 0.3 * time, -80.0);
}

#[test]
fn a_sweep_through_0() {
    check(Control::PITCH, |time| 8.0 * time - 12.0, -80.0);
}

#[test]
fn hovering_about_0() {
    check(Control::FINE, |time| 0.5 * (TAU * 3.0 * time).sin(), -80.0);
}

#[test]
fn stopping_at_0_on_the_way_across() {
    check(
        Control::PITCH,
        |time| (TAU * 0.9 * time).sin().max(0.0) - (TAU * 0.35 * time + 3.0).sin().max(0.5) + 0.5,
        -80.0,
    );
}

#[test]
fn octave_jumps() {
    check(
        Control::PITCH,
        |time| [0.0, 12.0, 0.0, -12.0][(time / 0.213) as usize % 4],
        -65.0,
    );
}

#[test]
fn vibrato_at_6_hz() {
    check(Control::PITCH, |time| 2.0 * (TAU * 6.0 * time).sin(), -70.0);
}
