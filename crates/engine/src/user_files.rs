//! The text files that users keep: presets and kernels.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// Room for the longest kernel, also in UTF-16 and inside a preset.
pub const MAX_FILE_BYTES: u64 = 512 * 1024;

pub fn config_folder() -> PathBuf {
    dirs::config_dir().unwrap_or_default().join("sinebank")
}

/// In the config folder, unless `SINEBANK_PRESETS` names another.
pub fn presets_folder() -> PathBuf {
    let standard = || config_folder().join("presets");
    std::env::var_os("SINEBANK_PRESETS").map_or_else(standard, PathBuf::from)
}

/// Each file's name without the extension, and its path, in no order. Hidden files are left out.
pub fn with_extension(folder: &Path, extension: &str) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|path| (path.extension()).is_some_and(|end| end.eq_ignore_ascii_case(extension)))
        .filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path)))
        .filter(|(name, _)| !name.starts_with('.'))
        .collect()
}

/// Reads UTF-8, or what a byte order mark says.
pub fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Leaves either the old file or the whole new one.
pub fn write(folder: &Path, path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

pub fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
