//! The manual's picture of the editor. The test that fails when it is stale also writes it.

use crate::checks::{CARGO_TEST, with_bundle};
use crate::project::Project;
use crate::setup;
use anyhow::Result;

pub fn make(project: &Project) -> Result<()> {
    setup::system_packages(project, &["tests"])?;
    with_bundle(project, || {
        let cargo = project.shell.cmd("cargo").args(CARGO_TEST);
        let test = cargo.args(["--lib", "editor::tests::manual"]);
        Ok(test.env("SINEBANK_WRITE_PICTURES", "1").run()?)
    })
}
