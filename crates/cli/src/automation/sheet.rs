//! Finds the table in a CSV file, below whatever a spreadsheet put above it.

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use sinebank_engine::controls::Control;
use std::cmp::Reverse;

const DELIMITERS: [u8; 4] = *b",;\t|";
const MAX_HEADER_LINE: usize = 100;
const MAX_LINE_BYTES: usize = 1 << 16;
/// Cells beyond these count as having no heading.
const MAX_COLUMNS: usize = 1024;

pub(super) struct Heading {
    /// Spelled as an id: `Formant Shift (st)` has the name `formant-shift` and the unit `st`.
    pub name: String,
    pub unit: String,
}

impl Heading {
    fn new(cell: &str) -> Self {
        let cell = cell.to_lowercase();
        let (name, unit) = cell.split_once(['(', '[']).unwrap_or((&cell, ""));
        let words =
            name.split(|letter: char| letter.is_whitespace() || "-_#\u{feff}".contains(letter));
        Self {
            name: Vec::from_iter(words.filter(|word| !word.is_empty()))
                .join("-")
                .replace("voice-", "voice"),
            unit: unit.trim_end_matches([')', ']']).trim().to_owned(),
        }
    }

    pub fn control(&self) -> Option<Control> {
        Control::from_id(&self.name)
    }
}

pub(super) struct Sheet<'a> {
    pub delimiter: u8,
    /// Counted from 1.
    pub header_line: usize,
    pub headings: Vec<Heading>,
    time_column: usize,
    body: &'a str,
}

impl<'a> Sheet<'a> {
    /// The header is the first line with `time` and a control, or failing that with `time` and
    /// anything, so that a misspelt control can be named. A comment serves only if no other does.
    pub fn find(text: &'a str) -> Result<Self> {
        if let Some(index) = text.lines().position(|line| line.len() > MAX_LINE_BYTES) {
            bail!(
                "line {}: it is over the limit of {MAX_LINE_BYTES} bytes",
                index + 1
            );
        }
        let mut end = 0;
        let lines = (1..=MAX_HEADER_LINE).zip(text.split_inclusive('\n'));
        let candidates = lines.flat_map(|(header_line, line)| {
            end += line.len();
            let body = &text[end..];
            DELIMITERS.into_iter().filter_map(move |delimiter| {
                let cells = reader(line, delimiter).into_records().next()?.ok()?;
                let headings = Vec::from_iter(cells.iter().take(MAX_COLUMNS).map(Heading::new));
                let sheet = Self {
                    delimiter,
                    header_line,
                    time_column: headings.iter().position(|heading| heading.name == "time")?,
                    headings,
                    body,
                };
                let has_no_control = (sheet.headings.iter())
                    .all(|it| it.control().is_none() && it.name != "stretch");
                let comment_line = is_comment(line, delimiter).then_some(Reverse(header_line));
                (cells.len() > 1).then_some(((has_no_control, comment_line), sheet))
            })
        });
        let best = candidates.min_by_key(|(rank, _)| *rank);
        best.map(|(_, sheet)| sheet).with_context(|| {
            format!("there is no header such as `time,pitch` in the first {MAX_HEADER_LINE} lines")
        })
    }

    /// Skips comments, and puts the line's number on an error.
    pub fn for_each_row(&self, mut read: impl FnMut(&StringRecord) -> Result<()>) -> Result<()> {
        // Comments go before a quotation mark in one can open a cell.
        let mut rows = String::with_capacity(self.body.len());
        for line in self.body.lines() {
            rows.extend([
                if is_comment(line, self.delimiter) {
                    ""
                } else {
                    line
                },
                "\n",
            ]);
        }
        let (mut reader, mut cells) = (reader(&rows, self.delimiter), StringRecord::new());
        while reader.read_record(&mut cells)? {
            // A record's position is before the empty lines that lead up to it.
            let start = cells.position().map_or(0, |it| it.byte() as usize);
            let end = reader.position().byte() as usize;
            let row = rows[start..end].trim_start_matches('\n');
            self.check_quotes(row)
                .and_then(|()| read(&cells))
                .with_context(|| {
                    let above = rows[..end - row.len()].matches('\n').count();
                    format!("line {}", self.header_line + above + 1)
                })?;
        }
        Ok(())
    }

    /// A cell in quotation marks can have several lines, but none that is a row of its own.
    fn check_quotes(&self, row: &str) -> Result<()> {
        let is_row = |line: &str| {
            let time = line.split(char::from(self.delimiter)).nth(self.time_column);
            let is_start_of_time = |it: char| it.is_ascii_digit() || it == '.';
            line.contains(char::from(self.delimiter))
                && time.is_some_and(|it| {
                    it.trim_start_matches([' ', '"'])
                        .starts_with(is_start_of_time)
                })
        };
        let later_lines = row.trim_end().split_once('\n').map(|(_, lines)| lines);
        ensure!(
            later_lines.is_none_or(|lines| lines.contains('"') && !lines.lines().any(is_row)),
            "a quotation mark opens a cell that takes in the rows below; close it or remove it"
        );
        Ok(())
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All);
    builder.from_reader(text.as_bytes())
}

/// Not a row whose time is a spreadsheet's error, such as `#REF!` or `#N/A`.
fn is_comment(line: &str, delimiter: u8) -> bool {
    let Some(line) = line.trim_start_matches([' ', '"', '\t']).strip_prefix('#') else {
        return false;
    };
    let (cell, rest) = line.split_once(char::from(delimiter)).unwrap_or((line, ""));
    let cell = cell.trim_end_matches([' ', '"']);
    let is_error = (cell.ends_with(['!', '?']) || matches!(cell, "N/A" | "NV"))
        && !cell.contains(|it: char| it == ' ' || it.is_lowercase());
    !(is_error && rest.contains(char::is_alphanumeric))
}
