//! `low-cut` and `high-cut`: Butterworth filters of 12 dB an octave.
//!
//! Each is a state-variable filter with trapezoidal integrators, which stays stable while it moves.

use super::smoother::Smoother;
use sinebank_math::MAX_CHANNELS;
use std::collections::VecDeque;
use std::f32::consts::{PI, SQRT_2};
use std::ops::Range;

const SMOOTHING_SECONDS: f32 = 0.005;
/// In cycles per sample. Nearer to Nyquist, the prewarped frequency grows without bound.
const HIGHEST_CORNER: f32 = 0.49;
/// Periods of the corner frequency in which a filter's ringing falls right through this range.
const RINGING_PERIODS: f32 = 9.0;
/// A filter whose state is outside this range is cleared, which rids it of denormals and NaN.
const LIVE_STATE: Range<f32> = 1e-10..1e7;

/// `None` is off.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CutSettings {
    pub low_hz: Option<f32>,
    pub high_hz: Option<f32>,
}

/// One filter at one sample.
#[derive(Clone, Copy, Default)]
struct Coefficients {
    /// The prewarped corner: each integrator's gain.
    gain: f32,
    /// Solves the loop through both integrators.
    scale: f32,
    /// How much of the output is filtered, which fades the filter in and out.
    share: f32,
}

impl Coefficients {
    /// Gives the high-pass and the low-pass output.
    fn filter(self, integrators: &mut [f32; 2], sample: f32) -> [f32; 2] {
        if self.share == 0.0 {
            *integrators = [0.0; 2];
            return [sample; 2];
        }
        let [first, second] = *integrators;
        let high = (sample - (SQRT_2 + self.gain) * first - second) * self.scale;
        let band = self.gain * high + first;
        let low = self.gain * band + second;
        let (first, second) = (2.0 * band - first, 2.0 * low - second);
        let is_live = LIVE_STATE.contains(&(first.abs() + second.abs()));
        *integrators = if is_live { [first, second] } else { [0.0; 2] };
        [high, low].map(|filtered| sample + self.share * (filtered - sample))
    }
}

/// One filter's settings as they move.
#[derive(Clone, Copy, Default)]
struct Corner {
    /// Of cycles per sample.
    log2_frequency: Smoother,
    share: Smoother,
    coefficients: Coefficients,
}

impl Corner {
    fn aim(&mut self, frequency: Option<f32>) {
        if let Some(frequency) = frequency.map(f32::log2) {
            match self.share.is_resting_at_zero() {
                true => self.log2_frequency = Smoother::resting_at(frequency),
                false => self.log2_frequency.aim(frequency),
            }
        }
        self.share.aim(frequency.map_or(0.0, |_| 1.0));
    }

    fn jump_to(frequency: Option<f32>) -> Self {
        let mut corner = Self::default();
        corner.aim(frequency);
        corner.share = Smoother::resting_at(frequency.map_or(0.0, |_| 1.0));
        corner.update(0.0);
        corner
    }

    fn next(&mut self, speed: f32) -> Coefficients {
        if !(self.share.is_resting() && self.log2_frequency.is_resting()) {
            self.update(speed);
        }
        self.coefficients
    }

    fn update(&mut self, speed: f32) {
        let gain = (PI * self.log2_frequency.next(speed).exp2()).tan();
        self.coefficients = Coefficients {
            gain,
            scale: 1.0 / (1.0 + gain * (SQRT_2 + gain)),
            share: self.share.next(speed),
        };
    }
}

#[derive(Default)]
pub struct Cuts {
    sample_rate_hz: f32,
    /// How long after a change it takes effect.
    delay_samples: u64,
    latest: CutSettings,
    /// Changes still to come, each with its time.
    changes: VecDeque<(u64, CutSettings)>,
    now_samples: u64,
    /// The low cut and the high cut.
    corners: [Corner; 2],
    integrators: [[[f32; 2]; 2]; MAX_CHANNELS],
    /// For each sample of the run, or empty if both cuts are off throughout.
    coefficients: Vec<[Coefficients; 2]>,
    output: Vec<f32>,
}

impl Cuts {
    /// `delay_samples` is how far the signal lags the controls.
    pub fn new(sample_rate_hz: u32, delay_samples: usize, max_run_samples: usize) -> Self {
        let smoothing_samples = (2.0 * SMOOTHING_SECONDS * sample_rate_hz as f32) as usize;
        Self {
            sample_rate_hz: sample_rate_hz as f32,
            delay_samples: delay_samples.saturating_sub(smoothing_samples) as u64,
            changes: VecDeque::with_capacity(delay_samples + 1),
            coefficients: Vec::with_capacity(max_run_samples),
            output: Vec::with_capacity(max_run_samples),
            ..Self::default()
        }
    }

    /// Starts the stream silent, as if `settings` had always been set.
    pub fn prime(&mut self, settings: CutSettings) {
        self.latest = settings;
        self.changes.clear();
        self.corners = self.frequencies(settings).map(Corner::jump_to);
        self.integrators = Default::default();
    }

    pub fn aim(&mut self, settings: CutSettings) {
        if std::mem::replace(&mut self.latest, settings) != settings {
            let due = self.now_samples + self.delay_samples;
            // One change a sample at most, which is what there is room for.
            self.changes.pop_back_if(|(time, _)| *time == due);
            self.changes.push_back((due, settings));
        }
    }

    pub fn ringing_samples(&self) -> usize {
        if self.is_idle() {
            return 0;
        }
        let frequencies = self.frequencies(self.latest).into_iter().flatten();
        // A filter near Nyquist rings as long as one that near to zero.
        let periods: f32 = frequencies.map(|it| 1.0 / it.min(0.5 - it)).sum();
        let settling = Smoother::SETTLING * SMOOTHING_SECONDS * self.sample_rate_hz;
        (RINGING_PERIODS * periods + settling) as usize
    }

    /// Comes before `filter` for each channel of a run of samples.
    pub fn begin_run(&mut self, samples: usize) {
        let run = self.now_samples..self.now_samples + samples as u64;
        self.now_samples = run.end;
        self.coefficients.clear();
        if self.is_idle() {
            self.integrators = Default::default();
            return;
        }
        let speed = 1.0 / (SMOOTHING_SECONDS * self.sample_rate_hz);
        for now in run {
            if let Some((_, settings)) = self.changes.pop_front_if(|(time, _)| *time <= now) {
                let frequencies = self.frequencies(settings);
                (self.corners.iter_mut().zip(frequencies)).for_each(|(corner, it)| corner.aim(it));
            }
            (self.coefficients).push(self.corners.each_mut().map(|corner| corner.next(speed)));
        }
    }

    /// `samples` may go on past the run.
    pub fn filter<'a>(&'a mut self, channel: usize, samples: &'a [f32]) -> &'a [f32] {
        if self.coefficients.is_empty() {
            return samples;
        }
        let [low_state, high_state] = &mut self.integrators[channel];
        let filter = |(&sample, [low_cut, high_cut]): (&f32, &[Coefficients; 2])| {
            let [above, _] = low_cut.filter(low_state, sample);
            let [_, between] = high_cut.filter(high_state, above);
            between
        };
        self.output.clear();
        (self.output).extend(samples.iter().zip(&self.coefficients).map(filter));
        &self.output
    }

    fn is_idle(&self) -> bool {
        self.changes.is_empty() && self.corners.iter().all(|it| it.share.is_resting_at_zero())
    }

    /// In cycles per sample.
    fn frequencies(&self, settings: CutSettings) -> [Option<f32>; 2] {
        let corners = [settings.low_hz, settings.high_hz];
        corners.map(|hz| Some((hz? / self.sample_rate_hz).min(HIGHEST_CORNER)))
    }
}
