//! The period of a note that lies above the decimated signal's band, measured at the input's own rate.

use super::correlation::{
    Correlations, QUIETEST_POWER, climb, parabolic_peak, segments, whole_lanes,
};
use super::viterbi::period_cost;
use crate::fir::dot;
use crate::input::ChannelHistory;
use crate::plan::Plan;

const LOWEST_HZ: f32 = 1400.0;
const WINDOW_SECONDS: f32 = 0.004;
/// The period is measured over several, to at least this lag.
const MEASURED_LAG_SECONDS: f32 = 0.003;
/// The lowest such note leaves less than this share of its power in the decimated signal.
const MOST_LOW_SHARE: f32 = 0.55;
/// A sound becomes such a note above the first, and stays one above the second.
const SURE_CLARITY: f32 = 0.85;
const HOLDING_CLARITY: f32 = 0.6;
/// The shortest period wins if its peak has this share of the highest.
const PEAK_SHARE: f32 = 0.9;

pub struct Treble {
    correlations: Correlations<1>,
    window_samples: usize,
    measured_lag_samples: f32,
    /// How much of the input it reads before and after the centre.
    reach_samples: [usize; 2],
    was_heard: bool,
}

impl Treble {
    pub fn new(plan: &Plan) -> Self {
        let window_samples = whole_lanes(plan.samples(WINDOW_SECONDS));
        let past_samples = (4 * window_samples).min(plan.longest_window_samples());
        Self {
            correlations: Correlations::new(plan.samples(1.0 / LOWEST_HZ) + 2, window_samples),
            window_samples,
            measured_lag_samples: MEASURED_LAG_SECONDS * plan.sample_rate_hz,
            reach_samples: [past_samples, past_samples.min(plan.look_ahead_samples)],
            was_heard: false,
        }
    }

    pub fn reset(&mut self) {
        self.was_heard = false;
    }

    /// A period in samples and its clarity, unless the decimated signal's `low_period` explains the
    /// sound better. `low_power` is that signal's.
    pub fn measure(
        &mut self,
        input: &[ChannelHistory],
        centre: i64,
        (low_period, low_power): (Option<f32>, f32),
    ) -> Option<(f32, f32)> {
        let was_heard = std::mem::take(&mut self.was_heard);
        let ([past, ahead], window) = (self.reach_samples, self.window_samples);
        let signals = (input.iter()).map(|it| it.slice(centre - past as i64, past + ahead));
        let power = |signal: &[f32]| {
            let [near, _] = segments(signal, past as f32, 0, 2 * window);
            dot(near, near) / (2 * window) as f32
        };
        let powers = signals.map(|signal| (signal, power(signal)));
        let (signal, power) = powers.max_by(|a, b| a.1.total_cmp(&b.1))?;
        if low_power >= MOST_LOW_SHARE * power || power < QUIETEST_POWER {
            return None;
        }
        let (rough, height) = self.shortest_period(signal, past as f32)?;
        let periods = (self.measured_lag_samples / rough).ceil();
        let climb = |lag: f32| climb(signal, past as f32, lag, 2 * window);
        let (lag, lasting) = climb(periods * rough)?;
        let (period, clarity) = (lag / periods, height.min(lasting));
        let low_cost = (low_period.and_then(climb))
            .map_or(f32::INFINITY, |(lag, clarity)| period_cost(lag, clarity));
        let least_clarity = if was_heard {
            HOLDING_CLARITY
        } else {
            SURE_CLARITY
        };
        self.was_heard =
            clarity > least_clarity && (was_heard || period_cost(period, clarity) < low_cost);
        self.was_heard.then_some((period, clarity))
    }

    fn shortest_period(&mut self, signal: &[f32], centre: f32) -> Option<(f32, f32)> {
        (self.correlations).measure(signal, centre, usize::MAX);
        let values = &self.correlations.values;
        let first_negative = values.iter().position(|&value| value < 0.0)?;
        let around = values
            .array_windows()
            .zip(1..)
            .skip(first_negative.saturating_sub(1));
        let tops = around.filter(|&(&[before, here, after], _)| here > before && here >= after);
        let mut peaks = tops.map(|(&around, lag)| {
            let (offset, height) = parabolic_peak(around);
            (lag as f32 + offset, height)
        });
        let highest = peaks.clone().map(|(_, height)| height).fold(0.0, f32::max);
        peaks.find(|&(_, height)| height > HOLDING_CLARITY.max(PEAK_SHARE * highest))
    }
}
