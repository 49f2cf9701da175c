//! The macOS release, and how Linux builds it without Apple's SDK. Nothing can be run there.

pub mod bundles;
mod sdk;
mod signature;
pub mod structure;

use crate::bundle::{APP, HELPER, RELEASE_BUILDS};
use crate::cross::Cross;
use crate::package::{self, Release};
use crate::project::{PACKAGE, Project};
use crate::setup;
use anyhow::Result;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

pub const TARGETS: [&str; 2] = ["x86_64-apple-darwin", "aarch64-apple-darwin"];
pub const LIBRARY: &str = "libsinebank.dylib";
const RCODESIGN: [&str; 2] = ["--no-default-features", "apple-codesign@0.29.0"];
/// The stubs name no symbols, so those are found when the code is loaded.
const LINK_FLAGS: &str = "-C link-arg=-undefined -C link-arg=dynamic_lookup";

pub fn run(project: &Project) -> Result<()> {
    let shell = &project.shell;
    setup::system_packages(project, &["xtask"])?;
    setup::cargo_tool(shell, &["rcodesign"], &RCODESIGN)?;
    let sdk = sdk::write(project)?;
    let mut environment = vec![shell.push_env("SDKROOT", sdk)];
    let targets = [
        Cross::new(project, TARGETS[0])?,
        Cross::new(project, TARGETS[1])?,
    ];
    for cross in &targets {
        environment.push(shell.push_env(cross.variable("LINKER"), "rust-lld"));
        environment.push(shell.push_env(cross.variable("RUSTFLAGS"), LINK_FLAGS));
        for packages in RELEASE_BUILDS {
            cross.cargo("build").args(packages).run()?;
        }
    }
    let programs = join(shell, &project.cross(), &[LIBRARY, HELPER, PACKAGE, APP])?;
    let bundled = programs.join("bundled");
    bundles::make_plugins(project, &programs, &bundled)?;
    let release = Release {
        system: "macos",
        processor: "universal".to_owned(),
        triple: TARGETS[1].to_owned(),
        bundled,
        programs,
    };
    package::pack(project, &release)?;
    targets.iter().try_for_each(Cross::lint)?;
    println!("It has been built and checked, but not run: that needs a Mac.");
    Ok(())
}

/// Makes each file's two builds under cargo's `target` folder one, and returns the folder that has them.
pub fn join(shell: &Shell, target: &Path, names: &[&str]) -> Result<PathBuf> {
    let folder = shell.create_dir(target.join("universal"))?;
    for name in names {
        let halves = TARGETS.map(|triple| target.join(triple).join("release").join(name));
        let whole = folder.join(name);
        shell.remove_path(&whole)?;
        match cfg!(target_os = "macos") {
            true => cmd!(shell, "lipo -create {halves...} -output {whole}"),
            false => cmd!(
                shell,
                "rcodesign macho-universal-create {halves...} -o {whole}"
            ),
        }
        .run()?;
        cmd!(shell, "chmod +x {whole}").quiet().run()?;
    }
    Ok(folder)
}
