//! Where things are.

use anyhow::Result;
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
}

impl Project {
    pub fn find() -> Result<Self> {
        let metadata = MetadataCommand::new().no_deps().exec()?;
        let caller_folder = env::current_dir()?;
        // The bundler looks for bundler.toml in the process's own folder.
        env::set_current_dir(&metadata.workspace_root)?;
        Ok(Self {
            shell: Shell::new()?,
            caller_folder,
            target: metadata.target_directory.into(),
        })
    }

    pub fn bundled(&self) -> PathBuf {
        self.target.join("bundled")
    }

    /// The `sinebank` command.
    pub fn binary(&self) -> PathBuf {
        self.target
            .join("release")
            .join(format!("{PACKAGE}{}", env::consts::EXE_SUFFIX))
    }
}
