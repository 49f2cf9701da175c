//! Values as people type them, and as hosts show them.

use crate::support::assert_near;
use sinebank_engine::controls::{Control, Spec};

fn spec(id: &str) -> &'static Spec {
    Control::from_id(id).unwrap().spec()
}

#[test]
fn values_are_read_in_every_usual_spelling() {
    let cases: &[(&str, f32, &[&str])] = &[
        (
            "pitch",
            7.0,
            &[
                "7",
                "+7",
                " + 7 ",
                "7.",
                "7st",
                "700 cents",
                "7 Semitones",
                "7,000",
                "7e0",
            ],
        ),
        (
            "pitch",
            -12.0,
            &[
                "-12 st",
                "−12",
                "–12\u{a0}st",
                "-1 oct",
                "0.5x",
                "x0,5",
                ".5 ×",
            ],
        ),
        ("pitch", 7.01955, &["1.5x", "1,5 X"]),
        ("pitch", 3.5, &["3,5", "3.5"]),
        ("pitch", 48.0, &["16x"]),
        ("fine", 25.0, &["25", "+25 ct", "0.25 st"]),
        ("gain", -6.0, &["-6dB", "−6.0 db"]),
        ("mix", 50.0, &["50", "50%", "50 %"]),
        (
            "bins",
            8192.0,
            &["all", "ALL", "8192", "8,192 bins", "8 192"],
        ),
        (
            "blur-time",
            1500.0,
            &["1500", "1.5 s", "1,500.0 ms", "1.500,0", "1'500"],
        ),
        ("blur-time", 1.5, &["1.500", "1,5", "1,5000"]),
        ("shift-hz", -1200.0, &["-1.2k", "-1,2 kHz", "-1200 Hz"]),
        (
            "voice1-delay",
            375.0,
            &["1/8.", "1/8D", "3/16", "1 / 8 dotted", "0.75 beat"],
        ),
        ("voice8-delay", 500.0 / 3.0, &["1/8t", "1/8 T", "1/12"]),
        ("root", 61.0, &["61", "C#4", "db4", "C♯4", "D♭ 4"]),
        ("root", 0.0, &["C-1", "c−1"]),
        ("root", 58.0, &["Bb3"]),
        (
            "voice1-pan",
            -50.0,
            &["-50", "L50", "50 L", "left 50", "-50 %"],
        ),
        ("voice1-pan", 0.0, &["C", "centre", "0"]),
        ("voice1-pan", 100.0, &["R", "right", "R 100"]),
        ("key", 10.0, &["A#", "bb", "B♭", "b flat", "a-sharp"]),
        ("key", 11.0, &["B", "Cb"]),
        ("scale", 10.0, &["minor-pentatonic", "Minor Pentatonic"]),
        ("window", 5.0, &["16384"]),
        ("live-latency", 2.0, &["6", "6ms", "6 MS", "6,0", "0.006 s"]),
        ("freeze", 1.0, &["on", "ON", "true", "yes", "1", "1.0"]),
    ];
    for (id, expected, texts) in cases {
        for text in *texts {
            assert_near(spec(id).parse(text).unwrap(), *expected, 1e-4);
        }
    }
}

#[test]
fn what_is_wrong_or_ambiguous_is_refused() {
    let cases: &[(&str, &[&str])] = &[
        (
            "pitch",
            &[
                "", "48.1", "17x", "0x", "-2x", "nan", "inf", "1e99", "--3", "+-3", "3 dB",
                "1.2.3", "x2 st", "1 2",
            ],
        ),
        ("blur-time", &["1,500", "-1"]),
        (
            "voice1-delay",
            &["1/0", "0/0", "2/1", "1/8x", "-1/4", "1/8.5"],
        ),
        ("attack", &["1/4"]),
        ("root", &["H4", "G#9", "60.5", "C"]),
        ("voice1-pan", &["L-50", "L 101"]),
        ("mode", &["1", "liv"]),
        ("live-latency", &["", "2", "5 ms", "6 s", "-6", "6 Hz"]),
        ("freeze", &["2", "0.5"]),
    ];
    for (id, texts) in cases {
        for text in *texts {
            let message = spec(id).parse(text).expect_err(text).to_string();
            assert!(message.contains(id) && message.contains(text), "{message}");
        }
    }
}

#[test]
fn values_are_shown_with_their_units() {
    for (id, value, text) in [
        ("pitch", 7.0, "+7.00 st"),
        ("pitch", -0.001, "0.00 st"),
        ("gain", -6.0, "-6.0 dB"),
        ("mix", 100.0, "100 %"),
        ("bins", 8191.9, "8191"),
        ("bins", 8192.0, "all"),
        ("release", 999.7, "1.00 s"),
        ("root", 60.0, "C4"),
        ("voice1-pan", -50.0, "L 50"),
    ] {
        assert_eq!(spec(id).format(value), text);
    }
}

/// Hosts go through the normalised value, and expect the same text to come back.
#[test]
fn shown_text_reads_back_to_the_same_text() {
    for spec in Control::all().map(Control::spec) {
        for step in 0..=5000 {
            let text = spec.format(spec.denormalise(step as f32 / 5000.0));
            let stored = spec.normalise(spec.parse(&text).unwrap());
            assert_eq!(spec.format(spec.denormalise(stored)), text, "{}", spec.id);
        }
    }
}

#[test]
fn any_text_gives_an_error_or_an_allowed_value() {
    let pieces = "0|1|5|000|127|.|,|'|-|+|−| |\u{a0}|e|x|st|k|s|%|c|b|#|♯|L|all|nan|inf|é|𝄞|\0";
    let pieces = Vec::from_iter(pieces.split('|'));
    let specs = Vec::from_iter(Control::all().map(Control::spec));
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..300_000 {
        let text =
            String::from_iter((0..random.usize(..7)).map(|_| *random.choice(&pieces).unwrap()));
        let spec = random.choice(&specs).unwrap();
        if let Ok(value) = spec.parse(&text) {
            accepted += 1;
            assert_eq!(spec.nearest(value), value, "{text:?} for {}", spec.id);
        }
    }
    assert!(accepted > 1000);
}
