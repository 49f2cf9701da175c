//! The `scl` setting: a tuning from Scala's files, which takes the place of `scale`.

mod format;
mod link;
#[cfg(test)]
mod tests;

pub use link::{ScalaFeed, ScalaLink};

use crate::presets::SyntaxError;
use crate::user_files::{self, MAX_FILE_BYTES};
use format::{KeyMap, ScaleFile};
use serde::{Deserialize, Serialize};
use sinebank_dsp::pitch::TuningTable;
use std::io;
use std::path::Path;

macro_rules! tunings {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../../../tunings/", $name, ".scl"))),)*]
    };
}

const BUILT_IN: [(&str, &str); 5] = tunings!("just" "meantone" "19-equal" "24-equal" "maqam-rast");

/// A scale, and perhaps a keyboard map. It holds their text, and so depends on no file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ScalaText", into = "ScalaText")]
pub struct Scala {
    text: ScalaText,
    table: &'static TuningTable,
}

/// What projects and presets store. The files' comments are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScalaText {
    pub name: String,
    pub scl: String,
    pub kbm: Option<String>,
}

impl Scala {
    pub fn built_in_names() -> [&'static str; BUILT_IN.len()] {
        BUILT_IN.map(|(name, _)| name)
    }

    /// `Maqam Rast` also finds `maqam-rast`.
    pub fn built_in(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase().replace([' ', '_'], "-");
        let (name, text) = BUILT_IN.into_iter().find(|it| it.0 == name)?;
        Self::parse(name, text).ok()
    }

    /// Whether this word asks for no tuning.
    pub fn means_none(name: &str) -> bool {
        ["none", "off"].contains(&&*name.trim().to_lowercase())
    }

    /// From the bytes of a `.scl` file.
    pub fn parse(name: &str, scl: impl AsRef<[u8]>) -> Result<Self, SyntaxError> {
        Self::new(name, scl.as_ref(), None)
    }

    /// With the bytes of a `.kbm` file, in place of any map that it had.
    pub fn with_map(&self, kbm: impl AsRef<[u8]>) -> Result<Self, SyntaxError> {
        Self::new(self.name(), self.text.scl.as_bytes(), Some(kbm.as_ref()))
    }

    pub fn without_map(&self) -> Self {
        Self::parse(self.name(), &self.text.scl).unwrap_or_else(|_| self.clone())
    }

    pub fn from_file(path: &Path) -> io::Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::parse(&name, read(path)?).map_err(io::Error::other)
    }

    pub fn with_map_file(&self, path: &Path) -> io::Result<Self> {
        self.with_map(read(path)?).map_err(io::Error::other)
    }

    pub fn name(&self) -> &str {
        &self.text.name
    }

    pub fn description(&self) -> &str {
        self.text.scl.lines().next().unwrap_or_default()
    }

    /// A map says where the first degree lies, in place of `key` and `tuning`.
    pub fn has_map(&self) -> bool {
        self.text.kbm.is_some()
    }

    pub fn text(&self) -> &ScalaText {
        &self.text
    }

    pub fn table(&self) -> &'static TuningTable {
        self.table
    }

    fn new(name: &str, scl: &[u8], kbm: Option<&[u8]>) -> Result<Self, SyntaxError> {
        let scale = ScaleFile::parse(scl)?;
        let map = kbm.map(|kbm| KeyMap::parse(kbm, &scale)).transpose()?;
        Ok(Self {
            table: map.as_ref().map_or_else(|| scale.table(), |map| map.table),
            text: ScalaText {
                name: name.replace(char::is_control, " ").trim().to_owned(),
                scl: scale.text,
                kbm: map.map(|map| map.text),
            },
        })
    }
}

impl TryFrom<ScalaText> for Scala {
    type Error = SyntaxError;

    fn try_from(text: ScalaText) -> Result<Self, SyntaxError> {
        let kbm = text.kbm.as_deref().map(str::as_bytes);
        Self::new(&text.name, text.scl.as_bytes(), kbm)
    }
}

impl From<Scala> for ScalaText {
    fn from(scala: Scala) -> Self {
        scala.text
    }
}

fn read(path: &Path) -> io::Result<String> {
    user_files::read(path).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => io::Error::other(format!(
            "it is over the limit of {} kB",
            MAX_FILE_BYTES / 1024
        )),
        _ => error,
    })
}
