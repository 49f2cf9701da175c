//! Flags reach the engine, and the output lines up with the input.

use crate::support::*;
use sinebank_engine::controls::{Control, Group, Kind};
use sinebank_test_support::measure::{tone_level_db, transposed};
use sinebank_test_support::signals::sum;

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
fn every_control_has_a_flag_that_takes_effect_or_says_what_it_needs() {
    let dir = TestDir::new();
    let note = |hz: f64| {
        [
            vec![0.0; 500],
            sum([hz, 2.0 * hz].map(|hz| loud_sine(hz, 4000))),
        ]
        .concat()
    };
    dir.write_wav("note.wav", RATE_HZ, &[note(270.0), note(275.0)]);
    let plain = dir.render("note.wav", "--pitch 1").channels;
    let is_repeat = |it: &Control| matches!(it.spec().group, Group::Voice(2..));
    for control in Control::all().filter(|it| !is_repeat(it)) {
        let (id, spec) = (control.id(), control.spec());
        let value = match (spec.kind, spec.default == spec.range().1) {
            (Kind::Number { .. }, _) => spec.denormalise(0.3),
            _ if control == Control::SHED => 1.0,
            (_, true) => 0.0,
            (_, false) => spec.default + 1.0,
        };
        let flag = format!("--{id}={}", spec.format(value).replace(' ', ""));
        let args = format!("render note.wav out.wav --no-tail --pitch 1 {flag}");
        let run = dir.command(BINARY, &args).output().unwrap();
        if run.status.success() {
            assert!(dir.read_wav("out.wav").channels != plain, "{flag}");
        } else {
            assert_one_line_error(&run, &format!("--{id} needs"));
            assert_eq!(run.status.code(), Some(2));
        }
    }
}

#[test]
fn what_a_flag_needs_can_come_from_a_flag_a_preset_or_automation() {
    let dir = TestDir::new();
    dir.write_wav("a.wav", RATE_HZ, &[vec![0.0; 10]]);
    dir.write("g.mid", MIDI_G4);
    dir.write("scale.csv", "time,scale\n0,off\n1,minor\n");
    dir.write("knob.cl", "void k(Partial *p) { p->gain = p->knob8; }");
    dir.write("key.csv", "time,key\n0,C\n1,D\n");
    for (flags, need, supplied) in [
        ("--key C", "a scale", "--preset hard-tune"),
        ("--key D --scale custom", "other than", "--scale major"),
        ("--voice2-degree 2", "a scale", "--automation scale.csv"),
        ("--automation key.csv", "`key` column", "--scale major"),
        ("--scale-d off", "--scale custom", "--scale custom"),
        ("--tuning 432", "--scale", "--scale chromatic"),
        ("--midi-mode absolute", "--midi FILE", "--midi g.mid"),
        (
            "--midi g.mid --midi-mode off",
            "relative",
            "--midi-mode absolute",
        ),
        ("--root C3 --attack 1", "--midi FILE", "--midi g.mid"),
        ("--midi g.mid --voice1-pan 9", "--midi-lead", "--midi-lead"),
        ("--midi-out melody", "notes IN --midi", "--midi-out off"),
        ("--detune 9", "second voice", "--voice3-gain -3"),
        ("--keep loudest", "--bins", "--bins 9"),
        ("--swarm-time 9", "--swarm 2", "--preset gang-vocal"),
        ("--knob8 1 --kernel bell", "this knob", "--kernel knob.cl"),
        ("--bpm 90", "counts beats", "--kernel arpeggio"),
        ("--bpm 90 --voice1-delay 1/8", "--sync", "--sync"),
        ("--sync", "a delay", "--voice2-delay 1/4"),
        ("--shed", "no deadline", "--shed off"),
    ] {
        dir.fails(&format!("render a.wav out.wav {flags}"), need);
        dir.render("a.wav", &format!("{flags} {supplied}"));
    }
    let flags = "--midi g.mid --voice2-pitch 7";
    dir.fails(
        &format!("render a.wav out.wav {flags}"),
        "place of the voices",
    );
}

#[test]
fn any_setting_of_a_voice_turns_it_on_unless_told_otherwise() {
    let dir = TestDir::new();
    dir.write("fifth.csv", "time,voice2-pitch\n0,7\n");
    for (flags, is_on) in [
        ("--voice2-pitch 7", true),
        ("--automation fifth.csv", true),
        ("--voice2-on off --voice2-pitch 7", false),
    ] {
        let out = dir.render("tone.wav", flags);
        let fifth_db = tone_level_db(out.between(0.3, 0.7), transposed(440.0, 7.0));
        assert_eq!(fifth_db > -20.0, is_on, "{flags}: {fifth_db}");
    }
}

#[test]
fn a_pan_makes_a_mono_file_stereo_unless_it_is_kept_mono() {
    let dir = TestDir::new();
    dir.write("pan.csv", "time,voice1-pan\n0,0\n1,-50\n");
    for flags in [
        "--preset doubler",
        "--automation pan.csv",
        "--kernel fan",
        "--swarm 2 --swarm-width 50",
        "--stereo --swarm 2",
        "--voice1-pan R100",
    ] {
        let mono = dir.render("tone.wav", &format!("{flags} --mono"));
        assert_eq!(mono.channels.len(), 1, "{flags}");
        let out = dir.render("tone.wav", flags).channels;
        assert!(largest_difference(&out[0], &out[1]) > 0.01, "{flags}");
    }
    let out = dir.read_wav("out.wav");
    assert!(peak(&out.channels[0]) < 1e-3 && peak(&out.channels[1]) > 0.4);
    dir.fails("render out.wav new.wav --mono", "needs a mono input");
    dir.write_wav("three.wav", RATE_HZ, &vec![vec![0.0; 10]; 3]);
    dir.fails("render three.wav new.wav --voice1-pan 5", "has 3 channels");
}

#[test]
fn a_midi_file_plays_the_voices_at_its_times() {
    let dir = TestDir::new();
    dir.write("g.mid", MIDI_G4);
    let out = dir.render("tone.wav", "--midi g.mid --release 10");
    assert_eq!(peak(out.between(0.0, 0.23)), 0.0);
    assert_near(peak(out.between(0.28, 0.3)), 0.5, 0.05);
    assert_near(semitones(out.between(0.35, 0.7)), 7.0, 0.02);
    assert!(peak(out.between(0.82, 1.0)) < 1e-3);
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

#[test]
fn two_notes_that_overlap_on_one_key_both_sound() {
    let dir = TestDir::new();
    // The second starts a tick before the first ends, or in the same tick.
    for overlap in [1, 0] {
        let notes = [0, 0x90, 67, 127, 80, 67, 127, overlap, 67, 0, 100, 67, 0];
        let track = [&[17][..], &notes, &[0, 0xFF, 0x2F, 0]].concat();
        dir.write("two.mid", [&MIDI_G4[..21], &track].concat());
        let out = dir.render("tone.wav", "--midi two.mid --release 10");
        assert_near(peak(out.between(0.6, 0.8)), 0.5, 0.05);
        assert!(peak(out.between(0.97, 1.0)) < 1e-3);
    }
}
