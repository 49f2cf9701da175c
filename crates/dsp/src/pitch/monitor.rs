//! What an editor shows of the pitch.

use super::key::{Key, KeyFinder};
use super::scale::Tuning;
use crate::analysis::{AnalysisFrame, MAX_CHORD_NOTES};
use crate::follow::KeySet;
use crate::midi::MAX_NOTES;
use crate::plan::Plan;

/// One frame's pitches, as note numbers against `tuning`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PitchReading {
    /// Of the leading voice.
    pub sung: Option<f32>,
    /// The centre of its note, without the vibrato.
    pub centre: Option<f32>,
    pub chord: [Option<f32>; MAX_CHORD_NOTES],
    /// For each of the eight voices or sixteen notes.
    pub voices: [Option<VoicePitch>; MAX_NOTES],
    pub held_keys: [Option<u8>; MAX_NOTES],
    /// The chord that `follow` goes by.
    pub followed_keys: KeySet,
    /// The key that best fits what has been heard.
    pub key: Option<Key>,
    pub is_freeze_waiting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VoicePitch {
    /// The note that a scale or a key holds it to.
    pub target: Option<i32>,
    pub output: f32,
}

pub struct PitchMonitor {
    key_finder: KeyFinder,
    sample_rate_hz: f32,
}

impl PitchMonitor {
    pub fn new(plan: &Plan) -> Self {
        Self {
            key_finder: KeyFinder::new(plan),
            sample_rate_hz: plan.sample_rate_hz,
        }
    }

    /// Moves on one frame, and reads the input's side: `sung`, `centre`, `chord` and `key`.
    pub fn read(&mut self, analysis: &AnalysisFrame, tuning: Tuning) -> PitchReading {
        let pitch_of = |frequency: f32| tuning.pitch_of(frequency * self.sample_rate_hz);
        let (chord, mut reading) = (&analysis.notes, PitchReading::default());
        for (slot, note) in chord.iter().filter(|(_, note)| note.is_settled()) {
            reading.chord[slot] = Some(pitch_of(note.series.frequency));
            self.key_finder.add(pitch_of(note.centre));
        }
        if let Some((_, note)) = chord
            .loudest()
            .filter(|(_, note)| note.is_settled() || analysis.pitch.is_some())
            .filter(|(_, note)| !note.is_missing())
        {
            (reading.sung, reading.centre) = (
                Some(pitch_of(note.series.frequency)),
                Some(pitch_of(note.centre)),
            );
        }
        reading.key = self.key_finder.key();
        reading
    }
}
