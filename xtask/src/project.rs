//! Where things are.

use anyhow::{Context, Result};
use cargo_metadata::MetadataCommand;
use std::env;
use std::path::PathBuf;
use xshell::Shell;

pub const PACKAGE: &str = "sinebank";

pub struct Project {
    /// Runs commands in the project's root.
    pub shell: Shell,
    /// Where the task was started, which its arguments are relative to.
    pub caller_folder: PathBuf,
    pub target: PathBuf,
    pub version: String,
}

impl Project {
    pub fn find() -> Result<Self> {
        let metadata = MetadataCommand::new().no_deps().exec()?;
        let caller_folder = env::current_dir()?;
        // The bundler looks for bundler.toml in the process's own folder.
        env::set_current_dir(&metadata.workspace_root)?;
        let product = metadata.root_package();
        Ok(Self {
            version: product.context("no root package")?.version.to_string(),
            shell: Shell::new()?,
            caller_folder,
            target: metadata.target_directory.into(),
        })
    }

    pub fn bundled(&self) -> PathBuf {
        self.target.join("bundled")
    }

    /// Cargo's `target` folder for other systems.
    pub fn cross(&self) -> PathBuf {
        self.target.join("cross")
    }

    /// The `sinebank` command.
    pub fn binary(&self) -> PathBuf {
        let name = format!("{PACKAGE}{}", env::consts::EXE_SUFFIX);
        self.target.join("release").join(name)
    }
}
