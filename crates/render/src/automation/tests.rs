use super::*;
use sinebank_engine::controls::Control;

const CLEAN: &str = "time,pitch,formant-shift,freeze\n0,0,1.5,off\n1.25,-7.5,,on\n2.5,12,-3,off\n";

fn points(text: &str) -> Vec<(f64, f32)> {
    let lanes = parse(text)
        .unwrap_or_else(|error| panic!("{text:?}: {error:#}"))
        .lanes;
    lanes[0]
        .points
        .iter()
        .map(|point| (point.seconds, point.value))
        .collect()
}

#[test]
fn each_column_is_a_lane_without_its_empty_cells() {
    let lanes = parse(CLEAN).unwrap().lanes;
    let shapes = lanes.iter().map(|lane| (lane.control, lane.points.len()));
    assert!(shapes.eq([
        (Control::PITCH, 3),
        (Control::FORMANT_SHIFT, 2),
        (Control::FREEZE, 3)
    ]));
    assert_eq!(points(CLEAN), [(0.0, 0.0), (1.25, -7.5), (2.5, 12.0)]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    for saved in [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n,,,,\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ";"),
        CLEAN.replace('\n', "\n,").replace("time", ",time"),
        CLEAN.replace("1.25", "\"1,25\""),
        CLEAN.replace("1.25", "0:01.250").replace("2.5", "2500 ms"),
        CLEAN.replace("-7.5", "−7.50E+00").replace("12", "2x"),
        CLEAN.replace("on", "TRUE").replace("off", "0"),
        CLEAN.replace(
            "time,pitch,formant-shift",
            "Time (s),Pitch [st],Formant Shift",
        ),
        CLEAN
            .replace("freeze", "freeze,Comment")
            .replace("on\n", "on,\"drop, 1,000 times\"\n# verse\n"),
        CLEAN
            .replace("freeze", "freeze,Remarks")
            .replace("on\n", "on,second verse\n"),
        CLEAN
            .replace("freeze", "freeze,section")
            .replace("off\n", "off,A\n")
            .replace(",on\n", ",on,\"2nd verse,\nin minor\"\n"),
        CLEAN.replace("on\n", "on\n# chorus,\"big\n#drop!\n#DROP!,,\n#why?,5\n"),
        format!("# time,pitch (cents)\n{CLEAN}"),
        format!("# time,pitch (cents)\n# {CLEAN}"),
        CLEAN.to_uppercase(),
        CLEAN.trim_end().to_owned(),
        format!("Time, and time again\n\"Take 2,,,\n\n{CLEAN}"),
        format!("sep=;\n{european}"),
        european.replace("1,25", "1,250"),
        european,
    ] {
        assert_eq!(
            parse(&saved).map_err(|error| format!("{error:#}")),
            Ok(parse(CLEAN).unwrap()),
            "{saved}"
        );
    }
}

#[test]
fn a_heading_gives_its_unit_to_the_cells() {
    assert_eq!(
        points("time (ms),pitch (cents)\n500,-50\n1 s,1 st"),
        [(0.5, -0.5), (1.0, 1.0)]
    );
}

#[test]
fn the_rest_of_the_file_settles_three_digits_after_a_mark() {
    assert_eq!(points("time,blur-time\n1.500,2.500"), [(1.5, 2.5)]);
    assert_eq!(points("time;blur-time\n1,500;2,500"), [(1.5, 2.5)]);
    assert_eq!(points("time;blur-time\n0.000;2.500"), [(0.0, 2.5)]);
    assert_eq!(points("time;blur-time\n0,5;2.500,5"), [(0.5, 2500.5)]);
    assert_eq!(points("time,blur-time\n0.5,\"2,500.5\""), [(0.5, 2500.5)]);
}

#[test]
fn a_mistake_names_its_line_and_its_cause() {
    for (text, expected) in [
        ("", "no header"),
        ("0,1\n1,2", "no header"),
        (
            "Title\ntime,pitch\n\n",
            "no values under the header on line 2",
        ),
        (
            "Title\n\ntime,pich\n0,1",
            "line 4: `1` is under `pich`, which is not a control",
        ),
        (
            "time,pitch,Pitch\n0,1,2",
            "line 1: there are two `pitch` columns",
        ),
        ("time,mode\n0,live", "line 1: `mode` cannot change"),
        (
            "time,pitch\r\n0,1\r\n\r\n\r\n1,49",
            "line 5: `49` is not a value for pitch",
        ),
        ("time,pitch\n0,NaN", "line 2: `NaN` is not a value"),
        ("time,pitch\n0,1\n#REF!,2", "line 3: `#REF!` is not a time"),
        (
            "time,pitch,comment\n0,0,\"big bit\n1,2",
            "line 2: a quotation mark",
        ),
        (
            "time,pitch,comment\n#\n0,0,\"big\n1,2,\"end\"",
            "line 3: a quotation mark",
        ),
        (
            "time,pitch,comment\n0,0,\"big\nsoon,2",
            "line 2: a quotation mark",
        ),
        (
            "time,pitch,scal\n0,1,minor",
            "line 2: `minor` is under `scal`",
        ),
        ("time,pitch,hold\n0,1,on", "line 2: `on` is under `hold`"),
        (
            "time,pitch,level\n0,1,-3 dB",
            "line 2: `-3 dB` is under `level`",
        ),
        (&"a,".repeat(40_000), "line 1: it is over the limit"),
        ("time,pitch\n0,5,7", "line 2: `7` has no heading"),
        ("time,pitch,,\n0,5,7,", "line 2: `7` has no heading"),
        ("time,pitch\n2,0\n1,0", "line 3: time goes back"),
        ("time,pitch\n-1,0", "line 2: `-1` is not a time"),
        ("time (beats),pitch\n1,0", "line 2: `1 beats` is not a time"),
        (
            "time,pitch\n,3",
            "line 2: there is a value for pitch, but no time",
        ),
        ("time;blur-time\n0,5;1.500", "line 2: `1.500` is ambiguous"),
        (
            "time,blur-time\n0,\"1,500\"",
            "line 2: `1,500` is ambiguous",
        ),
    ] {
        let message = format!("{:#}", parse(text).expect_err(text));
        assert!(message.contains(expected), "{text:?}: {message}");
    }
}

#[test]
fn any_text_gives_an_error_or_sound_lanes() {
    let pieces = [
        ",", ";", "\n", "\r", "\t", "\"", ".", "-", "−", ":", "#", "(", " ", "0", "1", "500",
        "e99", "inf", "nan", "x", "ms", "time", "pitch", "é", "\0", "",
    ];
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..5_000 {
        let mut text = Vec::from_iter(CLEAN.chars().map(String::from));
        for _ in 0..random.usize(1..5) {
            let at = random.usize(..text.len());
            text[at] = random.choice(pieces).unwrap().to_owned();
        }
        for lane in parse(text.concat()).unwrap_or_default().lanes {
            accepted += 1;
            assert!(
                lane.points.is_sorted_by_key(|point| point.seconds),
                "{text:?}"
            );
            for point in &lane.points {
                assert!(
                    point.seconds.is_finite() && point.seconds >= 0.0,
                    "{text:?}"
                );
                assert_eq!(
                    lane.control.spec().nearest(point.value),
                    point.value,
                    "{text:?}"
                );
            }
        }
    }
    assert!(accepted > 200, "only {accepted} lanes were read");
}
