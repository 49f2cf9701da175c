//! The Linux release. Zig links it against an old glibc, whichever this machine has.

use crate::bundle::RELEASE_BUILDS;
use crate::cross::Cross;
use crate::package::Release;
use crate::project::Project;
use crate::setup;
use anyhow::Result;
use std::env::consts::ARCH;
use xshell::cmd;

const GLIBC: &str = "2.28";

pub fn build(project: &Project) -> Result<Release> {
    let triple = format!("{ARCH}-unknown-linux-gnu");
    let cross = Cross::new(project, &triple)?;
    setup::system_packages(project, &["xtask"])?;
    let python = setup::python(project, "xtask/linux")?;
    let zigbuild = python.with_file_name("cargo-zigbuild");
    let shell = &project.shell;
    let _zig = shell.push_env("CARGO_ZIGBUILD_PYTHON_PATH", python);
    for packages in RELEASE_BUILDS {
        let build = cmd!(shell, "{zigbuild} zigbuild --target {triple}.{GLIBC}");
        cross.configure(build).args(packages).run()?;
    }
    cross.bundle("linux")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_steps_and_the_manual_state_this_glibc() {
        for text in [
            include_str!("../linux/INSTALL.txt"),
            include_str!("../../docs/installing.md"),
        ] {
            assert!(text.contains(&format!("glibc {}", super::GLIBC)));
        }
    }
}
