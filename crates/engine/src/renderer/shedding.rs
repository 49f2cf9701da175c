//! How much of a frame the CPU has time for. What goes is a swarm's last copies, and then the
//! quietest bins.

use super::throttle::Throttle;
use super::timing::RenderTiming;
use sinebank_bank::Frame;
use std::time::Instant;

/// A frame that takes this share of its deadline is late, since the analysis needs time too.
pub const LATE_SHARE: f32 = 0.9;
/// A large swarm has more work around it, and must leave time to begin again.
const LARGE_SWARM_LATE_SHARE: f32 = 0.65;
/// It is cut down to this share, which leaves the rest to the host and its other plugins.
const SHED_SHARE: f32 = 0.4;
/// A large swarm that runs out of time begins again, with these shares of its copies and its time.
const CUT_COPIES_SHARE: f32 = 0.125;
const CUT_TIME_SHARE: f32 = 0.2;
/// Below this, a frame's cost is mostly fixed and says little about its oscillators.
const FEWEST_OSCILLATORS: usize = 4096;
/// Seconds for an oscillator until it is measured, on a fast CPU and on a slow one.
const FAST_COST: f32 = 5e-9;
const SLOW_COST: f32 = 25e-9;
/// Copies come back by this factor in a second, so that they do not flicker with each frame's size.
const RETURN_PER_SECOND: f32 = 4.0;

/// What is rendered of a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portion {
    /// Of each voice.
    pub copies: usize,
    pub bins: usize,
    pub oscillators: usize,
    /// After this long it should be given up, and `cut`.
    pub limit_seconds: Option<f32>,
}

impl Portion {
    fn new(frame: &Frame, copies: usize, bins: usize, limit_seconds: Option<f32>) -> Self {
        let share = |kept: usize, all: usize| kept as f64 / all.max(1) as f64;
        let share = share(copies, copies_each(frame)) * share(bins, frame.bin_frequency.len());
        Self {
            copies,
            bins,
            oscillators: (share * frame.oscillator_count() as f64) as usize,
            limit_seconds: limit_seconds.filter(|_| copies > 1),
        }
    }
}

fn copies_each(frame: &Frame) -> usize {
    frame.expansion.uniforms.copies.max(1) as usize
}

/// While two kernels crossfade, each voice has two.
fn rows(frame: &Frame) -> usize {
    (frame.voices.len()).max(frame.expansion.copies.len() / copies_each(frame))
}

pub struct Shedder {
    /// The part of the deadline that is this stream's.
    pub deadline_share: f32,
    is_large_swarm: bool,
    hop_seconds: f32,
    deadline_seconds: f32,
    /// The oscillators and the seconds of the last frames, oldest first.
    recent: [(f32, f32); 3],
    /// Seconds for each further oscillator. A small frame's mean cost would overstate it.
    marginal_cost: f32,
    was_late: bool,
    last_swarm_seconds: f32,
    /// Of all voices together.
    most_copies: f32,
    throttle: Throttle,
}

impl Shedder {
    pub fn new(timing: RenderTiming) -> Self {
        let [hop_seconds, block_seconds] =
            [timing.hop_samples, timing.max_block_samples].map(|samples| timing.seconds(samples));
        Self {
            deadline_share: 1.0,
            is_large_swarm: !timing.auto_means_cpu,
            hop_seconds,
            deadline_seconds: timing.deadline_seconds(),
            recent: [(1.0, SLOW_COST), (1.0, SLOW_COST), (1.0, FAST_COST)],
            marginal_cost: FAST_COST,
            was_late: false,
            last_swarm_seconds: 0.0,
            most_copies: f32::INFINITY,
            throttle: Throttle::new(hop_seconds, block_seconds),
        }
    }

    /// Once a hop, whoever renders it.
    pub fn tick(&mut self, may_shed: bool, now: Instant) {
        let frame_seconds = std::mem::take(&mut self.last_swarm_seconds);
        if may_shed {
            self.most_copies *= RETURN_PER_SECOND.powf(self.hop_seconds);
            self.throttle.tick(frame_seconds, now);
        } else {
            self.reset();
        }
    }

    pub fn reset(&mut self) {
        self.most_copies = f32::INFINITY;
        self.throttle.reset();
    }

    /// By each of the last frames, so that being preempted once or twice sheds nothing.
    fn would_be_late(&self, frame: &Frame) -> bool {
        let wanted = frame.oscillator_count() as f32;
        let late_seconds = self.budget_seconds(match self.is_large_swarm {
            true => LARGE_SWARM_LATE_SHARE,
            false => LATE_SHARE,
        });
        let is_late = |&(oscillators, seconds): &(f32, f32)| {
            let further = (wanted - oscillators).max(0.0) * self.marginal_cost;
            seconds * (wanted / oscillators).min(1.0) + further > late_seconds
        };
        frame.oscillator_count() > FEWEST_OSCILLATORS && self.recent.iter().all(is_late)
    }

    pub fn portion(&mut self, frame: &Frame, may_shed: bool) -> Portion {
        let (all_copies, rows) = (copies_each(frame), rows(frame));
        let mut bins = frame.bin_frequency.len();
        let is_late = may_shed && self.would_be_late(frame);
        let was_late = std::mem::replace(&mut self.was_late, is_late);
        if !may_shed {
            self.reset();
        } else if is_late {
            let [least_cost, median_cost, _] = self.sorted_costs();
            if !was_late {
                // No larger frames than these will be measured while it sheds.
                self.marginal_cost = least_cost;
            }
            let affordable = self.budget_seconds(SHED_SHARE) / median_cost;
            let share = affordable.max(FEWEST_OSCILLATORS as f32) / frame.oscillator_count() as f32;
            let copies = share * all_copies as f32;
            self.most_copies = (self.most_copies).min((copies * rows as f32).max(1.0));
            bins = (copies.min(1.0) * bins as f32) as usize;
        }
        let copies = (self.most_copies as usize / rows).clamp(1, all_copies);
        // No forecast knows what a new kernel costs, or the first frame.
        let limit_seconds = (may_shed && self.is_large_swarm)
            .then_some(LARGE_SWARM_LATE_SHARE * self.deadline_share * self.deadline_seconds);
        Portion::new(frame, copies, bins, limit_seconds)
    }

    /// What to render in place of a portion that has run out of time.
    pub fn cut(&mut self, frame: &Frame, portion: Portion) -> Portion {
        let copies = (CUT_COPIES_SHARE * portion.copies as f32).ceil();
        self.most_copies = copies * rows(frame) as f32;
        let limit_seconds = portion.limit_seconds.map(|it| CUT_TIME_SHARE * it);
        Portion::new(frame, copies as usize, portion.bins, limit_seconds)
    }

    pub fn record(&mut self, whole: &Frame, portion: Portion, seconds: f32) {
        if whole.oscillator_count() <= FEWEST_OSCILLATORS {
            return;
        }
        let oscillators = portion.oscillators.max(1) as f32;
        self.recent = [self.recent[1], self.recent[2], (oscillators, seconds)];
        self.marginal_cost = self.marginal_cost.min(seconds / oscillators);
        if whole.expansion.uniforms.copies > 1 {
            self.last_swarm_seconds = self.sorted_costs()[1] * oscillators;
        }
    }

    fn budget_seconds(&self, share: f32) -> f32 {
        (share * self.deadline_share * self.deadline_seconds).min(self.throttle.most_frame_seconds)
    }

    fn sorted_costs(&self) -> [f32; 3] {
        let mut costs = (self.recent).map(|(oscillators, seconds)| seconds / oscillators);
        costs.sort_unstable_by(f32::total_cmp);
        costs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::renderer::Pacing;
    use sinebank_bank::Load;
    use std::time::Duration;

    const HOP_SECONDS: f32 = 256.0 / 48_000.0;
    const HOPS: usize = 1500;

    /// Plays instances in turn on one thread, on a clock of its own. A dense frame takes `load` hops,
    /// some of that fixed. Now and then the frames are sparse, or the system stalls. Returns the
    /// frames that were shed, and the late hops.
    fn play(instances: usize, max_block_samples: usize, load: f32) -> [usize; 2] {
        let timing = RenderTiming {
            sample_rate_hz: 48_000,
            hop_samples: 256,
            max_block_samples,
            base_latency_samples: 0,
            pacing: Pacing::RealTime,
            auto_means_cpu: true,
            has_feedback: false,
        };
        let copies = max_block_samples.min(256) / 2;
        let [sparse, dense] =
            [256, 2048].map(|it| Load::studio(it, 1).swarm_frame(1, copies, false));
        let fixed_seconds = 0.2 * load.min(0.5) * HOP_SECONDS;
        let cost = (load * HOP_SECONDS - fixed_seconds) / dense.oscillator_count() as f32;
        let mut shedders = Vec::from_iter((0..instances).map(|_| Shedder::new(timing)));
        let (mut now, mut shed, mut late) = (Instant::now(), 0, 0);
        for hop in 0..HOPS {
            let (mut busy, stall) = (0.0, if hop % 100 < 2 { 0.02 } else { 0.0 });
            let frame = if hop % 700 >= 650 { &sparse } else { &dense };
            for shedder in &mut shedders {
                let portion = shedder.portion(frame, true);
                let seconds = fixed_seconds + cost * portion.oscillators as f32;
                shedder.record(frame, portion, seconds + stall);
                shedder.tick(true, now);
                shed += usize::from(portion.oscillators < frame.oscillator_count());
                busy += seconds;
            }
            late += usize::from(busy > max_block_samples.min(256) as f32 / 48_000.0);
            now += Duration::from_secs_f32(HOP_SECONDS.max(busy + stall));
        }
        [shed, late]
    }

    #[test]
    fn nothing_is_shed_of_a_load_that_is_in_time() {
        for (instances, block, load) in [
            (1, 256, 0.85),
            (1, 1024, 0.85),
            (1, 64, 0.21),
            (4, 256, 0.2),
        ] {
            assert_eq!(play(instances, block, load), [0, 0], "{block}, {load}");
        }
    }

    #[test]
    fn a_load_that_is_late_is_soon_in_time() {
        for (instances, block, load, most_late) in [
            (1, 256, 1.1, 3),
            (1, 256, 20.0, 3),
            (1, 64, 0.4, 3),
            (4, 256, 4.0, 25),
            (4, 256, 0.5, 25),
        ] {
            let [_, late] = play(instances, block, load);
            assert!(late <= most_late, "{instances} of {load}: {late}");
        }
    }
}
