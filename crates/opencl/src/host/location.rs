//! Which program is the helper.

use crate::ipc::library_path;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_OWN_PROGRAM: AtomicBool = AtomicBool::new(false);
/// An interpreter, and the script that makes it the helper.
static SCRIPT: OnceLock<(PathBuf, PathBuf)> = OnceLock::new();

pub fn use_script(interpreter: PathBuf, script: PathBuf) {
    SCRIPT.get_or_init(|| (interpreter, script));
}

pub fn use_own_program() {
    IS_OWN_PROGRAM.store(true, Relaxed);
}

/// The program, and any script that it is to run.
pub fn helper_command() -> (PathBuf, Option<&'static Path>) {
    match SCRIPT.get().filter(|_| named_program().is_none()) {
        Some((interpreter, script)) => (interpreter.clone(), Some(script)),
        None => (helper_program(), None),
    }
}

/// What `SINEBANK_DRIVER` names, else `sinebank-driver` beside this code's file, else on the path.
pub fn helper_program() -> PathBuf {
    let name = format!("sinebank-driver{}", std::env::consts::EXE_SUFFIX);
    let own = || (std::env::current_exe().ok()).filter(|_| IS_OWN_PROGRAM.load(Relaxed));
    let beside = || {
        let file = library_path().or_else(|| std::env::current_exe().ok())?;
        Some(programs_folder(&file.canonicalize().ok()?)?.join(&name)).filter(|it| it.exists())
    };
    let found = named_program().or_else(own).or_else(beside);
    found.unwrap_or_else(|| name.into())
}

fn named_program() -> Option<PathBuf> {
    let named = std::env::var_os("SINEBANK_DRIVER").filter(|path| !path.is_empty());
    named.map(PathBuf::from)
}

/// Cargo builds tests and examples one folder below its programs.
fn programs_folder(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    if folder.ends_with("deps") || folder.ends_with("examples") {
        folder.parent()
    } else {
        Some(folder)
    }
}
