//! An edit of a note that has been heard needs no pass of its own to know that note.

use crate::transcription::HeardNote;
use sinebank_dsp::edits::{Hearing, NoteEdit};

/// Notes this near in time are joined without a break.
const LEGATO_SECONDS: f64 = 0.025;

/// One that changes nothing yet. `around` are the notes that overlap or touch it, and may be more.
pub fn edit_of<'a>(
    note: &HeardNote,
    around: impl Iterator<Item = &'a HeardNote> + Clone,
) -> NoteEdit {
    let (centre, mut others) = (note.pitch, around.filter(|&it| it != note));
    let overlap = |it: &HeardNote| {
        (it.end_seconds.min(note.end_seconds) - it.start_seconds.max(note.start_seconds)).max(0.0)
    };
    let hearing = if others.clone().map(overlap).sum::<f64>() > note.seconds() / 2.0 {
        Hearing::Chord { centre }
    } else {
        let next = others.find(|it| (it.start_seconds - note.end_seconds).abs() < LEGATO_SECONDS);
        Hearing::Solo {
            centre,
            lowest: note.contour.iter().copied().fold(centre, f32::min),
            highest: note.contour.iter().copied().fold(centre, f32::max),
            next: next.map(|it| it.pitch),
        }
    };
    NoteEdit {
        hearing,
        ..NoteEdit::new(note.start_seconds, note.end_seconds, centre)
    }
}
