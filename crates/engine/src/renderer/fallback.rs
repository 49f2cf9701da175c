//! Rendering on the audio thread, of as much as there is time for.

use super::denormals::without_denormals;
use super::shedding::Shedder;
use super::timing::RenderTiming;
use sinebank_bank::{CopyPass, CpuEngine, Frame, FrameLayout, Interrupt, Thinner};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The process's streams whose audio thread only stands in for a device or the pool. They can all
/// lose that at once, and a host may play them on one thread.
static STAND_INS: AtomicUsize = AtomicUsize::new(0);
/// The share of a deadline that they have between them. Each one's analysis takes some of it, down
/// to the least.
const STAND_IN_SHARE: f32 = 0.6;
const ANALYSIS_SHARE: f32 = 0.11;
const LEAST_STAND_IN_SHARE: f32 = 0.15;

#[derive(Clone, Copy, PartialEq)]
pub enum Rendered {
    Whole { seconds: f32 },
    Shed,
}

pub struct Fallback {
    engine: CpuEngine,
    shedder: Shedder,
    thinner: Thinner,
    is_stand_in: bool,
}

impl Fallback {
    pub fn new(layout: &FrameLayout, timing: RenderTiming, is_stand_in: bool) -> Self {
        STAND_INS.fetch_add(is_stand_in.into(), Relaxed);
        Self {
            engine: CpuEngine::new(layout),
            shedder: Shedder::new(timing),
            thinner: Thinner::new(layout),
            is_stand_in,
        }
    }

    pub fn reset(&mut self) {
        self.shedder.reset();
    }

    /// Once a hop, whoever renders it.
    pub fn tick(&mut self, may_shed: bool) {
        self.shedder.tick(may_shed, Instant::now());
    }

    /// `None` if it was interrupted. A swarm that runs out of time is begun again with fewer copies.
    pub fn render(
        &mut self,
        whole: &Frame,
        may_shed: bool,
        pass: CopyPass,
        samples: &mut [f32],
        interrupt: Interrupt,
    ) -> Option<Rendered> {
        if self.is_stand_in {
            let streams = STAND_INS.load(Relaxed) as f32;
            let share = (STAND_IN_SHARE - streams * ANALYSIS_SHARE).max(LEAST_STAND_IN_SHARE);
            self.shedder.deadline_share = share / streams;
        }
        let mut portion = self.shedder.portion(whole, may_shed);
        loop {
            let (mut stopwatch, mut is_out_of_time) = (Stopwatch::start(), false);
            let frame = self.thinner.keep_loudest(whole, portion.bins);
            let pass = CopyPass {
                next: pass.next,
                kept_copies: portion.copies,
                ..pass
            };
            let stop = &mut || {
                interrupt() || {
                    is_out_of_time = (portion.limit_seconds).is_some_and(|it| stopwatch.lap() > it);
                    is_out_of_time
                }
            };
            if without_denormals(|| self.engine.render_copies(frame, pass, samples, stop)) {
                let seconds = stopwatch.start.elapsed().as_secs_f32();
                self.shedder.record(whole, portion, seconds);
                return Some(match portion.oscillators < whole.oscillator_count() {
                    true => Rendered::Shed,
                    false => Rendered::Whole { seconds },
                });
            }
            portion = is_out_of_time.then(|| self.shedder.cut(whole, portion))?;
        }
    }
}

impl Drop for Fallback {
    fn drop(&mut self) {
        STAND_INS.fetch_sub(self.is_stand_in.into(), Relaxed);
    }
}

struct Stopwatch {
    start: Instant,
    elapsed: Duration,
    longest_lap: Duration,
}

impl Stopwatch {
    fn start() -> Self {
        Self {
            start: Instant::now(),
            elapsed: Duration::ZERO,
            longest_lap: Duration::ZERO,
        }
    }

    /// The seconds so far without the longest lap, so that being preempted sheds nothing.
    fn lap(&mut self) -> f32 {
        let before = std::mem::replace(&mut self.elapsed, self.start.elapsed());
        self.longest_lap = self.longest_lap.max(self.elapsed - before);
        (self.elapsed - self.longest_lap).as_secs_f32()
    }
}
