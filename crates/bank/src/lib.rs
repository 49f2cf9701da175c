//! Oscillators to samples.
#![allow(
    clippy::needless_range_loop,
    reason = "iterator adapters are often not inlined into code for another instruction set"
)]

mod cpu;
mod device;
mod expansion;
mod frame;
mod nyquist_fade;
mod reduction;
mod reference;
mod resident;
mod synthetic;
mod thinner;

pub use cpu::{CopyExpander, CopyPass, CpuEngine, InstructionSet, Interrupt};
pub use device::*;
pub use expansion::{
    Bus, BusRoute, CopyRow, CopyUniforms, ENVELOPE_POINTS, Expansion, KERNELS_AT_ONCE, MAX_BUSES,
    MAX_COPIES, NO_PAST, Peaks, PhaseLink, VoiceCopy,
};
pub use frame::{Frame, FrameLayout, FrameVoice};
pub use nyquist_fade::NyquistFade;
pub use reduction::{Reducer, WHOLE_COPIES};
pub use reference::render_exactly;
pub use resident::{resident, touch};
pub use synthetic::{Load, error_db};
pub use thinner::Thinner;
