//! Peak tracking and identity phase locking (Laroche and Dolson): cuts the spectrum into peak
//! regions at its valleys, and links each to a region of the frame before.

use super::band_choice::Band;
use super::frame::AnalysisFrame;
use super::peak_region::{PeakRegion, REGION_POWER_SHARE};
use super::phase_paths::PhasePaths;
use super::region_sums::RegionSums;
use super::seams::Seams;
use super::spectrum::{MAX_OFFSET_BINS, Reassignment, Spectrum, TINY_POWER};
use crate::plan::Plan;
use sinebank_math::simd::*;
use sinebank_math::{AlignedBuffer, vectorised};

/// At an onset, a region that gains 6 dB belongs to the new sound.
const RESTART_POWER_RISE: f32 = 4.0;

pub struct PeakTracker {
    /// For each region, its spectrum.
    windows: Vec<u8>,
    paths: PhasePaths,
    past_edges: Vec<f32>,
    past_power: Vec<AlignedBuffer<f32>>,
    /// For each window, the region of each bin that is played.
    bin_regions: Vec<Vec<u32>>,
    bin_frequencies: Vec<Vec<f32>>,
    /// For each spectrum, which of the plan's windows it is as long as.
    layers: Vec<usize>,
    layer_count: usize,
    sums: RegionSums,
    seams: Seams,
}

impl PeakTracker {
    pub fn new(plan: &Plan, spectra: &[Spectrum], channels: usize) -> Self {
        let (max_regions, windows) = (plan.max_bins(), &plan.window_samples);
        let layer = |it: &Spectrum| windows.partition_point(|&length| length > it.window_samples());
        let frequencies = |it: &Spectrum| {
            Vec::from_iter((0..it.power.len()).map(|bin| bin as f32 * it.bin_width()))
        };
        Self {
            layers: spectra.iter().map(layer).collect(),
            layer_count: windows.len(),
            windows: Vec::with_capacity(max_regions),
            paths: PhasePaths::new(max_regions),
            past_edges: Vec::with_capacity(max_regions),
            past_power: spectra
                .iter()
                .map(|spectrum| AlignedBuffer::zeroed(spectrum.power.len()))
                .collect(),
            bin_regions: spectra
                .iter()
                .map(|spectrum| vec![0; spectrum.power.len()])
                .collect(),
            bin_frequencies: spectra.iter().map(frequencies).collect(),
            seams: Seams::new(spectra, channels),
            sums: RegionSums::new(max_regions),
        }
    }

    pub fn reset(&mut self) {
        self.past_edges.clear();
        self.past_power.iter_mut().for_each(|power| power.fill(0.0));
    }

    /// Fills `analysis`, which holds only its onset so far. It takes the spectra's powers, and leaves
    /// old ones in their place.
    pub fn track(
        &mut self,
        spectra: &mut [Spectrum],
        bands: &[Band],
        analysis: &mut AnalysisFrame,
    ) {
        self.find_regions(spectra, bands, analysis);
        (self.paths).append_locks(analysis.regions.len(), &mut analysis.locks);
        self.time_locks(spectra, analysis);
        self.gather_bins(spectra, bands, analysis);
        for (window, (past, spectrum)) in self.past_power.iter_mut().zip(spectra).enumerate() {
            // Only one of the spectra after the plan's own is transformed, and it has the last band.
            if window < self.layer_count || bands.last().is_some_and(|band| band.window == window) {
                std::mem::swap(past, &mut spectrum.power);
            }
        }
    }

    /// The region of the last frame that held a frequency.
    pub fn past_region(&self, frequency: f32) -> u32 {
        (self.past_edges.partition_point(|&edge| edge <= frequency)).saturating_sub(1) as u32
    }

    /// Call it after `track`, once the frame has all its regions.
    pub fn end_frame(&mut self, analysis: &AnalysisFrame) {
        self.past_edges.clear();
        (self.past_edges).extend(analysis.regions.iter().map(|region| region.lower_edge));
    }

    fn find_regions(&mut self, spectra: &[Spectrum], bands: &[Band], analysis: &mut AnalysisFrame) {
        self.windows.clear();
        for band in bands {
            let (spectrum, window) = (&spectra[band.window], band.window);
            let (past, bin_regions) = (&self.past_power[window], &mut self.bin_regions[window]);
            let first_region = analysis.regions.len();
            (self.sums).measure(spectrum, band.bins.clone(), past, first_region, bin_regions);
            (self.windows).resize(first_region + self.sums.count, window as u8);
            vectorised!(simd => for run in 0..self.sums.count.div_ceil(LANES) {
                self.append_regions(simd, spectrum, band, run * LANES, analysis);
            });
        }
    }

    /// Up to `LANES` of the band's regions, from its `first` on.
    #[inline(always)]
    fn append_regions<S: Simd>(
        &mut self,
        simd: S,
        spectrum: &Spectrum,
        band: &Band,
        first: usize,
        analysis: &mut AnalysisFrame,
    ) {
        let (sums, count) = (&self.sums, LANES.min(self.sums.count - first));
        let start = read(simd, &sums.edges, first);
        let end = read(simd, &sums.edges, first + 1);
        let [power, past_power, weight, moment] = &sums.totals;
        let (power, past_power) = (read(simd, power, first), read(simd, past_power, first));
        let (weight, moment) = (read(simd, weight, first), read(simd, moment, first));
        let place = start.mul_add(TINY_POWER, moment) / (weight + TINY_POWER);
        let place = place
            .max(start - MAX_OFFSET_BINS)
            .min(end + MAX_OFFSET_BINS);
        let (first_bin, width) = (band.bins.start as f32, spectrum.bin_width());
        let frequency = (place + first_bin).max(0.0) * width;
        let is_used = lane_numbers(simd).simd_lt(count as i32);
        let frequency = is_used.select(frequency, f32x16::splat(simd, frequency[0]));

        let at_onset = mask32x16::splat(simd, analysis.onset_age_samples.is_some());
        let restarts = at_onset & is_used & power.simd_gt(past_power * RESTART_POWER_RISE);
        if restarts.any_true() {
            let lanes = (0..count).filter(|&lane| restarts.test(lane));
            (analysis.restarts).extend(lanes.map(|lane| (analysis.regions.len() + lane) as u32));
        }
        let path_weight = restarts.select(power, power.min(past_power)) / (end - start);
        let valley = read(simd, &sums.valleys, first);
        self.paths.set(analysis.regions.len(), path_weight, valley);

        let lower_edge = (start + (first_bin - 0.5)).max(0.0) * width;
        let near = analysis.regions.last().map_or(0, |it| it.past as usize);
        let past = regions_at(&self.past_edges, frequency, near);
        let power = power / REGION_POWER_SHARE;
        analysis.regions.extend((0..count).map(|lane| PeakRegion {
            frequency: frequency[lane],
            lower_edge: lower_edge[lane],
            power: power[lane],
            past: past[lane],
        }));
    }

    /// Two regions meet halfway between their group delays.
    fn time_locks(&self, spectra: &[Spectrum], analysis: &mut AnalysisFrame) {
        let spectrum = |region: u32| &spectra[usize::from(self.windows[region as usize])];
        let middle = |region: u32| {
            let place = analysis.regions[region as usize].frequency
                * spectrum(region).window_samples() as i32 as f32;
            (spectrum(region), (place + 0.5) as i32 as usize)
        };
        for locks in analysis.locks.chunks_mut(LANES / 2) {
            let regions = locks.iter().flat_map(|lock| [lock.region, lock.leader]);
            let delays = Reassignment::of(regions.map(middle)).delay;
            for (lock, &[own, leader]) in locks.iter_mut().zip(delays.as_chunks().0) {
                let samples = |region: u32| spectrum(region).window_samples() as f32;
                lock.meet_samples =
                    (own * samples(lock.region) + leader * samples(lock.leader)) / 2.0;
            }
        }
    }

    fn gather_bins(&mut self, spectra: &[Spectrum], bands: &[Band], analysis: &mut AnalysisFrame) {
        for layer in 0..self.layer_count {
            for (index, band) in bands.iter().enumerate() {
                let (window, spectrum) = (band.window, &spectra[band.window]);
                if self.layers[window] != layer {
                    continue;
                }
                (analysis.bin_frequency)
                    .extend_from_slice(&self.bin_frequencies[window][band.bins.clone()]);
                spectrum.append_phasors(band.bins.clone(), &mut analysis.bin_phasors);
                analysis
                    .bin_region
                    .extend_from_slice(&self.bin_regions[window][band.bins.clone()]);
                let sides = [
                    (index.wrapping_sub(1), band.bins.start),
                    (index + 1, band.bins.end - 1),
                ];
                for (side, edge_bin) in sides {
                    if let Some(other) = bands.get(side).filter(|other| other.window < window) {
                        let region = self.bin_regions[window][edge_bin];
                        self.seams
                            .compensate(spectra, band, other, side > index, region, analysis);
                    }
                }
            }
            analysis.end_layer();
        }
    }
}

/// The regions that hold frequencies which lie near each other, and near the region `lowest`.
#[inline(always)]
fn regions_at<S: Simd>(
    lower_edges: &[f32],
    frequencies: f32x16<S>,
    mut lowest: usize,
) -> u32x16<S> {
    let (least, highest) = (frequencies.reduce_min(), frequencies.reduce_max());
    while lowest > 0 && lower_edges[lowest] > least {
        lowest -= 1;
    }
    let mut regions = u32x16::splat(frequencies.token(), lowest as u32);
    for &edge in lower_edges.get(lowest + 1..).unwrap_or_default() {
        if edge > highest {
            break;
        }
        regions = frequencies.simd_ge(edge).select(regions + 1, regions);
    }
    regions
}
