//! What is asked for, by the command's flags or by Python's keywords.

use crate::automation::Automation;
use crate::midi::TimedNote;
use crate::values::Tempo;
use anyhow::{Context, Result, bail};
use sinebank_engine::DeviceChoice;
use sinebank_engine::controls::Control;
use sinebank_engine::kernels::{KernelChoice, KernelError, KernelLibrary};
use sinebank_engine::notes::NoteEdit;
use sinebank_engine::presets::{Preset, PresetError, PresetLibrary};
use sinebank_engine::scala::Scala;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Options {
    /// A name or a file.
    pub preset: Option<PathBuf>,
    pub controls: Vec<(Control, f32)>,
    /// As they were typed, since the kernel says what that means.
    pub knobs: Vec<(Control, String)>,
    pub automation: Automation,
    /// In order of time.
    pub midi: Option<Vec<TimedNote>>,
    /// Each with the number of its line.
    pub notes: Option<Vec<(usize, NoteEdit)>>,
    /// A name, a file, or `none`.
    pub kernel: Option<String>,
    /// A name, a file, or `none`.
    pub scl: Option<PathBuf>,
    pub kbm: Option<PathBuf>,
    pub bpm: Option<f64>,
    /// Of this, `tempo` and `duration_seconds`, at most one is given.
    pub stretch: Option<f64>,
    pub tempo: Option<Tempo>,
    pub duration_seconds: Option<f64>,
    pub to_note: Option<f32>,
    pub looped: bool,
    pub tail: bool,
    pub no_tail: bool,
    pub stereo: bool,
    pub mono: bool,
    /// Without one, the user's default.
    pub device: Option<DeviceChoice>,
}

impl Options {
    pub(crate) fn preset(&self) -> Result<Preset> {
        let preset = self.preset.as_deref().map(load_preset).transpose()?;
        Ok(preset.unwrap_or_default())
    }

    /// The tuning to play, given the preset's.
    pub(crate) fn scala(&self, preset: Option<Scala>) -> Result<Option<Scala>> {
        let scala = self.scl.as_deref().map_or(Ok(preset), load_scala)?;
        let Some(kbm) = &self.kbm else {
            return Ok(scala);
        };
        let scala = scala.context("--kbm needs a tuning to map, from --scl")?;
        let mapped = scala.with_map_file(kbm).map(Some);
        mapped.with_context(|| format!("cannot read {}", kbm.display()))
    }

    /// The kernel to play, given the preset's.
    pub(crate) fn kernel(&self, preset: Option<KernelChoice>) -> Result<Option<KernelChoice>> {
        match self.kernel.as_deref() {
            None => Ok(preset),
            Some(name) if KernelChoice::means_none(name) => Ok(None),
            Some(name_or_file) => load_kernel(name_or_file).map(Some),
        }
    }
}

/// A name comes before a file, so that a stray file called `choir` changes nothing.
fn load_preset(name_or_file: &Path) -> Result<Preset> {
    match PresetLibrary::user().load(&name_or_file.to_string_lossy()) {
        Err(PresetError::NotFound(name)) if !name_or_file.exists() => {
            bail!("`{name}` is neither a preset nor a file; `sinebank presets` lists the presets")
        }
        Err(PresetError::NotFound(_)) => Ok(PresetLibrary::load_file(name_or_file)?),
        found => Ok(found?),
    }
}

/// A name comes before a file, so that a stray file called `bell` changes nothing.
pub fn load_kernel(name_or_file: &str) -> Result<KernelChoice> {
    match KernelLibrary::user().load(name_or_file) {
        Err(KernelError::NotFound(_)) => {}
        found => return Ok(found?),
    }
    let (file, name) = match name_or_file.rsplit_once(':') {
        _ if Path::new(name_or_file).exists() => (name_or_file, None),
        Some((file, name)) if Path::new(file).exists() => (file, Some(name)),
        _ => bail!(
            "`{name_or_file}` is neither a kernel nor a file; `sinebank kernels` lists the kernels"
        ),
    };
    Ok(KernelChoice::from_file(Path::new(file), name)?)
}

/// A name comes before a file, so that a stray file called `just` changes nothing.
fn load_scala(name_or_file: &Path) -> Result<Option<Scala>> {
    let name = name_or_file.to_string_lossy();
    match Scala::built_in(&name) {
        None if Scala::means_none(&name) => Ok(None),
        None if !name_or_file.exists() => {
            let names = Scala::built_in_names().join(", ");
            bail!("`{name}` is neither a file nor one of the tunings {names}")
        }
        None => (Scala::from_file(name_or_file).map(Some)).context(format!("cannot read {name}")),
        built_in => Ok(built_in),
    }
}
