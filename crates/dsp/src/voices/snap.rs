//! Pitch correction and diatonic harmony: moves each note of the input to the scale, in each voice
//! on its own. The target is chosen from the note's centre, so that vibrato cannot flip it.

use super::target::{SnapSettings, VoiceTarget};
use super::voice_bank::MAX_VOICES;
use super::voicing::{Part, land_on_chord};
use crate::analysis::{AnalysisFrame, MAX_CHORD_NOTES, NO_NOTE, Note, Notes};
use crate::edits::EditedNotes;
use crate::pitch::Tuning;
use crate::plan::Plan;
use crate::ramp::ramp;
use std::ops::Range;

/// `snap-speed` is the time to go 95 % of the way.
const TIME_CONSTANTS: f32 = 3.0;
/// However slow the snap, a note that is only out of tune is centred in this time. Otherwise a
/// short one would end first.
const CENTRING_MS: f32 = 60.0;
/// A harmony voice that follows held keys glides to its next note in this time.
const FOLLOWING_MS: f32 = 60.0;
/// A note further from its target than this is not out of tune but outside the scale, and glides
/// there at `snap-speed`.
const OUTSIDE_SEMITONES: Range<f32> = 0.6..0.9;
/// Over these speeds, vibrato and bends go from being corrected to being left alone.
const VIBRATO_PASSES_MS: Range<f32> = 50.0..300.0;
const SAME_NOTE_SEMITONES: f32 = 0.3;

impl SnapSettings {
    /// How much of its strength applies to vibrato and bends, 0 to 1.
    pub fn vibrato_correction(&self) -> f32 {
        1.0 - ramp(self.speed_ms, &VIBRATO_PASSES_MS)
    }
}

#[derive(Clone, Copy)]
struct SungNote<'a> {
    note: &'a Note,
    pitch: f32,
    centre: f32,
}

/// What all voices snap by in a frame.
pub struct Snap<'a> {
    chord: &'a Notes,
    /// For each of the chord's slots.
    notes: [Option<SungNote<'a>>; MAX_CHORD_NOTES],
    settings: SnapSettings,
    centring_coefficient: f32,
    glide_coefficient: f32,
    following_coefficient: f32,
}

impl<'a> Snap<'a> {
    pub fn new(
        analysis: &'a AnalysisFrame,
        edited: &'a EditedNotes,
        settings: SnapSettings,
        tuning: Tuning,
        plan: &Plan,
    ) -> Self {
        let pitch_of = |frequency: f32| tuning.pitch_of(frequency * plan.sample_rate_hz);
        let chord = &edited.notes;
        let mut notes = [None; MAX_CHORD_NOTES];
        for (slot, note) in chord.iter() {
            let change = edited.changes[slot];
            notes[slot] = Some(SungNote {
                note,
                pitch: pitch_of(analysis.fundamental.unwrap_or(note.series.frequency))
                    + change.semitones(),
                centre: pitch_of(note.centre) + change.centre_semitones,
            });
        }
        let coefficient =
            |ms: f32| plan.one_pole_coefficient((ms / 1e3 / TIME_CONSTANTS).max(1e-6));
        Self {
            chord,
            notes,
            settings,
            centring_coefficient: coefficient(settings.speed_ms.min(CENTRING_MS)),
            glide_coefficient: coefficient(settings.speed_ms),
            following_coefficient: coefficient(FOLLOWING_MS),
        }
    }

    pub fn leading_slot(&self) -> usize {
        self.chord.loudest().map_or(NO_NOTE, |(slot, _)| slot)
    }

    /// Chooses each voice's note for each note of the input. Call it once a hop.
    pub fn choose_notes<'v>(
        &self,
        voices: impl Iterator<Item = (&'v VoiceTarget, &'v mut Corrections)>,
    ) {
        let mut all = [const { None }; MAX_VOICES];
        for (place, (voice, corrections)) in all.iter_mut().zip(voices) {
            corrections.advance(self, voice);
            *place = Some(corrections);
        }
        let Some(chord) = &self.settings.chord else {
            return;
        };
        for (slot, _) in self.chord.iter() {
            let parts = all.each_mut().map(|corrections| {
                let correction = corrections.as_mut()?.notes[slot].as_mut()?;
                Some(&mut correction.part)
            });
            land_on_chord(chord, parts);
        }
    }

    fn correct(&self, sung: SungNote, last: Option<Correction>, voice: &VoiceTarget) -> Correction {
        let (
            note,
            SnapSettings {
                scale,
                strength,
                is_followed,
                ..
            },
        ) = (sung.note, self.settings);
        let same_note =
            last.filter(|last| last.serial != note.serial || last.step_count == note.step_count);
        let centre = sung.centre + voice.semitones;
        let nearest = scale.nearest(
            centre,
            same_note
                .filter(|_| note.has_settled_centre())
                .map(|last| last.part.nearest),
        );
        let target = scale.step(nearest, voice.degree);

        let (error, strength) = (scale.pitch(nearest) - centre, strength * voice.snap_share);
        // An error that is within the doubt may be the measure's, and is corrected only in part.
        let error = error.powi(3) / (error * error + note.doubt() + 1e-12);
        let outside_error = error * ramp(error.abs(), &OUTSIDE_SEMITONES);
        // A following voice must be on a held note, however the singer is corrected. All its moves
        // take the same time, so that they cancel where its note stays and the singer's does not.
        let is_following = is_followed && voice.degree != 0;
        let (centring_coefficient, centring_goal, outside_goal) = match is_following {
            true => (
                self.following_coefficient,
                strength * (error - outside_error) + outside_error,
                0.0,
            ),
            false => (
                self.centring_coefficient,
                strength * (error - outside_error),
                outside_error,
            ),
        };
        // In a chord, a young note's departures from its centre are mostly other notes' doing.
        let is_measured = note.is_solo || note.has_settled_centre();
        let vibrato = f32::from(is_measured)
            * (sung.pitch - sung.centre)
            * self.settings.vibrato_correction();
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
            part: Part {
                degree: voice.degree,
                centre,
                nearest,
                target,
            },
            interval: (last.filter(|last| is_following && last.serial == note.serial))
                .and_then(|last| last.interval),
            centring: centring + centring_coefficient * (centring_goal - centring),
            glide: glide + self.glide_coefficient * (strength * (outside_goal - vibrato) - glide),
        }
    }
}

#[derive(Clone, Copy)]
struct Correction {
    serial: u32,
    step_count: u32,
    sung_centre: f32,
    part: Part,
    /// From `nearest` to `target` as it was last played, if it is to glide on from there.
    interval: Option<f32>,
    /// The quick and the slow part of the way to `nearest`, in semitones.
    centring: f32,
    glide: f32,
}

/// One voice's correction of each note of the chord.
#[derive(Default)]
pub struct Corrections {
    notes: [Option<Correction>; MAX_CHORD_NOTES],
    /// The last leading note's interval by degree, which sound without a note keeps.
    degree_semitones: Option<f32>,
}

impl Corrections {
    fn advance(&mut self, snap: &Snap, voice: &VoiceTarget) {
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
    }

    /// The semitones to add to the voice's, for each owner of regions. Call it once a hop, after
    /// `Snap::choose_notes`.
    pub fn intervals(&mut self, snap: &Snap, voice: &VoiceTarget) -> [f32; MAX_CHORD_NOTES + 1] {
        let scale = &snap.settings.scale;
        for note in self.notes.iter_mut().flatten() {
            let goal = scale.pitch(note.part.target) - scale.pitch(note.part.nearest);
            let glide = |last: f32| last + snap.following_coefficient * (goal - last);
            note.interval = Some(note.interval.map_or(goal, glide));
        }
        let leader = self.of(snap.leading_slot());
        self.degree_semitones = (leader.and_then(|leader| leader.interval))
            .or(self.degree_semitones)
            .filter(|_| voice.degree != 0);
        let unowned = self.degree_semitones.unwrap_or_else(|| {
            let note = scale.nearest(0.0, None);
            scale.pitch(scale.step(note, voice.degree)) - scale.pitch(note)
        });
        std::array::from_fn(|owner| match self.of(owner) {
            Some(it) => it.interval.unwrap_or(0.0) + it.centring + it.glide,
            None => unowned,
        })
    }

    pub fn target(&self, slot: usize) -> Option<i32> {
        self.of(slot).map(|correction| correction.part.target)
    }

    fn of(&self, slot: usize) -> Option<Correction> {
        *self.notes.get(slot)?
    }
}
