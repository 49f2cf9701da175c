//! Follows notes from frame to frame: where each begins and ends, and its centre.

use super::fit::fit_notes;
use super::note::{MAX_CHORD_NOTES, Note, Notes};
use super::salience::{Candidate, Salience, TOP_HZ};
use super::segmenter::NoteSegmenter;
use super::series::{Partial, Series};
use crate::analysis::pitch::Pitch;
use crate::lanes::{each_lane, pick};
use crate::plan::Plan;
use sinebank_math::simd::*;
use sinebank_math::{exp2, log2, vectorised};

/// Partials more than 65 dB below the loudest are left out.
const FAINTEST_POWER: f32 = 3e-7;
/// A magnitude is a power raised to this.
pub(super) const COMPRESSION: f32 = 0.35;

/// These three are shares of the highest salience of late. A note begins above the first, goes on
/// above the second, and claims a partial above the third.
const BEGINNING_SALIENCE: f32 = 0.2;
const LASTING_SALIENCE: f32 = 0.1;
const CLAIMING_SALIENCE: f32 = 0.01;
const RECENT_SECONDS: f32 = 0.1;
/// And never below this share of the whole spectrum's magnitude.
const LEAST_SPECTRUM_SHARE: f32 = 0.02;
/// One of its lowest harmonics must be this tonal.
const LEAST_TONALITY: f32 = 0.9;
const TONAL_HARMONICS: f32 = 4.0;
/// A note may go missing for as long as it has lasted, up to this.
const GRACE_SECONDS: f32 = 0.06;

/// Distances are shares of a frequency. A note that moves 70 cents in one frame is a new one.
const STEP_DISTANCE: f32 = 0.041;
/// The fit is finer than a candidate, but from 35 cents it has lost a bend.
const STRAY_DISTANCE: f32 = 0.02;
const SAME_DISTANCE: f32 = 0.014;
const OWN_PARTIAL_DISTANCE: f32 = 0.005;
const EXACT_DISTANCE: f32 = 0.002;
const UNTEMPERED_HARMONICS: [f32; 5] = [5.0, 7.0, 10.0, 11.0, 13.0];
/// The waveform and the spectrum can disagree on a glide by a semitone and a half.
const GLIDE_DISTANCE: f32 = 0.09;

/// A note is a soloist if it has this share of the salience, or was a single voice so lately.
const SOLO_SHARE: f32 = 0.6;
const CREAK_SECONDS: f32 = 0.15;
/// In square semitones: of a note that is steady, and of one that is known to move.
const STEADY_VARIANCE: f32 = 0.002;
const MOVING_VARIANCE: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Pace {
    /// From one frame that it is given to the next.
    pub hops: usize,
    /// Otherwise a note's centre is its pitch.
    pub finds_centres: bool,
}

pub struct NoteTracker {
    notes: Notes,
    /// For each slot.
    segmenters: [NoteSegmenter; MAX_CHORD_NOTES],
    salience: Salience,
    partials: Vec<Partial>,
    candidates: Vec<Candidate>,
    recent_salience: f32,
    /// Since the last frame that held a single voice.
    unvoiced_seconds: f32,
    notes_heard: u32,
    hop_samples: usize,
    finds_centres: bool,
    /// With the hop of its own pace.
    plan: Plan,
}

impl NoteTracker {
    pub fn new(plan: &Plan, max_partials: usize) -> Self {
        Self {
            notes: Notes::default(),
            segmenters: std::array::from_fn(|_| NoteSegmenter::new(plan)),
            salience: Salience::new(plan),
            partials: Vec::with_capacity(max_partials),
            candidates: Vec::with_capacity(Salience::MAX_CANDIDATES),
            recent_salience: 0.0,
            unvoiced_seconds: f32::INFINITY,
            notes_heard: 0,
            hop_samples: plan.hop_samples,
            finds_centres: true,
            plan: plan.clone(),
        }
    }

    pub fn reset(&mut self) {
        (self.notes, self.recent_salience) = (Notes::default(), 0.0);
        self.unvoiced_seconds = f32::INFINITY;
        self.salience.reset();
    }

    pub fn set_pace(&mut self, pace: Pace) {
        self.plan.hop_samples = pace.hops * self.hop_samples;
        self.finds_centres = pace.finds_centres;
    }

    pub fn notes(&self) -> Notes {
        self.notes
    }

    /// Whether several notes have settled, and one at `frequency` would be the lesser part of them.
    pub fn has_chord_over(&self, frequency: f32) -> bool {
        let settled = self.notes.all().filter(|note| note.is_settled());
        settled.count() >= 3 && self.share_near(frequency) < 0.5
    }

    /// Moves on one frame that holds a single voice.
    pub fn follow_solo(&mut self, frequency: f32, power: f32) -> Notes {
        self.salience.reset();
        self.age();
        self.unvoiced_seconds = 0.0;
        self.take_solo(frequency, power);
        for note in self.notes.all_mut() {
            (note.fitted, note.variance) = (frequency, MOVING_VARIANCE);
        }
        self.finish()
    }

    /// Moves on one frame. `partials` are frequencies, powers and tonalities, and `pitch` is the waveform's.
    pub fn follow(
        &mut self,
        partials: impl Iterator<Item = (f32, f32, f32)> + Clone,
        pitch: Option<Pitch>,
    ) -> Notes {
        self.take_partials(partials);
        self.age();
        self.take_candidates();
        self.hold_covered_notes();
        let unowned_claim = CLAIMING_SALIENCE * self.recent_salience;
        fit_notes(&mut self.notes, &self.partials, unowned_claim, &self.plan);
        self.end_doubles();
        // The waveform follows one moving voice more closely than a long window can, and has a pitch
        // where the window is too short to part the harmonics.
        let is_steady = |note: &Note| note.is_settled() && note.variance < STEADY_VARIANCE;
        if let Some(pitch) = pitch
            && (self.unvoiced_seconds < CREAK_SECONDS
                || self.share_near(pitch.frequency) >= SOLO_SHARE)
            && !self.notes.all().any(is_steady)
        {
            self.take_solo(
                pitch.frequency,
                self.partials.iter().map(|it| it.power).sum(),
            );
        }
        self.finish()
    }

    fn take_partials(&mut self, partials: impl Iterator<Item = (f32, f32, f32)> + Clone) {
        // Powers sort as their bits do.
        let bits = partials.clone().map(|(_, power, _)| power.abs().to_bits());
        let loudest = f32::from_bits(bits.fold(0, u32::max));
        let (faintest, top) = (
            FAINTEST_POWER * loudest,
            self.plan.cycles_per_sample(TOP_HZ),
        );
        let floor = faintest.powf(COMPRESSION);
        let audible = partials.filter(|&(frequency, power, _)| power > faintest && frequency < top);
        self.partials.clear();
        self.partials
            .extend(audible.map(|(frequency, power, tonality)| Partial {
                tonality,
                frequency,
                power,
                magnitude: 0.0,
            }));
        vectorised!(simd => for run in self.partials.chunks_mut(LANES) {
            let octaves = each_lane(pick(simd, run, |partial| partial.power), log2);
            let magnitudes = (each_lane(octaves * COMPRESSION, exp2) - floor).max(0.0);
            for lane in 0..run.len() {
                run[lane].magnitude = magnitudes[lane];
            }
        });
    }

    fn age(&mut self) {
        self.unvoiced_seconds += self.plan.hop_seconds();
        for note in self.notes.all_mut() {
            note.missed_seconds += self.plan.hop_seconds();
            note.is_solo = false;
        }
    }

    fn take_candidates(&mut self) {
        let least_salience = LEAST_SPECTRUM_SHARE * self.salience.update(&self.partials);
        self.candidates.clear();
        self.candidates.extend(self.salience.candidates());
        (self.candidates).sort_unstable_by(|a, b| b.salience.total_cmp(&a.salience));
        let kept = 1.0 - self.plan.one_pole_coefficient(RECENT_SECONDS);
        let highest = self.candidates.first().map_or(0.0, |it| it.salience);
        self.recent_salience = highest.max(kept * self.recent_salience);
        for index in 0..self.candidates.len() {
            let Candidate {
                frequency,
                salience,
            } = self.candidates[index];
            let is_known = self
                .notes
                .all()
                .any(|it| it.distance(frequency) < STRAY_DISTANCE);
            let lead = if is_known {
                BEGINNING_SALIENCE / LASTING_SALIENCE
            } else {
                1.0
            };
            if lead * salience > least_salience.max(BEGINNING_SALIENCE * self.recent_salience)
                && self.has_tonal_harmonic(frequency)
                && let Some(note) = self.continue_or_begin(frequency)
            {
                note.series.salience = salience;
                if note.distance(frequency) > STRAY_DISTANCE {
                    (note.series.frequency, note.fitted) = (frequency, frequency);
                    note.variance = note.variance.max(MOVING_VARIANCE);
                }
            }
        }
    }

    /// The chance peaks of a drum or a noise make candidates too, but do not stand out from the floor.
    fn has_tonal_harmonic(&self, frequency: f32) -> bool {
        self.partials.iter().any(|partial| {
            let ratio = partial.frequency / frequency;
            partial.tonality > LEAST_TONALITY
                && ratio < TONAL_HARMONICS + 0.5
                && (ratio / ratio.round() - 1.0).abs() < SAME_DISTANCE
        })
    }

    fn continue_or_begin(&mut self, frequency: f32) -> Option<&mut Note> {
        let waiting = self
            .notes
            .iter()
            .filter(|(_, note)| note.missed_seconds > 0.0);
        let nearest =
            waiting.min_by(|a, b| a.1.distance(frequency).total_cmp(&b.1.distance(frequency)));
        let known = nearest.filter(|(_, note)| note.distance(frequency) < STEP_DISTANCE);
        let free = || self.notes.slots.iter().position(Option::is_none);
        let slot = known.map(|(slot, _)| slot).or_else(free)?;
        let note = self.notes.slots[slot].get_or_insert_with(|| {
            self.notes_heard = self.notes_heard.wrapping_add(1);
            let mut note = Note::default();
            (note.series.frequency, note.fitted, note.serial) =
                (frequency, frequency, self.notes_heard);
            note
        });
        (note.heard_seconds, note.missed_seconds) =
            (note.heard_seconds + self.plan.hop_seconds(), 0.0);
        Some(note)
    }

    /// A string that rings on under a later note's harmonic has no activation, but keeps its own pitch.
    fn hold_covered_notes(&mut self) {
        let is_covered = |note: &&mut Note| note.missed_seconds > 0.0 && note.has_settled_centre();
        for note in self.notes.all_mut().filter(is_covered) {
            let own = (self.partials.iter())
                .filter(|it| note.distance(it.frequency) < OWN_PARTIAL_DISTANCE);
            let magnitude = own.map(|it| it.magnitude).fold(0.0, f32::max);
            if magnitude > LASTING_SALIENCE * self.recent_salience {
                (note.series.salience, note.missed_seconds) = (magnitude, 0.0);
            }
        }
    }

    /// Where the fit has brought two notes together, the older one stays. And a note that lies exactly
    /// on a stronger one's harmonic, where no tempered note does, is only that harmonic.
    fn end_doubles(&mut self) {
        let before = self.notes;
        self.notes.end_if(|note| {
            let (age, frequency) = (
                |it: &Note| (it.heard_seconds, it.serial),
                note.series.frequency,
            );
            before.all().any(|other| {
                let number = (frequency / other.series.frequency).round();
                let is_overtone = UNTEMPERED_HARMONICS.contains(&number)
                    && other.series.salience > note.series.salience
                    && other.distance(frequency / number) < EXACT_DISTANCE;
                is_overtone || (age(other) > age(note) && other.distance(frequency) < SAME_DISTANCE)
            })
        });
    }

    /// Of the salience of the notes that are heard; 1 if there are none.
    fn share_near(&self, frequency: f32) -> f32 {
        let salience = |distance: f32| {
            let near = (self.notes.all())
                .filter(|it| it.distance(frequency) < distance && !it.is_missing());
            near.map(|note| note.series.salience).sum::<f32>() + f32::MIN_POSITIVE
        };
        salience(GLIDE_DISTANCE) / salience(f32::INFINITY)
    }

    /// Ends every other note.
    fn take_solo(&mut self, frequency: f32, power: f32) {
        let nearest =
            (self.notes.all().map(|it| it.distance(frequency))).fold(STEP_DISTANCE, f32::min);
        self.notes.end_if(|note| note.distance(frequency) > nearest);
        if self.notes.all().all(|note| note.missed_seconds > 0.0) {
            self.continue_or_begin(frequency);
        }
        for note in self.notes.all_mut() {
            note.is_solo = true;
            note.series = Series {
                frequency,
                stiffness: 0.0,
                power,
                salience: power.powf(COMPRESSION),
            };
        }
    }

    fn finish(&mut self) -> Notes {
        (self.notes).end_if(|note| note.missed_seconds > note.heard_seconds.min(GRACE_SECONDS));
        for (note, segmenter) in self.notes.slots.iter_mut().zip(&mut self.segmenters) {
            let Some(note) = note else { continue };
            let pitch = 12.0 * note.series.frequency.log2();
            // A chord's note is measured poorly until the window has filled with it.
            let is_measured = note.centre != 0.0 && (note.is_solo || note.is_settled());
            if !(is_measured && self.finds_centres) {
                segmenter.begin(pitch);
            } else {
                note.step_count += u32::from(segmenter.follow(pitch));
            }
            note.centre = (segmenter.centre / 12.0).exp2();
        }
        self.notes
    }
}
