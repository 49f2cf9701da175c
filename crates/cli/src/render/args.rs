//! The flags of `render`.

use super::timing::Timing;
use crate::audio::{Container, Depth};
use crate::control_flags::ControlFlags;
use crate::kernels::KernelFlags;
use anyhow::Result;
use clap::ArgAction;
use sinebank_engine::DeviceChoice;
use sinebank_engine::notes::load_notes;
use sinebank_engine::text::read_number;
use sinebank_render::{Options, automation, midi, read_note};
use std::path::PathBuf;
use std::thread;

const EXAMPLES: &str = "\
Examples:
  sinebank render song.wav lower.wav --pitch -5
  sinebank render voice.mp3 higher.flac --pitch 1.5x --formants 100
  sinebank render voice.wav wide.wav --preset doubler
  sinebank render break.wav slower.wav --tempo 120:96 --loop
  sinebank render guitar.wav dive.wav --automation dive.csv
  sinebank render voice.wav chords.wav --midi chords.mid --midi-mode absolute
  sinebank render voice.wav backed.wav --midi chords.mid --follow chord --voice2-degree 2
  sinebank render takes/*.wav shifted/ --pitch +2

An automation file has a time in seconds and a column for each control. Values glide between rows:
  time,pitch,mix
  0,0,100
  2.5,-12,50

Limits: 1 to 8 channels, and 8 to 384 kHz.";

#[derive(clap::Args)]
#[command(override_usage = "sinebank render <IN>... <OUT> [OPTIONS]", after_help = EXAMPLES)]
#[command(args_override_self = true, disable_help_flag = true)]
pub struct RenderArgs {
    /// IN is WAV, AIFF, CAF, FLAC, MP3, M4A, Vorbis or Opus; OUT is a .wav or .flac file, or a folder; - is a pipe
    #[arg(value_name = "FILES", required = true)]
    pub paths: Vec<PathBuf>,
    /// Start from a preset, which other flags override; `sinebank presets` lists them
    #[arg(long, value_name = "NAME|FILE")]
    pub preset: Option<PathBuf>,
    /// A CSV file that moves controls over time
    #[arg(long, value_name = "FILE")]
    pub automation: Option<PathBuf>,
    /// A Standard MIDI File that plays the voices, or whose chords --follow goes by; with neither set, --midi-mode is relative
    #[arg(long, value_name = "FILE")]
    pub midi: Option<PathBuf>,
    /// A CSV file that moves, mutes or reshapes single notes; `sinebank notes` prints one to start from
    #[arg(long, value_name = "FILE")]
    pub notes: Option<PathBuf>,
    /// Tune to a Scala file in place of --scale, or to just, meantone, 19-equal, 24-equal or maqam-rast
    #[arg(long, value_name = "NAME|FILE")]
    scl: Option<PathBuf>,
    /// A Scala keyboard map, which says where the tuning starts and which keys play it
    #[arg(long, value_name = "FILE")]
    kbm: Option<PathBuf>,
    /// Replace an existing output even if Sinebank did not write it
    #[arg(long)]
    pub overwrite: bool,
    /// Make a mono input stereo, as a pan does, so that a swarm can spread
    #[arg(long, overrides_with = "mono")]
    pub stereo: bool,
    /// Keep a mono input mono, even if it is panned
    #[arg(long)]
    pub mono: bool,
    /// Treat the input as circular, so that the output loops without a seam
    #[arg(long = "loop", conflicts_with = "tail")]
    pub looped: bool,
    /// Also write 60 s of a sound that never dies away, such as a freeze
    #[arg(long, overrides_with = "no_tail")]
    pub tail: bool,
    /// End where the input does, and cut off any echoes
    #[arg(long)]
    pub no_tail: bool,
    /// Set the output's peak [-1 if no level is given]
    #[arg(long, value_name = "dBFS", value_parser = read_peak_dbfs, allow_negative_numbers = true)]
    #[arg(num_args = 0..=1, default_missing_value = "-1")]
    pub normalize: Option<f32>,
    /// Find each file's pitch and move it onto this note; C4 is middle C
    #[arg(long, value_name = "NOTE", value_parser = read_note)]
    pub to_note: Option<f32>,
    /// The output's bit depth [default: the input's]
    #[arg(long, value_name = "DEPTH", ignore_case = true)]
    pub bits: Option<Depth>,
    /// The kind of file written to a folder or to - [default: flac for FLAC inputs, else wav]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub format: Option<Container>,
    /// auto, cpu, opencl, or an index or part of a name from `sinebank devices` [default: auto]
    #[arg(long)]
    pub device: Option<DeviceChoice>,
    /// How many cores to use: one for each file, and spare ones for the analysis and a swarm [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    /// Print help
    #[arg(short, long, action = ArgAction::HelpShort)]
    help: Option<bool>,
    #[command(flatten)]
    pub timing: Timing,
    #[command(flatten)]
    pub controls: ControlFlags,
    #[command(flatten)]
    pub kernel: KernelFlags,
}

impl RenderArgs {
    pub fn options(&self) -> Result<Options> {
        let automation = self.automation.as_deref().map(automation::load);
        Ok(Options {
            preset: self.preset.clone(),
            controls: self.controls.values.clone(),
            knobs: self.controls.knobs.clone(),
            automation: automation.transpose()?.unwrap_or_default(),
            midi: self.midi.as_deref().map(midi::load).transpose()?,
            notes: self.notes.as_deref().map(load_notes).transpose()?,
            kernel: self.kernel.kernel.clone(),
            scl: self.scl.clone(),
            kbm: self.kbm.clone(),
            bpm: self.kernel.bpm,
            stretch: self.timing.stretch,
            tempo: self.timing.tempo,
            duration_seconds: self.timing.duration,
            to_note: self.to_note,
            looped: self.looped,
            tail: self.tail,
            no_tail: self.no_tail,
            stereo: self.stereo,
            mono: self.mono,
            device: self.device.clone(),
        })
    }

    pub fn jobs(&self) -> usize {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        self.jobs.map_or_else(cores, usize::from)
    }
}

fn read_peak_dbfs(text: &str) -> Result<f32, &'static str> {
    let text = text.to_lowercase().replace('−', "-");
    let peak = read_number(text.trim_end_matches("fs").trim_end_matches("db"));
    let peak = peak.filter(|peak| (-60.0..=0.0).contains(peak));
    Ok(peak.ok_or("expected a peak from -60 to 0 dBFS")? as f32)
}
