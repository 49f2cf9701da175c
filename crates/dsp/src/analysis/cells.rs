//! Measures how sparse each window's spectrum is, in cells of frequency that all windows share.

use super::spectrum::Spectrum;
use crate::plan::{MAX_WINDOWS, Plan};
use sinebank_math::simd::*;
use sinebank_math::{AlignedBuffer, vectorised};

/// Keeps the smoothing clear of denormals.
pub const FLOOR: f32 = 1e-12;
const SMOOTHING_HZ: f32 = 140.0;

/// For each window a sum of the roots of its bins' magnitudes, then for each window a level. Each
/// lane is a cell.
pub type CellSums = [[f32; LANES]; 2 * MAX_WINDOWS];
pub const SILENT_CELLS: CellSums = [[FLOOR; LANES]; 2 * MAX_WINDOWS];

pub struct CellMeter {
    /// From low to high, smoothed over frequency.
    pub sums: Vec<CellSums>,
    pub cell_count: usize,
    bins_per_cell: Vec<usize>,
    /// Sums of roots, and sums of power.
    scratch: [AlignedBuffer<f32>; 2],
    coefficient: f32,
}

impl CellMeter {
    pub fn new(plan: &Plan) -> Self {
        let cells = plan.cell_count;
        let deviation_cells = plan.cycles_per_sample(SMOOTHING_HZ) * 2.0 * cells as f32;
        let room = plan.longest_window_samples() / 2 + 2 * LANES;
        Self {
            sums: vec![SILENT_CELLS; cells.div_ceil(LANES)],
            cell_count: cells,
            bins_per_cell: Vec::from_iter(plan.window_samples.iter().map(|it| it / 2 / cells)),
            scratch: [(); 2].map(|()| AlignedBuffer::zeroed(room)),
            coefficient: 2.0 / (1.0 + (1.0 + deviation_cells.powi(2)).sqrt()),
        }
    }

    pub fn measure(&mut self, spectra: &[Spectrum]) {
        self.sums[..].fill(SILENT_CELLS);
        vectorised!(simd => {
            for (window, spectrum) in spectra.iter().enumerate() {
                self.sum_cells(simd, window, &spectrum.power);
            }
            self.blur(simd);
        });
    }

    #[inline(always)]
    fn sum_cells<S: Simd>(&mut self, simd: S, window: usize, power: &[f32]) {
        let (bins, [roots, powers]) = (self.bins_per_cell[window], &mut self.scratch);
        let count = power.len() / bins;
        let runs = roots
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(powers.as_chunks_mut().0);
        for ((roots, powers), power) in runs.zip(power[..count * bins].chunks(LANES)) {
            let power = load(simd, power);
            // A quarter of the exponent, with the mantissa standing in for its fraction: within 5 %.
            let root = f32x16::from_bits((power.to_bits() >> 2) + 0x2f9b_0000);
            (*roots, *powers) = (*root, *power);
        }
        for values in [&mut *roots, &mut *powers] {
            sum_runs(simd, values, bins, count);
            // Cells above a spectrum's top repeat its last, so that the smoothing sees no edge.
            let (last, end) = (values[count.saturating_sub(1)], self.sums.len() * LANES);
            values[count.min(end)..end].fill(last);
        }
        for (run, sums) in self.sums.iter_mut().enumerate() {
            sums[window] = *(read(simd, roots, run * LANES) + FLOOR);
            sums[MAX_WINDOWS + window] = *(read(simd, powers, run * LANES).sqrt() + FLOOR);
        }
    }

    /// Two one-pole filters each way, which come close to a Gaussian. Meanwhile each cell is one vector.
    #[inline(always)]
    fn blur<S: Simd>(&mut self, simd: S) {
        transpose::<S, true>(simd, &mut self.sums);
        let cells = self.sums.as_flattened_mut().as_flattened_mut();
        let cells = &mut cells.as_chunks_mut().0[..self.cell_count];
        let (taken, kept) = (self.coefficient, 1.0 - self.coefficient);
        let mut first = f32x8::load_array(simd, cells[0]);
        let mut second = first;
        for is_upward in [true, false] {
            for step in 0..cells.len() {
                let cell = &mut cells[if is_upward {
                    step
                } else {
                    self.cell_count - 1 - step
                }];
                first = first.mul_add(kept, f32x8::load_array(simd, *cell) * taken);
                second = second.mul_add(kept, first * taken);
                *cell = *second;
            }
        }
        transpose::<S, false>(simd, &mut self.sums);
    }
}

/// Leaves the sums of `count` runs of `width` values at the start of `values`.
#[inline(always)]
fn sum_runs<S: Simd>(simd: S, values: &mut [f32], mut width: usize, count: usize) {
    while width.is_multiple_of(2) {
        width /= 2;
        let runs = &mut values.as_chunks_mut().0[..2 * (count * width).div_ceil(LANES)];
        for run in 0..runs.len() / 2 {
            let (even, odd) =
                f32x16::load_array(simd, runs[2 * run]).deinterleave(runs[2 * run + 1]);
            runs[run] = *(even + odd);
        }
    }
    for run in 0..count * usize::from(width > 1) {
        values[run] = match values[run * width..][..width] {
            [a, b, c] => a + b + c,
            ref others => others.iter().sum(),
        };
    }
}

#[inline(always)]
fn transpose<S: Simd, const TO_CELLS: bool>(simd: S, sums: &mut [CellSums]) {
    for sums in sums {
        let mut vectors = [f32x16::splat(simd, 0.0); 2 * MAX_WINDOWS];
        for n in 0..2 * MAX_WINDOWS {
            vectors[n] = sums[n].simd_into(simd);
        }
        let vectors = if TO_CELLS {
            interleave(vectors)
        } else {
            deinterleave(vectors)
        };
        for n in 0..2 * MAX_WINDOWS {
            sums[n] = *vectors[n];
        }
    }
}
