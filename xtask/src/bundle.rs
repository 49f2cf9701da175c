//! Builds the CLAP and VST3 bundles.

use crate::project::{PACKAGE, Project};
use crate::setup;
use anyhow::{Result, ensure};
use xshell::cmd;

pub const CLAP: &str = "Sinebank.clap";
pub const VST3: &str = "Sinebank.vst3";
pub const MAC_TARGETS: [&str; 2] = ["x86_64-apple-darwin", "aarch64-apple-darwin"];

pub fn build(project: &Project, universal: bool) -> Result<()> {
    ensure!(
        !universal || cfg!(target_os = "macos"),
        "--universal needs macOS"
    );
    let targets = MAC_TARGETS
        .iter()
        .filter(|_| universal)
        .map(|target| format!("--target={target}"));
    setup::system_packages(project, &["xtask"])?;
    cmd!(
        project.shell,
        "cargo build --release --package {PACKAGE} {targets...}"
    )
    .run()?;
    nice_plug_xtask::bundle(
        &project.target,
        PACKAGE,
        &["--release".to_owned()],
        universal,
    )?;
    // The bundler takes the command for a standalone version of the plugin.
    for standalone in ["Sinebank", "Sinebank.exe", "Sinebank.app"] {
        project
            .shell
            .remove_path(project.bundled().join(standalone))?;
    }
    Ok(())
}
