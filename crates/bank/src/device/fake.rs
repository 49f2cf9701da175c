//! A back end without a driver, for unit tests. It also shows what a real one must compute.

use super::backend::{
    Backend, BackendLimits, ExpansionJob, Launch, LaunchSizes, LaunchTimes, Wait,
};
use super::error::DeviceError;
use super::packing::{
    BatchHeader, BinRun, BlockJobs, CopyJob, ExpansionHeader, PackedVoices, VoiceJob, checksum,
    upload_sums, words_of,
};
use super::partition::Partition;
use crate::{Bus, BusRoute, CopyPass, CopyRow, CpuEngine, Expansion, Frame, FrameLayout, Peaks};
use bytemuck::Pod;
use rustfft::num_complex::Complex32;
use sinebank_kernel::Kernel;
use std::collections::HashMap;
use std::sync::Arc;

const LIMITS: BackendLimits = BackendLimits {
    group_items: 16,
    wanted_jobs: 8,
    largest_buffer_words: 1 << 20,
};

type AfterLaunch = dyn FnMut(&mut [u32]) -> Result<(), DeviceError>;

/// Unpacks each job and renders it with the CPU engine.
pub struct FakeBackend {
    layout: FrameLayout,
    cpu: CpuEngine,
    upload: Vec<u32>,
    results: Vec<u32>,
    host_phases: Vec<u32>,
    device_phases: Vec<u32>,
    kernels: HashMap<u64, Arc<Kernel>>,
    after_launch: Box<AfterLaunch>,
}

impl FakeBackend {
    /// `after_launch` can damage the results, stall or fail.
    pub fn new(
        layout: &FrameLayout,
        after_launch: impl FnMut(&mut [u32]) -> Result<(), DeviceError> + 'static,
    ) -> Self {
        Self {
            layout: layout.clone(),
            cpu: CpuEngine::new(layout),
            upload: Vec::new(),
            results: Vec::new(),
            host_phases: Vec::new(),
            device_phases: Vec::new(),
            kernels: HashMap::new(),
            after_launch: Box::new(after_launch),
        }
    }

    fn read<T: Pod>(&self, at: u32, count: u32) -> Vec<T> {
        bytemuck::cast_slice(&self.upload[at as usize..][..count as usize * words_of::<T>()]).into()
    }

    fn unpack(&self, bins: BinRun, voices: PackedVoices, expansion: Expansion) -> Frame {
        let complex = |at, count| {
            let pairs = self.read(at, count).into_iter();
            pairs
                .map(|[re, im]: [f32; 2]| Complex32::new(re, im))
                .collect()
        };
        let mut layer_ends = vec![0; bins.layer as usize];
        layer_ends.push(bins.count);
        Frame {
            layer_ends,
            bin_frequency: self.read(bins.frequencies_at, bins.count),
            bin_region: self.read(bins.regions_at, bins.count),
            bin_phasors: complex(bins.phasors_at, bins.count * self.layout.channels as u32),
            region_count: voices.region_count as usize,
            voices: self.read(voices.voices_at, voices.count),
            region_shift: self.read(voices.shifts_at, voices.count * voices.region_count),
            region_rotor: complex(voices.rotors_at, voices.count * voices.region_count),
            expansion,
        }
    }

    /// Renders the jobs that play this expansion's records, each into a new part.
    fn render_copies(
        &mut self,
        expansion: &ExpansionJob,
        jobs: &[CopyJob],
        parts: &mut Vec<Vec<f32>>,
    ) {
        let header: ExpansionHeader = self.read(expansion.header_at as u32, 1)[0];
        let (regions, copies) = (header.voices.region_count, expansion.copies as u32);
        let rows: Vec<CopyRow> = self.read(header.rows_at, copies);
        let phases = rows[rows.len() - 1].phases().end as u32;
        let records = header.first_record..header.first_record + phases;
        let past = std::mem::replace(&mut self.device_phases, vec![0; records.len()]);
        let is_own = |job: &&CopyJob| records.contains(&job.first_record);
        for job in jobs.iter().filter(is_own) {
            let first_phase = job.first_record - records.start;
            let first = rows.partition_point(|row| row.phases().end as u32 <= first_phase);
            let kernel =
                |place: usize| Some(self.kernels[expansion.kernels.get(place)?.as_ref()?].clone());
            let expansion = Expansion {
                copies: self.read(header.copies_at, copies),
                rows: rows.clone(),
                past_phases: past.len(),
                peaks: Peaks {
                    layers: usize::from(job.first_region > 0) * (job.bins.layer as usize + 1),
                    copies: rows.iter().filter(|row| row.first_region > 0).count(),
                    ..Peaks::default()
                },
                buses: vec![Bus {
                    copies: first..first + job.copy_count as usize,
                    nyquist_fade: job.nyquist_fade,
                    route: BusRoute::default(),
                }],
                region_frequency: self.read(header.frequencies_at, regions),
                region_level: self.read(header.levels_at, regions),
                region_age_seconds: self.read(header.ages_at, regions),
                region_links: self.read(header.links_at, regions),
                envelope: self.read(header.envelope_at, header.envelope_points),
                kernels: std::array::from_fn(kernel),
                uniforms: header.uniforms,
                is_levelled: false,
            };
            let frame = self.unpack(job.bins, header.voices, expansion);
            let pass = CopyPass::whole(&past, &mut self.device_phases);
            let mut part = vec![0.0; self.layout.block_samples()];
            (self.cpu).render_copies(&frame, pass, &mut part, &mut || false);
            parts.push(part);
        }
    }

    fn sum_parts(&mut self, blocks: &[BlockJobs], parts: &[Vec<f32>], upload_words: usize) {
        let groups = Partition::new(&self.layout, LIMITS).block_groups();
        let items = LIMITS.group_items;
        let upload_sums = upload_sums(&self.upload[..upload_words], items, blocks.len() * groups);
        self.results.clear();
        for (block, upload_sums) in blocks.iter().zip(upload_sums.chunks(groups)) {
            let mut sums = vec![0.0f32; groups * items];
            for part in &parts[block.first_job as usize..][..block.job_count as usize] {
                (sums.iter_mut().zip(part)).for_each(|(sum, sample)| *sum += sample);
            }
            let words: &[u32] = bytemuck::cast_slice(&sums);
            let checksums = (words.chunks(items).enumerate()).map(|(group, words)| {
                checksum(block.tag, group * items, words).wrapping_add(upload_sums[group])
            });
            self.results.extend(words.iter().copied().chain(checksums));
        }
    }
}

impl Backend for FakeBackend {
    fn limits(&self) -> BackendLimits {
        LIMITS
    }

    fn allocate(&mut self, sizes: LaunchSizes) -> Result<(), DeviceError> {
        (self.upload, self.host_phases) = (vec![0; sizes.upload_words], vec![0; sizes.phases]);
        self.device_phases.clear();
        Ok(())
    }

    fn upload(&mut self) -> &mut [u32] {
        &mut self.upload
    }

    fn phases(&mut self) -> &mut [u32] {
        &mut self.host_phases
    }

    fn prepare_kernel(&mut self, kernel: &Arc<Kernel>) -> Result<bool, DeviceError> {
        Ok(self.kernels.insert(kernel.id(), kernel.clone()).is_some())
    }

    fn launch(&mut self, launch: &Launch, _: Wait) -> Result<LaunchTimes, DeviceError> {
        let (sizes, header) = (launch.sizes, self.read::<BatchHeader>(0, 1)[0]);
        let mut parts = Vec::new();
        for job in self.read::<VoiceJob>(header.voice_jobs_at, launch.voice_jobs as u32) {
            let mut part = vec![0.0; self.layout.block_samples()];
            let frame = self.unpack(job.bins, job.voices, Expansion::default());
            self.cpu.render(&frame, &mut part);
            parts.push(part);
        }
        if launch.seed_phases > 0 {
            self.device_phases = self.host_phases[..launch.seed_phases].to_vec();
        }
        let copy_jobs = self.read(header.copy_jobs_at, (sizes.jobs - launch.voice_jobs) as u32);
        for expansion in &launch.expansions {
            self.render_copies(expansion, &copy_jobs, &mut parts);
        }
        self.host_phases[..sizes.phases].copy_from_slice(&self.device_phases[..sizes.phases]);
        let blocks = sizes.result_words / Partition::new(&self.layout, LIMITS).block_words();
        let blocks = self.read(header.blocks_at, blocks as u32);
        self.sum_parts(&blocks, &parts, sizes.upload_words);
        (self.after_launch)(&mut self.results).map(|()| LaunchTimes::default())
    }

    fn results(&mut self) -> &[u32] {
        &self.results
    }
}
