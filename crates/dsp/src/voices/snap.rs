//! Pitch correction and diatonic harmony: moves each note of the input to the scale, in each voice
//! on its own. The target is chosen from the note's centre, so that vibrato cannot flip it.

use super::note_shares::NoteShares;
use super::target::{SnapSettings, VoiceTarget};
use crate::analysis::{AnalysisFrame, MAX_CHORD_NOTES, NO_NOTE, Note, Notes};
use crate::pitch::Tuning;
use crate::plan::Plan;
use crate::ramp::ramp;
use std::ops::Range;

/// `snap-speed` is the time to go 95 % of the way.
const TIME_CONSTANTS: f32 = 3.0;
/// However slow the snap, a note that is only out of tune is centred in this time. Otherwise a
/// short one would end first.
const CENTRING_MS: f32 = 60.0;
/// A note further from its target than this is not out of tune but outside the scale, and glides
/// there at `snap-speed`.
const OUTSIDE_SEMITONES: Range<f32> = 0.6..0.9;
/// Over these speeds, vibrato and bends go from being corrected to being left alone.
const VIBRATO_PASSES_MS: Range<f32> = 50.0..300.0;
const SAME_NOTE_SEMITONES: f32 = 0.3;

#[derive(Clone, Copy)]
struct SungNote<'a> {
    note: &'a Note,
    pitch: f32,
    centre: f32,
}

/// What all voices snap by in a frame.
pub struct Snap<'a> {
    chord: &'a Notes,
    pub shares: &'a NoteShares,
    /// For each of the chord's slots.
    notes: [Option<SungNote<'a>>; MAX_CHORD_NOTES],
    settings: SnapSettings,
    centring_coefficient: f32,
    glide_coefficient: f32,
}

impl<'a> Snap<'a> {
    pub fn new(
        analysis: &'a AnalysisFrame,
        shares: &'a NoteShares,
        settings: SnapSettings,
        tuning: Tuning,
        plan: &Plan,
    ) -> Self {
        let pitch_of = |frequency: f32| tuning.pitch_of(frequency * plan.sample_rate_hz);
        let chord = &analysis.notes;
        let mut notes = [None; MAX_CHORD_NOTES];
        for (slot, note) in chord.iter() {
            notes[slot] = Some(SungNote {
                note,
                pitch: pitch_of(analysis.fundamental.unwrap_or(note.series.frequency)),
                centre: pitch_of(note.centre),
            });
        }
        let coefficient =
            |ms: f32| plan.one_pole_coefficient((ms / 1e3 / TIME_CONSTANTS).max(1e-6));
        Self {
            chord,
            shares,
            notes,
            settings,
            centring_coefficient: coefficient(settings.speed_ms.min(CENTRING_MS)),
            glide_coefficient: coefficient(settings.speed_ms),
        }
    }

    pub fn leading_slot(&self) -> usize {
        self.chord.loudest().map_or(NO_NOTE, |(slot, _)| slot)
    }

    fn correct(&self, sung: SungNote, last: Option<Correction>, voice: &VoiceTarget) -> Correction {
        let (
            note,
            SnapSettings {
                scale,
                strength,
                speed_ms,
            },
        ) = (sung.note, self.settings);
        let same_note =
            last.filter(|last| last.serial != note.serial || last.step_count == note.step_count);
        let centre = sung.centre + voice.semitones;
        let nearest = scale.nearest(
            centre,
            same_note
                .filter(|_| note.has_settled_centre())
                .map(|last| last.nearest),
        );
        let target = scale.step(nearest, voice.degree);

        let (error, strength) = (nearest as f32 - centre, strength * voice.snap_share);
        // An error that is within the doubt may be the measure's, and is corrected only in part.
        let error = error.powi(3) / (error * error + note.doubt() + 1e-12);
        let outside_error = error * ramp(error.abs(), &OUTSIDE_SEMITONES);
        // In a chord, a young note's departures from its centre are mostly other notes' doing.
        let is_measured = note.is_solo || note.has_settled_centre();
        let vibrato = f32::from(is_measured)
            * (sung.pitch - sung.centre)
            * (1.0 - ramp(speed_ms, &VIBRATO_PASSES_MS));
        // After a step, what the last note was given must go as quickly as the new one's comes.
        let (centring, glide) = match (same_note, last) {
            (Some(last), _) => (last.centring, last.glide),
            (None, Some(last)) => (last.centring + last.glide, 0.0),
            (None, None) => (0.0, 0.0),
        };
        Correction {
            serial: note.serial,
            step_count: note.step_count,
            sung_centre: sung.centre,
            nearest,
            target,
            centring: centring
                + self.centring_coefficient * (strength * (error - outside_error) - centring),
            glide: glide + self.glide_coefficient * (strength * (outside_error - vibrato) - glide),
        }
    }
}

#[derive(Clone, Copy)]
struct Correction {
    serial: u32,
    step_count: u32,
    sung_centre: f32,
    /// The scale's note for what is sung, and that moved by the voice's degree.
    nearest: i32,
    target: i32,
    /// The quick and the slow part of the way to `nearest`, in semitones.
    centring: f32,
    glide: f32,
}

/// One voice's correction of each note of the chord.
#[derive(Default)]
pub struct Corrections {
    notes: [Option<Correction>; MAX_CHORD_NOTES],
    /// The last leading note's interval by degree, which sound without a note keeps.
    degree_semitones: Option<i32>,
}

impl Corrections {
    /// Moves on one hop. Returns the semitones to add to the voice's, for each owner of regions.
    pub fn advance(&mut self, snap: &Snap, voice: &VoiceTarget) -> [f32; MAX_CHORD_NOTES + 1] {
        // A note that is heard afresh, as when a freeze takes it over, goes on as it was corrected.
        let last = |sung: SungNote| {
            let all = || self.notes.iter().flatten().copied();
            let is_near =
                |it: &Correction| (it.sung_centre - sung.centre).abs() < SAME_NOTE_SEMITONES;
            let is_own = |it: &Correction| it.serial == sung.note.serial;
            all().find(is_own).or_else(|| all().find(is_near))
        };
        self.notes =
            (snap.notes).map(|sung| sung.map(|sung| snap.correct(sung, last(sung), voice)));
        let leader = self
            .of(snap.leading_slot())
            .map(|leader| leader.target - leader.nearest);
        self.degree_semitones = leader
            .or(self.degree_semitones)
            .filter(|_| voice.degree != 0);
        let unowned = self.degree_semitones.unwrap_or_else(|| {
            let note = snap.settings.scale.nearest(0.0, None);
            snap.settings.scale.step(note, voice.degree) - note
        });
        std::array::from_fn(|owner| match self.of(owner) {
            Some(it) => (it.target - it.nearest) as f32 + it.centring + it.glide,
            None => unowned as f32,
        })
    }

    pub fn target(&self, slot: usize) -> Option<i32> {
        self.of(slot).map(|correction| correction.target)
    }

    fn of(&self, slot: usize) -> Option<Correction> {
        *self.notes.get(slot)?
    }
}
