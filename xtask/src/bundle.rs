//! Builds the CLAP and VST3 bundles, each with the helper beside its library.

use crate::project::{PACKAGE, Project};
use crate::{macos, setup};
use anyhow::{Result, ensure};
use std::env::consts::OS;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

pub const CLAP: &str = "Sinebank.clap";
pub const VST3: &str = "Sinebank.vst3";
/// The program that makes the plugins' calls to OpenCL. The command is its own.
const HELPER: &str = "sinebank-driver";

pub fn build(project: &Project, universal: bool) -> Result<()> {
    ensure!(!universal || OS == "macos", "--universal needs macOS");
    let triples = macos::TARGETS.iter().filter(|_| universal);
    let targets = triples.map(|triple| format!("--target={triple}"));
    setup::system_packages(project, &["xtask"])?;
    let shell = &project.shell;
    cmd!(shell, "cargo build --release {targets...}").run()?;
    assemble(shell, &project.target, &[], universal)?;
    let programs = match universal {
        true => macos::join_programs(project, &[PACKAGE, HELPER])?,
        false => project.target.join("release"),
    };
    add_helper(shell, &programs, &project.bundled(), OS)?;
    if OS == "macos" {
        for bundle in [CLAP, VST3].map(|name| project.bundled().join(name)) {
            macos::set_identity(&bundle, &project.version)?;
            // What is inside is signed first.
            let helper = bundle.join("Contents/MacOS").join(HELPER);
            cmd!(shell, "codesign --force --sign - {helper} {bundle}").run()?;
        }
    }
    Ok(())
}

/// Makes `bundled` in cargo's `target` folder, from what `cargo build --release` left there.
pub fn assemble(shell: &Shell, target: &Path, args: &[String], universal: bool) -> Result<()> {
    let args = [args, &["--release".to_owned()]].concat();
    let bundled = target.join("bundled");
    shell.remove_path(&bundled)?;
    nice_plug_xtask::bundle(target, PACKAGE, &args, universal)?;
    // The bundler takes the command for a standalone version of the plugin.
    for standalone in ["Sinebank", "Sinebank.exe", "Sinebank.app"] {
        shell.remove_path(bundled.join(standalone))?;
    }
    Ok(())
}

/// Copies it from the folder `programs` to each folder in `bundled` that has a library.
pub fn add_helper(shell: &Shell, programs: &Path, bundled: &Path, system: &str) -> Result<()> {
    let mut folders = vec![match system {
        "macos" => bundled.join(CLAP).join("Contents/MacOS"),
        _ => bundled.to_owned(),
    }];
    // The library's folder is named for the processor and the system.
    let contents = shell.read_dir(bundled.join(VST3).join("Contents"))?;
    let has_library = |path: &PathBuf| path.is_dir() && !path.ends_with("_CodeSignature");
    folders.extend(contents.into_iter().filter(has_library));
    for folder in folders {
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
    fn on_every_system_each_installed_library_has_the_helper_beside_it() -> Result<()> {
        for (system, libraries) in [
            ("linux", [CLAP, "Contents/x86_64-linux/Sinebank.so"]),
            ("windows", [CLAP, "Contents/x86_64-win/Sinebank.vst3"]),
            (
                "macos",
                [
                    "Sinebank.clap/Contents/MacOS/Sinebank",
                    "Contents/MacOS/Sinebank",
                ],
            ),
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
