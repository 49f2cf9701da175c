//! The input's largest magnitude over a window that slides, with each sample read once.

use crate::input::ChannelHistory;
use crate::plan::Plan;
use sinebank_math::peak;
use std::collections::VecDeque;

pub struct RecentPeak {
    /// The end and the peak of each run of input that no later one has matched, oldest first.
    runs: VecDeque<(i64, f32)>,
}

impl RecentPeak {
    pub fn new(plan: &Plan) -> Self {
        let window_samples = plan.longest_window_samples() / 2 + plan.look_ahead_samples;
        Self {
            runs: VecDeque::with_capacity(window_samples / plan.hop_samples + 2),
        }
    }

    pub fn reset(&mut self) {
        self.runs.clear();
    }

    /// Call it in every frame. It can reach back a frame's hop further than `earliest`.
    pub fn since(&mut self, input: &[ChannelHistory], earliest: i64) -> f32 {
        let now = input[0].now();
        while self.runs.pop_front_if(|run| run.0 <= earliest).is_some() {}
        let start = self.runs.back().map_or(earliest, |run| run.0);
        let peaks = input
            .iter()
            .map(|it| peak(it.slice(start, (now - start) as usize)));
        let newest = peaks.fold(0.0, f32::max);
        while self.runs.pop_back_if(|run| run.1 <= newest).is_some() {}
        self.runs.push_back((now, newest));
        self.runs[0].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::input_history;
    use crate::plan::Mode;
    use crate::testing::plan;

    #[test]
    fn is_the_peak_of_the_window_or_of_a_hop_more() {
        let (plan, mut random) = (plan(Mode::Studio), fastrand::Rng::with_seed(1));
        let (mut input, mut recent) = (input_history(&plan, 1), RecentPeak::new(&plan));
        for _ in 0..200 {
            let level = random.f32();
            input[0].push(&[(); 256].map(|()| level * (random.f32() - 0.5)));
            let last =
                |samples: usize| peak(input[0].slice(input[0].now() - samples as i64, samples));
            let found = recent.since(&input, input[0].now() - 1000);
            assert!((last(1000)..=last(1256)).contains(&found));
        }
    }
}
