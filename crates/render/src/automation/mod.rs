//! Automation from a CSV file: a `time` column in seconds, and a column for each control.

mod lane;
#[cfg(test)]
mod tests;

pub use lane::Lane;

use anyhow::{Context, Result, bail, ensure};
use lane::Point;
use sinebank_engine::controls::Control;
use sinebank_engine::text::{
    Heading, Table, read_number, read_stretch, read_time, small_file, with_unit,
};
use std::path::Path;

const MAX_FILE_MEGABYTES: u64 = 64;
/// From this likeness to a control's id, a heading is taken for a misspelling of it.
const MISSPELLING_LIKENESS: f64 = 0.7;

#[derive(Debug, Default, PartialEq)]
pub struct Automation {
    pub lanes: Vec<Lane>,
    /// Seconds of the input, in order, each with its stretch.
    pub stretches: Vec<(f64, f64)>,
}

enum Column {
    Time,
    Stretch,
    Control(Lane),
    /// Comments, and the row numbers that come before the first heading.
    Ignored,
    /// Ignored while it holds only words. It may be a misspelling of this control.
    Unknown(Option<Control>),
    Unnamed,
}

pub fn load(path: &Path) -> Result<Automation> {
    let bytes = small_file::read(path, MAX_FILE_MEGABYTES);
    let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
    parse(&bytes).with_context(|| path.display().to_string())
}

pub fn parse(text: impl AsRef<[u8]>) -> Result<Automation> {
    let is_control = |name: &str| name == "stretch" || Control::from_id(name).is_some();
    let table = Table::find(text.as_ref(), "time", is_control, "time,pitch")?;
    let (headings, header_line) = (&table.headings, table.header_line);
    let columns =
        (0..headings.len()).map(|index| column(&headings[index].name, &headings[..index]));
    let mut columns =
        (columns.collect::<Result<Vec<_>>>()).with_context(|| format!("line {header_line}"))?;
    let mark = table.decimal_mark(|index| {
        matches!(
            columns.get(index),
            Some(Column::Time | Column::Stretch | Column::Control(_))
        )
    })?;
    let time = (headings.iter().position(|it| it.name == "time")).unwrap_or_default();
    let (mut stretches, mut last_seconds) = (Vec::new(), 0.0);
    table.for_each_row(|_, cells| {
        let value = |index: usize| with_unit(&cells[index], mark, &headings[index].unit);
        let has_time = cells.get(time).is_some_and(|cell| !cell.is_empty());
        let seconds = has_time.then(|| read_time(&value(time)?)).transpose()?;
        if let Some(seconds) = seconds {
            ensure!(
                seconds >= last_seconds,
                "time goes back from {last_seconds} s to {seconds} s; sort the rows by time"
            );
            last_seconds = seconds;
        }
        let time_of = |name| seconds.with_context(|| format!("there is a value for {name}, but no time"));
        for (index, cell) in cells.iter().enumerate().filter(|it| !it.1.is_empty()) {
            match columns.get_mut(index) {
                Some(Column::Control(Lane { control, points })) => {
                    let spec = control.spec();
                    let text = if spec.is_stepped() { with_unit(cell, mark, "") } else { value(index) };
                    let (value, seconds) = (spec.parse(&text?)?, time_of(spec.id)?);
                    points.push(Point { seconds, value });
                }
                Some(Column::Stretch) => stretches.push((time_of("stretch")?, read_stretch(&value(index)?)?)),
                Some(Column::Unknown(meant)) if is_value(cell, *meant) => bail!(
                    "`{cell:.40}` is under `{:.40}`, which is not a control; to have a column ignored, head it `comment`",
                    headings[index].name
                ),
                Some(Column::Unnamed) | None => bail!(
                    "`{cell:.40}` has no heading above it; with decimal commas, separate the columns by semicolons"
                ),
                _ => {}
            }
        }
        Ok(())
    })?;
    let lanes = Vec::from_iter(columns.into_iter().filter_map(|column| match column {
        Column::Control(lane) if !lane.points.is_empty() => Some(lane),
        _ => None,
    }));
    ensure!(
        !lanes.is_empty() || !stretches.is_empty(),
        "there are no values under the header on line {header_line}"
    );
    Ok(Automation { lanes, stretches })
}

fn column(name: &str, before: &[Heading]) -> Result<Column> {
    let column = match (name, Control::from_id(name)) {
        ("time", _) => Column::Time,
        ("stretch", _) => Column::Stretch,
        (_, Some(control)) if control.spec().automatable => {
            let points = Vec::new();
            Column::Control(Lane { control, points })
        }
        (_, Some(_)) => bail!("`{name}` cannot change during a file; set it with --{name}"),
        ("", _) if before.iter().any(|it| !it.name.is_empty()) => return Ok(Column::Unnamed),
        ("" | "comment" | "comments", _) => return Ok(Column::Ignored),
        _ => {
            let name = format!("{name:.40}");
            let likeness = |it: &Control| strsim::normalized_damerau_levenshtein(&name, it.id());
            let meant = Control::all().find(|it| likeness(it) >= MISSPELLING_LIKENESS);
            return Ok(Column::Unknown(meant));
        }
    };
    let is_new = before.iter().all(|other| other.name != name);
    ensure!(is_new, "there are two `{name}` columns");
    Ok(column)
}

/// A note or a choice, such as `A` or `major`, is a word except under a misspelt heading.
fn is_value(cell: &str, meant: Option<Control>) -> bool {
    let number = cell.trim_end_matches(|it: char| it.is_alphabetic() || it == '%');
    let is_switch = |word: &&str| cell.eq_ignore_ascii_case(word);
    read_number(&number.replace('−', "-").replace(',', ".")).is_some()
        || ["on", "off", "true", "false"].iter().any(is_switch)
        || meant.is_some_and(|it| it.spec().parse(cell).is_ok())
}
