//! Tests, linters and measurements.

use crate::project::Project;
use crate::{bundle, python, setup};
use anyhow::{Result, ensure};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::Command;
use xshell::{Cmd, cmd};

pub const HOSTS: &str = "tests/hosts";
/// Built with the app, the plugin would get nice-plug's `standalone` feature and its audio libraries.
const WITHOUT_APP: &str = "--exclude=sinebank-standalone";
/// Every task builds the tests with these, so that none builds a crate again.
pub const CARGO_TEST: [&str; 8] = [
    "test",
    "--release",
    "--workspace",
    "--exclude=xtask",
    "--exclude=sinebank-python",
    WITHOUT_APP,
    "--features=sinebank/test-panic",
    "--config=.cargo/tests.toml",
];

pub const CLIPPY: [&str; 6] = [
    "--workspace",
    "--all-targets",
    "--keep-going",
    "--",
    "--deny",
    "warnings",
];

pub fn test(project: &Project) -> Result<()> {
    install_while_building(project)?;
    python::build(project)?;
    with_bundle(project, || {
        build_panicking_library(project)?;
        let build = [&CARGO_TEST[..], &["--no-run"]].concat();
        let hosts = while_building(project, &build, || {
            let package = python::test(project, &kept_command(project), &[]);
            pytest(project, &[]).and(package)
        });
        let cargo = on_a_screen(project, "cargo").args(CARGO_TEST);
        let product = cargo.arg("--no-fail-fast").run();
        let app = test_app(project);
        cmd!(project.shell, "cargo test --package xtask").run()?;
        product?;
        app.and(hosts)
    })
}

/// With all the other packages, so that only nice-plug and the plugin are built again.
fn test_app(project: &Project) -> Result<()> {
    let with_app = CARGO_TEST.into_iter().filter(|&it| it != WITHOUT_APP);
    let cargo = on_a_screen(project, "cargo").args(with_app);
    Ok(cargo.args(["--bin=sinebank-app", "--test=app"]).run()?)
}

pub fn hosts(project: &Project, args: &[OsString]) -> Result<()> {
    install_while_building(project)?;
    with_bundle(project, || {
        build_panicking_library(project)?;
        pytest(project, args)
    })
}

pub fn python_package(project: &Project, args: &[OsString]) -> Result<()> {
    install_while_building(project)?;
    python::build(project)?;
    python::test(project, &project.binary(), args)
}

pub fn soak(project: &Project) -> Result<()> {
    setup::system_packages(project, &["tests"])?;
    with_bundle(project, || {
        let cargo = on_a_screen(project, "cargo").args(CARGO_TEST);
        let soaks = cargo.args(["--tests", "soak", "--", "--nocapture", "--test-threads=1"]);
        Ok(soaks.env("SINEBANK_SOAK", "long").run()?)
    })
}

/// Installs what the tests and the hosts need, and meanwhile builds the release.
fn install_while_building(project: &Project) -> Result<()> {
    setup::system_packages(project, &["xtask"])?;
    let packages = || setup::system_packages(project, &["tests", HOSTS]);
    // At a terminal, sudo's question would be lost in cargo's output.
    if io::stdin().is_terminal() {
        packages()?;
    }
    while_building(project, &["build", "--release"], || {
        packages()?;
        setup::python(project, HOSTS).map(drop)
    })
}

/// One test of the hosts needs it. Cargo builds it for any of the root package's tests.
fn build_panicking_library(project: &Project) -> Result<()> {
    let cargo = project.shell.cmd("cargo").args(CARGO_TEST);
    Ok(cargo.args(["--no-run", "--test=plugin"]).run()?)
}

/// Builds the bundle, which the tests load as it is shipped.
pub fn with_bundle(project: &Project, run_tests: impl FnOnce() -> Result<()>) -> Result<()> {
    bundle::build(project, false)?;
    // Cargo puts the tests' build of the command in the place of the one that users run.
    let (command, kept) = (project.binary(), kept_command(project));
    fs::rename(&command, &kept)?;
    let outcome = run_tests();
    fs::rename(kept, command)?;
    outcome
}

fn kept_command(project: &Project) -> PathBuf {
    project.binary().with_extension("kept")
}

/// Has cargo use the cores that `work` leaves idle.
fn while_building(
    project: &Project,
    cargo_args: &[&str],
    work: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let cargo = match cfg!(unix) {
        true => cmd!(project.shell, "nice -n 10 cargo {cargo_args...}"),
        false => cmd!(project.shell, "cargo {cargo_args...}"),
    };
    let mut build = Command::from(cargo).spawn()?;
    let outcome = work();
    ensure!(build.wait()?.success(), "the build failed");
    outcome
}

pub fn measure(project: &Project, script: &str, args: &[OsString]) -> Result<()> {
    setup::system_packages(project, &["xtask", "scoreboard"])?;
    let python = setup::python(project, "scoreboard")?;
    bundle::build(project, false)?;
    python::build(project)?;
    let shell = &project.shell;
    let script = shell.current_dir().join("scoreboard").join(script);
    let _folder = shell.push_dir(&project.caller_folder);
    Ok(cmd!(shell, "{python} {script} {args...}")
        .env("SINEBANK", project.binary())
        .env("PYTHONPATH", python::folder(project))
        .run()?)
}

pub fn steering(project: &Project, args: &[OsString]) -> Result<()> {
    let shell = &project.shell;
    cmd!(
        shell,
        "cargo build --release -p sinebank-engine --example midi_out"
    )
    .run()?;
    measure(project, "steering.py", args)
}

pub fn lint(project: &Project) -> Result<()> {
    setup::system_packages(project, &["xtask"])?;
    let (shell, python) = (&project.shell, setup::python(project, ".ci")?);
    let linters = [
        cmd!(shell, "cargo fmt --all --check"),
        cmd!(shell, "{python} -m ruff check"),
        cmd!(shell, "{python} -m ruff format --check"),
        cmd!(shell, "{python} -m mypy"),
        cmd!(shell, "cargo clippy {CLIPPY...}"),
    ];
    // Each runs even after a failure, so that one run shows everything.
    let outcomes = linters.map(|linter| linter.run());
    Ok(outcomes.into_iter().collect::<Result<(), _>>()?)
}

fn pytest(project: &Project, args: &[OsString]) -> Result<()> {
    let python = setup::python(project, HOSTS)?;
    let pytest =
        on_a_screen(project, python).args(["-m", "pytest", "-p", "no:cacheprovider", HOSTS]);
    let pytest = pytest.args(args).env("SINEBANK_TARGET", &project.target);
    Ok(pytest.run()?)
}

/// On Linux a virtual one, even on a desktop, since tests move the pointer.
pub fn on_a_screen(project: &Project, program: impl AsRef<OsStr>) -> Cmd<'_> {
    let program = program.as_ref();
    let options = [
        "--auto-servernum",
        "--server-args",
        "-screen 0 2560x1600x24",
    ];
    match cfg!(target_os = "linux") {
        true => cmd!(project.shell, "xvfb-run {options...} {program}"),
        false => project.shell.cmd(program),
    }
}
