//! The commands in the manual, the README and `--help` work as they are written.

use crate::support::*;
use std::fs;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The first block of this language in a page of the manual.
fn block(page: &str, language: &str) -> String {
    let page = fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap();
    let (_, rest) = page.split_once(&format!("```{language}\n")).unwrap();
    rest.split("```").next().unwrap().to_owned()
}

/// Lines of code blocks, and spans in the text. A span of several flags is given to `render`.
fn commands(page: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (index, part) in page.replace("\\\n", "").split("```").enumerate() {
        let spans = part.split('`').skip(1).step_by(2);
        match index % 2 {
            0 => found.extend(spans.map(|span| span.replace('\n', " "))),
            _ => found.extend(part.lines().map(str::to_owned)),
        }
    }
    let runnable = |text: &String| {
        let text = text.trim().trim_start_matches("target/release/");
        // It must not install completions.
        let text = match text.split_once(" > ") {
            Some((command, file)) if !file.contains(".csv") => command,
            _ => text,
        };
        let text = text.replace("render --", "render empty.wav out.wav --");
        let has_placeholder = text
            .split([' ', '.', '[', ']', '|', ':'])
            .any(|word| word.len() > 1 && word.bytes().all(|it| it.is_ascii_uppercase()));
        match Vec::from_iter(text.split_whitespace())[..] {
            _ if has_placeholder || text.contains(['[', '…']) => None,
            ["sinebank", "render" | "notes"] | ["sinebank", "=", ..] => None,
            // A feature goes by the name of its flag.
            ["sinebank", "notes" | "render", .., "--midi" | "--notes"] => None,
            ["sinebank", "bench", ..] => Some("sinebank bench --device cpu --time-ms 1".into()),
            ["sinebank", _, ..] | [.., "|", "ffmpeg", _, _, _] => Some(text),
            _ if text.starts_with("--") && text.matches(" --").count() > 1 => {
                Some(format!("sinebank render empty.wav out.wav {text}"))
            }
            _ => None,
        }
    };
    found.iter().filter_map(runnable).collect()
}

#[test]
fn every_command_works() {
    let dir = TestDir::new();
    let pages = dir.shell(&format!(
        "cd '{ROOT}'; cat README.md $(find docs -name '*.md')"
    ));
    let help = dir.succeeds("--help") + &dir.succeeds("render --help");
    let mut commands = commands(&format!("{pages}```{help}```"));
    commands.sort();
    commands.dedup();
    assert!(commands.len() > 30, "{commands:#?}");

    dir.write_wav("empty.wav", RATE_HZ, &[Vec::new()]);
    dir.write("chords.mid", MIDI_G4);
    dir.write("bass.cl", block("kernels.md", "c"));
    dir.write("dive.csv", block("command-line.md", "csv"));
    for command in &commands {
        let words = Vec::from_iter(command.split_whitespace());
        let is_input =
            |it: &&[&str]| ["render", "notes", "-i"].contains(&it[0]) && it[1].contains('.');
        if let Some(input) = words
            .windows(2)
            .find(is_input)
            .map(|it| it[1].replace('*', "a"))
            && !dir.path(&input).exists()
        {
            dir.shell(&format!(
                "mkdir -p $(dirname {input}); ff -i tone.wav -t 0.4 {input}"
            ));
        }
        dir.shell(&format!("sinebank() {{ \"$0\" \"$@\"; }}; {command}"));
    }
}

#[test]
fn the_tape_stop_stops() {
    let dir = TestDir::new();
    dir.write("stop.csv", block("command-line.md", "csv"));
    dir.write_wav("song.wav", RATE_HZ, &[loud_sine(440.0, 6 * 48_000)]);
    let out = dir.render("song.wav", "--automation stop.csv");
    assert_near(out.channels[0].len() as f32 / 48e3, 6.0, 0.1);
    assert_near(semitones(out.between(3.0, 3.9)), 0.0, 0.02);
    assert_near(semitones(out.between(4.8, 4.85)), -24.0, 1.0);
    assert!(peak(out.between(5.9, 6.0)) < 1e-5);
}
