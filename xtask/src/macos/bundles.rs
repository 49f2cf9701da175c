//! Makes and signs the folders that macOS treats as plugins and apps.

use super::LIBRARY;
use crate::bundle::{APP, CLAP, HELPER, VST3};
use crate::project::Project;
use anyhow::Result;
use plist::{Dictionary, Value};
use std::path::Path;
use xshell::{Shell, cmd};

pub const APP_BUNDLE: &str = "Sinebank.app";
/// Each bundle's own code, in `Contents/MacOS`.
pub const EXECUTABLE: &str = "Sinebank";
/// The same as the CLAP's id.
const IDENTIFIER: &str = "org.sinebank.sinebank";

/// From the files in the folder `built`.
pub fn make_plugins(project: &Project, built: &Path, bundled: &Path) -> Result<()> {
    let shell = &project.shell;
    for bundle in [CLAP, VST3].map(|name| bundled.join(name)) {
        lay_out(project, &built.join(LIBRARY), &bundle)?;
        let helper = bundle.join("Contents/MacOS").join(HELPER);
        shell.copy_file(built.join(HELPER), &helper)?;
        // What is inside is signed first.
        sign(shell, &helper)?;
        sign(shell, &bundle)?;
    }
    Ok(())
}

pub fn make_app(project: &Project, built: &Path, folder: &Path) -> Result<()> {
    let bundle = folder.join(APP_BUNDLE);
    lay_out(project, &built.join(APP), &bundle)?;
    sign(&project.shell, &bundle)
}

fn lay_out(project: &Project, code: &Path, bundle: &Path) -> Result<()> {
    let (shell, contents) = (&project.shell, bundle.join("Contents"));
    shell.remove_path(bundle)?;
    shell.copy_file(
        code,
        shell.create_dir(contents.join("MacOS"))?.join(EXECUTABLE),
    )?;
    let format = bundle.extension().unwrap_or_default().to_string_lossy();
    let kind = if format == "app" { "APPL" } else { "BNDL" };
    shell.write_file(contents.join("PkgInfo"), format!("{kind}????"))?;
    let mut info = Dictionary::from_iter([
        ("CFBundleExecutable", EXECUTABLE),
        ("CFBundleName", "Sinebank"),
        // A host can load both formats, and macOS knows a loaded bundle by its identifier.
        ("CFBundleIdentifier", &format!("{IDENTIFIER}.{format}")),
        ("CFBundlePackageType", kind),
        ("CFBundleShortVersionString", &project.version),
        ("CFBundleVersion", &project.version),
    ]);
    if format == "app" {
        // Without it, macOS ends the app when it opens an input.
        let why = "Sinebank shifts the pitch of the input that you choose.";
        info.insert("NSMicrophoneUsageDescription".into(), why.into());
        // As its audio library, cpal, requires.
        info.insert("LSMinimumSystemVersion".into(), "14.2".into());
        info.insert("NSHighResolutionCapable".into(), true.into());
    }
    Ok(Value::from(info).to_file_xml(contents.join("Info.plist"))?)
}

/// Ad hoc: with no certificate, which is the least that Apple silicon will run.
pub fn sign(shell: &Shell, path: &Path) -> Result<()> {
    let signer = match cfg!(target_os = "macos") {
        true => cmd!(shell, "codesign --force --sign - {path}"),
        false => cmd!(shell, "rcodesign sign {path}"),
    };
    signer.run()?;
    // rcodesign leaves code that other users cannot read.
    Ok(cmd!(shell, "chmod -R go=rX {path}").quiet().run()?)
}
