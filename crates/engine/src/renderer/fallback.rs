//! Rendering on the audio thread. If time is short and that is allowed, it sheds a swarm's last
//! copies, and then the quietest bins.

use super::exchange::FrameCounters;
use super::timing::RenderTiming;
use sinebank_bank::{CopyPass, CpuEngine, Frame, FrameLayout, Interrupt, Thinner};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// The share of a hop's time that the bank may take. The analysis and the host need the rest.
const BUDGET_SHARE: f32 = 0.4;
/// Past this share, the CPU cannot be counted on to play a swarm in time.
const OVERLOAD_SHARE: f32 = 0.8;
/// Below this, a frame's cost is mostly fixed and says little about its oscillators.
const FEWEST_OSCILLATORS: usize = 4096;
/// Until it has been measured.
const FIRST_SECONDS_EACH: f32 = 15e-9;
/// The estimate rises no faster than this, so that being preempted once sheds nothing.
const STEEPEST_RISE: f32 = 1.05;
/// Copies come back by this factor in a second, so that they do not flicker with each frame's size.
const RETURN_PER_SECOND: f32 = 1.5;

/// One frame's work.
pub struct CpuJob<'a> {
    pub frame: &'a Frame,
    pub may_shed: bool,
    pub past_phases: &'a [u32],
    pub next_phases: &'a mut [u32],
    pub samples: &'a mut [f32],
}

pub struct Fallback {
    engine: CpuEngine,
    thinner: Thinner,
    hop_seconds: f32,
    seconds_each: f32,
    /// Of all voices together.
    affordable_copies: f32,
    frames_per_second: usize,
    /// How much longer the status says that oscillators are being shed, and that a swarm is too heavy.
    shedding_frames: usize,
    overloaded_frames: usize,
}

impl Fallback {
    pub fn new(layout: &FrameLayout, timing: RenderTiming) -> Self {
        Self {
            engine: CpuEngine::new(layout),
            thinner: Thinner::new(layout),
            hop_seconds: timing.hop_samples as f32 / timing.sample_rate_hz as f32,
            seconds_each: FIRST_SECONDS_EACH,
            affordable_copies: f32::INFINITY,
            frames_per_second: (timing.sample_rate_hz as usize).div_ceil(timing.hop_samples),
            shedding_frames: 0,
            overloaded_frames: 0,
        }
    }

    /// Once a hop, whoever renders it.
    pub fn tick(&mut self, counters: &FrameCounters) {
        for (frames, flag) in [
            (&mut self.shedding_frames, &counters.shedding),
            (&mut self.overloaded_frames, &counters.is_swarm_too_heavy),
        ] {
            flag.store(*frames > 0, Relaxed);
            *frames = frames.saturating_sub(1);
        }
    }

    /// False if it was interrupted.
    pub fn render(&mut self, job: CpuJob, interrupt: Interrupt, counters: &FrameCounters) -> bool {
        let whole = job.frame;
        let affordable = if job.may_shed {
            FEWEST_OSCILLATORS.max((BUDGET_SHARE * self.hop_seconds / self.seconds_each) as usize)
        } else {
            usize::MAX
        };
        let (kept_copies, rows) = self.copies_to_keep(whole, affordable);
        let frame = self.thinner.keep_loudest(whole, affordable / rows);

        let start = Instant::now();
        let is_whole = if frame.expansion.is_active() {
            let pass = CopyPass {
                past: job.past_phases,
                next: job.next_phases,
                kept_copies,
            };
            (self.engine).render_copies(frame, pass, job.samples, interrupt)
        } else {
            self.engine.render_unless(frame, job.samples, interrupt)
        };
        if !is_whole {
            return false;
        }
        let (seconds, oscillators) = (
            start.elapsed().as_secs_f32(),
            rows * frame.bin_frequency.len(),
        );
        if whole.oscillator_count() > FEWEST_OSCILLATORS {
            self.seconds_each = (seconds / oscillators.max(1) as f32)
                .clamp(0.5 * self.seconds_each, STEEPEST_RISE * self.seconds_each);
        }
        counters.cpu.fetch_add(1, Relaxed);
        let expected_seconds = seconds.min(self.seconds_each * oscillators as f32);
        if oscillators < whole.oscillator_count() {
            counters.shed.fetch_add(1, Relaxed);
            self.shedding_frames = self.frames_per_second;
        } else if whole.expansion.is_active()
            && expected_seconds > OVERLOAD_SHARE * self.hop_seconds
        {
            self.overloaded_frames = self.frames_per_second;
        }
        true
    }

    /// How many copies of each voice to play, and how many voices or copies that makes in all.
    fn copies_to_keep(&mut self, frame: &Frame, affordable_oscillators: usize) -> (usize, usize) {
        let (expansion, copies_each) = (&frame.expansion, frame.expansion.uniforms.copies as usize);
        if !expansion.is_active() {
            return (1, frame.voices.len());
        }
        let returned = self.affordable_copies * RETURN_PER_SECOND.powf(self.hop_seconds);
        let affordable =
            (affordable_oscillators as f32 / frame.bin_frequency.len() as f32).max(1.0);
        self.affordable_copies = match affordable_oscillators {
            usize::MAX => f32::INFINITY,
            _ => affordable.min(returned),
        };
        let voices = expansion.copies.len() / copies_each;
        let kept = (self.affordable_copies as usize / voices).clamp(1, copies_each);
        (kept, kept * voices)
    }
}
