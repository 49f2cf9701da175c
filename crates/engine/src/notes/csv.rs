//! Notes and their edits as a CSV file.

use super::link::{MAX_NOTES, TooManyNotes};
use crate::controls::Control;
use crate::text::{Table, read_number, read_time, small_file, with_unit};
use anyhow::{Context, Result, bail, ensure};
use sinebank_dsp::edits::{Destination, NoteEdit};
use std::path::Path;

const MAX_FILE_MEGABYTES: u64 = 64;
const COLUMNS: [&str; 7] = [
    "start",
    "end",
    "note",
    "to",
    "vibrato",
    "gain",
    "formant-shift",
];
const REQUIRED_COLUMNS: usize = 3;
/// `level` is in the JSON of `sinebank notes`.
const IGNORED_COLUMNS: [&str; 3] = ["comment", "comments", "level"];

/// The error names the file.
pub fn load_notes(path: &Path) -> Result<Vec<(usize, NoteEdit)>> {
    let bytes = small_file::read(path, MAX_FILE_MEGABYTES);
    let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
    read_notes(&bytes).with_context(|| path.display().to_string())
}

/// Each row with the number of its line.
pub fn read_notes(bytes: &[u8]) -> Result<Vec<(usize, NoteEdit)>> {
    let table = Table::find(bytes, "start", |name| name == "note", "start,end,note,to")?;
    let places = find_columns(&table).with_context(|| format!("line {}", table.header_line))?;
    let mark = table.decimal_mark(|index| places.contains(&Some(index)))?;
    let mut rows = Vec::new();
    table.for_each_row(|line, cells| {
        let filled = cells.iter().enumerate().filter(|it| !it.1.is_empty());
        for (index, cell) in filled.filter(|it| !places.contains(&Some(it.0))) {
            check_other_cell(&table, index, cell)?;
        }
        let mut values = [const { None }; COLUMNS.len()];
        for (value, place) in values.iter_mut().zip(places) {
            if let Some((index, cell)) = place.and_then(|it| Some((it, cells.get(it)?)))
                && !cell.is_empty()
            {
                *value = Some(with_unit(cell, mark, &table.headings[index].unit)?);
            }
        }
        if values.iter().any(Option::is_some) {
            ensure!(rows.len() < MAX_NOTES, TooManyNotes);
            rows.push((line, read_edit(values.each_ref().map(Option::as_deref))?));
        }
        Ok(())
    })?;
    Ok(rows)
}

/// What an edit leaves as it was is an empty cell.
pub fn write_notes(edits: &[NoteEdit]) -> String {
    // Never three decimals, which a spreadsheet with decimal commas would take for thousands.
    let number = |value: f32, neutral: f32| match value == neutral {
        true => String::new(),
        false => ((f64::from(value) * 100.0).round() / 100.0).to_string(),
    };
    let rows = edits.iter().map(|edit| {
        [
            format!("{:.4}", edit.start_seconds.max(0.0)),
            format!("{:.4}", edit.end_seconds),
            format!("{:.2}", edit.note),
            match edit.to {
                Destination::Scale => String::new(),
                Destination::Pitch(to) => number(to, f32::NAN),
                Destination::Mute => "mute".to_owned(),
            },
            number(100.0 * edit.vibrato, 100.0),
            number(edit.gain_db, 0.0),
            number(edit.formant_shift_semitones, 0.0),
        ]
    });
    let lines = [COLUMNS.map(str::to_owned)].into_iter().chain(rows);
    lines.map(|cells| cells.join(",") + "\n").collect()
}

fn find_columns(table: &Table) -> Result<[Option<usize>; COLUMNS.len()]> {
    let mut places = [None; COLUMNS.len()];
    for (index, heading) in table.headings.iter().enumerate() {
        if let Some(column) = COLUMNS.iter().position(|&it| it == heading.name) {
            let is_new = places[column].replace(index).is_none();
            ensure!(is_new, "there are two `{}` columns", heading.name);
        }
    }
    if let Some(missing) = places[..REQUIRED_COLUMNS].iter().position(Option::is_none) {
        bail!("there is no `{}` column", COLUMNS[missing]);
    }
    Ok(places)
}

/// Words such as lyrics may stand under any heading, but a value would be lost there.
fn check_other_cell(table: &Table, index: usize, cell: &str) -> Result<()> {
    let is_row_number = table
        .headings
        .iter()
        .take(index + 1)
        .all(|it| it.name.is_empty());
    let name = table.headings.get(index).map_or("", |it| &it.name);
    ensure!(
        is_row_number || !name.is_empty(),
        "`{cell:.40}` has no heading above it; with decimal commas, separate the columns by semicolons"
    );
    let number = cell.trim_end_matches(|it: char| it.is_alphabetic() || it == '%');
    let is_value = read_number(&number.replace('−', "-").replace(',', ".")).is_some()
        || read_destination(cell).is_ok();
    ensure!(
        is_row_number || !is_value || IGNORED_COLUMNS.contains(&name),
        "`{cell:.40}` is under `{name:.40}`, which is none of {}; to have a column ignored, head it `comment`",
        COLUMNS.join(", ")
    );
    Ok(())
}

/// From a cell for each column, with decimal points: `start`, `end`, `note`, `to`, `vibrato`, `gain` and
/// `formant-shift`.
pub fn read_edit(cells: [Option<&str>; COLUMNS.len()]) -> Result<NoteEdit> {
    let [_, _, _, to, vibrato, gain, formant_shift] = cells;
    let required =
        |column: usize| cells[column].with_context(|| format!("`{}` is empty", COLUMNS[column]));
    let (start, end) = (read_time(required(0)?)?, read_time(required(1)?)?);
    ensure!(
        end > start,
        "it ends at {end} s, which is not after its start at {start} s"
    );
    let value =
        |control: Control, cell: Option<&str>| cell.map_or(Ok(0.0), |it| control.spec().parse(it));
    Ok(NoteEdit {
        to: to.map_or(Ok(Destination::Scale), read_destination)?,
        vibrato: vibrato.map_or(Ok(1.0), read_vibrato)?,
        gain_db: value(Control::GAIN, gain)?,
        formant_shift_semitones: value(Control::FORMANT_SHIFT, formant_shift)?,
        ..NoteEdit::new(start, end, read_pitch(required(2)?)?)
    })
}

fn read_destination(cell: &str) -> Result<Destination> {
    if cell.eq_ignore_ascii_case("mute") {
        return Ok(Destination::Mute);
    }
    // As a MIDI number, it would be far below hearing.
    ensure!(
        !read_number(cell).is_some_and(|it| it <= 12.0),
        "`{cell:.40}` looks like an interval, and `to` is the note itself, such as F#3 or 54"
    );
    read_pitch(cell).map(Destination::Pitch)
}

fn read_pitch(cell: &str) -> Result<f32> {
    let name = || Control::ROOT.spec().parse(cell).ok();
    let pitch = read_number(cell).map(|it| it as f32).or_else(name);
    (pitch.filter(|it| (0.0..=NoteEdit::HIGHEST_PITCH).contains(it))).with_context(|| {
        format!(
            "`{cell:.40}` is not a note: expected a name such as F#3, or a MIDI number such as 61.4"
        )
    })
}

fn read_vibrato(cell: &str) -> Result<f32> {
    let share = read_number(cell.trim_end_matches('%')).map(|percent| percent as f32 / 100.0);
    (share.filter(|it| (0.0..=NoteEdit::MOST_VIBRATO).contains(it)))
        .with_context(|| format!("`{cell:.40}` is not a value for vibrato: expected 0 to 200 %"))
}
