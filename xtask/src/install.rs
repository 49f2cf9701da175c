//! Puts the plugins where hosts look for them.

use crate::bundle::{self, VST3};
use crate::project::Project;
use anyhow::{Context, Result};
use std::env::{self, consts::OS};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

pub fn install(project: &Project) -> Result<()> {
    bundle::build(project, false)?;
    for (name, folder) in destinations()? {
        let installed = folder.join(&name);
        replace(&project.bundled().join(name), &installed)
            .with_context(|| cannot("install", &installed))?;
        println!("Installed {}", installed.display());
    }
    println!("Rescan the plugins in your DAW to see Sinebank.");
    Ok(())
}

pub fn uninstall() -> Result<()> {
    for (name, folder) in destinations()? {
        let installed = folder.join(name);
        let was_there = remove(&installed).with_context(|| cannot("remove", &installed))?;
        let outcome = if was_there { "Removed" } else { "There is no" };
        println!("{outcome} {}", installed.display());
    }
    Ok(())
}

fn cannot(verb: &str, path: &Path) -> String {
    let advice = match cfg!(windows) {
        true => " (close your DAW, and run this as an administrator)",
        false => "",
    };
    format!("cannot {verb} {}{advice}", path.display())
}

/// Each file or folder in `bundled`, with the folder that it goes to.
fn destinations() -> Result<Vec<(PathBuf, PathBuf)>> {
    // Some hosts on Windows, Ardour among them, do not look in the user's own folders.
    let common = env::var_os("COMMONPROGRAMFILES").map(PathBuf::from);
    let library = |home: PathBuf| home.join("Library/Audio/Plug-Ins");
    let (base, clap, vst3) = match OS {
        "windows" => (common, "CLAP", "VST3"),
        "macos" => (dirs::home_dir().map(library), "CLAP", "VST3"),
        _ => (dirs::home_dir(), ".clap", ".vst3"),
    };
    let base = base.context("cannot find the folder for plugins")?;
    let claps = bundle::clap_files(OS).into_iter();
    let claps = claps.map(|name| (name, base.join(clap)));
    Ok(claps.chain([(VST3.into(), base.join(vst3))]).collect())
}

/// Deletes the old library and never writes into it: a running host may have it mapped, and macOS
/// kills a host that loads signed code that was overwritten. It is kept if the copy fails.
fn replace(source: &Path, destination: &Path) -> io::Result<()> {
    let staged = destination.with_extension("new");
    remove(&staged)?;
    copy_tree(source, &staged)?;
    remove(destination)?;
    fs::rename(staged, destination)
}

/// A bundle is a file or a folder, depending on its format and the system.
pub fn copy_tree(source: &Path, destination: &Path) -> io::Result<()> {
    if source.is_dir() {
        return fs::read_dir(source)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy_tree(&source.join(&name), &destination.join(&name))
        });
    }
    destination.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::copy(source, destination).map(drop)
}

/// Whether there was something to remove.
fn remove(path: &Path) -> io::Result<bool> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path)?,
        Ok(_) => fs::remove_file(path)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        Err(error) => return Err(error),
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_is_replaced_whole_and_kept_when_the_copy_fails() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let [built, installed] =
            ["built", "vst3/Sinebank.vst3"].map(|name| folder.path().join(name));
        fs::create_dir_all(built.join("Contents"))?;
        fs::write(built.join("Contents/library"), "new")?;
        fs::create_dir_all(installed.join("Contents"))?;
        fs::write(installed.join("stale"), "old")?;
        let mapped = folder.path().join("mapped");
        fs::write(&mapped, "old")?;
        fs::hard_link(&mapped, installed.join("Contents/library"))?;

        assert!(replace(&folder.path().join("missing"), &installed).is_err());
        assert!(installed.join("stale").exists());
        replace(&built, &installed)?;
        assert_eq!(
            fs::read_to_string(installed.join("Contents/library"))?,
            "new"
        );
        assert!(!installed.join("stale").exists());
        assert_eq!(fs::read_to_string(mapped)?, "old");
        assert!(remove(&installed)? && !remove(&installed)?);
        assert_eq!(fs::read_dir(folder.path().join("vst3"))?.count(), 0);
        Ok(())
    }
}
