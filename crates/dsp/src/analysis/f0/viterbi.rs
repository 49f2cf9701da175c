//! Lists the likely periods of each frame, and finds the cheapest path through the lists by the
//! Viterbi algorithm.

use super::correlation::{Correlations, parabolic_peak};
use crate::analysis::pitch::FUNDAMENTALS_HZ;
use crate::analysis::spectrum::find_peaks;
use std::collections::VecDeque;

/// Higher notes have too few samples to a period here, and are left to `treble`.
const HIGHEST_HZ: f32 = 1600.0;
/// Below this a voice has only creak, so a note must be very clear. Such periods change slowly and
/// cost the most, so they are measured less often.
const DEEP_HZ: f32 = 38.0;
const LEAST_DEEP_CLARITY: f32 = 0.85;
const FRAMES_PER_LONG_MEASURE: usize = 3;
const MAX_CANDIDATES: usize = 8;
const LEAST_CLARITY: f32 = 0.2;
/// Costs are for this much time.
const COST_SECONDS: f32 = 0.01;
/// For each octave of a period's length, and of a leap between two frames.
const OCTAVE_COST: f32 = 0.27;
const LEAP_COST: f32 = 1.5;
const NEGLIGIBLE_MISMATCH: f32 = 0.03;
const RINGING_SECONDS: f32 = 0.008;
/// A rasp adds subharmonics, so that two or three periods repeat more exactly than one. A note that
/// has lasted this long keeps its period for as long as that repeats this well.
const ESTABLISHED_SECONDS: f32 = 0.06;
const RASPING_CLARITY: f32 = 0.8;

/// What repeats in one period also repeats in two, so length has a price.
pub fn period_cost(lag: f32, clarity: f32) -> f32 {
    ((1.0 - clarity).max(0.0) + NEGLIGIBLE_MISMATCH).ln() + OCTAVE_COST * lag.log2()
}

#[derive(Clone, Copy, Default)]
pub struct Period {
    pub lag: f32,
    /// The binary logarithm of that.
    octaves: f32,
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
    correlations: Correlations<2>,
    peaks: Vec<u32>,
    candidates: Vec<Period>,
    rate_hz: f32,
    deep_lag: usize,
    hop_seconds: f32,
    /// Since the last reset or silence.
    measured_frames: usize,
    /// How long the cheapest path has been clear, and the best of its frames, without a leap.
    established_seconds: f32,
}

impl PeriodLattice {
    /// It keeps `depth` lists.
    pub fn new(rate_hz: f32, hop_seconds: f32, depth: usize, window: usize) -> Self {
        let lags = (rate_hz / FUNDAMENTALS_HZ.start) as usize + 2;
        Self {
            lists: VecDeque::with_capacity(depth),
            depth,
            correlations: Correlations::new(lags, window),
            peaks: Vec::with_capacity(lags),
            candidates: Vec::with_capacity(lags),
            rate_hz,
            deep_lag: (rate_hz / DEEP_HZ) as usize,
            hop_seconds,
            measured_frames: 0,
            established_seconds: 0.0,
        }
    }

    pub fn reset(&mut self) {
        self.lists.clear();
        (self.measured_frames, self.established_seconds) = (0, 0.0);
    }

    /// Adds the list for one more frame; an empty one without a signal.
    pub fn extend(&mut self, signal: Option<&[f32]>, centre: f32) {
        self.candidates.clear();
        match signal {
            Some(signal) => self.find_candidates(signal, centre),
            None => self.measured_frames = 0,
        }
        let mut list = PeriodList::default();
        let before = self.lists.front().copied().unwrap_or_default();
        self.hold_octave(before.cheapest());
        let least_cost = before.cheapest().map_or(0.0, |period| period.cost);
        for (period, candidate) in list.periods.iter_mut().zip(&self.candidates) {
            let leap = |past: &Period| LEAP_COST * (candidate.octaves - past.octaves).abs();
            let ways = (before.periods().iter()).map(|past| past.cost - least_cost + leap(past));
            let way = ways.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            *period = Period {
                cost: self.hop_seconds / COST_SECONDS * candidate.cost
                    + way.map_or(0.0, |way| way.1),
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

    fn find_candidates(&mut self, signal: &[f32], centre: f32) {
        let is_whole = self.measured_frames.is_multiple_of(FRAMES_PER_LONG_MEASURE);
        self.measured_frames += 1;
        let lags = if is_whole { usize::MAX } else { self.deep_lag };
        self.correlations.measure(signal, centre, lags);
        let correlations = &self.correlations.values;
        // Any low-passed sound correlates at short lags, so skip those before the first zero crossing.
        let Some(first_negative) = correlations.iter().position(|&value| value < 0.0) else {
            return;
        };
        let shortest = first_negative.max((self.rate_hz / HIGHEST_HZ) as usize);
        // A period that is out of range leaves a last slope, whose ripples are no peaks.
        let last = correlations.len() - 1;
        let slope = correlations.iter().rev().take(last / 8);
        let longest = last - slope.take_while(|&&it| it <= correlations[last]).count();
        find_peaks(&correlations[..longest + 2], &mut self.peaks);
        for lag in self.peaks.iter().map(|&lag| lag as usize) {
            let least = if lag < self.deep_lag {
                LEAST_CLARITY
            } else {
                LEAST_DEEP_CLARITY
            };
            if lag >= shortest && correlations[lag] > least {
                let (offset, height) =
                    parabolic_peak([lag - 1, lag, lag + 1].map(|it| correlations[it]));
                let lag = lag as f32 + offset;
                let clarity = self.lasting_clarity(lag, height);
                self.candidates.push(Period {
                    lag,
                    octaves: lag.log2(),
                    clarity,
                    cost: period_cost(lag, clarity),
                    past: None,
                });
            }
        }
    }

    /// Denies the multiples of an established period their advantage, and sorts the candidates.
    fn hold_octave(&mut self, last: Option<Period>) {
        let is_near = |ratio: f32| (ratio - 1.0).abs() < 0.06;
        let same =
            last.and_then(|last| self.candidates.iter().find(|it| is_near(it.lag / last.lag)));
        let same = same.filter(|it| it.clarity > RASPING_CLARITY).copied();
        if let Some(same) = same.filter(|_| self.established_seconds > ESTABLISHED_SECONDS) {
            for other in &mut self.candidates {
                let multiple = (other.lag / same.lag).round();
                if multiple > 1.0 && is_near(other.lag / same.lag / multiple) {
                    other.cost = other.cost.max(period_cost(other.lag, same.clarity));
                }
            }
        }
        (self.candidates).sort_unstable_by(|a, b| a.cost.total_cmp(&b.cost));
        self.established_seconds = match same.filter(|same| same.lag == self.candidates[0].lag) {
            Some(_) => self.established_seconds + self.hop_seconds,
            None => 0.0,
        };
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
