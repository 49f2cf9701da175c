//! Finds the table in a CSV file, below whatever a spreadsheet put above it.

use anyhow::{Context, Result};
use csv::{ReaderBuilder, StringRecord, Trim};
use sinebank::Control;

const DELIMITERS: [u8; 4] = *b",;\t|";
const MAX_HEADER_LINE: usize = 100;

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
    body: &'a str,
}

impl<'a> Sheet<'a> {
    /// The header is the first line with `time` and a control, or failing that with `time` and
    /// anything, so that a misspelt control can be named.
    pub fn find(text: &'a str) -> Result<Self> {
        let mut end = 0;
        let lines = (1..=MAX_HEADER_LINE).zip(text.split_inclusive('\n'));
        let candidates = lines.flat_map(|(header_line, line)| {
            end += line.len();
            let body = &text[end..];
            DELIMITERS.into_iter().filter_map(move |delimiter| {
                let cells = reader(line, delimiter).into_records().next()?.ok()?;
                let headings = cells.iter().map(Heading::new).collect();
                Some(Self {
                    delimiter,
                    header_line,
                    headings,
                    body,
                })
            })
        });
        candidates
            .filter(|sheet| {
                sheet.headings.len() > 1
                    && sheet.headings.iter().any(|heading| heading.name == "time")
            })
            .min_by_key(|sheet| {
                sheet
                    .headings
                    .iter()
                    .all(|heading| heading.control().is_none())
            })
            .with_context(|| {
                format!(
                    "there is no header such as `time,pitch` in the first {MAX_HEADER_LINE} lines"
                )
            })
    }

    /// Skips comments, and puts the line's number on an error.
    pub fn for_each_row(&self, mut read: impl FnMut(&StringRecord) -> Result<()>) -> Result<()> {
        let (mut reader, mut cells) = (reader(self.body, self.delimiter), StringRecord::new());
        while reader.read_record(&mut cells)? {
            if cells.get(0).is_some_and(is_comment) {
                continue;
            }
            read(&cells).with_context(|| {
                // A record's position is before the empty lines that lead up to it.
                let start = cells
                    .position()
                    .map_or(0, |position| position.byte() as usize);
                let rest = self.body[start..].trim_start_matches('\n');
                let above = self.body[..self.body.len() - rest.len()]
                    .matches('\n')
                    .count();
                format!("line {}", self.header_line + above + 1)
            })?;
        }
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

/// Not a spreadsheet's error, such as `#REF!` or `#N/A`, which stands where a value should.
fn is_comment(cell: &str) -> bool {
    let is_error = |rest: &str| rest.ends_with(['!', '?']) && !rest.contains(' ') || rest == "N/A";
    cell.strip_prefix('#').is_some_and(|rest| !is_error(rest))
}
