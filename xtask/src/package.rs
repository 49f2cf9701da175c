//! The release archive.

use crate::bundle::{self, CLAP, MAC_TARGETS, VST3};
use crate::install::copy_tree;
use crate::licences;
use crate::project::{PACKAGE, Project};
use anyhow::{Context, Result};
use cargo_metadata::MetadataCommand;
use std::env::consts::{ARCH, OS};
use xshell::cmd;

pub fn make(project: &Project, universal: bool) -> Result<()> {
    bundle::build(project, universal)?;
    let shell = &project.shell;
    let metadata = MetadataCommand::new().exec()?;
    let version = &metadata
        .root_package()
        .context("the workspace has no root package")?
        .version;
    let name = format!(
        "{PACKAGE}-{version}-{OS}-{}",
        if universal { "universal" } else { ARCH }
    );
    let folder = project.target.join("dist");
    let contents = folder.join(&name);
    shell.remove_path(&contents)?;

    for plugin in [CLAP, VST3] {
        copy_tree(&project.bundled().join(plugin), &contents.join(plugin))?;
    }
    for document in ["README.md", "LICENSE", "docs"] {
        copy_tree(document.as_ref(), &contents.join(document)).context(document)?;
    }
    if universal {
        let halves =
            MAC_TARGETS.map(|target| project.target.join(target).join("release").join(PACKAGE));
        let binary = contents.join(PACKAGE);
        cmd!(shell, "lipo -create {halves...} -output {binary}").run()?;
    } else {
        shell.copy_file(project.binary(), &contents)?;
    }
    shell.write_file(
        contents.join("THIRD-PARTY-LICENSES.txt"),
        licences::collect(shell, &metadata)?,
    )?;

    let archive = format!("{name}.{}", if cfg!(windows) { "zip" } else { "tar.gz" });
    let _folder = shell.push_dir(&folder);
    cmd!(shell, "tar -caf {archive} {name}").run()?;
    println!("Packed {}", folder.join(archive).display());
    Ok(())
}
