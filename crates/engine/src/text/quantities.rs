//! Times and stretches as people type them, in flags and in tables.

use crate::STRETCHES;
use anyhow::{Context, Result, ensure};

/// `1.25`, `1.25x`, `125 %` or `5/4`.
pub fn read_stretch(text: &str) -> Result<f64> {
    let number = text.trim().trim_matches(['x', 'X', '×']);
    let stretch = match (number.strip_suffix('%'), number.split_once('/')) {
        (Some(percent), _) => read_number(percent).map(|percent| percent / 100.0),
        (_, Some((over, under))) => read_number(over)
            .zip(read_number(under))
            .map(|it| it.0 / it.1),
        _ => read_number(number),
    };
    within_limits(stretch.with_context(|| {
        format!("`{text:.40}` is not a stretch: expected a ratio, such as 1.25, 125% or 5/4")
    })?)
}

pub fn within_limits(stretch: f64) -> Result<f64> {
    ensure!(
        STRETCHES.contains(&stretch),
        "that is a stretch of {}, and the limit is 1/8 to 100",
        stretch as f32
    );
    Ok(stretch)
}

pub fn read_number(text: &str) -> Option<f64> {
    with_point(text, Some('.'))?.trim().parse().ok()
}

/// Turns a decimal comma into a point. `None` if a mark other than the `known` decimal one could be
/// grouping thousands, as in `1,500`.
pub fn with_point(text: &str, known: Option<char>) -> Option<String> {
    match decimal_mark(text) {
        Some((mark, true)) if Some(mark) != known => None,
        Some((mark, _)) => Some(text.replace(mark, ".")),
        None => Some(text.to_owned()),
    }
}

/// A number's only point or comma, and whether it could be grouping thousands.
pub fn decimal_mark(text: &str) -> Option<(char, bool)> {
    let (before, after) = text.split_once(['.', ','])?;
    let thousands = before.rsplit(|it: char| !it.is_ascii_digit()).next()?;
    let could_group = (1..=3).contains(&thousands.len())
        && !thousands.starts_with('0')
        && !before.contains(':')
        && after.bytes().take_while(u8::is_ascii_digit).count() == 3
        && !after.contains(['e', 'E']);
    let mark = text[before.len()..].chars().next()?;
    (!after.contains(['.', ','])).then_some((mark, could_group))
}

/// Seconds, milliseconds, or a clock's `1:02.5`.
pub fn read_time(cell: &str) -> Result<f64> {
    let number = cell.trim_end_matches(char::is_alphabetic);
    let per_second = match cell[number.len()..].to_lowercase().as_str() {
        "" | "s" | "sec" | "secs" | "seconds" => Some(1.0),
        "ms" | "milliseconds" => Some(1000.0),
        _ => None,
    };
    let mut parts = number.trim().split(':').enumerate();
    let count = parts.try_fold(0.0, |total, (index, part)| {
        let limit = if index == 0 { f64::INFINITY } else { 60.0 };
        let part: f64 = part.parse().ok()?;
        (part.is_sign_positive() && part < limit && index < 3).then_some(total * 60.0 + part)
    });
    let seconds = (count.zip(per_second)).map(|(count, per_second)| count / per_second);
    seconds.with_context(|| {
        format!("`{cell:.40}` is not a time: expected seconds from the start, such as 1.5")
    })
}
