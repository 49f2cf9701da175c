//! Passes the copies' phases between the audio thread, a device and the pool, so that any can take over.
//!
//! The servers leave their phases here. The audio thread leaves its own only when one needs
//! them. Like the frames' slots, the locks are only ever tried.

use super::exchange::{Server, join_into};
use parking_lot::{MappedRwLockReadGuard, RwLock, RwLockReadGuard};
use sinebank_bank::touch;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

/// The room for phases allows for two kernels and a region on every bin. Music fills less than one
/// part in this many.
const UNUSED_FACTOR: usize = 8;

/// The phases that one frame left.
#[derive(Default)]
pub struct FramePhases {
    pub number: u64,
    pub count: usize,
    /// Longer than `count`. Pages that are never written take no memory.
    pub values: Vec<u32>,
}

impl FramePhases {
    pub fn new(max_phases: usize) -> Self {
        let mut values = vec![0; max_phases];
        touch(&mut values[..max_phases / UNUSED_FACTOR]);
        Self {
            number: 0,
            count: 0,
            values,
        }
    }
}

#[derive(Default)]
pub struct PhaseHandover {
    /// Two, so that the last launch's stay until the next one's blocks have been delivered.
    kept: [RwLock<FramePhases>; 2],
    /// For each `Server`, the frame that it cannot begin without the audio thread's phases, or 0.
    blocked_frames: [AtomicU64; 2],
}

impl PhaseHandover {
    pub fn new(max_phases: usize) -> Self {
        Self {
            kept: [(); 2].map(|()| RwLock::new(FramePhases::new(max_phases))),
            blocked_frames: Default::default(),
        }
    }

    /// The phases that this frame left, if they are here.
    pub fn left_by(&self, number: u64) -> Option<MappedRwLockReadGuard<'_, [u32]>> {
        let mut kept = self.kept.iter().filter_map(RwLock::try_read);
        let found = kept.find(|kept| kept.number == number)?;
        Some(RwLockReadGuard::map(found, |kept| &kept.values[..]))
    }

    /// Replaces the older phases. False if they are being read.
    pub fn leave<'a>(&self, number: u64, phases: impl IntoIterator<Item = &'a [u32]>) -> bool {
        let number_of = |kept: &RwLock<FramePhases>| Some(kept.try_read()?.number);
        let [Some(first), Some(second)] = self.kept.each_ref().map(number_of) else {
            return false;
        };
        let place = usize::from(second == number || (first != number && second < first));
        let Some(mut kept) = self.kept[place].try_write() else {
            return false;
        };
        kept.number = number;
        join_into(&mut kept.values, phases);
        true
    }

    /// Leaves the past of this frame, unless it is here. False if it could not.
    pub fn provide_past_of(&self, number: u64, past: &[u32]) -> bool {
        self.left_by(number - 1).is_some() || self.leave(number - 1, [past])
    }

    pub fn ask_for_past_of(&self, server: Server, number: u64) {
        self.blocked_frames[server as usize].store(number, Release);
    }

    /// Provides the past of this frame, if the server has asked for it. True if it did.
    pub fn answer(&self, server: Server, number: u64, past: &[u32]) -> bool {
        let blocked_frame = &self.blocked_frames[server as usize];
        let answers = blocked_frame.load(Acquire) == number && self.provide_past_of(number, past);
        if answers {
            _ = blocked_frame.compare_exchange(number, 0, Release, Acquire);
        }
        answers
    }
}
