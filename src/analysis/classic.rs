//! Classic's partials: every bin on its own, at its phase-vocoder frequency.

use super::lineage::HILL_POWER_SHARE;
use super::partials::{Hill, Join, Partials};
use super::plan::Plan;
use super::spectrum::Spectrum;
use crate::trigonometry::{turns_of, wrap_turns};
use rustfft::num_complex::Complex32;

/// Left wholly free, the bins of one held note cancel at some shifts, an octave up among them.
/// A slow pull to their peak settles its level and leaves the wateriness.
const PULL_SECONDS: f32 = 0.04;

pub struct ClassicBins {
    past_phasors: Vec<Complex32>,
    peaks: Vec<u32>,
    hop_samples: f32,
    pull: f32,
    flat_layer: usize,
}

impl ClassicBins {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        Self {
            past_phasors: vec![Complex32::ZERO; (plan.main_window_samples() / 2 + 1) * channels],
            peaks: Vec::with_capacity(plan.max_bins()),
            hop_samples: plan.hop_samples as f32,
            pull: plan.approach_per_hop(PULL_SECONDS),
            flat_layer: plan.flat_layer(),
        }
    }

    pub fn reset(&mut self) {
        self.past_phasors.fill(Complex32::ZERO);
    }

    pub fn trace(&mut self, spectrum: &Spectrum, partials: &mut Partials) {
        let (bins, channels, width) = (
            spectrum.power.len(),
            partials.channels,
            spectrum.bin_width(),
        );
        spectrum.append_phasors(0..bins, &mut partials.bin_phasors);
        let pairs = partials
            .bin_phasors
            .chunks_exact(channels)
            .zip(self.past_phasors.chunks_exact(channels));
        partials
            .bin_frequency
            .extend(pairs.enumerate().map(|(bin, (now, past))| {
                let advance: Complex32 = now
                    .iter()
                    .zip(past)
                    .map(|(now, past)| now * past.conj())
                    .sum();
                let centre = bin as f32 * width;
                let surplus = wrap_turns(turns_of(advance) - centre * self.hop_samples);
                if advance == Complex32::ZERO {
                    centre
                } else {
                    (centre + surplus / self.hop_samples).clamp(0.0, 0.5)
                }
            }));
        self.past_phasors.copy_from_slice(&partials.bin_phasors);

        partials.bin_hill.extend(0..bins as u32);
        partials.hills.extend(
            partials
                .bin_frequency
                .iter()
                .zip(&spectrum.power)
                .enumerate()
                .map(|(bin, (&frequency, power))| Hill {
                    frequency,
                    lower_edge: (bin as f32 - 0.5).max(0.0) * width,
                    power: power / HILL_POWER_SHARE,
                    past: bin as u32,
                }),
        );
        partials.layer_ends.resize(self.flat_layer, 0);
        partials.end_layer();

        partials.join_strength = self.pull;
        spectrum.find_peaks(&mut self.peaks);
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
            partials.joins.extend(followers.map(|hill| Join {
                hill,
                leader: peak,
                meet_samples: 0.0,
            }));
        }
    }
}
