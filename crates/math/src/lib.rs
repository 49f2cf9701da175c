//! Arithmetic, limits and the names of notes, which several crates need.
#![allow(
    clippy::needless_range_loop,
    reason = "iterator adapters are often not inlined into code for another instruction set"
)]

mod aligned;
mod exponential;
mod fft;
pub mod notes;
pub mod simd;
mod trigonometry;

pub use aligned::AlignedBuffer;
pub use exponential::{exp2, log2};
pub use fft::{Fft, FftScratch};
pub use trigonometry::{rotor, turns_of, wrap_turns};

/// The most channels that a stream can have.
pub const MAX_CHANNELS: usize = 8;

/// Added to a float below four million, this rounds it to a whole number, which is left in the low
/// bits of the sum. It vectorises on every instruction set, which `round` does not.
pub const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// The largest magnitude. Magnitudes sort as their bits do, and integers vectorise.
#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
pub fn peak(samples: &[f32]) -> f32 {
    let bits = samples.iter().map(|sample| sample.abs().to_bits());
    f32::from_bits(bits.fold(0, u32::max))
}
