//! The lengths and methods that a mode, a window and a sample rate come to. Stages read these,
//! and never ask for the mode.

/// Lengths are chosen at this rate and scaled to the stream's.
const REFERENCE_RATE_HZ: f32 = 48_000.0;
/// Hops and windows are multiples of this many samples at the reference rate.
const QUANTUM: usize = 32;
const LIVE_LATENCY: usize = 576;
/// How far back the linear predictor reads, below Live's longest latency.
const PREDICTOR_SECONDS: f32 = 0.005;
/// A short one makes up for the look-ahead that spreading takes. Counted at the rate that is analysed.
const SPREAD_PREDICTOR_TAPS: usize = 64;
const STEADY_TOP_HZ: f32 = 10_000.0;
pub const MAX_WINDOWS: usize = 4;
/// High sample rates are analysed at a fraction of themselves that is no lower than this.
const LEAST_DECIMATED_RATE_HZ: usize = 44_000;
/// How far the filter for that reads to either side, in samples at the lower rate.
pub const DECIMATION_REACH_SAMPLES: usize = 24;

/// How far leakage across a seam between two windows is followed, in the shorter one's bins.
pub const SEAM_REACH_BINS: usize = 3;
pub const MOST_BINS_PER_SEAM: usize = 2 * SEAM_REACH_BINS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Studio,
    Live,
    Classic,
}

/// How the bins of a spectrum get their frequency and phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// The bins around each peak move together.
    PeakRegions,
    /// Each bin is a region of its own, as in the plain phase vocoder.
    SingleBins,
}

/// The curve along which one frame gives way to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crossfade {
    Linear,
    RaisedCosine,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub grouping: Grouping,
    pub crossfade: Crossfade,
    /// Whether the later half of the main window is mostly forecast.
    pub has_short_look_ahead: bool,
    /// How clearly each window must win a band, as a factor.
    pub window_margins: Vec<f32>,
    pub sample_rate_hz: f32,
    /// The synthesis hop: output samples from one frame to the next.
    pub hop_samples: usize,
    /// How much input past a frame's centre has arrived when it is analysed.
    pub look_ahead_samples: usize,
    /// How long a frame's work is spread out, so that no short block gets all of it.
    pub spread_samples: usize,
    /// The length of the linear predictor that makes up for a look-ahead shorter than Live's longest.
    pub predictor_taps: Option<usize>,
    /// Longest first.
    pub window_samples: Vec<usize>,
    /// Which of them `window` names.
    pub main_window: usize,
    /// How many cells of frequency the windows are compared in. Each has whole bins of every window.
    pub cell_count: usize,
    /// The width of the unit that `bins` counts, in cycles per sample.
    pub nominal_bin_width: f32,
    /// Whether the analysis hop follows a time map, and not the synthesis hop.
    pub is_stretched: bool,
    /// What can be heard is analysed at the sample rate divided by this.
    pub decimation: usize,
}

impl Plan {
    /// `window` is counted at 48 kHz.
    pub fn new(mode: Mode, window: usize, sample_rate_hz: u32) -> Self {
        let scale = sample_rate_hz as f32 / REFERENCE_RATE_HZ;
        let quantum = nearest_smooth_number(QUANTUM as f32 * scale);
        let whole = |length: usize| length * quantum / QUANTUM;

        let (hop, lengths) = match mode {
            Mode::Studio => (
                (window / 16).clamp(64, 512),
                vec![2 * window, window, window / 2, window / 4],
            ),
            // With so little look-ahead, Live needs its short windows whatever the setting.
            Mode::Live => {
                let short = (window / 4).min(1024);
                (
                    (window / 8).min(LIVE_LATENCY / 3),
                    vec![window * 3 / 2, window, 2 * short, short],
                )
            }
            Mode::Classic => ((window / 8).min(256), vec![window]),
        };
        // The more of a window is forecast, the sparser it looks, and the clearer it must win.
        // So must the shortest, which merges neighbouring partials.
        let margins: &[f32] = match mode {
            Mode::Live => &[1.12, 1.07, 1.0, 1.02],
            Mode::Studio | Mode::Classic => &[1.1, 1.0, 1.0, 1.07],
        };
        // A shorter window is too near zero at the ends of the span to be divided out.
        let windows = Vec::from_iter(lengths.into_iter().filter(|&length| length >= 4 * hop));
        let mut window_margins = margins[..windows.len()].to_vec();
        if let [_, .., shortest] = &mut window_margins[..] {
            *shortest = shortest.max(margins[MAX_WINDOWS - 1]);
        }

        let hop_samples = whole(hop);
        let spread_samples = if mode == Mode::Live {
            0
        } else {
            hop_samples * 3 / 4
        };
        let fill = |latency: usize| {
            let latency_samples = latency * sample_rate_hz as usize / REFERENCE_RATE_HZ as usize;
            latency_samples
                .saturating_sub(hop_samples + spread_samples)
                .max(hop_samples)
        };
        let (grouping, crossfade) = match mode {
            Mode::Studio | Mode::Live => (Grouping::PeakRegions, Crossfade::RaisedCosine),
            Mode::Classic => (Grouping::SingleBins, Crossfade::Linear),
        };
        let can_divide = |factor: &usize| {
            grouping == Grouping::PeakRegions
                && quantum.is_multiple_of(*factor)
                && sample_rate_hz as usize / factor >= LEAST_DECIMATED_RATE_HZ
        };
        Self {
            decimation: [16, 8, 4, 2].into_iter().find(can_divide).unwrap_or(1),
            grouping,
            crossfade,
            has_short_look_ahead: mode == Mode::Live,
            window_margins,
            sample_rate_hz: sample_rate_hz as f32,
            hop_samples,
            look_ahead_samples: match mode {
                // The last samples of the main window weigh next to nothing, and are forecast.
                Mode::Studio => fill(window / 2 + hop * 11 / 8),
                Mode::Live => fill(LIVE_LATENCY),
                Mode::Classic => whole(window) / 2,
            },
            spread_samples,
            predictor_taps: None,
            main_window: windows
                .iter()
                .position(|&length| length == window)
                .unwrap_or(0),
            cell_count: whole(
                windows
                    .iter()
                    .fold(512, |shortest, &length| length.min(shortest))
                    / 2,
            ),
            window_samples: windows.into_iter().map(whole).collect(),
            nominal_bin_width: 1.0 / (window as f32 * scale),
            is_stretched: false,
        }
    }

    /// Live as it is played, with a latency of up to 12 ms.
    pub fn with_latency(mut self, latency_ms: usize) -> Self {
        let latency_samples = latency_ms * self.sample_rate_hz as usize / 1000;
        let (factor, is_shortened) = (self.decimation, latency_samples < self.latency_samples());
        let whole = |samples: usize| samples / factor * factor;
        // From 176.4 kHz up, a short block has too little time for a whole frame.
        if factor >= 4 {
            self.spread_samples = whole((latency_samples / 12).min(self.hop_samples / 4));
            self.predictor_taps = Some(SPREAD_PREDICTOR_TAPS * factor);
        }
        let rest_samples = latency_samples - self.spread_samples;
        if is_shortened {
            // A frame's later half must lie in the input that has arrived.
            let most_samples = (rest_samples - factor * self.filter_samples()) / 2;
            let hop_samples = (latency_samples * 4 / 9).min(most_samples);
            self.hop_samples = whole(hop_samples.min(self.hop_samples));
            self.predictor_taps = Some(self.samples(PREDICTOR_SECONDS));
        }
        self.look_ahead_samples = rest_samples - self.hop_samples;
        self
    }

    /// A stretch has no deadline, so it waits for the whole of every window. Its frames can fall on
    /// any sample, so it decimates nothing.
    pub fn for_stretch(self) -> Self {
        Self {
            is_stretched: true,
            decimation: 1,
            has_short_look_ahead: false,
            look_ahead_samples: self.longest_window_samples() / 2,
            ..self
        }
    }

    /// The same lengths, counted at the rate that is analysed.
    pub fn decimated(&self) -> Self {
        let factor = self.decimation;
        Self {
            sample_rate_hz: self.sample_rate_hz / factor as f32,
            hop_samples: self.hop_samples / factor,
            look_ahead_samples: self.look_ahead_samples / factor - self.filter_samples(),
            spread_samples: self.spread_samples / factor,
            predictor_taps: self.predictor_taps.map(|taps| taps / factor),
            window_samples: Vec::from_iter(self.window_samples.iter().map(|it| it / factor)),
            cell_count: self.cell_count / factor,
            nominal_bin_width: self.nominal_bin_width * factor as f32,
            decimation: 1,
            ..self.clone()
        }
    }

    /// The look-ahead that decimation uses up, in samples at the lower rate.
    fn filter_samples(&self) -> usize {
        usize::from(self.decimation > 1) * DECIMATION_REACH_SAMPLES
    }

    /// Where in the hop the forecast is renewed, if a frame's other work is over early.
    pub fn early_forecast_samples(&self) -> Option<usize> {
        (self.spread_samples < self.hop_samples / 2).then_some(self.hop_samples * 2 / 3)
    }

    /// From an input sample to its output, before any allowance for a device.
    pub fn latency_samples(&self) -> usize {
        self.look_ahead_samples + self.spread_samples + self.hop_samples
    }

    pub fn samples(&self, seconds: f32) -> usize {
        ((seconds * self.sample_rate_hz).round() as usize).max(1)
    }

    pub fn hop_seconds(&self) -> f32 {
        self.hop_samples as f32 / self.sample_rate_hz
    }

    /// The share of the way to its goal that a one-pole filter goes in one hop.
    pub fn one_pole_coefficient(&self, time_constant_seconds: f32) -> f32 {
        1.0 - (-self.hop_seconds() / time_constant_seconds).exp()
    }

    pub fn cycles_per_sample(&self, hz: f32) -> f32 {
        hz / self.sample_rate_hz
    }

    /// A frame sounds for one hop either side of its centre.
    pub fn span_samples(&self) -> usize {
        2 * self.hop_samples
    }

    pub fn longest_window_samples(&self) -> usize {
        self.window_samples[0]
    }

    pub fn main_window_samples(&self) -> usize {
        self.window_samples[self.main_window]
    }

    pub fn shortest_window_samples(&self) -> usize {
        self.window_samples[self.window_samples.len() - 1]
    }

    /// The longest window and the forecast stop here, in cycles per sample. Higher partials are
    /// seldom steady enough to repay the work.
    pub fn steady_top(&self) -> f32 {
        self.cycles_per_sample(STEADY_TOP_HZ)
    }

    /// The most bins, and so the most regions, that a frame can have.
    pub fn max_bins(&self) -> usize {
        self.longest_window_samples() / 2 + 1 + self.cell_count * MOST_BINS_PER_SEAM
    }

    /// For each window a gain curve that undoes it over the span, then a flat one for plain sinusoids.
    pub fn window_compensation(&self) -> Vec<Vec<f32>> {
        let times = (0..self.span_samples()).map(|n| n as f64 - self.hop_samples as f64);
        let undo = |&length: &usize| {
            let hann = |time: f64| (std::f64::consts::PI * time / length as f64).cos().powi(2);
            times
                .clone()
                .map(|time| hann(time).recip() as f32)
                .collect()
        };
        let flat = vec![1.0; self.span_samples()];
        self.window_samples.iter().map(undo).chain([flat]).collect()
    }

    /// The layer after the windows' own.
    pub fn flat_layer(&self) -> usize {
        self.window_samples.len()
    }
}

/// The nearest number with no prime factor above 7, which FFTs handle well.
fn nearest_smooth_number(target: f32) -> usize {
    let is_smooth = |&number: &usize| {
        let mut rest = number;
        for prime in [2, 3, 5, 7] {
            while rest.is_multiple_of(prime) {
                rest /= prime;
            }
        }
        rest == 1
    };
    let distance = |&number: &usize| (number as f32 / target).ln().abs();
    let candidates = (2..=2 * target as usize + 2).filter(is_smooth);
    candidates
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .unwrap_or(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_window_is_even_and_holds_whole_cells() {
        for mode in [Mode::Studio, Mode::Live, Mode::Classic] {
            for window in [512, 4096, 16384] {
                for rate_hz in [8_000, 44_100, 48_000, 192_000] {
                    let plan = Plan::new(mode, window, rate_hz);
                    assert!(plan.window_samples.is_sorted_by(|a, b| a >= b));
                    for &length in &plan.window_samples {
                        assert!(length.is_multiple_of(2 * plan.cell_count), "{plan:?}");
                        assert!(length >= 2 * plan.span_samples(), "{plan:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn the_shortest_window_keeps_its_margin_when_a_shorter_is_dropped() {
        for window in [512, 4096] {
            let plan = Plan::new(Mode::Studio, window, 48_000);
            assert_eq!(plan.window_margins.len(), plan.window_samples.len());
            assert_eq!(plan.window_margins.last(), Some(&1.07));
        }
        assert_eq!(Plan::new(Mode::Studio, 512, 48_000).window_samples.len(), 3);
    }

    #[test]
    fn latencies_are_those_in_the_manual() {
        let latency = |mode| Plan::new(mode, 4096, 48_000).latency_samples();
        let modes = [Mode::Studio, Mode::Live, Mode::Classic];
        assert_eq!(modes.map(latency), [2400, 576, 2496]);
    }
}
