//! `sinebank kernels` and `--kernel`.

use crate::support::*;
use sinebank_engine::kernels::KernelChoice;

const TWO: &str = "// Up an octave.\n// knob2: Amount\nvoid up(Partial *p) { p->hz *= 4.0f * p->knob2; }\n\
    void down(Partial *p) { p->hz /= 2.0f; }\n";

fn dir_with_kernels() -> TestDir {
    let dir = TestDir::new();
    std::fs::create_dir(dir.path("kernels")).unwrap();
    dir.write("kernels/mine.cl", TWO);
    dir.write(
        "kernels/draft.cl",
        "void draft(Partial *p) {\n  p->gian = 1;\n}",
    );
    dir
}

#[test]
fn kernels_are_listed_and_printed() {
    let dir = dir_with_kernels();
    let list = dir.succeeds("kernels");
    for words in [
        "bell ",
        "yours     Up an octave.",
        "--knob2 Amount",
        "draft.cl:2:6: ",
    ] {
        assert!(list.contains(words), "{list}");
    }
    assert_eq!(dir.succeeds("kernels UP"), TWO);
    assert_eq!(
        dir.succeeds("kernels bell"),
        include_str!("../../../../kernels/bell.cl")
    );
}

#[test]
fn a_kernel_comes_from_a_name_a_file_or_a_preset() {
    let dir = dir_with_kernels();
    dir.write("two.cl", TWO);
    let windows = "\u{feff}// Don’t.\r\nvoid fifth(Partial *p) { p->hz *= 1.4983f; }";
    dir.write(
        "one.cl",
        Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    dir.write(
        "preset",
        format!("version = 2\npitch = 2\nkernel = down\n[kernel]\n{TWO}"),
    );
    for (flags, expected) in [
        ("--kernel up", 12.0),
        ("--kernel up --knob2 1 --pitch -5", 19.0),
        ("--kernel two.cl:down", -12.0),
        ("--kernel one.cl", 7.0),
        ("--preset preset", -10.0),
        ("--preset preset --kernel up", 14.0),
        ("--preset preset --kernel none", 2.0),
    ] {
        let found = semitones(dir.render("tone.wav", flags).between(0.3, 0.7));
        assert_near(found, expected, 0.02);
    }
}

#[test]
fn a_knob_with_a_range_is_set_in_its_units_and_starts_at_its_default() {
    let dir = TestDir::new();
    let source = "// knob1: Shift, -12 to 12 st, step 1, default 7\n\
        void k(Partial *p) { p->hz *= exp2(p->value1 / 12.0f); }";
    dir.write("k.cl", source);
    for (flags, expected) in [("", 7.0), ("--knob1 -5st", -5.0), ("--knob1 0.75", 6.0)] {
        let out = dir.render("tone.wav", &format!("--kernel k.cl {flags}"));
        assert_near(semitones(out.between(0.3, 0.7)), expected, 0.02);
    }
    let [named, placed] = ["A3", "1"]
        .map(|knob| (dir.render("tone.wav", &format!("--kernel drone --knob1 {knob}"))).channels);
    assert!(named == placed);
    assert!(dir.succeeds("kernels").contains("--knob1 Note (A1 to A3)"));
    dir.fails(
        "render tone.wav a.wav --kernel drone --knob1 C5",
        "A1 to A3",
    );
}

#[test]
fn beats_and_seconds_are_the_outputs() {
    let dir = TestDir::new();
    for (condition, flags, seconds) in [
        ("p->seconds < 0.4f", "", 0.4),
        ("p->beats < 1.0f", "", 0.5),
        ("p->beats < 1.0f", "--bpm 100 --mode live", 0.6),
        ("p->seconds < 60.0f / p->bpm", "--bpm 100", 0.6),
        ("p->seconds < 0.7f", "--stretch 3", 0.7),
        ("p->seconds < 0.7f", "--stretch 2 --mix 99", 0.7),
        ("p->beats < 1.0f", "--tempo 120:80", 0.75),
        ("p->beats < 1.0f", "--tempo 120:80 --bpm 100", 0.6),
        ("p->beats < 1.0f", "--tempo 120:80 --loop", 0.75),
    ] {
        dir.write(
            "k.cl",
            format!("void k(Partial *p) {{ p->gain = {condition}; }}"),
        );
        let out = dir.render("tone.wav", &format!("--kernel k.cl {flags}"));
        let last_loud = out.between(0.0, 1.0).iter().rposition(|it| it.abs() > 0.25);
        assert_near(last_loud.unwrap() as f32 / RATE_HZ as f32, seconds, 0.005);
    }
}

#[test]
fn a_bad_kernel_is_refused_and_nothing_is_written() {
    let dir = dir_with_kernels();
    dir.write("two.cl", TWO);
    dir.write("huge.cl", " ".repeat(1 << 20));
    for (kernel, cause) in [
        (
            "draft",
            "draft.cl:2:6: a partial has no field `gian`; did you mean `gain`?",
        ),
        ("two.cl", "two.cl: name one of the kernels here: up, down"),
        ("two.cl:across", "name one of the kernels here"),
        ("huge.cl", "over 64 kB"),
        ("absent", "neither a kernel nor a file"),
    ] {
        dir.fails(&format!("render tone.wav new.wav --kernel {kernel}"), cause);
    }
    assert!(!dir.path("new.wav").exists());
}

#[test]
fn the_manual_names_every_kernel_and_its_examples_check() {
    let manual = include_str!("../../../../docs/kernels.md");
    let examples = Vec::from_iter(manual.split("```c\n").skip(1));
    assert!(examples.len() >= 3);
    for example in examples {
        KernelChoice::from_source(example.split("```").next().unwrap(), "").unwrap();
    }
    let list = TestDir::new().succeeds("kernels");
    for line in list.lines().filter(|line| line.contains(" built in ")) {
        let name = line.split(' ').next().unwrap();
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}
