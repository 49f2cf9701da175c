//! Powers of two and their logarithms, by polynomials without branches, so that loops over them vectorise.

use crate::ROUNDER;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

/// Good to a few parts in a million. `power` is limited to ±120.
#[inline(always)]
pub fn exp2(power: f32) -> f32 {
    let power = power.clamp(-120.0, 120.0);
    let rounded = power + ROUNDER;
    let x = (power - (rounded - ROUNDER)) * LN_2;
    let series =
        1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// Of a positive, finite number that is not denormal. It is as good as a float can hold, but for a bit or two.
#[inline(always)]
pub fn log2(value: f32) -> f32 {
    let exponent = (value.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32) >> 23;
    let mantissa = f32::from_bits(value.to_bits().wrapping_sub((exponent << 23) as u32));
    let x = (mantissa - 1.0) / (mantissa + 1.0);
    let square = x * x;
    let series = 1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0)));
    exponent as f32 + x * series * (2.0 / LN_2)
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_library() {
        assert_eq!(super::exp2(0.0), 1.0);
        for power in (-11_900..11_900).map(|step| step as f32 / 100.0) {
            assert!(
                (super::exp2(power) / power.exp2() - 1.0).abs() < 4e-6,
                "{power}"
            );
            let error = super::log2(power.exp2()) - power;
            assert!(error.abs() < 2e-7 * power.abs().max(1.0), "{power}");
        }
    }
}
