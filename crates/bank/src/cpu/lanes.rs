//! Eight floats at once, in each instruction set.
#![allow(unsafe_code)]

use std::array::from_fn;

/// Two halves, each a complex number for each of two channels.
pub(super) trait Lanes: Copy {
    fn load(values: &[f32; 8]) -> Self;
    fn store(self, values: &mut [f32; 8]);
    fn splat(value: f32) -> Self;
    fn twice(half: &[f32; 4]) -> Self;
    /// The low half of `self` and the high half of `other`.
    fn join(self, other: Self) -> Self;
    /// The sum of its own two halves, and then of the `other`'s.
    fn add_halves(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn mul_add(self, factor: Self, sum: Self) -> Self;
    /// The complex product with `re + i im`.
    fn rotate(self, re: f32, im: f32) -> Self;
}

/// Compiles to the vectors that every processor of the target has: SSE2, or NEON.
impl Lanes for [f32; 8] {
    #[inline(always)]
    fn load(values: &[f32; 8]) -> Self {
        *values
    }
    #[inline(always)]
    fn store(self, values: &mut [f32; 8]) {
        *values = self;
    }
    #[inline(always)]
    fn splat(value: f32) -> Self {
        [value; 8]
    }
    #[inline(always)]
    fn twice(half: &[f32; 4]) -> Self {
        from_fn(|lane| half[lane % 4])
    }
    #[inline(always)]
    fn join(self, other: Self) -> Self {
        from_fn(|lane| if lane < 4 { self[lane] } else { other[lane] })
    }
    #[inline(always)]
    fn add_halves(self, other: Self) -> Self {
        from_fn(|lane| match lane < 4 {
            true => self[lane] + self[lane + 4],
            false => other[lane - 4] + other[lane],
        })
    }
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        from_fn(|lane| self[lane] * other[lane])
    }
    #[inline(always)]
    fn mul_add(self, factor: Self, sum: Self) -> Self {
        if cfg!(target_arch = "aarch64") {
            from_fn(|lane| self[lane].mul_add(factor[lane], sum[lane]))
        } else {
            from_fn(|lane| self[lane] * factor[lane] + sum[lane])
        }
    }
    #[inline(always)]
    fn rotate(self, re: f32, im: f32) -> Self {
        let swapped: Self = from_fn(|lane| self[lane ^ 1]);
        swapped.mul_add(Self::twice(&[-im, im, -im, im]), self.mul([re; 8]))
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) use avx2::Avx2;

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::Lanes;
    use std::arch::x86_64::*;

    /// Only `InstructionSet` names this type, and only after it has detected AVX2 and FMA.
    #[derive(Clone, Copy)]
    pub struct Avx2(__m256);

    impl Lanes for Avx2 {
        #[inline(always)]
        fn load(values: &[f32; 8]) -> Self {
            // SAFETY: see `Avx2`; the array holds all eight floats.
            Self(unsafe { _mm256_loadu_ps(values.as_ptr()) })
        }
        #[inline(always)]
        fn store(self, values: &mut [f32; 8]) {
            // SAFETY: see `Avx2`; the array holds all eight floats.
            unsafe { _mm256_storeu_ps(values.as_mut_ptr(), self.0) }
        }
        #[inline(always)]
        fn splat(value: f32) -> Self {
            // SAFETY: see `Avx2`.
            Self(unsafe { _mm256_set1_ps(value) })
        }
        #[inline(always)]
        fn twice(half: &[f32; 4]) -> Self {
            // SAFETY: see `Avx2`; the array holds all four floats.
            Self(unsafe { _mm256_broadcast_ps(&_mm_loadu_ps(half.as_ptr())) })
        }
        #[inline(always)]
        fn join(self, other: Self) -> Self {
            // SAFETY: see `Avx2`.
            Self(unsafe { _mm256_blend_ps::<0xf0>(self.0, other.0) })
        }
        #[inline(always)]
        fn add_halves(self, other: Self) -> Self {
            // SAFETY: see `Avx2`.
            Self(unsafe {
                let crossed = _mm256_permute2f128_ps::<0x21>(self.0, other.0);
                _mm256_add_ps(self.join(other).0, crossed)
            })
        }
        #[inline(always)]
        fn mul(self, other: Self) -> Self {
            // SAFETY: see `Avx2`.
            Self(unsafe { _mm256_mul_ps(self.0, other.0) })
        }
        #[inline(always)]
        fn mul_add(self, factor: Self, sum: Self) -> Self {
            // SAFETY: see `Avx2`.
            Self(unsafe { _mm256_fmadd_ps(self.0, factor.0, sum.0) })
        }
        #[inline(always)]
        fn rotate(self, re: f32, im: f32) -> Self {
            // SAFETY: see `Avx2`.
            Self(unsafe {
                let swapped = _mm256_permute_ps::<0b1011_0001>(self.0);
                let crossed = _mm256_mul_ps(swapped, _mm256_set1_ps(im));
                _mm256_fmaddsub_ps(self.0, _mm256_set1_ps(re), crossed)
            })
        }
    }
}
