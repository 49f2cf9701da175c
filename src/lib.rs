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
//!
//! # A whole clip
//!
//! [`render_clip`] shifts and stretches in one call, and its result lines up with the clip.
//!
//! ```
//! use sinebank::{Control, Controls, render_clip};
//!
//! let mut controls = Controls::default();
//! controls.set(Control::PITCH, -2.0);
//! let clip = [vec![0.0; 4_800], vec![0.0; 4_800]];
//! let slower = render_clip(&clip, 48_000, &controls, 1.25)?;
//! assert_eq!(slower[1].len(), 6_000);
//! # Ok::<(), sinebank::SetupError>(())
//! ```
//!
//! # A long stretch
//!
//! A [`Stretcher`] does the same a block at a time.
//!
//! ```
//! use sinebank::{Controls, DeviceChoice, StreamFormat, Stretcher};
//!
//! let format = StreamFormat::new(48_000, 1, 4_096);
//! let mut stretcher = Stretcher::new(format, &Controls::default(), 0.8, DeviceChoice::Cpu)?;
//! let mut output = [Vec::new()];
//! for block in vec![0.0; 10_000].chunks(4_096) {
//!     stretcher.process(&[block], &mut output);
//! }
//! stretcher.finish(&mut output);
//! assert_eq!(output[0].len(), 8_000);
//! # Ok::<(), sinebank::SetupError>(())
//! ```
//!
//! # The mode
//!
//! A control with a list, such as `live-latency`, is set to a place in it: here 12, 8, 6 or 4 ms.
//!
//! ```
//! use sinebank::{Control, Controls, DeviceChoice, Mode, Shifter, StreamFormat};
//!
//! let mut controls = Controls::default();
//! controls.set_mode(Mode::Live);
//! let format = StreamFormat::new(48_000, 1, 64);
//! assert_eq!(Shifter::new(format, &controls, DeviceChoice::Cpu)?.latency_samples(), 576);
//!
//! controls.set(Control::LIVE_LATENCY, 2.0);
//! assert_eq!(Shifter::new(format, &controls, DeviceChoice::Cpu)?.latency_samples(), 288);
//! # Ok::<(), sinebank::SetupError>(())
//! ```
//!
//! # Notes
//!
//! ```
//! use sinebank::{Controls, DeviceChoice, MidiMode, NoteEvent, Shifter, StreamFormat};
//!
//! let mut controls = Controls::default();
//! controls.set_midi_mode(MidiMode::Relative);
//! let format = StreamFormat::new(48_000, 1, 8_192);
//! let mut shifter = Shifter::new(format, &controls, DeviceChoice::Cpu)?;
//!
//! // A fifth above the root, which is key 60.
//! shifter.play_note(NoteEvent::On { channel: 0, key: 67, velocity: 1.0 });
//! let mut block = Vec::from_iter((0..8_192).map(|n| 0.5 * (0.05 * n as f32).sin()));
//! shifter.process(&mut [&mut block]);
//! assert!(block.iter().any(|&sample| sample > 0.1));
//! # Ok::<(), sinebank::SetupError>(())
//! ```

#[cfg(feature = "plugin")]
mod editor;
#[cfg(feature = "plugin")]
mod plugin;

#[cfg(feature = "plugin")]
#[doc(hidden)]
pub use plugin::app;
pub use sinebank_engine::controls::{Control, Controls, MidiMode, Mode};
pub use sinebank_engine::{
    DeviceChoice, NoteEvent, SetupError, Shifter, StreamFormat, Stretcher, render_clip,
};

/// Lets the unit tests assert that the audio thread does not allocate.
#[cfg(test)]
#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;
