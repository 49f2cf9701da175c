//! The release archive.

use crate::bundle::{self, APP, APP_BUILD, VST3, program_name};
use crate::install::copy_tree;
use crate::project::{PACKAGE, Project};
use crate::{linkage, linux, macos, setup};
use anyhow::{Context, Result};
use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

const CARGO_ABOUT: [&str; 2] = ["--features=cli", "cargo-about@0.9.3"];
/// Debian's notices for the start-up code that MinGW links in.
const MINGW_NOTICES: &str = "/usr/share/doc/mingw-w64-common/copyright";

/// What has been built for one system.
pub struct Release {
    /// Also the folder under `xtask` that has its steps for installing.
    pub system: &'static str,
    pub processor: String,
    pub triple: String,
    pub bundled: PathBuf,
    /// The folder with the command, the app and the helper.
    pub programs: PathBuf,
}

pub fn make(project: &Project, universal: bool) -> Result<()> {
    if cfg!(target_os = "linux") && !universal {
        return pack(project, &linux::build(project)?);
    }
    let programs = bundle::compile(project, universal, APP_BUILD, &[APP])?;
    bundle::build(project, universal)?;
    let release = Release {
        system: OS,
        processor: if universal { "universal" } else { ARCH }.to_owned(),
        triple: cmd!(project.shell, "rustc --print host-tuple").read()?,
        bundled: project.bundled(),
        programs,
    };
    pack(project, &release)
}

pub fn pack(project: &Project, release: &Release) -> Result<()> {
    let (shell, system) = (&project.shell, release.system);
    let (version, processor) = (&project.version, &release.processor);
    let name = format!("{PACKAGE}-{version}-{system}-{processor}");
    let folder = project.target.join("dist");
    let contents = folder.join(&name);
    shell.remove_path(&contents)?;

    for item in bundle::clap_files(system).into_iter().chain([VST3.into()]) {
        copy_tree(&release.bundled.join(&item), &contents.join(&item))?;
    }
    for document in ["README.md", "CHANGELOG.md", "LICENSE", "docs"] {
        copy_tree(document.as_ref(), &contents.join(document)).context(document)?;
    }
    let program = |name| release.programs.join(program_name(name, system));
    shell.copy_file(program(PACKAGE), &contents)?;
    if system == "macos" {
        macos::bundles::sign(shell, &contents.join(PACKAGE))?;
        macos::bundles::make_app(project, &release.programs, &contents)?;
        macos::structure::check(&contents, processor == "universal")?;
    } else {
        shell.copy_file(program(APP), &contents)?;
    }
    linkage::check(&contents, false)?;
    shell.copy_file(format!("xtask/{system}/INSTALL.txt"), &contents)?;
    let licences = contents.join("third-party-licenses");
    write_licences(shell, &release.triple, &licences)?;

    let is_zip = system == "windows";
    let archive = format!("{name}.{}", if is_zip { "zip" } else { "tar.gz" });
    let _folder = shell.push_dir(&folder);
    shell.remove_path(&archive)?;
    // Only the tar of Windows writes zip files.
    match is_zip && !cfg!(windows) {
        true => cmd!(shell, "zip -qr {archive} {name}").run()?,
        false => cmd!(shell, "tar -caf {archive} {name}").run()?,
    }
    println!("Packed {}", folder.join(archive).display());
    Ok(())
}

/// Those of everything that is linked into the plugins, the app and the command.
fn write_licences(shell: &Shell, triple: &str, folder: &Path) -> Result<()> {
    setup::cargo_tool(shell, &["cargo", "about"], &CARGO_ABOUT)?;
    shell.create_dir(folder)?;
    for (manifest, name) in [
        ("Cargo.toml", "plugins.txt"),
        ("crates/standalone/Cargo.toml", "app.txt"),
        ("crates/cli/Cargo.toml", "command.txt"),
    ] {
        let notice = folder.join(name);
        cmd!(
            shell,
            "cargo about generate --locked --fail -c xtask/about.toml xtask/about.hbs"
        )
        .args(["--manifest-path", manifest, "--target", triple, "-o"])
        .arg(notice)
        .run()?;
    }
    if triple.ends_with("windows-gnu") && cfg!(target_os = "linux") {
        shell.copy_file(MINGW_NOTICES, folder.join("mingw-w64.txt"))?;
    }
    Ok(())
}
