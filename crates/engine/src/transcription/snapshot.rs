//! What the audio thread hands over of a frame's notes.

use super::spectrum::{Harmonics, SemitoneSpectrum, harmonic_semitones};
use sinebank_dsp::AnalysisFrame;
use sinebank_dsp::analysis::{MAX_CHORD_NOTES, Note};
use sinebank_dsp::pitch::Tuning;

/// The tracker keeps a note a little after it has gone, in case it comes back.
const MOST_MISSED_SECONDS: f32 = 0.011;

/// A moving voice smears the spectrum, so that its harmonics pass for notes and its pitch lags. The
/// waveform has neither fault. It is believed from this clarity, and then down to the second.
const SURE_CLARITY: f32 = 0.85;
const HOLDING_CLARITY: f32 = 0.5;
const LEAST_MOVEMENT: f32 = 0.01;
/// This share of the notes' salience must lie so near its harmonics.
const VOICE_SHARE: f32 = 0.8;
const SMEAR_SEMITONES: f32 = 1.5;
/// After so great a move, as in an ornament, it need only go on from the last frame.
const QUICK_SEMITONES: f32 = 0.2;

/// On a harmonic of a note that outweighs all others, and with less than this share of its salience,
/// a note is only that harmonic.
const OVERTONE_SHARE: f32 = 0.45;
const OVERTONE_SEMITONES: f32 = 0.3;

/// One note in one frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    pub pitch: f32,
    pub power: f32,
    /// As a share of the frame's highest.
    pub salience: f32,
    /// Whether it is all that sounds.
    pub is_solo: bool,
    pub harmonics: Harmonics,
}

/// The default is silence.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoteSnapshot {
    notes: [Option<Sighting>; MAX_CHORD_NOTES],
    /// At the waveform's pitch.
    voice: Option<Sighting>,
    is_voice_moving: bool,
    /// How exactly the waveform repeats, up to 1.
    pub(super) clarity: f32,
    pub(super) power: f32,
    /// How long ago an attack began, in the first frame after it did.
    pub(super) onset_age_seconds: Option<f32>,
    pub(super) spectrum: SemitoneSpectrum,
}

impl NoteSnapshot {
    /// Never allocates. The frame must have been analysed for its fundamental and its notes.
    pub fn new(analysis: &AnalysisFrame, sample_rate_hz: f32, tuning: Tuning) -> Self {
        let pitch_of = |frequency: f32| tuning.pitch_of(frequency * sample_rate_hz);
        let is_heard = |(_, note): &(usize, &Note)| note.missed_seconds < MOST_MISSED_SECONDS;
        let heard = || analysis.notes.iter().filter(is_heard);
        let saliences = heard().map(|(_, note)| note.series.salience);
        let highest = saliences.fold(f32::MIN_POSITIVE, f32::max);
        let mut snapshot = Self {
            clarity: analysis.pitch.map_or(0.0, |pitch| pitch.clarity),
            power: analysis.own_regions().iter().map(|it| it.power).sum(),
            onset_age_seconds: (analysis.onset_age_samples).map(|it| it as f32 / sample_rate_hz),
            spectrum: SemitoneSpectrum::new(&analysis.main_power, tuning.a4_hz / sample_rate_hz),
            ..Self::default()
        };
        for (slot, note) in heard() {
            snapshot.notes[slot] = Some(Sighting {
                pitch: pitch_of(note.series.frequency),
                power: note.series.power,
                salience: note.series.salience / highest,
                is_solo: note.is_solo,
                harmonics: Harmonics::measure(&analysis.main_power, note.series.frequency),
            });
        }
        if let Some(pitch) = analysis.pitch {
            snapshot.is_voice_moving = pitch.movement > LEAST_MOVEMENT;
            snapshot.voice = Some(Sighting {
                pitch: pitch_of(pitch.frequency),
                power: snapshot.power,
                salience: 1.0,
                is_solo: true,
                harmonics: Harmonics::measure(&analysis.main_power, pitch.frequency),
            });
        }
        snapshot
    }

    /// Its notes, without those that are only another's harmonics.
    pub(super) fn sightings(&self, last_solo_pitch: Option<f32>) -> Vec<Sighting> {
        if let Some(voice) = self
            .voice
            .filter(|it| self.is_voice_believed(it, last_solo_pitch))
        {
            return vec![voice];
        }
        let total: f32 = self.tracked().map(|note| note.salience).sum();
        let main = self.tracked().find(|note| note.salience > total / 2.0);
        let is_overtone = |note: &Sighting| {
            note.salience < OVERTONE_SHARE
                && main.is_some_and(|main| note.is_harmonic_of(main.pitch, OVERTONE_SEMITONES))
        };
        let mut notes = Vec::from_iter(self.tracked().filter(|note| !is_overtone(note)));
        // The tracker takes a steady soloist for a chord of one, and smooths its level.
        if let [note] = &mut notes[..]
            && self.clarity > SURE_CLARITY
        {
            (note.is_solo, note.power) = (true, self.power);
        }
        notes
    }

    fn tracked(&self) -> impl Iterator<Item = Sighting> {
        self.notes.iter().flatten().copied()
    }

    fn is_voice_believed(&self, voice: &Sighting, last_solo_pitch: Option<f32>) -> bool {
        let moved = last_solo_pitch.map_or(f32::MAX, |last| (voice.pitch - last).abs());
        let goes_on = self.clarity > HOLDING_CLARITY && moved < SMEAR_SEMITONES;
        let is_sure = self.clarity > SURE_CLARITY;
        // The tracker can lose a note whose harmonics are too close for the window to part.
        let is_lost = is_sure && self.tracked().next().is_none();
        (goes_on && (is_lost || moved > QUICK_SEMITONES))
            || ((goes_on || is_sure) && self.is_voice_moving && self.is_one_voice_at(voice.pitch))
    }

    fn is_one_voice_at(&self, pitch: f32) -> bool {
        let (mut explained, mut total) = (0.0, 0.0);
        for note in self.tracked() {
            total += note.salience;
            explained += note.salience * f32::from(note.is_harmonic_of(pitch, SMEAR_SEMITONES));
        }
        // A chord repeats too, but at a root that nobody plays.
        explained > VOICE_SHARE * total
            && (self.tracked()).any(|note| (note.pitch - pitch).abs() < SMEAR_SEMITONES)
    }
}

impl Sighting {
    fn is_harmonic_of(&self, pitch: f32, within_semitones: f32) -> bool {
        let interval = self.pitch - pitch;
        let number = (interval / 12.0).exp2().round().max(1.0);
        (interval - harmonic_semitones(number)).abs() < within_semitones
    }
}
