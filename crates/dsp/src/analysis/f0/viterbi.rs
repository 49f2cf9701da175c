//! Lists the likely periods of each frame, and finds the cheapest path through the lists by the
//! Viterbi algorithm.

use super::correlation::{Correlations, parabolic_peak};
use std::collections::VecDeque;
use std::ops::Range;

pub const PITCHES_HZ: Range<f32> = 38.0..1600.0;
const MAX_CANDIDATES: usize = 8;
const LEAST_CLARITY: f32 = 0.2;
/// Costs are for this much time.
const COST_SECONDS: f32 = 0.01;
/// For each octave of a period's length, and of a leap between two frames.
const OCTAVE_COST: f32 = 0.2;
const LEAP_COST: f32 = 1.5;
const NEGLIGIBLE_MISMATCH: f32 = 0.03;
const RINGING_SECONDS: f32 = 0.008;

#[derive(Clone, Copy, Default)]
pub struct Period {
    pub lag: f32,
    /// How exactly the sound repeats, up to 1.
    pub clarity: f32,
    cost: f32,
    /// Where the cheapest path to it comes from, in the list before.
    past: Option<usize>,
}

#[derive(Clone, Copy, Default)]
struct PeriodList {
    periods: [Period; MAX_CANDIDATES],
    count: usize,
}

impl PeriodList {
    fn periods(&self) -> &[Period] {
        &self.periods[..self.count]
    }

    fn cheapest(&self) -> Option<Period> {
        (self.periods().iter().copied()).min_by(|a, b| a.cost.total_cmp(&b.cost))
    }
}

pub struct PeriodLattice {
    /// The newest first.
    lists: VecDeque<PeriodList>,
    depth: usize,
    correlations: Correlations,
    candidates: Vec<Period>,
    rate_hz: f32,
    hop_weight: f32,
}

impl PeriodLattice {
    /// It keeps `depth` lists.
    pub fn new(rate_hz: f32, hop_seconds: f32, depth: usize) -> Self {
        let lags = (rate_hz / PITCHES_HZ.start) as usize + 2;
        Self {
            lists: VecDeque::with_capacity(depth),
            depth,
            correlations: Correlations::new(lags),
            candidates: Vec::with_capacity(lags),
            rate_hz,
            hop_weight: hop_seconds / COST_SECONDS,
        }
    }

    pub fn reset(&mut self) {
        self.lists.clear();
    }

    /// Adds the list for one more frame; an empty one without a signal.
    pub fn extend(&mut self, signal: Option<&[f32]>, centre: f32, window: usize) {
        self.candidates.clear();
        if let Some(signal) = signal {
            self.find_candidates(signal, centre, window);
        }
        let mut list = PeriodList::default();
        let before = self.lists.front().copied().unwrap_or_default();
        let least_cost = before.cheapest().map_or(0.0, |period| period.cost);
        for (period, candidate) in list.periods.iter_mut().zip(&self.candidates) {
            let leap = |past: &Period| LEAP_COST * (candidate.lag / past.lag).log2().abs();
            let ways = (before.periods().iter()).map(|past| past.cost - least_cost + leap(past));
            let way = ways.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            *period = Period {
                cost: self.hop_weight * candidate.cost + way.map_or(0.0, |way| way.1),
                past: way.map(|way| way.0),
                ..*candidate
            };
            list.count += 1;
        }
        self.lists.truncate(self.depth - 1);
        self.lists.push_front(list);
    }

    /// From the newest list to the oldest.
    pub fn path(&self) -> impl Iterator<Item = Option<Period>> {
        self.lists
            .iter()
            .scan(None, |past: &mut Option<usize>, list| {
                let period = past.map(|index| list.periods[index]).or(list.cheapest());
                *past = period.and_then(|period| period.past);
                Some(period)
            })
    }

    fn find_candidates(&mut self, signal: &[f32], centre: f32, window: usize) {
        self.correlations.measure(signal, centre, window);
        let correlations = &self.correlations.values;
        // Any low-passed sound correlates at short lags, so skip those before the first zero crossing.
        let Some(first_negative) = correlations.iter().position(|&value| value < 0.0) else {
            return;
        };
        let shortest = first_negative.max((self.rate_hz / PITCHES_HZ.end) as usize);
        for (&[before, here, after], lag) in correlations.array_windows().zip(1..) {
            if lag >= shortest && here > before.max(LEAST_CLARITY) && here >= after {
                let (offset, height) = parabolic_peak([before, here, after]);
                let lag = lag as f32 + offset;
                let clarity = self.lasting_clarity(lag, height);
                // What repeats in one period also repeats in two, so length has a price.
                let cost = ((1.0 - clarity).max(0.0) + NEGLIGIBLE_MISMATCH).ln()
                    + OCTAVE_COST * lag.log2();
                self.candidates.push(Period {
                    lag,
                    clarity,
                    cost,
                    past: None,
                });
            }
        }
        (self.candidates).sort_unstable_by(|a, b| a.cost.total_cmp(&b.cost));
    }

    /// The ringing of a formant repeats too, but dies away within a few of its cycles.
    fn lasting_clarity(&self, lag: f32, height: f32) -> f32 {
        let multiples = (RINGING_SECONDS * self.rate_hz / lag).ceil();
        let (mut sum, mut at) = (height, lag);
        for _ in 1..multiples as usize {
            let near = ((at + lag + 0.5) as usize).clamp(1, self.correlations.values.len() - 2);
            let (offset, height) =
                parabolic_peak([near - 1, near, near + 1].map(|lag| self.correlations.values[lag]));
            (sum, at) = (sum + height, near as f32 + offset);
        }
        (sum / multiples).min(height)
    }
}
