//! Low-pass filters one channel and reduces its rate, so that a period is cheap to find.

use crate::fir::FirDecimator;
use crate::input::ChannelHistory;
use std::f64::consts::{PI, TAU};
use std::ops::Range;

const CUTOFF_HZ: f64 = 1500.0;
const RUMBLE_HZ: f64 = 30.0;
/// The two sections of a fourth-order Butterworth filter, which has little delay.
const DAMPINGS: [f64; 2] = [1.847_759, 0.765_367];
/// By then its impulse response has fallen by 60 dB.
const RESPONSE_SECONDS: f64 = 0.002;

#[derive(Clone)]
pub struct Decimator {
    /// They slide along a longer buffer, which saves moving them for every frame.
    buffer: Vec<f32>,
    kept: Range<usize>,
    /// Input samples since the newest was taken.
    pub age_samples: usize,
    /// The filter's group delay, in input samples.
    pub delay_samples: f32,
    step_samples: usize,
    filter: FirDecimator,
    rumble_coefficient: f32,
    rumble: f32,
}

impl Decimator {
    pub fn new(sample_rate_hz: f32, step_samples: usize, length: usize) -> Self {
        let rate_hz = f64::from(sample_rate_hz);
        let tangent = (PI * (CUTOFF_HZ / rate_hz).min(0.4)).tan();
        let response =
            butterworth_response(tangent, (RESPONSE_SECONDS * rate_hz).max(16.0) as usize);
        Self {
            buffer: vec![0.0; 2 * length],
            kept: 0..length,
            age_samples: 0,
            delay_samples: (DAMPINGS.iter().sum::<f64>() / (2.0 * tangent)) as f32,
            step_samples,
            filter: FirDecimator::new(&response, step_samples),
            rumble_coefficient: (TAU * RUMBLE_HZ / rate_hz * step_samples as f64) as f32,
            rumble: 0.0,
        }
    }

    /// The newest last.
    pub fn samples(&self) -> &[f32] {
        &self.buffer[self.kept.clone()]
    }

    pub fn reset(&mut self) {
        self.buffer[self.kept.clone()].fill(0.0);
        (self.age_samples, self.rumble) = (0, 0.0);
    }

    /// `times` follow the last ones, and may not span more than `samples` does.
    pub fn read(&mut self, input: &ChannelHistory, times: Range<i64>) {
        let waiting_samples = self.age_samples + (times.end - times.start) as usize;
        let count = waiting_samples / self.step_samples;
        if self.kept.end + count > self.buffer.len() {
            self.buffer.copy_within(self.kept.clone(), 0);
            self.kept = 0..self.kept.len();
        }
        let new = &mut self.buffer[self.kept.end..][..count];
        self.kept = self.kept.start + count..self.kept.end + count;
        let time = times.start + (self.step_samples - 1 - self.age_samples) as i64;
        self.filter.run(input, time, new);
        self.age_samples = waiting_samples % self.step_samples;
        for sample in new {
            // The offset keeps the state clear of denormals.
            let value = *sample + 1e-12 - self.rumble;
            self.rumble += self.rumble_coefficient * value;
            *sample = if value.abs() < 1e-10 { 0.0 } else { value };
        }
    }
}

/// Of two state-variable filters in series.
fn butterworth_response(tangent: f64, samples: usize) -> Vec<f64> {
    let mut sections = [[0.0; 2]; 2];
    let respond = |n: usize| {
        let mut value = f64::from(n == 0);
        for ([band, low], damping) in sections.iter_mut().zip(DAMPINGS) {
            let middle = (*band + tangent * (value - *low)) / (1.0 + tangent * (tangent + damping));
            value = *low + tangent * middle;
            (*band, *low) = (2.0 * middle - *band, 2.0 * value - *low);
        }
        value
    };
    (0..samples).map(respond).collect()
}
