//! The dry path, and `mix`, `gain` and `bypass`, all in time with the shifted sound.

use super::smoother::Smoother;
use crate::controls::{Control, Controls};

const SMOOTHING_SECONDS: f32 = 0.003;

pub(super) struct Mixer {
    /// A ring for each channel.
    dry: Vec<Vec<f32>>,
    /// A ring of wet gains and one of dry gains, in step with `dry`.
    gains: [Vec<f32>; 2],
    smoothers: [Smoother; 2],
    smoothing_speed: f32,
    position: usize,
    latency_samples: usize,
    /// The latency less the smoothers' own delay, which centres a ramp on its automation point.
    gain_delay_samples: usize,
}

impl Mixer {
    pub fn new(
        channels: usize,
        sample_rate_hz: u32,
        latency_samples: usize,
        max_run_samples: usize,
    ) -> Self {
        let ring_samples = (latency_samples + max_run_samples).next_power_of_two();
        let smoothing_samples = SMOOTHING_SECONDS * sample_rate_hz as f32;
        Self {
            dry: vec![vec![0.0; ring_samples]; channels],
            gains: [(); 2].map(|()| vec![0.0; ring_samples]),
            smoothers: Default::default(),
            smoothing_speed: 1.0 / smoothing_samples,
            position: 0,
            latency_samples,
            gain_delay_samples: latency_samples.saturating_sub((2.0 * smoothing_samples) as usize),
        }
    }

    /// Starts the stream silent, as if `controls` had always been set.
    pub fn prime(&mut self, controls: &Controls) {
        let gains = wet_and_dry_gains(controls);
        self.dry.iter_mut().for_each(|ring| ring.fill(0.0));
        (self.gains.iter_mut().zip(gains)).for_each(|(ring, gain)| ring.fill(gain));
        self.smoothers = gains.map(Smoother::resting_at);
    }

    pub fn aim(&mut self, controls: &Controls) {
        for (smoother, target) in self.smoothers.iter_mut().zip(wet_and_dry_gains(controls)) {
            smoother.aim(target);
        }
    }

    /// Comes before `mix` for each channel of a run of samples.
    pub fn begin_run(&mut self, samples: usize) {
        for (ring, smoother) in self.gains.iter_mut().zip(&mut self.smoothers) {
            let (start, end) = ring.split_at_mut(self.position);
            let first = samples.min(end.len());
            for gains in [&mut end[..first], &mut start[..samples - first]] {
                if smoother.is_resting() {
                    gains.fill(smoother.next(self.smoothing_speed));
                } else {
                    gains.fill_with(|| smoother.next(self.smoothing_speed));
                }
            }
        }
        self.position = (self.position + samples) % self.gains[0].len();
    }

    /// Replaces the input in `samples` with the output.
    pub fn mix(&mut self, channel: usize, samples: &mut [f32], wet: &[f32]) {
        let ring = &mut self.dry[channel];
        let (length, mut done) = (ring.len(), 0);
        // In parts within which no ring wraps.
        while done < samples.len() {
            let left = samples.len() - done;
            let [now, dry, gain] = [0, self.latency_samples, self.gain_delay_samples]
                .map(|delay| self.position.wrapping_sub(left + delay) & (length - 1));
            let part = &mut samples[done..][..left.min(length - now.max(dry).max(gain))];
            ring[now..][..part.len()].copy_from_slice(part);
            let gains = self.gains[0][gain..].iter().zip(&self.gains[1][gain..]);
            let sources = wet[done..].iter().zip(&ring[dry..]).zip(gains);
            for (sample, ((wet, dry), (wet_gain, dry_gain))) in part.iter_mut().zip(sources) {
                *sample = wet * wet_gain + dry * dry_gain;
            }
            done += part.len();
        }
    }
}

fn wet_and_dry_gains(controls: &Controls) -> [f32; 2] {
    if controls.is_on(Control::BYPASS) {
        return [0.0, 1.0];
    }
    let gain = controls.amplitude(Control::GAIN);
    let mix = controls.fraction(Control::MIX);
    [gain * mix, gain * (1.0 - mix)]
}
