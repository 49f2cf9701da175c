//! The ring of frames and answers between the audio thread and those that serve it.
//!
//! Frames are numbered from 1. Both sides only ever *try* a slot's locks, so nobody sleeps on one
//! and releasing it never calls the system. A thread that finds a slot busy goes on without it.

use super::demand::Demand;
use super::handover::PhaseHandover;
use super::tally::FrameCounters;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard, RwLock, RwLockReadGuard};
use sinebank_bank::{Frame, FrameLayout, resident};
use sinebank_kernel::Kernel;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

const BUSY_SLOT_PAUSE: Duration = Duration::from_micros(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Server {
    Device,
    Pool,
}

/// For a server: tries a busy slot again. It sleeps and does not yield, since it may outrank the
/// thread that holds the lock.
pub fn persist(attempt: impl Fn() -> bool, is_wanted: impl Fn() -> bool) {
    while !attempt() && is_wanted() {
        std::thread::sleep(BUSY_SLOT_PAUSE);
    }
}

/// Writes the parts one after another.
pub fn join_into<'a, T: Copy + 'a>(mut room: &mut [T], parts: impl IntoIterator<Item = &'a [T]>) {
    for part in parts {
        let (place, rest) = room.split_at_mut(part.len());
        place.copy_from_slice(part);
        room = rest;
    }
}

pub struct Posted {
    pub frame: Frame,
    pub server: Server,
    number: u64,
}

struct ExchangeSlot {
    posted: RwLock<Posted>,
    answer: Mutex<(u64, Vec<f32>)>,
}

#[derive(Default)]
pub struct Exchange {
    pub layout: FrameLayout,
    slots: Box<[ExchangeSlot]>,
    /// The newest frame that was offered.
    newest: AtomicU64,
    /// Frames up to this one are no longer wanted.
    passed: AtomicU64,
    /// The two parts of the `Demand`.
    pub likely: AtomicBool,
    pub heavy: AtomicBool,
    /// Whether the choice of device now calls for another delay.
    pub outdated: AtomicBool,
    pub counters: FrameCounters,
    pub phases: PhaseHandover,
    /// The user's kernel that frames have, or will have once the device has built it.
    pub upcoming_kernel: Mutex<Option<Arc<Kernel>>>,
    /// The id of the last of those that the device has built.
    pub built_kernel: AtomicU64,
}

impl Exchange {
    pub fn new(layout: FrameLayout, slots: usize) -> Self {
        let slot = |_| ExchangeSlot {
            posted: RwLock::new(Posted {
                frame: Frame::new(&layout),
                server: Server::Device,
                number: 0,
            }),
            answer: Mutex::new((0, resident(layout.max_samples()))),
        };
        Self {
            slots: (0..slots).map(slot).collect(),
            phases: PhaseHandover::new(if slots == 0 { 0 } else { layout.max_phases() }),
            layout,
            ..Self::default()
        }
    }

    pub fn publish(&self, demand: Demand) {
        self.likely.store(demand.likely, Relaxed);
        self.heavy.store(demand.heavy, Relaxed);
    }

    fn slot(&self, number: u64) -> &ExchangeSlot {
        &self.slots[(number % self.slots.len() as u64) as usize]
    }

    /// Swaps `frame` for a stale one. False if a server is still reading that.
    pub fn post(&self, number: u64, server: Server, frame: &mut Frame) -> bool {
        let Some(mut posted) = self.slot(number).posted.try_write() else {
            return false;
        };
        std::mem::swap(&mut posted.frame, frame);
        (posted.number, posted.server) = (number, server);
        drop(posted);
        self.newest.store(number, Release);
        true
    }

    /// `None` once it has been replaced. A busy slot never fails the thread that posts, since no
    /// other thread writes.
    pub fn offered(&self, number: u64) -> Option<RwLockReadGuard<'_, Posted>> {
        (self.slot(number).posted.try_read()).filter(|posted| posted.number == number)
    }

    /// The frames after `last` that may have been offered and still be here.
    pub fn waiting_after(&self, last: u64) -> std::ops::RangeInclusive<u64> {
        let newest = self.newest.load(Acquire);
        last.max(newest.saturating_sub(self.slots.len() as u64)) + 1..=newest
    }

    pub fn is_passed(&self, number: u64) -> bool {
        number <= self.passed.load(Acquire)
    }

    pub fn pass(&self, number: u64) {
        self.passed.store(number, Release);
    }

    /// False if the slot was busy.
    pub fn answer<'a>(&self, number: u64, blocks: impl IntoIterator<Item = &'a [f32]>) -> bool {
        let Some(mut answer) = self.slot(number).answer.try_lock() else {
            return false;
        };
        // A worker that was stuck can return an outdated answer.
        if number > answer.0 {
            join_into(&mut answer.1, blocks);
            answer.0 = number;
        }
        true
    }

    /// The frame's blocks, if they have come. The caller may swap them for a vector as long.
    pub fn answer_to(&self, number: u64) -> Option<MappedMutexGuard<'_, Vec<f32>>> {
        let answer = self.slot(number).answer.try_lock()?;
        MutexGuard::try_map(answer, |(answered, samples)| {
            (*answered == number).then_some(samples)
        })
        .ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sinebank_bank::Load;

    #[test]
    fn a_slot_that_is_being_read_is_not_overwritten() {
        let load = Load::studio(512, 1);
        let exchange = Exchange::new(load.layout(), 2);
        assert!(exchange.post(1, Server::Pool, &mut load.frame(1)));
        let reading = exchange.offered(1).unwrap();
        assert!(!exchange.post(3, Server::Pool, &mut load.frame(3)));
        drop(reading);
        assert!(exchange.post(3, Server::Pool, &mut load.frame(3)));
        assert!(exchange.offered(1).is_none() && exchange.offered(3).is_some());
    }
}
