//! Passes the copies' phases between the audio thread, a device and the pool, so that any can take over.
//!
//! The servers leave their phases here. The audio thread leaves its own only when one needs
//! them. Like the frames' slots, the locks are only ever tried.

use super::exchange::{Server, join_into};
use parking_lot::{MappedRwLockReadGuard, RwLock, RwLockReadGuard};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

/// The room for phases allows for two kernels and a region on every bin. Music fills less than one
/// part in this many.
const UNUSED_FACTOR: usize = 8;

/// The phases that one frame left.
#[derive(Default)]
pub struct FramePhases {
    pub number: u64,
    /// Longer than a frame needs. Pages that are never written take no memory.
    pub values: Vec<u32>,
    /// How many of them are no longer zeros.
    scattered: usize,
}

impl FramePhases {
    pub fn new(max_phases: usize) -> Self {
        let mut phases = Self {
            values: vec![0; max_phases],
            ..Self::default()
        };
        phases.room_for(max_phases / UNUSED_FACTOR);
        phases
    }

    /// For `CopyPass::next`. A copy that is shed goes on from whatever is here, and from zeros all
    /// would come back in phase, as a burst.
    pub fn room_for(&mut self, count: usize) -> &mut [u32] {
        let mut random = fastrand::Rng::with_seed(self.scattered as u64);
        let fresh = self.scattered..count.max(self.scattered);
        self.scattered = fresh.end;
        self.values[fresh].fill_with(|| random.u32(..));
        &mut self.values[..count]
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

    /// Has `write` replace the older phases, unless this frame's are here. False if they are busy.
    fn keep(&self, number: u64, write: impl FnOnce(&mut FramePhases)) -> bool {
        let number_of = |kept: &RwLock<FramePhases>| Some(kept.try_read()?.number);
        let [Some(first), Some(second)] = self.kept.each_ref().map(number_of) else {
            return false;
        };
        if [first, second].contains(&number) {
            return true;
        }
        // Another thread may have just put newer phases there.
        let older = self.kept[usize::from(second < first)].try_write();
        let older = older.filter(|kept| kept.number == first.min(second));
        older.map(|mut kept| write(&mut kept)).is_some()
    }

    /// False if it must be tried again.
    pub fn leave<'a>(&self, number: u64, phases: impl IntoIterator<Item = &'a [u32]>) -> bool {
        self.keep(number, |kept| {
            kept.number = number;
            join_into(&mut kept.values, phases);
        })
    }

    /// Swaps the audio thread's phases for stale ones, since it has no time to copy them.
    pub fn swap_in(&self, own: &mut FramePhases) {
        self.keep(own.number, |kept| std::mem::swap(kept, own));
    }

    pub fn ask_for_past_of(&self, server: Server, number: u64) {
        self.blocked_frames[server as usize].store(number, Release);
    }

    /// Leaves the past of this frame, if the server has asked for it. True if it did.
    pub fn answer(&self, server: Server, number: u64, past: &[u32]) -> bool {
        let blocked_frame = &self.blocked_frames[server as usize];
        let answers = blocked_frame.load(Acquire) == number && self.leave(number - 1, [past]);
        if answers {
            _ = blocked_frame.compare_exchange(number, 0, Release, Acquire);
        }
        answers
    }
}
