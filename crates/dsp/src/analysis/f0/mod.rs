//! Tracks the fundamental (f0) of a single voice or instrument, at the centre of each frame.
//!
//! Normalised cross-correlation over a long window lists the likely periods, a Viterbi search
//! through those lists picks one, and a window of a few periods then measures it.

mod correlation;
mod decimator;
mod treble;
mod viterbi;

use crate::analysis::pitch::{FUNDAMENTALS_HZ, Pitch};
use crate::fir::dot;
use crate::input::ChannelHistory;
use crate::plan::Plan;
use correlation::{QUIETEST_POWER, climb, segments, whole_lanes};
use decimator::Decimator;
use std::collections::VecDeque;
use treble::Treble;
use viterbi::{Period, PeriodLattice};

const WORKING_RATE_HZ: f32 = 12_000.0;
/// Where there is look-ahead, the path is followed this far past the centre.
const LOOK_AHEAD_SECONDS: f32 = 0.03;
/// Room for the windows of the lowest note, even with no look-ahead.
const PAST_SECONDS: f32 = 4.5 / FUNDAMENTALS_HZ.start;
/// Short periods are measured over several, to at least this lag.
const MEASURED_LAG_SECONDS: f32 = 0.003;
const MEASURED_WINDOW_PERIODS: f32 = 1.8;
/// How far back `Pitch::movement` looks.
const MOVEMENT_SECONDS: f32 = 0.08;
const MOST_TREND: f32 = 0.02;
/// For listing periods.
const WINDOW_SECONDS: f32 = 0.02;
/// A sound becomes pitched above the first, and stays so above the second or through a short gap.
const SURE_CLARITY: f32 = 0.68;
const HOLDING_CLARITY: f32 = 0.3;
const HOLD_SECONDS: f32 = 0.018;

pub struct F0Tracker {
    plan: Plan,
    channels: Vec<Decimator>,
    step_samples: usize,
    rate_hz: f32,
    periods: PeriodLattice,
    window: usize,
    treble: Treble,
    /// The frame's centre when each list of periods was made, the newest first.
    listed_at: VecDeque<i64>,
    look_ahead_samples: usize,
    pitch: Option<Pitch>,
    /// The periods of the last `MOVEMENT_SECONDS`, as far as they were pitched.
    recent_lags: VecDeque<f32>,
    movement_frames: usize,
    unclear_seconds: f32,
    /// One past the last input sample taken in, while it runs.
    read_to: Option<i64>,
}

impl F0Tracker {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        let step_samples = plan.samples(1.0 / WORKING_RATE_HZ);
        let rate_hz = plan.sample_rate_hz / step_samples as f32;
        let length = (plan.look_ahead_samples + plan.samples(PAST_SECONDS)) / step_samples + 32;
        let spare_samples = plan
            .look_ahead_samples
            .saturating_sub(plan.samples(0.6 * WINDOW_SECONDS));
        let look_ahead_hops =
            spare_samples.min(plan.samples(LOOK_AHEAD_SECONDS)) / plan.hop_samples;
        let movement_frames = plan.samples(MOVEMENT_SECONDS).div_ceil(plan.hop_samples);
        let window = whole_lanes((WINDOW_SECONDS * rate_hz) as usize);
        Self {
            plan: plan.clone(),
            channels: vec![Decimator::new(plan.sample_rate_hz, step_samples, length); channels],
            step_samples,
            rate_hz,
            periods: PeriodLattice::new(rate_hz, plan.hop_seconds(), look_ahead_hops + 1, window),
            window,
            treble: Treble::new(plan),
            listed_at: VecDeque::with_capacity(look_ahead_hops + 1),
            look_ahead_samples: look_ahead_hops * plan.hop_samples,
            pitch: None,
            recent_lags: VecDeque::with_capacity(movement_frames),
            movement_frames,
            unclear_seconds: 0.0,
            read_to: None,
        }
    }

    pub fn stop(&mut self) {
        (self.read_to, self.pitch) = (None, None);
        self.periods.reset();
        self.treble.reset();
        self.listed_at.clear();
        self.recent_lags.clear();
    }

    /// `None` for unpitched sound, and for a note that is out of range.
    pub fn pitch(&self) -> Option<Pitch> {
        let is_in_range =
            |it: &Pitch| FUNDAMENTALS_HZ.contains(&(it.frequency * self.plan.sample_rate_hz));
        self.pitch.filter(is_in_range)
    }

    pub fn update(&mut self, input: &[ChannelHistory], input_centre: i64) {
        self.read_input(input, input_centre);
        let (is_due, lists) = self.keep_pace(input_centre);
        let first = &self.channels[0];
        let newest_samples =
            (self.plan.look_ahead_samples - 1 - first.age_samples) as f32 - first.delay_samples;
        let centre = (first.samples().len() - 1) as f32 - newest_samples / self.step_samples as f32;

        let ahead = centre + (self.look_ahead_samples / self.step_samples) as f32;
        if is_due {
            let signal = loudest(&self.channels, ahead, self.window).map(|(signal, _)| signal);
            self.periods.extend(signal, ahead);
        }

        // A pitch that is sure to come is trusted from where its path begins.
        let mut chosen: Option<Period> = None;
        let mut is_sure = false;
        for period in self.periods.path().take(lists) {
            let clarity = period.map_or(0.0, |period| period.clarity);
            is_sure = clarity > SURE_CLARITY || (is_sure && period.is_some());
            chosen = period;
        }
        let is_trusted =
            |period: &Period| is_sure || (self.pitch.is_some() && period.clarity > HOLDING_CLARITY);
        let (low, step) = (
            loudest(&self.channels, centre, self.window),
            self.step_samples as f32,
        );
        let chosen = chosen.filter(is_trusted);
        let rival = (
            chosen.map(|it| it.lag * step),
            low.map_or(0.0, |(_, power)| power),
        );
        let treble = self.treble.measure(input, input_centre, rival);
        let found = match treble {
            Some((period, clarity)) => Some((period / step, clarity, None)),
            None => chosen.zip(low).map(|(period, (signal, _))| {
                let lag = self.period_at(signal, centre, period.lag);
                (lag, period.clarity, Some((period.lag, lists)))
            }),
        };
        match found {
            Some((lag, clarity, path)) => {
                let kept = self.pitch.filter(|_| !is_due).map(|pitch| pitch.movement);
                self.pitch = Some(Pitch {
                    movement: kept.unwrap_or_else(|| self.movement(lag, path.unwrap_or((lag, 0)))),
                    frequency: 1.0 / (lag * step),
                    clarity,
                });
                self.unclear_seconds = 0.0;
            }
            None if !is_due => {}
            None => {
                self.unclear_seconds += self.plan.hop_seconds();
                self.pitch.take_if(|_| self.unclear_seconds > HOLD_SECONDS);
                self.recent_lags.clear();
            }
        }
    }

    /// A stretch brings frames at any pace. Returns whether the input has moved far enough for a new
    /// list of periods, and how many lists reach back to `centre`.
    fn keep_pace(&mut self, centre: i64) -> (bool, usize) {
        let (hop, ahead) = (self.plan.hop_samples, self.look_ahead_samples);
        let is_due = (self.listed_at.front()).is_none_or(|last| centre - last > hop as i64 * 3 / 4);
        if is_due {
            self.listed_at.truncate(ahead / hop);
            self.listed_at.push_front(centre);
        }
        let distance = |&index: &usize| (self.listed_at[index] + ahead as i64 - centre).abs();
        let nearest = (0..self.listed_at.len()).min_by_key(distance);
        (is_due, nearest.unwrap_or(0) + 1)
    }

    /// The furthest that the period lies from the centre's, in the recent past and the look-ahead.
    /// Periods ahead are only roughly measured, so they are held against the centre's rough one.
    fn movement(&mut self, lag: f32, (rough_lag, lists): (f32, usize)) -> f32 {
        self.recent_lags.truncate(self.movement_frames - 1);
        self.recent_lags.push_front(lag);
        let past = self.recent_lags.iter().map(|past| past / lag);
        let ahead = self
            .periods
            .path()
            .take(lists)
            .flatten()
            .map(|period| period.lag / rough_lag);
        past.chain(ahead)
            .map(|ratio| (ratio - 1.0).abs())
            .fold(0.0, f32::max)
    }

    /// Takes in the input since the last frame, or on starting as much past as it needs.
    fn read_input(&mut self, input: &[ChannelHistory], centre: i64) {
        let past = (self.plan.samples(PAST_SECONDS)).min(self.plan.longest_window_samples());
        let (earliest, end) = (
            centre - past as i64,
            centre + self.plan.look_ahead_samples as i64,
        );
        let start = self
            .read_to
            .filter(|&start| start >= earliest)
            .unwrap_or_else(|| {
                self.channels.iter_mut().for_each(Decimator::reset);
                earliest
            });
        for (decimator, history) in self.channels.iter_mut().zip(input) {
            decimator.read(history, start..end);
        }
        self.read_to = Some(end);
    }

    /// The period at `centre`, near a rough one. Where the input ends too soon to measure it there,
    /// its trend is carried on.
    fn period_at(&self, signal: &[f32], centre: f32, rough: f32) -> f32 {
        let reach = (self.measured_periods(rough) * rough + self.measured_window(rough)) / 2.0;
        let lateness = centre + reach - signal.len() as f32;
        let latest = self.measure(signal, centre, rough);
        if lateness <= 0.0 {
            return latest;
        }
        let earlier = self.measure(signal, centre - lateness - reach / 2.0, latest);
        let trend = (latest - earlier) / (reach / 2.0) * lateness;
        latest + trend.clamp(-MOST_TREND * latest, MOST_TREND * latest)
    }

    fn measured_periods(&self, period: f32) -> f32 {
        (MEASURED_LAG_SECONDS * self.rate_hz / period).ceil()
    }

    fn measured_window(&self, period: f32) -> f32 {
        (MEASURED_WINDOW_PERIODS * period).max(WINDOW_SECONDS / 2.0 * self.rate_hz)
    }

    fn measure(&self, signal: &[f32], centre: f32, period: f32) -> f32 {
        let periods = self.measured_periods(period);
        let window = self.measured_window(period) as usize;
        climb(signal, centre, periods * period, window).map_or(period, |(lag, _)| lag / periods)
    }
}

/// One channel and its power, since a sum of channels can cancel; `None` if all are silent about `centre`.
fn loudest(channels: &[Decimator], centre: f32, window: usize) -> Option<(&[f32], f32)> {
    let powers = channels.iter().map(|decimator| {
        let [near, _] = segments(decimator.samples(), centre, 0, window);
        (decimator.samples(), dot(near, near) / window as f32)
    });
    let (samples, power) = powers.max_by(|a, b| a.1.total_cmp(&b.1))?;
    (power > QUIETEST_POWER).then_some((samples, power))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::input_history;
    use crate::plan::Mode;
    use crate::testing::{RATE_HZ, plan, sines};

    fn last_pitch_hz(samples: &[f32]) -> Option<f32> {
        let plan = plan(Mode::Studio);
        let (mut input, mut tracker) = (input_history(&plan, 1), F0Tracker::new(&plan, 1));
        for hop in samples.chunks_exact(plan.hop_samples) {
            input[0].push(hop);
            tracker.update(&input, input[0].now() - plan.look_ahead_samples as i64);
        }
        tracker.pitch().map(|pitch| pitch.frequency * RATE_HZ)
    }

    #[test]
    fn finds_a_missing_fundamental() {
        let hz = last_pitch_hz(&sines(&[(330.0, 0.2), (440.0, 0.2), (550.0, 0.2)], 0.3));
        assert!((hz.unwrap() - 110.0).abs() < 0.1, "{hz:?}");
    }

    #[test]
    fn noise_has_no_pitch() {
        let mut random = fastrand::Rng::with_seed(1);
        let noise = Vec::from_iter((0..15_000).map(|_| random.f32() - 0.5));
        assert_eq!(last_pitch_hz(&noise), None);
    }
}
