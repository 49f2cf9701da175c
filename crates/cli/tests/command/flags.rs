//! Flags reach the engine, and the output lines up with the input.

use crate::support::*;
use sinebank_engine::controls::Control;

#[test]
fn pitch_is_shifted_in_every_mode_and_the_length_kept() {
    let dir = TestDir::new();
    for (flags, expected) in [
        ("--pitch -5", -5.0),
        ("--pitch=-3,5 --mode LIVE", -3.5),
        ("--pitch 2x --fine -50 --mode classic", 11.5),
    ] {
        let out = dir.render("tone.wav", flags);
        assert_eq!(out.channels[0].len(), RATE_HZ as usize);
        assert_near(semitones(out.between(0.3, 0.7)), expected, 0.02);
    }
}

#[test]
fn latency_is_removed_to_the_sample() {
    let dir = TestDir::new();
    let mut click = vec![0.0; 40_000];
    click[20_011] = 0.5;
    dir.write_wav("click.wav", RATE_HZ, &[click]);
    for flags in ["", "--mode live", "--window 16384", "--mix 0"] {
        let out = &dir.render("click.wav", flags).channels[0];
        assert_eq!(
            out.iter().position(|sample| *sample == peak(out)),
            Some(20_011),
            "{flags}"
        );
    }
}

#[test]
fn every_control_has_a_flag() {
    let flag = |control: Control| {
        format!(
            "--{}={}",
            control.id(),
            control
                .spec()
                .format(control.spec().default)
                .replace(' ', "")
        )
    };
    let dir = TestDir::new();
    let spelled_out = dir.render(
        "tone.wav",
        &Vec::from_iter(Control::all().map(flag)).join(" "),
    );
    assert!(spelled_out.channels == dir.render("tone.wav", "").channels);
}

#[test]
fn stereo_lets_a_mono_file_be_panned() {
    let out = TestDir::new().render("tone.wav", "--stereo --voice1-pan R100");
    assert!(peak(&out.channels[0]) < 1e-3 && peak(&out.channels[1]) > 0.4);
}

#[test]
fn a_midi_file_plays_the_voices_at_its_times() {
    let dir = TestDir::new();
    // At 100 ticks to half a second, G4 from 0.25 s to 0.75 s.
    let header = b"MThd\0\0\0\x06\0\0\0\x01\0\x64MTrk\0\0\0\x0c";
    dir.write(
        "g.mid",
        [
            header,
            &[50, 0x90, 67, 127, 100, 0x80, 67, 0, 0, 0xFF, 0x2F, 0][..],
        ]
        .concat(),
    );
    let out = dir.render("tone.wav", "--midi g.mid --release 10");
    assert_eq!(peak(out.between(0.0, 0.23)), 0.0);
    assert_near(peak(out.between(0.28, 0.3)), 0.5, 0.05);
    assert_near(semitones(out.between(0.35, 0.7)), 7.0, 0.02);
    assert!(peak(out.between(0.82, 1.0)) < 1e-3);
    assert!(
        dir.succeeds("render tone.wav out.wav --midi-mode absolute")
            .contains("no notes")
    );
}

#[test]
fn flags_can_stand_between_the_files_and_the_last_one_wins() {
    let dir = TestDir::new();
    dir.succeeds("render --pitch 1 tone.wav --pitch -3 out.wav");
    assert_near(
        semitones(dir.read_wav("out.wav").between(0.3, 0.7)),
        -3.0,
        0.02,
    );
}

#[test]
fn the_summary_names_the_device_that_rendered() {
    assert!(
        TestDir::new()
            .succeeds("render tone.wav out.wav --device cpu")
            .contains("CPU")
    );
}

#[test]
fn help_has_examples_and_completions_know_the_values() {
    let dir = TestDir::new();
    let help = dir.succeeds("render --help");
    assert!(help.contains("Examples:") && help.contains("-48 to +48 st"));
    for shell in ["bash", "zsh", "fish"] {
        let script = dir.succeeds(&format!("completions {shell}"));
        assert!(
            script.contains("formant-shift") && script.contains("mixolydian"),
            "{shell}"
        );
    }
}
