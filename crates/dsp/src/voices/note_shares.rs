//! Gives each region to the note with the largest claim on it, so that a voice can move a note with
//! all its partials. A region that two notes share gets a copy, and each of them plays one.

use crate::analysis::{
    AnalysisFrame, MAX_CHORD_NOTES, NO_NOTE, PeakRegion, RUN, RegionCopies, claims, loudest_power,
};
use crate::edits::{EditedNotes, NoteChange};
use crate::plan::Plan;
use std::array::from_fn;

/// Notes this near in pitch class, or in interval, go the same way and need no parts of their own.
const SAME_SEMITONES: f32 = 0.3;
/// Against the highest salience. A region with no greater claim on it stays where it is.
const UNOWNED_CLAIM: f32 = 0.001;
/// A copy is not worth making for less of a region, or for a region 50 dB below the loudest.
const LEAST_SHARE: f32 = 0.05;
const LEAST_SHARED_POWER: f32 = 1e-5;
/// As a share of the frequency.
const BESIDE_DISTANCE: f32 = 0.03;
/// Up here all notes' harmonics crowd together. An edited note's claims are halved, since another's
/// partial that moves is heard more than one of its own that stays.
const DOUBTFUL_HZ: f32 = 3300.0;

/// For each slot, and last for `NO_NOTE`.
pub type ForEachOwner = [f32; MAX_CHORD_NOTES + 1];

/// The note with the second claim on a region, and its share of the power.
#[derive(Clone, Copy)]
struct Rival {
    slot: u8,
    share: f32,
}

pub struct NoteShares {
    /// For each region and then each copy, its note's slot or `NO_NOTE`.
    pub owners: Vec<u8>,
    /// For each region.
    rivals: Vec<Option<Rival>>,
    copies: RegionCopies,
    /// For each region of the last frame that had a copy, that copy and its note.
    past_copies: Vec<Option<(u32, u8)>>,
    plan: Plan,
}

impl NoteShares {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            owners: Vec::with_capacity(max_regions),
            rivals: Vec::with_capacity(max_regions),
            copies: RegionCopies::new(max_regions),
            past_copies: Vec::with_capacity(max_regions),
            plan: plan.clone(),
        }
    }

    pub fn reset(&mut self) {
        self.copies.reset();
        self.past_copies.clear();
    }

    pub fn assign(&mut self, edited: &EditedNotes, analysis: &mut AnalysisFrame) {
        self.choose_owners(edited, &analysis.regions);
        self.drop_rivals_with_partials(&analysis.regions);
        let count = analysis.regions.len();
        (self.copies).append(analysis, |region| self.rivals[region].is_some());
        for (copy, &source) in (count..).zip(&self.copies.sources) {
            let source = source as usize;
            self.owners.extend(self.rivals[source].map(|it| it.slot));
            analysis.gains.push(analysis.gains[source]);
            analysis.regions[copy].past = analysis.regions[source].past;
        }
        // Each goes on from whichever of a region and its copy its own note played.
        for (region, owner) in analysis.regions.iter_mut().zip(&self.owners) {
            if let Some(Some((copy, slot))) = self.past_copies.get(region.past as usize)
                && slot == owner
            {
                region.past = *copy;
            }
        }
        self.past_copies.clear();
        self.past_copies.resize(count, None);
        for (copy, &source) in (count..).zip(&self.copies.sources) {
            self.past_copies[source as usize] = Some((copy as u32, self.owners[copy]));
        }
    }

    /// Gives each region its note's gain. A shared one is parted with its copy, if this voice's
    /// `intervals` for the two notes differ.
    pub fn part_gains(
        &self,
        intervals: &ForEachOwner,
        note_gains: &ForEachOwner,
        gains: &mut [f32],
    ) {
        let of = |values: &ForEachOwner, region: usize| values[usize::from(self.owners[region])];
        for (region, _) in self.rivals.iter().enumerate().filter(|it| it.1.is_none()) {
            gains[region] *= of(note_gains, region);
        }
        let mut copies = (self.rivals.len()..).zip(&self.copies.sources);
        for (source, rival) in self.rivals.iter().enumerate() {
            let Some(rival) = rival else { continue };
            let other = usize::from(rival.slot);
            let rivals_power = rival.share * note_gains[other].powi(2);
            let power = (1.0 - rival.share) * of(note_gains, source).powi(2) + rivals_power;
            let mut copied_power = 0.0;
            if let Some((copy, _)) = copies.next() {
                let apart = (of(intervals, source) - intervals[other]).abs() / SAME_SEMITONES - 1.0;
                copied_power = apart.clamp(0.0, 1.0) * rivals_power;
                gains[copy] *= copied_power.sqrt();
            }
            gains[source] *= (power - copied_power).sqrt();
        }
    }

    /// A note whose own partial stands beside a region has no share in it.
    fn drop_rivals_with_partials(&mut self, regions: &[PeakRegion]) {
        for (index, (rival, region)) in self.rivals.iter_mut().zip(regions).enumerate() {
            rival.take_if(|rival| {
                let mut around = index.saturating_sub(2)..regions.len().min(index + 3);
                around.any(|other| {
                    self.owners[other] == rival.slot
                        && (regions[other].frequency / region.frequency - 1.0).abs()
                            < BESIDE_DISTANCE
                        && regions[other].power > rival.share * rival.share * region.power
                })
            });
        }
    }

    fn choose_owners(&mut self, edited: &EditedNotes, regions: &[PeakRegion]) {
        let notes = &edited.notes;
        self.owners.clear();
        self.rivals.clear();
        if notes.iter().count() < 2 {
            // A lone note owns every region, so breath and high harmonics move with it.
            let owner = notes.iter().next().map_or(NO_NOTE, |(slot, _)| slot);
            self.rivals.resize(regions.len(), None);
            return self.owners.resize(regions.len(), owner as u8);
        }
        let doubtful = self.plan.cycles_per_sample(DOUBTFUL_HZ);
        let top = (notes.iter().map(|(_, note)| note.series.salience)).fold(0.0, f32::max);
        let loudest = loudest_power(regions);
        // For each note, the first that has its pitch class and the same edit, if any.
        let mut classes = [NO_NOTE; MAX_CHORD_NOTES + 1];
        for (slot, note) in notes.iter() {
            let is_octave = |frequency: f32| {
                let octaves = (frequency / note.series.frequency).log2();
                12.0 * (octaves - octaves.round()).abs() < SAME_SEMITONES
            };
            let is_edited_alike = |other: usize| edited.changes[other] == edited.changes[slot];
            let first = notes
                .iter()
                .find(|&(other, it)| is_octave(it.series.frequency) && is_edited_alike(other));
            classes[slot] = first.map_or(slot, |(first, _)| first);
        }
        for run in regions.chunks(RUN) {
            let frequencies = from_fn(|n| run.get(n).map_or(0.0, |it| it.frequency));
            // For each class, its notes' claims together, and the largest of them with its note.
            let mut totals = [[0.0; RUN]; MAX_CHORD_NOTES];
            let mut best = [([0.0; RUN], [0u32; RUN]); MAX_CHORD_NOTES];
            for (slot, note) in notes.iter() {
                let mut weights = claims(&note.series, &self.plan, &frequencies).weights;
                if edited.changes[slot] != NoteChange::default() {
                    (weights.iter_mut().zip(frequencies))
                        .for_each(|(it, frequency)| *it /= 1.0 + frequency / doubtful);
                }
                let (total, (most, owners)) =
                    (&mut totals[classes[slot]], &mut best[classes[slot]]);
                for n in 0..RUN {
                    total[n] += weights[n] * weights[n];
                    owners[n] = if weights[n] > most[n] {
                        slot as u32
                    } else {
                        owners[n]
                    };
                    most[n] = most[n].max(weights[n]);
                }
            }
            let unowned = ((UNOWNED_CLAIM * top).powi(2), NO_NOTE as u8);
            for (n, region) in run.iter().enumerate() {
                let (mut first, mut second) = (unowned, unowned);
                for (class, _) in notes.iter().filter(|&(slot, _)| classes[slot] == slot) {
                    let claim = (totals[class][n], best[class].1[n] as u8);
                    if claim.0 > first.0 {
                        (first, second) = (claim, first);
                    } else if claim.0 > second.0 {
                        second = claim;
                    }
                }
                let share = second.0 / (first.0 + second.0);
                let is_shared = second.1 != unowned.1
                    && share > LEAST_SHARE
                    && region.power > LEAST_SHARED_POWER * loudest;
                self.owners.push(first.1);
                self.rivals.push(is_shared.then_some(Rival {
                    slot: second.1,
                    share,
                }));
            }
        }
    }
}
