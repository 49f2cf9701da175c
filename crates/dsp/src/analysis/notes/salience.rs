//! Multi-pitch estimation by non-negative factorisation: explains a frame's partials as a sum of one
//! harmonic template, slid along an axis of pitch, and a smooth floor of noise.
//!
//! Magnitudes are compressed, so that which partials are there counts for more than how loud they
//! are. Each frame goes on from the last one's answer, with a few multiplicative updates.

use super::series::{Partial, harmonic_weight};
use crate::analysis::pitch::FUNDAMENTALS_HZ;
use crate::plan::Plan;
use multiversion::multiversion;
use std::array::from_fn;

const CELLS_PER_OCTAVE: f32 = 36.0;
/// Cell 0 lies a little below the lowest note.
const LOWEST_HZ: f32 = 25.0;
/// Partials are read up to here, and notes lie in the lower cells.
pub const TOP_HZ: f32 = 7300.0;
const CELLS: usize = 296;
const NOTE_CELLS: usize = 272;
const HARMONICS: usize = 24;
/// Room for the highest harmonic of the highest note, which has no partial to meet.
const PADDED_CELLS: usize = NOTE_CELLS + 176;
/// A partial may lie a cell or two from its place.
const BLUR: [f32; 5] = [0.02, 0.23, 0.5, 0.23, 0.02];
/// The floor is a share of the mean over an octave.
const FLOOR_REACH_CELLS: usize = 18;
const FLOOR_SHARE: f32 = 0.5;
/// What any note costs on top of its template's sum, which keeps stray partials from being notes.
const NOTE_PRICE: f32 = 1.0;
/// Two pure tones a fifth apart are also the second and third harmonics of a note that nobody plays.
/// So a note with neither a fundamental nor a fourth harmonic gets only this share of its support.
const IMPLIED_NOTE_SHARE: f32 = 0.8;
const FOURTH_HARMONIC_CELLS: usize = 2 * CELLS_PER_OCTAVE as usize;
/// Against the spectrum's mean. A multiplicative update could not raise a new note from nothing.
const LEAST_ACTIVATION: f32 = 0.05;
const FIRST_UPDATES: usize = 12;
const UPDATES: usize = 3;
const TINY: f32 = 1e-9;

type Cells = [f32; PADDED_CELLS];

/// A peak of the activations.
#[derive(Clone, Copy)]
pub struct Candidate {
    /// Cycles per sample.
    pub frequency: f32,
    /// Its activation, in units of compressed magnitude.
    pub salience: f32,
}

pub struct Salience {
    /// The compressed spectrum.
    observed: Cells,
    activations: [f32; NOTE_CELLS],
    /// The template, as a weight at each distance in cells.
    taps: Vec<(usize, f32)>,
    /// For each note, the inverse of its template's sum and price.
    inverse_costs: [f32; NOTE_CELLS],
    /// Cycles per sample.
    lowest: f32,
    is_running: bool,
}

impl Salience {
    pub const MAX_CANDIDATES: usize = NOTE_CELLS / 2;

    pub fn new(plan: &Plan) -> Self {
        let taps = Vec::from_iter((1..=HARMONICS).flat_map(|harmonic| {
            let place = CELLS_PER_OCTAVE * (harmonic as f32).log2();
            let weight = harmonic_weight(harmonic as f32);
            [(0, 1.0 - place.fract()), (1, place.fract())]
                .map(|(step, share)| (place as usize + step, weight * share))
        }));
        let inverse_cost = |cell: usize| {
            let heard = taps.iter().filter(|(distance, _)| cell + distance < CELLS);
            (NOTE_PRICE + heard.map(|(_, weight)| weight).sum::<f32>()).recip()
        };
        Self {
            observed: [0.0; PADDED_CELLS],
            activations: [0.0; NOTE_CELLS],
            inverse_costs: from_fn(inverse_cost),
            taps,
            lowest: plan.cycles_per_sample(LOWEST_HZ),
            is_running: false,
        }
    }

    pub fn reset(&mut self) {
        self.is_running = false;
    }

    /// Returns the sum of the compressed spectrum.
    pub fn update(&mut self, partials: &[Partial]) -> f32 {
        let was_running = std::mem::replace(&mut self.is_running, true);
        self.observed.fill(0.0);
        for partial in partials {
            let place = CELLS_PER_OCTAVE * (partial.frequency / self.lowest).log2();
            if (0.0..CELLS as f32 - 1.0).contains(&place) {
                self.observed[place as usize] += partial.magnitude * (1.0 - place.fract());
                self.observed[place as usize + 1] += partial.magnitude * place.fract();
            }
        }
        let total: f32 = self.observed.iter().sum();
        let least = LEAST_ACTIVATION * total / CELLS as f32 + TINY;
        let kept = f32::from(was_running);
        self.activations = self.activations.map(|it| least.max(kept * it));
        let (floor, blurred) = (noise_floor(&self.observed), blur(&self.observed));
        let has_partial = |cell: usize| blurred[cell] > floor[cell];
        let gains = from_fn(|cell| {
            let is_played = has_partial(cell) || has_partial(cell + FOURTH_HARMONIC_CELLS);
            self.inverse_costs[cell] * if is_played { 1.0 } else { IMPLIED_NOTE_SHARE }
        });
        for _ in 0..if was_running { UPDATES } else { FIRST_UPDATES } {
            factorise(self, &floor, &gains);
        }
        total
    }

    /// From low to high.
    pub fn candidates(&self) -> impl Iterator<Item = Candidate> + Clone {
        let around = self.activations.array_windows().zip(2..);
        around.filter_map(|(&[a, below, here, above, b], cell): (_, usize)| {
            if here <= a.max(below) || here < above.max(b) {
                return None;
            }
            let sum = below + here + above;
            let ratio = ((cell as f32 + (above - below) / sum) / CELLS_PER_OCTAVE).exp2();
            FUNDAMENTALS_HZ
                .contains(&(LOWEST_HZ * ratio))
                .then(|| Candidate {
                    frequency: self.lowest * ratio,
                    salience: sum / self.inverse_costs[cell].sqrt(),
                })
        })
    }
}

fn noise_floor(observed: &Cells) -> Cells {
    let mut sum: f32 = observed[..FLOOR_REACH_CELLS].iter().sum();
    let at = |cell: usize| observed.get(cell).unwrap_or(&0.0);
    from_fn(|cell| {
        sum += at(cell + FLOOR_REACH_CELLS) - at(cell.wrapping_sub(FLOOR_REACH_CELLS + 1));
        FLOOR_SHARE / (2 * FLOOR_REACH_CELLS + 1) as f32 * sum.max(0.0) + TINY
    })
}

/// One step against the Kullback-Leibler divergence, taken half as far again to arrive sooner.
/// `gains` turn each note's support into its step.
#[multiversion(targets("x86_64+avx2+fma"))]
fn factorise(all: &mut Salience, floor: &Cells, gains: &[f32; NOTE_CELLS]) {
    let mut explained = [0.0; PADDED_CELLS];
    for &(distance, weight) in &all.taps {
        for (sum, activation) in explained[distance..].iter_mut().zip(&all.activations) {
            *sum += weight * activation;
        }
    }
    let mut ratios = blur(&explained);
    for cell in 0..PADDED_CELLS {
        ratios[cell] = all.observed[cell] / (ratios[cell] + floor[cell]);
    }
    let (ratios, mut support) = (blur(&ratios), [0.0; NOTE_CELLS]);
    for &(distance, weight) in &all.taps {
        for (sum, ratio) in support.iter_mut().zip(&ratios[distance..]) {
            *sum += weight * ratio;
        }
    }
    let steps = support.iter().zip(gains).map(|(a, b)| a * b);
    for (activation, step) in all.activations.iter_mut().zip(steps) {
        *activation = (*activation * step * step.sqrt()).clamp(TINY, 1e6);
    }
}

#[inline(always)]
fn blur(cells: &Cells) -> Cells {
    let mut blurred = [0.0; PADDED_CELLS];
    for (tap, weight) in BLUR.into_iter().enumerate() {
        for (sum, value) in blurred[BLUR.len() / 2..].iter_mut().zip(&cells[tap..]) {
            *sum += weight * value;
        }
    }
    blurred
}
