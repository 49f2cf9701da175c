//! Builds on Linux for another target, in a folder of its own.

use crate::bundle;
use crate::checks::CLIPPY;
use crate::package::Release;
use crate::project::Project;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use xshell::{Cmd, cmd};

pub struct Cross<'a> {
    project: &'a Project,
    triple: String,
    folder: PathBuf,
}

impl<'a> Cross<'a> {
    /// Adds the target's standard library if the toolchain lacks it.
    pub fn new(project: &'a Project, triple: &str) -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "this task needs Linux");
        let shell = &project.shell;
        let library = cmd!(shell, "rustc --print target-libdir --target {triple}").read()?;
        if !Path::new(&library).exists() {
            cmd!(shell, "rustup target add {triple}").run()?;
        }
        Ok(Self {
            project,
            triple: triple.to_owned(),
            folder: project.cross(),
        })
    }

    pub fn cargo(&self, verb: &str) -> Cmd<'a> {
        let triple = &self.triple;
        let cargo = cmd!(self.project.shell, "cargo {verb} --target {triple}");
        self.configure(cargo)
    }

    /// Runs clippy on everything, tests included.
    pub fn lint(&self) -> Result<()> {
        Ok(self.cargo("clippy").args(CLIPPY).run()?)
    }

    /// For a cargo command that names the target itself.
    pub fn configure<'b>(&self, cargo: Cmd<'b>) -> Cmd<'b> {
        cargo.arg("--release").env("CARGO_TARGET_DIR", &self.folder)
    }

    /// The environment variable for one of cargo's settings for this target.
    pub fn variable(&self, setting: &str) -> String {
        let triple = self.triple.to_uppercase().replace('-', "_");
        format!("CARGO_TARGET_{triple}_{setting}")
    }

    /// Bundles what was built, beside its `release` folder, where the tests look.
    pub fn bundle(&self, system: &'static str) -> Result<Release> {
        let (shell, home) = (&self.project.shell, self.folder.join(&self.triple));
        let target = format!("--target={}", self.triple);
        bundle::assemble(shell, &self.folder, &[target])?;
        let bundled = home.join("bundled");
        shell.remove_path(&bundled)?;
        std::fs::rename(self.folder.join("bundled"), &bundled)?;
        let programs = home.join("release");
        bundle::add_helper(shell, &programs, &bundled, system)?;
        Ok(Release {
            system,
            processor: self.triple.split('-').take(1).collect(),
            triple: self.triple.clone(),
            bundled,
            programs,
        })
    }
}
