//! The Python package, laid out as a wheel would install it.
//!
//! maturin builds one crate alone, which gives some dependencies other features and so builds the
//! engine again. Here it is built along with the bundle's crates, and uses their engine.

use crate::checks::HOSTS;
use crate::install::copy_tree;
use crate::project::Project;
use crate::setup;
use anyhow::Result;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use xshell::cmd;

const SOURCE: &str = "crates/python/python/sinebank";

/// For `PYTHONPATH`.
pub fn folder(project: &Project) -> PathBuf {
    project.target.join("python")
}

pub fn build(project: &Project) -> Result<()> {
    let (shell, package) = (&project.shell, folder(project).join("sinebank"));
    let crates = ["sinebank", "sinebank-cli", "sinebank-python"].map(|it| format!("-p={it}"));
    cmd!(shell, "cargo build --release --lib {crates...}")
        .env("PYO3_BUILD_EXTENSION_MODULE", "1")
        .env("PYO3_NO_PYTHON", "1")
        .run()?;
    shell.remove_path(&package)?;
    copy_tree(SOURCE.as_ref(), &package)?;
    let built = (project.target).join(format!("release/{DLL_PREFIX}_native{DLL_SUFFIX}"));
    let module = package.join("_native");
    let extension = if cfg!(windows) { "pyd" } else { "so" };
    Ok(shell.copy_file(built, module.with_extension(extension))?)
}

/// Compares it with `command`, among much else.
pub fn test(project: &Project, command: &Path, args: &[OsString]) -> Result<()> {
    let (shell, python) = (&project.shell, setup::python(project, HOSTS)?);
    let pytest = cmd!(shell, "{python} -m pytest -p no:cacheprovider tests/python");
    let pytest = pytest.args(args).env("SINEBANK", command);
    Ok(pytest.env("PYTHONPATH", folder(project)).run()?)
}
