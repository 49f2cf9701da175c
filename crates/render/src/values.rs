//! The options that are not controls, as people type them.

use anyhow::{Context, Result, anyhow};
use sinebank_engine::controls::Control;
use sinebank_engine::text::{read_number, read_time, with_point, within_limits};
use std::ops::RangeInclusive;

const TEMPOS_BPM: RangeInclusive<f64> = 1.0..=1000.0;

/// A stretch from one tempo to another.
#[derive(Clone, Copy)]
pub struct Tempo {
    pub stretch: f64,
    pub to_bpm: f64,
}

pub fn read_tempo(text: &str) -> Result<Tempo> {
    let tempo = |text: &str| read_number(text.to_lowercase().trim().trim_end_matches("bpm"));
    let (from_bpm, to_bpm) = text
        .split_once(':')
        .and_then(|(from, to)| tempo(from).zip(tempo(to)))
        .filter(|(from, to)| *from >= 0.0 && *to >= 0.0)
        .context("expected two tempos, such as 120:96")?;
    let stretch = within_limits(from_bpm / to_bpm)?;
    Ok(Tempo { stretch, to_bpm })
}

pub fn read_duration(text: &str) -> Result<f64> {
    let text = with_point(text, Some('.')).unwrap_or_default();
    let seconds = read_time(&text).ok().filter(|&seconds| seconds > 0.0);
    seconds.context("expected a length, such as 3.5s, 250ms or 1:02.5")
}

pub fn read_bpm(text: &str) -> Result<f64> {
    (read_number(text).filter(|tempo| TEMPOS_BPM.contains(tempo)))
        .with_context(|| format!("expected {} to {}", TEMPOS_BPM.start(), TEMPOS_BPM.end()))
}

pub fn read_note(text: &str) -> Result<f32> {
    let note = Control::ROOT.spec().parse(text);
    note.map_err(|error| anyhow!("expected {}", error.expected))
}
