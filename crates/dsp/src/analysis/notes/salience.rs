//! Multi-pitch estimation by non-negative factorisation: explains a frame's partials as a sum of one
//! harmonic template, slid along an axis of pitch, and a smooth floor of noise.
//!
//! Magnitudes are compressed, so that which partials are there counts for more than how loud they
//! are. Each frame goes on from the last one's answer, with a few multiplicative updates.

use super::series::{Partial, harmonic_weight};
use crate::analysis::pitch::FUNDAMENTALS_HZ;
use crate::lanes::{each_lane, pick};
use crate::plan::Plan;
use sinebank_math::simd::*;
use sinebank_math::{log2, vectorised};
use std::array::from_fn;

const CELLS_PER_OCTAVE: f32 = 36.0;
/// Cell 0 lies a little below the lowest note.
const LOWEST_HZ: f32 = 25.0;
/// Partials are read up to here, and notes lie in the lower cells.
pub const TOP_HZ: f32 = 7300.0;
const CELLS: usize = 296;
const NOTE_CELLS: usize = 272;
const HARMONICS: usize = 24;
/// Cells are summed this many at a time, in vectors that do not wait for each other.
const GROUP_CELLS: usize = 4 * LANES;
const WHOLE_CELLS: usize = CELLS.next_multiple_of(GROUP_CELLS);
/// A partial may lie a cell or two from its place.
const BLUR: [(isize, f32); 5] = [(0, 0.5), (-1, 0.23), (1, 0.23), (-2, 0.02), (2, 0.02)];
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

type Cells = [f32; WHOLE_CELLS];

/// A peak of the activations.
#[derive(Clone, Copy)]
pub struct Candidate {
    /// Cycles per sample.
    pub frequency: f32,
    /// Its activation, in units of compressed magnitude.
    pub salience: f32,
}

pub struct Salience {
    activations: [f32; NOTE_CELLS],
    /// The template, as a weight at each distance in cells, and its mirror image.
    taps: [Vec<(isize, f32)>; 2],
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
            activations: [0.0; NOTE_CELLS],
            inverse_costs: from_fn(inverse_cost),
            taps: [1, -1].map(|sign| {
                taps.iter()
                    .map(|&(at, weight)| (sign * at as isize, weight))
                    .collect()
            }),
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
        let (mut observed, mut total) = ([0.0; WHOLE_CELLS], 0.0);
        vectorised!(simd => for run in partials.chunks(LANES) {
            let ratios = pick(simd, run, |partial| partial.frequency) / self.lowest;
            let places = each_lane(ratios.max(0.5), log2) * CELLS_PER_OCTAVE;
            for lane in 0..run.len() {
                let (place, magnitude) = (places[lane], run[lane].magnitude);
                if (0.0..CELLS as f32 - 1.0).contains(&place) {
                    observed[place as usize] += magnitude * (1.0 - place.fract());
                    observed[place as usize + 1] += magnitude * place.fract();
                    total += magnitude;
                }
            }
        });
        let least = LEAST_ACTIVATION * total / CELLS as f32 + TINY;
        let (floor, kept) = (noise_floor(&observed), f32::from(was_running));
        let (blurred, mut gains) = (convolve(&observed, &BLUR), self.inverse_costs);
        let has_partial = |cell: usize| cell < WHOLE_CELLS && blurred[cell] > floor[cell];
        for cell in 0..NOTE_CELLS {
            let is_played = has_partial(cell) | has_partial(cell + FOURTH_HARMONIC_CELLS);
            gains[cell] *= if is_played { 1.0 } else { IMPLIED_NOTE_SHARE };
            self.activations[cell] = least.max(kept * self.activations[cell]);
        }
        for _ in 0..if was_running { UPDATES } else { FIRST_UPDATES } {
            self.factorise(&observed, &floor, &gains);
        }
        total
    }

    /// One step against the Kullback-Leibler divergence, taken half as far again to arrive sooner.
    /// `gains` turn each note's support into its step.
    fn factorise(&mut self, observed: &Cells, floor: &Cells, gains: &[f32; NOTE_CELLS]) {
        let [template, mirrored] = &self.taps;
        let mut ratios = convolve(&convolve(&self.activations, mirrored), &BLUR);
        vectorised!(_ => for cell in 0..WHOLE_CELLS {
            ratios[cell] = observed[cell] / (ratios[cell] + floor[cell]);
        });
        let support = convolve(&convolve(&ratios, &BLUR), template);
        vectorised!(_ => for cell in 0..NOTE_CELLS {
            let step = support[cell] * gains[cell];
            self.activations[cell] = (self.activations[cell] * step * step.sqrt()).clamp(TINY, 1e6);
        });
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
    let (mut floor, at) = ([0.0; WHOLE_CELLS], |cell: usize| {
        observed.get(cell).unwrap_or(&0.0)
    });
    for cell in 0..WHOLE_CELLS {
        sum += at(cell + FLOOR_REACH_CELLS) - at(cell.wrapping_sub(FLOOR_REACH_CELLS + 1));
        floor[cell] = FLOOR_SHARE / (2 * FLOOR_REACH_CELLS + 1) as f32 * sum.max(0.0) + TINY;
    }
    floor
}

/// For each cell, the sum of the `cells` at the taps' distances above it, times their weights.
fn convolve(cells: &[f32], taps: &[(isize, f32)]) -> Cells {
    let (mut padded, mut sums) = ([0.0; WHOLE_CELLS + 2 * GROUP_CELLS], [0.0; WHOLE_CELLS]);
    padded[GROUP_CELLS..][..cells.len()].copy_from_slice(cells);
    let windows = &padded[..cells.len() + 2 * GROUP_CELLS];
    vectorised!(simd => for (index, sums) in sums.as_chunks_mut::<GROUP_CELLS>().0.iter_mut().enumerate() {
        let mut group = [f32x16::splat(simd, 0.0); GROUP_CELLS / LANES];
        for &(distance, weight) in taps {
            // The taps go outwards, so after one that meets only silence, all do.
            let first = ((index + 1) * GROUP_CELLS).wrapping_add_signed(distance);
            let Some(cells) = windows.get(first..).and_then(<[f32]>::first_chunk::<GROUP_CELLS>) else {
                break;
            };
            for n in 0..group.len() {
                group[n] = read(simd, cells, n * LANES).mul_add(weight, group[n]);
            }
        }
        for n in 0..group.len() {
            store(*group[n], &mut sums[n * LANES..]);
        }
    });
    sums
}
