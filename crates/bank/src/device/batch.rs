//! Packs frames for one launch, and cuts them into jobs.

use super::backend::{BackendLimits, ExpansionJob, Launch, LaunchSizes};
use super::packing::{
    BatchHeader, BinRun, BlockJobs, CopyJob, ExpansionHeader, PackedVoices, VoiceJob, words_of,
};
use super::partition::{Capacity, Partition};
use crate::{CopyRow, Expansion, Frame, PhaseLink, VoiceCopy};
use bytemuck::{Pod, Zeroable};
use rustfft::num_complex::Complex32;
use std::ops::Range;

/// Arrays start where a `float4` may.
const ALIGNMENT_WORDS: usize = 4;
/// Those of one frame, and the tables.
const MOST_ARRAYS: usize = 17;
/// With fewer oscillators than this for each work-item, summing takes longer than rendering.
const FEWEST_PER_ITEM: usize = 4;
/// With more than this, a job's start and end cost little.
const AMPLE_PER_ITEM: usize = 20;

/// One layer of one block, before `Batch::close` cuts it into jobs.
#[derive(Clone, Copy)]
enum LayerJob {
    Voices(VoiceJob),
    Copies(CopyJob),
}

impl LayerJob {
    /// Its bins, and how many voices or copies play them.
    fn size(self) -> (BinRun, usize) {
        match self {
            Self::Voices(job) => (job.bins, job.voices.count as usize),
            Self::Copies(job) => (job.bins, job.copy_count as usize),
        }
    }
}

struct PackedBlock {
    /// In `Batch::layers`.
    layers: Range<usize>,
    has_copies: bool,
    tag: u32,
}

/// The frames of one launch.
pub struct Batch {
    partition: Partition,
    blocks: Vec<PackedBlock>,
    layers: Vec<LayerJob>,
    expansions: Vec<ExpansionJob>,
    /// Of the frames so far, without the tables. `phases` are the last expansion's.
    used: Capacity,
}

impl Batch {
    pub fn new(partition: Partition) -> Self {
        Self {
            partition,
            blocks: Vec::new(),
            layers: Vec::new(),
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
            expansion.copies.len() * (words_of::<VoiceCopy>() + words_of::<CopyRow>()),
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
        let (partition, expansion) = (self.partition, &frame.expansion);
        let runs = |layers| {
            let layers = (0..partition.layers as u32).zip(layers);
            layers.map(move |(layer, range)| BinRun {
                layer,
                ..partition.part(bins, range)
            })
        };
        self.used.blocks += frame.block_count();
        if expansion.buses.is_empty() {
            let [layers, _] = frame.tier_layers();
            let jobs = runs(layers).map(|bins| LayerJob::Voices(VoiceJob { bins, voices }));
            return self.push_block(tag, false, jobs);
        }
        assert!(expansion.is_well_formed(voice_count, frame.region_count));
        let first_peak = (frame.region_count - expansion.peaks.regions) as u32;
        let regions = &frame.bin_region[..bin_count];
        let (whole, peaks) = regions.split_at(frame.tier_bins()[0]);
        assert!(whole.iter().fold(true, |all, &it| all & (it < first_peak)));
        assert!(peaks.iter().all(|&region| region >= first_peak));
        let first_record = self.used.records as u32;
        for (index, bus) in (0..).zip(&expansion.buses) {
            let tiers = (expansion.tiers(bus.copies.clone()).into_iter()).zip(frame.tier_layers());
            let played = tiers.filter(|(copies, _)| !copies.is_empty());
            let jobs = played.flat_map(|(copies, layers)| {
                let row = expansion.rows[copies.start];
                runs(layers).map(move |bins| {
                    LayerJob::Copies(CopyJob {
                        bins,
                        first_record: first_record + row.first_phase,
                        copy_count: copies.len() as u32,
                        first_region: row.first_region,
                        region_count: row.regions,
                        nyquist_fade: bus.nyquist_fade,
                    })
                })
            });
            self.push_block(tag.wrapping_add(index), true, jobs);
        }
        self.push_expansion(expansion, voices, words);
    }

    fn push_block(&mut self, tag: u32, has_copies: bool, jobs: impl Iterator<Item = LayerJob>) {
        let start = self.layers.len();
        self.layers.extend(jobs.filter(|job| job.size().1 > 0));
        self.blocks.push(PackedBlock {
            layers: start..self.layers.len(),
            has_copies,
            tag,
        });
    }

    fn push_expansion(&mut self, expansion: &Expansion, voices: PackedVoices, words: &mut [u32]) {
        let header = ExpansionHeader {
            voices,
            copies_at: self.append(words, &expansion.copies),
            rows_at: self.append(words, &expansion.rows),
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
        let oscillators = (self.layers.iter().map(|job| job.size()))
            .map(|(bins, players)| bins.count as usize * players)
            .sum::<usize>();
        let shared_by = |jobs: usize| oscillators.div_ceil(jobs * limits.group_items);
        // Jobs stay short until they fill the device once, and it gets more rounds only of long ones.
        let item_oscillators = shared_by(limits.wanted_jobs.div_ceil(BackendLimits::GPU_ROUNDS))
            .clamp(FEWEST_PER_ITEM, AMPLE_PER_ITEM)
            .max(shared_by(limits.wanted_jobs));
        let (mut voice_jobs, mut copy_jobs) = (Vec::new(), Vec::new());
        let mut blocks = vec![BlockJobs::zeroed(); self.blocks.len()];
        // The jobs are counted through both tables, so those of voices come first.
        for has_copies in [false, true] {
            let packed = self.blocks.iter().zip(&mut blocks);
            for (packed, block) in packed.filter(|(it, _)| it.has_copies == has_copies) {
                let first_job = voice_jobs.len() + copy_jobs.len();
                for &job in &self.layers[packed.layers.clone()] {
                    let (bins, players) = job.size();
                    let runs = self.partition.cut(bins, players, item_oscillators);
                    match job {
                        LayerJob::Voices(job) => {
                            voice_jobs.extend(runs.map(|bins| VoiceJob { bins, ..job }))
                        }
                        LayerJob::Copies(job) => {
                            copy_jobs.extend(runs.map(|bins| CopyJob { bins, ..job }))
                        }
                    }
                }
                *block = BlockJobs {
                    first_job: first_job as u32,
                    job_count: (voice_jobs.len() + copy_jobs.len() - first_job) as u32,
                    tag: packed.tag,
                };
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
