//! `--notes`: listens through an input for the note of each row, before it is rendered.

use crate::settings::Settings;
use sinebank_engine::notes::{EditListener, NoteEdit};

/// Warnings for more rows would bury the rest of the report.
const MOST_WARNINGS: usize = 20;

/// `None` if there is nothing to listen for.
pub fn listener(settings: &Settings, rate_hz: u32, channels: usize) -> Option<EditListener> {
    let edits = Vec::from_iter(settings.edits().map(|&(_, edit)| edit));
    (!edits.is_empty()).then(|| EditListener::new(&edits, rate_hz, channels, &settings.controls))
}

/// Returns the edits that have found their notes, and warnings for the others.
pub fn sort_out(settings: &Settings, listener: EditListener) -> (Vec<NoteEdit>, Vec<String>) {
    let rows = settings
        .edits()
        .map(|&(line, _)| line)
        .zip(listener.finish());
    let (found, missed): (Vec<_>, Vec<_>) = rows.partition(|it| it.1.hearing.centre().is_some());
    let mut warnings = Vec::from_iter(missed.iter().take(MOST_WARNINGS).map(|(line, edit)| {
        format!(
            "line {line} of --notes matched no note: none sounds within a semitone of {} from {} to {} s",
            edit.note, edit.start_seconds, edit.end_seconds
        )
    }));
    if let more @ 1.. = missed.len() - warnings.len() {
        warnings.push(format!("{more} more rows of --notes matched no note"));
    }
    (found.into_iter().map(|it| it.1).collect(), warnings)
}
