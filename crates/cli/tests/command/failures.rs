//! Each failure gets one clear line, and leaves every file as it was.

use crate::support::*;
use std::fs;

/// Each case is the arguments of `render`, and words that its message must have.
fn assert_harmless_failures(desk: &Desk, cases: &[(&str, &str)]) {
    desk.write("out.wav", "precious");
    let files = || {
        Vec::from_iter(
            desk.names()
                .into_iter()
                .map(|name| (desk.read(&name), name)),
        )
    };
    let before = files();
    for (args, cause) in cases {
        desk.fails(&format!("render {args}"), cause);
        assert!(files() == before, "{args}");
    }
}

#[test]
fn bad_flags() {
    assert_harmless_failures(
        &Desk::new(),
        &[
            ("tone.wav out.wav --pich 3", "'--pitch'"),
            ("tone.wav out.wav --pitch 49", "-48 to +48 st"),
            ("tone.wav out.wav --pitch", "value is required"),
            ("tone.wav out.wav --mode fast", "studio, live, classic"),
            ("tone.wav out.wav --bits 12", "8, 16, 24, 32, float"),
            (
                "tone.wav out.wav --preset nothing",
                "neither a preset nor a file",
            ),
            ("tone.wav out.wav --device no-such-card", "no-such-card"),
            ("tone.wav out.wav --device 99", "99"),
            ("tone.wav out.wav --format flac", "does not match"),
            ("tone.wav out.flac --bits float", "FLAC takes"),
            ("tone.wav", "an output is required"),
        ],
    );
}

#[test]
fn unreadable_inputs() {
    let desk = Desk::new();
    desk.write(
        "text.wav",
        "These are words, and no sound at all.\n".repeat(100),
    );
    desk.write("nothing.wav", "");
    desk.write("bad.csv", "time,pitch\n0,0\n1,high\n");
    desk.write("cut.wav", &desk.read("tone.wav")[..100_000]);
    desk.write("stub.wav", &desk.read("tone.wav")[..30]);
    desk.succeeds("render tone.wav cut.flac --bypass");
    let mut flac = desk.read("cut.flac");
    desk.write("cut.flac", &flac[..flac.len() - 2000]);
    let middle = flac.len() / 2;
    flac[middle] ^= 0xFF;
    desk.write("flipped.flac", flac);
    assert_harmless_failures(
        &desk,
        &[
            ("missing.wav out.wav", "cannot read missing.wav"),
            (". out.wav", "is a folder"),
            ("text.wav out.wav", "not WAV, AIFF"),
            ("nothing.wav out.wav", "0 bytes"),
            ("cut.wav out.wav", "truncated"),
            ("stub.wav out.wav", "truncated"),
            ("cut.flac out.wav", "truncated"),
            ("flipped.flac out.wav", "damaged"),
            (
                "tone.wav out.wav --automation missing.csv",
                "cannot read missing.csv",
            ),
            (
                "tone.wav out.wav --automation bad.csv",
                "bad.csv: line 3: `high`",
            ),
            ("tone.wav out.wav --midi text.wav", "MIDI"),
        ],
    );
}

#[test]
fn inputs_past_the_limits() {
    let desk = Desk::new();
    desk.write_wav("nine.wav", RATE_HZ, &vec![vec![0.0; 10]; 9]);
    desk.write_wav("slow.wav", 7_999, &[vec![0.0; 10]]);
    desk.write_wav("fast.wav", 384_000, &[vec![0.0; 10]]);
    assert_harmless_failures(
        &desk,
        &[
            ("nine.wav out.wav", "9 channels, and the limit is 1 to 8"),
            ("slow.wav out.wav", "8000 to 192000 Hz"),
            ("fast.wav out.wav", "384000 Hz"),
        ],
    );
}

#[test]
fn outputs_that_would_lose_something() {
    let desk = Desk::new();
    fs::hard_link(desk.path("tone.wav"), desk.path("twin.wav")).unwrap();
    desk.write("tone.aiff", "");
    desk.write("locked.wav", "precious");
    let mut permissions = fs::metadata(desk.path("locked.wav")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(desk.path("locked.wav"), permissions).unwrap();
    assert_harmless_failures(
        &desk,
        &[
            ("tone.wav ./tone.wav", "also an input"),
            ("tone.wav twin.wav", "also an input"),
            ("tone.wav .", "also an input"),
            ("tone.wav twin.wav out.wav", "need a folder"),
            ("tone.wav tone.aiff new/", "would both become"),
            ("- new/", "no name to keep"),
            ("tone.wav out.mp3", ".wav or .flac"),
            ("tone.wav nowhere/out.wav", "no folder"),
            ("tone.wav locked.wav", "read-only"),
        ],
    );
}

/// A limit on the size of files makes writes fail half way, as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk() {
    let desk = Desk::new();
    for output in ["out.wav", "out.flac"] {
        desk.write(output, "precious");
        let before = desk.names();
        let script =
            format!("trap '' XFSZ; ulimit -f 16; exec \"$0\" render tone.wav {output} --bypass");
        let run = desk
            .command("sh", "-c")
            .args([&script, BINARY])
            .output()
            .unwrap();
        assert_one_line_error(&run, &format!("cannot write {output}: File too large"));
        assert_eq!(
            (desk.names(), desk.read(output)),
            (before, b"precious".to_vec())
        );
    }
}
