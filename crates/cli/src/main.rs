//! The `sinebank` command.

mod audio;
mod bench;
mod control_flags;
mod devices;
mod kernels;
mod messages;
mod notes;
mod pending_file;
mod progress;
mod render;
mod signals;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use sinebank_engine::presets::PresetLibrary;
use std::io::{self, Write};
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  sinebank render song.wav lower.wav --pitch -5
  sinebank render voice.mp3 deep.flac --preset deep-voice
  sinebank render --help
  sinebank devices";

/// A pitch shifter that plays sound back on an oscillator bank, on the GPU or the CPU
#[derive(Parser)]
#[command(name = "sinebank", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Shift audio files
    Render(Box<render::RenderArgs>),
    /// Print a file's notes as CSV, with its key and tuning
    #[command(after_help = notes::EXAMPLES)]
    Notes(notes::NotesArgs),
    /// List the OpenCL devices
    Devices(devices::DevicesArgs),
    /// Time the oscillator bank on the CPU and on a device
    Bench(bench::BenchArgs),
    /// List the presets, or print one as a file to start your own from
    Presets {
        /// The preset to print
        name: Option<String>,
    },
    /// List the kernels, or check one and print its source
    Kernels {
        /// The kernel to print
        #[arg(value_name = "NAME|FILE[:NAME]")]
        name: Option<String>,
    },
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  sinebank completions bash > ~/.local/share/bash-completion/completions/sinebank"
    )]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    sinebank_opencl::serve_if_asked();
    sinebank_opencl::be_own_helper();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(help)
            if !help.use_stderr()
                || help.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            help.exit()
        }
        Err(mistake) => {
            messages::say(in_one_line(&mistake));
            return ExitCode::from(messages::BAD_FLAG);
        }
    };
    run(cli.command).unwrap_or_else(|error| {
        let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
        if kind == Some(io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        messages::report(&error);
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Render(args) => return render::run(&args),
        Command::Notes(args) => notes::run(&args)?,
        Command::Devices(args) => devices::run(&args)?,
        Command::Bench(args) => bench::run(&args)?,
        Command::Presets { name } => print_presets(name.as_deref())?,
        Command::Kernels { name } => kernels::print(name.as_deref())?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sinebank", &mut script);
            io::stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The cause and any tip, without the usage that follows them.
fn in_one_line(mistake: &clap::Error) -> String {
    let text = mistake.to_string();
    let causes = text
        .split("\n\n")
        .take_while(|part| !part.starts_with("Usage:") && !part.starts_with("For more"))
        .map(|part| Vec::from_iter(part.lines().map(str::trim)).join(" "));
    Vec::from_iter(causes).join("; ")
}

fn print_presets(name: Option<&str>) -> Result<()> {
    let (library, mut out) = (PresetLibrary::user(), io::stdout());
    if let Some(name) = name {
        return Ok(write!(out, "{}", library.load(name)?.to_text())?);
    }
    for entry in library.catalogue() {
        let origin = if entry.built_in { "built in" } else { "yours" };
        writeln!(out, "{:<18} {origin:<9} {}", entry.name, entry.description)?;
    }
    let folder = library.folder().display();
    Ok(writeln!(out, "\nYour own go in {folder}")?)
}
