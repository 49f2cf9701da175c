//! The frozen spectrum, on its way to and from saved state.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrozenSpectrum {}

/// Shared by the audio thread and whichever thread saves state. It outlives each shifter.
#[derive(Clone, Default)]
pub struct FrozenLink;

impl FrozenLink {
    /// Not for the audio thread.
    pub fn save(&self) -> Option<FrozenSpectrum> {
        None
    }

    /// Not for the audio thread.
    pub fn restore(&self, _spectrum: Option<FrozenSpectrum>) {}
}
