//! Automation lands on the audio that it was written for.

use crate::support::*;

fn automated(csv: impl AsRef<[u8]>, flags: &str) -> Wav {
    let dir = TestDir::new();
    dir.write("moves.csv", csv);
    dir.render("tone.wav", &format!("--automation moves.csv {flags}"))
}

#[test]
fn pitch_holds_before_the_first_row_glides_and_holds_after_the_last() {
    let out = automated("time,pitch\n0.3,-2\n0.7,4\n", "--pitch 9");
    for (seconds, expected) in [(0.2, -2.0), (0.4, -0.5), (0.5, 1.0), (0.6, 2.5), (0.8, 4.0)] {
        assert_near(
            semitones(out.between(seconds - 0.015, seconds + 0.015)),
            expected,
            0.1,
        );
    }
}

#[test]
fn two_rows_at_one_time_jump() {
    let out = automated("time,pitch\n0,0\n0.5,0\n0.5,12\n", "");
    assert_near(semitones(out.between(0.4, 0.48)), 0.0, 0.05);
    assert_near(semitones(out.between(0.52, 0.6)), 12.0, 0.05);
}

#[test]
fn feedback_that_starts_at_zero_repeats_on_time_in_a_large_swarm() {
    let [zero, little] = [0.0, 0.1].map(|first| {
        let csv = format!("time,feedback\n0,{first}\n0.01,60\n");
        automated(csv, "--swarm 17 --voice1-delay 80 --pitch 2 --no-tail").channels
    });
    assert!(sinebank_test_support::measure::error_db(&zero, &little) < -20.0);
}

#[test]
fn a_switch_steps_at_its_row() {
    let out = automated("time,bypass\n0,off\n0.75,on\n", "--gain -40");
    assert!(peak(out.between(0.1, 0.74)) < 0.01);
    assert_near(peak(out.between(0.8, 0.85)), 0.5, 0.01);
}

#[test]
fn byte_order_marks_and_other_encodings_change_nothing() {
    let (clean, saved) = (
        "time,gain\n0,-0.5\n1,-20\n",
        "\u{feff}TIME;Gain\r\n0;-0,5\r\n1;-20\r\n",
    );
    let expected = automated(clean, "--mix 0").channels;
    let utf16 = Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes));
    let latin1 = [b"Caf\xe9\n", clean.as_bytes()].concat();
    for bytes in [saved.as_bytes(), &utf16, &latin1] {
        assert!(automated(bytes, "--mix 0").channels == expected);
    }
}
