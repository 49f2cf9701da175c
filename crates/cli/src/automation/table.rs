//! Finds the table in a CSV file, below whatever a spreadsheet put above it.

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord};
use sinebank_engine::controls::Control;
use std::cmp::Reverse;

const MAX_HEADER_LINE: usize = 100;
const MAX_LINE_BYTES: usize = 1 << 16;

pub struct Heading {
    /// Spelled as an id: `Formant Shift (st)` has the name `formant-shift` and the unit `st`.
    pub name: String,
    pub unit: String,
}

impl Heading {
    fn new(cell: &str) -> Self {
        let cell = cell.to_lowercase();
        let (name, unit) = cell.split_once(['(', '[']).unwrap_or((&cell, ""));
        let words = name.split(|it: char| it.is_whitespace() || "-_#\"\u{feff}".contains(it));
        let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        Self {
            name: name.replace("voice-", "voice"),
            unit: unit.trim_matches([' ', '"', ')', ']']).to_owned(),
        }
    }
}

pub struct Table {
    pub delimiter: char,
    /// Counted from 1.
    pub header_line: usize,
    pub headings: Vec<Heading>,
    rows: String,
}

impl Table {
    /// The header is the first line with `time` and a control, or failing that with `time` and
    /// anything, so that a misspelt control can be named. A comment serves only if no other does.
    pub fn find(text: &str) -> Result<Self> {
        if let Some((line, _)) = (1..)
            .zip(text.lines())
            .find(|it| it.1.len() > MAX_LINE_BYTES)
        {
            bail!("line {line}: it is over the limit of {MAX_LINE_BYTES} bytes");
        }
        let lines = (1..=MAX_HEADER_LINE).zip(text.lines());
        let candidates = lines.flat_map(|line| [',', ';', '\t', '|'].map(|it| (line, it)));
        let headers = candidates.filter_map(|((number, line), delimiter)| {
            let cells = reader(line, delimiter).into_records().next()?.ok()?;
            let headings = Vec::from_iter(cells.iter().map(Heading::new));
            let has = |test: fn(&str) -> bool| headings.iter().any(|it| test(&it.name));
            (headings.len() > 1 && has(|name| name == "time")).then_some(())?;
            let has_control = has(|name| name == "stretch" || Control::from_id(name).is_some());
            let rank = (!has_control, is_comment(line).then_some(Reverse(number)));
            Some((rank, number, delimiter, headings))
        });
        let (_, header_line, delimiter, headings) =
            headers.min_by_key(|header| header.0).with_context(|| {
                format!(
                    "there is no header such as `time,pitch` in the first {MAX_HEADER_LINE} lines"
                )
            })?;
        // The reader would lose count of empty lines, and a quotation mark in a comment would open a cell.
        let rows = (text.lines().skip(header_line))
            .flat_map(|line| [if is_comment(line) { "" } else { line }, " \n"]);
        Ok(Self {
            delimiter,
            header_line,
            headings,
            rows: rows.collect(),
        })
    }

    /// Puts the line's number on an error.
    pub fn for_each_row(&self, mut read: impl FnMut(&StringRecord) -> Result<()>) -> Result<()> {
        for cells in reader(&self.rows, self.delimiter).into_records() {
            let mut cells = cells?;
            let line = self.header_line + cells.position().map_or(0, |it| it.line() as usize);
            let is_row = |text: &str| {
                text.contains(self.delimiter) && text.starts_with(|it: char| it.is_ascii_digit())
            };
            let is_open = |cell: &str| cell.ends_with('\n') || cell.lines().skip(1).any(is_row);
            ensure!(
                !cells.iter().any(is_open),
                "line {line}: a quotation mark opens a cell that takes in the rows below; close it or remove it"
            );
            cells.trim();
            read(&cells).with_context(|| format!("line {line}"))?;
        }
        Ok(())
    }
}

fn reader(text: &str, delimiter: char) -> csv::Reader<&[u8]> {
    (ReaderBuilder::new().delimiter(delimiter as u8))
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// Not a row whose time is a spreadsheet's error, such as `#REF!` or `#N/A`.
fn is_comment(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '"', '\t']);
    let (cell, rest) = line.split_once([',', ';', '\t', '"']).unwrap_or((line, ""));
    let is_error = (cell.ends_with(['!', '?']) || matches!(cell, "#N/A" | "#NV"))
        && !cell.contains(|it: char| it == ' ' || it.is_lowercase());
    line.starts_with('#') && !(is_error && rest.contains(char::is_alphanumeric))
}
