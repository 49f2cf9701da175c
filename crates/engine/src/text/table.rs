//! Finds the table in a CSV file, below whatever a spreadsheet put above it.

use super::quantities::{decimal_mark, with_point};
use crate::user_files::with_unix_line_ends;
use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord};
use std::cmp::Reverse;
use std::collections::BTreeSet;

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
    delimiter: char,
    /// Counted from 1.
    pub header_line: usize,
    pub headings: Vec<Heading>,
    rows: String,
}

impl Table {
    /// The header is the first line with the `key` heading and one that `is_known`, or failing that with
    /// the key and anything, so that a misspelling can be named. A comment serves only if no other does.
    pub fn find(
        bytes: &[u8],
        key: &str,
        is_known: fn(&str) -> bool,
        example: &str,
    ) -> Result<Self> {
        let text = with_unix_line_ends(&encoding_rs::UTF_8.decode(bytes).0);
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
            let mut names = headings.iter().map(|it| it.name.as_str());
            (headings.len() > 1 && names.clone().any(|name| name == key)).then_some(())?;
            let rank = (
                !names.any(is_known),
                is_comment(line).then_some(Reverse(number)),
            );
            Some((rank, number, delimiter, headings))
        });
        let (_, header_line, delimiter, headings) =
            headers.min_by_key(|header| header.0).with_context(|| {
                format!(
                    "there is no header such as `{example}` in the first {MAX_HEADER_LINE} lines"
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

    /// The mark in the numbers that can be read in only one way, or else the one that goes with the
    /// delimiter. `None` if the columns that hold numbers have both.
    pub fn decimal_mark(&self, holds_numbers: impl Fn(usize) -> bool) -> Result<Option<char>> {
        let mut marks = BTreeSet::new();
        self.for_each_row(|_, cells| {
            let numbers = cells.iter().enumerate().filter(|it| holds_numbers(it.0));
            let found = numbers.filter_map(|(_, cell)| decimal_mark(cell));
            marks.extend(found.filter_map(|(mark, could_group)| (!could_group).then_some(mark)));
            Ok(())
        })?;
        let usual = if self.delimiter == ';' { ',' } else { '.' };
        Ok((marks.len() < 2).then(|| marks.pop_first().unwrap_or(usual)))
    }

    /// `read` is given each line's number, which is also put on an error.
    pub fn for_each_row(
        &self,
        mut read: impl FnMut(usize, &StringRecord) -> Result<()>,
    ) -> Result<()> {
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
            read(line, &cells).with_context(|| format!("line {line}"))?;
        }
        Ok(())
    }
}

/// A heading's unit serves the cells that have none.
pub fn with_unit(cell: &str, mark: Option<char>, unit: &str) -> Result<String> {
    let text = with_point(cell, mark).with_context(|| {
        let whole = cell.replace(['.', ','], "");
        format!("`{cell:.40}` is ambiguous: write {whole:.40}, or add a fourth decimal if it is a fraction")
    })?;
    let is_bare =
        text.ends_with(|it: char| it.is_ascii_digit()) && !text.starts_with(char::is_alphabetic);
    Ok(if is_bare && !unit.is_empty() {
        format!("{text} {unit}")
    } else {
        text
    })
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
