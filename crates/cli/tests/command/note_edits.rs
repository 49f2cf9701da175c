//! `render --notes`, and the file that it reads.

use crate::support::*;
use sinebank_engine::notes::*;

const HEADER: &str = "start,end,note,to,vibrato,gain,formant-shift\n";

fn edits(text: impl AsRef<[u8]>) -> Vec<NoteEdit> {
    read_notes(text.as_ref())
        .unwrap()
        .into_iter()
        .map(|it| it.1)
        .collect()
}

fn examples() -> Vec<NoteEdit> {
    vec![
        NoteEdit::new(0.25, 1.125, 61.4),
        NoteEdit {
            to: Destination::Pitch(54.0),
            vibrato: 0.5,
            gain_db: -3.5,
            formant_shift_semitones: 2.0,
            ..NoteEdit::new(1.125, 62.5, 53.0)
        },
        NoteEdit {
            to: Destination::Mute,
            ..NoteEdit::new(2.0, 3.0, 60.0)
        },
    ]
}

#[test]
fn what_is_written_reads_back_also_after_a_spreadsheet_has_saved_it() {
    let text = write_notes(&examples());
    let utf16 = "\u{feff}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes);
    for saved in [
        text.clone().into_bytes(),
        text.replace(',', ";")
            .replace('.', ",")
            .replace('\n', "\r\n")
            .into_bytes(),
        format!("\u{feff}Take 2\n\n{}\t\t\n", text.replace(',', "\t")).into_bytes(),
        utf16.collect(),
    ] {
        assert_eq!(
            edits(&saved),
            examples(),
            "{}",
            String::from_utf8_lossy(&saved)
        );
    }
    assert_eq!(edits(HEADER), []);
}

#[test]
fn a_typed_file_may_use_names_units_and_words() {
    let typed = "Note, To, Start, End, Lyric, Gain (dB), Vibrato, Formant Shift\n\
        61.4,,250 ms,1.125,oh\n\
        F3, F#3, 1.125s, 1:02.5,\"my, my\", −3.5, 50 %, +2 st\n\
        # the last\n\
        c4,MUTE,2,3\n";
    assert_eq!(edits(typed), examples());
    let lines = Vec::from_iter(read_notes(typed.as_bytes()).unwrap().iter().map(|it| it.0));
    assert_eq!(lines, [2, 3, 5]);
}

#[test]
fn a_bad_row_is_an_error_with_its_line() {
    let message = |text: String| format!("{:#}", read_notes(text.as_bytes()).unwrap_err());
    for (row, cause) in [
        ("1,2,H3", "`H3` is not a note"),
        ("1,2,128", "`128` is not a note"),
        ("1,2,nan", "`nan` is not a note"),
        ("1,2,60,+2", "looks like an interval"),
        ("2,1,60", "not after its start"),
        ("1,,60", "`end` is empty"),
        ("soon,2,60", "`soon` is not a time"),
        ("1,2,60,,201", "0 to 200 %"),
        ("1,2,60,,,30", "not a value for gain"),
        ("1,5,2,5,60,4,62,5", "no heading above it"),
    ] {
        let message = message(format!("{HEADER}0,1,60\n\n{row}\n"));
        assert!(
            message.starts_with("line 4: ") && message.contains(cause),
            "{row}: {message}"
        );
    }
    assert!(message("start,end,note,too\n1,2,60,C#4".into()).contains("under `too`"));
    assert!(message("start,note\n1,60".into()).contains("no `end` column"));
    assert!(
        message(HEADER.to_owned() + &"0,1,60\n".repeat(MAX_NOTES + 1)).contains("100,000 notes")
    );
}

#[test]
fn a_row_moves_its_note_and_one_that_matches_none_is_reported() {
    let dir = TestDir::new();
    dir.write(
        "edits.csv",
        "start,end,note,to\n0.5,1.0,A4,B4\n0,0.4,C4,D4\n5,6,A4,mute\n",
    );
    let said = dir.succeeds("render tone.wav edited.wav --notes edits.csv");
    let warnings = Vec::from_iter(said.lines().filter(|line| line.contains("matched no note")));
    assert!(
        matches!(warnings[..], [one, other] if one.contains("line 3") && other.contains("line 4")),
        "{said}"
    );
    let edited = dir.read_wav("edited.wav");
    assert_near(semitones(edited.between(0.1, 0.4)), 0.0, 0.01);
    assert_near(semitones(edited.between(0.6, 0.9)), 2.0, 0.02);
    dir.write("bad.csv", "start,end,note\n0,1,A4\n1,2,X\n");
    dir.fails("render tone.wav bad.wav --notes bad.csv", "bad.csv: line 3");
}

#[test]
fn rows_that_ask_for_nothing_change_nothing() {
    let dir = TestDir::new();
    dir.write("notes.csv", write_notes(&[NoteEdit::new(0.0, 1.0, 69.0)]));
    dir.succeeds("render tone.wav plain.wav --pitch 3");
    dir.succeeds("render tone.wav same.wav --pitch 3 --notes notes.csv");
    assert!(dir.read("plain.wav") == dir.read("same.wav"));
}
