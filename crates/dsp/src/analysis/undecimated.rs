//! At a high sample rate, cuts the samples for the two spectra that reach Nyquist: the shortest
//! window's, which plays the ultrasonics, and the main window's, which plays an exact frame.

use super::continuation::fade_out;
use super::segment::Segment;
use crate::input::ChannelHistory;
use crate::plan::Plan;

/// The input fades out over this long before the horizon, or its end would splash into every bin.
const FADE_SECONDS: f32 = 0.001;

pub struct UndecimatedCutter {
    fade: Vec<f32>,
    shortest_window_samples: usize,
    decimation: usize,
}

impl UndecimatedCutter {
    pub fn new(plan: &Plan) -> Self {
        // It stays clear of the samples that a frame plays.
        let fade_samples =
            (plan.samples(FADE_SECONDS)).min(plan.look_ahead_samples - plan.hop_samples);
        // One raised cosine through another, for ends that are smoother still.
        let gain = |n: usize| {
            (std::f32::consts::FRAC_PI_2 * fade_out(n, fade_samples))
                .sin()
                .powi(2)
        };
        Self {
            fade: (0..fade_samples).map(gain).collect(),
            shortest_window_samples: plan.shortest_window_samples(),
            decimation: plan.decimation,
        }
    }

    /// With a decimated `continuation` to fade into it fills the whole segment, and without one only
    /// the shortest window.
    pub fn cut(
        &self,
        input: &[ChannelHistory],
        centre: i64,
        horizon: i64,
        continuation: Option<&Segment>,
        segment: &mut Segment,
    ) {
        let whole = segment.length_samples();
        let length = continuation.map_or(self.shortest_window_samples, |_| whole);
        let (first, start) = ((whole - length) / 2, centre - length as i64 / 2);
        let known = length.min((horizon - start) as usize);
        let fade_start = known - self.fade.len();
        for (channel, history) in input.iter().enumerate() {
            let samples = segment.channel_mut(channel);
            samples[first..][..known].copy_from_slice(history.slice(start, known));
            if known == length {
                continue;
            }
            let decimated = continuation.map(|it| it.middle(channel, length / self.decimation));
            let gains = self.fade.iter().chain(std::iter::repeat(&0.0));
            for ((n, sample), gain) in (fade_start..length)
                .zip(&mut samples[first + fade_start..])
                .zip(gains)
            {
                let other = decimated.map_or(0.0, |it| self.interpolate(it, n));
                *sample = other + (*sample - other) * gain;
            }
        }
    }

    /// A straight line will do, since a continuation is never heard.
    fn interpolate(&self, decimated: &[f32], n: usize) -> f32 {
        let (point, step) = (n >> self.decimation.ilog2(), n & (self.decimation - 1));
        let (before, after) = (
            decimated[point],
            decimated[(point + 1).min(decimated.len() - 1)],
        );
        before + (after - before) * (step as f32 / self.decimation as f32)
    }
}
