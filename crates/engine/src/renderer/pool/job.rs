//! What one of the pool's threads does at a time: render a bus, or deliver a finished frame.

use super::lock;
use crate::renderer::denormals::without_denormals;
use crate::renderer::exchange::{Exchange, persist};
use crate::renderer::timing::Pacing;
use sinebank_bank::{CopyPass, CpuEngine, DeviceError, MAX_BUSES};
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};
use std::thread::Thread;
use std::time::{Duration, Instant};

/// What a stream shares with the threads that work for it.
pub struct ServedStream {
    pub exchange: Arc<Exchange>,
    pub pacing: Pacing,
    pub is_urgent: AtomicBool,
    pub has_failed: AtomicBool,
    pub frame_us: AtomicU64,
    /// Offline, the thread that waits for a frame.
    pub waiter: Mutex<Option<Thread>>,
}

impl ServedStream {
    pub fn new(exchange: Arc<Exchange>, pacing: Pacing) -> Self {
        Self {
            exchange,
            pacing,
            is_urgent: false.into(),
            has_failed: false.into(),
            frame_us: 0.into(),
            waiter: None.into(),
        }
    }
}

#[derive(Default)]
struct BusResult {
    block: Vec<f32>,
    /// The place of the first among the frame's.
    first_phase: usize,
    phases: Vec<u32>,
    time: Duration,
}

/// The queue lets no bus be read before it is finished, so these locks never wait.
#[derive(Default)]
pub struct FrameResults {
    pub number: u64,
    pub bus_count: usize,
    buses: [RwLock<BusResult>; MAX_BUSES],
}

impl FrameResults {
    fn bus(&self, bus: usize) -> RwLockReadGuard<'_, BusResult> {
        (self.buses[bus].read()).unwrap_or_else(PoisonError::into_inner)
    }
}

/// Where a bus finds the phases of the frame before.
#[derive(Clone)]
pub enum Past {
    None,
    /// From the audio thread or a device.
    HandedOver,
    SameBus(Arc<FrameResults>),
    AllBuses(Arc<FrameResults>),
}

#[expect(clippy::large_enum_variant, reason = "nearly every task renders")]
pub enum Task {
    Render {
        bus: usize,
        past: Past,
        engine: CpuEngine,
    },
    Deliver {
        leaves_phases: bool,
    },
}

pub struct Job {
    pub stream: Arc<ServedStream>,
    pub results: Arc<FrameResults>,
    pub task: Task,
}

impl Job {
    /// `scratch` is the thread's own. False if the frame or its past has gone.
    pub fn run(&mut self, scratch: &mut Vec<u32>) -> bool {
        let (stream, results) = (&*self.stream, &*self.results);
        let outcome = DeviceError::catch_panic(|| {
            Ok(match &mut self.task {
                Task::Render { bus, past, engine } => {
                    render(&stream.exchange, results, *bus, past, engine, scratch).is_some()
                }
                Task::Deliver { leaves_phases } => {
                    deliver(stream, results, *leaves_phases);
                    true
                }
            })
        });
        outcome.unwrap_or_else(|_| {
            stream.has_failed.store(true, Release);
            false
        })
    }
}

fn render(
    exchange: &Exchange,
    results: &FrameResults,
    bus: usize,
    past: &Past,
    engine: &mut CpuEngine,
    scratch: &mut Vec<u32>,
) -> Option<()> {
    let (start, number) = (Instant::now(), results.number);
    let posted = exchange.offered(number)?;
    let (frame, expansion) = (&posted.frame, &posted.frame.expansion);
    let mut gather = |before: &FrameResults, buses: std::ops::Range<usize>| {
        scratch.resize(scratch.len().max(expansion.past_phase_count()), 0);
        for bus in buses.map(|bus| before.bus(bus)) {
            scratch[bus.first_phase..][..bus.phases.len()].copy_from_slice(&bus.phases);
        }
    };
    let mut handed_over = None;
    match past {
        Past::None => {}
        Past::HandedOver => handed_over = Some(exchange.phases.left_by(number - 1)?),
        Past::SameBus(before) => gather(before, bus..bus + 1),
        Past::AllBuses(before) => gather(before, 0..before.bus_count),
    }
    let past = &handed_over.as_deref().unwrap_or(scratch)[..expansion.past_phase_count()];

    let result = &mut *results.buses[bus].write().ok()?;
    let phases = expansion.bus_phases(bus);
    result.first_phase = phases.start;
    result.phases.resize(phases.len(), 0);
    result.block.resize(exchange.layout.block_samples(), 0.0);
    let (pass, block) = (CopyPass::whole(past, &mut result.phases), &mut result.block);
    let is_passed = &mut || exchange.is_passed(number);
    let is_whole = without_denormals(|| engine.render_bus(frame, bus, pass, block, is_passed));
    result.time = start.elapsed();
    is_whole.then_some(())
}

/// The phases go first, since the audio thread may need them as soon as it has the blocks.
fn deliver(stream: &ServedStream, results: &FrameResults, leaves_phases: bool) {
    let (exchange, number) = (&stream.exchange, results.number);
    let buses = Vec::from_iter((0..results.bus_count).map(|bus| results.bus(bus)));
    let is_wanted = || !exchange.is_passed(number);
    let time: Duration = buses.iter().map(|bus| bus.time).sum();
    stream.frame_us.store(time.as_micros() as u64, Relaxed);
    if leaves_phases {
        let phases = || buses.iter().map(|bus| &bus.phases[..]);
        persist(|| exchange.phases.leave(number, phases()), is_wanted);
    }
    let blocks = || buses.iter().map(|bus| &bus.block[..]);
    persist(|| exchange.answer(number, blocks()), is_wanted);
    lock(&stream.waiter).iter().for_each(Thread::unpark);
}
