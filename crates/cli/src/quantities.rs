//! Times and stretches as people type them, in flags and in automation.

use anyhow::{Context, Result, ensure};
use sinebank_engine::STRETCHES;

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
    with_point(text)?.trim().parse().ok()
}

/// Takes a comma for a decimal point, except where it could be grouping thousands.
pub fn with_point(text: &str) -> Option<String> {
    let is_ambiguous = |(before, after): (&str, &str)| {
        before != "0" && after.bytes().take_while(u8::is_ascii_digit).count() == 3
    };
    (!text.split_once(',').is_some_and(is_ambiguous)).then(|| text.replace(',', "."))
}

/// Seconds, milliseconds, or a clock's `1:02.5`.
pub fn read_time(cell: &str) -> Result<f64> {
    let number = cell.trim_end_matches(char::is_alphabetic);
    let per_second = match cell[number.len()..].to_lowercase().as_str() {
        "" | "s" | "sec" | "secs" | "seconds" => Some(1.0),
        "ms" | "milliseconds" => Some(1000.0),
        _ => None,
    };
    let parts = number
        .trim()
        .split(':')
        .enumerate()
        .try_fold(0.0, |total, (index, part)| {
            let limit = if index == 0 { f64::INFINITY } else { 60.0 };
            let part = part
                .parse::<f64>()
                .ok()
                .filter(|part| part.is_sign_positive() && *part < limit && index < 3)?;
            Some(total * 60.0 + part)
        });
    let seconds = parts
        .zip(per_second)
        .map(|(count, per_second)| count / per_second);
    seconds.with_context(|| {
        format!("`{cell:.40}` is not a time: expected seconds from the start, such as 1.5")
    })
}
