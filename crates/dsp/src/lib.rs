//! Samples to frames of oscillators, in three stages that meet only at an [`AnalysisFrame`]:
//!
//! ```text
//! samples -> Analyser -> AnalysisFrame -> Effects -> AnalysisFrame -> Synthesiser -> Frame
//! ```
//!
//! [`FrameSettings::needs`] decides once a frame what must be measured. Nothing here knows of blocks
//! or latency. Frames are one `Plan::hop_samples` apart in the output, and as far apart in the input
//! as the caller feeds the analyser.
#![allow(
    clippy::needless_range_loop,
    reason = "iterator adapters are often not inlined into code for another instruction set"
)]

pub mod analysis;
pub mod edits;
pub mod effects;
pub mod expansion;
mod fir;
pub mod follow;
pub mod formants;
mod input;
mod lanes;
pub mod midi;
pub mod pitch;
mod plan;
mod ramp;
mod settings;
mod synthesiser;
#[cfg(test)]
mod testing;
pub mod voices;

pub use analysis::{Analyser, AnalysisFrame, Needs};
pub use effects::Effects;
pub use plan::{Crossfade, Mode, Plan};
pub use settings::FrameSettings;
pub use synthesiser::{SynthesisSettings, Synthesiser};
