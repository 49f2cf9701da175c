//! Parts held partials that lie too close for a frame's windows, such as those of two low notes.
//!
//! For a held note the past is free. A long look back gives the frequencies, and with those known,
//! least squares on a short window gives each partial's present amplitude and phase. The forecast
//! goes on from these, and the closest are taken out of the spectrum to be played by themselves.

use super::cluster::{Cluster, MAX_MEMBERS, Place};
use super::downsampler::{Downsampler, PASSBAND_TOP};
use super::sinusoid::{Sinusoid, hann_offset};
use super::spectrum::{InputSpectrum, find_peaks};
use crate::input::ChannelHistory;
use crate::plan::{Grouping, Plan};
use sinebank_math::{MAX_CHANNELS, peak};

pub const MAX_CLOSE_PARTIALS: usize = 48;
const WORKING_RATE_HZ: f32 = 6000.0;
/// At that rate, 256 and 85 ms.
const LONG_POINTS: usize = 1536;
const SHORT_POINTS: usize = 512;
/// Frequencies change slowly, so one look back serves for this long.
const LOOK_BACK_LIFE_SECONDS: f32 = 0.02;
/// In bins of the main window: how near two partials are to be close, neighbours, and unresolved.
const CLOSE_BINS: f32 = 3.5;
const NEIGHBOUR_BINS: f32 = 2.5;
const UNRESOLVED_BINS: f32 = 1.7;
/// In bins of the look back. Two that are nearer than the first in one channel are one partial that
/// beats, and so are two in different channels that are nearer than the second.
const LEAST_APART_BINS: f32 = 2.3;
const SAME_BINS: f32 = 0.7;
const LOWEST_BIN: usize = 4;
/// Partials within 70 cents may be the sidebands of one note's vibrato, which must stay together.
/// They are parted only if they are this much steadier still.
const LEAST_NOTE_RATIO: f32 = 1.04;
const SIDEBAND_MISFIT_SHARE: f32 = 0.03;
/// A partial counts down to 35 dB below the loudest, and 20 dB below its neighbour.
const FAINTEST_POWER: f32 = 3e-4;
const FAINTEST_NEIGHBOUR_POWER: f32 = 0.01;
/// They have stopped if the latest 8 ms are 7 dB quieter than they would be.
const LATEST_POINTS: i64 = 48;
const STOPPED_POWER: f32 = 0.2;

/// A cluster is taken in under the first limits, and kept under the second.
const LIMITS: [Limits; 2] = [
    Limits {
        long_misfit: 0.01,
        short_misfit: 0.005,
    },
    Limits {
        long_misfit: 0.08,
        short_misfit: 0.05,
    },
];

/// The most power that steady sinusoids may leave unexplained, as a share of a cluster's.
struct Limits {
    long_misfit: f32,
    short_misfit: f32,
}

pub struct ClosePartials {
    downsampler: Downsampler,
    long: InputSpectrum,
    short: InputSpectrum,
    /// These three are scratch space for the look back.
    power: Vec<f32>,
    peaks: Vec<u32>,
    peak_places: Vec<Place>,
    /// From the last look back, from low to high, in cycles per sample of the working rate.
    places: Vec<Place>,
    /// Those that were found in the last frame.
    found: Vec<f32>,
    looked_back_at: Option<i64>,
    life_samples: i64,
    factor: f32,
    close: f32,
    cluster: Cluster,
}

impl ClosePartials {
    /// `None` if the plan's windows are so long as to need no help, or so short that it would blur them.
    pub fn new(plan: &Plan, channels: usize) -> Option<Self> {
        let factor = plan.samples(1.0 / WORKING_RATE_HZ);
        let main_points = (plan.main_window_samples() / factor) as f32;
        let close = CLOSE_BINS / main_points;
        let is_useful = close > LEAST_APART_BINS / LONG_POINTS as f32
            && main_points > 0.8 * SHORT_POINTS as f32
            && plan.grouping == Grouping::PeakRegions;
        let history = |_| ChannelHistory::new(LONG_POINTS + plan.look_ahead_samples / factor + 2);
        is_useful.then(|| Self {
            downsampler: Downsampler::new(factor, 0, (0..channels).map(history).collect()),
            long: InputSpectrum::new(LONG_POINTS, channels, PASSBAND_TOP),
            short: InputSpectrum::new(SHORT_POINTS, channels, PASSBAND_TOP),
            peaks: Vec::with_capacity(LONG_POINTS),
            power: Vec::with_capacity(LONG_POINTS),
            peak_places: Vec::with_capacity(LONG_POINTS * channels),
            places: Vec::with_capacity(MAX_CLOSE_PARTIALS),
            found: Vec::with_capacity(MAX_CLOSE_PARTIALS),
            looked_back_at: None,
            life_samples: plan.samples(LOOK_BACK_LIFE_SECONDS) as i64,
            factor: factor as f32,
            close,
            cluster: Cluster::new(channels),
        })
    }

    pub fn reset(&mut self) {
        self.downsampler.reset();
        self.forget();
    }

    /// For a frame that needs none.
    pub fn forget(&mut self) {
        self.found.clear();
        self.looked_back_at = None;
    }

    /// Call it in every frame.
    pub fn read(&mut self, input: &[ChannelHistory]) {
        self.downsampler.read(input, input[0].now());
    }

    /// Appends them as they are at `centre`, from low to high. Uses no input after `horizon`.
    pub fn find(&mut self, centre: i64, horizon: i64, partials: &mut Vec<Sinusoid>) {
        let end = self.downsampler.horizon(horizon);
        if (self.looked_back_at).is_none_or(|time| centre - time >= self.life_samples) {
            self.looked_back_at = Some(centre);
            self.look_back(end);
        }
        if !self.places.is_empty() {
            let spectrum = self.short.transform(&self.downsampler.output, end);
            let lag_samples = centre - self.downsampler.input_time(end - SHORT_POINTS as i64 / 2);
            for members in self
                .places
                .chunk_by(|a, b| b.frequency - a.frequency < self.close)
            {
                self.cluster.load(spectrum, members);
                self.cluster.fit(false);
                if self.cluster.misfit() < limits(&self.found, members[0].frequency).short_misfit {
                    partials.extend(self.cluster.members.iter().map(|member| {
                        let frequency = member.frequency / self.factor;
                        Sinusoid {
                            frequency,
                            ..*member
                        }
                        .after(lag_samples as f32)
                    }));
                }
            }
        }
        if !partials.is_empty() && self.have_stopped(partials, centre, end) {
            partials.clear();
        }
        self.found.clear();
        (self.found).extend(partials.iter().map(|it| it.frequency * self.factor));
    }

    /// The short window is slow to show a sudden end, and the partials would ring on.
    fn have_stopped(&self, partials: &[Sinusoid], centre: i64, end: i64) -> bool {
        let (mut real_power, mut expected_power) = (0.0, 0.0);
        for time in (end - LATEST_POINTS..end).step_by(5) {
            let samples = (self.downsampler.input_time(time) - centre) as f32;
            let mut expected = [0.0; MAX_CHANNELS];
            for partial in partials {
                let later = partial.after(samples).phasors;
                (expected.iter_mut().zip(later)).for_each(|(sum, it)| *sum += it.re);
            }
            for (history, expected) in self.downsampler.output.iter().zip(expected) {
                real_power += history.slice(time, 1)[0].powi(2);
                expected_power += expected * expected;
            }
        }
        real_power < STOPPED_POWER * expected_power
    }

    fn look_back(&mut self, end: i64) {
        self.long.transform(&self.downsampler.output, end);
        self.find_peaks();
        self.places.clear();
        for places in (self.peak_places).chunk_by(|a, b| b.frequency - a.frequency < self.close) {
            let room = MAX_MEMBERS.min(MAX_CLOSE_PARTIALS - self.places.len());
            if !(2..=room).contains(&places.len()) {
                continue;
            }
            self.cluster.load(&self.long.spectrum, places);
            self.cluster.fit(true);
            let fitted = self.cluster.places();
            let are_apart = fitted.clone().zip(fitted.clone().skip(1)).all(|(a, b)| {
                let apart_bins = (b.frequency - a.frequency) * LONG_POINTS as f32;
                apart_bins
                    > if a.channels & b.channels == 0 {
                        SAME_BINS
                    } else {
                        LEAST_APART_BINS
                    }
            });
            let may_be_sidebands =
                (places.array_windows()).any(|[a, b]| b.frequency < LEAST_NOTE_RATIO * a.frequency);
            let mut limit = limits(&self.found, places[0].frequency).long_misfit;
            if may_be_sidebands {
                limit *= SIDEBAND_MISFIT_SHARE;
            }
            if are_apart && self.cluster.misfit() < limit {
                self.places.extend(fitted);
            }
        }
    }

    /// Lists each channel's peaks, and joins those that are one partial.
    fn find_peaks(&mut self) {
        let (spectrum, channels) = (&self.long.spectrum, self.downsampler.output.len());
        let faintest = FAINTEST_POWER * peak(&spectrum.power);
        let (width, reach) = (
            spectrum.bin_width(),
            (self.close * LONG_POINTS as f32) as usize + 1,
        );
        self.peak_places.clear();
        for channel in 0..channels {
            let power = &mut self.power;
            power.resize(spectrum.power.len(), 0.0);
            spectrum.write_channel_power(channel, power);
            find_peaks(power, &mut self.peaks);
            for bin in self.peaks.iter().map(|&bin| bin as usize) {
                let around =
                    &spectrum.power[bin.saturating_sub(reach)..power.len().min(bin + reach + 1)];
                if bin > LOWEST_BIN
                    && power[bin] > faintest
                    && power[bin] > FAINTEST_NEIGHBOUR_POWER * peak(around)
                {
                    let offset = hann_offset([bin - 1, bin, bin + 1].map(|it| power[it].sqrt()));
                    self.peak_places.push(Place {
                        frequency: (bin as f32 + offset) * width,
                        channels: 1 << channel,
                    });
                }
            }
        }
        (self.peak_places).sort_unstable_by_key(|it| it.frequency.to_bits());
        self.peak_places.dedup_by(|next, kept| {
            let is_same = next.frequency - kept.frequency < SAME_BINS * width;
            kept.channels |= if is_same { next.channels } else { 0 };
            is_same
        });
        // A partial may be faint in any other channel, unless that has one of its own too near it.
        for index in 0..self.peak_places.len() {
            let (own, all) = (self.peak_places[index], &self.peak_places);
            let around = &all[index.saturating_sub(channels)..all.len().min(index + channels + 1)];
            let near = (around.iter())
                .filter(|it| (it.frequency - own.frequency).abs() < LEAST_APART_BINS * width);
            let taken = near.fold(0, |taken, it| taken | it.channels);
            self.peak_places[index].channels |= !taken & (u8::MAX >> (MAX_CHANNELS - channels));
        }
    }
}

/// With a true forecast the longest window parts most of them, and more exactly. Leaves the rest, and
/// their near neighbours, whose peaks would be disturbed by what is left of them.
pub fn keep_unresolved(partials: &mut Vec<Sinusoid>, plan: &Plan) {
    let bin_width = 1.0 / plan.main_window_samples() as f32;
    let are_within =
        |a: &Sinusoid, b: &Sinusoid, bins| b.frequency - a.frequency < bins * bin_width;
    let (mut is_kept, mut start) = ([false; MAX_CLOSE_PARTIALS], 0);
    for run in partials.chunk_by(|a, b| are_within(a, b, NEIGHBOUR_BINS)) {
        let is_unresolved = run
            .array_windows()
            .any(|[a, b]| are_within(a, b, UNRESOLVED_BINS));
        is_kept[start..][..run.len()].fill(is_unresolved);
        start += run.len();
    }
    let mut is_kept = is_kept.into_iter();
    partials.retain(|_| is_kept.next() == Some(true));
}

fn limits(found: &[f32], frequency: f32) -> &'static Limits {
    let is_it = |known: &f32| (known - frequency).abs() * (LONG_POINTS as f32) < 1.0;
    &LIMITS[usize::from(found.iter().any(is_it))]
}
