//! What became of each frame, as counts and flags for the status.

use super::exchange::Server;
use super::fallback::Rendered;
use super::status::FrameCounts;
use sinebank_bank::Frame;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

/// A swarm is too heavy after this many slow frames in a row, since one may have been preempted.
const SLOW_FRAMES: usize = 3;

/// Written by the audio thread.
#[derive(Default)]
pub struct FrameCounters {
    device: AtomicU64,
    cpu: AtomicU64,
    pool: AtomicU64,
    late: AtomicU64,
    shed: AtomicU64,
    /// These three are about the last second.
    pub shedding: AtomicBool,
    pub is_swarm_too_heavy: AtomicBool,
    /// Of the pool, if it has rendered; else 0.
    pub pool_threads: AtomicUsize,
    /// Whether the device is given no frames for now, because it was late.
    pub is_device_paused: AtomicBool,
    pub oscillators: AtomicUsize,
}

impl FrameCounters {
    pub fn counts(&self) -> FrameCounts {
        FrameCounts {
            device: self.device.load(Relaxed),
            late: self.late.load(Relaxed),
            shed: self.shed.load(Relaxed),
            pool: self.pool.load(Relaxed),
            cpu: self.cpu.load(Relaxed),
        }
    }

    pub fn clear(&self) {
        for count in [&self.device, &self.cpu, &self.pool, &self.late, &self.shed] {
            count.store(0, Relaxed);
        }
    }
}

pub struct Tally {
    frames_per_second: usize,
    pool_threads: usize,
    /// The most processor time for a frame that all the cores together can keep up.
    most_frame_seconds: f32,
    slow_frames: usize,
    /// How much longer the status says each thing.
    shedding_frames: usize,
    too_heavy_frames: usize,
    pool_frames: usize,
}

impl Tally {
    pub fn new(frames_per_second: usize, pool_threads: usize, most_frame_seconds: f32) -> Self {
        Self {
            frames_per_second,
            pool_threads,
            most_frame_seconds,
            slow_frames: 0,
            shedding_frames: 0,
            too_heavy_frames: 0,
            pool_frames: 0,
        }
    }

    pub fn count_device(&mut self, counters: &FrameCounters) {
        counters.device.fetch_add(1, Relaxed);
    }

    pub fn count_pool(&mut self, frame: &Frame, seconds: f32, counters: &FrameCounters) {
        self.count_cpu(frame, Rendered::Whole { seconds }, None, counters);
        counters.pool.fetch_add(1, Relaxed);
        self.pool_frames = self.frames_per_second;
    }

    /// `late` is the server that was given the frame, and did not return it.
    pub fn count_cpu(
        &mut self,
        frame: &Frame,
        rendered: Rendered,
        late: Option<Server>,
        counters: &FrameCounters,
    ) {
        counters.cpu.fetch_add(1, Relaxed);
        (counters.late).fetch_add((late == Some(Server::Device)).into(), Relaxed);
        let Rendered::Whole { seconds } = rendered else {
            counters.shed.fetch_add(1, Relaxed);
            self.shedding_frames = self.frames_per_second;
            return;
        };
        let is_slow = frame.expansion.uniforms.copies > 1 && seconds > self.most_frame_seconds;
        self.slow_frames = if is_slow { self.slow_frames + 1 } else { 0 };
        if self.slow_frames >= SLOW_FRAMES {
            self.too_heavy_frames = self.frames_per_second;
        }
    }

    /// Once a hop.
    pub fn tick(&mut self, counters: &FrameCounters) {
        let holds = |frames: &mut usize| std::mem::replace(frames, frames.saturating_sub(1)) > 0;
        (counters.shedding).store(holds(&mut self.shedding_frames), Relaxed);
        (counters.is_swarm_too_heavy).store(holds(&mut self.too_heavy_frames), Relaxed);
        let threads = self.pool_threads * usize::from(holds(&mut self.pool_frames));
        counters.pool_threads.store(threads, Relaxed);
    }
}
