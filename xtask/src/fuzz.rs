//! Fuzzes the kernel language with libFuzzer, starting from the built-in kernels.

use crate::project::Project;
use crate::setup;
use anyhow::Result;
use xshell::cmd;

pub fn run(project: &Project, seconds: u32) -> Result<()> {
    setup::system_packages(project, &["fuzz"])?;
    let shell = &project.shell;
    setup::cargo_tool(shell, &["cargo", "fuzz"], &["cargo-fuzz"])?;
    let corpus = shell.create_dir("fuzz/corpus")?;
    let limit = format!("-max_total_time={seconds}");
    // The crate has no `unsafe`, and without a sanitiser the stable compiler will do.
    cmd!(
        shell,
        "cargo fuzz run --sanitizer none --debug-assertions kernel {corpus} kernels -- {limit} -timeout=5"
    )
    .run()?;
    Ok(())
}
