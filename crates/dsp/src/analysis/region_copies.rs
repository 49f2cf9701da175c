//! Appends a copy of some regions to a frame, with their bins, so that a voice can play them in two
//! places at once.

use super::frame::AnalysisFrame;
use super::peak_region::{PeakRegion, PhaseLock};
use rustfft::num_complex::Complex32;
use std::ops::Range;

const NO_COPY: u32 = u32::MAX;

pub struct RegionCopies {
    /// For each region, its copy, in this frame and the last.
    copies: Vec<u32>,
    past_copies: Vec<u32>,
    /// For each copy, the region that it repeats.
    pub sources: Vec<u32>,
    /// For each bin, the copy of its region.
    bin_copies: Vec<u32>,
}

impl RegionCopies {
    pub fn new(max_bins: usize) -> Self {
        Self {
            copies: Vec::with_capacity(max_bins),
            sources: Vec::with_capacity(max_bins),
            past_copies: Vec::with_capacity(max_bins),
            bin_copies: Vec::with_capacity(max_bins),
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
        if 2 * analysis.bin_region.len().max(analysis.regions.len()) > self.bin_copies.capacity() {
            return;
        }
        self.copy_regions(analysis, is_wanted);
        if !self.sources.is_empty() {
            self.copy_links(analysis);
            self.copy_bins(analysis);
        }
    }

    fn copy_regions(&mut self, analysis: &mut AnalysisFrame, is_wanted: impl Fn(usize) -> bool) {
        let count = analysis.regions.len();
        self.sources
            .extend((0..count as u32).filter(|&index| is_wanted(index as usize)));
        self.copies.resize(count, NO_COPY);
        for &source in &self.sources {
            let region = analysis.regions[source as usize];
            let past = *(self.past_copies.get(region.past as usize)).unwrap_or(&NO_COPY);
            self.copies[source as usize] = analysis.regions.len() as u32;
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
        let (copies, channels) = (&self.copies[..], analysis.channels);
        self.bin_copies.clear();
        (self.bin_copies).extend(
            analysis
                .bin_region
                .iter()
                .map(|&region| copies[region as usize]),
        );
        let mut end = analysis.bin_region.len();
        let mut to = end
            + self
                .bin_copies
                .iter()
                .filter(|&&copy| copy != NO_COPY)
                .count();
        analysis.bin_region.resize(to, 0);
        analysis.bin_frequency.resize(to, 0.0);
        analysis.bin_phasors.resize(to * channels, Complex32::ZERO);
        // From the last bin to the first, so that none is overwritten before it has moved.
        for layer in (0..analysis.layer_ends.len()).rev() {
            let start = layer
                .checked_sub(1)
                .map_or(0, |below| analysis.layer_ends[below] as usize);
            analysis.layer_ends[layer] = to as u32;
            let mut copy_run = |bins: Range<usize>, to: usize| {
                analysis.bin_frequency.copy_within(bins.clone(), to);
                (analysis.bin_phasors)
                    .copy_within(bins.start * channels..bins.end * channels, to * channels);
            };
            let mut rest = &self.bin_copies[start..end];
            while let Some(last) = rest.iter().rposition(|&copy| copy != NO_COPY) {
                let first = rest[..last]
                    .iter()
                    .rposition(|&copy| copy == NO_COPY)
                    .map_or(0, |it| it + 1);
                to -= last + 1 - first;
                copy_run(start + first..start + last + 1, to);
                analysis.bin_region[to..][..=last - first].copy_from_slice(&rest[first..=last]);
                rest = &rest[..first];
            }
            to -= end - start;
            if to > start {
                copy_run(start..end, to);
                analysis.bin_region.copy_within(start..end, to);
            }
            end = start;
        }
    }
}
