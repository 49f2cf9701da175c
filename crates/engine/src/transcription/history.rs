//! The recent frames, in which to look back for a note's start.

use super::point::{Point, SAME_NOTE_SEMITONES, STEP_SECONDS};
use super::spectrum::{HARMONICS, SemitoneSpectrum};
use super::statistics::{Sorted, highest, mean};
use std::array::from_fn;
use std::collections::VecDeque;
use std::ops::Range;

/// The longest that the tracker may have taken to find a note.
const MOST_LAG_SECONDS: f64 = 0.3;
/// A note's harmonics are measured over so long from when it was found, and it began when they were
/// this much weaker.
pub const OPENING_SECONDS: f64 = 0.06;
const START_DB: f32 = 6.0;
/// The window blurs that moment. An attack so near it gives it exactly.
const ONSET_SECONDS: Range<f64> = -0.025..0.035;
/// Before and after an attack that the tracker has shown, with its lag.
const BEFORE_ATTACK_SECONDS: [f64; 2] = [-0.08, -0.035];
const AFTER_ATTACK_SECONDS: [f64; 2] = [0.0, 0.05];

#[derive(Clone)]
pub struct PastFrame {
    pub seconds: f64,
    pub spectrum: SemitoneSpectrum,
    /// Of its notes.
    pub pitches: Vec<f32>,
    pub is_solo: bool,
}

#[derive(Clone, Default)]
pub struct History {
    pub frames: VecDeque<PastFrame>,
    pub onsets_seconds: VecDeque<f64>,
}

impl History {
    /// Keeps what notes from `seconds` on can need.
    pub fn keep_for(&mut self, seconds: f64) {
        let earliest = seconds - MOST_LAG_SECONDS;
        self.frames.drain(..self.index(earliest));
        self.onsets_seconds.retain(|&onset| onset > earliest);
    }

    /// When the note began that was found at `first`.
    pub fn start_seconds(&self, first: &Point, pitch: f32, is_solo: bool) -> f64 {
        let opening = self.levels_db(pitch, first.seconds, [0.0, OPENING_SECONDS]);
        let opening_db: [f32; HARMONICS] = from_fn(|n| mean(opening.iter().map(|it| it[n])));
        let weights = opening_db.map(|db| 10f32.powf(db / 40.0));
        let holds_note = |frame: &&PastFrame| {
            let levels_db = frame.spectrum.levels_db(pitch);
            let margin = |n: usize| START_DB + (levels_db[n] - opening_db[n]).min(0.0);
            let is_taken = |other: &f32| (other - pitch).abs() < SAME_NOTE_SEMITONES;
            let is_anothers = (is_solo && frame.is_solo) || frame.pitches.iter().any(is_taken);
            (0..HARMONICS).map(|n| weights[n] * margin(n)).sum::<f32>() > 0.0 && !is_anothers
        };
        let before = self.index(first.seconds - MOST_LAG_SECONDS)..self.index(first.seconds);
        let earliest = self
            .frames
            .range(before)
            .rev()
            .take_while(holds_note)
            .last();
        let rough = earliest.map_or(first.seconds, |frame| frame.seconds) - STEP_SECONDS / 2.0;
        let is_near = |onset: &f64| ONSET_SECONDS.contains(&(onset - rough));
        (self.onsets_seconds.iter().copied().find(is_near)).unwrap_or(rough)
    }

    /// How far most of a note's harmonics rose at that point. Beats move only some of them.
    pub fn rise_db(&self, point: &Point) -> f32 {
        let [before, after] = [BEFORE_ATTACK_SECONDS, AFTER_ATTACK_SECONDS]
            .map(|span| self.levels_db(point.note.pitch, point.seconds, span));
        let rise = |n| highest(after.iter().map(|it| it[n])) - mean(before.iter().map(|it| it[n]));
        Sorted::new((0..HARMONICS).map(rise)).interquartile_mean()
    }

    fn levels_db(&self, pitch: f32, seconds: f64, span: [f64; 2]) -> Vec<[f32; HARMONICS]> {
        let [start, end] = span.map(|offset| self.index(seconds + offset));
        let frames = self.frames.range(start..end);
        frames.map(|it| it.spectrum.levels_db(pitch)).collect()
    }

    fn index(&self, seconds: f64) -> usize {
        self.frames.partition_point(|frame| frame.seconds < seconds)
    }
}
