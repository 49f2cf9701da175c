//! Installs what a folder lists: Debian packages in `packages.txt`, Python's in `requirements.txt`.

use crate::project::Project;
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use xshell::{Shell, cmd};

pub fn system_packages(project: &Project, folders: &[&str]) -> Result<()> {
    let mut lists = String::new();
    for folder in folders {
        lists += &project.shell.read_file(format!("{folder}/packages.txt"))?;
        lists.push('\n');
    }
    install_missing(project, &names(&lists))
}

/// Makes a virtual environment for the folder under `target/`, and returns its Python.
pub fn python(project: &Project, folder: &str) -> Result<PathBuf> {
    let shell = &project.shell;
    let name = folder.replace(['/', '.'], "");
    let environment = project.target.join("venv").join(name);
    let (system_python, python) = match cfg!(windows) {
        true => ("python", environment.join("Scripts/python.exe")),
        false => ("python3", environment.join("bin/python")),
    };
    let list = format!("{folder}/requirements.txt");
    let installed_list = environment.join("installed.txt");
    let requirements = shell.read_file(&list)?;
    if !python.exists() || shell.read_file(&installed_list).ok().as_ref() != Some(&requirements) {
        install_missing(project, &["python3", "python3-venv"])?;
        cmd!(shell, "{system_python} -m venv --clear {environment}").run()?;
        let pip = cmd!(shell, "{python} -m pip install --quiet -r {list}");
        pip.arg("--disable-pip-version-check").run()?;
        shell.write_file(installed_list, requirements)?;
    }
    Ok(python)
}

/// Has cargo install a crate, with these arguments, unless `command` already runs.
pub fn cargo_tool(shell: &Shell, command: &[&str], arguments: &[&str]) -> Result<()> {
    let version = shell.cmd(command[0]).args(&command[1..]).arg("--version");
    if version.ignore_stderr().read().is_err() {
        cmd!(shell, "cargo install --locked {arguments...}").run()?;
    }
    Ok(())
}

fn names(list: &str) -> Vec<&str> {
    let uncommented = list.lines().filter_map(|line| line.split('#').next());
    uncommented.flat_map(str::split_whitespace).collect()
}

fn install_missing(project: &Project, wanted: &[&str]) -> Result<()> {
    let shell = &project.shell;
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let list = wanted.join(" ");
    let format = "${db:Status-Status} ${Package} ${Provides}\n";
    let Ok(statuses) = cmd!(shell, "dpkg-query --show --showformat {format}").read() else {
        eprintln!("This is not Debian, so see to its equivalents of: {list}");
        return Ok(());
    };
    let missing = &missing(wanted, &statuses);
    if missing.is_empty() {
        return Ok(());
    }
    let advice = format!(
        "packages are missing; install them with\n\n    sudo apt-get update && sudo apt-get install {}\n",
        missing.join(" ")
    );
    let succeeds = |command: xshell::Cmd| command.ignore_stderr().read().is_ok();
    let as_root: &[&str] = if cmd!(shell, "id -u").read()? == "0" {
        &[]
    } else if succeeds(cmd!(shell, "sudo -n true"))
        || (io::stdin().is_terminal() && succeeds(cmd!(shell, "sudo -V")))
    {
        &["sudo"]
    } else {
        bail!(advice);
    };
    let get = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
    let apt = || cmd!(shell, "env {as_root...} {get...}");
    // `.ci/run` has two tasks under way, and apt fails if another is running.
    let turn = File::create(project.target.join("apt.lock"))?;
    turn.lock()?;
    // One broken source fails the update, though the others may have all that is needed.
    apt().arg("update").ignore_status().run()?;
    let install = apt().args(["install", "--no-install-recommends"]);
    install.args(missing).run().ok().context(advice)
}

/// A package also counts as present when an installed one provides it under a newer name.
fn missing<'a>(wanted: &[&'a str], statuses: &str) -> Vec<&'a str> {
    let lines = statuses.lines();
    let installed = lines.filter_map(|line| line.strip_prefix("installed "));
    let present = Vec::from_iter(installed.flat_map(|line| line.split([' ', ','])));
    let mut missing = wanted.to_vec();
    missing.retain(|name| !present.contains(name));
    missing.sort_unstable();
    missing.dedup();
    missing
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_packages_that_are_not_there_are_missing() {
        let wanted = names("# tools\nsox xvfb # the screen\r\nlibasound2\n\nardour\nardour");
        let statuses = "installed sox \nconfig-files xvfb xserver\ninstalled libasound2t64 libasound2 (= 1.2)\n";
        assert_eq!(missing(&wanted, statuses), ["ardour", "xvfb"]);
    }
}
