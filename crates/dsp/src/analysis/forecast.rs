//! Sinusoidal extrapolation: continues the input past the last sample that may be used, so that
//! long symmetric windows need neither a long look-ahead nor a look across an onset.
//!
//! Steady partials continue as sinusoids. The residual is mirrored or predicted, and faded out, so the
//! join has no step. The forecast itself is never heard: it only sharpens the analysis filters.

use super::close_partials::MAX_CLOSE_PARTIALS;
use super::continuation::{Continuation, Span, fade_out};
use super::prediction::Predictor;
use super::sinusoid::Sinusoid;
use super::spectrum::InputSpectrum;
use crate::input::ChannelHistory;
use crate::plan::Plan;
use sinebank_math::peak;

/// Steady partials change slowly, so one forecast serves this many frames.
const LIFE_HOPS: usize = 3;
/// A prediction is too short to cancel partials that have stopped. So that they do not ring on, the
/// sinusoids' peak is then held to this, over the latest input's.
const MOST_OVER_INPUT: f32 = 1.5;

/// How what the sinusoids leave unexplained is continued.
enum Residual {
    /// With this fade.
    Mirrored(Vec<f32>),
    Predicted(Box<Predictor>),
}

impl Residual {
    fn new(plan: &Plan) -> Self {
        let length = (2 * plan.hop_samples).min(plan.look_ahead_samples / 2);
        match Predictor::new(plan) {
            Some(predictor) => Self::Predicted(Box::new(predictor)),
            None => Self::Mirrored((0..length).map(|n| fade_out(n, length)).collect()),
        }
    }

    fn past_samples(&self) -> usize {
        match self {
            Self::Mirrored(fade) => fade.len(),
            Self::Predicted(predictor) => predictor.past_samples(),
        }
    }

    fn add_future(&mut self, past: impl DoubleEndedIterator<Item = f32>, future: &mut [f32]) {
        match self {
            Self::Mirrored(fade) => {
                for ((sample, fade), past) in future.iter_mut().zip(&*fade).zip(past.rev()) {
                    *sample += fade * past;
                }
            }
            Self::Predicted(predictor) => predictor.add_future(past, future),
        }
    }
}

pub struct Forecast {
    past: InputSpectrum,
    /// Their span begins before `made_at`, by as much as the residual reads.
    sinusoids: Continuation,
    residual: Residual,
    life_samples: usize,
    made_at: i64,
    predictor_made_at: i64,
    /// Partials that its own window cannot part, and the time of their phasors.
    known: Vec<Sinusoid>,
    known_at: i64,
}

impl Forecast {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        let window_samples = plan.longest_window_samples();
        let residual = Residual::new(plan);
        let lead_samples = residual.past_samples();
        let life_samples = LIFE_HOPS * plan.hop_samples;
        // Just before an onset more than this is unknown, but only where the window is near zero.
        let unknown_samples = (window_samples / 2).saturating_sub(plan.look_ahead_samples);
        let span_samples = (lead_samples + life_samples + unknown_samples.max(lead_samples))
            .max(window_samples / 2)
            .next_multiple_of(2);
        let span = Span {
            samples: span_samples,
            lead_samples,
            fade_samples: plan.hop_samples,
        };
        let mut past = InputSpectrum::new(window_samples, channels, plan.steady_top());
        Self {
            sinusoids: Continuation::new(&mut past, channels, span),
            past,
            residual,
            life_samples,
            made_at: i64::MIN,
            predictor_made_at: i64::MIN,
            known: Vec::with_capacity(MAX_CLOSE_PARTIALS),
            known_at: 0,
        }
    }

    pub fn reset(&mut self) {
        (self.made_at, self.predictor_made_at) = (i64::MIN, i64::MIN);
    }

    /// Applies from the next `renew`.
    pub fn set_known(&mut self, sinusoids: impl Iterator<Item = Sinusoid>, time: i64) {
        self.known.clear();
        self.known.extend(sinusoids);
        self.known_at = time;
    }

    /// Whether it is recent enough to continue the input from `horizon`.
    pub fn serves(&self, horizon: i64) -> bool {
        (self.made_at..self.made_at + self.life_samples as i64).contains(&horizon)
    }

    /// Uses no input after `horizon`.
    pub fn renew(&mut self, channels: &[ChannelHistory], horizon: i64) {
        self.made_at = horizon;
        let known = (self.known.iter()).map(|it| it.after((horizon - self.known_at) as f32));
        self.past.transform(channels, horizon);
        self.sinusoids.fit(&mut self.past, known);
        if let Residual::Predicted(predictor) = &mut self.residual {
            predictor.fit(channels, horizon);
            self.predictor_made_at = horizon;
        }
    }

    /// Lends its predictor, if it has one, and keeps that fresh while the sinusoids are not used.
    pub fn predictor(
        &mut self,
        channels: &[ChannelHistory],
        horizon: i64,
    ) -> Option<&mut Predictor> {
        let Residual::Predicted(predictor) = &mut self.residual else {
            return None;
        };
        if self.predictor_made_at.abs_diff(horizon) >= self.life_samples as u64 {
            predictor.fit(channels, horizon);
            self.predictor_made_at = horizon;
        }
        Some(predictor)
    }

    /// Fills `future` with what follows a `horizon` that it serves.
    pub fn write(
        &mut self,
        channel: usize,
        input: &ChannelHistory,
        horizon: i64,
        future: &mut [f32],
    ) {
        let span = self.sinusoids.span(channel);
        let (before, after) =
            span[(horizon - self.made_at) as usize..].split_at(self.residual.past_samples());
        let (reached, beyond) = future.split_at_mut(future.len().min(after.len()));
        reached.copy_from_slice(&after[..reached.len()]);
        beyond.fill(0.0);

        let real = input.slice(horizon - before.len() as i64, before.len());
        let gain = match self.residual {
            Residual::Mirrored(_) => 1.0,
            Residual::Predicted(_) => (MOST_OVER_INPUT * peak(real) / peak(before)).min(1.0),
        };
        if gain < 1.0 {
            future.iter_mut().for_each(|sample| *sample *= gain);
        }
        let past = (real.iter().zip(before)).map(|(real, steady)| real - gain * steady);
        self.residual.add_future(past, future);
    }
}
