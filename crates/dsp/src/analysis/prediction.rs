//! Linear prediction: an all-pole model of the latest input, which carries a signal on for a few
//! milliseconds. It follows a new or decaying partial far sooner than the forecast's sinusoids do.

use super::continuation::fade_out;
use crate::fir::dot;
use crate::input::ChannelHistory;
use crate::plan::Plan;
use sinebank_math::simd::*;
use sinebank_math::{peak, vectorised};

/// Sums are worked out this many at a time, so that no addition waits for the last.
const RUN: usize = 4 * LANES;
/// In lengths of the filter: the input that it is fitted to, and how far it predicts.
const WINDOW_LENGTHS: usize = 6;
const REACH_LENGTHS: usize = 2;
const PRE_EMPHASIS: f32 = 0.9;
/// The model has white noise 40 dB down, without which rounding would rule its quiet bands.
const NOISE_FLOOR: f32 = 1e-4;
const SILENT_POWER: f32 = 1e-20;
/// A signal that the model has not heard can ring up, so a prediction is held to this, over its past.
const MOST_GROWTH: f32 = 2.0;

pub struct Predictor {
    /// The prediction error filter, for the oldest sample first. Its last tap is 1.
    filter: Vec<f32>,
    /// The start of the impulse response of that filter's inverse, negated and backwards.
    response: [f32; RUN],
    window: Vec<f32>,
    fade: Vec<f32>,
    /// The rest is scratch space.
    autocorrelation: Vec<f32>,
    forward_filter: Vec<f32>,
    samples: Vec<f32>,
}

impl Predictor {
    /// `None` if the plan predicts nothing.
    pub fn new(plan: &Plan) -> Option<Self> {
        let taps = plan.predictor_taps?.next_multiple_of(RUN);
        let window_samples = (WINDOW_LENGTHS * taps).min(plan.longest_window_samples());
        // It falls late, so that the newest input counts.
        let fall_samples = window_samples / 12;
        let rise_samples = window_samples - fall_samples;
        let rise = (0..rise_samples).rev().map(|n| fade_out(n, rise_samples));
        let fall = (0..fall_samples).map(|n| fade_out(n, fall_samples));
        let reach_samples = REACH_LENGTHS * taps;
        let fade = |n: usize| fade_out(n.saturating_sub(reach_samples / 2), reach_samples / 2);
        Some(Self {
            filter: vec![0.0; taps],
            response: [0.0; RUN],
            window: rise.chain(fall).map(f32::sqrt).collect(),
            fade: (0..reach_samples).map(fade).collect(),
            autocorrelation: vec![0.0; taps],
            forward_filter: vec![0.0; taps],
            samples: vec![0.0; window_samples.max(reach_samples) + taps],
        })
    }

    /// How much of a signal it reads to continue it.
    pub fn past_samples(&self) -> usize {
        self.filter.len() - 1
    }

    /// One model serves all channels.
    pub fn fit(&mut self, input: &[ChannelHistory], end: i64) {
        self.measure_autocorrelation(input, end);
        self.autocorrelation[0] += NOISE_FLOOR * self.autocorrelation[0] + SILENT_POWER;
        // One tap is left for the pre-emphasis.
        let (filter, lags) = (&mut self.filter, &self.autocorrelation);
        vectorised!(_ => levinson_durbin(&lags[..lags.len() - 1], &mut self.forward_filter, filter));
        for tap in 1..filter.len() {
            filter[tap - 1] -= PRE_EMPHASIS * filter[tap];
        }
        let older = &filter[filter.len() - RUN..filter.len() - 1];
        let mut response = [0.0; 2 * RUN - 1];
        response[RUN - 1] = -1.0;
        for n in RUN..response.len() {
            response[n] = -dot(older, &response[n + 1 - RUN..n]);
        }
        self.response = std::array::from_fn(|n| response[2 * RUN - 2 - n]);
    }

    fn measure_autocorrelation(&mut self, input: &[ChannelHistory], end: i64) {
        let length = self.window.len();
        self.autocorrelation.fill(0.0);
        self.samples[length..].fill(0.0);
        for history in input {
            let latest = history.slice(end - length as i64 - 1, length + 1);
            let pairs = latest.array_windows().zip(&self.window);
            for (sample, ([before, now], gain)) in self.samples.iter_mut().zip(pairs) {
                *sample = (now - PRE_EMPHASIS * before) * gain;
            }
            for (run, sums) in self
                .autocorrelation
                .as_chunks_mut()
                .0
                .iter_mut()
                .enumerate()
            {
                let later = &self.samples[run * RUN..];
                correlate(&self.samples[..length - run * RUN], later, sums);
            }
        }
    }

    /// Adds what follows `past`, fading out, to `future`.
    pub fn add_future(&mut self, past: impl Iterator<Item = f32>, future: &mut [f32]) {
        let (known, samples) = (self.past_samples(), &mut self.samples);
        (samples.iter_mut().zip(past)).for_each(|(sample, past)| *sample = past);
        samples[known..known + self.fade.len()].fill(0.0);
        // The filter's error over a run of zeros, through its inverse, is what the run should have held.
        for start in (0..self.fade.len()).step_by(RUN) {
            let (mut errors, mut run) = ([[0.0; RUN]; 2], [0.0; RUN]);
            correlate(&self.filter, &samples[start..], &mut errors[1]);
            correlate(&self.response, &errors.as_flattened()[1..], &mut run);
            samples[known + start..][..RUN].copy_from_slice(&run);
        }
        let (past, predicted) = samples[..known + self.fade.len()].split_at(known);
        let gain = (MOST_GROWTH * peak(past) / peak(predicted)).min(1.0);
        for ((sample, predicted), fade) in future.iter_mut().zip(predicted).zip(&self.fade) {
            *sample += gain * fade * predicted;
        }
    }
}

/// Leaves the prediction error filter at the start of `forward`, and backwards at the end of `backward`.
#[inline(always)]
fn levinson_durbin(autocorrelation: &[f32], forward: &mut [f32], backward: &mut [f32]) {
    let last = backward.len() - 1;
    forward.fill(0.0);
    backward.fill(0.0);
    (forward[0], backward[last]) = (1.0, 1.0);
    let mut error_power = autocorrelation[0];
    for order in 1..autocorrelation.len() {
        let backward = &mut backward[last - order..];
        let reflection = -dot(backward, &autocorrelation[..=order]) / error_power;
        error_power *= 1.0 - reflection * reflection;
        // Rounding would make the model unstable from here on.
        if error_power <= 0.0 {
            return;
        }
        for (a, b) in forward.iter_mut().zip(backward) {
            (*a, *b) = (*a + reflection * *b, *b + reflection * *a);
        }
    }
}

/// Adds to sum `n` the product of `taps` with the samples from `n` on.
fn correlate(taps: &[f32], samples: &[f32], sums: &mut [f32; RUN]) {
    vectorised!(simd => {
        let mut vectors = [f32x16::splat(simd, 0.0); RUN / LANES];
        for (&tap, samples) in taps.iter().zip(samples.array_windows::<RUN>()) {
            for n in 0..RUN / LANES {
                vectors[n] = read(simd, samples, n * LANES).mul_add(tap, vectors[n]);
            }
        }
        for (sums, vector) in sums.chunks_exact_mut(LANES).zip(vectors) {
            store(*(vector + load(simd, sums)), sums);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::input_history;
    use crate::plan::Mode;
    use crate::testing::{plan, sines};

    /// What follows sample 4,000 of `wave`, by a model of `heard`.
    fn predict(heard: &[f32], wave: &[f32]) -> [f32; 128] {
        let plan = plan(Mode::Live).with_latency(6);
        let (mut input, mut future) = (input_history(&plan, 1), [0.0; 128]);
        input[0].push(&heard[..4000]);
        let mut predictor = Predictor::new(&plan).unwrap();
        predictor.fit(&input, 4000);
        let past = &wave[4000 - predictor.past_samples()..4000];
        predictor.add_future(past.iter().copied(), &mut future);
        future
    }

    #[test]
    fn continues_the_partials_that_it_has_heard() {
        let wave = sines(&[(440.0, 0.4), (1130.0, 0.2), (2870.0, 0.1)], 0.1);
        let future = predict(&wave, &wave);
        let errors = Vec::from_iter(future.iter().zip(&wave[4000..]).map(|(a, b)| a - b));
        assert!(peak(&errors) < 0.07, "{}", peak(&errors));
    }

    #[test]
    fn another_sound_or_silence_cannot_ring_up() {
        let heard = sines(&[(60.0, 0.9), (110.0, 0.5)], 0.1);
        let mut step = vec![0.0; 4000];
        step[3995..].fill(0.1);
        assert!((0.01..0.201).contains(&peak(&predict(&heard, &step))));
        assert_eq!(predict(&[0.0; 4000], &[0.0; 4000]), [0.0; 128]);
    }
}
