//! What the audio thread hands over of a frame's notes.

use sinebank_dsp::AnalysisFrame;
use sinebank_dsp::analysis::MAX_CHORD_NOTES;
use sinebank_dsp::pitch::Tuning;

/// One note in one frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    pub pitch: f32,
    pub power: f32,
}

/// The default is silence.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoteSnapshot {
    pub(super) notes: [Option<Sighting>; MAX_CHORD_NOTES],
}

impl NoteSnapshot {
    /// Never allocates. The frame must have been analysed for its fundamental and its notes.
    pub fn new(analysis: &AnalysisFrame, sample_rate_hz: f32, tuning: Tuning) -> Self {
        let mut snapshot = Self::default();
        for (slot, note) in analysis.notes.iter().filter(|(_, it)| !it.is_missing()) {
            snapshot.notes[slot] = Some(Sighting {
                pitch: tuning.pitch_of(note.series.frequency * sample_rate_hz),
                power: note.series.power,
            });
        }
        snapshot
    }
}
