//! Every control, described once. The plugin, the editor, the command and presets all read this.

mod notation;
mod note_values;
mod rows;
mod scales;
mod spec;
mod table;
mod text;
mod values;

pub use notation::Notation;
pub use scales::{gamut_of, scale_notes, scale_of};
pub use sinebank_dsp::Mode;
pub use sinebank_dsp::expansion::{REFERENCE_BPM, synced_delay_ms};
pub use sinebank_dsp::follow::Follow;
pub use sinebank_dsp::voices::VOICE_COUNT;
pub use spec::{Group, Kind, Spec, Taper, Unit};
pub use table::{ALL_BINS, Control, VoiceControl};
pub use text::ValueError;
pub use values::{Controls, Keep, MidiMode, MidiOut};
