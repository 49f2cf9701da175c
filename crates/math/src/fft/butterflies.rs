//! The shortest transforms, of a complex number in each lane.

use crate::simd::{ExtractToken, Simd, SimdBase, SimdFloat};
use rustfft::num_complex::Complex32;
use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy)]
pub struct Points<S: Simd> {
    pub re: S::f32s,
    pub im: S::f32s,
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    fn new(re: S::f32s, im: S::f32s) -> Self {
        Self { re, im }
    }

    #[inline(always)]
    pub fn splat(simd: S, point: Complex32) -> Self {
        Self::new(
            S::f32s::splat(simd, point.re),
            S::f32s::splat(simd, point.im),
        )
    }

    /// Times −i.
    #[inline(always)]
    fn quarter_turned(self) -> Self {
        Self::new(self.im, -self.re)
    }

    #[inline(always)]
    fn add_scaled(self, other: Self, factor: f32) -> Self {
        Self::new(
            other.re.mul_add(factor, self.re),
            other.im.mul_add(factor, self.im),
        )
    }
}

impl<S: Simd> Add for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl<S: Simd> Sub for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.re - other.re, self.im - other.im)
    }
}

impl<S: Simd> Mul for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::new(
            self.re.mul_sub(other.re, self.im * other.im),
            self.re.mul_add(other.im, self.im * other.re),
        )
    }
}

/// Of 2, 4, 8 or an odd number of points. `roots` are that number's roots of unity.
#[inline(always)]
pub fn butterfly<S: Simd, const RADIX: usize>(
    mut points: [Points<S>; RADIX],
    roots: &[Complex32],
) -> [Points<S>; RADIX] {
    match points[..] {
        [a, b] => points.copy_from_slice(&[a + b, a - b]),
        [a, b, c, d] => points.copy_from_slice(&four([a, b, c, d])),
        [a, b, c, d, e, f, g, h] => {
            let (even, [w, x, y, z]) = (four([a, c, e, g]), four([b, d, f, h]));
            let odd = [
                (w, 1.0),
                (x + x.quarter_turned(), FRAC_1_SQRT_2),
                (y.quarter_turned(), 1.0),
                (z.quarter_turned() - z, FRAC_1_SQRT_2),
            ];
            for n in 0..4 {
                let (odd, scale) = odd[n];
                points[n] = even[n].add_scaled(odd, scale);
                points[n + 4] = even[n].add_scaled(odd, -scale);
            }
        }
        _ => odd(&mut points, roots),
    }
    points
}

#[inline(always)]
fn four<S: Simd>([a, b, c, d]: [Points<S>; 4]) -> [Points<S>; 4] {
    let (sums, steps) = ([a + c, b + d], [a - c, (b - d).quarter_turned()]);
    [
        sums[0] + sums[1],
        steps[0] + steps[1],
        sums[0] - sums[1],
        steps[0] - steps[1],
    ]
}

/// Points that mirror each other share their cosines, and their sines but for the sign.
#[inline(always)]
fn odd<S: Simd, const RADIX: usize>(points: &mut [Points<S>; RADIX], roots: &[Complex32]) {
    let input = *points;
    for bin in 1..RADIX.div_ceil(2) {
        let mut cosines = input[0];
        let mut sines = Points::splat(cosines.re.token(), Complex32::ZERO);
        for n in 1..RADIX.div_ceil(2) {
            let root = roots[bin * n % RADIX];
            cosines = cosines.add_scaled(input[n] + input[RADIX - n], root.re);
            sines = sines.add_scaled((input[n] - input[RADIX - n]).quarter_turned(), root.im);
        }
        points[0] = points[0] + (input[bin] + input[RADIX - bin]);
        (points[bin], points[RADIX - bin]) = (cosines - sines, cosines + sines);
    }
}
