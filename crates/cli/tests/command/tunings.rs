//! `--scl` and `--kbm`.

use crate::support::*;

const FIFTHS: &[u8] = b"! Caf\xe9\r\nFifths\r\n1\r\n3/2\r\n";

#[test]
fn a_tuning_comes_from_a_name_a_file_or_a_preset_and_a_flag_comes_first() {
    let dir = TestDir::new();
    dir.write("fifths.scl", FIFTHS);
    dir.write("low.kbm", "0\n0\n127\n60\n60\n415.305\n0\n");
    dir.write("mine.txt", "version = 3\nkey = D\n[scl]\nFifths\n1\n3/2\n");
    for (flags, expected) in [
        ("--scl just", -0.156),
        ("--scl just --key F --scale blues", -0.137),
        ("--scl fifths.scl", -1.98),
        ("--scl fifths.scl --kbm low.kbm --key D", -1.0),
        ("--preset mine.txt --key E", 2.02),
        ("--preset mine.txt --kbm low.kbm", -1.0),
        ("--preset mine.txt --key E --scl none --scale major", 0.0),
        ("--preset mine.txt --key E --scale major", 0.0),
    ] {
        let out = dir.render("tone.wav", flags);
        assert_near(semitones(out.between(0.4, 0.9)), expected, 0.01);
    }
    let said = dir.succeeds("render tone.wav out.wav --scl just --scale major");
    assert!(said.contains("--scl takes the place of `scale`"), "{said}");
}

#[test]
fn a_bad_file_is_named_with_its_line() {
    let dir = TestDir::new();
    dir.write("bad.scl", "! bad\nBad\n2\n3/2\ntwo\n");
    dir.write("long.scl", vec![b'!'; 1 << 20]);
    for (flags, cause) in [
        ("--scl bad.scl", "bad.scl: line 5: expected a pitch"),
        (
            "--scl just --kbm bad.scl",
            "bad.scl: line 2: expected the size",
        ),
        ("--scl long.scl", "over the limit of 512 kB"),
        ("--scl jsut", "neither a file nor one of the tunings just, "),
        ("--kbm bad.scl", "--kbm needs a tuning"),
    ] {
        dir.fails(&format!("render tone.wav out.wav {flags}"), cause);
    }
}
