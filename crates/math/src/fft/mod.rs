//! A complex FFT with the real and the imaginary parts in separate slices. Two channels go in as
//! they are, and no arithmetic has to shuffle a vector.
//!
//! It is Bailey's four-step method. The points are read as a matrix, whose columns are transformed
//! side by side, one in each lane. The matrix is then twiddled and transposed, and its columns are
//! transformed again.

mod butterflies;
mod columns;

use crate::simd::{LANES, Simd, SimdBase, first_lanes};
use crate::vectorised;
use columns::{ColumnFft, Row, root_of_unity};
use rustfft::num_complex::Complex32;
use std::array::from_fn;

pub struct Fft {
    first: ColumnFft,
    second: ColumnFft,
    /// A twiddle is a factor for its lane times one for its strip, which keeps the tables small. Both
    /// are in the order that `first` leaves its rows.
    lane_twiddles: Vec<Row>,
    strip_twiddles: Vec<Complex32>,
}

/// Transforms that follow each other share one, which keeps it in the cache.
#[derive(Default)]
pub struct FftScratch(Vec<Row>);

impl FftScratch {
    pub fn make_room_for(&mut self, fft: &Fft) {
        let (rows, columns) = (fft.first.order.len(), fft.second.order.len());
        let room = rows + rows.div_ceil(LANES) * columns.next_multiple_of(LANES);
        self.0.resize(room.max(self.0.len()), Row::default());
    }
}

impl Fft {
    /// `points` has no prime factor above 7.
    pub fn new(points: usize) -> Self {
        let padded = |length: usize| length.next_multiple_of(LANES);
        let work = |&rows: &usize| {
            let columns = points / rows;
            let lanes = rows * padded(columns) + columns * padded(rows);
            (lanes, rows.abs_diff(columns))
        };
        let shapes = (1..=points).filter(|&rows| points.is_multiple_of(rows));
        let rows = shapes.min_by_key(work).unwrap_or(1);
        let columns = points / rows;
        let first = ColumnFft::new(rows);
        let mut lane_twiddles = vec![Row::default(); rows];
        let mut strip_twiddles = vec![Complex32::ZERO; rows * columns.div_ceil(LANES)];
        for (bin, &row) in first.order.iter().enumerate() {
            let roots = from_fn(|lane| root_of_unity(bin * lane, points));
            lane_twiddles[row] = Row([roots.map(|it| it.re), roots.map(|it| it.im)]);
            for (strip, twiddles) in strip_twiddles.chunks_exact_mut(rows).enumerate() {
                twiddles[row] = root_of_unity(bin * strip * LANES, points);
            }
        }
        Self {
            first,
            second: ColumnFft::new(columns),
            lane_twiddles,
            strip_twiddles,
        }
    }

    pub fn points(&self) -> usize {
        self.first.order.len() * self.second.order.len()
    }

    /// Each side is the real parts and then the imaginary parts. With those swapped on both sides, it
    /// is the inverse transform. Neither is scaled.
    ///
    /// Only the outputs within `reach` of either end are sure to be written.
    pub fn transform(
        &self,
        input: [&[f32]; 2],
        output: [&mut [f32]; 2],
        reach: usize,
        scratch: &mut FftScratch,
    ) {
        let (strip, transposed) = scratch.0.split_at_mut(self.first.order.len());
        vectorised!(simd => {
            self.first_half(simd, input, strip, transposed);
            self.second_half(simd, transposed, output, reach);
        });
    }

    #[inline(always)]
    fn first_half<S: Simd>(
        &self,
        simd: S,
        input: [&[f32]; 2],
        strip: &mut [Row],
        transposed: &mut [Row],
    ) {
        let columns = self.second.order.len();
        for (index, twiddles) in self.strip_twiddles.chunks_exact(strip.len()).enumerate() {
            let taken = index * LANES..columns.min((index + 1) * LANES);
            for part in 0..2 {
                for (row, from) in strip.iter_mut().zip(input[part].chunks_exact(columns)) {
                    copy(&from[taken.clone()], &mut row.0[part][..taken.len()]);
                }
            }
            self.first
                .transform(simd, strip, (&self.lane_twiddles, twiddles));
            for (index, order) in self.first.order.chunks(LANES).enumerate() {
                let at = index * columns.next_multiple_of(LANES) + taken.start;
                let tile = &mut transposed[at..at + LANES];
                transpose(simd, strip, &first_lanes(order), tile);
            }
        }
    }

    #[inline(always)]
    fn second_half<S: Simd>(
        &self,
        simd: S,
        transposed: &mut [Row],
        output: [&mut [f32]; 2],
        reach: usize,
    ) {
        let (order, columns) = (&self.second.order[..], self.first.order.len());
        let low = reach.div_ceil(columns).min(order.len());
        let wanted = [0..low, low.max(order.len() - low)..order.len()];
        for index in 0..columns.div_ceil(LANES) {
            let strip =
                &mut transposed[index * order.len().next_multiple_of(LANES)..][..order.len()];
            let taken = index * LANES..columns.min((index + 1) * LANES);
            self.second.transform(simd, strip, (&[], &[]));
            for part in 0..2 {
                for rows in &wanted {
                    let output = output[part][rows.start * columns..].chunks_exact_mut(columns);
                    for (&row, to) in order[rows.clone()].iter().zip(output) {
                        copy(&strip[row].0[part][..taken.len()], &mut to[taken.clone()]);
                    }
                }
            }
        }
    }
}

/// One move, but for a last strip that is narrower than the rest.
#[inline(always)]
fn copy(from: &[f32], to: &mut [f32]) {
    match (from.first_chunk::<LANES>(), to.first_chunk_mut()) {
        (Some(from), Some(to)) => *to = *from,
        _ => copy_few(from, to),
    }
}

#[inline(never)]
fn copy_few(from: &[f32], to: &mut [f32]) {
    to.copy_from_slice(from);
}

/// Of the rows that `order` names, in squares as wide as this processor's vectors.
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: &[Row], order: &[usize; LANES], tile: &mut [Row]) {
    let width = S::f32s::LEN;
    for down in 0..LANES / width {
        for across in 0..LANES / width {
            for part in 0..2 {
                let mut square = [S::f32s::splat(simd, 0.0); LANES];
                for n in 0..width {
                    let row = &rows[order[down * width + n]].0[part];
                    square[n] = S::f32s::from_slice(simd, &row[across * width..][..width]);
                }
                // Each perfect shuffle trades a bit of a value's row for a bit of its lane.
                for _ in 0..width.ilog2() {
                    let before = square;
                    for n in 0..width / 2 {
                        (square[2 * n], square[2 * n + 1]) =
                            before[n].interleave(before[n + width / 2]);
                    }
                }
                for n in 0..width {
                    let row = &mut tile[across * width + n].0[part];
                    square[n].store_slice(&mut row[down * width..][..width]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_rustfft_at_every_kind_of_length() {
        for points in [1, 2, 40, 56, 168, 512, 960, 1536, 2688, 7680, 8192, 12_600] {
            let noise = |n: usize| (n * n * 7919 % 1009) as f32 / 1009.0 - 0.5;
            let [re, im] = [1, 5].map(|seed| Vec::from_iter((seed..seed + points).map(noise)));
            let mut wanted =
                Vec::from_iter(re.iter().zip(&im).map(|(&a, &b)| Complex32::new(a, b)));
            (rustfft::FftPlanner::new().plan_fft_forward(points)).process(&mut wanted);
            let (fft, mut scratch) = (Fft::new(points), FftScratch::default());
            scratch.make_room_for(&fft);
            for reach in [points / 5, points] {
                let [mut out_re, mut out_im] = [(); 2].map(|()| vec![f32::NAN; points]);
                fft.transform([&re, &im], [&mut out_re, &mut out_im], reach, &mut scratch);
                for bin in (0..reach).chain(points - reach..points) {
                    let error = (Complex32::new(out_re[bin], out_im[bin]) - wanted[bin]).norm();
                    assert!(error < 2e-6 * (points as f32).sqrt(), "{points}: {bin}");
                }
            }
        }
    }
}
