//! Delays as note values, which are their lengths at the tempo that `sync` scales from.

use super::text::read_number;
use sinebank_dsp::expansion::REFERENCE_BPM;
use std::sync::LazyLock;

const BEAT_MS: f64 = 60_000.0 / REFERENCE_BPM as f64;
/// Milliseconds are shown to a tenth, and may be typed so.
const NEAR_MS: f32 = 0.06;

/// Those that the editor steps through, rising, in milliseconds and by name.
pub(super) static NOTE_VALUES: LazyLock<Vec<(f32, String)>> = LazyLock::new(|| {
    let names = [32, 16, 8, 4, 2, 1].map(|part| ["t", "", "."].map(|it| format!("1/{part}{it}")));
    let names = names.into_iter().flatten().filter(|name| name != "1/1.");
    let mut values = Vec::from_iter(names.filter_map(|name| Some((read_note_value(&name)?, name))));
    values.push((0.0, "0".to_owned()));
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    values
});

/// Milliseconds, from `1/4`, `3/16`, `1/8.`, `1/8t` or `1.5 beats` in lower case.
pub(super) fn read_note_value(text: &str) -> Option<f32> {
    if let Some(beats) = text.trim_end_matches('s').strip_suffix("beat") {
        return Some((read_number(beats.trim()).next()? * BEAT_MS) as f32);
    }
    let (count, rest) = text.split_once('/')?;
    let kind = rest.trim_start_matches(|it: char| it.is_ascii_digit() || it == ' ');
    let part: u8 = rest[..rest.len() - kind.len()].trim().parse().ok()?;
    let factor = match kind {
        "" => 1.0,
        "." | "d" | "dot" | "dotted" => 1.5,
        "t" | "trip" | "triplet" => 2.0 / 3.0,
        _ => return None,
    };
    let wholes = f64::from(count.trim().parse::<u8>().ok()?) / f64::from(part);
    (part > 0).then_some((4.0 * BEAT_MS * wholes * factor) as f32)
}

/// In beats if it has no name, since its milliseconds are true at only one tempo.
pub(super) fn format_note_value(ms: f32) -> String {
    match NOTE_VALUES
        .iter()
        .find(|(own, _)| (own - ms).abs() < NEAR_MS)
    {
        Some((_, name)) => name.clone(),
        None => format!("{} beat", (1e3 * f64::from(ms) / BEAT_MS).round() / 1e3),
    }
}
