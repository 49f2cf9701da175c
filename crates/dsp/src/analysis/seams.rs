//! Leakage compensation: makes the bands of two windows add up to the input where they meet.
//!
//! A short window's band has a wide edge: sound from the long window's side leaks into it, and
//! some of its own leaks out. The long spectrum says how much, so a few more oscillators in the
//! short window's layer subtract the one and restore the other.

use super::band_choice::Band;
use super::frame::AnalysisFrame;
use super::spectrum::Spectrum;
use crate::plan::{MOST_BINS_PER_SEAM, SEAM_REACH_BINS};
use rustfft::num_complex::Complex32;
use sinebank_math::MAX_CHANNELS;
use std::f32::consts::{PI, TAU};

/// Every ratio of two window lengths divides this.
const STEPS_PER_BIN: usize = 48;

pub struct Seams {
    /// For each short window and each longer one, the share of a long bin that a short bin holds,
    /// by the distance between them.
    leakage: Vec<Vec<Vec<f32>>>,
    long_phasors: Vec<Complex32>,
}

impl Seams {
    pub fn new(spectra: &[Spectrum], channels: usize) -> Self {
        let tables = |(index, short): (usize, &Spectrum)| {
            let ratios = spectra[..index]
                .iter()
                .map(|long| long.window_samples() as f32 / short.window_samples() as f32);
            ratios.map(leakage_table).collect()
        };
        Self {
            leakage: spectra.iter().enumerate().map(tables).collect(),
            long_phasors: Vec::with_capacity((MOST_BINS_PER_SEAM * STEPS_PER_BIN + 1) * channels),
        }
    }

    /// Appends the oscillators for the seam between `band` and `other`, a longer window's band
    /// next to it. They move with `region`.
    pub fn compensate(
        &mut self,
        spectra: &[Spectrum],
        band: &Band,
        other: &Band,
        other_is_above: bool,
        region: u32,
        analysis: &mut AnalysisFrame,
    ) {
        let (short, long) = (&spectra[band.window], &spectra[other.window]);
        let (short_edge, long_edge, sign) = match other_is_above {
            true => (band.bins.end, other.bins.start, 1.0),
            false => (band.bins.start, other.bins.end, -1.0),
        };
        let long_step = STEPS_PER_BIN * short.window_samples() / long.window_samples();
        let long_reach = SEAM_REACH_BINS * STEPS_PER_BIN / long_step;
        let long_bins =
            long_edge.saturating_sub(long_reach)..(long_edge + long_reach).min(long.phasor_bins());
        self.long_phasors.clear();
        long.append_phasors(long_bins.clone(), &mut self.long_phasors);

        let (table, channels) = (&self.leakage[band.window][other.window], analysis.channels);
        let bins = short_edge.saturating_sub(SEAM_REACH_BINS)
            ..(short_edge + SEAM_REACH_BINS).min(short.power.len());
        let (below, above) = self
            .long_phasors
            .split_at((long_edge - long_bins.start) * channels);
        for bin in bins {
            // What lies across the seam, from the nearest long bin outwards.
            let (edge, place) = (long_edge * long_step, bin * STEPS_PER_BIN);
            let mut leaked = [Complex32::ZERO; MAX_CHANNELS];
            let leaked = &mut leaked[..channels];
            if bin < short_edge {
                let distance = edge as isize - place as isize;
                add_leakage(
                    leaked,
                    above.chunks_exact(channels),
                    (table, distance, long_step),
                    -sign,
                );
            } else {
                let distance = (place + long_step) as isize - edge as isize;
                add_leakage(
                    leaked,
                    below.rchunks_exact(channels),
                    (table, distance, long_step),
                    sign,
                );
            }
            analysis.bin_frequency.push(bin as f32 * short.bin_width());
            analysis.bin_region.push(region);
            analysis.bin_phasors.extend(leaked.iter().copied());
        }
    }
}

/// The first of the `long_bins` lies `distance` steps of the table away, and each next one `step` more.
#[inline(always)]
fn add_leakage<'a>(
    sums: &mut [Complex32],
    long_bins: impl Iterator<Item = &'a [Complex32]>,
    (table, mut distance, step): (&[f32], isize, usize),
    sign: f32,
) {
    for phasors in long_bins {
        let Some(share) = table.get(distance.unsigned_abs()) else {
            break;
        };
        if let ([left, right], [a, b]) = (&mut *sums, phasors) {
            (*left, *right) = (*left + a * (sign * share), *right + b * (sign * share));
        } else {
            (sums.iter_mut().zip(phasors)).for_each(|(sum, it)| *sum += it * (sign * share));
        }
        distance += step as isize;
    }
}

/// The transform of the short window divided by one `ratio` times as long.
fn leakage_table(ratio: f32) -> Vec<f32> {
    const POINTS: usize = 32;
    let times: [f32; POINTS] =
        std::array::from_fn(|point| (point as f32 + 0.5) / (2 * POINTS) as f32);
    let quotient = times.map(|time| ((PI * time).cos() / (PI * time / ratio).cos()).powi(2));
    let share = |step: usize| {
        let distance_bins = step as f32 / STEPS_PER_BIN as f32;
        let terms = times
            .iter()
            .zip(quotient)
            .map(|(time, weight)| weight * (TAU * distance_bins * time).cos());
        terms.sum::<f32>() / POINTS as f32
    };
    (0..SEAM_REACH_BINS * STEPS_PER_BIN).map(share).collect()
}
