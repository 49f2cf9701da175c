//! Appends a copy of some regions to a frame, with their bins, so that a voice can play them in two
//! places at once.

use super::frame::AnalysisFrame;
use super::peak_region::{PeakRegion, PhaseLock};
use rustfft::num_complex::Complex32;

const NO_COPY: u32 = u32::MAX;

pub struct RegionCopies {
    /// For each region, its copy, in this frame and the last.
    copies: Vec<u32>,
    past_copies: Vec<u32>,
    /// For each copy, the region that it repeats.
    pub sources: Vec<u32>,
    bin_frequency: Vec<f32>,
    bin_region: Vec<u32>,
    bin_phasors: Vec<Complex32>,
}

impl RegionCopies {
    pub fn new(channels: usize, max_bins: usize) -> Self {
        Self {
            copies: Vec::with_capacity(max_bins),
            sources: Vec::with_capacity(max_bins),
            past_copies: Vec::with_capacity(max_bins),
            bin_frequency: Vec::with_capacity(max_bins),
            bin_region: Vec::with_capacity(max_bins),
            bin_phasors: Vec::with_capacity(max_bins * channels),
        }
    }

    pub fn reset(&mut self) {
        self.copies.clear();
        self.sources.clear();
    }

    /// `is_wanted` is given each region's index.
    pub fn append(&mut self, analysis: &mut AnalysisFrame, is_wanted: impl Fn(usize) -> bool) {
        std::mem::swap(&mut self.copies, &mut self.past_copies);
        self.reset();
        // Only the very longest windows can lack the room.
        if 2 * analysis.bin_region.len().max(analysis.regions.len()) > self.bin_region.capacity() {
            return;
        }
        self.copy_regions(analysis, is_wanted);
        if !self.sources.is_empty() {
            self.copy_links(analysis);
            self.copy_bins(analysis);
        }
    }

    fn copy_regions(&mut self, analysis: &mut AnalysisFrame, is_wanted: impl Fn(usize) -> bool) {
        for index in 0..analysis.regions.len() {
            let region = analysis.regions[index];
            if !is_wanted(index) {
                self.copies.push(NO_COPY);
                continue;
            }
            self.copies.push(analysis.regions.len() as u32);
            self.sources.push(index as u32);
            let past = *self
                .past_copies
                .get(region.past as usize)
                .unwrap_or(&NO_COPY);
            analysis.regions.push(PeakRegion { past, ..region });
        }
    }

    fn copy_links(&self, analysis: &mut AnalysisFrame) {
        let copy_of =
            |region: u32| Some(self.copies[region as usize]).filter(|&copy| copy != NO_COPY);
        for index in 0..analysis.restarts.len() {
            analysis.restarts.extend(copy_of(analysis.restarts[index]));
        }
        for index in 0..analysis.locks.len() {
            let lock = analysis.locks[index];
            let both = copy_of(lock.region).zip(copy_of(lock.leader));
            analysis
                .locks
                .extend(both.map(|(region, leader)| PhaseLock {
                    region,
                    leader,
                    ..lock
                }));
        }
    }

    /// Each layer's copied bins go after its own.
    fn copy_bins(&mut self, analysis: &mut AnalysisFrame) {
        self.bin_frequency.clear();
        self.bin_region.clear();
        self.bin_phasors.clear();
        let (channels, mut start) = (analysis.channels, 0);
        for end in &mut analysis.layer_ends {
            let layer = start..*end as usize;
            let is_copied = |bin: usize| self.copies[analysis.bin_region[bin] as usize] != NO_COPY;
            let mut append = |bins: std::ops::Range<usize>| {
                self.bin_frequency
                    .extend_from_slice(&analysis.bin_frequency[bins.clone()]);
                self.bin_phasors.extend_from_slice(
                    &analysis.bin_phasors[bins.start * channels..bins.end * channels],
                );
            };
            append(layer.clone());
            self.bin_region
                .extend_from_slice(&analysis.bin_region[layer.clone()]);
            let mut rest = layer.clone();
            while let Some(first) = rest.find(|&bin| is_copied(bin)) {
                let run = first..rest.find(|&bin| !is_copied(bin)).unwrap_or(layer.end);
                append(run.clone());
                self.bin_region.extend(
                    analysis.bin_region[run]
                        .iter()
                        .map(|&region| self.copies[region as usize]),
                );
            }
            (start, *end) = (layer.end, self.bin_region.len() as u32);
        }
        std::mem::swap(&mut analysis.bin_frequency, &mut self.bin_frequency);
        std::mem::swap(&mut analysis.bin_region, &mut self.bin_region);
        std::mem::swap(&mut analysis.bin_phasors, &mut self.bin_phasors);
    }
}
