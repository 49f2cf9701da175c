//! A note that is known to sound, whether or not the tracker has found it.

use super::note::{Note, Notes};
use super::series::{Series, harmonic_weight};
use super::tracker::COMPRESSION;
use crate::analysis::PeakRegion;

const HARMONICS: usize = 4;
/// As a share of the frequency: half a semitone.
const NEAR: f32 = 0.03;
/// Its claims count for this much more than those of a note that is only thought to sound.
const CERTAINTY: f32 = 1.4;

impl Note {
    /// It is as strong as its lowest harmonics are among `regions`.
    pub(crate) fn expected(frequency: f32, regions: &[PeakRegion]) -> Self {
        let mut powers = [0.0; HARMONICS];
        for region in regions {
            let ratio = region.frequency / frequency;
            if (ratio / ratio.round() - 1.0).abs() < NEAR
                && let Some(power) = powers.get_mut((ratio.round() as usize).wrapping_sub(1))
            {
                *power += region.power;
            }
        }
        let weights: f32 = (1..=HARMONICS).map(|it| harmonic_weight(it as f32)).sum();
        let magnitudes: f32 = powers.iter().map(|it| it.powf(COMPRESSION)).sum();
        Self {
            series: Series {
                frequency,
                stiffness: 0.0,
                power: powers.iter().sum(),
                salience: CERTAINTY * magnitudes / weights,
            },
            centre: frequency,
            ..Self::default()
        }
    }
}

impl Notes {
    pub(crate) fn raise_salience(&mut self, slot: usize, at_least: f32) {
        if let Some(note) = &mut self.slots[slot] {
            note.series.salience = note.series.salience.max(at_least);
        }
    }

    pub(crate) fn remove(&mut self, slot: usize) {
        self.slots[slot] = None;
    }

    /// Returns its slot: that of a missing note at its pitch, or else the last that is free.
    pub(crate) fn take_in(&mut self, note: Note) -> Option<usize> {
        let is_same = |it: &Option<Note>| it.is_some_and(|it| it.distance(note.centre) < NEAR);
        let free = || self.slots.iter().rposition(Option::is_none);
        let slot = self.slots.iter().position(is_same).or_else(free)?;
        self.slots[slot].get_or_insert(note);
        Some(slot)
    }
}
