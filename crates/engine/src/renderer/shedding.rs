//! How much of a frame the CPU has time for. What goes is a swarm's last copies, and then the
//! quietest bins.

use super::throttle::Throttle;
use super::timing::RenderTiming;
use sinebank_bank::Frame;
use std::time::Instant;

/// A frame that takes this share of its deadline is late, since the analysis needs time too.
const LATE_SHARE: f32 = 0.9;
/// It is cut down to this share, which leaves the rest to the host and its other plugins.
const SHED_SHARE: f32 = 0.4;
/// Hosts do not keep shorter deadlines than this, whatever their block size.
const SHORTEST_DEADLINE_SECONDS: f32 = 1e-3;
/// Below this, a frame's cost is mostly fixed and says little about its oscillators.
const FEWEST_OSCILLATORS: usize = 4096;
/// Seconds for an oscillator until it is measured, on a fast CPU and on a slow one.
const FAST_COST: f32 = 5e-9;
const SLOW_COST: f32 = 25e-9;
/// Copies come back by this factor in a second, so that they do not flicker with each frame's size.
const RETURN_PER_SECOND: f32 = 4.0;

/// What is rendered of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Portion {
    /// Of each voice.
    pub copies: usize,
    pub bins: usize,
    pub oscillators: usize,
}

pub struct Shedder {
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
        let seconds = |samples: usize| samples as f32 / timing.sample_rate_hz as f32;
        let hop_seconds = seconds(timing.hop_samples);
        let block_seconds = seconds(timing.max_block_samples);
        // A frame is rendered within one block, however short, and shares a long one with others.
        let frames_in_block = timing.max_block_samples.div_ceil(timing.hop_samples);
        Self {
            hop_seconds,
            deadline_seconds: (block_seconds / frames_in_block as f32)
                .max(SHORTEST_DEADLINE_SECONDS),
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
    pub fn would_be_late(&self, frame: &Frame) -> bool {
        let wanted = frame.oscillator_count() as f32;
        let is_late = |&(oscillators, seconds): &(f32, f32)| {
            let further = (wanted - oscillators).max(0.0) * self.marginal_cost;
            seconds * (wanted / oscillators).min(1.0) + further > self.budget_seconds(LATE_SHARE)
        };
        frame.oscillator_count() > FEWEST_OSCILLATORS && self.recent.iter().all(is_late)
    }

    pub fn portion(&mut self, frame: &Frame, may_shed: bool) -> Portion {
        let (bins, voices) = (frame.bin_frequency.len(), frame.voices.len());
        let all_copies = frame.expansion.uniforms.copies.max(1) as usize;
        // While two kernels crossfade, each voice has two rows.
        let rows = voices.max(frame.expansion.copies.len() / all_copies);
        let mut affordable = usize::MAX;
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
            affordable = (self.budget_seconds(SHED_SHARE) / median_cost) as usize;
            affordable = affordable.max(FEWEST_OSCILLATORS);
            self.most_copies = (self.most_copies).min((affordable / bins).max(1) as f32);
        }
        let copies = (self.most_copies as usize / rows).clamp(1, all_copies);
        let bins = bins.min(affordable / (copies * rows));
        Portion {
            copies,
            bins,
            oscillators: copies * rows * bins,
        }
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
        (share * self.deadline_seconds).min(self.throttle.most_frame_seconds)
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
