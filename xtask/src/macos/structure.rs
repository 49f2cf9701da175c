//! Checks, without running it, what macOS and a host need of the release.

use super::bundles::{APP_BUNDLE, EXECUTABLE};
use super::signature::{CodeDirectory, INFO_SLOT, RESOURCES_SLOT};
use crate::bundle::{CLAP, HELPER, VST3};
use crate::project::PACKAGE;
use anyhow::{Context, Result, ensure};
use goblin::mach::cputype::{CPU_TYPE_ARM64, CPU_TYPE_X86_64};
use goblin::mach::header::{MH_DYLIB, MH_EXECUTE};
use goblin::mach::{Mach, MachO};
use plist::Value;
use std::fs;
use std::path::Path;

const ENTRY_POINTS: [(&str, &[&str]); 3] = [
    (CLAP, &["_clap_entry"]),
    (VST3, &["_GetPluginFactory", "_bundleEntry", "_bundleExit"]),
    (APP_BUNDLE, &[]),
];

/// `folder` holds what goes into the archive.
pub fn check(folder: &Path, is_universal: bool) -> Result<()> {
    let command = fs::read(folder.join(PACKAGE))?;
    check_code(&command, &[], is_universal).context(PACKAGE)?;
    for (name, entry_points) in ENTRY_POINTS {
        check_bundle(
            &folder.join(name).join("Contents"),
            entry_points,
            is_universal,
        )
        .context(name)?;
    }
    Ok(())
}

fn check_bundle(contents: &Path, entry_points: &[&str], is_universal: bool) -> Result<()> {
    let read = |name: &str| fs::read(contents.join(name)).context(name.to_owned());
    let (info, resources) = (read("Info.plist")?, read("_CodeSignature/CodeResources")?);
    let code = read(&format!("MacOS/{EXECUTABLE}"))?;
    for directory in check_code(&code, entry_points, is_universal)? {
        let is_sealed =
            directory.seals(INFO_SLOT, &info) && directory.seals(RESOURCES_SLOT, &resources);
        ensure!(is_sealed, "its files have changed since it was signed");
    }
    // The app is its own helper.
    if entry_points.is_empty() {
        return Ok(());
    }

    let name = format!("MacOS/{HELPER}");
    let (helper, resources) = (read(&name)?, Value::from_reader_xml(&resources[..])?);
    let sealed = (["files2", &name, "cdhash"].into_iter())
        .try_fold(&resources, |value, key| value.as_dictionary()?.get(key))
        .and_then(Value::as_data);
    let directories = check_code(&helper, &[], is_universal).context(HELPER)?;
    let is_sealed = directories
        .iter()
        .any(|it| Some(&it.identity()[..]) == sealed);
    ensure!(is_sealed, "its signature does not cover {HELPER}");
    Ok(())
}

/// A file with no entry points must be a program. Returns each processor's signature.
fn check_code<'a>(
    file: &'a [u8],
    entry_points: &[&str],
    is_universal: bool,
) -> Result<Vec<CodeDirectory<'a>>> {
    let (mut directories, mut processors) = (Vec::new(), Vec::new());
    for bytes in parts(file)? {
        let code = MachO::parse(bytes, 0)?;
        let kind = if entry_points.is_empty() {
            MH_EXECUTE
        } else {
            MH_DYLIB
        };
        ensure!(code.header.filetype == kind, "it is the wrong kind of code");
        let exports = Vec::from_iter(code.exports()?.into_iter().map(|it| it.name));
        for name in entry_points {
            ensure!(
                exports.iter().any(|it| it == name),
                "it does not export {name}"
            );
        }
        processors.push(code.header.cputype);
        directories.push(CodeDirectory::verified(&code, bytes)?);
    }
    let has_both = [CPU_TYPE_X86_64, CPU_TYPE_ARM64]
        .iter()
        .all(|it| processors.contains(it));
    ensure!(has_both || !is_universal, "it is not for both processors");
    Ok(directories)
}

/// Each processor's part of a file.
pub fn parts(file: &[u8]) -> Result<Vec<&[u8]>> {
    Ok(match Mach::parse(file)? {
        Mach::Fat(whole) => Vec::from_iter(whole.arches()?.iter().map(|part| part.slice(file))),
        Mach::Binary(_) => vec![file],
    })
}
