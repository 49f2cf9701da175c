//! Shares a frame's partials among its notes, and moves each note's pitch towards its shares.

use super::note::{MAX_CHORD_NOTES, Notes};
use super::series::{Claims, Partial, RUN, Series, claims};
use crate::plan::Plan;

/// A smaller share of a partial says nothing of a note's pitch.
const LEAST_SHARE: f32 = 0.1;
const SMOOTHING_SECONDS: f32 = 0.03;
const VARIANCE_SECONDS: f32 = 0.1;
/// A young note is smoothed over no more than this share of its life.
const YOUNG_SHARE: f32 = 1.0 / 3.0;

/// `unowned_claim` is what a partial that belongs to no note competes with.
pub fn fit_notes(notes: &mut Notes, partials: &[Partial], unowned_claim: f32, plan: &Plan) {
    let mut fits = [Fit::default(); MAX_CHORD_NOTES];
    let mut all = [Claims::default(); MAX_CHORD_NOTES];
    for run in partials.chunks(RUN) {
        let frequencies = std::array::from_fn(|n| run.get(n).map_or(0.0, |it| it.frequency));
        let mut totals = [unowned_claim + f32::MIN_POSITIVE; RUN];
        for (slot, note) in notes.iter() {
            all[slot] = claims(&note.series, plan, &frequencies);
            (totals.iter_mut().zip(all[slot].weights)).for_each(|(total, it)| *total += it);
        }
        for (slot, note) in notes.iter() {
            // Few partials are any one note's, and a branch for each would be mispredicted.
            let (claims, mut owned) = (&all[slot], 0u32);
            for n in 0..RUN {
                owned |= u32::from(claims.weights[n] > LEAST_SHARE * totals[n]) << n;
            }
            while let Some(partial) = run.get(owned.trailing_zeros() as usize) {
                let n = owned.trailing_zeros() as usize;
                fits[slot].add(
                    &note.series,
                    (claims, n),
                    partial,
                    claims.weights[n] / totals[n],
                );
                owned &= owned - 1;
            }
        }
    }
    let [settled, of_variance] =
        [SMOOTHING_SECONDS, VARIANCE_SECONDS].map(|it| plan.one_pole_coefficient(it));
    for (note, fit) in notes.slots.iter_mut().zip(fits) {
        let Some(note) = note else { continue };
        let (found, known) = (fit.result(&note.series), &mut note.series);
        let coefficient =
            (plan.hop_seconds() / (YOUNG_SHARE * note.heard_seconds)).clamp(settled, 1.0);
        known.power += coefficient * (found.power - known.power);
        if note.missed_seconds == 0.0 {
            let semitones = 12.0 * (found.frequency / note.fitted).log2();
            note.variance += of_variance * (semitones * semitones + 1e-12 - note.variance);
            note.fitted += coefficient * (found.frequency - note.fitted);
            known.frequency = note.fitted;
            known.stiffness += coefficient * (found.stiffness + 1e-20 - known.stiffness);
        }
    }
}

/// A weighted line through the sharpness of a series' harmonics against `h² − 1`.
#[derive(Clone, Copy, Default)]
struct Fit {
    /// Of the weight, x, x², y and xy.
    sums: [f64; 5],
    power: f32,
}

impl Fit {
    /// Stiffer than any piano string that has many harmonics.
    const MOST_STIFFNESS: f64 = 5e-4;
    /// Keeps a few low harmonics from claiming a slope.
    const PRIOR_SPREAD: f64 = 100.0;

    /// Takes the series' `share` of a partial, which is number `n` in the run of its `claims`.
    fn add(
        &mut self,
        series: &Series,
        (claims, n): (&Claims, usize),
        partial: &Partial,
        share: f32,
    ) {
        let (harmonic, power) = (claims.harmonics[n], share * partial.power);
        let weight = f64::from(power * claims.nearness[n].powi(2) * harmonic.sqrt());
        self.power += power;
        let x = f64::from(harmonic * harmonic - 1.0);
        let y = f64::from(partial.frequency / (harmonic * series.frequency) - 1.0);
        for (sum, term) in self.sums.iter_mut().zip([1.0, x, x * x, y, x * y]) {
            *sum += weight * term;
        }
    }

    /// `series` is the one that the partials were added for.
    fn result(&self, series: &Series) -> Series {
        let [_, x, xx, y, xy] = self.sums.map(|sum| sum / (self.sums[0] + 1e-300));
        let slope = (xy - x * y) / (xx - x * x + Self::PRIOR_SPREAD);
        let stiffness = slope.clamp(0.0, Self::MOST_STIFFNESS);
        Series {
            frequency: series.frequency * (1.0 + (y - stiffness * x).clamp(-0.03, 0.03)) as f32,
            stiffness: stiffness as f32,
            power: self.power,
            ..*series
        }
    }
}
