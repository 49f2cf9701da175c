//! A note as a harmonic series, and its claim on each partial.

use crate::plan::Plan;
use multiversion::multiversion;
use sinebank_math::ROUNDER;

/// Partials are judged this many at a time, which vectorises.
pub const RUN: usize = 32;
const MAX_HARMONIC: f32 = 48.0;
/// A harmonic is expected within 2 Hz and 12 cents of its place.
const SCATTER_HZ: f32 = 2.0;
const SCATTER_SHARE: f32 = 0.007;

/// Frequencies are in cycles per sample.
#[derive(Clone, Copy, Debug, Default)]
pub struct Series {
    pub frequency: f32,
    /// Harmonic `h` lies sharp by this times `h² − 1`, as on a stiff string.
    pub stiffness: f32,
    /// Of its shares of all partials.
    pub power: f32,
    /// How strong its claims are, in units of compressed magnitude.
    pub salience: f32,
}

#[derive(Clone, Copy)]
pub struct Partial {
    pub frequency: f32,
    pub power: f32,
    /// From 0 for noise to 1 for a sinusoid.
    pub tonality: f32,
    /// The amplitude, compressed.
    pub magnitude: f32,
}

/// The compressed magnitude that a harmonic is expected to have, against the fundamental's.
#[inline(always)]
pub fn harmonic_weight(harmonic: f32) -> f32 {
    let root = harmonic.sqrt();
    (root * root.sqrt()).recip()
}

/// For a run of frequencies, the nearest harmonic of one series and how much it would explain there.
#[derive(Clone, Copy, Default)]
pub struct Claims {
    pub harmonics: [f32; RUN],
    /// From 1 on that harmonic, towards 0.
    pub nearness: [f32; RUN],
    pub weights: [f32; RUN],
}

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn claims(series: &Series, plan: &Plan, frequencies: &[f32; RUN]) -> Claims {
    let sharpness = |harmonic: f32| 1.0 + series.stiffness * (harmonic * harmonic - 1.0);
    let (mut claims, period) = (Claims::default(), series.frequency.recip());
    let least_scatter = plan.cycles_per_sample(SCATTER_HZ);
    for (n, &frequency) in frequencies.iter().enumerate() {
        let ratio = (frequency * period).min(2.0 * MAX_HARMONIC);
        let rough = ratio / sharpness(ratio / sharpness(ratio));
        let harmonic = ((rough + ROUNDER) - ROUNDER).clamp(1.0, MAX_HARMONIC);
        let distance = (frequency - harmonic * series.frequency * sharpness(harmonic))
            / (least_scatter + SCATTER_SHARE * frequency);
        // Student's curve, whose tails reach a partial's skirts.
        let falloff = 1.0 + distance * distance / 4.0;
        claims.harmonics[n] = harmonic;
        claims.nearness[n] = (falloff * falloff).recip();
        claims.weights[n] = series.salience * harmonic_weight(harmonic) * claims.nearness[n];
    }
    claims
}
