//! Transforms each lane of some rows, in place, by decimation in frequency.

use super::butterflies::{Points, butterfly};
use crate::simd::{LANES, Simd, SimdBase};
use rustfft::num_complex::{Complex32, Complex64};
use std::f64::consts::TAU;
use std::ops::Range;

/// The real parts and the imaginary parts.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Row(pub [[f32; LANES]; 2]);

impl Row {
    #[inline(always)]
    fn lanes<S: Simd>(part: usize) -> Range<usize> {
        part * S::f32s::LEN..(part + 1) * S::f32s::LEN
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, part: usize) -> Points<S> {
        Points {
            re: S::f32s::from_slice(simd, &self.0[0][Self::lanes::<S>(part)]),
            im: S::f32s::from_slice(simd, &self.0[1][Self::lanes::<S>(part)]),
        }
    }
}

/// For each row, a factor for each lane and one for all of them. Both may be empty.
type Factors<'a> = (&'a [Row], &'a [Complex32]);

pub struct ColumnFft {
    passes: Vec<Pass>,
    /// The row that each frequency is left in.
    pub order: Vec<usize>,
}

struct Pass {
    /// The roots of unity, as many as the radix.
    roots: Vec<Complex32>,
    /// For each butterfly of a block, one for each of its outputs.
    twiddles: Vec<Complex32>,
}

impl ColumnFft {
    pub fn new(rows: usize) -> Self {
        let (mut passes, mut order, mut block) = (Vec::new(), vec![0], rows);
        while block > 1 {
            let radix = next_radix(block);
            let twiddle = |n: usize| root_of_unity(n / radix * (n % radix), block);
            passes.push(Pass {
                roots: (0..radix).map(|n| root_of_unity(n, radix)).collect(),
                twiddles: (0..block).map(twiddle).collect(),
            });
            block /= radix;
            let rows_of = |digit: usize| order.iter().map(move |row| row + digit * block);
            order = (0..radix).flat_map(rows_of).collect();
        }
        Self { passes, order }
    }

    /// Each row is then multiplied by its `factors`, if there are any.
    #[inline(always)]
    pub fn transform<S: Simd>(&self, simd: S, rows: &mut [Row], factors: Factors) {
        simd.vectorize(
            #[inline(always)]
            || {
                for pass in &self.passes {
                    match pass.roots.len() {
                        2 => pass.run::<S, 2>(simd, rows, factors),
                        3 => pass.run::<S, 3>(simd, rows, factors),
                        4 => pass.run::<S, 4>(simd, rows, factors),
                        5 => pass.run::<S, 5>(simd, rows, factors),
                        7 => pass.run::<S, 7>(simd, rows, factors),
                        _ => pass.run::<S, 8>(simd, rows, factors),
                    }
                }
            },
        );
    }
}

/// Eights come last, where they need no twiddles.
fn next_radix(length: usize) -> usize {
    let is_eights = length.trailing_zeros().is_multiple_of(3);
    let mut radices = [7, 5, 3, if is_eights { 8 } else { 4 }, 2].into_iter();
    (radices.find(|&it| length.is_multiple_of(it))).expect("no prime factor is above 7")
}

impl Pass {
    #[inline(always)]
    fn run<S: Simd, const RADIX: usize>(&self, simd: S, rows: &mut [Row], factors: Factors) {
        let twiddles = self.twiddles.as_chunks::<RADIX>().0;
        let (stride, roots) = (twiddles.len(), &self.roots[..RADIX]);
        // A whole row at once would not fit the registers of narrower processors.
        let parts = LANES / S::f32s::LEN;
        if stride == 1 {
            let (own, common) = (
                factors.0.as_chunks::<RADIX>().0,
                factors.1.as_chunks::<RADIX>().0,
            );
            for (index, block) in rows.as_chunks_mut::<RADIX>().0.iter_mut().enumerate() {
                for part in 0..parts {
                    let mut points = butterfly::<S, RADIX>(gather(simd, block, 1, part), roots);
                    if let (Some(own), Some(common)) = (own.get(index), common.get(index)) {
                        for n in 0..RADIX {
                            points[n] = points[n]
                                * (own[n].load(simd, part) * Points::splat(simd, common[n]));
                        }
                    }
                    scatter(points, block, 1, part);
                }
            }
            return;
        }
        for block in rows.chunks_exact_mut(RADIX * stride) {
            for part in 0..parts {
                for (first, twiddles) in twiddles.iter().enumerate() {
                    let rows = &mut block[first..][..(RADIX - 1) * stride + 1];
                    let mut points = butterfly::<S, RADIX>(gather(simd, rows, stride, part), roots);
                    for n in 1..RADIX {
                        points[n] = points[n] * Points::splat(simd, twiddles[n]);
                    }
                    scatter(points, rows, stride, part);
                }
            }
        }
    }
}

#[inline(always)]
fn gather<S: Simd, const RADIX: usize>(
    simd: S,
    rows: &[Row],
    stride: usize,
    part: usize,
) -> [Points<S>; RADIX] {
    let mut points = [Points::splat(simd, Complex32::ZERO); RADIX];
    for n in 0..RADIX {
        points[n] = rows[n * stride].load(simd, part);
    }
    points
}

#[inline(always)]
fn scatter<S: Simd, const RADIX: usize>(
    points: [Points<S>; RADIX],
    rows: &mut [Row],
    stride: usize,
    part: usize,
) {
    for n in 0..RADIX {
        let ([re, im], lanes) = (&mut rows[n * stride].0, Row::lanes::<S>(part));
        points[n].re.store_slice(&mut re[lanes.clone()]);
        points[n].im.store_slice(&mut im[lanes]);
    }
}

/// Clockwise, as the forward transform turns.
pub fn root_of_unity(power: usize, order: usize) -> Complex32 {
    let root = Complex64::cis(-TAU * (power % order) as f64 / order as f64);
    Complex32::new(root.re as f32, root.im as f32)
}
