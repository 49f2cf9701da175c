//! A value of the `kernel` setting.

use super::error::KernelError;
use crate::controls::Control;
use crate::user_files;
use serde::{Deserialize, Serialize};
use sinebank_kernel::{KNOBS, Kernel, Program};
use std::path::Path;
use std::sync::Arc;

/// A checked kernel, with the whole source that it is from. Two are equal if their names and
/// sources are, wherever they were found.
#[derive(Clone, Debug)]
pub struct KernelChoice {
    kernel: Arc<Kernel>,
    source: Arc<str>,
    file: Option<Arc<Path>>,
}

/// What a project holds of its kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedKernel {
    pub name: String,
    pub source: String,
}

impl PartialEq for KernelChoice {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name() && self.source == other.source
    }
}

impl KernelChoice {
    /// For source that is being edited: the kernel of this name if it is still there, or else the
    /// first.
    pub fn from_source(source: &str, preferred_name: &str) -> Result<Self, KernelError> {
        let all = Self::all_in(source, None)?;
        Ok(Self::named(&all, preferred_name).unwrap_or(&all[0]).clone())
    }

    /// Without a name, the file's only kernel, or the one that is named as the file is.
    pub fn from_file(file: &Path, name: Option<&str>) -> Result<Self, KernelError> {
        let source = user_files::read(file).map_err(KernelError::io(file))?;
        Self::pick(&Self::all_in(&source, Some(file))?, name)
    }

    /// Whether this is how a person asks for no kernel.
    pub fn means_none(name: &str) -> bool {
        ["", "none", "off"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(name.trim()))
    }

    pub fn name(&self) -> &str {
        self.kernel.name()
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn kernel(&self) -> &Arc<Kernel> {
        &self.kernel
    }

    /// `None` for one that is built in, edited, or known only from a project or preset.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The knobs that its comments give a default, each with that position.
    pub fn knob_defaults(&self) -> impl Iterator<Item = (Control, f32)> {
        let default = |knob| self.kernel.knob_range(knob)?.default_position();
        (0..KNOBS).filter_map(move |knob| Some((Control::knob(knob), default(knob)?)))
    }

    pub fn saved(&self) -> SavedKernel {
        SavedKernel {
            name: self.name().to_owned(),
            source: self.source().to_owned(),
        }
    }

    pub(super) fn in_file(self, file: Option<&Path>) -> Self {
        let file = file.map(Arc::from);
        Self { file, ..self }
    }

    /// Never empty.
    pub(crate) fn all_in(source: &str, file: Option<&Path>) -> Result<Vec<Self>, KernelError> {
        let program = Program::parse(source).map_err(|mistake| KernelError::Mistake {
            file: file.map(Path::to_owned),
            mistake,
        })?;
        let source = Arc::<str>::from(user_files::with_unix_line_ends(source));
        let choice = |kernel: &Arc<Kernel>| Self {
            kernel: kernel.clone(),
            source: source.clone(),
            file: file.map(Arc::from),
        };
        Ok(program.kernels().iter().map(choice).collect())
    }

    /// One of the kernels of one source.
    pub(crate) fn pick(all: &[Self], name: Option<&str>) -> Result<Self, KernelError> {
        let file = all.first().and_then(Self::file);
        let found = match (name, all) {
            (Some(name), _) => Self::named(all, name),
            (None, [only]) => Some(only),
            (None, _) => file.and_then(|file| Self::named(all, file.file_stem()?.to_str()?)),
        };
        found.cloned().ok_or_else(|| KernelError::NotAmong {
            file: file.map(Path::to_owned),
            names: all.iter().map(|it| it.name().to_owned()).collect(),
        })
    }

    /// The exact name if it is there, else one that differs only in letter case.
    pub(super) fn named<'a>(all: &'a [Self], name: &str) -> Option<&'a Self> {
        let alike = all.iter().filter(|it| it.name().eq_ignore_ascii_case(name));
        alike.min_by_key(|it| it.name() != name)
    }
}
