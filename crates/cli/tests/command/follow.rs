//! `--follow`, with the notes of `--midi`.

use crate::support::*;

#[test]
fn followed_notes_do_not_play_the_voices() {
    let dir = TestDir::new();
    dir.write("g.mid", MIDI_G4);
    for (flags, before, after) in [
        ("--follow scale", 0.0, -2.0),
        ("--preset reharmonise", 0.0, -2.0),
        (
            "--preset midi-harmoniser --mix 100 --formants 0 --follow scale",
            0.0,
            -2.0,
        ),
        ("--follow chord --scale major --voice1-degree 4", 7.0, 10.0),
    ] {
        let out = dir.render("tone.wav", &format!("--midi g.mid {flags}"));
        assert_near(semitones(out.between(0.1, 0.24)), before, 0.02);
        assert_near(semitones(out.between(0.8, 0.95)), after, 0.02);
    }
    for (flags, cause) in [
        ("--follow chord", "--follow needs notes"),
        (
            "--midi g.mid --follow chord --midi-mode absolute",
            "--follow needs --midi-mode off",
        ),
        (
            "--midi g.mid --follow chord --attack 9",
            "--attack needs --midi-mode",
        ),
    ] {
        dir.fails(&format!("render tone.wav out.wav {flags}"), cause);
    }
}
