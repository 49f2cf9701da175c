//! All the notes that there are: twelve equal semitones, or those of a tuning table.
//!
//! A note is its place among them, counted upwards. With equal semitones that is its MIDI number.

use super::scale::Tuning;
use std::sync::{Mutex, PoisonError};

const MIDDLE_C: i32 = 60;
const KEYS: i32 = 128;
/// Far out of hearing, and near enough that no note's number overflows.
const MOST_PITCH: f32 = 500.0;
/// Degrees this near are one note.
const SAME_SEMITONES: f32 = 0.001;

/// The key that plays a table's first degree, and that degree's frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedRoot {
    pub key: u8,
    pub hz: f32,
}

#[derive(Debug, PartialEq)]
pub struct TuningTable {
    period_semitones: f32,
    /// Semitones above the root, rising, within one period.
    steps: Vec<f32>,
    /// For each key from 128 below the root's, how many notes above the root it plays.
    keys: Vec<Option<i32>>,
    fixed_root: Option<FixedRoot>,
}

impl TuningTable {
    /// `degrees` are in any order, and there is at least one. They, and what `key_semitones` gives
    /// for a count of keys from the root's, are in semitones above the root.
    ///
    /// Each distinct table, about 2 kB, is kept for the life of the process. So settings that hold
    /// one are plain values, which the audio thread can copy and drop.
    pub fn interned(
        degrees: impl Iterator<Item = f32>,
        period_semitones: f32,
        key_semitones: impl Fn(i32) -> Option<f32>,
        fixed_root: Option<FixedRoot>,
    ) -> &'static Self {
        static TABLES: Mutex<Vec<&TuningTable>> = Mutex::new(Vec::new());

        let periods = |semitones: f32| ((semitones + SAME_SEMITONES) / period_semitones).floor();
        let mut steps = Vec::from_iter(degrees.map(|it| it - periods(it) * period_semitones));
        steps.sort_by(f32::total_cmp);
        steps.dedup_by(|higher, lower| *higher - *lower < SAME_SEMITONES);
        let mut table = Self {
            period_semitones,
            steps,
            keys: Vec::new(),
            fixed_root,
        };
        let note_of = |key| Some(table.floor(key_semitones(key)? + SAME_SEMITONES));
        table.keys = (-KEYS..KEYS).map(note_of).collect();

        let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
        let known = tables.iter().copied().find(|known| **known == table);
        known.unwrap_or_else(|| *tables.push_mut(Box::leak(Box::new(table))))
    }

    fn size(&self) -> i32 {
        self.steps.len() as i32
    }

    fn semitones(&self, note: i32) -> f32 {
        note.div_euclid(self.size()) as f32 * self.period_semitones
            + self.steps[note.rem_euclid(self.size()) as usize]
    }

    fn floor(&self, semitones: f32) -> i32 {
        let semitones = semitones.clamp(-MOST_PITCH, MOST_PITCH);
        let periods = (semitones / self.period_semitones).floor();
        let rest = semitones - periods * self.period_semitones;
        periods as i32 * self.size() + self.steps.partition_point(|&step| step <= rest) as i32 - 1
    }
}

/// The default is twelve equal semitones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gamut {
    table: Option<&'static TuningTable>,
    /// The key that plays the table's first degree, which is also that note's number.
    root: i32,
    root_pitch: f32,
}

impl Gamut {
    /// Unless the table fixes its root, that is the pitch class `tonic`, from middle C up.
    pub fn new(table: Option<&'static TuningTable>, tonic: usize, tuning: Tuning) -> Self {
        let root = MIDDLE_C + tonic as i32;
        let (root, root_pitch) = match table.and_then(|table| table.fixed_root) {
            Some(FixedRoot { key, hz }) => (key.into(), tuning.pitch_of(hz)),
            None => (root, root as f32),
        };
        Self {
            table,
            root,
            root_pitch,
        }
    }

    pub fn has_table(self) -> bool {
        self.table.is_some()
    }

    /// How many notes there are before they repeat.
    pub fn size(self) -> i32 {
        self.table.map_or(12, TuningTable::size)
    }

    /// How many notes above the tonic it lies, within its period.
    pub fn degree(self, note: i32) -> i32 {
        (note - self.root).rem_euclid(self.size())
    }

    /// As a MIDI number with a fraction.
    pub fn pitch(self, note: i32) -> f32 {
        (self.table).map_or(note as f32, |table| {
            self.root_pitch + table.semitones(note - self.root)
        })
    }

    /// The highest note that is not above `pitch`.
    pub fn floor(self, pitch: f32) -> i32 {
        match self.table {
            Some(table) => self.root + table.floor(pitch - self.root_pitch),
            None => pitch.clamp(-MOST_PITCH, MOST_PITCH).floor() as i32,
        }
    }

    /// The note that a MIDI key plays, unless the table's map leaves that key out.
    pub fn note_of_key(self, key: u8) -> Option<i32> {
        let Some(table) = self.table else {
            return Some(key.into());
        };
        let place = i32::from(key) - self.root + KEYS;
        Some(self.root + (*table.keys.get(place as usize)?)?)
    }

    pub fn key_pitch(self, key: u8) -> Option<f32> {
        self.note_of_key(key).map(|note| self.pitch(note))
    }
}
