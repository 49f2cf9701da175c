//! Which of one stream's buses can be rendered now.
//!
//! A bus needs the phases that the frame before left. While the swarm keeps its shape, those are
//! only the same bus's, so no thread waits for the end of a frame.

use super::job::{FrameResults, Job, Past, ServedStream, Task};
use crate::renderer::exchange::Server;
use crate::renderer::timing::Pacing;
use sinebank_bank::{CpuEngine, Expansion, MAX_BUSES, NO_PAST};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// So far the other buses can run ahead of one whose thread has been preempted.
const MOST_FRAMES: usize = 8;

/// A bit for each bus.
type BusSet = u32;
const _: () = assert!(MAX_BUSES <= BusSet::BITS as usize);

struct QueuedFrame {
    results: Arc<FrameResults>,
    past: Past,
    unbegun: BusSet,
    unfinished: BusSet,
}

pub struct FrameQueue {
    stream: Arc<ServedStream>,
    /// It gives out no job while this many of the pool's threads are busy.
    most_busy: usize,
    idle_engines: Vec<CpuEngine>,
    frames: VecDeque<QueuedFrame>,
    /// The last frame that was queued or skipped.
    last: u64,
    /// The last that was queued, and the copies on each of its buses.
    newest: Option<Arc<FrameResults>>,
    newest_buses: Vec<Range<usize>>,
    /// Those that nothing else holds are used again.
    all_results: Vec<Arc<FrameResults>>,
    /// Frames are delivered one at a time, in order.
    is_delivering: bool,
}

impl FrameQueue {
    pub fn new(stream: Arc<ServedStream>, engines: usize, most_busy: usize) -> Self {
        let engine = |_| CpuEngine::new(&stream.exchange.layout);
        Self {
            idle_engines: (0..engines).map(engine).collect(),
            stream,
            most_busy,
            frames: VecDeque::new(),
            last: 0,
            newest: None,
            newest_buses: Vec::new(),
            all_results: Vec::new(),
            is_delivering: false,
        }
    }

    pub fn serves(&self, stream: &Arc<ServedStream>) -> bool {
        Arc::ptr_eq(&self.stream, stream)
    }

    /// How many jobs it has for further threads.
    pub fn ready_jobs(&mut self, busy_threads: usize) -> usize {
        if self.stream.has_failed.load(Relaxed) {
            return 0;
        }
        self.follow_exchange();
        let buses: u32 = self.ready_buses().map(BusSet::count_ones).sum();
        let jobs = (buses as usize).min(self.idle_engines.len()) + usize::from(self.can_deliver());
        jobs.min(self.most_busy.saturating_sub(busy_threads))
    }

    pub fn take(&mut self, busy_threads: usize) -> Option<Job> {
        if self.ready_jobs(busy_threads) == 0 {
            return None;
        }
        let (results, task) = if self.can_deliver() {
            let results = self.frames.pop_front()?.results;
            self.is_delivering = true;
            // Offline, no one else renders a frame that the pool has.
            let leaves_phases = self.stream.pacing == Pacing::RealTime
                || (self.frames.front()).is_none_or(|it| it.results.number != results.number + 1);
            (results, Task::Deliver { leaves_phases })
        } else {
            let (index, ready) = self.ready_buses().enumerate().find(|it| it.1 != 0)?;
            let (frame, bus) = (&mut self.frames[index], ready.trailing_zeros() as usize);
            frame.unbegun &= !(1 << bus);
            let (past, engine) = (frame.past.clone(), self.idle_engines.pop()?);
            (frame.results.clone(), Task::Render { bus, past, engine })
        };
        Some(Job {
            stream: self.stream.clone(),
            results,
            task,
        })
    }

    pub fn finish(&mut self, job: Job, is_done: bool) {
        let Task::Render { bus, engine, .. } = job.task else {
            self.is_delivering = false;
            return;
        };
        self.idle_engines.push(engine);
        let is_own = |frame: &&mut QueuedFrame| Arc::ptr_eq(&frame.results, &job.results);
        match self.frames.iter_mut().find(is_own) {
            Some(frame) if is_done => frame.unfinished &= !(1 << bus),
            Some(_) => self.start_again(),
            None => {}
        }
    }

    fn can_deliver(&self) -> bool {
        !self.is_delivering && self.frames.front().is_some_and(|it| it.unfinished == 0)
    }

    /// For each frame in turn.
    fn ready_buses(&self) -> impl Iterator<Item = BusSet> {
        self.frames.iter().scan(0, |unfinished_before, frame| {
            let unfinished_before = std::mem::replace(unfinished_before, frame.unfinished);
            Some(match frame.past {
                Past::SameBus(_) => frame.unbegun & !unfinished_before,
                Past::AllBuses(_) if unfinished_before != 0 => 0,
                _ => frame.unbegun,
            })
        })
    }

    /// Forgets its frames. Those that are still wanted go on from the audio thread's phases.
    fn start_again(&mut self) {
        if let Some(first) = self.frames.front() {
            self.last = first.results.number - 1;
        }
        self.frames.clear();
        self.newest = None;
    }

    fn follow_exchange(&mut self) {
        let is_passed = |it: &QueuedFrame| self.stream.exchange.is_passed(it.results.number);
        if self.frames.front().is_some_and(is_passed) {
            self.start_again();
        }
        for number in self.stream.exchange.waiting_after(self.last) {
            if self.frames.len() == MOST_FRAMES || !self.add(number) {
                break;
            }
            self.last = number;
        }
    }

    /// Queues a frame or skips it. False if it must wait for its past.
    fn add(&mut self, number: u64) -> bool {
        let exchange = &self.stream.exchange;
        let posted = (!exchange.is_passed(number)).then(|| exchange.offered(number));
        let Some(posted) = posted.flatten().filter(|it| it.server == Server::Pool) else {
            return true;
        };
        let expansion = &posted.frame.expansion;
        let past = match self.newest.clone().filter(|it| it.number + 1 == number) {
            _ if expansion.past_phase_count() == 0 => Past::None,
            Some(results) if keeps_buses(expansion, &self.newest_buses) => Past::SameBus(results),
            Some(results) => Past::AllBuses(results),
            None if exchange.phases.left_by(number - 1).is_some() => Past::HandedOver,
            None => {
                exchange.phases.ask_for_past_of(Server::Pool, number);
                return false;
            }
        };
        let unused = (self.all_results.iter_mut()).position(|it| Arc::get_mut(it).is_some());
        let mut results = unused.map_or_else(Arc::default, |it| self.all_results.swap_remove(it));
        let buses = expansion.buses.len();
        if let Some(results) = Arc::get_mut(&mut results) {
            (results.number, results.bus_count) = (number, buses);
        }
        self.all_results.push(results.clone());
        self.newest = Some(results.clone());
        self.newest_buses.clear();
        (self.newest_buses).extend(expansion.buses.iter().map(|bus| bus.copies.clone()));
        let all = BusSet::MAX >> (BusSet::BITS - buses as u32);
        self.frames.push_back(QueuedFrame {
            results,
            past,
            unbegun: all,
            unfinished: all,
        });
        true
    }
}

/// Whether every copy is on the bus that it was on in the frame before.
fn keeps_buses(expansion: &Expansion, past_buses: &[Range<usize>]) -> bool {
    expansion.buses.len() == past_buses.len()
        && expansion.buses.iter().zip(past_buses).all(|(bus, past)| {
            let mut copies = expansion.copies[bus.copies.clone()].iter();
            copies.all(|copy| copy.past == NO_PAST || past.contains(&(copy.past as usize)))
        })
}
