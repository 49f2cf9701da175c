//! The core that both drivers share: all that lies between controls and input, and the output.

mod analysers;
mod channel_group;
mod clock;
mod control_delay;
mod cuts;
mod feedback;
mod limiter;
mod mixer;
mod overlap;
mod sample;
mod schedule;
mod settings;
mod signal_path;
mod smoother;

pub(crate) use analysers::Analysers;
pub use clock::Transport;
pub(crate) use sample::sanitise;
pub(crate) use schedule::FrameStep;
pub(crate) use settings::{expansion_settings, frame_settings, plan_for};
pub use signal_path::Stream;
