//! The sizes of a device's jobs and buffers.

use super::backend::{BackendLimits, LaunchSizes};
use super::packing::BinRun;
use crate::FrameLayout;
use std::ops::Range;

const RECORD_WORDS: usize = 4;

/// What a batch needs, or what the buffers hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capacity {
    pub upload_words: usize,
    pub blocks: usize,
    pub records: usize,
    pub phases: usize,
}

impl Capacity {
    pub fn combine(self, other: Self, each: impl Fn(usize, usize) -> usize) -> Self {
        Self {
            upload_words: each(self.upload_words, other.upload_words),
            blocks: each(self.blocks, other.blocks),
            records: each(self.records, other.records),
            phases: each(self.phases, other.phases),
        }
    }

    pub fn holds(self, needed: Self) -> bool {
        self.combine(needed, usize::max) == self
    }
}

/// How one stream's frames are cut into jobs on one device.
#[derive(Clone, Copy)]
pub struct Partition {
    pub channels: usize,
    pub layers: usize,
    pub block_samples: usize,
    pub limits: BackendLimits,
}

impl Partition {
    pub fn new(layout: &FrameLayout, mut limits: BackendLimits) -> Self {
        // The wanted jobs' partial sums get half a buffer, and the blocks' layers the other half.
        let jobs_that_fit = limits.largest_buffer_words / 2 / layout.block_samples();
        limits.wanted_jobs = limits.wanted_jobs.min(jobs_that_fit).max(1);
        Self {
            channels: layout.channels,
            layers: layout.window_compensation.len(),
            block_samples: layout.block_samples(),
            limits,
        }
    }

    /// How many groups of samples, and so checksums, a block has.
    pub fn block_groups(self) -> usize {
        self.block_samples.div_ceil(self.limits.group_items)
    }

    /// One block of the results, with its padding and checksums.
    pub fn block_words(self) -> usize {
        self.block_groups() * (self.limits.group_items + 1)
    }

    pub fn sizes(self, capacity: Capacity) -> LaunchSizes {
        LaunchSizes {
            upload_words: capacity.upload_words,
            jobs: self.most_jobs(capacity.blocks),
            result_words: capacity.blocks * self.block_words(),
            records: capacity.records,
            phases: capacity.phases,
        }
    }

    /// What the device's largest buffer allows.
    pub fn largest(self) -> Capacity {
        let words = self.limits.largest_buffer_words;
        Capacity {
            upload_words: words,
            blocks: (words / 2 / (self.block_samples * self.least_block_jobs().max(1))).max(1),
            records: words / RECORD_WORDS,
            phases: words / RECORD_WORDS,
        }
    }

    pub fn most_jobs(self, blocks: usize) -> usize {
        blocks * self.least_block_jobs() + self.limits.wanted_jobs
    }

    /// The bins of each job of a layer, which this many voices or copies play.
    pub fn cut(
        self,
        bins: BinRun,
        players: usize,
        item_oscillators: usize,
    ) -> impl Iterator<Item = BinRun> {
        let job_bins = self.limits.group_items * item_oscillators.div_ceil(players);
        let end = bins.count as usize;
        ((0..end).step_by(job_bins)).map(move |bin| self.part(bins, bin..end.min(bin + job_bins)))
    }

    pub fn part(self, bins: BinRun, range: Range<usize>) -> BinRun {
        BinRun {
            frequencies_at: bins.frequencies_at + range.start as u32,
            regions_at: bins.regions_at + range.start as u32,
            phasors_at: bins.phasors_at + (2 * range.start * self.channels) as u32,
            count: range.len() as u32,
            layer: bins.layer,
        }
    }

    /// A block can need a job for each layer of the whole frame, and of its peaks.
    fn least_block_jobs(self) -> usize {
        2 * self.layers
    }
}
