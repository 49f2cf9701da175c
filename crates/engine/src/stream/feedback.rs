//! `feedback`: adds the delayed voices back into the input, through the cuts and a limiter.
//!
//! The limiter's ceiling follows the input's peaks and falls by `feedback` in each trip round the
//! loop. So however much gain the voices or a kernel put in the loop, repeats are never much louder
//! than what was played, and they die away in a time that is known.

use super::cuts::{CutSettings, Cuts};
use super::sample::sanitise;
use super::smoother::Smoother;
use crate::format::StreamFormat;

const SMOOTHING_SECONDS: f32 = 0.005;
/// A shift raises peaks, and a repeat that is only that much louder should pass untouched.
const HEADROOM: f64 = 1.5;
/// The ceiling falls by no more than this in a trip, so that it does not slam shut as `feedback`
/// is turned down.
const FASTEST_FALL: f32 = 0.25;
const ATTACK_SECONDS: f64 = 0.001;
const RELEASE_DB_PER_SECOND: f64 = 60.0;
/// What gets past the limiter's attack is clipped this far over the ceiling.
const MOST_OVERSHOOT: f64 = 2.0;
/// Downward repeats would pile up below hearing, and take the loop's headroom.
const LOWEST_LOOP_HZ: f32 = 10.0;
/// The loop closes when the ceiling has fallen this far with no input: 100 dB.
const TAIL_FALL: f64 = 1e-5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FeedbackSettings {
    /// Above 0, and up to 1.
    pub amount: f32,
    /// The level of the voices that go back, taken together. Above 1, it is divided out.
    pub voices_gain: f32,
    /// The longest that a sound takes to go round the loop.
    pub trip_samples: usize,
    pub cuts: CutSettings,
}

pub struct Feedback {
    format: StreamFormat,
    settings: Option<FeedbackSettings>,
    gain: Smoother,
    cuts: Cuts,
    limiter: Limiter,
    /// For each input channel, the run with the feedback added.
    sums: Vec<Vec<f32>>,
}

impl Feedback {
    pub fn new(format: StreamFormat, max_run_samples: usize) -> Self {
        let sum = |_| Vec::with_capacity(max_run_samples);
        Self {
            format,
            settings: None,
            gain: Smoother::default(),
            cuts: Cuts::new(format.sample_rate_hz, 0, max_run_samples),
            limiter: Limiter::new(format.sample_rate_hz),
            sums: (0..format.input_channels).map(sum).collect(),
        }
    }

    /// Starts the stream silent, as if `settings` had always been set.
    pub fn prime(&mut self, settings: Option<FeedbackSettings>) {
        self.gain = Smoother::default();
        self.aim(settings);
        self.gain = Smoother::resting_at(settings.map_or(0.0, |settings| settings.gain()));
    }

    /// `None` is off.
    pub fn aim(&mut self, settings: Option<FeedbackSettings>) {
        self.settings = settings;
        let Some(settings) = settings else {
            return self.gain.aim(0.0);
        };
        let cuts = CutSettings {
            low_hz: Some(settings.cuts.low_hz.unwrap_or(0.0).max(LOWEST_LOOP_HZ)),
            ..settings.cuts
        };
        if self.is_on() {
            self.cuts.aim(cuts);
        } else {
            self.cuts.prime(cuts);
            self.limiter = Limiter::new(self.format.sample_rate_hz);
        }
        self.gain.aim(settings.gain());
        let trips_per_sample = 1.0 / settings.trip_samples as f64;
        self.limiter.fall = f64::from(settings.fall_per_trip()).powf(trips_per_sample);
    }

    pub fn is_on(&self) -> bool {
        !self.gain.is_resting_at_zero()
    }

    /// How long sound goes on coming back after the input stops; `None` if it never dies away.
    pub fn ringing_samples(&self) -> Option<usize> {
        let Some(settings) = self.settings else {
            let settling = Smoother::SETTLING * self.smoothing_samples();
            return Some(usize::from(self.is_on()) * settling as usize);
        };
        let trips = TAIL_FALL.ln() / f64::from(settings.fall_per_trip()).ln();
        let samples = trips * settings.trip_samples as f64;
        // Hosts take a tail in 31 bits.
        (settings.amount < 1.0 && samples < 1e9).then_some(samples.ceil() as usize)
    }

    /// Takes a run of each input channel, and of each output channel's delayed voices. Afterwards
    /// `sum` has what to shift.
    pub fn run<'a>(
        &mut self,
        input: impl Fn(usize) -> &'a [f32],
        delayed: impl Fn(usize) -> &'a [f32],
    ) {
        self.sums.iter_mut().for_each(Vec::clear);
        if !self.is_on() {
            return;
        }
        let samples = input(0).len();
        self.gather(samples, delayed);

        let speed = 1.0 / self.smoothing_samples();
        for n in 0..samples {
            let gain = self.gain.next(speed);
            let (mut played, mut returned) = (0.0f32, 0.0f32);
            for (channel, sum) in self.sums.iter().enumerate() {
                played = played.max(input(channel)[n].abs());
                returned = returned.max(gain * sum[n].abs());
            }
            let gain = gain * self.limiter.next(played.into(), returned.into());
            for (channel, sum) in self.sums.iter_mut().enumerate() {
                sum[n] = sanitise(input(channel)[n] + gain * sum[n]);
            }
        }
    }

    /// `None` while there is no feedback.
    pub fn sum(&self, channel: usize) -> Option<&[f32]> {
        Some(self.sums[channel].as_slice()).filter(|sum| !sum.is_empty())
    }

    /// Filters the delayed voices into `sums`. A mono input gets the mean of a stereo output.
    fn gather<'a>(&mut self, samples: usize, delayed: impl Fn(usize) -> &'a [f32]) {
        let (input_channels, output_channels) = (self.sums.len(), self.format.output_channels);
        let share = input_channels as f32 / output_channels as f32;
        self.sums
            .iter_mut()
            .for_each(|sum| sum.resize(samples, 0.0));
        self.cuts.begin_run(samples);
        for channel in 0..output_channels {
            let filtered = self.cuts.filter(channel, delayed(channel));
            for (sum, &sample) in self.sums[channel % input_channels].iter_mut().zip(filtered) {
                *sum += share * sanitise(sample);
            }
        }
    }

    fn smoothing_samples(&self) -> f32 {
        SMOOTHING_SECONDS * self.format.sample_rate_hz as f32
    }
}

/// Levels are `f64`, since they can fall by a part in a billion a sample.
#[derive(Default)]
struct Limiter {
    input_peak: f64,
    returned_peak: f64,
    /// How far `input_peak` has fallen since the input was last heard.
    fallen: f64,
    /// For each sample, as `attack` and `release` are.
    fall: f64,
    attack: f64,
    release: f64,
}

impl Limiter {
    fn new(sample_rate_hz: u32) -> Self {
        let rate_hz = f64::from(sample_rate_hz);
        Self {
            attack: 1.0 / (ATTACK_SECONDS * rate_hz),
            release: 10f64.powf(-RELEASE_DB_PER_SECOND / 20.0 / rate_hz),
            ..Self::default()
        }
    }

    /// The gain for one sample, given the peaks across the channels.
    fn next(&mut self, played: f64, returned: f64) -> f32 {
        self.fallen = if played > 0.0 {
            1.0
        } else {
            self.fallen * self.fall
        };
        if self.fallen < TAIL_FALL {
            (self.input_peak, self.returned_peak, self.fallen) = (0.0, 0.0, 0.0);
            return 0.0;
        }
        self.input_peak = (self.input_peak * self.fall).max(played);
        // It falls with the ceiling too, or else it would hold down repeats that are dying away.
        let held = (self.returned_peak * self.fall * self.release).max(f32::MIN_POSITIVE.into());
        self.returned_peak = held + self.attack * (returned - held).max(0.0);
        let level = self.returned_peak.max(returned / MOST_OVERSHOOT);
        (HEADROOM * self.input_peak / level).min(1.0) as f32
    }
}

impl FeedbackSettings {
    fn gain(&self) -> f32 {
        self.amount / self.voices_gain.max(1.0)
    }

    fn fall_per_trip(&self) -> f32 {
        self.amount.max(FASTEST_FALL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nan_does_not_stay_in_the_loop() {
        let mut feedback = Feedback::new(StreamFormat::new(48_000, 1, 64), 64);
        feedback.prime(Some(FeedbackSettings {
            amount: 0.5,
            trip_samples: 1000,
            ..FeedbackSettings::default()
        }));
        let input = [0.1; 64];
        for bad in [f32::NAN, f32::INFINITY, f32::MAX] {
            let delayed = [bad; 64];
            feedback.run(|_| &input, |_| &delayed);
            let sum = feedback.sum(0).unwrap();
            assert!(sum.iter().all(|sample| sample.abs() <= 0.4001), "{sum:?}");
        }
        let delayed: [f32; 64] = std::array::from_fn(|n| [0.1, -0.1][n % 2]);
        for _ in 0..1500 {
            feedback.run(|_| &input, |_| &delayed);
        }
        assert!((feedback.sum(0).unwrap()[0] - 0.15).abs() < 1e-3);
    }
}
