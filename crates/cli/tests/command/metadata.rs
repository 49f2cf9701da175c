//! What an output keeps beside its samples, as ffmpeg and libsndfile read it.

use crate::support::*;

#[track_caller]
pub fn assert_shows(dir: &TestDir, script: &str, expected: &[&str]) {
    let words = |text: &str| {
        Vec::from_iter(text.split_whitespace())
            .join(" ")
            .to_lowercase()
    };
    let shown = words(&dir.shell(&format!("{script} 2>&1")));
    for expected in expected {
        assert!(
            shown.contains(&words(expected)),
            "no `{expected}` in {shown}"
        );
    }
}

/// `tone.wav` as a sample of A4, with a named cue at 0.25 s and a loop from there to 0.5 s.
pub fn write_marked(dir: &TestDir) {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let data = u32::from_le_bytes(*b"data");
    let mut bytes = dir.read("tone.wav");
    for (id, body) in [
        (b"cue ", words(&[1, 7, 12_000, data, 0, 0, 12_000])),
        (b"LIST", b"adtllabl\x0A\0\0\0\x07\0\0\0Verse\0".to_vec()),
        (
            b"smpl",
            words(&[0, 0, 20_833, 69, 0, 0, 0, 1, 0, 7, 0, 12_000, 23_999, 0, 0]),
        ),
    ] {
        bytes.extend([id, &words(&[body.len() as u32])[..], &body].concat());
    }
    let form_bytes = words(&[bytes.len() as u32 - 8]);
    bytes[4..8].copy_from_slice(&form_bytes);
    dir.write("marked.wav", bytes);
}

#[test]
fn tags_go_from_every_format_to_both() {
    let dir = TestDir::new();
    let tags = "-metadata title=Süß -metadata artist='A, B' -metadata album=0123";
    let kinds = ["wav", "flac", "mp3", "m4a", "ogg", "opus", "caf", "aiff"];
    let outputs = kinds.map(|kind| format!("{tags} -write_id3v2 1 {kind}.{kind}"));
    dir.shell(&format!("ff -f lavfi -i sine=d=0.2 {}", outputs.join(" ")));
    for kind in kinds {
        for output in ["out.wav", "out.flac"] {
            dir.succeeds(&format!("render {kind}.{kind} {output} --bypass"));
            let expected = ["title : Süß", "artist : A, B", "album : 0123"];
            assert_shows(&dir, &format!("ffprobe {output}"), &expected);
        }
    }
}

#[test]
fn cover_art_and_tags_of_ones_own_pass_through_wav_but_replay_gain_does_not() {
    let dir = TestDir::new();
    dir.shell(
        "ff -f lavfi -i color=s=16x16 -frames 1 c.png
        ff -i tone.wav -i c.png -map 0 -map 1 -c:v copy -disposition:v attached_pic \
            -metadata MICROPHONE=SM57 -metadata REPLAYGAIN_TRACK_GAIN='-3 dB' a.flac",
    );
    dir.succeeds("render a.flac b.wav --pitch 1");
    dir.succeeds("render b.wav c.flac --pitch 1");
    assert_shows(&dir, "ffprobe c.flac", &["microphone : SM57", "16x16"]);
    assert!(!dir.shell("ffprobe c.flac 2>&1").contains("REPLAYGAIN"));
}

#[test]
fn speakers_and_broadcast_time_pass_through_flac() {
    let dir = TestDir::new();
    for layout in ["5.1", "5.1(side)", "2.1", "4.0"] {
        dir.shell(&format!(
            "ff -f lavfi -i 'anullsrc=cl={layout}' -t 0.1 -write_bext 1 -metadata time_reference=5000000000 a.wav"
        ));
        dir.succeeds("render a.wav b.flac");
        dir.succeeds("render b.flac c.wav");
        for name in ["b.flac", "c.wav"] {
            let expected = [&format!("Hz, {layout},"), "time_reference : 5000000000"];
            assert_shows(&dir, &format!("ffprobe {name}"), &expected);
        }
    }
}

#[test]
fn cues_and_loops_are_kept_and_the_root_note_follows_the_pitch() {
    let dir = TestDir::new();
    write_marked(&dir);
    dir.succeeds("render marked.wav a.flac --pitch -1");
    dir.succeeds("render a.flac b.wav --pitch 3");
    dir.succeeds("render marked.wav c.wav --pitch 2");
    for name in ["b.wav", "c.wav"] {
        let expected = ["Midi Note : 71", "End : 23999", "Offset : 12000", "Verse"];
        assert_shows(&dir, &format!("sndfile-info {name}"), &expected);
    }
}

#[test]
fn an_aiffs_markers_and_loop_become_a_wavs() {
    let dir = TestDir::new();
    dir.shell("sox tone.wav -b 16 a.aiff");
    let markers = b"MARK\0\0\0\x16\0\x02\0\x01\0\0\x03\xE8\x02in\0\0\x02\0\0\x07\xD0\x03out";
    let instrument = b"INST\0\0\0\x14\x45\0\0\x7F\x01\x7F\0\0\0\x01\0\x01\0\x02\0\0\0\0\0\0";
    dir.write(
        "a.aiff",
        [&dir.read("a.aiff")[..], markers, instrument].concat(),
    );
    dir.render("a.aiff", "--bypass");
    let expected = ["Midi Note : 69", "Start : 1000 End : 1999", "Offset : 2000"];
    assert_shows(&dir, "sndfile-info out.wav", &expected);
}

#[test]
fn an_output_names_sinebank_as_its_only_encoder() {
    let dir = TestDir::new();
    dir.shell("ff -i tone.wav a.wav a.flac a.mp3");
    for input in ["a.wav", "a.flac", "a.mp3"] {
        for output in ["out.wav", "out.flac"] {
            dir.succeeds(&format!("render {input} {output} --bypass"));
            let encoder = concat!("encoder : Sinebank ", env!("CARGO_PKG_VERSION"));
            assert_shows(&dir, &format!("ffprobe {output}"), &[encoder]);
            assert!(!dir.read(output).windows(4).any(|it| it == b"Lavf"));
        }
    }
}

#[test]
fn chapters_become_cues_and_move_with_the_stretch() {
    let dir = TestDir::new();
    let chapter = |start, name| {
        let end = start + 400;
        format!("[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={name}\n")
    };
    let chapters = [chapter(0, "One"), chapter(400, "Süß")].concat();
    dir.write("chapters", format!(";FFMETADATA1\n{chapters}"));
    dir.shell(
        "ff -f lavfi -i sine=r=48000:d=1 -i chapters a.mp3 list.m4a -movflags disable_chpl track.m4a \
            -write_id3v2 1 a.aiff a.opus",
    );
    for input in ["a.mp3", "list.m4a", "track.m4a", "a.aiff", "a.opus"] {
        dir.succeeds(&format!("render {input} out.wav --stretch 0.5"));
        let script = "ffprobe -v error -of csv -show_entries chapter=start:chapter_tags out.wav";
        assert_shows(&dir, script, &["chapter,0,One chapter,9600,Süß"]);
    }
}

#[test]
fn so_do_the_tracks_of_a_flacs_cue_sheet() {
    let dir = TestDir::new();
    let index = |offset: u64, number| [&offset.to_be_bytes()[..], &[number, 0, 0, 0]].concat();
    let track = |offset: u64, number, indices: &[Vec<u8>]| {
        let count = [indices.len() as u8];
        [
            &offset.to_be_bytes()[..],
            &[number],
            &[0; 26],
            &count,
            &indices.concat(),
        ]
        .concat()
    };
    let sheet = [
        [&[0; 395][..], &[3]].concat(),
        track(0, 1, &[index(0, 1)]),
        track(20_000, 2, &[index(0, 0), index(4000, 1)]),
        track(48_000, 255, &[]),
    ]
    .concat();
    dir.shell("ff -i tone.wav a.flac");
    let mut flac = dir.read("a.flac");
    let block_header = (5 << 24 | sheet.len() as u32).to_be_bytes();
    flac.splice(42..42, [&block_header[..], &sheet].concat());
    dir.write("a.flac", flac);
    dir.succeeds("render a.flac out.wav --stretch 0.5");
    let script = "ffprobe -v error -of csv -show_entries chapter=start:chapter_tags out.wav";
    assert_eq!(
        dir.shell(script),
        "chapter,0,Track 1\nchapter,12000,Track 2\n"
    );
}

#[test]
fn tags_that_a_render_makes_untrue_are_corrected_or_named() {
    let dir = TestDir::new();
    dir.shell(
        "ff -i tone.wav -metadata LYRICS=[00:00.80]la -metadata CUESHEET='INDEX 01 00:00:60' \
            -metadata INITIALKEY=Am -metadata BPM=120 -metadata LOOPSTART=1000 \
            -metadata SERATO_BEATGRID=abc -metadata ACOUSTID_FINGERPRINT=abc a.flac",
    );
    let printed = dir.succeeds("render a.flac b.flac --stretch 0.5 --pitch 2");
    assert!(printed.contains("left out: SERATO_BEATGRID\n"), "{printed}");
    let expected = [
        "lyrics : [00:00.40]la",
        "cuesheet : INDEX 01 00:00:30",
        "initialkey : Bm",
        "bpm : 240",
        "loopstart : 500",
    ];
    assert_shows(&dir, "ffprobe b.flac", &expected);
    assert!(!dir.shell("ffprobe b.flac 2>&1").contains("abc"));

    dir.succeeds("render a.flac b.flac --to-note C5");
    assert_shows(&dir, "ffprobe b.flac", &["initialkey : Cm"]);
    dir.write("glide.csv", "time,pitch\n0,0\n1,5\n");
    for flags in [
        "--pitch 0.5",
        "--automation glide.csv",
        "--scale major --key E",
    ] {
        let printed = dir.succeeds(&format!("render a.flac b.flac {flags}"));
        assert!(printed.contains("INITIALKEY"), "{printed}");
        assert!(!dir.shell("ffprobe b.flac 2>&1").contains("INITIALKEY"));
    }
}
