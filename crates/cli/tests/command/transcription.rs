//! `sinebank notes`.

use crate::support::*;
use midly::{MidiMessage, Smf, TrackEventKind};
use serde_json::{Value, json};
use sinebank_test_support::signals::{chord, scaled, silence, sine_at};

/// With `tune.wav`: four notes of A minor, of which the last is 12 dB softer. It is in tune with
/// an A4 45 cents sharp, and its third note is 10 cents sharper still.
fn with_tune() -> TestDir {
    let dir = TestDir::new();
    let mut notes = [57.45, 60.45, 64.55, 57.45].map(|pitch| chord(&[pitch], 0.5));
    notes[3] = scaled(&notes[3], 0.25);
    dir.write_wav(
        "tune.wav",
        RATE_HZ,
        &[[silence(0.25), notes.concat()].concat()],
    );
    dir
}

/// Standard output and standard error.
fn notes(dir: &TestDir, args: &str) -> [String; 2] {
    let run = dir
        .command(BINARY, &format!("notes {args}"))
        .output()
        .unwrap();
    assert!(run.status.success(), "{run:?}");
    [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

fn report(dir: &TestDir, input: &str) -> Value {
    serde_json::from_str(&notes(dir, &format!("{input} --json"))[0]).unwrap()
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

#[test]
fn the_csv_and_the_json_have_the_same_notes_against_440_hz() {
    let dir = with_tune();
    let ([csv, said], report) = (notes(&dir, "tune.wav"), report(&dir, "tune.wav"));
    assert!(
        said.starts_with("tune.wav: 4 notes, A minor, A4 = 452."),
        "{said}"
    );
    assert_eq!([&report["key"], &report["scale"]], ["A", "minor"]);
    assert_near(number(&report["tuning"]), 452.2, 0.3);
    assert!(csv.starts_with("start,end,note,to"));
    assert_eq!(csv.lines().count(), 5);
    for (index, row) in csv.lines().skip(1).enumerate() {
        let (cells, note) = (Vec::from_iter(row.split(',')), &report["notes"][index]);
        for (cell, field) in cells.iter().zip(["start", "end", "note"]) {
            assert_near(cell.parse().unwrap(), number(&note[field]), 2e-4);
        }
        assert_eq!(cells[3], "");
        assert_near(number(&note["start"]), 0.25 + 0.5 * index as f32, 0.04);
        assert_near(
            number(&note["note"]),
            [57.45, 60.45, 64.55, 57.45][index],
            0.02,
        );
    }
    let tone = self::report(&dir, "tone.wav");
    assert_near(number(&tone["notes"][0]["level"]), -6.0, 0.3);
}

#[test]
fn the_midi_file_is_in_the_recordings_own_tuning_and_plays_back() {
    let dir = with_tune();
    notes(&dir, "tune.wav --midi tune.mid");
    let (bytes, mut tick, mut starts) = (dir.read("tune.mid"), 0, Vec::new());
    for event in &Smf::parse(&bytes).unwrap().tracks[0] {
        tick += event.delta.as_int();
        if let TrackEventKind::Midi { message, .. } = event.kind
            && let MidiMessage::NoteOn { key, vel } = message
        {
            assert_near(tick as f32 / 960.0, 0.25 + 0.5 * starts.len() as f32, 0.04);
            assert_near(
                vel.as_int().into(),
                [127.0, 127.0, 127.0, 64.0][starts.len()],
                4.0,
            );
            starts.push(key.as_int());
        }
    }
    assert_eq!(starts, [57, 60, 64, 57]);
    let played = dir.render("tone.wav", "--midi tune.mid --midi-mode absolute");
    assert_near(semitones(played.between(0.4, 0.7)), -12.0, 0.05);
}

#[test]
fn only_its_own_midi_file_is_replaced_unasked() {
    let dir = TestDir::new();
    dir.write("song.mid", MIDI_G4);
    dir.fails("notes tone.wav --midi song.mid", "--overwrite");
    dir.fails(
        "notes lost.wav --midi song.mid --overwrite",
        "cannot read lost.wav",
    );
    dir.fails(
        "notes song.mid --midi song.mid --overwrite",
        "also the input",
    );
    dir.fails(
        "notes tone.wav --midi tone.wav --overwrite",
        "end its name with .mid",
    );
    assert_eq!(dir.read("song.mid"), MIDI_G4);
    notes(&dir, "tone.wav --midi song.mid --overwrite");
    assert_ne!(dir.read("song.mid"), MIDI_G4);
    notes(&dir, "tone.wav --midi song.mid");
    assert_eq!(dir.names(), ["song.mid", "tone.wav"]);
}

#[test]
fn silence_and_the_shortest_files_have_no_notes() {
    let dir = TestDir::new();
    for samples in [silence(1.0), Vec::new(), vec![0.5], loud_sine(440.0, 200)] {
        dir.write_wav("in.wav", RATE_HZ, &[samples]);
        let nothing = json!({"key": null, "scale": null, "tuning": 440.0, "notes": []});
        assert_eq!(report(&dir, "in.wav"), nothing);
        assert_eq!(notes(&dir, "in.wav --midi out.mid")[0].lines().count(), 1);
    }
}

#[test]
fn any_rate_and_any_channel_is_heard_even_out_of_phase() {
    let dir = TestDir::new();
    for (rate_hz, channels) in [
        (8_000, 2),
        (22_050, 8),
        (44_100, 6),
        (96_000, 3),
        (192_000, 2),
    ] {
        let tone = sine_at(rate_hz.into(), 440.0, rate_hz as usize / 2);
        let mut audio = vec![scaled(&tone, 0.0); channels - 2];
        audio.extend([scaled(&tone, -1.0), tone]);
        dir.write_wav("in.wav", rate_hz, &audio);
        let found = &report(&dir, "in.wav")["notes"];
        assert_eq!(found.as_array().unwrap().len(), 1, "{rate_hz} Hz: {found}");
        assert_near(number(&found[0]["note"]), 69.0, 0.02);
        assert_near(number(&found[0]["start"]), 0.0, 0.02);
        assert_near(number(&found[0]["end"]), 0.5, 0.04);
    }
}
