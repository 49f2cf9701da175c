//! Each failure gets one clear line, and leaves every file as it was.

use crate::support::*;
use std::fs;

/// Each case is the arguments of `render`, and words that its message must have.
fn assert_harmless_failures(dir: &TestDir, cases: &[(&str, &str)]) {
    dir.write("out.wav", "precious");
    let files = || Vec::from_iter(dir.names().into_iter().map(|name| (dir.read(&name), name)));
    let before = files();
    for (args, cause) in cases {
        dir.fails(&format!("render --overwrite {args}"), cause);
        assert!(files() == before, "{args}");
    }
}

#[test]
fn bad_flags() {
    assert_harmless_failures(
        &TestDir::new(),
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
    let dir = TestDir::new();
    dir.write(
        "text.wav",
        "These are words, and no sound at all.\n".repeat(100),
    );
    dir.write("nothing.wav", "");
    dir.write("bad.csv", "time,pitch\n0,0\n1,high\n");
    dir.write("cut.wav", &dir.read("tone.wav")[..100_000]);
    dir.write("stub.wav", &dir.read("tone.wav")[..30]);
    dir.succeeds("render tone.wav cut.flac --bypass");
    let mut flac = dir.read("cut.flac");
    dir.write("cut.flac", &flac[..flac.len() - 2000]);
    let middle = flac.len() / 2;
    flac[middle] ^= 0xFF;
    dir.write("flipped.flac", flac);
    assert_harmless_failures(
        &dir,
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
    let dir = TestDir::new();
    dir.write_wav("nine.wav", RATE_HZ, &vec![vec![0.0; 10]; 9]);
    dir.write_wav("slow.wav", 7_999, &[vec![0.0; 10]]);
    dir.write_wav("fast.wav", 384_001, &[vec![0.0; 10]]);
    assert_harmless_failures(
        &dir,
        &[
            ("nine.wav out.wav", "9 channels, and the limit is 1 to 8"),
            ("slow.wav out.wav", "8000 to 384000 Hz"),
            ("fast.wav out.wav", "384001 Hz"),
        ],
    );
}

#[test]
fn outputs_that_would_lose_something() {
    let dir = TestDir::new();
    fs::hard_link(dir.path("tone.wav"), dir.path("twin.wav")).unwrap();
    dir.write("tone.aiff", "");
    dir.write("locked.wav", "precious");
    let mut permissions = fs::metadata(dir.path("locked.wav")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(dir.path("locked.wav"), permissions).unwrap();
    assert_harmless_failures(
        &dir,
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
    let dir = TestDir::new();
    for output in ["out.wav", "out.flac"] {
        dir.write(output, "precious");
        let before = dir.names();
        let script = format!(
            "trap '' XFSZ; ulimit -f 16; exec \"$0\" render tone.wav {output} --bypass --overwrite"
        );
        let run = dir
            .command("sh", "-c")
            .args([&script, BINARY])
            .output()
            .unwrap();
        assert_one_line_error(&run, &format!("cannot write {output}: File too large"));
        assert_eq!(
            (dir.names(), dir.read(output)),
            (before, b"precious".to_vec())
        );
    }
}
