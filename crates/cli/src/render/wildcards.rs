//! `*` and `?` in the names of inputs, which no shell on Windows expands.

use anyhow::{Context, Result, ensure};
use glob::{MatchOptions, glob_with};
use std::path::{Path, PathBuf};

const AS_ON_WINDOWS: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    // Passes over the `._take.wav` that a Mac leaves beside each file.
    require_literal_leading_dot: true,
};

/// The matches of each pattern come in the order of their names.
pub fn expand(inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let matches = inputs.iter().map(|input| matches(input));
    Ok(matches.collect::<Result<Vec<_>>>()?.concat())
}

fn matches(input: &Path) -> Result<Vec<PathBuf>> {
    let is_pattern = |text: &&str| text.contains(['*', '?']) && !input.exists();
    let Some(text) = input.to_str().filter(is_pattern) else {
        return Ok(vec![input.to_owned()]);
    };
    // A bracket is a plain character there.
    let found = glob_with(&text.replace('[', "[[]"), AS_ON_WINDOWS)
        .with_context(|| format!("cannot read the pattern {text}"))?;
    let mut files = found.collect::<Result<Vec<_>, _>>()?;
    files.retain(|path| !path.is_dir());
    ensure!(!files.is_empty(), "no file matches {text}");
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn a_pattern_finds_files_in_any_case_and_brackets_are_plain() -> Result<()> {
        let root = tempfile::tempdir()?;
        let folder = root.path().join("takes [old]");
        fs::create_dir_all(folder.join("folder.wav"))?;
        for name in ["b.WAV", "a[1].wav", "a1.wav", "._a1.wav", "c.mid"] {
            fs::write(folder.join(name), "")?;
        }
        for (pattern, names) in [
            ("*.wav", &["a1.wav", "a[1].wav", "b.WAV"][..]),
            ("a[?].wav", &["a[1].wav"]),
            ("absent.wav", &["absent.wav"]),
        ] {
            let expected = Vec::from_iter(names.iter().map(|name| folder.join(name)));
            assert_eq!(expand(&[folder.join(pattern)])?, expected);
        }
        let error = expand(&[folder.join("*.flac")]).unwrap_err();
        assert!(error.to_string().starts_with("no file matches"));
        Ok(())
    }
}
