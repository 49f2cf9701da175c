//! Periodic extension: continues a voice past the last sample that may be used, by repeating its
//! last period. It follows a moving pitch, which the sinusoids of `forecast` cannot.

use super::continuation::fade_out;
use super::prediction::Predictor;
use crate::input::ChannelHistory;
use crate::plan::Plan;

/// The samples either side that interpolation reads.
const REACH_SAMPLES: usize = 2;
const FADE_POINTS: usize = 256;

pub struct Repetition {
    /// The end of one channel's input, and then its future.
    extended: Vec<f32>,
    longest_period_samples: f32,
    fade: Vec<f32>,
}

impl Repetition {
    pub fn new(plan: &Plan) -> Self {
        let longest = plan.longest_window_samples();
        Self {
            extended: vec![0.0; 2 * longest],
            longest_period_samples: longest as f32 / 5.0,
            fade: Vec::from_iter((0..FADE_POINTS).map(|point| fade_out(point, FADE_POINTS))),
        }
    }

    pub fn fits(&self, period_samples: f32) -> bool {
        (8.0..=self.longest_period_samples).contains(&period_samples)
    }

    /// Fills `future` with what follows `horizon`. What the repeat leaves unexplained is predicted, or
    /// else mirrored, and faded out, so that the join has no step.
    pub fn write(
        &mut self,
        input: &ChannelHistory,
        horizon: i64,
        period_samples: f32,
        predictor: Option<&mut Predictor>,
        future: &mut [f32],
    ) {
        let whole = period_samples as usize;
        let residual_samples = predictor.as_ref().map_or(whole, |it| it.past_samples());
        let known = residual_samples + whole + 2 * REACH_SAMPLES;
        let extended = &mut self.extended[..known + future.len()];
        extended[..known].copy_from_slice(input.slice(horizon - known as i64, known));
        let weights = cubic_weights(1.0 - period_samples.fract());
        let interpolate = |taps: &[f32]| {
            (taps[0] * weights[0] + taps[1] * weights[1])
                + (taps[2] * weights[2] + taps[3] * weights[3])
        };
        let back = whole + REACH_SAMPLES;
        let (past, ahead) = extended.split_at_mut(known);
        let residual = |n: usize| past[n] - interpolate(&past[n - back..]);
        ahead.fill(0.0);
        if let Some(predictor) = predictor {
            predictor.add_future((known - residual_samples..known).map(residual), ahead);
        } else {
            let fade_step = FADE_POINTS as f32 / (whole / 2) as f32;
            for (n, sample) in ahead.iter_mut().take(whole / 2).enumerate() {
                *sample = residual(known - 1 - n) * self.fade[(n as f32 * fade_step) as usize];
            }
        }
        // Each run is made only of samples before it, so it vectorises.
        for start in (known..extended.len()).step_by(whole - REACH_SAMPLES) {
            let (past, run) = extended.split_at_mut(start);
            let run_samples = run.len().min(whole - REACH_SAMPLES);
            for (sample, taps) in run[..run_samples]
                .iter_mut()
                .zip(past[start - back..].windows(4))
            {
                *sample += interpolate(taps);
            }
        }
        future.copy_from_slice(&extended[known..]);
    }
}

/// Lagrange's weights for a point `t` of the way from the second of four samples to the third.
fn cubic_weights(t: f32) -> [f32; 4] {
    [
        -t * (t - 1.0) * (t - 2.0) / 6.0,
        (t + 1.0) * (t - 1.0) * (t - 2.0) / 2.0,
        -(t + 1.0) * t * (t - 2.0) / 2.0,
        (t + 1.0) * t * (t - 1.0) / 6.0,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::input_history;
    use crate::plan::Mode;
    use crate::testing::{RATE_HZ, note, plan, sines};

    #[test]
    fn continues_a_note_whose_period_is_not_whole() {
        let (plan, wave) = (plan(Mode::Live), sines(&note(173.3, 0.5), 0.2));
        let (mut input, mut future) = (
            input_history(&plan, 1),
            vec![0.0; plan.longest_window_samples() / 2],
        );
        input[0].push(&wave[..5000]);
        Repetition::new(&plan).write(&input[0], 5000, RATE_HZ / 173.3, None, &mut future);
        let errors = future.iter().zip(&wave[5000..]).map(|(a, b)| (a - b).abs());
        assert_eq!(
            errors.filter(|&error| error < 2e-3).count(),
            plan.longest_window_samples() / 2
        );
    }
}
