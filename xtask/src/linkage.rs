//! Checks that a release needs no library that a user's system may lack.

use crate::bundle::APP;
use crate::macos::{bundles::APP_BUNDLE, structure::parts};
use anyhow::{Result, ensure};
use goblin::Object;
use goblin::mach::MachO;
use std::fs;
use std::path::Path;

/// Parts of names, in lower case. Compilers' runtimes do not come with Windows, and the app must
/// start without JACK.
const OPTIONAL: [&str; 6] = [
    "jack",
    "vcruntime",
    "msvcp",
    "libgcc_s_seh",
    "libstdc++-6",
    "libwinpthread",
];
/// Only the app may use these.
const AUDIO: [&str; 5] = ["asound", "pipewire", "coreaudio", "coremidi", "mmdevapi"];

/// Looks at every program and library under `path`.
pub fn check(path: &Path, is_in_app: bool) -> Result<()> {
    let is_in_app =
        is_in_app || path.ends_with(APP_BUNDLE) || path.file_stem() == Some(APP.as_ref());
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| check(&entry?.path(), is_in_app));
    }
    for library in libraries(&fs::read(path)?)? {
        let is_allowed = is_allowed(&library, is_in_app);
        ensure!(is_allowed, "{} must not need {library}", path.display());
    }
    Ok(())
}

fn is_allowed(library: &str, is_in_app: bool) -> bool {
    let is_among = |names: &[&str]| names.iter().any(|it| library.to_lowercase().contains(it));
    // macOS names a library by its path.
    let is_local = library.contains('/')
        && !library.starts_with("/usr/lib/")
        && !library.starts_with("/System/");
    !is_local && !is_among(&OPTIONAL) && (is_in_app || !is_among(&AUDIO))
}

/// None if it is not code.
fn libraries(file: &[u8]) -> Result<Vec<String>> {
    let names = match Object::parse(file) {
        Ok(Object::Elf(code)) => code.libraries,
        Ok(Object::PE(code)) => code.libraries,
        // The first is the file itself.
        Ok(Object::Mach(_)) => MachO::parse(parts(file)?[0], 0)?.libs.split_off(1),
        _ => Vec::new(),
    };
    Ok(names.into_iter().map(String::from).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_systems_own_libraries_pass_and_audio_only_in_the_app() {
        for (library, expected) in [
            ("KERNEL32.dll", [true, true]),
            ("/usr/lib/libobjc.A.dylib", [true, true]),
            ("libasound.so.2", [false, true]),
            ("VCRUNTIME140.dll", [false, false]),
            ("/opt/homebrew/lib/libiconv.2.dylib", [false, false]),
        ] {
            assert_eq!(
                [false, true].map(|app| is_allowed(library, app)),
                expected,
                "{library}"
            );
        }
    }

    #[test]
    fn a_programs_libraries_are_found() -> Result<()> {
        assert!(!libraries(&fs::read(std::env::current_exe()?)?)?.is_empty());
        assert!(libraries(b"Installing Sinebank on Linux")?.is_empty());
        Ok(())
    }
}
