//! The notes and bars that a host has played, kept against the song's position.
//!
//! ```text
//! audio thread: SongTap -> queue -> Take and Bars -> SongLink::song -> the roll, saved state
//! ```

mod bars;
mod forecast;
mod kept_note;
mod link;
mod take;
mod tap;

pub use bars::{Bar, Bars};
pub use forecast::{Forecaster, VoiceForecast};
pub use kept_note::{KeptNote, Point, centre};
pub use link::{HostPosition, Song, SongLink};
pub use take::{NoteFrame, SHORTEST_NOTE_SECONDS, Take, is_jump};
pub(crate) use tap::SongTap;
