//! Classic's analysis, the plain phase vocoder: each bin is a region of its own, with a frequency
//! from its phase advance.

use super::frame::AnalysisFrame;
use super::peak_region::{PeakRegion, PhaseLock, REGION_POWER_SHARE};
use super::spectrum::{MAX_OFFSET_BINS, Spectrum, TINY_POWER, find_peaks};
use crate::plan::Plan;
use multiversion::multiversion;
use rustfft::num_complex::Complex32;
use sinebank_math::{turns_of, wrap_turns};

/// Left wholly free, the bins of one held note cancel at some shifts, an octave up among them.
/// Slowly locking their phase to the peak steadies the level and keeps the watery sound.
const LOCK_SECONDS: f32 = 0.04;

pub struct PhaseVocoder {
    past_phasors: Vec<Complex32>,
    peaks: Vec<u32>,
    hop_samples: f32,
    lock_strength: f32,
    flat_layer: usize,
}

impl PhaseVocoder {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        Self {
            past_phasors: vec![Complex32::ZERO; (plan.main_window_samples() / 2 + 1) * channels],
            peaks: Vec::with_capacity(plan.max_bins()),
            hop_samples: plan.hop_samples as f32,
            lock_strength: plan.one_pole_coefficient(LOCK_SECONDS),
            flat_layer: plan.flat_layer(),
        }
    }

    pub fn reset(&mut self) {
        self.past_phasors.fill(Complex32::ZERO);
    }

    pub fn analyse(&mut self, spectrum: &Spectrum, analysis: &mut AnalysisFrame) {
        let (bins, channels, width) = (
            spectrum.power.len(),
            analysis.channels,
            spectrum.bin_width(),
        );
        spectrum.append_phasors(0..bins, &mut analysis.bin_phasors);
        // The buffer is reused for the phase advances, summed over each bin's channels.
        for (past, now) in self.past_phasors.iter_mut().zip(&analysis.bin_phasors) {
            *past = now * past.conj();
        }
        for bin in 0..bins {
            self.past_phasors[bin] = self.past_phasors[bin * channels..][..channels].iter().sum();
        }
        analysis.bin_frequency.resize(bins, 0.0);
        if analysis.hop_samples as f32 == self.hop_samples {
            write_frequencies(
                &mut analysis.bin_frequency,
                &self.past_phasors,
                width,
                self.hop_samples,
            );
        } else {
            // A phase advance is noisy over a tiny hop and ambiguous over a long one.
            spectrum.write_slopes(0, &mut analysis.bin_frequency);
            for (bin, frequency) in analysis.bin_frequency.iter_mut().enumerate() {
                let offset = *frequency / (spectrum.power[bin] + TINY_POWER);
                let offset = offset.clamp(-MAX_OFFSET_BINS, MAX_OFFSET_BINS);
                *frequency = ((bin as f32 + offset) * width).clamp(0.0, 0.5);
            }
        }
        self.past_phasors.copy_from_slice(&analysis.bin_phasors);

        analysis.bin_region.extend(0..bins as u32);
        analysis.regions.extend(
            analysis
                .bin_frequency
                .iter()
                .zip(&*spectrum.power)
                .enumerate()
                .map(|(bin, (&frequency, power))| PeakRegion {
                    frequency,
                    lower_edge: (bin as f32 - 0.5).max(0.0) * width,
                    power: power / REGION_POWER_SHARE,
                    past: bin as u32,
                }),
        );
        analysis.layer_ends.resize(self.flat_layer, 0);
        analysis.end_layer();

        analysis.lock_strength = self.lock_strength;
        find_peaks(&spectrum.power, &mut self.peaks);
        for &peak in &self.peaks {
            let power = |bin: u32| {
                spectrum
                    .power
                    .get(bin as usize)
                    .copied()
                    .unwrap_or(f32::MAX)
            };
            let beyond = [(peak - 1, peak.wrapping_sub(2)), (peak + 1, peak + 2)].into_iter();
            let still_falling = beyond
                .filter(|&(near, far)| power(far) < power(near))
                .map(|(_, far)| far);
            let followers = [peak - 1, peak + 1].into_iter().chain(still_falling);
            analysis.locks.extend(followers.map(|region| PhaseLock {
                region,
                leader: peak,
                meet_samples: 0.0,
            }));
        }
    }
}

/// The frequency nearest each bin's own that turns by its `advances` in one hop.
#[multiversion(targets("x86_64+avx2+fma"))]
fn write_frequencies(
    frequencies: &mut [f32],
    advances: &[Complex32],
    bin_width: f32,
    hop_samples: f32,
) {
    for (bin, (frequency, &advance)) in frequencies.iter_mut().zip(advances).enumerate() {
        let centre = bin as i32 as f32 * bin_width;
        let surplus = wrap_turns(turns_of(advance) - centre * hop_samples);
        let is_silent = (advance.re == 0.0) & (advance.im == 0.0);
        let surplus = if is_silent { 0.0 } else { surplus };
        *frequency = (centre + surplus / hop_samples).clamp(0.0, 0.5);
    }
}
