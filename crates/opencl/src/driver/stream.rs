//! One stream's queue, kernels and buffers: words up, kernels, results down.
#![allow(unsafe_code)]

use super::buffers::{Argument, Queue, QuietDrop, Staged, Words, device_buffer};
use super::error::During;
use super::expanders::Expanders;
use super::launch_lock::LaunchLock;
use super::program::BankProgram;
use crate::ipc::SharedWords;
use crate::list::{DeviceInfo, DeviceKind};
use opencl3::error_codes::{CL_PROFILING_INFO_NOT_AVAILABLE, ClError};
use opencl3::event::{CL_COMPLETE, Event};
use opencl3::kernel::Kernel;
use sinebank_bank::{BackendLimits, DeviceError, FrameLayout, Launch, LaunchSizes, Wait};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::time::{Duration, Instant};

const SHORTEST_SLEEP: Duration = Duration::from_micros(50);
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

struct Buffers {
    /// The host's side of the three staged buffers. A driver copies far faster from pinned memory.
    shared: SharedWords,
    upload: Staged,
    results: Staged,
    /// Each job's block, before they are summed.
    parts: Words,
    /// The phases of the last expansion, and where the next one's go.
    phases: Staged,
    next_phases: Words,
    /// Two words for each phase, between the two steps of an expansion.
    unlocked: Words,
    records: Words,
    sizes: LaunchSizes,
}

pub struct DeviceStream {
    /// `None` after a launch that may not have ended, since the driver may yet write to them.
    buffers: Option<Buffers>,
    window_compensation: Words,
    pub expanders: Expanders,
    render_voices: QuietDrop<Kernel>,
    render_copies: QuietDrop<Kernel>,
    sum_parts: QuietDrop<Kernel>,
    queue: Queue,
    /// The phases are the most words by far, so they are copied while the device renders.
    phases_queue: Queue,
    pub program: Arc<BankProgram>,
    channels: usize,
    span_samples: usize,
}

impl DeviceStream {
    pub fn open(device: &DeviceInfo, layout: &FrameLayout) -> Result<Self, DeviceError> {
        let program = BankProgram::shared(device, layout.channels.min(2))?;
        Self::new(&program, layout).inspect_err(|_| program.invalidate())
    }

    fn new(program: &Arc<BankProgram>, layout: &FrameLayout) -> Result<Self, DeviceError> {
        let queue = Queue::new(&program.context)?;
        let gains = &layout.window_compensation.concat();
        assert!(gains.len().is_multiple_of(layout.span_samples));
        let mut window_compensation = device_buffer(&program.context, gains.len())?;
        queue.write_now(&mut window_compensation, bytemuck::cast_slice(gains))?;
        Ok(Self {
            buffers: None,
            window_compensation,
            expanders: Expanders::new(program)?,
            render_voices: program.kernel("render_voices")?,
            render_copies: program.kernel("render_copies")?,
            sum_parts: program.kernel("sum_parts")?,
            queue,
            phases_queue: Queue::new(&program.context)?,
            program: program.clone(),
            channels: layout.channels,
            span_samples: layout.span_samples,
        })
    }

    fn groups_per_job(&self) -> usize {
        self.span_samples.div_ceil(self.program.tile_samples)
            * self.channels.div_ceil(self.program.width)
    }

    /// Enqueues each frame's expansion, and returns their events.
    ///
    /// # Safety
    /// The buffers must be large enough for the launch, and hold its upload.
    unsafe fn enqueue_expansions(
        &self,
        buffers: &mut Buffers,
        launch: &Launch,
    ) -> Result<Vec<QuietDrop<Event>>, DeviceError> {
        let words = &buffers.upload.device;
        let (channels, span) = (self.channels, self.span_samples);
        let mut events = Vec::new();
        for expansion in &launch.expansions {
            let (past, next) = (&mut buffers.phases.device, &mut buffers.next_phases);
            for (index, &kernel_id) in expansion.kernels.iter().enumerate() {
                let used = [words, &*past, &*next, &buffers.unlocked, &buffers.records];
                let expander = self.expanders.get(kernel_id)?;
                // SAFETY: the caller's promise; the packing has checked the indices.
                events.push(unsafe {
                    expander.run(&self.queue, used, expansion, index, [channels, span])
                }?);
            }
            std::mem::swap(past, next);
        }
        Ok(events)
    }

    /// Enqueues the kernels that render and sum, and returns their events.
    ///
    /// # Safety
    /// As for the expansions, which must come first.
    unsafe fn enqueue_rendering(
        &self,
        buffers: &Buffers,
        launch: &Launch,
    ) -> Result<Vec<QuietDrop<Event>>, DeviceError> {
        use Argument::{Buffer, Number};
        let (group, sizes) = (self.program.group_items, launch.sizes);
        let (channels, span, words) = (self.channels, self.span_samples, &buffers.upload.device);
        let mut events = Vec::new();
        let render = [
            Buffer(words),
            Buffer(&self.window_compensation),
            Buffer(&buffers.parts),
            Number(channels),
            Number(span),
            Buffer(&buffers.records),
            Number(launch.voice_jobs),
        ];
        let sum = [
            Buffer(words),
            Buffer(&buffers.parts),
            Buffer(&buffers.results.device),
            Number(channels * span),
            Number(sizes.upload_words),
        ];
        let voice_groups = launch.voice_jobs * self.groups_per_job();
        let copy_groups = (sizes.jobs - launch.voice_jobs) * self.groups_per_job();
        for (kernel, arguments, groups) in [
            (&self.render_voices, &render[..5], voice_groups),
            (&self.render_copies, &render, copy_groups),
            (&self.sum_parts, &sum, sizes.result_words / (group + 1)),
        ] {
            // OpenCL 1.2 forbids a launch of no work-items.
            if groups > 0 {
                // SAFETY: the caller's promise, and the arguments are in the kernels' order.
                let event =
                    unsafe { (self.queue).run(kernel, arguments, groups * group, Some(group)) };
                events.push(event?);
            }
        }
        Ok(events)
    }

    /// Returns the time from the start of the first kernel to the end of the last.
    fn run(
        &self,
        buffers: &mut Buffers,
        launch: &Launch,
        wait: Wait,
    ) -> Result<Duration, DeviceError> {
        let (start, sizes, shared) = (Instant::now(), launch.sizes, buffers.shared.words());
        copy(shared.upload, buffers.upload.host(), sizes.upload_words);
        copy(shared.phases, buffers.phases.host(), launch.seed_phases);
        // SAFETY: `launch` keeps the buffers until the queues are idle, and has checked their sizes.
        let (kernels, phases, results) = unsafe {
            buffers.upload.start_upload(sizes.upload_words)?;
            if launch.seed_phases > 0 {
                buffers.phases.start_upload(launch.seed_phases)?;
            }
            let mut kernels = self.enqueue_expansions(buffers, launch)?;
            let expanded = kernels.len().checked_sub(1).filter(|_| sizes.phases > 0);
            kernels.extend(self.enqueue_rendering(buffers, launch)?);
            let summed = &kernels[kernels.len() - 1];
            let results =
                (buffers.results).start_download(sizes.result_words, &self.queue, summed)?;
            self.queue.flush().during("clFlush")?;
            let phases = expanded.map(|last| {
                (buffers.phases).start_download(sizes.phases, &self.phases_queue, &kernels[last])
            });
            (kernels, phases.transpose()?, results)
        };
        let shared = buffers.shared.words();
        if let Some(phases) = phases {
            self.phases_queue.flush().during("clFlush")?;
            wait_for(&phases, wait)?;
            copy(buffers.phases.host(), shared.phases, sizes.phases);
        }
        wait_for(&results, wait)?;
        copy(buffers.results.host(), shared.results, sizes.result_words);
        let began = kernels[0].profiling_command_start();
        let last = &kernels[kernels.len() - 1];
        let ticks = began.and_then(|began| Ok(last.profiling_command_end()?.saturating_sub(began)));
        match ticks {
            // NVIDIA's driver can have the results before the times, when it is busy.
            Err(ClError(CL_PROFILING_INFO_NOT_AVAILABLE)) => Ok(start.elapsed()),
            other => (other.map(|ticks| self.program.device.profiled_time(ticks)))
                .during("clGetEventProfilingInfo"),
        }
    }

    pub fn limits(&self) -> BackendLimits {
        let device = &self.program.device;
        // A GPU runs many groups at once on each unit, and needs several rounds of them.
        let groups_per_unit = match device.kind {
            DeviceKind::Cpu => 4,
            _ => 4 * BackendLimits::GPU_ROUNDS,
        };
        BackendLimits {
            group_items: self.program.group_items,
            wanted_jobs: groups_per_unit * device.compute_units as usize / self.groups_per_job(),
            largest_buffer_words: BackendLimits::MOST_BUFFER_WORDS
                .min((device.max_allocation_bytes / 4) as usize),
        }
    }

    pub fn allocate(&mut self, sizes: LaunchSizes, shared: SharedWords) -> Result<(), DeviceError> {
        let context = &self.program.context;
        self.buffers = Some(Buffers {
            shared,
            upload: Staged::new(context, &self.queue, sizes.upload_words)?,
            results: Staged::new(context, &self.queue, sizes.result_words)?,
            parts: device_buffer(context, sizes.jobs * self.channels * self.span_samples)?,
            phases: Staged::new(context, &self.queue, sizes.phases)?,
            next_phases: device_buffer(context, sizes.phases)?,
            unlocked: device_buffer(context, 2 * sizes.phases)?,
            records: device_buffer(context, 4 * sizes.records)?,
            sizes,
        });
        Ok(())
    }

    pub fn launch(&mut self, launch: &Launch, wait: Wait) -> Result<Duration, DeviceError> {
        let buffers = self.buffers.take().ok_or(DeviceError::Stalled)?;
        let (sizes, held) = (launch.sizes, buffers.sizes);
        assert!(sizes.jobs <= held.jobs && sizes.result_words <= held.result_words);
        assert!(sizes.records <= held.records && sizes.phases <= held.phases);
        // A panic must leak them rather than free memory that the driver may be using.
        let mut buffers = ManuallyDrop::new(buffers);
        let lock = LaunchLock::take(&self.program.device);
        let outcome = self.run(&mut buffers, launch, wait);
        let queues = [&self.queue, &self.phases_queue];
        let idle = outcome.is_ok() || queues.iter().all(|queue| queue.finish().is_ok());
        drop(lock);
        if idle {
            self.buffers = Some(ManuallyDrop::into_inner(buffers));
        }
        outcome
    }
}

fn copy(from: &[u32], to: &mut [u32], words: usize) {
    to[..words].copy_from_slice(&from[..words]);
}

/// If it never ends, the host ends this process.
fn wait_for(event: &Event, wait: Wait) -> Result<(), DeviceError> {
    if wait == Wait::Blocking {
        return event.wait().during("clWaitForEvents");
    }
    let start = Instant::now();
    loop {
        match event.command_execution_status().during("clGetEventInfo")?.0 {
            CL_COMPLETE => return Ok(()),
            code if code < 0 => return Err(code).during("a queued command"),
            _ => std::thread::sleep((start.elapsed() / 4).clamp(SHORTEST_SLEEP, LONGEST_SLEEP)),
        }
    }
}
