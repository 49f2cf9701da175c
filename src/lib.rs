//! A pitch shifter that analyses sound with an STFT and plays it back on an oscillator bank.
//!
//! ```
//! use sinebank::{Control, Controls, DeviceChoice, Shifter, StreamFormat};
//!
//! let mut controls = Controls::default();
//! controls.set(Control::PITCH, 7.0);
//! let format = StreamFormat::new(48_000, 1, 512);
//! let mut shifter = Shifter::new(format, &controls, DeviceChoice::Cpu)?;
//!
//! let mut block = [0.0; 512];
//! shifter.process(&mut [&mut block]);
//! # Ok::<(), sinebank::SetupError>(())
//! ```

mod analysis;
mod bank;
mod controls;
#[cfg(feature = "plugin")]
mod editor;
mod engine;
#[cfg(feature = "plugin")]
mod plugin;
mod presets;
mod trigonometry;
mod voices;

pub use controls::{Control, Controls};
pub use engine::{DeviceChoice, SetupError, Shifter, StreamFormat};

/// What the command, the tests and the benchmarks share with the plugin. It changes freely.
#[doc(hidden)]
pub mod internal {
    pub mod bank {
        pub use crate::bank::*;
    }
    pub mod controls {
        pub use crate::controls::*;
    }
    #[cfg(feature = "plugin")]
    pub mod editor {
        pub use crate::editor::*;
    }
    #[cfg(feature = "plugin")]
    pub mod plugin {
        pub use crate::plugin::*;
    }
    pub mod presets {
        pub use crate::presets::*;
    }
    pub mod engine {
        pub use crate::engine::*;
    }
}
