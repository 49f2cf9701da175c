//! A whole sound through the engine, for the command and the Python package, which therefore give
//! the same samples. It knows no audio file.
//!
//! ```text
//! Options -> Settings -> Plan -> Player
//! as asked   with the    for one  blocks in, blocks out,
//!            preset      input    with the tail or the loop
//! ```

pub mod automation;
pub mod midi;

mod block;
mod looping;
mod note_edits;
mod notes_report;
mod options;
mod plan;
mod player;
mod requirements;
mod settings;
mod tail;
mod values;

pub use block::{BLOCK_SAMPLES, Block, append, peak, take_first};
pub use notes_report::NotesReport;
pub use options::{Options, load_kernel};
pub use plan::{Plan, stream_format};
pub use player::Player;
pub use requirements::check_requirements;
pub use settings::Settings;
pub use values::{Tempo, read_bpm, read_duration, read_note, read_tempo};
