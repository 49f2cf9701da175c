//! The stages that rewrite an `AnalysisFrame` for all voices alike.

mod chain;
mod harmonic_slope;
mod harmonics;
mod medians;
mod model;
mod phase_advance;
mod selection;
mod separation;
pub mod stretch;

pub use chain::{EffectSettings, Effects};
pub(crate) use harmonic_slope::HarmonicSlope;
pub use model::{FrozenLink, FrozenSpectrum, ModelSettings};
pub use selection::SelectionSettings;
pub use separation::SeparationSettings;
