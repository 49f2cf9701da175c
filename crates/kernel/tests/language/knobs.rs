//! Knobs' names and ranges, from the comments.

use crate::{kernel, run};
use sinebank_kernel::{Program, Uniforms};

fn source(comment: &str) -> String {
    format!("// knob2: {comment}\nvoid k(Partial *p) {{ p->hz = 100.0f + p->value2; }}")
}

#[test]
fn the_code_reads_the_value_that_is_shown() {
    for (range, position, value, text) in [
        ("-12 to 12 st", 0.25, -6.0, "-6 st"),
        ("−12..+12 st; step 1", 0.53, 1.0, "1 st"),
        ("75 Hz to 1200 Hz, log", 0.5, 300.0, "300 Hz"),
        ("1 to 16 bars, log, 5 steps", 0.7, 8.0, "8 bars"),
        ("1 to 0", 0.125, 0.875, "0.875"),
        ("C3 to F#4", 0.4444, 56.0, "G#3"),
        ("C2 | Eb2 | G2", 0.5, 39.0, "D#2"),
        ("1 | 2 | 4 | 6 per beat", 0.49, 2.0, "2 per beat"),
        ("minor | major", 0.5, 1.0, "major"),
        ("1/4 | 3/4", 1.0, 1.0, "3/4"),
    ] {
        let kernel = kernel(&source(&format!("Name, {range}")));
        let uniforms = Uniforms {
            knobs: [position; _],
            ..Uniforms::default()
        };
        let read = run(&kernel, &uniforms, &[[1.0; 6]])[0][0] - 100.0;
        assert!((read - value).abs() < 1e-3, "{range}: {read}");
        assert_eq!(kernel.knob_name(1), Some("Name"));
        assert_eq!(kernel.knob_range(1).unwrap().text_at(position), text);
    }
}

#[test]
fn a_default_is_spelt_as_its_range_is() {
    for (comment, position) in [
        ("Split, 75 to 1200 Hz, default 150 Hz, log", Some(0.25)),
        ("Note, A1 to A3, Default: A3", Some(1.0)),
        ("Third, Minor | Major, default minor", Some(0.0)),
        ("Depth, 0 to 100 %", None),
    ] {
        let kernel = kernel(&source(comment));
        assert_eq!(kernel.knob_range(1).unwrap().default_position(), position);
    }
}

#[test]
fn a_bad_range_is_a_mistake_on_its_line() {
    for (comment, cause) in [
        ("Depth", "expected a range"),
        ("Depth, 3 to 3", "expected a range"),
        ("Split, 20 Hz to 2 kHz", "expected a range"),
        ("Split, 0 to 100, log", "above 0"),
        ("Split, 1 to 9, log, step 2", "number of steps"),
        ("Count, 1 to 8, step 2", "equal parts"),
        ("Count, 1 to 8, step 0", "equal parts"),
        ("Count, 1 to 8, step 1, default 2.5", "default"),
        ("Split, 1 to 2000 Hz, default 1 kHz", "default"),
        ("Count, 1 to 8, smooth", "`smooth`"),
        ("Third, minor |", "none empty"),
    ] {
        let error = Program::parse(&format!("\n{}", source(comment))).unwrap_err();
        assert!(error.line == 2 && error.message.contains(cause), "{error}");
    }
    let error = Program::parse("void k(Partial *p) { p->hz = p->value3; }").unwrap_err();
    assert!(error.message.contains("// knob3:"), "{error}");
}

#[test]
fn no_comment_changes_a_kernel_that_reads_positions() {
    let code = "void k(Partial *p) { p->hz = p->knob1; }";
    for label in ["Split, 75 to 1200 Hz, default 80", "Depth, 3 to 3, or so"] {
        let labelled = kernel(&format!("// knob1: {label}\n{code}"));
        assert_eq!(labelled.id(), kernel(code).id());
        assert_eq!(labelled.knob_name(0), Some(label));
        assert_eq!(labelled.knob_range(0), None);
    }
}

#[test]
fn a_helper_reads_the_range_of_the_kernel_that_calls_it() {
    let source = "void set(Partial *p) { if (p->hz > 5) p->hz = p->value1; p->gain = p->value1; }
        // knob1: Low, 1 to 2
        void low(Partial *p) { set(p); }";
    // `set` is a kernel too, and has no range.
    assert!(Program::parse(source).is_err());
    let source = source.replace("set(Partial *p)", "set(Partial *p, int unused)");
    let source = source.replace("set(p)", "set(p, 0)");
    let high = "\n// knob1: High, 3 to 4\nvoid high(Partial *p) { low(p); }";
    for (source, value) in [(source.clone(), 1.0), (source + high, 3.0)] {
        let results = run(&kernel(&source), &Uniforms::default(), &[[0.0; 6]]);
        assert_eq!(results[0][1], value);
    }
}

#[test]
fn labels_are_found_past_tables_helpers_and_blank_lines() {
    let first = "// knob2: Other\nvoid first(Partial *p) { /* knob3: Inside */ }\n";
    for between in [
        "const float T[] = {1,\n\n2}; // Steps\n",
        "const int N = 2;\n\n// Of a chord.\nconst float T[] = {0, 4};\n\n",
        "\n// Halves.\nfloat half(float x) { return x / 2; }\n",
        "\n\n",
    ] {
        let kernel = kernel(&format!(
            "{first}// Rings.\n// knob1: Depth\n{between}void k(Partial *p) {{}}"
        ));
        let names = [0, 1, 2].map(|index| kernel.knob_name(index));
        assert_eq!(names, [Some("Depth"), None, None], "{between}");
        assert_eq!(kernel.description(), "Rings.");
    }
    for (above, description) in [
        ("// Rings.\nconst float T[] = {1};\n", "Rings."),
        ("// Steps.\nconst float T[] = {1};\n\n", ""),
        ("// Halves.\nfloat half(float x) { return x / 2; }\n", ""),
    ] {
        let kernel = kernel(&format!("{above}void k(Partial *p) {{}}"));
        assert_eq!(kernel.description(), description);
    }
}
