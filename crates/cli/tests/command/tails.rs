//! What rings on after the input.

use crate::support::*;
use sinebank_test_support::measure::energy;

/// With `hit.wav`: a quarter of a second at 8 kHz, which keeps long tails quick.
fn dir_with_hit() -> TestDir {
    let dir = TestDir::new();
    dir.write_wav("hit.wav", 8000, &[loud_sine(2000.0, 2000)]);
    dir
}

#[test]
fn echoes_blur_and_a_swarm_are_written_until_they_have_died_away() {
    let dir = dir_with_hit();
    let padded = [loud_sine(2000.0, 2000), vec![0.0; 80_000]].concat();
    dir.write_wav("padded.wav", 8000, &[padded]);
    dir.write("late.csv", "time,voice1-delay\n0,0\n0.1,300\n");
    for flags in [
        "--voice1-delay 500",
        "--voice1-delay 2000 --gain -60",
        "--voice1-delay 300 --feedback 50",
        "--voice1-delay 300 --feedback 100 --pitch 12",
        "--blur-time 400 --stretch 2",
        "--swarm 3 --swarm-time 900",
        "--automation late.csv",
    ] {
        let [out, whole, cut] = [
            ("hit.wav", ""),
            ("padded.wav", "--no-tail"),
            ("hit.wav", "--no-tail"),
        ]
        .map(|(input, more)| {
            dir.render(input, &format!("{flags} {more}"))
                .channels
                .remove(0)
        });
        assert_eq!(
            cut.len(),
            if flags.contains("stretch") {
                4000
            } else {
                2000
            }
        );
        assert!(out[..cut.len()] == cut, "{flags}");
        assert_near((energy(&out) / energy(&whole)) as f32, 1.0, 0.02);
        assert!(peak(&whole[out.len()..]) < 1e-4 * peak(&whole), "{flags}");
        assert!(peak(&out[out.len() - 100..]) > 1e-5 * peak(&out), "{flags}");
    }
}

#[test]
fn a_set_length_is_kept_and_so_is_the_length_of_a_plain_or_endless_sound() {
    let dir = dir_with_hit();
    for (flags, samples) in [
        ("--pitch 3 --low-cut 50 --voice2-pitch 4", 2000),
        ("--voice1-delay 100 --duration 0.5", 4000),
        ("--voice1-delay 500 --loop", 2000),
        ("--voice1-delay 500 --bypass", 2000),
        ("--freeze --swarm 2", 2000),
        ("--voice1-delay 500 --freeze", 6000),
        ("--voice1-delay 500 --feedback 100", 6000),
    ] {
        let out = &dir.render("hit.wav", flags).channels[0];
        assert!(
            out.len() == samples && peak(out) > 0.1,
            "{flags}: {}",
            out.len()
        );
    }
}

#[test]
fn only_a_sound_that_never_ends_is_faded_after_a_minute() {
    let dir = dir_with_hit();
    let printed = dir.succeeds("render hit.wav out.wav --freeze --tail");
    let out = dir.read_wav("out.wav");
    assert!(printed.contains("limit of 60 s") && out.channels[0].len() == 482_000);
    assert!(peak(out.between(58.0, 59.0)) > 0.1 && peak(out.between(60.24, 60.25)) < 1e-3);
    let long = dir.render("hit.wav", "--voice1-delay 2000 --feedback 80");
    assert!(long.channels[0].len() > 70 * 8000);
}

#[test]
fn synced_echoes_are_those_of_the_outputs_tempo() {
    let dir = dir_with_hit();
    for (synced, fixed) in [
        ("--feedback 50 --bpm 75", "--feedback 50"),
        ("--freeze --bpm 75", "--freeze"),
        ("--tempo 150:75", "--tempo 150:75"),
    ] {
        let synced = dir.render("hit.wav", &format!("--voice1-delay 1/8 --sync {synced}"));
        let fixed = dir.render("hit.wav", &format!("--voice1-delay 400 {fixed}"));
        assert!(synced.channels == fixed.channels);
    }
}
