//! A frame's notes as pitches, for the edits to look through.

use crate::analysis::{AnalysisFrame, MAX_CHORD_NOTES, Note};
use crate::pitch::Tuning;
use crate::plan::Plan;

#[derive(Clone, Copy)]
pub(super) struct Sounding {
    pub pitch: f32,
    pub centre: f32,
    pub salience: f32,
    pub heard_seconds: f32,
    pub serial: u32,
}

impl Sounding {
    /// A step shows first in the pitch, and a wide vibrato leaves only the centre in place.
    pub fn distance(&self, pitch: f32) -> f32 {
        (self.centre - pitch).abs().min((self.pitch - pitch).abs())
    }
}

pub(super) struct FrameNotes<'a> {
    analysis: &'a AnalysisFrame,
    /// In cycles per sample.
    a4: f32,
    slots: [Option<Sounding>; MAX_CHORD_NOTES],
    /// The note that is all that sounds.
    pub solo: Option<Sounding>,
}

impl<'a> FrameNotes<'a> {
    pub fn new(analysis: &'a AnalysisFrame, tuning: Tuning, plan: &Plan) -> Self {
        let mut frame = Self {
            analysis,
            a4: plan.cycles_per_sample(tuning.a4_hz),
            slots: [None; MAX_CHORD_NOTES],
            solo: None,
        };
        for (slot, note) in analysis.notes.iter().filter(|it| !it.1.is_missing()) {
            frame.slots[slot] = Some(frame.sounding(note));
            frame.solo = frame.slots[slot].filter(|_| note.is_solo).or(frame.solo);
        }
        frame
    }

    /// With their slots.
    pub fn notes(&self) -> impl Iterator<Item = (usize, Sounding)> {
        (0..)
            .zip(&self.slots)
            .filter_map(|(slot, note)| Some((slot, (*note)?)))
    }

    pub fn nearest(&self, pitch: f32, reach_semitones: f32) -> Option<(usize, Sounding)> {
        let distance = |it: &(usize, Sounding)| it.1.distance(pitch);
        let near = self.notes().filter(|it| distance(it) < reach_semitones);
        near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// What the spectrum holds of a note at `pitch`, whatever the tracker makes of it.
    pub fn expect(&self, pitch: f32) -> Note {
        Note::expected(
            self.a4 * ((pitch - 69.0) / 12.0).exp2(),
            &self.analysis.regions,
        )
    }

    pub fn sounding(&self, note: &Note) -> Sounding {
        let pitch_of = |frequency: f32| Tuning { a4_hz: self.a4 }.pitch_of(frequency);
        Sounding {
            pitch: pitch_of(self.analysis.fundamental.unwrap_or(note.series.frequency)),
            centre: pitch_of(note.centre),
            salience: note.series.salience,
            heard_seconds: note.heard_seconds,
            serial: note.serial,
        }
    }
}
