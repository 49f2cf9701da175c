//! The flags that change a file's length.

use sinebank_engine::text::read_stretch;
use sinebank_render::{Tempo, read_duration, read_tempo};

#[derive(clap::Args, Clone, Copy)]
#[group(multiple = false)]
#[command(next_help_heading = "Time")]
pub struct Timing {
    /// The output's length over the input's, from 1/8 to 100: 1.25, 125% or 5/4
    #[arg(long, value_name = "RATIO", value_parser = read_stretch, allow_negative_numbers = true)]
    pub stretch: Option<f64>,
    /// Stretch from one tempo to another, as in 120:96
    #[arg(long, value_name = "FROM:TO", value_parser = read_tempo)]
    pub tempo: Option<Tempo>,
    /// Stretch to this length: 3.5s, 250ms or 1:02.5
    #[arg(long, value_name = "TIME", value_parser = read_duration, allow_negative_numbers = true)]
    pub duration: Option<f64>,
}
