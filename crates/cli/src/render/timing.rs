//! The flags that change a file's length.

use anyhow::{Context, Result};
use sinebank_engine::text::{read_number, read_stretch, read_time, with_point, within_limits};

#[derive(clap::Args, Clone, Copy)]
#[group(multiple = false)]
#[command(next_help_heading = "Time")]
pub struct Timing {
    /// The output's length over the input's, from 1/8 to 100: 1.25, 125% or 5/4
    #[arg(long, value_name = "RATIO", value_parser = read_stretch, allow_negative_numbers = true)]
    stretch: Option<f64>,
    /// Stretch from one tempo to another, as in 120:96
    #[arg(long, value_name = "FROM:TO", value_parser = read_tempo)]
    tempo: Option<Tempo>,
    /// Stretch to this length: 3.5s, 250ms or 1:02.5
    #[arg(long, value_name = "TIME", value_parser = read_duration, allow_negative_numbers = true)]
    pub duration: Option<f64>,
}

#[derive(Clone, Copy)]
struct Tempo {
    stretch: f64,
    to_bpm: f64,
}

impl Timing {
    pub fn stretch(self) -> Option<f64> {
        self.stretch.or(self.tempo.map(|tempo| tempo.stretch))
    }

    pub fn output_bpm(self) -> Option<f64> {
        self.tempo.map(|tempo| tempo.to_bpm)
    }
}

fn read_tempo(text: &str) -> Result<Tempo> {
    let tempo = |text: &str| read_number(text.to_lowercase().trim().trim_end_matches("bpm"));
    let (from_bpm, to_bpm) = text
        .split_once(':')
        .and_then(|(from, to)| tempo(from).zip(tempo(to)))
        .filter(|(from, to)| *from >= 0.0 && *to >= 0.0)
        .context("expected two tempos, such as 120:96")?;
    let stretch = within_limits(from_bpm / to_bpm)?;
    Ok(Tempo { stretch, to_bpm })
}

fn read_duration(text: &str) -> Result<f64> {
    let text = with_point(text, Some('.')).unwrap_or_default();
    let seconds = read_time(&text).ok().filter(|&seconds| seconds > 0.0);
    seconds.context("expected a length, such as 3.5s, 250ms or 1:02.5")
}
