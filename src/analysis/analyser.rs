//! The analysis of one frame, in steps that can be spread over several blocks.

use super::band_choice::BandChoice;
use super::classic::ClassicBins;
use super::forecast::Forecast;
use super::history::History;
use super::lineage::Lineage;
use super::onsets::OnsetFinder;
use super::partials::Partials;
use super::plan::Plan;
use super::spectrum::Spectrum;
use crate::controls::Mode;
use crate::lab::knob;
use realfft::RealFftPlanner;

pub struct Analyser {
    plan: Plan,
    channels: Vec<History>,
    onsets: OnsetFinder,
    forecasts: Vec<Forecast>,
    forecast_of: Vec<usize>,
    /// The forecast's share of each sample on the way to the horizon.
    blend: Vec<f32>, mirror: Vec<f32>,
    spectra: Vec<Spectrum>,
    band_choice: BandChoice,
    lineage: Lineage,
    classic: Option<ClassicBins>,
    centre: i64,
    /// Where the input gives way to the forecast: at the next onset, or where it ends.
    horizon: i64,
    onset_age_samples: Option<usize>,
    is_silent: bool,
    is_resting: bool,
    k: [f32; 3],
}

impl Analyser {
    pub fn new(plan: &Plan, channel_count: usize) -> Self {
        let mut planner = RealFftPlanner::new();
        let longest = plan.longest_window_samples();
        let history_samples = 2 * longest + plan.look_ahead_samples + 2 * plan.hop_samples;
        let top = plan.cycles_per_sample(knob("top", 10000.));
        let spectra: Vec<_> = plan
            .window_samples
            .iter()
            .map(|&length| Spectrum::new(&mut planner, length, channel_count, if length > plan.window_samples[plan.main_window] { top } else { 1.0 }))
            .collect();
        let blend_samples = plan.samples(knob("blend", 256.) / 48000.);
        let lengths: Vec<usize> = plan
            .window_samples
            .iter()
            .map(|w| knob(&format!("f{w}"), knob("f", longest as f32)) as usize)
            .collect();
        let mut unique = lengths.clone();
        unique.sort();
        unique.dedup();
        Self {
            plan: plan.clone(),
            channels: (0..channel_count)
                .map(|_| History::new(history_samples))
                .collect(),
            onsets: OnsetFinder::new(plan),
            forecasts: unique
                .iter()
                .map(|&length| {
                    let widest =
                        plan.window_samples[lengths.iter().position(|&l| l == length).unwrap()];
                    Forecast::new(
                        &mut planner,
                        length,
                        channel_count,
                        knob("mirror", 256.) as usize,
                        widest / 2 + knob("every", 1.) as usize * plan.hop_samples, top
                    )
                })
                .collect(),
            forecast_of: lengths
                .iter()
                .map(|l| unique.iter().position(|u| u == l).unwrap())
                .collect(),
            blend: (0..blend_samples)
                .map(|n| {
                    (std::f32::consts::FRAC_PI_2 * (n as f32 + 0.5) / blend_samples as f32)
                        .sin()
                        .powi(2)
                })
                .collect(),
mirror: (0..knob("mirror", 256.) as usize).map(|n| (1.5708 * n as f32 / knob("mirror", 256.)).cos().powi(2)).collect(),
            band_choice: BandChoice::new(plan, &spectra),
            lineage: Lineage::new(&spectra, plan.max_bins()),
            spectra,
            classic: (plan.mode == Mode::Classic).then(|| ClassicBins::new(plan, channel_count)),
            centre: 0,
            horizon: 0,
            onset_age_samples: None,
            is_silent: true,
            is_resting: false,
            k: [knob("every", 1.), knob("hide", 1.), knob("minblend", 32.)],
        }
    }

    pub fn reset(&mut self) {
        self.channels.iter_mut().for_each(History::reset);
        self.onsets.reset();
        self.forget_frames();
    }

    pub fn push(&mut self, channel: usize, samples: &[f32]) {
        self.channels[channel].push(samples);
    }

    /// The input of one channel around the centre of the frame under way. It reaches back by
    /// the longest window, and ahead by the look-ahead.
    pub fn input(&self, channel: usize, from_centre_samples: i64, length_samples: usize) -> &[f32] {
        self.channels[channel].stretch(self.centre + from_centre_samples, length_samples)
    }

    /// Begins the frame whose look-ahead has just arrived. At rest nothing is shifted, and one
    /// window with nothing hidden gives the input back exactly.
    pub fn begin_frame(&mut self, is_resting: bool) {
        let now = self.channels[0].now();
        self.centre = now - self.plan.look_ahead_samples as i64;
        self.horizon = now;
        self.is_resting = is_resting;
        if self.classic.is_none() {
            self.onsets.scan(&self.channels, now);
            self.onset_age_samples = self
                .onsets
                .take_passed(self.centre)
                .map(|onset| (self.centre - onset) as usize);
            if !is_resting && self.k[1] > 0.0 {
                self.horizon = self.onsets.next().unwrap_or(now);
            }
        }

        let earliest = self.centre - self.plan.longest_window_samples() as i64 / 2;
        let is_silent = self
            .channels
            .iter()
            .all(|history| history.is_silent_since(earliest));
        if is_silent && !self.is_silent {
            self.forget_frames();
        }
        self.is_silent = is_silent;
        if is_silent || self.classic.is_some() {
            return;
        }
        for forecast in &mut self.forecasts {
            let fresh = forecast.horizon
                ..forecast.horizon + self.k[0] as i64 * self.plan.hop_samples as i64;
            if !fresh.contains(&self.horizon) {
                forecast.update(&self.channels, self.horizon);
            }
        }
    }

    pub fn transform(&mut self) {
        if self.is_silent {
            return;
        }
        let known_samples = (self.horizon - self.centre) as usize;
        let room_samples = known_samples.saturating_sub(self.plan.hop_samples);
        let blend_samples = room_samples
            .clamp(self.k[2] as usize, self.blend.len())
            .min(known_samples);
        let blend_start = known_samples - blend_samples;
        for (window, spectrum) in self.spectra.iter_mut().enumerate() {
            spectrum.transform(|channel, earlier, later| {
                let half = earlier.len();
                let known = self.channels[channel]
                    .stretch(self.centre - half as i64, half + known_samples.min(half));
                earlier.copy_from_slice(&known[..half]);
                later[..known.len() - half].copy_from_slice(&known[half..]);
                if known_samples < half && (self.k[1] == 3.0 || self.k[1] == 2.0 && known_samples < self.plan.look_ahead_samples) {
                    let lead = self.mirror.len();
                    let forecast = self.forecasts[0].samples_from(channel, self.horizon - lead as i64);
                    let unknown = &mut later[known_samples..];
                    let n = unknown.len();
                    unknown.copy_from_slice(&forecast[lead..][..n]);
                    let past = self.channels[channel].stretch(self.horizon - lead as i64, lead);
                    for ((out, share), (x, f)) in unknown.iter_mut().zip(&self.mirror).zip(past.iter().rev().zip(forecast[..lead].iter().rev())) { *out += share * (x - f); }
                } else if known_samples < half {
                    let forecast = self.forecasts[self.forecast_of[window]]
                        .samples_from(channel, self.centre + blend_start as i64);
                    let (blended, unknown) = later[blend_start..].split_at_mut(blend_samples);
                    for (n, (sample, forecast)) in blended.iter_mut().zip(forecast).enumerate() {
                        *sample +=
                            self.blend[n * self.blend.len() / blend_samples] * (forecast - *sample);
                    }
                    unknown.copy_from_slice(&forecast[blend_samples..][..unknown.len()]);
                }
            });
            if self.classic.is_none() {
self.band_choice.measure(window, spectrum);
            }
        }
    }

    /// Ends the frame.
    pub fn find_partials(&mut self, partials: &mut Partials) {
        partials.clear();
        if self.is_silent {
            return;
        }
        if let Some(classic) = &mut self.classic {
            return classic.trace(&self.spectra[0], partials);
        }
self.band_choice.choose(&self.spectra, self.is_resting.then_some(self.plan.main_window), self.onset_age_samples);
        partials.onset_age_samples = self.onset_age_samples;
        self.lineage
            .trace(&self.spectra, &self.band_choice.bands, partials);
    }

    /// The power in each bin of the main window, up to Nyquist; zero in silence.
    pub fn main_power(&self) -> &[f32] {
        &self.spectra[self.plan.main_window].power
    }

    fn forget_frames(&mut self) {
        self.forecasts
            .iter_mut()
            .for_each(|forecast| forecast.horizon = i64::MIN);
        self.spectra
            .iter_mut()
            .for_each(|spectrum| spectrum.power.fill(0.0));
        self.band_choice.reset();
        self.lineage.reset();
        self.classic.iter_mut().for_each(ClassicBins::reset);
    }
}
