//! The CPU's other cores: threads that all the streams of a process share, for large swarms.
//!
//! They take frames from each stream's exchange, as a device's worker does. The audio thread only
//! ever unparks one of them, and never takes their lock. That rules out a general pool such as
//! rayon's, which allocates and locks to take a job.

mod job;
mod queue;

use super::exchange::Exchange;
use super::timing::Pacing;
use job::ServedStream;
use queue::FrameQueue;
use sinebank_bank::MAX_BUSES;
use sinebank_opencl::{RaisedPriority, spawn_ordinary};
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle, Thread};
use std::time::Duration;

/// In real time, one core in this many is left to the host, and at least one.
const CORES_FOR_EACH_LEFT: usize = 4;
/// A thread that takes a job wakes up to this many more, so that no one thread wakes them all.
const MOST_WOKEN: usize = 2;
/// Nothing wakes a waiting stream when the pool asks for phases, so it looks this often.
const WAIT_POLL: Duration = Duration::from_millis(5);

/// The standard library's locks, since parking_lot's sleep in a table that a fork could copy locked.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It starts threads as streams need them, and joins them when it is dropped.
#[derive(Default)]
pub struct Pool {
    schedule: Arc<Mutex<Schedule>>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

#[derive(Default)]
struct Schedule {
    /// The first is served first, so that in an overload some streams stay whole.
    queues: Vec<FrameQueue>,
    asleep: Vec<Thread>,
    busy_threads: usize,
    has_ended: bool,
}

impl Pool {
    /// The process's one. A fork has none of its parent's threads, so it gets its own.
    pub fn shared() -> Arc<Self> {
        static SHARED: Mutex<(u32, Weak<Pool>)> = Mutex::new((0, Weak::new()));
        let (mut shared, process) = (lock(&SHARED), std::process::id());
        let own = shared.1.upgrade().filter(|_| shared.0 == process);
        let pool = own.unwrap_or_default();
        *shared = (process, Arc::downgrade(&pool));
        pool
    }

    /// Serves a stream while fewer than `cores` are busy, or all there are. `None` for one core.
    pub fn attach(
        self: &Arc<Self>,
        exchange: &Arc<Exchange>,
        pacing: Pacing,
        cores: Option<usize>,
    ) -> Option<PoolClient> {
        let cores = cores.or_else(count_cores).filter(|&cores| cores > 1)?;
        let wanted = match pacing {
            Pacing::RealTime => cores - (cores / CORES_FOR_EACH_LEFT).max(1),
            Pacing::Offline => cores,
        };
        let mut threads = lock(&self.threads);
        while threads.len() < wanted
            && let schedule = self.schedule.clone()
            && let Ok(thread) = spawn_ordinary("sinebank-pool", move || serve(&schedule))
        {
            threads.push(thread);
        }
        let most_busy = wanted.min(threads.len());
        let client = PoolClient {
            first_thread: threads.first()?.thread().clone(),
            pool: self.clone(),
            stream: Arc::new(ServedStream::new(exchange.clone(), pacing)),
            threads: most_busy.min(MAX_BUSES),
        };
        let queue = FrameQueue::new(client.stream.clone(), client.threads, most_busy);
        lock(&self.schedule).queues.push(queue);
        Some(client)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        lock(&self.schedule).has_ended = true;
        for thread in lock(&self.threads).drain(..) {
            thread.thread().unpark();
            drop(thread.join());
        }
    }
}

/// On a thread of its own, since the caller may be pinned to one.
fn count_cores() -> Option<usize> {
    let counter = spawn_ordinary("sinebank-pool", thread::available_parallelism).ok()?;
    Some(counter.join().ok()?.ok()?.get())
}

fn serve(shared: &Mutex<Schedule>) {
    let (mut past, mut priority, own) = (Vec::new(), None, thread::current());
    let mut schedule = lock(shared);
    while !schedule.has_ended {
        let busy_threads = schedule.busy_threads;
        let Some(mut job) = (schedule.queues.iter_mut()).find_map(|it| it.take(busy_threads))
        else {
            schedule.asleep.push(own.clone());
            drop(schedule);
            thread::park();
            schedule = lock(shared);
            schedule.asleep.retain(|thread| thread.id() != own.id());
            continue;
        };
        schedule.busy_threads += 1;
        let further = (schedule.queues.iter_mut()).map(|it| it.ready_jobs(busy_threads + 1));
        let further: usize = further.sum();
        let woken: [_; MOST_WOKEN] =
            std::array::from_fn(|index| schedule.asleep.pop_if(|_| index < further));
        drop(schedule);

        woken.iter().flatten().for_each(Thread::unpark);
        match job.stream.is_urgent.load(Relaxed) {
            true => _ = priority.get_or_insert_with(RaisedPriority::for_this_thread),
            false => priority = None,
        }
        let is_done = job.run(&mut past);

        schedule = lock(shared);
        schedule.busy_threads -= 1;
        if let Some(queue) = schedule.queues.iter_mut().find(|it| it.serves(&job.stream)) {
            queue.finish(job, is_done);
        }
    }
}

/// A stream's place in the pool. Only `wait` and dropping it are unfit for an audio thread.
pub struct PoolClient {
    /// How many can work on its frames at once.
    pub threads: usize,
    pool: Arc<Pool>,
    stream: Arc<ServedStream>,
    first_thread: Thread,
}

impl PoolClient {
    /// False once one of its jobs has panicked.
    pub fn is_serving(&self) -> bool {
        !self.stream.has_failed.load(Acquire)
    }

    /// If that thread is busy, it looks for frames once its job is done.
    pub fn wake(&self) {
        self.first_thread.unpark();
    }

    /// Urgent jobs have a raised priority. A bounce's must not, or it would freeze the desktop.
    pub fn set_urgent(&self, is_urgent: bool) {
        self.stream.is_urgent.store(is_urgent, Relaxed);
    }

    /// What the last frame took, on all threads together.
    pub fn frame_seconds(&self) -> f32 {
        self.stream.frame_us.load(Relaxed) as f32 * 1e-6
    }

    /// Offline only: waits until `done`. False if the pool fails instead.
    pub fn wait(&self, done: &mut dyn FnMut() -> bool) -> bool {
        *lock(&self.stream.waiter) = Some(thread::current());
        while !done() && self.is_serving() {
            thread::park_timeout(WAIT_POLL);
        }
        *lock(&self.stream.waiter) = None;
        self.is_serving()
    }
}

impl Drop for PoolClient {
    fn drop(&mut self) {
        let mut schedule = lock(&self.pool.schedule);
        let own = (schedule.queues.extract_if(.., |it| it.serves(&self.stream))).next();
        // Freeing its memory takes time, so the lock goes first.
        drop((schedule, own));
    }
}
