//! Kernels by name: the built-in ones and a folder of the user's.

use super::built_in::BUILT_IN;
use super::choice::KernelChoice;
use super::error::KernelError;
use crate::user_files;
use sinebank_kernel::{KNOBS, Kernel, TokenKind, tokens};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const EXTENSION: &str = "cl";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelEntry {
    pub name: String,
    pub description: String,
    /// Each one's name, and its values if it has a range.
    pub knobs: [Option<String>; KNOBS],
    pub built_in: bool,
    /// For a file that cannot be used, which is listed under its own name.
    pub error: Option<KernelError>,
}

/// Every method reads the folder afresh, so none belongs on an audio thread or in each repaint.
#[derive(Clone, Debug)]
pub struct KernelLibrary {
    folder: PathBuf,
}

struct UserFile {
    stem: String,
    path: PathBuf,
    source: Result<String, KernelError>,
}

impl UserFile {
    fn kernels(&self) -> Result<Vec<KernelChoice>, KernelError> {
        KernelChoice::all_in(&self.source.clone()?, Some(&self.path))
    }

    /// Whether it has `void name(Partial *p)`, which can be told in spite of mistakes elsewhere.
    fn declares(&self, name: &str) -> bool {
        let source = self.source.as_deref().unwrap_or_default();
        let code =
            tokens(source).filter(|it| !matches!(it.kind, TokenKind::Space | TokenKind::Comment));
        Vec::from_iter(code.map(|token| token.text)).windows(7).any(|words| {
            matches!(words, ["void", found, "(", "Partial", "*", _, ")"] if found.eq_ignore_ascii_case(name))
        })
    }
}

impl KernelLibrary {
    /// With the user's kernels beside the user's presets, or in `SINEBANK_KERNELS`.
    pub fn user() -> Self {
        let standard = || user_files::presets_folder().with_file_name("kernels");
        Self::in_folder(std::env::var_os("SINEBANK_KERNELS").map_or_else(standard, PathBuf::from))
    }

    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The built-in kernels, then the user's, with one entry for each name.
    pub fn list(&self) -> Vec<KernelEntry> {
        let entry = |choice: &KernelChoice| KernelEntry {
            name: choice.name().to_owned(),
            description: choice.kernel().description().to_owned(),
            knobs: std::array::from_fn(|knob| describe_knob(choice.kernel(), knob)),
            built_in: choice.file().is_none(),
            error: None,
        };
        let users = self.user_files().flat_map(|file| match file.kernels() {
            Ok(kernels) => kernels.iter().map(entry).collect(),
            Err(error) => vec![KernelEntry {
                name: file.stem,
                error: Some(error),
                ..KernelEntry::default()
            }],
        });
        let mut seen = HashSet::new();
        let mut entries = Vec::from_iter(users.chain(BUILT_IN.iter().map(entry)));
        entries.retain(|entry| entry.error.is_some() || seen.insert(entry.name.to_lowercase()));
        entries.sort_by_key(|entry| !entry.built_in);
        entries
    }

    /// By its own name or its file's, in any letter case. The user's come first, so that a kernel
    /// added in a later release never hides one of theirs.
    pub fn load(&self, name: &str) -> Result<KernelChoice, KernelError> {
        let name = name.trim();
        let files = Vec::from_iter(self.user_files());
        if let Some(file) = files.iter().find(|file| file.declares(name)) {
            return KernelChoice::pick(&file.kernels()?, Some(name));
        }
        let namesake = (files.iter()).find(|file| file.stem.eq_ignore_ascii_case(name));
        let namesake = namesake.map(UserFile::kernels).transpose()?;
        match (KernelChoice::built_in(name), namesake) {
            (Some(built_in), _) => Ok(built_in),
            (None, Some(kernels)) => KernelChoice::pick(&kernels, None),
            (None, None) => Err(KernelError::NotFound(name.to_owned())),
        }
    }

    /// Writes the source over the user's file that has this kernel, or else to a new file.
    pub fn save(&self, choice: &KernelChoice) -> Result<KernelChoice, KernelError> {
        let name = choice.name();
        let files = Vec::from_iter(self.user_files());
        let old = (files.iter().find(|file| file.declares(name)))
            .or_else(|| (files.iter()).find(|file| file.stem.eq_ignore_ascii_case(name)));
        if let Some(old) = old {
            let kept = KernelChoice::all_in(choice.source(), None)?;
            let is_lost = |it: &KernelChoice| KernelChoice::named(&kept, it.name()).is_none();
            let lost = match old.kernels() {
                Ok(kernels) => (kernels.into_iter().find(is_lost))
                    .map(|lost| format!("its kernel `{}`", lost.name())),
                Err(_) => Some("the unfinished work in it".to_owned()),
            };
            if let Some(lost) = lost {
                let file = old.path.clone();
                return Err(KernelError::WouldLose { file, lost });
            }
        }
        let new_path = || self.folder.join(format!("{name}.{EXTENSION}"));
        let path = old.map_or_else(new_path, |old| old.path.clone());
        user_files::write(&self.folder, &path, choice.source()).map_err(KernelError::io(&path))?;
        Ok(choice.clone().in_file(Some(&path)))
    }

    /// Ties a choice to the file that has exactly its source, if any has. One that is brought back by
    /// undo, after its file has changed, is thus not reloaded from it.
    pub(super) fn locate(&self, choice: KernelChoice) -> KernelChoice {
        let own = choice.file().map(Path::to_owned);
        let others = self.paths().into_iter().map(|(_, path)| path);
        let file = own.into_iter().chain(others).find(|path| {
            let text = user_files::read(path).unwrap_or_default();
            user_files::with_unix_line_ends(&text) == choice.source()
        });
        choice.in_file(file.as_deref())
    }

    fn paths(&self) -> Vec<(String, PathBuf)> {
        let mut files = user_files::with_extension(&self.folder, EXTENSION);
        files.sort_by_cached_key(|(stem, path)| (stem.to_lowercase(), path.clone()));
        files
    }

    fn user_files(&self) -> impl Iterator<Item = UserFile> {
        self.paths().into_iter().map(|(stem, path)| UserFile {
            source: user_files::read(&path).map_err(KernelError::io(&path)),
            stem,
            path,
        })
    }
}

fn describe_knob(kernel: &Kernel, knob: usize) -> Option<String> {
    let values = (kernel.knob_range(knob)).map(|range| format!(" ({})", range.allowed_values()));
    Some(kernel.knob_name(knob)?.to_owned() + &values.unwrap_or_default())
}
