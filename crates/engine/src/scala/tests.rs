use super::*;
use sinebank_dsp::pitch::{Gamut, Tuning};

const TRIAD: &str = "! triad.scl\n!\nA just triad\n 3\n!\n 5/4\n 701.955\n 2\n";
/// Seven white keys for a scale of seven, with its first degree on D and A4 at 432 Hz.
const WHITE_KEYS: &str = "! white\n12\n24\n96\n62\n69\n432.0\n7\n0\nx\n1\n2\nx\n3\nx\n4\nX\n5\n6\n";

fn gamut(scala: &Scala, tonic: usize) -> Gamut {
    Gamut::new(Some(scala.table()), tonic, Tuning { a4_hz: 440.0 })
}

#[track_caller]
fn assert_keys(gamut: Gamut, keys: &[(u8, Option<f32>)]) {
    for &(key, expected) in keys {
        let pitch = gamut.key_pitch(key);
        let error = pitch.zip(expected).map_or(0.0, |(a, b)| (a - b).abs());
        assert!(
            error < 0.002 && pitch.is_some() == expected.is_some(),
            "{key}: {pitch:?}"
        );
    }
}

#[test]
fn the_built_in_tunings_have_their_thirds() {
    let thirds = [(4, 3.863), (4, 3.863), (6, 3.789), (7, 3.5), (2, 3.545)];
    for (name, (degree, semitones)) in Scala::built_in_names().into_iter().zip(thirds) {
        let gamut = gamut(&Scala::built_in(name).unwrap(), 2);
        let octave = 62 - gamut.size() as u8;
        let keys = [(62, 62.0), (62 + degree, 62.0 + semitones), (octave, 50.0)];
        assert_keys(gamut, &keys.map(|(key, pitch)| (key, Some(pitch))));
    }
}

#[test]
fn a_file_as_the_archive_has_it_reads_as_a_clean_one() {
    let expected = gamut(&Scala::parse("", TRIAD).unwrap(), 0);
    let utf16 = format!("\u{feff}{TRIAD}");
    for bytes in [
        TRIAD.replace('\n', "\r\n").into_bytes(),
        TRIAD.replace('\n', "\r").into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [b"! \xe9t\xe9 \x85\n", TRIAD.as_bytes()].concat(),
        b"Caf\xe9\n3\n5/4\n3/2\n2/1\x1a".into(),
        b"!\n\n3\n5/4\n3/2\n2/1".into(),
        b"\n\n3 notes\n3 ! of them\n\n5/4!E\n\t3 / 2 G\n1200. cents\nThe end".into(),
        b"Huge\n3\n50000000000000000000/40000000000000000000\n3//2\n2/1".into(),
    ] {
        let scala = Scala::parse("", &bytes).unwrap();
        assert_eq!(Scala::parse("", &scala.text().scl).as_ref(), Ok(&scala));
        let keys = [57, 60, 61, 62, 63].map(|key| (key, expected.key_pitch(key)));
        assert_keys(gamut(&scala, 0), &keys);
    }
}

#[test]
fn degrees_out_of_order_keep_their_keys_and_give_rising_notes() {
    for (degrees, keys, size) in [
        ("5\n700.\n-100.\n1400.\n700.\n2/1", [67.0, 59.0, 74.0], 4),
        ("2\n-500.\n1/2", [55.0, 48.0, 43.0], 2),
        ("2\n700.\n1/1", [67.0, 72.0, 79.0], 2),
        ("0", [72.0, 84.0, 96.0], 1),
    ] {
        let gamut = gamut(&Scala::parse("", format!("Odd\n{degrees}")).unwrap(), 0);
        assert_keys(
            gamut,
            &[0, 1, 2].map(|it| (61 + it, Some(keys[usize::from(it)]))),
        );
        assert_eq!(gamut.size(), size);
        assert!((0..120).all(|note| gamut.pitch(note) < gamut.pitch(note + 1)));
    }
}

#[test]
fn a_map_places_the_scale_whatever_the_key_and_leaves_keys_out() {
    let rast = Scala::built_in("Maqam Rast").unwrap();
    let mapped = rast.with_map(WHITE_KEYS).unwrap();
    let (a, d) = (68.682, 68.682 - 7.02);
    let keys = [(69, a), (62, d), (65, d + 3.545), (50, d - 12.0)];
    assert_keys(gamut(&mapped, 5), &keys.map(|(key, it)| (key, Some(it))));
    assert_keys(gamut(&mapped, 0), &[(63, None), (73, None), (98, None)]);
    assert_eq!(mapped.without_map(), rast);

    let linear = rast.with_map("0\n0\n127\n60\n61\n440\n0").unwrap();
    assert_keys(gamut(&linear, 0), &[(61, Some(69.0)), (68, Some(81.0))]);
    let three = rast.with_map("3\n0\n127\n60\n60\n440\n7\n0\n2\n4").unwrap();
    assert_eq!([&linear, &three].map(|it| gamut(it, 0).size()), [7, 3]);
}

#[test]
fn a_mistake_names_its_line() {
    let scale = Scala::parse("", TRIAD).unwrap();
    let scl = |from, to| Scala::parse("", TRIAD.replace(from, to));
    let kbm = |from, to| scale.with_map(WHITE_KEYS.replacen(from, to, 1));
    for (result, expected) in [
        (Scala::parse("", ""), "line 1: expected the count of notes"),
        (scl(" 3", "three"), "line 4: expected the count of notes"),
        (scl(" 3", "5000"), "line 4: expected the count of notes, up"),
        (
            scl(" 3", "4"),
            "line 8: expected pitch 4 of 4, found the end",
        ),
        (scl(" 3", "2"), "line 8: expected the end, after the 2"),
        (scl("701.955", "701,955"), "line 7: expected a pitch"),
        (scl("5/4", "-5/4"), "line 6: expected a pitch"),
        (scl("5/4", "5/0"), "line 6: expected a pitch"),
        (scl("5/4", "0/0"), "line 6: expected a pitch"),
        (scl(" 2\n", "0"), "line 8: expected a pitch"),
        (
            scale.with_map("12\n0\n127\n60"),
            "line 4: expected the reference key",
        ),
        (kbm("96", "12"), "line 4: expected the last key"),
        (kbm("69", "63"), "line 6: expected the reference key, which"),
        (kbm("432.0", "-1"), "line 7: expected the reference key's"),
        (kbm("X", "?"), "line 17: expected a degree"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_gives_finite_pitches() {
    const WORDS: [&str; 10] = [
        "0", "1", "x", "-32768", "32767", "1/0", "1.e99", "nan", "0.01", "",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    let mut damaged = |text: &str| {
        let line = |line| {
            random
                .choice(WORDS)
                .filter(|_| random.u8(..8) == 0)
                .unwrap_or(line)
        };
        Vec::from_iter(text.lines().map(line)).join("\n")
    };
    let tunings = (0..3000).filter_map(|_| {
        let scala = Scala::parse("", damaged(TRIAD)).ok()?;
        Some(scala.with_map(damaged(WHITE_KEYS)).unwrap_or(scala))
    });
    let gamuts = Vec::from_iter(tunings.map(|scala| gamut(&scala, 0)));
    assert!(gamuts.len() > 1000);
    for gamut in gamuts {
        assert!(
            (0..128)
                .filter_map(|key| gamut.key_pitch(key))
                .all(f32::is_finite)
        );
        assert!(gamut.pitch(gamut.floor(60.5)) <= 60.501);
    }
}
