//! Multi-pitch estimation by iterative cancellation: explains a frame's partials as a few harmonic
//! series.
//!
//! The lowest strong partial that nothing explains is taken for a fundamental, and its harmonics
//! are struck off. Going upwards keeps a note's overtones from passing for notes, and asking for
//! the fundamental keeps a chord from passing for the overtones of a note below it.

use crate::analysis::pitch::{FUNDAMENTALS_HZ, Pitch};
use crate::plan::Plan;
use std::ops::Range;

pub const MAX_SERIES: usize = 10;
pub const MAX_HARMONIC: usize = 32;
/// Against the strongest partial, −25 dB.
const FUNDAMENTAL_POWER: f32 = 3e-3;
/// A note that is already known may fade to −50 dB.
const FADED_POWER: f32 = 1e-5;
/// −60 dB.
const HARMONIC_POWER: f32 = 1e-6;
/// How far a harmonic may lie from where the last one points: 24 cents, and for a soloist, whose
/// pitch moves within the window, 60.
const TOLERANCE: f32 = 0.014;
const SOLO_TOLERANCE: f32 = 0.035;
const TOLERANCE_HZ: f32 = 2.0;
/// A partial 12 dB above the harmonics before it is another note's.
const LEAP_POWER: f32 = 16.0;
const SOLO_CLARITY: f32 = 0.85;
/// A tempered major third lies 14 cents above the fifth harmonic.
const TEMPERED_THIRD: Range<f32> = 0.0052..0.012;

/// Frequencies are in cycles per sample.
#[derive(Clone, Copy, Debug)]
pub struct Series {
    pub frequency: f32,
    /// Harmonic `h` lies sharp by this times `h² − 1`, as on a stiff string.
    pub stiffness: f32,
    pub power: f32,
}

#[derive(Clone, Copy)]
struct SeriesPartial {
    frequency: f32,
    power: f32,
    is_explained: bool,
}

pub struct SeriesFinder {
    pub found: Vec<Series>,
    partials: Vec<SeriesPartial>,
    cycles_per_hz: f32,
}

impl SeriesFinder {
    pub fn new(plan: &Plan, max_partials: usize) -> Self {
        Self {
            found: Vec::with_capacity(MAX_SERIES),
            partials: Vec::with_capacity(max_partials),
            cycles_per_hz: plan.cycles_per_sample(1.0),
        }
    }

    /// `partials` are frequencies and powers. `loudest_power` counts noise too.
    pub fn find(
        &mut self,
        partials: impl Iterator<Item = (f32, f32)>,
        loudest_power: f32,
        tracked: Option<Pitch>,
        is_known: impl Fn(f32) -> bool,
    ) {
        self.partials.clear();
        let audible = partials.filter(|&(_, power)| power > HARMONIC_POWER * loudest_power);
        self.partials
            .extend(audible.map(|(frequency, power)| SeriesPartial {
                frequency,
                power,
                is_explained: false,
            }));
        (self.partials).sort_unstable_by(|a, b| a.frequency.total_cmp(&b.frequency));

        self.found.clear();
        let solo = tracked.filter(|pitch| pitch.clarity > SOLO_CLARITY);
        for index in 0..self.partials.len() {
            let partial = self.partials[index];
            let least_power = if is_known(partial.frequency) {
                FADED_POWER
            } else {
                FUNDAMENTAL_POWER
            };
            if !partial.is_explained
                && partial.power > least_power * loudest_power
                && FUNDAMENTALS_HZ.contains(&(partial.frequency / self.cycles_per_hz))
                && self.found.len() < MAX_SERIES
            {
                let number = self.harmonic_number(partial.frequency);
                let fundamental = partial.frequency / number as f32;
                let is_solo = solo.is_some_and(|solo| are_one_note(solo.frequency, fundamental));
                let series = self.follow(index, number, is_solo);
                self.found.push(series);
            }
        }
    }

    /// A small speaker or a telephone leaves out the fundamental. No common chord has a partial
    /// at the seventh harmonic of its root, so that tells the two apart.
    fn harmonic_number(&self, frequency: f32) -> usize {
        let is_harmonic = |&number: &usize| {
            let fundamental = frequency / number as f32;
            let has = |harmonic: usize| {
                let found = self.nearest(harmonic as f32 * fundamental, TOLERANCE / 2.0);
                found.is_some_and(|index| !self.partials[index].is_explained)
            };
            fundamental > FUNDAMENTALS_HZ.start * self.cycles_per_hz && (number + 1..=7).all(has)
        };
        (2..=4).find(is_harmonic).unwrap_or(1)
    }

    /// Strikes off the series in which partial `first` is harmonic `number`.
    fn follow(&mut self, first: usize, number: usize, is_solo: bool) -> Series {
        let tolerance = if is_solo { SOLO_TOLERANCE } else { TOLERANCE };
        let mut spacing = self.partials[first].frequency / number as f32;
        let mut fit = Fit::new(spacing);
        let mut recent_powers = [self.partials[first].power; 2];
        let (mut power, mut misses_left) = (0.0, 2);
        let mut has_foreign_third = false;
        for harmonic in number..=MAX_HARMONIC {
            let expected = harmonic as f32 * spacing;
            let found = self.nearest(expected, tolerance).filter(|&index| {
                let partial = self.partials[index];
                has_foreign_third |= harmonic == 5 && self.is_tempered_third(partial, spacing);
                let leaps = partial.power > LEAP_POWER * recent_powers[0].max(recent_powers[1]);
                !(has_foreign_third && harmonic.is_multiple_of(5))
                    && (is_solo || !leaps || harmonic <= 4)
            });
            let Some(index) = found else {
                if misses_left == 0 && !is_solo {
                    break;
                }
                misses_left = (misses_left - 1).max(0);
                continue;
            };
            let partial = &mut self.partials[index];
            if !std::mem::replace(&mut partial.is_explained, true) {
                power += partial.power;
            }
            fit.add(harmonic as f32, partial.frequency, partial.power);
            // Only part of the way, since the partial may be mixed with another note's.
            spacing += 0.5 * (partial.frequency / harmonic as f32 - spacing);
            // An octave played above the note must not make the harmonics after it look weak.
            let most_power = 4.0 * recent_powers[0].max(recent_powers[1]);
            recent_powers = [recent_powers[1], partial.power.min(most_power)];
            misses_left = (misses_left + 1).min(4);
        }
        fit.series(power)
    }

    /// Whether the partial near the fifth harmonic is sharp while the sixth is not.
    fn is_tempered_third(&self, fifth: SeriesPartial, spacing: f32) -> bool {
        let sharpness =
            |partial: SeriesPartial, harmonic: f32| partial.frequency / (harmonic * spacing) - 1.0;
        let is_exact_and_weaker = |harmonic: f32| {
            let found = self.nearest(harmonic * spacing, TOLERANCE);
            found
                .map(|index| self.partials[index])
                .is_none_or(|partial| {
                    sharpness(partial, harmonic).abs() < 0.002 && partial.power < 4.0 * fifth.power
                })
        };
        TEMPERED_THIRD.contains(&sharpness(fifth, 5.0))
            && !fifth.is_explained
            && [4.0, 6.0].into_iter().all(is_exact_and_weaker)
    }

    fn nearest(&self, frequency: f32, tolerance: f32) -> Option<usize> {
        let above = (self.partials).partition_point(|partial| partial.frequency < frequency);
        let distance = |index: &usize| (self.partials[*index].frequency - frequency).abs();
        let neighbours = above.saturating_sub(1)..self.partials.len().min(above + 1);
        let nearest = neighbours.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let reach = tolerance * frequency + TOLERANCE_HZ * self.cycles_per_hz;
        nearest.filter(|index| distance(index) < reach)
    }
}

/// Within a semitone and a half.
pub fn are_one_note(frequency: f32, other: f32) -> bool {
    (frequency / other - 1.0).abs() < 0.09
}

/// A weighted line through the harmonics' sharpness against `h² − 1`.
struct Fit {
    reference: f32,
    /// Of the weight, x, x², y and xy.
    sums: [f64; 5],
}

impl Fit {
    /// Stiffer than any piano string that has many harmonics.
    const MOST_STIFFNESS: f64 = 5e-4;
    /// Keeps a few low harmonics from claiming a slope.
    const PRIOR_SPREAD: f64 = 100.0;

    fn new(reference: f32) -> Self {
        Self {
            reference,
            sums: [0.0; 5],
        }
    }

    fn add(&mut self, harmonic: f32, frequency: f32, power: f32) {
        let x = f64::from(harmonic * harmonic - 1.0);
        let y = f64::from(frequency / (harmonic * self.reference) - 1.0);
        for (sum, term) in self.sums.iter_mut().zip([1.0, x, x * x, y, x * y]) {
            *sum += f64::from(power) * f64::from(harmonic) * term;
        }
    }

    fn series(&self, power: f32) -> Series {
        let [_, x, xx, y, xy] = self.sums.map(|sum| sum / (self.sums[0] + 1e-300));
        let slope = (xy - x * y) / (xx - x * x + Self::PRIOR_SPREAD);
        let stiffness = slope.clamp(0.0, Self::MOST_STIFFNESS);
        Series {
            frequency: self.reference * (1.0 + y - stiffness * x) as f32,
            stiffness: stiffness as f32,
            power,
        }
    }
}
