//! Automation from a CSV file: a `time` column in seconds, and a column for each control.

mod decimal_mark;
mod lane;
mod sheet;
mod stray;
#[cfg(test)]
mod tests;

pub use lane::Lane;

use crate::quantities::{read_stretch, read_time};
use crate::small_file;
use anyhow::{Context, Result, bail, ensure};
use decimal_mark::DecimalMark;
use lane::Point;
use sheet::{Heading, Sheet};
use std::path::Path;
use stray::UnknownColumn;

const MAX_FILE_MEGABYTES: u64 = 64;

#[derive(Debug, Default, PartialEq)]
pub struct Automation {
    pub lanes: Vec<Lane>,
    /// Seconds of the input, in order, each with its stretch.
    pub stretches: Vec<(f64, f64)>,
}

enum Column {
    Stretch {
        points: Vec<(f64, f64)>,
        unit: String,
    },
    Time {
        unit: String,
    },
    Control {
        lane: Lane,
        unit: String,
    },
    /// Comments, and the row numbers that come before the first heading.
    Ignored,
    /// Ignored while it holds only words. A value in it means a misspelt control.
    Unknown(UnknownColumn),
    Unnamed,
}

pub fn load(path: &Path) -> Result<Automation> {
    let bytes = small_file::read(path, MAX_FILE_MEGABYTES);
    let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
    parse(&encoding_rs::UTF_8.decode(&bytes).0).with_context(|| path.display().to_string())
}

fn parse(text: &str) -> Result<Automation> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let sheet = Sheet::find(&text)?;
    let mut columns =
        columns(&sheet.headings).with_context(|| format!("line {}", sheet.header_line))?;
    let mut mark = DecimalMark::new(sheet.delimiter);
    sheet.for_each_row(|cells| {
        let numeric = cells.iter().zip(&columns).filter(|(_, column)| {
            matches!(
                column,
                Column::Time { .. } | Column::Stretch { .. } | Column::Control { .. }
            )
        });
        numeric.for_each(|(cell, _)| mark.observe(cell));
        Ok(())
    })?;
    let mut last_seconds = 0.0;
    sheet.for_each_row(|cells| read_row(cells, &mut columns, &mark, &mut last_seconds))?;
    let mut automation = Automation::default();
    for column in columns {
        match column {
            Column::Control { lane, .. } if !lane.points.is_empty() => automation.lanes.push(lane),
            Column::Stretch { points, .. } => automation.stretches = points,
            _ => {}
        }
    }
    ensure!(
        automation != Automation::default(),
        "there are no values under the header on line {}",
        sheet.header_line
    );
    Ok(automation)
}

fn columns(headings: &[Heading]) -> Result<Vec<Column>> {
    let column = |(index, heading): (usize, &Heading)| {
        let (before, name, unit) = (
            &headings[..index],
            heading.name.as_str(),
            heading.unit.clone(),
        );
        let control = match (name, heading.control()) {
            ("", _) if before.iter().any(|other| !other.name.is_empty()) => {
                return Ok(Column::Unnamed);
            }
            ("" | "comment" | "comments", _) => return Ok(Column::Ignored),
            ("time" | "stretch", _) => None,
            (_, Some(control)) => Some(control),
            _ => return Ok(Column::Unknown(UnknownColumn::new(name))),
        };
        ensure!(
            before.iter().all(|other| other.name != name),
            "there are two `{name}` columns"
        );
        let Some(control) = control else {
            let points = Vec::new();
            return Ok(if name == "time" {
                Column::Time { unit }
            } else {
                Column::Stretch { points, unit }
            });
        };
        ensure!(
            control.spec().automatable,
            "`{name}` cannot change during a file; set it with --{name}"
        );
        Ok(Column::Control {
            lane: Lane {
                control,
                points: Vec::new(),
            },
            unit,
        })
    };
    headings.iter().enumerate().map(column).collect()
}

fn read_row(
    cells: &csv::StringRecord,
    columns: &mut [Column],
    mark: &DecimalMark,
    last_seconds: &mut f64,
) -> Result<()> {
    let mut seconds = None;
    for (index, cell) in cells
        .iter()
        .enumerate()
        .filter(|(_, cell)| !cell.is_empty())
    {
        match columns.get(index) {
            Some(Column::Time { unit }) => {
                seconds = Some(read_time(&with_unit(mark.to_point(cell)?, unit))?)
            }
            Some(Column::Unknown(column)) if column.holds_value(cell) => {
                let name = &column.name;
                bail!(
                    "`{cell:.40}` is under `{name:.40}`, which is not a control; to have a column ignored, head it `comment`"
                )
            }
            Some(Column::Unnamed) | None => bail!(
                "`{cell:.40}` has no heading above it; with decimal commas, separate the columns by semicolons"
            ),
            _ => {}
        }
    }
    if let Some(seconds) = seconds {
        ensure!(
            seconds >= *last_seconds,
            "time goes back from {last_seconds} s to {seconds} s; sort the rows by time"
        );
        *last_seconds = seconds;
    }
    for (cell, column) in cells
        .iter()
        .zip(columns)
        .filter(|(cell, _)| !cell.is_empty())
    {
        let time_of =
            |name| seconds.with_context(|| format!("there is a value for {name}, but no time"));
        match column {
            Column::Control { lane, unit } => {
                let (spec, text) = (lane.control.spec(), mark.to_point(cell)?);
                let unit = if spec.is_stepped() { "" } else { unit };
                let value = spec.parse(&with_unit(text, unit))?;
                let seconds = time_of(spec.id)?;
                lane.points.push(Point { seconds, value });
            }
            Column::Stretch { points, unit } => {
                let stretch = read_stretch(&with_unit(mark.to_point(cell)?, unit))?;
                points.push((time_of("stretch")?, stretch));
            }
            _ => {}
        }
    }
    Ok(())
}

/// A heading's unit serves the cells that have none.
fn with_unit(cell: String, unit: &str) -> String {
    if unit.is_empty()
        || !cell.ends_with(|letter: char| letter.is_ascii_digit())
        || cell.starts_with(char::is_alphabetic)
    {
        return cell;
    }
    format!("{cell} {unit}")
}
