//! One stream's frames on one device: batched, launched and checked.

use super::backend::{Backend, LaunchTimes, Wait};
use super::batch::Batch;
use super::check::{Checker, Expectation, is_intact};
use super::error::DeviceError;
use super::packing::upload_sums;
use super::partition::{Capacity, Partition};
use crate::resident::LEAST_BINS_PER_REGION;
use crate::{CopyPass, CpuEngine, Frame, FrameLayout, Load, MAX_BUSES, MAX_COPIES, error_db};
use sinebank_kernel::Kernel;
use std::sync::Arc;
use std::time::Duration;

/// Enough for most playback without a swarm, since growing makes a few frames late.
const FIRST_CAPACITY: Capacity = Capacity {
    upload_words: 1 << 16,
    blocks: 4,
    records: 1 << 10,
    phases: 1 << 10,
};
/// A batch this large already fills a device, so it takes no further frame.
const FULL_BATCH_RECORDS: usize = 5 << 20;
/// One frame in this many is also rendered on the CPU, and compared sample by sample.
const AUDIT_FRAMES: u32 = 509;
const VOICES_TOLERANCE_DB: f64 = -90.0;
const COPIES_TOLERANCE_DB: f64 = -80.0;
const TEST_BINS: usize = 331;
const TEST_COPIES: usize = 5;
const BUILD_POLL: Duration = Duration::from_millis(2);

/// One frame's checked results.
pub struct Rendered<'a> {
    /// Its place among the frames that were added.
    pub index: usize,
    /// Its blocks, one after another.
    pub samples: &'a [f32],
    /// The phases that it leaves, if it is the last expansion of its launch.
    pub phases: Option<&'a [u32]>,
}

/// Why a frame was not added. It can be, after `launch` and `make_ready`.
pub enum Deferral {
    /// The batch is large enough, or the frame brings a seed, which only a launch's first may.
    NextLaunch,
    /// The buffers must grow to hold this.
    Grow(Capacity),
    /// The device must build this.
    Build(Arc<Kernel>),
    /// Even alone it exceeds the device's largest buffer, which `make_ready` reports as an error.
    TooLarge,
}

/// A frame in the batch.
struct AddedFrame {
    first_tag: u32,
    blocks: usize,
    /// `None` for a frame with copies.
    expectation: Option<Expectation>,
}

/// Renders frames of one layout on a back end. After an error it is of no more use.
///
/// Copies' phases stay on the device, so their frames must be added in order, or after a `seed`.
pub struct DeviceEngine {
    backend: Box<dyn Backend>,
    partition: Partition,
    batch: Batch,
    added: Vec<AddedFrame>,
    checker: Checker,
    cpu: CpuEngine,
    /// A copy of the back end's, which cannot change once it has been checked.
    samples: Vec<f32>,
    next_tag: u32,
    capacity: Capacity,
    /// How many phases the back end has on the host, and whether the device lacks them.
    phase_count: usize,
    is_seeded: bool,
}

impl DeviceEngine {
    /// Tests the device against the CPU, which can take seconds.
    pub fn new(backend: Box<dyn Backend>, layout: &FrameLayout) -> Result<Self, DeviceError> {
        let partition = Partition::new(layout, backend.limits());
        let test_layout = FrameLayout {
            max_regions: TEST_BINS,
            max_copies: TEST_COPIES,
            ..layout.clone()
        };
        let mut engine = Self {
            backend,
            partition,
            batch: Batch::new(partition),
            added: Vec::new(),
            checker: Checker::new(layout),
            cpu: CpuEngine::new(&test_layout),
            samples: Vec::new(),
            next_tag: 1,
            capacity: Capacity::default(),
            phase_count: 0,
            is_seeded: false,
        };
        let started = engine
            .grow(first_capacity(layout))
            .and_then(|()| engine.self_test(layout));
        started.inspect_err(|_| engine.backend.invalidate())?;
        Ok(engine)
    }

    fn self_test(&mut self, layout: &FrameLayout) -> Result<(), DeviceError> {
        let load = Load {
            channels: layout.channels,
            span_samples: layout.span_samples,
            layers: layout.window_compensation.len(),
            bins: TEST_BINS,
            voices: 3,
        };
        let mut copied = load.swarm_frame(2, TEST_COPIES, false);
        copied.expansion.buses.truncate(2);
        copied.expansion.buses[1].copies.end = TEST_COPIES;
        let frames = [&load.frame(1), &copied];
        let expected = frames.map(|frame| self.render_on_cpu(frame));
        let mut matches = [false; 2];
        self.render(&frames, Wait::Sleeping, |frame| {
            let limit_db = [VOICES_TOLERANCE_DB, COPIES_TOLERANCE_DB][frame.index];
            matches[frame.index] = error_db(frame.samples, &expected[frame.index]) < limit_db;
        })?;
        (matches == [true; 2])
            .then_some(())
            .ok_or(DeviceError::WrongResults)
    }

    /// Its copies must have no past.
    fn render_on_cpu(&mut self, frame: &Frame) -> Vec<f32> {
        let mut samples = vec![0.0; frame.block_count() * self.partition.block_samples];
        let mut phases = vec![0; frame.expansion.phase_count()];
        let pass = CopyPass::whole(&[], &mut phases);
        (self.cpu).render_copies(frame, pass, &mut samples, &mut || false);
        samples
    }

    /// Renders any number of frames, in as few launches as fit. The times are their sums.
    pub fn render(
        &mut self,
        frames: &[&Frame],
        wait: Wait,
        mut deliver: impl FnMut(Rendered),
    ) -> Result<LaunchTimes, DeviceError> {
        let (mut done, mut total) = (0, LaunchTimes::default());
        while done < frames.len() {
            let deferral = (frames[done..].iter()).find_map(|frame| self.add(frame, None).err());
            let added = self.added.len();
            let times = self.launch(wait, |mut rendered| {
                rendered.index += done;
                deliver(rendered);
            })?;
            deferral.map_or(Ok(()), |deferral| self.make_ready(deferral))?;
            total.device += times.device;
            total.round_trip += times.round_trip;
            total.driver_cpu += times.driver_cpu;
            done += added;
        }
        Ok(total)
    }

    /// Whether frames can use a kernel without a wait. If not, this has it built in the background.
    pub fn prepare_kernel(&mut self, kernel: &Arc<Kernel>) -> Result<bool, DeviceError> {
        self.backend.prepare_kernel(kernel)
    }

    /// Copies a frame into the next launch, without a long wait. A `seed` holds the phases of the
    /// frame before it, if this engine did not render that.
    pub fn add(&mut self, frame: &Frame, seed: Option<&[u32]>) -> Result<(), Deferral> {
        let (needed, is_first) = (self.batch.capacity_with(frame), self.added.is_empty());
        if !is_first && (seed.is_some() || needed.records > FULL_BATCH_RECORDS) {
            return Err(Deferral::NextLaunch);
        }
        if is_first && !self.partition.largest().holds(needed) {
            return Err(Deferral::TooLarge);
        }
        if !self.capacity.holds(needed) {
            return Err(Deferral::Grow(needed));
        }
        let mut kernels = frame.expansion.kernels.iter().flatten();
        if let Some(unbuilt) = kernels.find(|kernel| self.prepare_kernel(kernel) != Ok(true)) {
            return Err(Deferral::Build(unbuilt.clone()));
        }
        if let Some(seed) = seed {
            self.seed(&seed[..frame.expansion.past_phase_count()]);
        }
        let (first_tag, blocks) = (self.next_tag, frame.block_count());
        self.next_tag = first_tag.wrapping_add(blocks as u32);
        let expectation = (!frame.expansion.is_active()).then(|| {
            let mut expectation = self.checker.expect(frame, first_tag);
            if first_tag.is_multiple_of(AUDIT_FRAMES) {
                expectation.audit = Some(self.render_on_cpu(frame));
            }
            expectation
        });
        self.batch.push(frame, first_tag, self.backend.upload());
        self.added.push(AddedFrame {
            first_tag,
            blocks,
            expectation,
        });
        Ok(())
    }

    /// Does the slow work that a deferred frame needs. Call it after `launch`, since growing the
    /// buffers empties them.
    pub fn make_ready(&mut self, deferral: Deferral) -> Result<(), DeviceError> {
        let ready = match deferral {
            Deferral::NextLaunch => Ok(()),
            Deferral::Grow(capacity) => self.grow(capacity),
            Deferral::Build(kernel) => self.build(&kernel),
            Deferral::TooLarge => Err(DeviceError::FrameTooLarge),
        };
        ready.inspect_err(|_| self.backend.invalidate())
    }

    fn seed(&mut self, phases: &[u32]) {
        self.backend.phases()[..phases.len()].copy_from_slice(phases);
        (self.phase_count, self.is_seeded) = (phases.len(), true);
    }

    /// Renders the frames that were added. If all are good it delivers them, the last first: so
    /// whoever sees an expansion's blocks can count on the phases, or on the next frame's blocks.
    pub fn launch(
        &mut self,
        wait: Wait,
        deliver: impl FnMut(Rendered),
    ) -> Result<LaunchTimes, DeviceError> {
        if self.added.is_empty() {
            return Ok(LaunchTimes::default());
        }
        (self.launch_batch(wait, deliver)).inspect_err(|_| self.backend.invalidate())
    }

    fn launch_batch(
        &mut self,
        wait: Wait,
        mut deliver: impl FnMut(Rendered),
    ) -> Result<LaunchTimes, DeviceError> {
        let (partition, upload) = (self.partition, self.backend.upload());
        let mut launch = self.batch.close(upload);
        let group_items = partition.limits.group_items;
        let groups = launch.sizes.result_words / partition.block_words() * partition.block_groups();
        let sums = upload_sums(&upload[..launch.sizes.upload_words], group_items, groups);
        if !launch.expansions.is_empty() {
            launch.seed_phases =
                usize::from(std::mem::take(&mut self.is_seeded)) * self.phase_count;
            self.phase_count = launch.sizes.phases;
        }
        let times = self.backend.launch(&launch, wait)?;

        let results =
            self.backend.results()[..launch.sizes.result_words].chunks(partition.block_words());
        let mut results = results.zip(sums.chunks(partition.block_groups()));
        self.samples.clear();
        for frame in &self.added {
            for (bus, (block, sums)) in (0..frame.blocks as u32).zip(&mut results) {
                let (words, checksums) = block.split_at(partition.block_groups() * group_items);
                let start = self.samples.len();
                (self.samples)
                    .extend_from_slice(bytemuck::cast_slice(&words[..partition.block_samples]));
                let (samples, tag) = (&self.samples[start..], frame.first_tag.wrapping_add(bus));
                if !is_intact(samples, checksums, tag, sums, group_items)
                    || frame.expectation.iter().any(|it| !it.is_met(samples))
                {
                    return Err(DeviceError::WrongResults);
                }
            }
        }
        let mut phases = Some(&self.backend.phases()[..launch.sizes.phases]);
        let mut earlier = &self.samples[..];
        for (index, frame) in self.added.drain(..).enumerate().rev() {
            let samples;
            (earlier, samples) =
                earlier.split_at(earlier.len() - frame.blocks * partition.block_samples);
            let phases = phases.take_if(|_| frame.expectation.is_none());
            deliver(Rendered {
                index,
                samples,
                phases,
            });
        }
        Ok(times)
    }

    /// Grows the buffers past the wanted capacity, as far as the device allows.
    fn grow(&mut self, wanted: Capacity) -> Result<(), DeviceError> {
        // With room to spare in all of them, since a swarm's size changes with the music.
        let roomy = |held: usize, wanted: usize| held.max((wanted * 3 / 2).next_power_of_two());
        let capacity =
            (self.capacity.combine(wanted, roomy)).combine(self.partition.largest(), usize::min);
        if capacity != self.capacity {
            let phases = self.backend.phases()[..self.phase_count].to_vec();
            self.backend.allocate(self.partition.sizes(capacity))?;
            self.capacity = capacity;
            self.seed(&phases);
        }
        Ok(())
    }

    fn build(&mut self, kernel: &Arc<Kernel>) -> Result<(), DeviceError> {
        while !self.prepare_kernel(kernel)? {
            std::thread::sleep(BUILD_POLL);
        }
        Ok(())
    }
}

/// The CPU cannot stand in for a large swarm while the buffers grow, so that has its room at once.
fn first_capacity(layout: &FrameLayout) -> Capacity {
    if layout.max_copies < MAX_COPIES {
        return FIRST_CAPACITY;
    }
    let phases = layout.max_copies * layout.max_regions / LEAST_BINS_PER_REGION;
    Capacity {
        upload_words: FIRST_CAPACITY.upload_words * FIRST_CAPACITY.blocks,
        blocks: FIRST_CAPACITY.blocks * MAX_BUSES,
        records: phases,
        phases,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FakeBackend;

    const LOAD: Load = Load {
        channels: 2,
        span_samples: 70,
        layers: 3,
        bins: 401,
        voices: 3,
    };

    /// The fake works for the self-test, and then has `tamper` change its results.
    fn engine(tamper: fn(&mut [u32])) -> DeviceEngine {
        let mut launches = 0;
        let backend = FakeBackend::new(&LOAD.layout(), move |results| {
            launches += 1;
            if launches > 1 {
                tamper(results);
            }
            Ok(())
        });
        DeviceEngine::new(Box::new(backend), &LOAD.layout()).unwrap()
    }

    #[test]
    fn packed_frames_come_back_whole_while_the_buffers_grow() {
        let mut engine = engine(|_| ());
        let frames: Vec<_> = (0..40).map(|seed| LOAD.frame(seed)).collect();
        let mut blocks = vec![Vec::new(); frames.len()];
        let deliver = |frame: Rendered| blocks[frame.index] = frame.samples.to_vec();
        (engine.render(&Vec::from_iter(&frames), Wait::Blocking, deliver)).unwrap();
        assert!(engine.capacity.blocks > 2 * FIRST_CAPACITY.blocks);
        for (frame, block) in frames.iter().zip(blocks) {
            assert!(error_db(&block, &engine.render_on_cpu(frame)) < -90.0);
        }
    }

    #[test]
    fn a_swarms_phases_survive_growth_and_can_be_seeded() {
        let frames = [1, 2, 3, 4].map(|seed| LOAD.swarm_frame(seed, 9, seed > 1));
        let (mut cpu, mut phases) = (CpuEngine::new(&LOAD.swarm_layout(9)), vec![Vec::new()]);
        let expected = frames.each_ref().map(|frame| {
            let (mut samples, mut next) =
                (vec![0.0; 9 * 140], vec![0; frame.expansion.phase_count()]);
            let pass = CopyPass::whole(&phases[phases.len() - 1], &mut next);
            cpu.render_copies(frame, pass, &mut samples, &mut || false);
            phases.push(next);
            samples
        });
        let (mut engine, mut delivered) = (engine(|_| ()), 0);
        let mut check = |first: usize, frame: Rendered| {
            let index = first + frame.index;
            assert!(error_db(frame.samples, &expected[index]) < -90.0, "{index}");
            assert!(frame.phases.is_none_or(|left| left == phases[index + 1]));
            delivered += 1;
        };
        (engine.render(&frames.each_ref(), Wait::Blocking, |frame| check(0, frame))).unwrap();
        assert!(engine.add(&frames[2], Some(&phases[2])).is_ok());
        (engine.launch(Wait::Blocking, |frame| check(2, frame))).unwrap();
        assert_eq!(delivered, 5);
    }

    #[test]
    fn copies_that_play_only_the_peaks_are_packed_too() {
        let frame = LOAD.reduced_swarm_frame(1, 120);
        assert_eq!(frame.expansion.peaks.copies, 24);
        let (layout, phases) = (
            LOAD.swarm_layout(120),
            vec![0; frame.expansion.phase_count()],
        );
        let (mut expected, mut next) = (vec![0.0; layout.max_samples()], phases.clone());
        let pass = CopyPass::whole(&phases, &mut next);
        CpuEngine::new(&layout).render_copies(&frame, pass, &mut expected, &mut || false);
        let (mut engine, mut error) = (engine(|_| ()), 0.0);
        while let Err(deferral) = engine.add(&frame, Some(&phases)) {
            engine.make_ready(deferral).unwrap();
        }
        let check = |frame: Rendered| {
            assert_eq!(frame.phases, Some(&next[..]));
            error = error_db(frame.samples, &expected);
        };
        engine.launch(Wait::Blocking, check).unwrap();
        assert!(error < -90.0);
    }

    #[test]
    fn damaged_results_are_never_delivered() {
        let tampers: [fn(&mut [u32]); 3] = [
            |results| results[17] ^= 1,
            |results| results.swap(3, 4),
            |results| results.fill(0),
        ];
        for tamper in tampers {
            let outcome = engine(tamper).render(&[&LOAD.frame(2)], Wait::Blocking, |_| panic!());
            assert_eq!(outcome.err(), Some(DeviceError::WrongResults));
        }
    }

    #[test]
    fn a_frame_larger_than_any_buffer_is_an_error() {
        let frame = Load {
            bins: 200_000,
            ..LOAD
        }
        .frame(1);
        let outcome = engine(|_| ()).render(&[&frame], Wait::Blocking, |_| panic!());
        assert_eq!(outcome.err(), Some(DeviceError::FrameTooLarge));
    }
}
