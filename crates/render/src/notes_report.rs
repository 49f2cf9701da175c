//! A transcription as `sinebank notes --json` prints it, and as Python returns it.

use serde::Serialize;
use sinebank_engine::Key;
use sinebank_engine::controls::Control;
use sinebank_engine::notes::{HeardNote, Transcription};

#[derive(Serialize)]
pub struct NotesReport {
    pub key: Option<String>,
    pub scale: Option<&'static str>,
    pub tuning: f64,
    notes: Vec<ReportedNote>,
}

#[derive(Serialize)]
struct ReportedNote {
    start: f64,
    end: f64,
    note: f64,
    level: f64,
}

impl NotesReport {
    pub fn new(found: &Transcription) -> Self {
        let rounded = |value: f64, scale: f64| (value * scale).round() / scale;
        let note = |it: &HeardNote| ReportedNote {
            start: rounded(it.start_seconds, 1e4),
            end: rounded(it.end_seconds, 1e4),
            note: rounded(it.pitch.into(), 100.0),
            level: rounded(it.level_db.into(), 10.0),
        };
        Self {
            key: (found.key).map(|key| Control::KEY.spec().format(key.tonic.into())),
            scale: found.key.map(Key::scale),
            tuning: rounded(found.tuning.a4_hz.into(), 10.0),
            notes: found.notes.iter().map(note).collect(),
        }
    }
}
