//! Chooses the regions that every copy of a large swarm plays.

use crate::resident::resident_room;
use crate::{Frame, FrameLayout, NO_PAST};

/// Below this the copies drift apart so slowly that fewer would colour the sound in another way.
const ALL_PEAKS_BELOW_HZ: f32 = 3000.0;
/// Above it, a peak has this share of the power in its third of an octave.
const LEAST_BAND_SHARE: f32 = 0.125;
/// A region passes from some copies to all, or back, over this time. At once, it would click.
const FADE_SECONDS: f32 = 0.05;
/// Music has about 90.
pub const MOST_PEAKS: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Peak {
    pub region: usize,
    /// Its place among the last frame's peaks.
    pub past: u32,
    /// The power of the fainter band beside it, over its own, and at most 1.
    pub masking: f32,
    /// How far it has faded in, from 0 to 1.
    progress: f32,
}

impl Peak {
    /// In the copies that play only the peaks.
    pub fn gain(&self) -> f32 {
        self.progress * (2.0 - self.progress)
    }
}

pub struct PeakPicker {
    pub peaks: Vec<Peak>,
    /// For each region, its place in `peaks`, or `NO_PAST`.
    pub places: Vec<u32>,
    past_peaks: Vec<Peak>,
    past_places: Vec<u32>,
    powers: Vec<f32>,
    hop_samples: f32,
    max_bins: usize,
    max_regions: usize,
}

impl PeakPicker {
    pub fn new(layout: &FrameLayout) -> Self {
        Self {
            peaks: resident_room(MOST_PEAKS),
            places: resident_room(layout.max_regions),
            past_peaks: resident_room(MOST_PEAKS),
            past_places: resident_room(layout.max_regions),
            powers: resident_room(layout.max_regions),
            hop_samples: layout.span_samples as f32 / 2.0,
            max_bins: layout.max_bins,
            max_regions: layout.max_regions,
        }
    }

    pub fn reset(&mut self) {
        self.places.clear();
    }

    pub fn pick(&mut self, frame: &Frame) {
        std::mem::swap(&mut self.peaks, &mut self.past_peaks);
        std::mem::swap(&mut self.places, &mut self.past_places);
        let (expansion, regions) = (&frame.expansion, frame.region_count);
        let band_powers = self.measure(frame);
        let low = ALL_PEAKS_BELOW_HZ * expansion.uniforms.sample_seconds;
        let fade_step = self.hop_samples * expansion.uniforms.sample_seconds / FADE_SECONDS;
        let room = (self.max_bins - frame.bin_region.len()).min(self.max_regions - regions);
        self.peaks.clear();
        self.places.clear();
        self.places.resize(regions, NO_PAST);
        for (region, &frequency) in expansion.region_frequency.iter().enumerate() {
            let power = self.powers[region];
            let mut shifts = frame.region_shift[region..].iter().step_by(regions);
            let is_wanted = power > LEAST_BAND_SHARE * band_powers[third_octave(frequency)]
                || shifts.any(|shift| (frequency + shift).abs() < low);
            let past = (self.past_places).get(expansion.region_links[region].past as usize);
            let past = past.copied().unwrap_or(NO_PAST);
            // A new partial has no sound to fade from.
            let is_new = expansion.region_age_seconds[region] == 0.0;
            let step = if is_new { 1.0 } else { fade_step };
            let progress = (self.past_peaks.get(past as usize)).map_or(0.0, |peak| peak.progress)
                + if is_wanted { step } else { -step };
            if progress > 0.0 && self.peaks.len() < room.min(MOST_PEAKS) {
                // Whatever changes with each frame is heard one frame rate away.
                let beside =
                    |side: f32| band_powers[third_octave(frequency + side / self.hop_samples)];
                self.places[region] = self.peaks.len() as u32;
                self.peaks.push(Peak {
                    region,
                    past,
                    masking: (beside(-1.0).min(beside(1.0)) / power).min(1.0),
                    progress: progress.min(1.0),
                });
            }
        }
    }

    /// Finds each region's power in all voices, and returns that of each `third_octave`.
    fn measure(&mut self, frame: &Frame) -> [f32; 256] {
        let expansion = &frame.expansion;
        self.powers.clear();
        self.powers.resize(frame.region_count, f32::MIN_POSITIVE);
        for rotors in frame.region_rotor.chunks_exact(frame.region_count) {
            let levels = expansion.region_level.iter().zip(rotors);
            for (power, (level, rotor)) in self.powers.iter_mut().zip(levels) {
                *power += level * level * rotor.norm_sqr();
            }
        }
        let mut band_powers = [0.0; 256];
        for (power, &frequency) in self.powers.iter().zip(&expansion.region_frequency) {
            band_powers[third_octave(frequency)] += power;
        }
        band_powers
    }
}

/// A float's exponent counts octaves, so that of its cube counts thirds.
fn third_octave(frequency: f32) -> usize {
    usize::from((frequency.powi(3).to_bits() >> 23) as u8)
}
