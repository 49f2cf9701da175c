//! Peak tracking and identity phase locking (Laroche and Dolson): cuts the spectrum into peak
//! regions at its valleys, and links each to a region of the frame before.
//!
//! A region takes its phase rotation from that past or from a neighbour, whichever path is louder,
//! as in phase gradient heap integration.

use super::band_choice::Band;
use super::frame::AnalysisFrame;
use super::peak_region::{PeakRegion, PhaseLock, REGION_POWER_SHARE};
use super::seams::Seams;
use super::spectrum::{MAX_OFFSET_BINS, Spectrum, TINY_POWER};
use crate::plan::Plan;
use multiversion::multiversion;
use std::array::from_fn;

/// At an onset, a region that gains 6 dB belongs to the new sound.
const RESTART_POWER_RISE: f32 = 4.0;
/// A region leaves its own past only for a path 13 dB louder. Any sooner, and partials that cross
/// drag each other along.
const NEIGHBOUR_WEIGHT: f32 = 0.05;

/// Where a region came from in the spectra.
struct RegionSource {
    window: usize,
    middle_bin: usize,
    /// The weakest power on the path that its phase comes by.
    path_weight: f32,
    /// The power where it meets the region below.
    valley_power: f32,
}

/// Totals over the bins of one region.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct RegionSums {
    power: f32,
    past_power: f32,
    /// The square of power, so that a region's frequency is its peak's more than its skirts'.
    weight: f32,
    /// Weight times true frequency, in bins from the region's first.
    moment: f32,
    bins: f32,
}

pub struct PeakTracker {
    sources: Vec<RegionSource>,
    past_edges: Vec<f32>,
    past_power: Vec<Vec<f32>>,
    /// For each window, the region of each bin that is played.
    bin_regions: Vec<Vec<u32>>,
    /// For each spectrum, which of the plan's windows it is as long as.
    layers: Vec<usize>,
    layer_count: usize,
    slopes: Vec<f32>,
    sums: Vec<RegionSums>,
    seams: Seams,
}

impl PeakTracker {
    pub fn new(plan: &Plan, spectra: &[Spectrum], channels: usize) -> Self {
        let (max_regions, windows) = (plan.max_bins(), &plan.window_samples);
        let layer = |it: &Spectrum| windows.partition_point(|&length| length > it.window_samples());
        Self {
            layers: spectra.iter().map(layer).collect(),
            layer_count: windows.len(),
            sources: Vec::with_capacity(max_regions),
            past_edges: Vec::with_capacity(max_regions),
            past_power: spectra
                .iter()
                .map(|spectrum| spectrum.power.clone())
                .collect(),
            bin_regions: spectra
                .iter()
                .map(|spectrum| vec![0; spectrum.power.len()])
                .collect(),
            seams: Seams::new(spectra, channels),
            slopes: vec![0.0; max_regions],
            sums: vec![RegionSums::default(); max_regions],
        }
    }

    pub fn reset(&mut self) {
        self.past_edges.clear();
        self.past_power.iter_mut().for_each(|power| power.fill(0.0));
    }

    /// Fills `analysis`, which holds only its onset so far.
    pub fn track(&mut self, spectra: &[Spectrum], bands: &[Band], analysis: &mut AnalysisFrame) {
        self.find_regions(spectra, bands, analysis);
        self.lock_neighbours(spectra, analysis);
        self.gather_bins(spectra, bands, analysis);
        for (window, (past, spectrum)) in self.past_power.iter_mut().zip(spectra).enumerate() {
            // Only one of the spectra after the plan's own is transformed, and it has the last band.
            if window < self.layer_count || bands.last().is_some_and(|band| band.window == window) {
                past.copy_from_slice(&spectrum.power);
            }
        }
    }

    /// The region of the last frame that held a frequency.
    pub fn past_region(&self, frequency: f32) -> u32 {
        region_at(&self.past_edges, frequency, 0) as u32
    }

    /// Call it after `track`, once the frame has all its regions.
    pub fn end_frame(&mut self, analysis: &AnalysisFrame) {
        self.past_edges.clear();
        (self.past_edges).extend(analysis.regions.iter().map(|region| region.lower_edge));
    }

    fn find_regions(&mut self, spectra: &[Spectrum], bands: &[Band], analysis: &mut AnalysisFrame) {
        self.sources.clear();
        let mut past = 0;
        for band in bands {
            let spectrum = &spectra[band.window];
            let region_count = self.split_at_valleys(spectrum, band, analysis.regions.len() as u32);
            let (power, width) = (&spectrum.power, spectrum.bin_width());
            let mut first_bin = band.bins.start;
            for sums in &self.sums[..region_count] {
                let offset = sums.moment / (sums.weight + TINY_POWER);
                let position =
                    first_bin as f32 + offset.clamp(-MAX_OFFSET_BINS, sums.bins + MAX_OFFSET_BINS);
                let frequency = position.max(0.0) * width;
                past = region_at(&self.past_edges, frequency, past);
                let restarts = analysis.onset_age_samples.is_some()
                    && sums.power > RESTART_POWER_RISE * sums.past_power;
                if restarts {
                    analysis.restarts.push(analysis.regions.len() as u32);
                }
                analysis.regions.push(PeakRegion {
                    frequency,
                    lower_edge: (first_bin as f32 - 0.5).max(0.0) * width,
                    power: sums.power / REGION_POWER_SHARE,
                    past: past as u32,
                });
                self.sources.push(RegionSource {
                    window: band.window,
                    middle_bin: (position + 0.5) as usize,
                    path_weight: if restarts {
                        sums.power
                    } else {
                        sums.power.min(sums.past_power)
                    } / sums.bins,
                    valley_power: NEIGHBOUR_WEIGHT
                        * power[first_bin].min(power[first_bin.saturating_sub(1)]),
                });
                first_bin += sums.bins as usize;
            }
        }
    }

    /// Numbers the band's bins by region and fills `sums`; returns how many regions it has. Regions are
    /// a few bins wide, so this has no branch, which would be mispredicted at each of them.
    fn split_at_valleys(&mut self, spectrum: &Spectrum, band: &Band, first_region: u32) -> usize {
        let power = &spectrum.power[band.bins.clone()];
        let past_power = &self.past_power[band.window][band.bins.clone()];
        let bin_regions = &mut self.bin_regions[band.window][band.bins.clone()];
        let slopes = &mut self.slopes[..power.len()];
        spectrum.write_slopes(band.bins.clone(), slopes);
        mark_region_starts(bin_regions, power, slopes);

        let (mut region, mut bins, mut totals) = (0, 0, [0.0; 4]);
        let values = power.iter().zip(past_power).zip(&*slopes);
        for (bin_region, ((&power, &past_power), &slope)) in bin_regions.iter_mut().zip(values) {
            region += *bin_region;
            let keep = bin_region.wrapping_sub(1);
            bins &= keep;
            // Scaled and raised so that the products neither overflow nor turn denormal.
            let emphasis = power * 1e6 + 1e-6;
            let terms = [
                power,
                past_power,
                emphasis * power,
                emphasis * (power * bins as f32 + slope),
            ];
            totals =
                from_fn(|lane| f32::from_bits(f32::to_bits(totals[lane]) & keep) + terms[lane]);
            bins += 1;
            let [power, past_power, weight, moment] = totals;
            self.sums[region as usize] = RegionSums {
                power,
                past_power,
                weight,
                moment,
                bins: bins as f32,
            };
            *bin_region = first_region + region;
        }
        region as usize + 1
    }

    /// One sweep up and one down find the loudest path along a line.
    fn lock_neighbours(&mut self, spectra: &[Spectrum], analysis: &mut AnalysisFrame) {
        let upwards = (1..self.sources.len()).map(|region| (region, region - 1));
        let downwards = (1..self.sources.len())
            .rev()
            .map(|region| (region - 1, region));
        for (region, leader) in upwards.chain(downwards) {
            let offer = self.sources[leader]
                .path_weight
                .min(self.sources[region.max(leader)].valley_power);
            if offer > self.sources[region].path_weight {
                self.sources[region].path_weight = offer;
                let time = |source: &RegionSource| {
                    spectra[source.window].group_delay_samples(source.middle_bin)
                };
                analysis.locks.push(PhaseLock {
                    region: region as u32,
                    leader: leader as u32,
                    meet_samples: (time(&self.sources[region]) + time(&self.sources[leader])) / 2.0,
                });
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
                let width = spectrum.bin_width();
                analysis.bin_frequency.extend(
                    (band.bins.start as i32..band.bins.end as i32).map(|bin| bin as f32 * width),
                );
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

/// Writes 1 for each bin that begins a region, the first aside, and 0 for the rest. A valley's own
/// bin goes to the side that its true frequency lies on.
#[multiversion(targets("x86_64+avx2+fma"))]
fn mark_region_starts(starts: &mut [u32], power: &[f32], slopes: &[f32]) {
    starts.fill(0);
    if power.len() < 4 {
        return;
    }
    let is_valley = |below: f32, here: f32, above: f32| (here < below) & (here <= above);
    for ((start, power), slopes) in starts[2..]
        .iter_mut()
        .zip(power.windows(4))
        .zip(slopes[1..].windows(2))
    {
        let follows_valley = is_valley(power[0], power[1], power[2]) & (slopes[0] <= 0.0);
        let is_own_valley = is_valley(power[1], power[2], power[3]) & (slopes[1] > 0.0);
        *start = u32::from(follows_valley | is_own_valley);
    }
}

/// The region that holds `frequency`, looking from one that is near it.
#[inline]
fn region_at(lower_edges: &[f32], frequency: f32, mut region: usize) -> usize {
    while let Some(next) = lower_edges.get(region + 1..region + 5) {
        let passed: usize = next
            .iter()
            .map(|&edge| usize::from(edge <= frequency))
            .sum();
        region += passed;
        if passed < next.len() {
            break;
        }
    }
    while lower_edges
        .get(region + 1)
        .is_some_and(|&edge| edge <= frequency)
    {
        region += 1;
    }
    while region > 0 && lower_edges[region] > frequency {
        region -= 1;
    }
    region
}
