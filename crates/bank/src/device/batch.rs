//! Packs frames for one launch, and cuts them into jobs.

use super::backend::{BackendLimits, ExpansionJob, Launch, LaunchSizes};
use super::packing::{
    BatchHeader, BinRun, BlockJobs, CopyJob, ExpansionHeader, PackedVoices, VoiceJob, words_of,
};
use crate::{Bus, Expansion, Frame, FrameLayout, PhaseLink, VoiceCopy};
use bytemuck::Pod;
use rustfft::num_complex::Complex32;
use std::ops::Range;

/// Arrays start where a `float4` may.
const ALIGNMENT_WORDS: usize = 4;
/// Those of one frame, and the tables.
const MOST_ARRAYS: usize = 16;
/// With fewer oscillators than this for each work-item, summing takes longer than rendering.
const FEWEST_PER_ITEM: usize = 4;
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
            blocks: (words / 2 / (self.block_samples * self.layers.max(1))).max(1),
            records: words / RECORD_WORDS,
            phases: words / RECORD_WORDS,
        }
    }

    fn most_jobs(self, blocks: usize) -> usize {
        blocks * self.layers + self.limits.wanted_jobs
    }
}

/// A frame's arrays, which `Batch::close` cuts into jobs.
struct PackedFrame {
    bins: BinRun,
    voices: PackedVoices,
    layers: Vec<Range<usize>>,
    buses: Vec<Bus>,
    first_record: usize,
    tag: u32,
}

/// The frames of one launch.
pub struct Batch {
    partition: Partition,
    frames: Vec<PackedFrame>,
    expansions: Vec<ExpansionJob>,
    /// Of the frames so far, without the tables. `phases` are the last expansion's.
    used: Capacity,
}

impl Batch {
    pub fn new(partition: Partition) -> Self {
        Self {
            partition,
            frames: Vec::new(),
            expansions: Vec::new(),
            used: Capacity {
                upload_words: words_of::<BatchHeader>().next_multiple_of(ALIGNMENT_WORDS),
                ..Capacity::default()
            },
        }
    }

    /// What the batch would need with one more frame.
    pub fn capacity_with(&self, frame: &Frame) -> Capacity {
        let (expansion, blocks) = (&frame.expansion, self.used.blocks + frame.block_count());
        let words = [
            frame.bin_frequency.len() * (2 + 2 * self.partition.channels),
            frame.voices.len() * (4 + 3 * frame.region_count),
            expansion.copies.len() * words_of::<VoiceCopy>(),
            expansion.region_links.len() * (3 + words_of::<PhaseLink>()),
            expansion.envelope.len() + words_of::<ExpansionHeader>(),
            self.partition.most_jobs(blocks) * words_of::<VoiceJob>().max(words_of::<CopyJob>()),
            blocks * words_of::<BlockJobs>(),
            MOST_ARRAYS * ALIGNMENT_WORDS,
        ];
        Capacity {
            upload_words: self.used.upload_words + words.iter().sum::<usize>(),
            blocks,
            records: self.used.records + expansion.phase_count(),
            phases: expansion.phase_count().max(expansion.past_phase_count()),
        }
    }

    /// Its blocks are tagged from `tag` upwards.
    pub fn push(&mut self, frame: &Frame, tag: u32, words: &mut [u32]) {
        let (bin_count, voice_count) = (frame.bin_frequency.len(), frame.voices.len());
        let regions = voice_count * frame.region_count;
        // The device checks no index, so a malformed frame must stop here, in release builds too.
        let last_region = frame.bin_region.iter().copied().fold(0, u32::max);
        assert!(bin_count == 0 || (last_region as usize) < frame.region_count);
        assert!((frame.layer_ends.iter()).all(|&end| end as usize <= bin_count));
        let phasors = &frame.bin_phasors[..bin_count * self.partition.channels];
        let bins = BinRun {
            frequencies_at: self.append(words, &frame.bin_frequency),
            regions_at: self.append(words, &frame.bin_region[..bin_count]),
            phasors_at: self.append_complex(words, phasors),
            count: bin_count as u32,
            layer: 0,
        };
        let voices = PackedVoices {
            voices_at: self.append(words, &frame.voices),
            count: voice_count as u32,
            shifts_at: self.append(words, &frame.region_shift[..regions]),
            rotors_at: self.append_complex(words, &frame.region_rotor[..regions]),
            region_count: frame.region_count as u32,
        };
        let layers = if voice_count == 0 {
            0
        } else {
            self.partition.layers
        };
        self.frames.push(PackedFrame {
            bins,
            voices,
            layers: frame.layers().take(layers).collect(),
            buses: frame.expansion.buses.clone(),
            first_record: self.used.records,
            tag,
        });
        self.used.blocks += frame.block_count();
        let expansion = &frame.expansion;
        if !expansion.buses.is_empty() {
            assert!(expansion.is_well_formed(voice_count, frame.region_count));
            self.push_expansion(expansion, voices, words);
        }
    }

    fn push_expansion(&mut self, expansion: &Expansion, voices: PackedVoices, words: &mut [u32]) {
        let header = ExpansionHeader {
            voices,
            copies_at: self.append(words, &expansion.copies),
            frequencies_at: self.append(words, &expansion.region_frequency),
            levels_at: self.append(words, &expansion.region_level),
            ages_at: self.append(words, &expansion.region_age_seconds),
            links_at: self.append(words, &expansion.region_links),
            envelope_at: self.append(words, &expansion.envelope),
            envelope_points: expansion.envelope.len() as u32,
            first_record: self.used.records as u32,
            uniforms: expansion.uniforms,
        };
        let last_kernel = (expansion.copies.iter()).fold(0, |last, it| it.kernel.max(last));
        let kernels = expansion.kernels[..=last_kernel as usize].iter();
        let job = ExpansionJob {
            header_at: self.append(words, &[header]) as usize,
            copies: expansion.copies.len(),
            kernels: kernels.map(|kernel| Some(kernel.as_ref()?.id())).collect(),
        };
        self.expansions.push(job);
        self.used.records += expansion.phase_count();
        self.used.phases = expansion.phase_count();
    }

    /// Writes the tables, and leaves the batch empty.
    pub fn close(&mut self, words: &mut [u32]) -> Launch {
        let limits = self.partition.limits;
        let rendered_bins =
            |frame: &PackedFrame| frame.bins.count as usize * frame.buses.len().max(1);
        let bins_per_item = (self.frames.iter().map(rendered_bins).sum::<usize>())
            .div_ceil(limits.wanted_jobs * limits.group_items);
        let cut = |frame, voices| self.cut(frame, voices, bins_per_item);
        let plain_frames = self.frames.iter().filter(|frame| frame.buses.is_empty());
        let voice_job_count: usize = plain_frames
            .map(|frame| cut(frame, frame.voices.count as usize).len())
            .sum();

        let (mut voice_jobs, mut copy_jobs, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        for frame in &self.frames {
            let mut tags = (0..).map(|bus| frame.tag.wrapping_add(bus));
            let mut add_block = |first_job: usize, runs: &[BinRun]| {
                blocks.extend(tags.next().map(|tag| BlockJobs {
                    first_job: first_job as u32,
                    job_count: runs.len() as u32,
                    tag,
                }));
            };
            let voices = frame.voices;
            if frame.buses.is_empty() {
                let runs = cut(frame, voices.count as usize);
                add_block(voice_jobs.len(), &runs);
                voice_jobs.extend(runs.into_iter().map(|bins| VoiceJob { bins, voices }));
            }
            for bus in &frame.buses {
                let runs = cut(frame, bus.copies.len());
                add_block(voice_job_count + copy_jobs.len(), &runs);
                copy_jobs.extend(runs.into_iter().map(|bins| CopyJob {
                    bins,
                    first_record: frame.first_record as u32
                        + bus.copies.start as u32 * voices.region_count,
                    copy_count: bus.copies.len() as u32,
                    region_count: voices.region_count,
                    nyquist_fade: bus.nyquist_fade,
                }));
            }
        }
        let header = BatchHeader {
            voice_jobs_at: self.append(words, &voice_jobs),
            copy_jobs_at: self.append(words, &copy_jobs),
            blocks_at: self.append(words, &blocks),
        };
        words[..words_of::<BatchHeader>()].copy_from_slice(bytemuck::cast_slice(&[header]));
        let closed = std::mem::replace(self, Self::new(self.partition));
        Launch {
            sizes: LaunchSizes {
                jobs: voice_jobs.len() + copy_jobs.len(),
                ..self.partition.sizes(closed.used)
            },
            voice_jobs: voice_jobs.len(),
            expansions: closed.expansions,
            seed_phases: 0,
        }
    }

    /// The bins of each job of one block, which this many voices or copies play.
    fn cut(&self, frame: &PackedFrame, voices: usize, bins_per_item: usize) -> Vec<BinRun> {
        let fewest = FEWEST_PER_ITEM.div_ceil(voices.max(1));
        let job_bins = self.partition.limits.group_items * bins_per_item.max(fewest);
        let layer_runs = |(layer, bins): (u32, &Range<usize>)| {
            let end = bins.end;
            bins.clone().step_by(job_bins).map(move |bin| BinRun {
                frequencies_at: frame.bins.frequencies_at + bin as u32,
                regions_at: frame.bins.regions_at + bin as u32,
                phasors_at: frame.bins.phasors_at + (2 * bin * self.partition.channels) as u32,
                count: job_bins.min(end - bin) as u32,
                layer,
            })
        };
        (0..).zip(&frame.layers).flat_map(layer_runs).collect()
    }

    fn append<T: Pod>(&mut self, words: &mut [u32], values: &[T]) -> u32 {
        let (at, room) = self.reserve(words, values.len());
        room.copy_from_slice(values);
        at
    }

    fn append_complex(&mut self, words: &mut [u32], values: &[Complex32]) -> u32 {
        let (at, room) = self.reserve(words, values.len());
        for (pair, value) in room.iter_mut().zip(values) {
            *pair = [value.re, value.im];
        }
        at
    }

    fn reserve<'a, T: Pod>(&mut self, words: &'a mut [u32], count: usize) -> (u32, &'a mut [T]) {
        let (start, length) = (self.used.upload_words, count * words_of::<T>());
        self.used.upload_words = (start + length).next_multiple_of(ALIGNMENT_WORDS);
        let room = &mut words[start..][..length];
        (start as u32, bytemuck::cast_slice_mut(room))
    }
}
