//! Vectors for the loops that a compiler does not vectorise well by itself.
//!
//! Code that is given a `Simd` must be inlined into a [`vectorised!`](crate::vectorised), or it is
//! compiled for the oldest processors.

pub use fearless_simd::prelude::*;
pub use fearless_simd::{Level, dispatch, f32x4, f32x8, f32x16, i32x16, mask32x16, u32x16};

/// One vector of AVX-512, two of AVX2, or four of NEON.
pub const LANES: usize = 16;

/// Compiles an expression for each instruction set, and runs the best that this processor has.
#[macro_export]
macro_rules! vectorised {
    ($simd:pat => $work:expr) => {
        $crate::simd::dispatch!($crate::simd::Level::new(), $simd => $work)
    };
}

/// The first values of a slice, and zeros if it has too few.
#[inline(always)]
pub fn first_lanes<T: Copy + Default>(values: &[T]) -> [T; LANES] {
    match values.first_chunk() {
        Some(&lanes) => lanes,
        None => padded(values),
    }
}

#[cold]
#[inline(never)]
fn padded<T: Copy + Default>(values: &[T]) -> [T; LANES] {
    let mut lanes = [T::default(); LANES];
    lanes[..values.len()].copy_from_slice(values);
    lanes
}

/// As `first_lanes`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32]) -> f32x16<S> {
    match values.first_chunk() {
        Some(lanes) => f32x16::load_array_ref(simd, lanes),
        None => padded(values).simd_into(simd),
    }
}

/// The vector that begins at `start`, all of which must be there.
#[inline(always)]
pub fn read<S: Simd>(simd: S, values: &[f32], start: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[start..start + LANES])
}

/// Writes as many lanes as the slice has room for.
#[inline(always)]
pub fn store<T: Copy, const N: usize>(lanes: [T; N], values: &mut [T]) {
    match values.first_chunk_mut() {
        Some(whole) => *whole = lanes,
        None => store_part(lanes, values),
    }
}

/// Inlined, it would merge with the whole store into one call to `memcpy`.
#[cold]
#[inline(never)]
fn store_part<T: Copy, const N: usize>(lanes: [T; N], values: &mut [T]) {
    values.copy_from_slice(&lanes[..values.len()]);
}

/// Each lane's own number.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> i32x16<S> {
    std::array::from_fn(|lane| lane as i32).simd_into(simd)
}

/// From a vector for each field to 16 records, one after another. `N` is a power of two.
#[inline(always)]
pub fn interleave<S: Simd, const N: usize>(mut vectors: [f32x16<S>; N]) -> [f32x16<S>; N] {
    for _ in 0..N.ilog2() {
        let before = vectors;
        for n in 0..N / 2 {
            (vectors[2 * n], vectors[2 * n + 1]) = before[n].interleave(before[n + N / 2]);
        }
    }
    vectors
}

/// The inverse of `interleave`.
#[inline(always)]
pub fn deinterleave<S: Simd, const N: usize>(mut vectors: [f32x16<S>; N]) -> [f32x16<S>; N] {
    for _ in 0..N.ilog2() {
        let before = vectors;
        for n in 0..N / 2 {
            (vectors[n], vectors[n + N / 2]) = before[2 * n].deinterleave(before[2 * n + 1]);
        }
    }
    vectors
}

#[inline(always)]
pub fn count_true<S: Simd>(mask: mask32x16<S>) -> usize {
    mask.to_bitmask().count_ones() as usize
}
