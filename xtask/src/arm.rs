//! Tests the CPU engine and the sound with NEON, under qemu.

use crate::cross::Cross;
use crate::project::Project;
use crate::setup;
use anyhow::Result;
use std::ffi::OsString;

pub fn run(project: &Project, test_args: &[OsString]) -> Result<()> {
    let cross = Cross::new(project, "aarch64-unknown-linux-gnu")?;
    setup::system_packages(project, &["xtask", "xtask/arm", "tests"])?;
    let test = |targets: &[&str]| {
        let runner = "qemu-aarch64 -L /usr/aarch64-linux-gnu";
        (cross.cargo("test").arg("--no-default-features"))
            .args(["--package=sinebank", "--package=sinebank-engine"])
            .args(targets)
            .args(test_args)
            .env(cross.variable("LINKER"), "aarch64-linux-gnu-gcc")
            .env(cross.variable("RUNNER"), runner)
            // No OpenCL driver runs there.
            .env("SINEBANK_TEST_CPU_ONLY", "1")
            .run()
    };
    let accuracy = test(&["--test=device", "--", "accuracy::", "--skip=plain_method"]);
    test(&["--test=sound", "--"])?;
    Ok(accuracy?)
}
