//! Presets by name: the built-in ones and a folder of the user's.

use super::built_in::BUILT_IN;
use super::file::{Preset, SyntaxError};
use crate::controls::Controls;
use crate::user_files::{self, MAX_FILE_BYTES};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

const EXTENSION: &str = "sinebank";
const MAX_NAME_BYTES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PresetEntry {
    pub name: String,
    pub built_in: bool,
    /// Filled in by `catalogue` only, as `description` is.
    pub category: String,
    /// For a file that cannot be loaded, the reason.
    pub description: String,
}

#[derive(Debug, thiserror::Error)]
pub enum PresetError {
    #[error("there is no preset named `{0}`")]
    NotFound(String),
    #[error("`{0}` is a built-in preset, which cannot be changed")]
    BuiltIn(String),
    #[error("there is already a preset named `{0}`")]
    Exists(String),
    #[error("`{name}` cannot be a preset's name: {reason}")]
    BadName { name: String, reason: &'static str },
    #[error("{} is not a preset: it is over {} kB", .0.display(), MAX_FILE_BYTES / 1024)]
    TooLarge(PathBuf),
    #[error("{}, {mistake}", path.display())]
    Syntax { path: PathBuf, mistake: SyntaxError },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

/// Every method reads the folder afresh, so none belongs on an audio thread or in each repaint.
///
/// Names match in any letter case, and with `-` or `_` for a space.
#[derive(Clone, Debug)]
pub struct PresetLibrary {
    folder: PathBuf,
}

impl PresetLibrary {
    /// With the user's presets in the platform's config folder, or in `SINEBANK_PRESETS`.
    pub fn user() -> Self {
        Self::in_folder(user_files::presets_folder())
    }

    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The built-in presets, then the user's in alphabetical order. No file is opened.
    pub fn list(&self) -> Vec<PresetEntry> {
        let users = Vec::from_iter(self.user_files().into_iter().map(|(name, _)| name));
        let taken = HashSet::<_>::from_iter(users.iter().map(|name| folded(name)));
        let built_in = (BUILT_IN.iter())
            .filter(|(name, _)| !taken.contains(&folded(name)))
            .map(|&(name, _)| (name.to_owned(), true));
        let names = built_in.chain(users.into_iter().map(|name| (name, false)));
        Vec::from_iter(names.map(|(name, built_in)| PresetEntry {
            name,
            built_in,
            ..PresetEntry::default()
        }))
    }

    /// As `list`, with each preset's category and description.
    pub fn catalogue(&self) -> Vec<PresetEntry> {
        let (mut entries, files) = (self.list(), self.user_files());
        for entry in &mut entries {
            (entry.category, entry.description) = match load_among(&files, &entry.name) {
                Ok(preset) => (preset.category, preset.description),
                Err(error) => (String::new(), error.to_string()),
            };
        }
        entries
    }

    /// The entry that a name means.
    pub fn find(&self, name: &str) -> Option<PresetEntry> {
        let named = self.list().into_iter().map(|it| (it.name.clone(), it));
        find(&Vec::from_iter(named), name).cloned()
    }

    pub fn load(&self, name: &str) -> Result<Preset, PresetError> {
        load_among(&self.user_files(), name)
    }

    pub fn load_file(path: &Path) -> Result<Preset, PresetError> {
        parse(&user_files::read(path).map_err(at(path))?, path)
    }

    /// As `save_preset`, with no kernel.
    pub fn save(&self, name: &str, controls: &Controls) -> Result<(), PresetError> {
        self.save_preset(name, &Preset::from_controls(controls))
    }

    /// Replaces the user's preset of this name, if there is one. Its description and category are
    /// kept where the new one has none.
    pub fn save_preset(&self, name: &str, preset: &Preset) -> Result<(), PresetError> {
        let path = self.user_file(name).or_else(|_| self.new_path(name))?;
        let (old, mut preset) = (Self::load_file(&path).unwrap_or_default(), preset.clone());
        if preset.description.is_empty() {
            preset.description = old.description;
        }
        if preset.category.is_empty() {
            preset.category = old.category;
        }
        user_files::write(&self.folder, &path, &preset.to_text()).map_err(at(&path))
    }

    pub fn rename(&self, name: &str, new_name: &str) -> Result<(), PresetError> {
        let path = self.user_file(name)?;
        if self.user_file(new_name).is_ok_and(|other| other != path) {
            return Err(PresetError::Exists(new_name.trim().to_owned()));
        }
        fs::rename(&path, self.new_path(new_name)?).map_err(at(&path))
    }

    pub fn delete(&self, name: &str) -> Result<(), PresetError> {
        let path = self.user_file(name)?;
        fs::remove_file(&path).map_err(at(&path))
    }

    fn user_files(&self) -> Vec<(String, PathBuf)> {
        let mut files = user_files::with_extension(&self.folder, EXTENSION);
        files.sort_by_cached_key(|(name, _)| (folded(name), name.clone()));
        files
    }

    fn user_file(&self, name: &str) -> Result<PathBuf, PresetError> {
        match (find(&self.user_files(), name), find(BUILT_IN, name)) {
            (Some(path), _) => Ok(path.clone()),
            (None, Some(_)) => Err(PresetError::BuiltIn(name.to_owned())),
            (None, None) => Err(PresetError::NotFound(name.to_owned())),
        }
    }

    /// The rules are the strictest system's, so that presets can be passed around.
    fn new_path(&self, name: &str) -> Result<PathBuf, PresetError> {
        let name = name.trim();
        let reason = if find(BUILT_IN, name).is_some() {
            "a built-in preset has it"
        } else if name.is_empty() {
            "it is empty"
        } else if name.len() > MAX_NAME_BYTES {
            "it is too long"
        } else if name.starts_with('.') {
            "it starts with a dot"
        } else if name
            .contains(|letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter))
        {
            r#"a file name cannot have any of / \ : * ? " < > |"#
        } else {
            return Ok(self.folder.join(format!("{name}.{EXTENSION}")));
        };
        Err(PresetError::BadName {
            name: name.to_owned(),
            reason,
        })
    }
}

/// The user's come first, so that a preset added in a later release never hides one of theirs.
fn load_among(files: &[(String, PathBuf)], name: &str) -> Result<Preset, PresetError> {
    match (find(files, name), find(BUILT_IN, name)) {
        (Some(path), _) => PresetLibrary::load_file(path),
        (None, Some(text)) => parse(text, Path::new(name)),
        (None, None) => Err(PresetError::NotFound(name.to_owned())),
    }
}

/// The exact name if it is there, else one that differs only in spelling.
fn find<'a, T>(presets: &'a [(impl AsRef<str>, T)], name: &str) -> Option<&'a T> {
    let exact = presets.iter().find(|it| it.0.as_ref() == name);
    let alike = || (presets.iter()).find(|it| folded(it.0.as_ref()) == folded(name));
    Some(&exact.or_else(alike)?.1)
}

/// A dash before a digit is a minus: `Pitch -5` is not `Pitch 5`.
fn folded(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let is_gap = |at: usize, letter| {
        letter == '_' || (letter == '-' && !name[at + 1..].starts_with(char::is_numeric))
    };
    name.char_indices()
        .map(|(at, letter)| if is_gap(at, letter) { ' ' } else { letter })
        .collect()
}

fn parse(text: &str, path: &Path) -> Result<Preset, PresetError> {
    Preset::parse(text).map_err(|mistake| PresetError::Syntax {
        path: path.to_owned(),
        mistake,
    })
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> PresetError {
    |cause| match cause.kind() {
        io::ErrorKind::FileTooLarge => PresetError::TooLarge(path.to_owned()),
        _ => PresetError::Io {
            path: path.to_owned(),
            cause,
        },
    }
}
