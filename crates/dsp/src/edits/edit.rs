//! What a producer asks of one note. Pitches are MIDI numbers with a fraction.

use super::hearing::Hearing;
use serde::{Deserialize, Serialize};

/// Where a note's centre goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Destination {
    /// Wherever the scale takes it, if there is one.
    #[default]
    Scale,
    Pitch(f32),
    Mute,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoteEdit {
    pub start_seconds: f64,
    pub end_seconds: f64,
    /// It applies to the note that sounds within a semitone of this.
    pub note: f32,
    pub to: Destination,
    /// As a share of what was sung.
    pub vibrato: f32,
    pub gain_db: f32,
    pub formant_shift_semitones: f32,
    pub hearing: Hearing,
}

impl NoteEdit {
    pub const MOST_VIBRATO: f32 = 2.0;
    pub const GAINS_DB: (f32, f32) = (-60.0, 24.0);
    pub const MOST_FORMANT_SHIFT_SEMITONES: f32 = 24.0;
    pub const HIGHEST_PITCH: f32 = 127.0;

    /// One that changes nothing.
    pub fn new(start_seconds: f64, end_seconds: f64, note: f32) -> Self {
        Self {
            start_seconds,
            end_seconds,
            note,
            to: Destination::Scale,
            vibrato: 1.0,
            gain_db: 0.0,
            formant_shift_semitones: 0.0,
            hearing: Hearing::Unheard,
        }
    }

    pub fn is_neutral(&self) -> bool {
        self.to == Destination::Scale
            && (self.vibrato, self.gain_db, self.formant_shift_semitones) == (1.0, 0.0, 0.0)
    }

    /// Whether it changes something, with every value in its range.
    pub(super) fn is_playable(&self) -> bool {
        let is_pitch = |pitch: f32| (0.0..=Self::HIGHEST_PITCH).contains(&pitch);
        !self.is_neutral()
            && self.start_seconds < self.end_seconds
            && is_pitch(self.note)
            && !matches!(self.to, Destination::Pitch(to) if !is_pitch(to))
            && (0.0..=Self::MOST_VIBRATO).contains(&self.vibrato)
            && (Self::GAINS_DB.0..=Self::GAINS_DB.1).contains(&self.gain_db)
            && self.formant_shift_semitones.abs() <= Self::MOST_FORMANT_SHIFT_SEMITONES
    }

    /// Whether the two were made on the same note, whatever they do to it.
    pub(super) fn is_on_note_of(&self, other: &Self) -> bool {
        let place = |it: &Self| (it.start_seconds, it.end_seconds, it.note);
        place(self) == place(other)
    }
}
