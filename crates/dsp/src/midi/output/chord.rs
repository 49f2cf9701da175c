//! The notes of a chord, held steady.
//!
//! Besides what is played, the analysis hears overtones, and notes of the last chord that live on
//! among the new one's partials. Their level does not give them away, but their harmony does. So the
//! triad that holds most of the sound is sent at once, and any other note has to prove itself.

use super::{KEY_REACH_SEMITONES, KEYS, Sound, Tone, decibels, note_off, note_on};
use crate::midi::NoteEvent;
use std::array::from_fn;

/// How long a note must be heard to be sent: in the triad, and if it is outside it or an overtone.
const SURE_SECONDS: f32 = 0.02;
const DOUBTFUL_SECONDS: f32 = 0.1;
/// How long it must be gone to be ended. One outside the triad ends as soon as that is complete, so
/// that a follower sees one chord give way to the next.
const GAP_SECONDS: f32 = 0.07;

/// The least level of a note against the loudest, to begin and to last: in the triad, added to it,
/// and if it may be an overtone or left over from the last chord.
const TRIAD_DB: [f32; 2] = [-17.0, -23.0];
const ADDED_DB: [f32; 2] = [-6.5, -10.0];
const SUSPECT_DB: [f32; 2] = [0.0, -3.0];
/// A note is left over if it is this much older than a note of the triad, which is longer than a strum.
const STRUM_SECONDS: f32 = 0.15;

/// In the choice of the triad a new note's power counts this many times more, which fades in this time.
const NEW_NOTE_WEIGHT: f32 = 6.0;
const NEW_NOTE_SECONDS: f32 = 0.15;
const WEIGHT_SMOOTHING_SECONDS: f32 = 0.012;
/// The lead that another triad needs.
const TRIAD_LEAD: f32 = 1.05;
/// Harmonics 2 to 10, and 12.
const OVERTONES_SEMITONES: [f32; 10] = [
    12.0, 19.02, 24.0, 27.86, 31.02, 33.69, 36.0, 38.04, 39.86, 43.02,
];
const OVERTONE_REACH_SEMITONES: f32 = 0.3;

#[derive(Clone, Copy, Default)]
struct KeyState {
    is_down: bool,
    /// That it should go the other way, from 0 to 1.
    evidence: f32,
}

pub struct Chord {
    keys: [KeyState; KEYS],
    /// For each pitch class, the amplitude of its notes together.
    weights: [f32; 12],
    triad: [usize; 3],
    is_running: bool,
}

impl Default for Chord {
    fn default() -> Self {
        Self {
            keys: [KeyState::default(); KEYS],
            weights: [0.0; 12],
            triad: [0, 4, 7],
            is_running: false,
        }
    }
}

impl Chord {
    pub fn follow(&mut self, sound: &Sound, send: &mut impl FnMut(NoteEvent)) {
        self.is_running = true;
        let tones = self.believed_tones(sound);
        let mut starts = [None; KEYS];
        for (key, state) in self
            .keys
            .iter_mut()
            .enumerate()
            .filter(|(_, it)| !it.is_down)
        {
            let tone = tones[key].filter(|_| sound.may_begin);
            let is_sure = |tone| self.triad.contains(&(key % 12)) && !is_overtone(tone, sound);
            let needed_seconds = tone.map(|it| {
                if is_sure(it) {
                    SURE_SECONDS
                } else {
                    DOUBTFUL_SECONDS
                }
            });
            if state.weigh(sound.seconds, needed_seconds) {
                starts[key] = tone;
            }
        }
        let has_class = |class: usize| self.keys[class..].iter().step_by(12).any(|it| it.is_down);
        let is_complete = self.triad.into_iter().all(has_class);
        for (key, state) in self
            .keys
            .iter_mut()
            .enumerate()
            .filter(|(_, it)| it.is_down)
        {
            let is_replaced = is_complete && !self.triad.contains(&(key % 12));
            let needed_seconds = if is_replaced {
                sound.seconds
            } else {
                GAP_SECONDS
            };
            if state.weigh(
                sound.seconds,
                tones[key].is_none().then_some(needed_seconds),
            ) {
                send(note_off(key as u8));
            }
        }
        for (tone, key) in starts.into_iter().zip(0..) {
            if let Some(tone) = tone {
                send(note_on(key, decibels(tone.power)));
            }
        }
    }

    /// For each key, its tone if that is loud enough for the part it has in the chord.
    fn believed_tones<'a>(&mut self, sound: &'a Sound) -> [Option<&'a Tone>; KEYS] {
        let mut tones = [None::<&Tone>; KEYS];
        for tone in sound.tones() {
            let place = &mut tones[self.key_of(tone)];
            *place = place
                .filter(|other| other.power > tone.power)
                .or(Some(tone));
        }
        let of_class = |class: usize| tones[class..].iter().step_by(12).flatten().copied();
        let weighted_power = |tone: &Tone| {
            tone.power * (1.0 + NEW_NOTE_WEIGHT * (-tone.heard_seconds / NEW_NOTE_SECONDS).exp())
        };
        self.choose_triad(
            from_fn(|it| of_class(it).map(weighted_power).sum()),
            sound.seconds,
        );
        let loudest_of = |class| of_class(class).max_by(|a, b| a.power.total_cmp(&b.power));
        let ages = (self.triad.into_iter().filter_map(loudest_of)).map(|it| it.heard_seconds);
        let triad_seconds = ages.fold(f32::INFINITY, f32::min);
        let loudest_db = decibels(sound.tones().map(|it| it.power).fold(0.0, f32::max));
        from_fn(|key| {
            tones[key].filter(|tone| {
                let is_left_over = tone.heard_seconds > triad_seconds + STRUM_SECONDS;
                let least_db = match self.triad.contains(&(key % 12)) {
                    true => TRIAD_DB,
                    false if is_left_over || is_overtone(tone, sound) => SUSPECT_DB,
                    false => ADDED_DB,
                };
                decibels(tone.power) - loudest_db >= least_db[usize::from(self.keys[key].is_down)]
            })
        })
    }

    pub fn stop(&mut self, send: &mut impl FnMut(NoteEvent)) {
        if self.is_running {
            let keys = std::mem::take(self).keys.into_iter().zip(0..);
            (keys.filter(|(state, _)| state.is_down)).for_each(|(_, key)| send(note_off(key)));
        }
    }

    fn key_of(&self, tone: &Tone) -> usize {
        let is_held = |&key: &usize| {
            self.keys[key].is_down && (tone.centre - key as f32).abs() < KEY_REACH_SEMITONES
        };
        let nearest = tone.centre.round() as usize;
        let keys = [nearest, tone.centre as usize, tone.centre.ceil() as usize];
        keys.into_iter().find(is_held).unwrap_or(nearest)
    }

    /// The major or minor triad with the most weight. `powers` are those of the pitch classes.
    fn choose_triad(&mut self, powers: [f32; 12], seconds: f32) {
        let coefficient = 1.0 - (-seconds / WEIGHT_SMOOTHING_SECONDS).exp();
        for (weight, power) in self.weights.iter_mut().zip(powers) {
            // The least weight keeps the filter clear of denormals.
            *weight += coefficient * (power.sqrt().max(1e-10) - *weight);
        }
        let weight = |triad: &[usize; 3]| triad.iter().map(|&it| self.weights[it]).sum::<f32>();
        let triads =
            (0..12).flat_map(|root| [4, 3].map(|third| [0, third, 7].map(|it| (root + it) % 12)));
        let best = triads.max_by(|a, b| weight(a).total_cmp(&weight(b)));
        self.triad =
            (best.filter(|it| weight(it) > TRIAD_LEAD * weight(&self.triad))).unwrap_or(self.triad);
    }
}

impl KeyState {
    /// Moves the key once it has had cause to for `needed_seconds`, and says so. Without cause, the
    /// evidence fades.
    fn weigh(&mut self, seconds: f32, needed_seconds: Option<f32>) -> bool {
        self.evidence =
            (self.evidence + seconds / needed_seconds.unwrap_or(-SURE_SECONDS)).max(0.0);
        let has_moved = self.evidence >= 1.0;
        if has_moved {
            (self.is_down, self.evidence) = (!self.is_down, 0.0);
        }
        has_moved
    }
}

/// Whether it lies on a harmonic of a louder note.
fn is_overtone(tone: &Tone, sound: &Sound) -> bool {
    let mut louder = sound.tones().filter(|other| other.power > tone.power);
    louder.any(|other| {
        let is_at = |semitones: f32| {
            (tone.centre - other.centre - semitones).abs() < OVERTONE_REACH_SEMITONES
        };
        OVERTONES_SEMITONES.into_iter().any(is_at)
    })
}
