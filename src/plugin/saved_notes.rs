//! The `notes` field of saved state: the edits, and the heard notes and bars that show them in place.

use base64::prelude::{BASE64_STANDARD, Engine};
use miniz_oxide::{deflate, inflate};
use serde::{Deserialize, Serialize};
use sinebank_engine::Links;
use sinebank_engine::notes::NoteEdit;
use sinebank_engine::song::{Bar, KeptNote, Point};

/// A host may save at every gesture.
const COMPRESSION_LEVEL: u8 = 3;
/// Over a week of singing.
const MOST_UNPACKED_BYTES: usize = 256 << 20;
/// A longer note is damaged, and cutting it would take any amount of memory.
const MOST_MS_PER_POINT: u64 = 100;
/// Of a pitch and of a level: they are saved in cents and decibels.
const STEPS_PER_UNIT: [f32; 2] = [100.0, 1.0];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedNotes {
    edits: Vec<NoteEdit>,
    /// A JSON list of `PackedNote`, compressed by Deflate, in Base64.
    heard: String,
    bars: Vec<Bar>,
}

/// Its start and end in milliseconds and its centre, and then its pitches and its levels. Each of
/// those is a step from the one before.
type PackedNote = (u64, u64, f32, [Vec<i32>; 2]);

impl SavedNotes {
    /// Without edits there is nothing to save, since the next pass hears the notes again.
    pub fn of(links: &Links, other_side_has_edits: bool) -> Option<Self> {
        let edits = links.edits.get();
        let song = (other_side_has_edits || !edits.is_empty()).then(|| links.song.song())?;
        let json = serde_json::to_vec(&Vec::from_iter(song.notes.iter().map(pack)));
        let packed = deflate::compress_to_vec(&json.unwrap_or_default(), COMPRESSION_LEVEL);
        Some(Self {
            edits,
            heard: BASE64_STANDARD.encode(packed),
            bars: song.bars.changes().collect(),
        })
    }

    /// State that has no heard notes leaves those that there are: a host's undo loads such state.
    pub fn restore(self, links: &Links) {
        if let Some(notes) = self.heard_notes() {
            links.song.restore(notes, &self.bars);
        }
        if links.edits.set(self.edits).is_err() {
            _ = links.edits.set(Vec::new());
        }
    }

    fn heard_notes(&self) -> Option<Vec<KeptNote>> {
        let packed = BASE64_STANDARD.decode(&self.heard).ok()?;
        let json = inflate::decompress_to_vec_with_limit(&packed, MOST_UNPACKED_BYTES).ok()?;
        let notes: Vec<PackedNote> = serde_json::from_slice(&json).ok()?;
        Some(notes.into_iter().filter_map(unpack).collect())
    }
}

fn pack(note: &KeptNote) -> PackedNote {
    let steps = |series: usize| {
        let values = note
            .points()
            .iter()
            .map(|it| [it.pitch, it.level_db][series]);
        let whole = values.map(|it| (it * STEPS_PER_UNIT[series]).round() as i32);
        (whole.scan(0, |last, it| {
            Some(it.wrapping_sub(std::mem::replace(last, it)))
        }))
        .collect()
    };
    let [start, end] = [note.span.start, note.span.end].map(|it| (1e3 * it).round() as u64);
    (start, end, note.pitch, [0, 1].map(steps))
}

fn unpack((start, end, pitch, steps): PackedNote) -> Option<KeptNote> {
    let [pitches, levels] = [0, 1].map(|series| {
        steps[series].iter().scan(0.0, move |sum, &step| {
            *sum += step as f32;
            Some(*sum / STEPS_PER_UNIT[series])
        })
    });
    let points = (pitches.zip(levels)).map(|(pitch, level_db)| Point { pitch, level_db });
    let span = start as f64 / 1e3..end as f64 / 1e3;
    let is_sane = start < end && end - start <= MOST_MS_PER_POINT * steps[0].len() as u64;
    KeptNote::new(span, pitch, points.collect()).filter(|_| is_sane)
}
