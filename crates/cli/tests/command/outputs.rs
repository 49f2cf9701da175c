//! What is written: length, channels, depth, dither and names.

use crate::support::*;
use hound::SampleFormat;
use sinebank_test_support::signals::scaled;

#[test]
fn empty_and_very_short_files_keep_their_length() {
    let dir = TestDir::new();
    for samples in [0, 1, 15, 4097, 16_384] {
        dir.write_wav(
            "short.wav",
            RATE_HZ,
            &[vec![0.25; samples], vec![-0.25; samples]],
        );
        dir.succeeds("render short.wav short.FLAC --pitch 3");
        for input in ["short.wav", "short.FLAC"] {
            assert_eq!(
                dir.render(input, "--pitch 3").channels[1].len(),
                samples,
                "{input}"
            );
        }
    }
}

#[test]
fn every_count_of_channels_keeps_its_order_and_rate_through_wav_and_flac() {
    let dir = TestDir::new();
    let rates_hz = [
        8_000, 384_000, 11_025, 352_800, 22_050, 192_000, 44_100, 48_000,
    ];
    for (count, rate_hz) in (1..=8).zip(rates_hz) {
        let channels =
            Vec::from_iter((1..=count).map(|number| loud_sine(100.0 * f64::from(number), 3000)));
        dir.write_wav("many.wav", rate_hz, &channels);
        dir.succeeds("render many.wav many.flac --bypass");
        let out = dir.render("many.flac", "--bypass");
        assert_eq!(
            (
                out.spec.sample_rate,
                out.spec.bits_per_sample,
                out.channels.len()
            ),
            (rate_hz, 24, channels.len())
        );
        assert_eq!(out.channels.len(), channels.len());
        for (found, expected) in out.channels.iter().zip(&channels) {
            assert!(largest_difference(found, expected) < 2e-7);
        }
    }
}

#[test]
fn the_depth_is_kept_and_bypass_changes_no_bit() {
    let dir = TestDir::new();
    for bits in ["8", "16", "24", "32", "float"] {
        dir.succeeds(&format!("render tone.wav in.wav --bypass --bits {bits}"));
        let (input, out) = (dir.read_wav("in.wav"), dir.render("in.wav", "--bypass"));
        assert_eq!(out.spec.bits_per_sample, bits.parse().unwrap_or(32));
        assert_eq!(
            out.spec.sample_format == SampleFormat::Float,
            bits == "float"
        );
        assert!(input.channels == out.channels, "{bits}");
    }
}

#[test]
fn dither_carries_what_lies_below_the_last_of_16_bits() {
    let dir = TestDir::new();
    dir.write_wav(
        "faint.wav",
        RATE_HZ,
        &[vec![0.3 / 32768.0; 40_000], vec![0.0; 40_000]],
    );
    let out = dir.render("faint.wav", "--bypass --bits 16");
    let steps = Vec::from_iter(out.channels[0].iter().map(|sample| sample * 32768.0));
    assert_near(steps.iter().sum::<f32>() / 40_000.0, 0.3, 0.01);
    // Triangular dither and rounding together have a power of a quarter of a step squared.
    assert_near(
        steps.iter().map(|step| (step - 0.3).powi(2)).sum::<f32>() / 40_000.0,
        0.25,
        0.01,
    );
    assert_eq!(peak(&out.channels[1]), 0.0);
}

#[test]
fn a_file_that_would_clip_is_lowered_whole_and_by_just_enough() {
    let dir = TestDir::new();
    let tone = loud_sine(440.0, 40_000);
    let rising = [scaled(&tone, 0.25), tone].concat();
    dir.write_wav("in.wav", RATE_HZ, std::slice::from_ref(&rising));
    for output in ["out.wav --bits 16", "out.wav --bits 32", "out.flac"] {
        let printed = dir.succeeds(&format!("render in.wav {output} --mix 0 --gain 12"));
        assert!(printed.contains("lowered by 5.98 dB"), "{printed}");
        if output == "out.flac" {
            dir.render(output, "--bypass");
        }
        let out = &dir.read_wav("out.wav").channels[0];
        assert!(largest_difference(out, &scaled(&rising, 2.0)) < 2e-4);
    }
    for (flags, expected) in [("--gain 6 --bits 16", 0.998), ("--gain 12", 1.99)] {
        let printed = dir.succeeds(&format!("render in.wav out.wav --mix 0 {flags}"));
        assert!(!printed.contains("lowered"));
        assert_near(peak(&dir.read_wav("out.wav").channels[0]), expected, 1e-3);
    }
}

#[test]
fn only_sinebanks_own_files_and_empty_ones_are_replaced_unasked() {
    let dir = TestDir::new();
    for name in ["out.wav", "out.flac"] {
        let args = format!("render tone.wav {name} --bypass");
        dir.write(name, "");
        dir.succeeds(&args);
        dir.succeeds(&args);
        dir.write(name, dir.read("tone.wav"));
        dir.fails(&args, "Sinebank did not write it");
        assert!(dir.read(name) == dir.read("tone.wav"));
        dir.succeeds(&format!("{args} --overwrite"));
    }
    dir.write("other.aiff", dir.read("tone.wav"));
    dir.write("other.wav", "precious");
    dir.write("first.aiff", dir.read("tone.wav"));
    dir.fails("render first.aiff other.aiff ./", "other.wav exists");
    assert!(!dir.path("first.wav").exists());
}

#[test]
fn several_inputs_go_to_a_folder_even_when_one_is_bad() {
    let dir = TestDir::new();
    dir.succeeds("render tone.wav take.2.flac --bypass");
    dir.write("notes.txt", "not audio");
    let run = dir
        .command(
            BINARY,
            "render tone.wav notes.txt take.2.flac new/deep/ --pitch 3",
        )
        .output()
        .unwrap();
    assert!(
        !run.status.success()
            && String::from_utf8_lossy(&run.stderr).contains("cannot read notes.txt")
    );
    assert!(
        dir.read_wav("new/deep/tone.wav").channels == dir.render("tone.wav", "--pitch 3").channels
    );
    assert!(dir.read("new/deep/take.2.flac").starts_with(b"fLaC"));
    dir.succeeds("render take.2.flac new --format wav");
    assert!(dir.read("new/take.2.wav").starts_with(b"RIFF"));
}

#[cfg(unix)]
#[test]
fn a_replaced_output_keeps_its_link_and_permissions() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let dir = TestDir::new();
    let mode = |name| fs::metadata(dir.path(name)).unwrap().permissions().mode() & 0o777;
    dir.succeeds("render tone.wav real.wav");
    assert_eq!(mode("real.wav"), mode("tone.wav"));
    fs::set_permissions(dir.path("real.wav"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.wav", dir.path("out.wav")).unwrap();
    dir.render("tone.wav", "--bits 16");
    assert!(dir.path("out.wav").is_symlink());
    assert_eq!(
        (
            mode("real.wav"),
            dir.read_wav("real.wav").spec.bits_per_sample
        ),
        (0o640, 16)
    );
}

#[test]
fn a_batch_reports_in_the_order_given_whichever_file_ends_first() {
    let dir = TestDir::new();
    dir.write_wav("long.wav", RATE_HZ, &[loud_sine(440.0, 200_000)]);
    dir.write_wav("short.wav", RATE_HZ, &[loud_sine(440.0, 100)]);
    let args = "render long.wav absent.wav short.wav tone.wav out/ --pitch 2 --jobs 4";
    let run = dir.command(BINARY, args).output().unwrap();
    let printed = String::from_utf8_lossy(&run.stderr);
    assert_eq!((run.status.code(), printed.lines().count()), (Some(1), 4));
    for (line, name) in printed.lines().zip(["long", "absent", "short", "tone"]) {
        assert!(line.contains(&format!("{name}.wav")), "{printed}");
    }
}

#[cfg(windows)]
#[test]
fn wildcards_in_inputs_are_expanded() {
    let dir = TestDir::new();
    dir.succeeds(r"render tone.wav takes\");
    dir.succeeds(r"render tone.wav takes\OTHER.WAV");
    dir.succeeds(r"render takes\*.wav out\");
    assert!(dir.path("out/tone.wav").exists() && dir.path("out/OTHER.wav").exists());
    dir.fails(r"render takes\*.wav", "an output is required");
    dir.fails(r"render takes\*.mp3 out\", "no file matches");
}
