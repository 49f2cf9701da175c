//! Divides the sample rate, for the parts of the analysis that need only the lower frequencies.

use crate::fir::FirDecimator;
use crate::input::ChannelHistory;
use crate::plan::DECIMATION_REACH_SAMPLES;
use std::f64::consts::PI;

/// Up to here, in cycles per sample of the lower rate, the filter is flat and nothing is aliased.
pub const PASSBAND_TOP: f32 = 0.41;
/// Nuttall's window, as the weights of its cosines.
const WINDOW_TERMS: [f64; 4] = [0.355_768, 0.487_396, 0.144_232, 0.012_604];

pub struct Downsampler {
    /// Sample `n` is the filter's output when input sample `n * factor + phase` has come in.
    pub output: Vec<ChannelHistory>,
    filter: FirDecimator,
    factor: i64,
    phase: i64,
}

impl Downsampler {
    /// `output` is a history for each channel. The input's sample `aligned` falls on one of its samples.
    pub fn new(factor: usize, aligned: i64, output: Vec<ChannelHistory>) -> Self {
        let factor = factor as i64;
        let reach = DECIMATION_REACH_SAMPLES as i64 * factor;
        let tap = |n: i64| {
            let cosines = (0..).map(|term| (PI * (term * n) as f64 / reach as f64).cos());
            let window: f64 = cosines.zip(WINDOW_TERMS).map(|(a, b)| a * b).sum();
            let angle = PI * n as f64 / factor as f64;
            window * if n == 0 { 1.0 } else { angle.sin() / angle }
        };
        Self {
            output,
            filter: FirDecimator::new(&Vec::from_iter((-reach..reach).map(tap)), factor as usize),
            factor,
            phase: aligned.rem_euclid(factor),
        }
    }

    pub fn reset(&mut self) {
        self.output.iter_mut().for_each(ChannelHistory::reset);
    }

    /// Where a frame's centre lies in the output.
    pub fn centre(&self, centre: i64) -> i64 {
        centre.div_euclid(self.factor) + DECIMATION_REACH_SAMPLES as i64
    }

    /// The moment of the input that an output sample stands for.
    pub fn input_time(&self, output: i64) -> i64 {
        (output - DECIMATION_REACH_SAMPLES as i64) * self.factor + self.phase
    }

    /// The first output sample that the input from `horizon` on has a part in.
    pub fn horizon(&self, horizon: i64) -> i64 {
        (horizon - self.phase + self.factor - 1).div_euclid(self.factor)
    }

    /// Takes in the input up to `now`.
    pub fn read(&mut self, input: &[ChannelHistory], now: i64) {
        let (end, mut run) = (self.horizon(now), [0.0; 64]);
        for (output, input) in self.output.iter_mut().zip(input) {
            while output.now() < end {
                let count = run.len().min((end - output.now()) as usize);
                let run = &mut run[..count];
                (self.filter).run(input, output.now() * self.factor + self.phase, run);
                output.push(run);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::input_history;
    use crate::plan::{Mode, Plan};
    use std::f64::consts::TAU;

    #[test]
    fn keeps_the_passband_in_time_and_lets_nothing_alias_into_it() {
        for (rate_hz, cycles, gain) in [
            (192_000, 0.4, 1.0),
            (88_200, 0.03, 1.0),
            (176_400, 0.6, 0.0),
        ] {
            let plan = Plan::new(Mode::Live, 4096, rate_hz);
            let wave = |n: i64| (TAU * cycles * n as f64 / plan.decimation as f64).sin() as f32;
            let [mut input, output] = [&plan, &plan.decimated()].map(|it| input_history(it, 1));
            let first_centre = -(plan.look_ahead_samples as i64);
            let mut downsampler = Downsampler::new(plan.decimation, first_centre, output);
            let now = 8 * plan.hop_samples as i64;
            input[0].push(&Vec::from_iter((0..now).map(wave)));
            downsampler.read(&input, now);
            let centre = now - plan.look_ahead_samples as i64;
            let output = downsampler.output[0].slice(downsampler.centre(centre), 100);
            for (step, sample) in output.iter().enumerate() {
                let wanted = gain * wave(centre + (step * plan.decimation) as i64);
                assert!(
                    (sample - wanted).abs() < 2e-5,
                    "{rate_hz}: {sample} {wanted}"
                );
            }
        }
    }
}
