//! Builds the CLAP and VST3 bundles, each with the helper beside its library.

use crate::project::{PACKAGE, Project};
use crate::{macos, setup};
use anyhow::{Result, ensure};
use std::env::consts::OS;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

pub const CLAP: &str = "Sinebank.clap";
pub const VST3: &str = "Sinebank.vst3";
/// The program that makes the plugins' calls to OpenCL. The command and the app are their own.
pub const HELPER: &str = "sinebank-driver";
pub const APP: &str = "sinebank-app";
/// With the other packages' features, so that few dependencies are built twice.
pub const APP_BUILD: &[&str] = &[
    "--package=sinebank",
    "--package=sinebank-cli",
    "--package=sinebank-standalone",
    "--bin=sinebank-app",
];
/// Cargo's arguments for the app, and then for all else. In one build, the plugin would get the
/// app's audio libraries.
pub const RELEASE_BUILDS: [&[&str]; 2] = [APP_BUILD, &[]];

pub fn build(project: &Project, universal: bool) -> Result<()> {
    let files = [macos::LIBRARY, HELPER, PACKAGE];
    let built = compile(project, universal, &[], &files)?;
    if OS == "macos" {
        return macos::bundles::make_plugins(project, &built, &project.bundled());
    }
    assemble(&project.shell, &project.target, &[])?;
    add_helper(&project.shell, &built, &project.bundled(), OS)
}

/// For this system. Returns the folder with the results, which if `universal` are only `files`.
pub fn compile(
    project: &Project,
    universal: bool,
    packages: &[&str],
    files: &[&str],
) -> Result<PathBuf> {
    ensure!(
        !universal || OS == "macos",
        "--universal needs macOS; on Linux, run `cargo xtask macos`"
    );
    let triples = macos::TARGETS.iter().filter(|_| universal);
    let targets = triples.map(|triple| format!("--target={triple}"));
    setup::system_packages(project, &["xtask"])?;
    cmd!(
        project.shell,
        "cargo build --release {packages...} {targets...}"
    )
    .run()?;
    match universal {
        true => macos::join(&project.shell, &project.target, files),
        false => Ok(project.target.join("release")),
    }
}

/// For Linux and Windows, makes `bundled` in cargo's `target` folder from what `cargo build --release`
/// left there.
pub fn assemble(shell: &Shell, target: &Path, args: &[String]) -> Result<()> {
    let args = [args, &["--release".to_owned()]].concat();
    let bundled = target.join("bundled");
    shell.remove_path(&bundled)?;
    nice_plug_xtask::bundle(target, PACKAGE, &args, false)?;
    // The bundler takes the command for a standalone version of the plugin.
    for standalone in ["Sinebank", "Sinebank.exe"] {
        shell.remove_path(bundled.join(standalone))?;
    }
    Ok(())
}

/// Copies it from the folder `programs` to each folder in `bundled` that has a library.
pub fn add_helper(shell: &Shell, programs: &Path, bundled: &Path, system: &str) -> Result<()> {
    // The VST3's is named for the processor and the system.
    let folders = shell.read_dir(bundled.join(VST3).join("Contents"))?;
    for folder in folders.into_iter().chain([bundled.to_owned()]) {
        shell.copy_file(programs.join(program_name(HELPER, system)), folder)?;
    }
    Ok(())
}

/// What goes from `bundled` to a folder of CLAPs. Only on macOS is a CLAP a folder, with room for
/// the helper.
pub fn clap_files(system: &str) -> Vec<PathBuf> {
    let helper = (system != "macos").then(|| program_name(HELPER, system));
    Vec::from_iter(helper.into_iter().chain([CLAP.into()]))
}

pub fn program_name(name: &str, system: &str) -> PathBuf {
    Path::new(name).with_extension(if system == "windows" { "exe" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_installed_library_has_the_helper_beside_it() -> Result<()> {
        for (system, libraries) in [
            ("linux", [CLAP, "Contents/x86_64-linux/Sinebank.so"]),
            ("windows", [CLAP, "Contents/x86_64-win/Sinebank.vst3"]),
        ] {
            let (shell, folder) = (Shell::new()?, tempfile::tempdir()?);
            let (bundled, name) = (folder.path().join("bundled"), program_name(HELPER, system));
            let libraries = [
                bundled.join(libraries[0]),
                bundled.join(VST3).join(libraries[1]),
            ];
            for file in libraries.iter().chain([&folder.path().join(&name)]) {
                shell.write_file(file, "")?;
            }
            add_helper(&shell, folder.path(), &bundled, system)?;
            let installed = [clap_files(system), vec![VST3.into()]].concat();
            for helper in libraries.map(|library| library.with_file_name(&name)) {
                let is_in = |item: &PathBuf| helper.starts_with(bundled.join(item));
                assert!(helper.exists() && installed.iter().any(is_in), "{helper:?}");
            }
        }
        Ok(())
    }
}
