//! A stated or guessed length is never trusted over the audio.

use crate::foreign_files::dir_with_stereo;
use crate::support::*;

const SAMPLES: usize = 100_001;

fn samples_in(dir: &TestDir, name: &str) -> usize {
    dir.render(name, "--bypass").channels[0].len()
}

#[test]
fn an_mp3_is_read_to_its_end() {
    let (dir, _) = dir_with_stereo();
    // Noise first, so that a guess from the first frames' bit rate would be far too short.
    dir.shell(
        "sox -n -r 48000 n.wav synth 1 whitenoise vol 0.3 pad 0 3
        ff -i n.wav -q:a 2 -write_xing 0 guessed.mp3
        sox stereo.wav -C -0.2 one.mp3; cat one.mp3 one.mp3 > two.mp3",
    );
    assert!((192_000..195_500).contains(&samples_in(&dir, "guessed.mp3")));
    assert!((2 * SAMPLES..2 * SAMPLES + 5000).contains(&samples_in(&dir, "two.mp3")));
}

#[test]
fn what_was_written_to_a_pipe_is_whole() {
    let (dir, channels) = dir_with_stereo();
    let raw = "-t raw -r 48000 -c 2 -b 16 -e signed";
    for kind in ["wav", "w64", "aiff", "caf", "au", "flac"] {
        for writer in [
            format!("ff -i stereo.wav -f {kind} -"),
            format!("sox stereo.wav {raw} - | sox {raw} - -t {kind} -"),
        ] {
            dir.shell(&format!(
                "{writer} | tee a | \"$0\" render - piped.wav --bypass"
            ));
            let out = dir.render("a", "--bypass");
            assert_eq!(out.channels[1].len(), SAMPLES, "{writer}");
            assert!(largest_difference(&out.channels[1], &channels[1]) < 1e-4);
            assert!(
                dir.read_wav("piped.wav").channels == out.channels,
                "{writer}"
            );
        }
    }
}

#[test]
fn a_wav_with_any_wrong_size_is_whole() {
    let (dir, _) = dir_with_stereo();
    let whole = dir.read("stereo.wav");
    let data = whole.windows(4).position(|id| id == b"data").unwrap();
    let (file_bytes, data_bytes) = (whole.len() as u32, 8 * SAMPLES as u32);
    for (form_size, data_size, is_reported) in [
        (36, 0, true),
        (0, 0, true),
        (80_060, 80_000, true),
        (file_bytes, file_bytes, true),
        (file_bytes - 8, 2 * data_bytes, true),
        (0, data_bytes, false),
        (0x7FFF_FFFF, 0x7FFF_FFFF, false),
        (0x8000_0024, 0x8000_0000, false),
        (0x7FFF_0024, 0x7FFF_0000, false),
    ] {
        let mut bytes = whole.clone();
        bytes[4..8].copy_from_slice(&form_size.to_le_bytes());
        bytes[data + 4..data + 8].copy_from_slice(&data_size.to_le_bytes());
        dir.write("a.wav", bytes);
        let printed = dir.succeeds("render a.wav out.wav --bypass");
        assert_eq!(dir.read_wav("out.wav").channels[0].len(), SAMPLES);
        assert_eq!(printed.contains("wrong length"), is_reported, "{data_size}");
    }
}

#[test]
fn a_flac_that_states_too_few_samples_is_whole() {
    let (dir, _) = dir_with_stereo();
    dir.shell("sox stereo.wav a.flac");
    let mut bytes = dir.read("a.flac");
    bytes[22..26].copy_from_slice(&8192u32.to_be_bytes());
    dir.write("a.flac", bytes);
    assert_eq!(samples_in(&dir, "a.flac"), SAMPLES);
}

#[test]
fn tags_and_litter_around_a_file_are_not_audio() {
    let (dir, _) = dir_with_stereo();
    let id3v1 = [&b"TAG"[..], &[b' '; 125]].concat();
    let ape = [&b"APETAGEX\xD0\x07\0\0\x20"[..], &[0; 19]].concat();
    let id3v2 = [&b"ID3\x03\0\0\0\0\0\x20"[..], &[0; 32]].concat();
    for kind in ["wav", "aiff", "flac", "ogg", "ipod"] {
        dir.shell(&format!("ff -i stereo.wav -f {kind} a"));
        let (whole, expected) = (dir.read("a"), dir.render("a", "--bypass").channels);
        for parts in [
            [&whole[..], &id3v1, &[]],
            [&whole, &ape, &id3v1],
            [&id3v2, &whole, &[]],
            [&whole, &[0; 5000], &[]],
            [&whole, b"<html>Thanks for downloading!</html>", &[]],
        ] {
            dir.write("b", parts.concat());
            assert!(dir.render("b", "--bypass").channels == expected, "{kind}");
        }
    }
}
