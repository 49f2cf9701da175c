//! A Standard MIDI File as notes with times.

mod notes;
#[cfg(test)]
mod tests;
mod track;

pub use notes::Notes;

use crate::small_file;
use anyhow::{Context, Result, anyhow, ensure};
use midly::{Format, Timing};
use sinebank_engine::NoteEvent;
use std::path::Path;
use track::Track;

const MAX_FILE_MEGABYTES: u64 = 16;

/// A file that has been checked. It is kept as its bytes, which are its smallest form.
pub struct Song {
    bytes: Vec<u8>,
    timing: Timing,
}

impl Song {
    pub fn load(path: &Path) -> Result<Self> {
        let song = small_file::read(path, MAX_FILE_MEGABYTES).and_then(Self::new);
        song.with_context(|| format!("cannot read {}", path.display()))
    }

    fn new(bytes: Vec<u8>) -> Result<Self> {
        let (header, chunks) = midly::parse(&bytes)
            .map_err(|error| anyhow!("it is not a whole Standard MIDI File ({error})"))?;
        ensure!(
            header.format != Format::Sequential,
            "it is a MIDI file of type 2; export it as type 0 or 1"
        );
        let counts_time = match header.timing {
            Timing::Metrical(ticks_per_beat) => ticks_per_beat > 0,
            Timing::Timecode(_, ticks_per_frame) => ticks_per_frame > 0,
        };
        ensure!(counts_time, "its header gives 0 ticks to a beat");
        let (promised_tracks, mut found_tracks) = (chunks.size_hint().0.max(1), 0);
        for mut track in tracks(&bytes) {
            found_tracks += 1;
            ensure!(found_tracks <= u16::MAX.into(), "it has too many tracks");
            let name = || format!("track {found_tracks}");
            while track.next().with_context(name)?.is_some() {}
        }
        ensure!(
            found_tracks >= promised_tracks,
            "it is truncated or damaged: it has {found_tracks} of its {promised_tracks} tracks"
        );
        let timing = header.timing;
        Ok(Self { bytes, timing })
    }

    pub fn notes(&self) -> Notes<'_> {
        Notes::new(tracks(&self.bytes).collect(), self.timing)
    }

    pub fn has_notes(&self) -> bool {
        (self.notes()).any(|note| matches!(note.event, NoteEvent::On { .. }))
    }
}

fn tracks(bytes: &[u8]) -> impl Iterator<Item = Track<'_>> {
    let chunks = midly::parse(bytes).into_iter().flat_map(|file| file.1);
    chunks.flatten().map(Track::new)
}
