//! `cargo xtask`: everything that takes more than one cargo command.

mod arm;
mod bundle;
mod checks;
mod cross;
mod demo;
mod fuzz;
mod install;
mod linkage;
mod linux;
mod macos;
mod package;
mod pictures;
mod project;
mod python;
mod setup;
mod windows;

use anyhow::Result;
use clap::{Args, Parser};
use project::Project;
use std::ffi::OsString;
use std::process::ExitCode;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Xtask {
    /// Build the plugins into target/bundled, and the command into target/release
    Bundle(Build),
    /// Build everything, and shift a synthesised phrase to listen to
    Demo,
    /// Build the plugins and copy them to your CLAP and VST3 folders
    Install,
    /// Remove the plugins from your CLAP and VST3 folders
    Uninstall,
    /// Make a release archive with the plugins, the app, the command and the licences
    Package(Build),
    /// Install what the tests need, and run them all
    Test,
    /// Run rustfmt, clippy, ruff and mypy
    Lint,
    /// Drive the bundle in real hosts; arguments go to pytest
    Hosts(Forwarded),
    /// Build the Python package into target/python, and test it; arguments go to pytest
    Python(Forwarded),
    /// Score the sound beside other shifters'; arguments go to scoreboard/scoreboard.py
    Scoreboard(Forwarded),
    /// Score real voices beside other shifters' results; arguments go to scoreboard/vocal_board.py
    Voices(Forwarded),
    /// Score real instruments and mixes beside other shifters; arguments go to scoreboard/music_board.py
    Music(Forwarded),
    /// Score edits of single notes; arguments go to scoreboard/edits_board.py
    Edits(Forwarded),
    /// Score `midi-out`, and a harmony that it steers; arguments go to scoreboard/steering.py
    Steering(Forwarded),
    /// Score the notes that are found in the same music; arguments go to scoreboard/notes_board.py
    Notes(Forwarded),
    /// Measure CPU time beside other shifters'; arguments go to scoreboard/speed.py
    Speed(Forwarded),
    /// Measure short clips in Python beside other packages; arguments go to scoreboard/clip_speed.py
    Clips(Forwarded),
    /// Score the time stretch beside other stretchers'; arguments go to scoreboard/stretch.py
    Stretch(Forwarded),
    /// On Linux, lint for macOS, and build, sign, check and pack its universal release
    Macos,
    /// On Linux, lint, build and pack the Windows release, and test it under Wine; arguments go to the tests
    Windows(Forwarded),
    /// On Linux, test the CPU engine and the sound with NEON under qemu; arguments go to the tests
    Arm(Forwarded),
    /// On Linux, make the manual's picture from the real editor
    Pictures,
    /// Run the soak tests at full length
    Soak,
    /// Fuzz the parser and checker of users' kernels
    Fuzz {
        #[arg(default_value_t = 300)]
        seconds: u32,
    },
}

#[derive(Args)]
struct Build {
    /// On macOS, build for both Intel and Apple silicon
    #[arg(long)]
    universal: bool,
}

#[derive(Args)]
#[command(disable_help_flag = true)]
struct Forwarded {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

fn main() -> ExitCode {
    match run(Xtask::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Xtask) -> Result<()> {
    let project = &Project::find()?;
    match task {
        Xtask::Bundle(Build { universal }) => bundle::build(project, universal),
        Xtask::Demo => demo::run(project),
        Xtask::Install => install::install(project),
        Xtask::Uninstall => install::uninstall(),
        Xtask::Package(Build { universal }) => package::make(project, universal),
        Xtask::Test => checks::test(project),
        Xtask::Lint => checks::lint(project),
        Xtask::Hosts(Forwarded { args }) => checks::hosts(project, &args),
        Xtask::Python(Forwarded { args }) => checks::python_package(project, &args),
        Xtask::Scoreboard(Forwarded { args }) => checks::measure(project, "scoreboard.py", &args),
        Xtask::Voices(Forwarded { args }) => checks::measure(project, "vocal_board.py", &args),
        Xtask::Music(Forwarded { args }) => checks::measure(project, "music_board.py", &args),
        Xtask::Edits(Forwarded { args }) => checks::measure(project, "edits_board.py", &args),
        Xtask::Steering(Forwarded { args }) => checks::steering(project, &args),
        Xtask::Notes(Forwarded { args }) => checks::measure(project, "notes_board.py", &args),
        Xtask::Speed(Forwarded { args }) => checks::measure(project, "speed.py", &args),
        Xtask::Clips(Forwarded { args }) => checks::measure(project, "clip_speed.py", &args),
        Xtask::Fuzz { seconds } => fuzz::run(project, seconds),
        Xtask::Stretch(Forwarded { args }) => checks::measure(project, "stretch.py", &args),
        Xtask::Macos => macos::run(project),
        Xtask::Windows(Forwarded { args }) => windows::run(project, &args),
        Xtask::Arm(Forwarded { args }) => arm::run(project, &args),
        Xtask::Pictures => pictures::make(project),
        Xtask::Soak => checks::soak(project),
    }
}
