//! The first step of the analysis: keeps the input and tracks its fundamental. It cuts each frame's
//! samples, and continues them where the input has not arrived or an onset must stay hidden.

use super::close_partials::{ClosePartials, MAX_CLOSE_PARTIALS, keep_unresolved};
use super::downsampler::Downsampler;
use super::f0::F0Tracker;
use super::forecast::Forecast;
use super::needs::{Need, Needs};
use super::onsets::OnsetFinder;
use super::pitch::Pitch;
use super::recent_peak::RecentPeak;
use super::repetition::Repetition;
use super::segment::Segment;
use super::sinusoid::Sinusoid;
use super::spectrum::InputSpectrum;
use super::undecimated::UndecimatedCutter;
use super::voicing::{self, Voicing};
use crate::input::{ChannelHistory, input_history};
use crate::plan::{Grouping, Plan};

/// What is known of a frame before its spectra are.
#[derive(Clone, Copy, Default)]
pub struct FrameHeader {
    pub needs: Needs,
    pub pitch: Option<Pitch>,
    pub input_peak: f32,
    /// Input samples from the last frame's centre to this one's.
    pub hop_samples: usize,
    pub onset_age_samples: Option<usize>,
    /// Then the segments are not filled.
    pub is_silent: bool,
    /// Decided here only with a short look-ahead.
    pub is_voiced: bool,
}

pub struct FrameInput {
    pub header: FrameHeader,
    /// Those that no window parts, as at the centre, from low to high.
    pub close_partials: Vec<Sinusoid>,
    /// The longest window, at the decimated rate.
    pub segment: Segment,
    /// The main window at the input's own rate, where that is higher.
    pub undecimated: Option<Segment>,
}

impl FrameInput {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        Self {
            header: FrameHeader::default(),
            close_partials: Vec::with_capacity(MAX_CLOSE_PARTIALS),
            segment: Segment::new(plan.longest_window_samples() / plan.decimation, channels),
            undecimated: (plan.decimation > 1)
                .then(|| Segment::new(plan.main_window_samples(), channels)),
        }
    }
}

pub struct Framer {
    plan: Plan,
    input: Vec<ChannelHistory>,
    /// Of the last frame.
    centre: Option<i64>,
    peak: RecentPeak,
    tracker: F0Tracker,
    tracker_need: Need,
    onsets: Option<OnsetFinder>,
    high_rate: Option<(Downsampler, UndecimatedCutter)>,
    close_partials: Option<ClosePartials>,
    cutter: SegmentCutter,
    /// Where the last frame's look-ahead ended, unless it was silent or hid an onset.
    open_horizon: Option<i64>,
}

impl Framer {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        Self {
            plan: plan.clone(),
            input: input_history(plan, channels),
            centre: None,
            peak: RecentPeak::new(plan),
            tracker: F0Tracker::new(plan, channels),
            tracker_need: Need::No,
            onsets: (plan.grouping == Grouping::PeakRegions).then(|| OnsetFinder::new(plan)),
            high_rate: (plan.decimation > 1).then(|| {
                let (centre, output) = (
                    -(plan.look_ahead_samples as i64),
                    input_history(&plan.decimated(), channels),
                );
                (
                    Downsampler::new(plan.decimation, centre, output),
                    UndecimatedCutter::new(plan),
                )
            }),
            close_partials: ClosePartials::new(plan, channels),
            cutter: SegmentCutter::new(plan.decimated(), channels),
            open_horizon: None,
        }
    }

    pub fn reset(&mut self) {
        self.input.iter_mut().for_each(ChannelHistory::reset);
        (self.centre, self.tracker_need) = (None, Need::No);
        self.peak.reset();
        self.tracker.stop();
        self.onsets.iter_mut().for_each(OnsetFinder::reset);
        if let Some((downsampler, _)) = &mut self.high_rate {
            downsampler.reset();
        }
        self.close_partials
            .iter_mut()
            .for_each(ClosePartials::reset);
        self.cutter.reset();
        self.open_horizon = None;
    }

    pub fn push(&mut self, channel: usize, samples: &[f32]) {
        self.input[channel].push(samples);
    }

    /// Cuts the frame whose look-ahead ends with the input.
    pub fn cut(&mut self, needs: Needs, frame: &mut FrameInput) {
        let (input, now) = (&self.input[..], self.input[0].now());
        let centre = now - self.plan.look_ahead_samples as i64;
        let earliest = centre - self.plan.longest_window_samples() as i64 / 2;
        if self.tracker_need.restarts_for(needs.fundamental) {
            self.tracker.stop();
        }
        if needs.fundamental != Need::No {
            self.tracker.update(input, centre);
        }
        let last_centre = self.centre.replace(centre);
        let mut header = FrameHeader {
            needs,
            pitch: self.tracker.pitch(),
            input_peak: self.peak.since(input, earliest),
            hop_samples: last_centre.map_or(self.plan.hop_samples, |it| (centre - it) as usize),
            is_silent: (input.iter()).all(|history| history.is_silent_since(earliest)),
            ..FrameHeader::default()
        };
        debug_assert!(header.hop_samples <= 2 * self.plan.longest_window_samples());
        // Where the input gives way to the forecast: at the next onset, or where it ends.
        let mut horizon = now;
        if let Some(onsets) = &mut self.onsets {
            onsets.scan(input, now);
            header.onset_age_samples =
                (onsets.take_passed(centre)).map(|at| (centre - at) as usize);
            horizon = onsets.next().filter(|_| !needs.is_exact).unwrap_or(now);
        }
        if let Some((downsampler, _)) = &mut self.high_rate {
            downsampler.read(input, now);
        }
        frame.close_partials.clear();
        if let Some(close) = &mut self.close_partials {
            close.read(input);
            match header.is_silent || needs.is_exact {
                true => close.forget(),
                false => close.find(centre, horizon, &mut frame.close_partials),
            }
        }
        let known = frame.close_partials.iter().map(|it| Sinusoid {
            frequency: it.frequency * self.plan.decimation as f32,
            ..*it
        });
        let known_at = (self.high_rate.as_ref()).map_or(centre, |(it, _)| it.centre(centre));
        self.cutter.forecast.set_known(known, known_at);
        keep_unresolved(&mut frame.close_partials, &self.plan);

        self.open_horizon = (!header.is_silent && horizon == now).then_some(now);
        if header.is_silent {
            self.cutter.reset();
        } else if let Some(((downsampler, cutter), undecimated)) =
            self.high_rate.as_ref().zip(frame.undecimated.as_mut())
        {
            let times = (downsampler.centre(centre), downsampler.horizon(horizon));
            let decimated = decimated_header(header, self.plan.decimation);
            header.is_voiced =
                (self.cutter).cut(&downsampler.output, times, decimated, &mut frame.segment);
            let continuation = needs.is_exact.then_some(&frame.segment);
            cutter.cut(input, centre, horizon, continuation, undecimated);
        } else {
            header.is_voiced =
                (self.cutter).cut(input, (centre, horizon), header, &mut frame.segment);
        }
        frame.header = header;
    }

    /// Renews the forecast between two frames, if the next would have to.
    pub fn forecast_early(&mut self) {
        let Some(horizon) = self.open_horizon else {
            return;
        };
        let (input, next_horizon) = (&self.input, horizon + self.plan.hop_samples as i64);
        if let Some((downsampler, _)) = &mut self.high_rate {
            downsampler.read(input, input[0].now());
            (self.cutter).forecast_early(&downsampler.output, downsampler.horizon(next_horizon));
        } else {
            self.cutter.forecast_early(input, next_horizon);
        }
    }
}

fn decimated_header(mut header: FrameHeader, decimation: usize) -> FrameHeader {
    header.onset_age_samples = header.onset_age_samples.map(|age| age / decimation);
    if let Some(pitch) = &mut header.pitch {
        pitch.frequency *= decimation as f32;
    }
    header
}

/// Works at the decimated rate throughout.
struct SegmentCutter {
    forecast: Forecast,
    repetition: Repetition,
    /// With a short look-ahead, the latest input is judged: a forecast makes any sound look voiced.
    latest_voicing: Option<(Voicing, InputSpectrum)>,
    uses_forecast: bool,
}

impl SegmentCutter {
    fn new(plan: Plan, channels: usize) -> Self {
        let main_samples = plan.main_window_samples();
        let lag_samples = (main_samples / 2).saturating_sub(plan.look_ahead_samples);
        let top = plan.cycles_per_sample(1.1 * voicing::TOP_HZ);
        Self {
            latest_voicing: plan.has_short_look_ahead.then(|| {
                let spectrum = InputSpectrum::new(main_samples, channels, top);
                (
                    Voicing::new(&plan, lag_samples / plan.hop_samples),
                    spectrum,
                )
            }),
            forecast: Forecast::new(&plan, channels),
            repetition: Repetition::new(&plan),
            uses_forecast: false,
        }
    }

    fn reset(&mut self) {
        self.forecast.reset();
        if let Some((voicing, _)) = &mut self.latest_voicing {
            voicing.reset();
        }
    }

    /// Returns whether the latest input is voiced, if it judges that.
    fn cut(
        &mut self,
        input: &[ChannelHistory],
        (centre, horizon): (i64, i64),
        header: FrameHeader,
        segment: &mut Segment,
    ) -> bool {
        let length = segment.length_samples();
        let start = centre - length as i64 / 2;
        let known = length.min((horizon - start) as usize);
        segment.begin_with(input, start..start + known as i64);

        let voiced = self.latest_voicing.as_mut().and_then(|(voicing, latest)| {
            voicing.decide(
                header.needs.grouping,
                header.pitch,
                || latest.transform(input, horizon),
                header.onset_age_samples,
            )
        });
        let period_samples = self.period_to_repeat(voiced);
        self.uses_forecast = known < length && period_samples.is_none();
        if self.uses_forecast && !self.forecast.serves(horizon) {
            self.forecast.renew(input, horizon);
        }
        if known < length {
            for (channel, history) in input.iter().enumerate() {
                let future = &mut segment.channel_mut(channel)[known..];
                match period_samples {
                    Some(period) => {
                        let predictor = self.forecast.predictor(input, horizon);
                        (self.repetition).write(history, horizon, period, predictor, future)
                    }
                    None => self.forecast.write(channel, history, horizon, future),
                }
            }
        }
        voiced.is_some()
    }

    /// A voice that moves is forecast by repeating its last period.
    fn period_to_repeat(&self, voiced: Option<Pitch>) -> Option<f32> {
        let period_samples = voiced
            .filter(|pitch| pitch.steadiness() < 1.0)?
            .frequency
            .recip();
        self.repetition
            .fits(period_samples)
            .then_some(period_samples)
    }

    fn forecast_early(&mut self, input: &[ChannelHistory], next_horizon: i64) {
        if self.uses_forecast && !self.forecast.serves(next_horizon) {
            self.forecast.renew(input, input[0].now());
        }
    }
}
