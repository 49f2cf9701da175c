//! Files that another program wrote, and ours as it reads them.

use crate::support::*;

fn sox(dir: &TestDir, args: &str) {
    dir.shell(&format!("sox {args}"));
}

pub fn dir_with_stereo() -> (TestDir, [Vec<f32>; 2]) {
    let (dir, channels) = (
        TestDir::new(),
        [loud_sine(440.0, 100_001), loud_sine(700.0, 100_001)],
    );
    dir.write_wav("stereo.wav", RATE_HZ, &channels);
    (dir, channels)
}

/// Each case is a line that makes `a`, the bits that it should keep, and a tolerance.
fn assert_read_whole(cases: &[(&str, u16, f32)]) {
    let (dir, channels) = dir_with_stereo();
    for &(script, bits, tolerance) in cases {
        dir.shell(&script.replace("IN", "stereo.wav"));
        let printed = dir.succeeds("render a out.wav --bypass");
        assert!(!printed.contains("warning"), "{script}: {printed}");
        let out = dir.read_wav("out.wav");
        let found = (out.spec.sample_rate, out.spec.bits_per_sample);
        assert_eq!(found, (RATE_HZ, bits), "{script}");
        for (found, expected) in out.channels.iter().zip(&channels) {
            assert_eq!(found.len(), expected.len(), "{script}");
            let difference = largest_difference(&found[2000..98_000], &expected[2000..98_000]);
            assert!(difference < tolerance, "{script}: {difference}");
        }
    }
}

#[test]
fn what_sox_writes_is_read_whole_and_keeps_its_depth() {
    assert_read_whole(&[
        ("sox -D IN -b 8 -t wav a", 8, 1e-2),
        ("sox -D IN -b 16 -t wav a", 16, 1e-4),
        ("sox IN -b 24 -t wav a", 24, 1e-6),
        ("sox IN -b 24 -t wavpcm a", 24, 1e-6),
        ("sox IN -b 24 -B -t wav a", 24, 1e-6),
        ("sox IN -b 32 -e signed -t wav a", 32, 1e-6),
        ("sox IN -b 32 -e float -t wav a", 32, 1e-6),
        ("sox IN -b 64 -e float -t wav a", 32, 1e-6),
        ("sox IN -e u-law -t wav a", 16, 3e-2),
        ("sox IN -e ms-adpcm -t wav a", 16, 3e-2),
        ("sox -D IN -b 8 -t aiff a", 8, 1e-2),
        ("sox -D IN -b 16 -t aiff a", 16, 1e-4),
        ("sox IN -b 24 -t aiff a", 24, 1e-6),
        ("sox IN -b 32 -e float -t aifc a", 32, 1e-6),
        ("sox IN -b 24 -t au a", 24, 1e-6),
        ("sox -D IN -b 16 -t flac a", 16, 1e-4),
        ("sox IN -b 24 -t flac a", 24, 1e-6),
        ("sox IN -C 10 -t ogg a", 24, 5e-2),
        ("sox IN -C -0.2 -t mp3 a", 24, 5e-2),
    ]);
}

#[test]
fn so_is_what_ffmpeg_writes() {
    assert_read_whole(&[
        ("ff -i IN -c pcm_s24le -rf64 always -f wav a", 24, 1e-6),
        ("ff -i IN -c pcm_f32le -f w64 a", 32, 1e-6),
        ("ff -i IN -c pcm_s24le -f caf a", 24, 1e-6),
        ("ff -i IN -c pcm_s16le -f aiff a", 16, 1e-4),
        ("ff -i IN -c alac -f caf a", 24, 1e-6),
        ("ff -i IN -c alac -f ipod a", 24, 1e-6),
        ("ff -i IN -c aac -b:a 256k -f ipod a", 24, 1e-1),
        ("ff -i IN -c libopus -b:a 256k -f opus a", 24, 5e-2),
        ("ff -i IN -c libopus -b:a 256k -f mp4 a", 24, 5e-2),
        ("ff -i IN -b:a 256k -mapping_family 255 -f opus a", 24, 5e-2),
        ("ff -i IN -c flac -f oga a", 24, 1e-6),
    ]);
}

#[test]
fn so_is_what_libsndfile_writes() {
    let convert = |options: &str, kind: &str| {
        format!("sndfile-convert {options} s.wav b.{kind}; mv b.{kind} a")
    };
    let as_sowt = "; sed -i 's/42n1/sowt/' a";
    let as_20_bits = r"; printf '\024' | dd of=a bs=1 seek=34 conv=notrunc";
    let little_aiff = convert("-endian=little -pcm24", "aif");
    assert_read_whole(&[
        ("sox IN -b 24 s.wav; cp s.wav a", 24, 1e-6),
        (&convert("-endian=big -pcm24", "wav"), 24, 1e-6),
        (&(convert("-pcm24", "wav") + as_20_bits), 24, 1e-6),
        (&convert("-pcm24", "rf64"), 24, 1e-6),
        (&convert("-pcm16", "w64"), 16, 1e-4),
        (&little_aiff, 24, 1e-6),
        (&(little_aiff.clone() + as_sowt), 24, 1e-6),
        (&convert("-pcm24", "caf"), 24, 1e-6),
        (&convert("-ulaw", "caf"), 16, 3e-2),
        (&convert("-alac16", "caf"), 16, 1e-4),
    ]);
}

#[test]
fn surround_vorbis_and_opus_give_what_the_reference_decoders_give() {
    let dir = TestDir::new();
    let vorbis = (3..=8).map(|channels| (channels, "libvorbis"));
    for (count, codec) in vorbis.chain([(6, "libopus")]) {
        let tone = |number| loud_sine(40.0 * f64::from(number), 20_000);
        dir.write_wav("many.wav", RATE_HZ, &Vec::from_iter((1..=count).map(tone)));
        let decoder = if codec == "libopus" { codec } else { "vorbis" };
        dir.shell(&format!(
            "sox many.wav -b 16 m.flac; ff -i m.flac -af channelmap=channel_layout={count}c -c {codec} a.ogg; ff -c {decoder} -i a.ogg -c pcm_f32le ref.wav"
        ));
        let (out, expected) = (dir.render("a.ogg", "--bypass"), dir.read_wav("ref.wav"));
        assert_eq!(out.channels.len(), count as usize);
        for (found, expected) in out.channels.iter().zip(&expected.channels) {
            assert_eq!(found.len(), 20_000);
            let difference = largest_difference(&found[..19_000], &expected[..19_000]);
            assert!(difference < 1e-3, "{count} in {codec}: {difference}");
        }
    }
}

#[test]
fn what_cannot_be_read_is_refused_by_its_name() {
    let (dir, _) = dir_with_stereo();
    for (options, name) in [
        ("-f wv", "WavPack"),
        ("-f webm", "Matroska or WebM"),
        ("-f spx", "Speex"),
        ("-f avi", "it is AVI"),
        ("-ac 6 -c aac -f ipod", "surround AAC"),
        ("-ar 8000 -ac 1 -c libgsm_ms -f wav", "GSM"),
    ] {
        dir.shell(&format!("ff -i stereo.wav {options} a"));
        dir.fails("render a out.wav", name);
    }
}

#[test]
fn a_flipped_bit_anywhere_in_an_ogg_is_refused() {
    let dir = TestDir::new();
    dir.shell("sox -n -r 48000 a.ogg synth 2 pinknoise");
    let whole = dir.read("a.ogg");
    let pages = (1..whole.len()).filter(|&at| whole[at..].starts_with(b"OggS"));
    for at in pages.flat_map(|at| [at, at + 40]).chain([whole.len() - 1]) {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        dir.write("a.ogg", bytes);
        dir.fails("render a.ogg out.wav --bypass", "damaged");
    }
}

#[test]
fn so_is_one_in_a_flac_that_states_no_length_and_no_checksum() {
    let dir = TestDir::new();
    dir.shell("ff -i tone.wav -f flac - | cat > a.flac");
    let whole = dir.read("a.flac");
    for at in [whole.len() / 2, whole.len() - 10] {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        dir.write("a.flac", bytes);
        dir.fails("render a.flac out.wav --bypass", "damaged");
    }
}

#[test]
fn a_damaged_header_gives_audio_or_one_line() {
    let (dir, _) = dir_with_stereo();
    let kinds = ["wav", "w64", "aiff", "caf", "au", "flac", "m4a", "mp3"];
    let outputs = kinds.map(|kind| format!("-t 0.05 -metadata title=A a.{kind}"));
    dir.shell(&format!("ff -i stereo.wav {}; mkdir in", outputs.join(" ")));
    let (mut random, mut names) = (fastrand::Rng::with_seed(1), Vec::new());
    for (index, kind) in kinds.iter().cycle().take(400).enumerate() {
        let mut bytes = dir.read(&format!("a.{kind}"));
        let header = if *kind == "m4a" { bytes.len() } else { 120 };
        for _ in 0..random.usize(1..4) {
            bytes[random.usize(..header)] = [0, 255, random.u8(..)][random.usize(..3)];
        }
        names.push(format!("in/{index}"));
        dir.write(&names[index], bytes);
    }
    let args = format!("render {} out/ --bypass --window 512", names.join(" "));
    let run = dir.command(BINARY, &args).output().unwrap();
    let printed = String::from_utf8_lossy(&run.stderr);
    let verdicts = printed
        .lines()
        .filter(|line| !line.starts_with("warning: "));
    assert_eq!(
        (run.status.code(), verdicts.count()),
        (Some(1), 400),
        "{printed}"
    );
}

#[test]
fn an_mp3_is_found_behind_large_cover_art() {
    let (dir, _) = dir_with_stereo();
    sox(&dir, "stereo.wav -C -0.2 a.mp3");
    // A tag of 2²¹ bytes, with one picture in it.
    let mut tag = b"ID3\x03\0\0\x01\0\0\0APIC\0\x1f\xff\xf6\0\0\0image/png\0\x03\0".to_vec();
    let mut random = fastrand::Rng::with_seed(1);
    tag.resize_with(10 + (1 << 21), || random.u8(..));
    dir.write("tagged.mp3", [tag, dir.read("a.mp3")].concat());
    assert!(
        dir.render("tagged.mp3", "--bypass").channels == dir.render("a.mp3", "--bypass").channels
    );
}

#[test]
fn extra_chunks_and_an_unknown_length_change_nothing() {
    let (dir, channels) = dir_with_stereo();
    let plain = dir.read("stereo.wav");
    let (before, after) = (
        &b"JUNK\x03\0\0\0abc\0bext\x04\0\0\0name"[..],
        &b"LIST\x0e\0\0\0INFOINAM\x02\0\0\0a\0"[..],
    );
    let mut chunky = [&plain[..12], before, &plain[12..], after].concat();
    let riff_bytes = chunky.len() as u32 - 8;
    chunky[4..8].copy_from_slice(&riff_bytes.to_le_bytes());
    let mut piped = plain.clone();
    let data = piped.windows(4).position(|tag| tag == b"data").unwrap();
    piped[4..8].fill(0xFF);
    piped[data + 4..data + 8].fill(0xFF);
    for bytes in [chunky, piped] {
        dir.write("a.wav", bytes);
        assert!(
            largest_difference(&dir.render("a.wav", "--bypass").channels[1], &channels[1]) < 1e-9
        );
    }
}

#[test]
fn truncated_files_are_refused() {
    let (dir, _) = dir_with_stereo();
    for (options, name) in [
        ("", "a.aiff"),
        ("", "a.w64"),
        ("", "a.caf"),
        ("", "a.au"),
        ("", "a.flac"),
        ("-C 10", "a.ogg"),
        ("-C -0.2", "a.mp3"),
    ] {
        sox(&dir, &format!("stereo.wav {options} {name}"));
        let whole = dir.read(name);
        dir.write(name, &whole[..whole.len() * 4 / 5]);
        dir.fails(&format!("render {name} out.wav --bypass"), "truncated");
    }
}

#[test]
fn another_program_reads_what_is_written() {
    let (dir, channels) = dir_with_stereo();
    for (name, bits, tolerance) in [
        ("a.wav", "float", 1e-6),
        ("a.wav", "24", 1e-6),
        ("a.flac", "24", 1e-6),
        ("a.flac", "16", 1e-4),
    ] {
        dir.succeeds(&format!("render stereo.wav {name} --bypass --bits {bits}"));
        sox(&dir, &format!("{name} -b 32 -e float back.wav"));
        assert!(
            largest_difference(&dir.read_wav("back.wav").channels[1], &channels[1]) < tolerance,
            "{name} {bits}"
        );
    }
}

#[test]
fn a_mono_wav_names_no_speaker_and_is_padded_to_an_even_length() {
    let dir = TestDir::new();
    dir.write_wav("odd.wav", RATE_HZ, &[loud_sine(440.0, 1001)]);
    for bits in ["8", "24", "32", "float"] {
        dir.render("odd.wav", &format!("--bits {bits}"));
        dir.shell("ff -i out.wav out.m4a");
        let bytes = dir.read("out.wav");
        assert_eq!(bytes.len() % 2, 0);
        assert_eq!(bytes[4..8], (bytes.len() as u32 - 8).to_le_bytes());
    }
}
