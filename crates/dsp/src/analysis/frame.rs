//! What the analysis makes of one frame: bins, grouped into peak regions that each move as one.

use super::notes::Notes;
use super::peak_region::{PeakRegion, PhaseLock};
use super::pitch::Pitch;
use super::short_term_power::ShortTermPower;
use crate::plan::Plan;
use rustfft::num_complex::Complex32;

/// The most harmonics that have a `deviation_turns`.
pub const MEASURED_HARMONICS: usize = 40;

/// All that later stages know of the spectrum. The vectors are made at full capacity, so that
/// filling them never allocates.
#[derive(Clone, Debug)]
pub struct AnalysisFrame {
    pub channels: usize,
    /// The analysis hop: input samples since the frame before.
    pub hop_samples: usize,
    /// The largest magnitude among the samples that it was made from.
    pub input_peak: f32,
    /// The power in each bin of the main window, up to Nyquist. Effects leave it as analysed.
    pub main_power: Vec<f32>,
    /// The bins, as in a `Frame`.
    pub layer_ends: Vec<u32>,
    pub bin_frequency: Vec<f32>,
    pub bin_region: Vec<u32>,
    pub bin_phasors: Vec<Complex32>,
    /// The harmonics of a voiced frame, then the peaks from low to high, then the breath copies.
    pub regions: Vec<PeakRegion>,
    /// How far each region but the breath copies sounds, as a factor of amplitude.
    pub gains: Vec<f32>,
    /// For each of the last regions, which are copies, the region that it repeats.
    pub breath_sources: Vec<u32>,
    /// Whether the sines-plus-noise model has added oscillators of its own.
    pub is_modelled: bool,
    pub notes: Notes,
    /// Of the leading voice; `None` for unpitched sound.
    pub pitch: Option<Pitch>,
    /// The pitch of a voiced frame: one that a single fundamental explains.
    pub voiced: Option<Pitch>,
    /// Taken in each voiced frame, if `Needs::formants`.
    pub short_term_power: ShortTermPower,
    /// Set once the regions have been regrouped so that region `k` is harmonic `k` of this frequency.
    pub fundamental: Option<f32>,
    /// How many regions are harmonics, counting one at 0 Hz.
    pub harmonic_count: usize,
    /// For each of the lowest harmonics, how much further its phase has advanced since the last
    /// frame than the fundamental explains.
    pub deviation_turns: Vec<f32>,
    /// How long before the centre a new sound began, in the first frame after it did.
    pub onset_age_samples: Option<usize>,
    /// The regions which that sound brought. Their phase rotation is zero at the onset.
    pub restarts: Vec<u32>,
    /// In the order that they apply.
    pub locks: Vec<PhaseLock>,
    /// How far each lock pulls, 0 to 1.
    pub lock_strength: f32,
}

impl AnalysisFrame {
    pub fn new(plan: &Plan, channels: usize, max_bins: usize) -> Self {
        Self {
            input_peak: 0.0,
            gains: Vec::with_capacity(max_bins),
            notes: Notes::default(),
            pitch: None,
            channels,
            hop_samples: plan.hop_samples,
            main_power: vec![0.0; plan.main_window_samples() / 2 + 1],
            layer_ends: Vec::with_capacity(plan.flat_layer() + 1),
            bin_frequency: Vec::with_capacity(max_bins),
            bin_region: Vec::with_capacity(max_bins),
            bin_phasors: Vec::with_capacity(max_bins * channels),
            regions: Vec::with_capacity(max_bins),
            breath_sources: Vec::with_capacity(max_bins),
            is_modelled: false,
            voiced: None,
            short_term_power: ShortTermPower::new(plan),
            deviation_turns: Vec::with_capacity(MEASURED_HARMONICS + 1),
            fundamental: None,
            harmonic_count: 0,
            onset_age_samples: None,
            restarts: Vec::with_capacity(max_bins),
            locks: Vec::with_capacity(2 * max_bins),
            lock_strength: 1.0,
        }
    }

    /// Removes every bin and region.
    pub fn clear(&mut self) {
        self.layer_ends.clear();
        self.bin_frequency.clear();
        self.bin_region.clear();
        self.bin_phasors.clear();
        self.regions.clear();
        self.breath_sources.clear();
        (self.is_modelled, self.harmonic_count) = (false, 0);
        (self.voiced, self.fundamental, self.onset_age_samples) = (None, None, None);
        self.restarts.clear();
        self.locks.clear();
    }

    /// Panics, in builds with debug assertions, if a stage has left the frame inconsistent.
    #[track_caller]
    pub fn debug_check(&self) {
        let bins = self.bin_frequency.len();
        let is_region = |&index: &u32| (index as usize) < self.regions.len();
        debug_assert!(self.layer_ends.is_sorted());
        debug_assert_eq!(self.layer_ends.last().map_or(0, |&end| end as usize), bins);
        debug_assert_eq!(self.bin_region.len(), bins);
        debug_assert_eq!(self.bin_phasors.len(), bins * self.channels);
        debug_assert!(self.bin_region.iter().all(is_region));
        debug_assert!(self.breath_sources.iter().all(is_region));
        debug_assert!(
            self.fundamental
                .is_none_or(|frequency| frequency > 0.0 && self.harmonics().len() >= 2)
        );
        debug_assert!(self.restarts.iter().all(is_region));
        debug_assert!((self.locks.iter()).all(|lock| is_region(&lock.region)
            && is_region(&lock.leader)
            && lock.meet_samples.is_finite()));
        debug_assert!(self.bin_phasors.iter().all(|phasor| phasor.is_finite()));
        debug_assert!(self.regions.iter().all(|region| region.lower_edge >= 0.0));
        debug_assert!(
            (self.regions.iter()).all(|region| region.frequency.is_finite()
                && (0.0..f32::INFINITY).contains(&region.power))
        );
    }

    /// The best measure of the leading voice's fundamental, in cycles per sample.
    pub fn leading_frequency(&self) -> Option<f32> {
        self.fundamental.or(self.pitch.map(|pitch| pitch.frequency))
    }

    /// Empty unless the frame is voiced.
    pub fn harmonics(&self) -> &[PeakRegion] {
        &self.regions[..self.harmonic_count]
    }

    /// The regions without the breath copies.
    pub fn own_regions(&self) -> &[PeakRegion] {
        &self.regions[..self.regions.len() - self.breath_sources.len()]
    }

    /// Makes every region begin afresh from its analysed phase.
    pub fn restart_all(&mut self) {
        self.restarts.clear();
        self.restarts.extend(0..self.regions.len() as u32);
        self.regions
            .iter_mut()
            .for_each(|region| region.past = u32::MAX);
    }

    pub fn end_layer(&mut self) {
        self.layer_ends.push(self.bin_frequency.len() as u32);
    }
}

#[cfg(test)]
mod tests {
    use crate::plan::Mode;
    use crate::testing::{analyse, sines};

    /// Also fails if the tests are built without debug assertions, which would check nothing.
    #[test]
    #[should_panic(expected = "is_region")]
    fn a_bin_without_a_region_is_caught() {
        let mut frame = analyse(Mode::Studio, &sines(&[(440.0, 0.5)], 0.1))
            .pop()
            .unwrap();
        frame.regions.pop();
        frame.debug_check();
    }
}
