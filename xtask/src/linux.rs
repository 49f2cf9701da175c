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
/// The app links this machine's ALSA, which needs a newer glibc than the user's own will.
const LINK_FLAGS: &str = "-C link-arg=-Wl,--allow-shlib-undefined";

pub fn build(project: &Project) -> Result<Release> {
    let triple = format!("{ARCH}-unknown-linux-gnu");
    let cross = Cross::new(project, &triple)?;
    setup::system_packages(project, &["xtask"])?;
    let python = setup::python(project, "xtask/linux")?;
    let zigbuild = python.with_file_name("cargo-zigbuild");
    let shell = &project.shell;
    let _zig = shell.push_env("CARGO_ZIGBUILD_PYTHON_PATH", python);
    let _flags = shell.push_env(cross.variable("RUSTFLAGS"), LINK_FLAGS);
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
