//! Plays a WAV file through the bundled CLAP plugin, paced as a sound card would, and reports how
//! the device and the audio thread kept up.
//!
//! ```text
//! cargo xtask bundle
//! cargo run --release --example paced_host -- song.wav --block 128 --set pitch=7
//! ```

mod playback;
mod report;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use playback::{Audio, Playback};
use serde_json::Value;
use sinebank_engine::controls::Control;
use sinebank_engine::kernels::KernelLibrary;
use sinebank_test_support::host::{self, Event, Layout, Note, Plugin, Setup, status_log};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

#[derive(Parser)]
#[command(about = "Plays a WAV file through the bundled CLAP plugin in real time")]
struct Args {
    /// Mono or stereo; it is looped
    wav: PathBuf,
    /// auto, cpu, opencl, an index, or part of a name
    #[arg(long, default_value = "auto")]
    device: String,
    /// Samples in a block
    #[arg(long, default_value_t = 128, value_parser = clap::value_parser!(u32).range(1..))]
    block: u32,
    /// Blocks sent back to back before each pause, as REAPER's anticipative processing does
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    burst: u32,
    /// Instances, played one after another for each block
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    instances: u32,
    /// Give each instance an audio thread of its own
    #[arg(long)]
    threads: bool,
    /// How long to play; the file's length if left out
    #[arg(long)]
    seconds: Option<f64>,
    /// A control, such as pitch=7; may be repeated
    #[arg(long, value_name = "ID=VALUE")]
    set: Vec<String>,
    /// MIDI keys to hold, such as 60,64,67; also set midi-mode
    #[arg(long, value_delimiter = ',', value_parser = clap::value_parser!(i16).range(0..128))]
    notes: Vec<i16>,
    /// A kernel, by name
    #[arg(long)]
    kernel: Option<String>,
    /// Compare only this much with `cpu`, which is slow for a large swarm
    #[arg(long)]
    compare_seconds: Option<f64>,
    /// Also play one voice at +7 on `cpu`, on an audio thread of its own, to compare the times with
    #[arg(long)]
    baseline: bool,
    /// Begin at once, while the device is still starting
    #[arg(long)]
    cold: bool,
    /// Print the report as one line of JSON
    #[arg(long)]
    json: bool,
}

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    if std::env::var_os("SINEBANK_LOG").is_none() {
        return run_again_with_log();
    }
    // The counts are this run's alone.
    std::fs::write(std::env::var_os("SINEBANK_LOG").unwrap_or_default(), "")?;
    let (input, sample_rate_hz) =
        read_wav(&args.wav).with_context(|| format!("cannot read {}", args.wav.display()))?;
    let setup = Setup {
        sample_rate_hz,
        max_block_samples: args.block as usize,
        layout: if input.len() == 1 {
            Layout::Mono
        } else {
            Layout::Stereo
        },
    };
    let length = args.seconds.map_or(input[0].len(), |seconds| {
        (seconds * sample_rate_hz) as usize
    });
    ensure!(length > 0, "there is nothing to play");

    let compared =
        (args.compare_seconds).map_or(length, |seconds| (seconds * sample_rate_hz) as usize);
    let _loaded = host::load_bundle();
    let mut reference = start(&args, "cpu", setup)?;
    reference.player().queue(0, Event::Set(Control::SHED, 0.0));
    let expected = playback::render(&mut reference, &input, compared.min(length), setup);
    drop(reference);

    let mut baseline = args.baseline.then(|| start_baseline(setup)).transpose()?;
    let start_one = |_| start(&args, &args.device, setup);
    let mut plugins = (0..args.instances)
        .map(start_one)
        .collect::<Result<Vec<_>>>()?;
    if !args.cold {
        status_log::when_started(plugins.len() + baseline.iter().count());
    }
    let playback = Playback {
        input: &input,
        expected: &expected,
        length,
        latency_samples: plugins[0].latency_samples(),
        setup,
        burst: args.burst as usize,
    };
    let (measured, baseline_measured) = playback.run(&mut plugins, args.threads, baseline.as_mut());
    // Each activation has a number of its own in the log, and an instance can have had several.
    drop(baseline);
    let is_playing = |status: &Value| status["last"] != true;
    let playing = Vec::from_iter(status_log::latest().into_iter().filter(is_playing));
    drop(plugins);
    let mut statuses = status_log::latest();
    statuses.retain(|last| (playing.iter()).any(|status| status["instance"] == last["instance"]));
    ensure!(
        statuses.len() == args.instances as usize,
        "the log has {} instances",
        statuses.len()
    );

    let report = report::PlaybackReport::new(&playback, measured, baseline_measured, &statuses);
    if args.json {
        println!("{}", serde_json::to_string(&report)?);
    } else {
        print!("{report}");
    }
    let is_right = report.shed_frames > 0 || report.error_db < allowed_error_db(&args);
    Ok(u8::from(!is_right).into())
}

/// How far the engines may differ, if nothing was shed.
fn allowed_error_db(args: &Args) -> f64 {
    let is_swarm =
        |setting: &String| setting.starts_with("swarm=") || setting.starts_with("drift=");
    match (&args.kernel, args.set.iter().any(is_swarm)) {
        (Some(_), _) => -40.0,
        (None, true) => -70.0,
        (None, false) => -90.0,
    }
}

/// The plugin takes the name of its status log from the environment.
fn run_again_with_log() -> Result<ExitCode> {
    let log = tempfile::NamedTempFile::new()?;
    let status = Command::new(std::env::current_exe()?)
        .args(std::env::args_os().skip(1))
        .env("SINEBANK_LOG", log.path())
        .status()?;
    Ok(u8::from(!status.success()).into())
}

fn start(args: &Args, device: &str, setup: Setup) -> Result<Plugin> {
    let mut plugin = Plugin::load();
    for setting in &args.set {
        plugin.apply(setting)?;
    }
    if let Some(name) = &args.kernel {
        let mut state = plugin.save_json();
        let kernel = KernelLibrary::user().load(name)?.saved();
        state["fields"]["kernel"] = serde_json::to_string(&kernel)?.into();
        ensure!(plugin.restore_json(state), "the plugin refused the kernel");
    }
    plugin.choose_device(device);
    plugin.activate(setup);
    for &key in &args.notes {
        plugin.player().queue(0, Event::NoteOn(Note::key(key)));
    }
    Ok(plugin)
}

fn start_baseline(setup: Setup) -> Result<Plugin> {
    let mut plugin = Plugin::load();
    plugin.apply("pitch=7")?;
    plugin.choose_device("cpu");
    plugin.activate(setup);
    Ok(plugin)
}

fn read_wav(path: &Path) -> Result<(Audio, f64)> {
    let mut reader = hound::WavReader::open(path)?;
    let spec = reader.spec();
    let channels = usize::from(spec.channels);
    ensure!(channels <= 2, "it has {channels} channels, not 1 or 2");
    ensure!(reader.duration() > 0, "it is empty");
    let full_scale = 2f32.powi(i32::from(spec.bits_per_sample) - 1);
    let samples: Vec<f32> = match spec.sample_format {
        hound::SampleFormat::Float => reader.samples().collect::<Result<_, _>>()?,
        hound::SampleFormat::Int => reader
            .samples::<i32>()
            .map(|sample| sample.map(|sample| sample as f32 / full_scale))
            .collect::<Result<_, _>>()?,
    };
    let channel = |first| {
        samples
            .iter()
            .skip(first)
            .step_by(channels)
            .copied()
            .collect()
    };
    Ok((
        (0..channels).map(channel).collect(),
        spec.sample_rate.into(),
    ))
}
