//! Multi-pitch tracking: the notes in the input, followed from frame to frame, and which of them
//! each region belongs to.

use super::comb::{HarmonicComb, RUN_REGIONS, Scatter, choose_owners};
use super::note::{MAX_CHORD_NOTES, NO_NOTE, Note};
use super::segmenter::NoteSegmenter;
use super::series::{Series, SeriesFinder, are_one_note};
use crate::analysis::peak_region::PeakRegion;
use crate::analysis::pitch::Pitch;
use crate::plan::Plan;

/// A note must last this long before it takes regions from others.
const CONFIRM_SECONDS: f32 = 0.02;
/// It may go missing for as long as it has lasted, up to this, unless one voice is all there is.
const GRACE_SECONDS: f32 = 0.25;
/// The tracker measures a note that has this share of the power.
const SOLO_SHARE: f32 = 0.85;
/// A note that moves further in one frame, 70 cents, is a new one.
const STEP_LIMIT: f32 = 0.041;
/// In a chord, neighbouring partials make a note's measure flutter.
const SMOOTHING_SECONDS: f32 = 0.02;
/// How far a low harmonic is expected to lie from its place.
const SCATTER_HZ: f32 = 3.0;
/// How far a partial's skirts reach, in bins of the main window.
const SKIRT_BINS: f32 = 4.0;

pub struct Chord {
    pub notes: [Option<Note>; MAX_CHORD_NOTES],
    /// For each region, its note's slot or `NO_NOTE`.
    pub owners: Vec<u8>,
    past_owners: Vec<u8>,
    finder: SeriesFinder,
    /// For each slot.
    segmenters: [NoteSegmenter; MAX_CHORD_NOTES],
    notes_heard: u32,
    plan: Plan,
}

impl Chord {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            notes: [None; MAX_CHORD_NOTES],
            owners: Vec::with_capacity(max_regions),
            past_owners: Vec::with_capacity(max_regions),
            finder: SeriesFinder::new(plan, max_regions),
            segmenters: std::array::from_fn(|_| NoteSegmenter::new(plan)),
            notes_heard: 0,
            plan: plan.clone(),
        }
    }

    pub fn reset(&mut self) {
        self.notes = [None; MAX_CHORD_NOTES];
        self.owners.clear();
    }

    fn notes(&self) -> impl Iterator<Item = (usize, &Note)> {
        let notes = self.notes.iter().enumerate();
        notes.filter_map(|(slot, note)| Some((slot, note.as_ref()?)))
    }

    /// `partials` are frequencies and powers. `loudest_power` counts noise too.
    pub fn update(
        &mut self,
        partials: impl Iterator<Item = (f32, f32)>,
        loudest_power: f32,
        tracked: Option<Pitch>,
    ) {
        let is_known = |frequency: f32| {
            let mut settled = self.notes.iter().flatten().filter(|note| note.is_settled());
            settled.any(|note| (frequency / note.series.frequency - 1.0).abs() < STEP_LIMIT / 2.0)
        };
        self.finder.find(partials, loudest_power, tracked, is_known);
        let solo = tracked.and_then(|pitch| self.measure_soloist(pitch, loudest_power));

        self.follow_series(solo);
    }

    /// For a voiced frame, which holds this one note.
    pub fn update_solo(&mut self, frequency: f32, power: f32) {
        self.finder.found.clear();
        self.finder.found.push(Series {
            frequency,
            stiffness: 0.0,
            power,
        });
        self.follow_series(Some(0));
    }

    /// Continues the notes with the series just found. `solo` is the one that the tracker measured.
    fn follow_series(&mut self, solo: Option<usize>) {
        let hop_seconds = self.plan.hop_seconds();
        (self.notes.iter_mut().flatten()).for_each(|note| note.missed_seconds += hop_seconds);
        for index in 0..self.finder.found.len() {
            self.match_series(self.finder.found[index], solo == Some(index));
        }
        let grace_seconds = if solo.is_some() && self.finder.found.len() == 1 {
            0.0
        } else {
            GRACE_SECONDS
        };
        for slot in &mut self.notes {
            slot.take_if(|note| note.missed_seconds > grace_seconds.min(note.heard_seconds));
        }
        self.find_centres();
    }

    fn find_centres(&mut self) {
        for (note, segmenter) in self.notes.iter_mut().zip(&mut self.segmenters) {
            let Some(note) = note else { continue };
            let pitch = 12.0 * note.series.frequency.log2();
            // A chord's note is measured poorly until the window has filled with it.
            let is_unmeasured = !note.is_solo && !note.is_settled();
            if note.centre == 0.0 || is_unmeasured {
                segmenter.begin(pitch);
            } else {
                note.step_count += u32::from(segmenter.follow(pitch));
            }
            note.centre = (segmenter.centre / 12.0).exp2();
        }
    }

    pub fn assign_regions(&mut self, regions: &[PeakRegion]) {
        std::mem::swap(&mut self.owners, &mut self.past_owners);
        self.owners.clear();
        let oldest_seconds = (self.notes().map(|(_, note)| note.heard_seconds)).fold(0.0, f32::max);
        let is_confirmed = |note: &Note| note.heard_seconds >= CONFIRM_SECONDS.min(oldest_seconds);
        let mut combs = [HarmonicComb::default(); MAX_CHORD_NOTES];
        let mut count = 0;
        for (slot, note) in self.notes().filter(|(_, note)| is_confirmed(note)) {
            combs[count] = HarmonicComb::new(slot, note.series);
            count += 1;
        }
        if count < 2 {
            // A lone note owns every region, so breath and high harmonics move with it.
            let owner = combs[..count]
                .first()
                .map_or(NO_NOTE as u8, |comb| comb.slot as u8);
            return self.owners.resize(regions.len(), owner);
        }

        let scatter = Scatter {
            least: self.plan.cycles_per_sample(SCATTER_HZ),
            skirt: SKIRT_BINS * self.plan.nominal_bin_width,
        };
        for run in regions.chunks(RUN_REGIONS) {
            let (mut frequencies, mut owners) = ([0.0; RUN_REGIONS], [u32::MAX; RUN_REGIONS]);
            for ((frequency, owner), region) in frequencies.iter_mut().zip(&mut owners).zip(run) {
                let past_owner = self.past_owners.get(region.past as usize);
                (*frequency, *owner) = (
                    region.frequency,
                    past_owner.map_or(u32::MAX, |&it| it.into()),
                );
            }
            let owners = choose_owners(&combs[..count], scatter, &frequencies, &owners);
            (self.owners).extend(
                owners[..run.len()]
                    .iter()
                    .map(|&owner| owner.min(NO_NOTE as u32) as u8),
            );
        }
    }

    /// The tracker follows one voice more closely than a long window can, and hears a pitch where
    /// the window is too short to part the harmonics. Returns which series it measured.
    fn measure_soloist(&mut self, pitch: Pitch, loudest_power: f32) -> Option<usize> {
        let found = &mut self.finder.found;
        if found.is_empty() {
            found.push(Series {
                frequency: pitch.frequency,
                stiffness: 0.0,
                power: loudest_power,
            });
        }
        let total_power: f32 = found.iter().map(|series| series.power).sum();
        let index = found.iter().position(|series| {
            are_one_note(series.frequency, pitch.frequency)
                && series.power >= SOLO_SHARE * total_power
        })?;
        found[index].frequency = pitch.frequency;
        Some(index)
    }

    fn match_series(&mut self, series: Series, is_solo: bool) {
        let step = |note: &Note| (series.frequency / note.series.frequency - 1.0).abs();
        let waiting = (self.notes.iter_mut().flatten()).filter(|note| note.missed_seconds > 0.0);
        let nearest = waiting.min_by(|a, b| step(a).total_cmp(&step(b)));
        if let Some(note) = nearest.filter(|note| step(note) < STEP_LIMIT) {
            let coefficient = self.plan.one_pole_coefficient(SMOOTHING_SECONDS);
            let known = &mut note.series;
            known.frequency +=
                if is_solo { 1.0 } else { coefficient } * (series.frequency - known.frequency);
            known.stiffness += coefficient * (series.stiffness - known.stiffness);
            known.power += coefficient * (series.power - known.power);
            note.heard_seconds += self.plan.hop_seconds();
            (note.missed_seconds, note.is_solo) = (0.0, note.is_solo || is_solo);
        } else if let Some(free) = self.notes.iter_mut().find(|slot| slot.is_none()) {
            self.notes_heard = self.notes_heard.wrapping_add(1);
            *free = Some(Note {
                series,
                serial: self.notes_heard,
                centre: 0.0,
                step_count: 0,
                is_solo,
                heard_seconds: if is_solo { CONFIRM_SECONDS } else { 0.0 },
                missed_seconds: 0.0,
            });
        }
    }
}
