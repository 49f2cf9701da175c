//! Controls and presets, and two drivers of one [`Stream`]: `realtime` for hosts, `offline` for files.

pub mod controls;
pub mod kernels;
pub mod notes;
pub mod presets;
pub mod scala;
pub mod song;
pub mod text;
pub mod user_files;

mod broadcast;
mod display;
mod format;
mod links;
mod midi_out;
mod offline;
mod poller;
mod realtime;
mod renderer;
mod stream;
mod transcription;

pub use controls::scale_notes;
pub use display::*;
pub use format::{SAMPLE_RATES_HZ, STRETCHES, SetupError, StreamFormat};
pub use links::Links;
pub use offline::{Stretcher, TimeMap, render_clip};
pub use realtime::Shifter;
pub use renderer::*;
pub use sinebank_dsp::effects::stretch::morph;
pub use sinebank_dsp::effects::{FrozenLink, FrozenSpectrum};
pub use sinebank_dsp::follow::KeySet;
pub use sinebank_dsp::midi::NoteEvent;
pub use sinebank_dsp::pitch::{ClipPitch, Gamut, Scale, TuningTable};
pub use sinebank_dsp::pitch::{Key, PitchReading, Tuning, VoicePitch};
pub use sinebank_math::MAX_CHANNELS;
pub use stream::{Stream, Transport};
