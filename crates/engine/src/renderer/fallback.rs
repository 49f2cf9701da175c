//! Rendering on the audio thread, of as much as there is time for.

use super::exchange::FrameCounters;
use super::shedding::Shedder;
use super::timing::RenderTiming;
use sinebank_bank::{CopyPass, CpuEngine, Frame, FrameLayout, Interrupt, Thinner};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

pub struct Fallback {
    engine: CpuEngine,
    shedder: Shedder,
    thinner: Thinner,
    frames_per_second: usize,
    /// How much longer the status says that oscillators are being shed, and that a swarm is too heavy.
    shedding_frames: usize,
    overloaded_frames: usize,
}

impl Fallback {
    pub fn new(layout: &FrameLayout, timing: RenderTiming) -> Self {
        Self {
            engine: CpuEngine::new(layout),
            shedder: Shedder::new(timing),
            thinner: Thinner::new(layout),
            frames_per_second: (timing.sample_rate_hz as usize).div_ceil(timing.hop_samples),
            shedding_frames: 0,
            overloaded_frames: 0,
        }
    }

    pub fn reset(&mut self) {
        self.shedder.reset();
    }

    /// Once a hop, whoever renders it.
    pub fn tick(&mut self, may_shed: bool, counters: &FrameCounters) {
        self.shedder.tick(may_shed, Instant::now());
        for (frames, flag) in [
            (&mut self.shedding_frames, &counters.shedding),
            (&mut self.overloaded_frames, &counters.is_swarm_too_heavy),
        ] {
            flag.store(*frames > 0, Relaxed);
            *frames = frames.saturating_sub(1);
        }
    }

    /// False if it was interrupted.
    pub fn render(
        &mut self,
        whole: &Frame,
        may_shed: bool,
        mut pass: CopyPass,
        samples: &mut [f32],
        interrupt: Interrupt,
        counters: &FrameCounters,
    ) -> bool {
        let start = Instant::now();
        let portion = self.shedder.portion(whole, may_shed);
        let frame = self.thinner.keep_loudest(whole, portion.bins);
        pass.kept_copies = portion.copies;
        if !(self.engine).render_copies(frame, pass, samples, interrupt) {
            return false;
        }
        (self.shedder).record(whole, portion, start.elapsed().as_secs_f32());
        counters.cpu.fetch_add(1, Relaxed);
        if portion.oscillators < whole.oscillator_count() {
            counters.shed.fetch_add(1, Relaxed);
            self.shedding_frames = self.frames_per_second;
        } else if whole.expansion.uniforms.copies > 1 && self.shedder.would_be_late(whole) {
            self.overloaded_frames = self.frames_per_second;
        }
        true
    }
}
