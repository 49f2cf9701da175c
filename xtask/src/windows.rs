//! Builds and packs the Windows release on Linux, tests it under Wine, and lints for it.

use crate::bundle::APP_BUILD;
use crate::checks::on_a_screen;
use crate::cross::Cross;
use crate::project::Project;
use crate::{package, setup};
use anyhow::Result;
use std::ffi::OsString;
use xshell::cmd;

const TRIPLE: &str = "x86_64-pc-windows-gnu";
const TESTS: [&str; 3] = ["--test=command", "--test=device", "--test=plugin"];

pub fn run(project: &Project, test_args: &[OsString]) -> Result<()> {
    let cross = Cross::new(project, TRIPLE)?;
    setup::system_packages(project, &["xtask", "xtask/windows", "tests"])?;
    cross.cargo("build").args(APP_BUILD).run()?;
    // One build for both, so that what is packed is what is tested.
    let build = cross.cargo("build").args(["--lib", "--bins"]).args(TESTS);
    build.run()?;
    package::pack(project, &cross.bundle("windows")?)?;

    let (shell, prefix) = (&project.shell, project.target.join("wine"));
    let _environment = [
        shell.push_env("WINEPREFIX", &prefix),
        shell.push_env("WINEDEBUG", "-all"),
        // No offer to install Mono or Gecko, no entries in the desktop's menus, and no dialog to
        // wait on after a crash.
        shell.push_env(
            "WINEDLLOVERRIDES",
            "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        ),
    ];
    on_a_screen(project, "wineboot").arg("--init").run()?;
    cmd!(shell, "wineserver --wait").run()?;
    let shim = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
    let source = "xtask/windows/bcryptprimitives.c";
    cmd!(shell, "x86_64-w64-mingw32-gcc -shared {source} -o {shim}").run()?;

    let cargo = on_a_screen(project, "cargo").args(["test", "--target", TRIPLE]);
    let outcome = (cross.configure(cargo).args(TESTS))
        .args(["--no-fail-fast", "--"])
        .args(test_args)
        .env(cross.variable("RUNNER"), "wine")
        .run();
    cmd!(shell, "wineserver --kill").ignore_status().run()?;
    cross.lint()?;
    Ok(outcome?)
}
