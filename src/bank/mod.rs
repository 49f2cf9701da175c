//! Oscillators to samples.

mod frame;
mod reference;

pub use frame::{Frame, FrameLayout, FrameVoice, NyquistFade};
pub use reference::render_exactly;
