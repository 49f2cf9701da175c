//! `freeze` and the blurs. Both need sound that the input no longer has, so they play a
//! sines-plus-noise model of it. A blur in time makes the model follow the input slowly, and a
//! freeze stops it following.

mod arithmetic;
mod freeze;
mod gaussian;
mod merge;
mod noise;
mod saved;
mod tracks;

pub use noise::Noise;
pub use saved::{FrozenLink, FrozenSpectrum};

use crate::analysis::{AnalysisFrame, Peak};
use crate::plan::Plan;
use freeze::{Capture, Freeze, SILENT_POWER, total_power};
use merge::{Merge, MergeGains};
use noise::CELL_HZ;
use saved::FrozenPort;
use tracks::{MAX_TRACKS, SinusoidTracks};

/// Between the input and the model.
const CROSSFADE_SECONDS: f32 = 0.025;
/// In `blur-time` the power falls by 20 dB.
const TIME_CONSTANTS: f32 = 4.605;
const SHORTEST_TIME_CONSTANT_SECONDS: f32 = 0.008;
/// Blurs smaller than these are the input mixed with the model, so that they begin from nothing.
const FULL_BLUR_MS: f32 = 60.0;
const FULL_BLUR_HZ: f32 = 8.0;
/// After this many time constants of silence, 120 dB, the model is gone.
const TAIL_TIME_CONSTANTS: f32 = 27.7;
/// A loaded `freeze` switch reaches the frames later than its spectrum, by the look-ahead and
/// whatever the host adds.
const RESTORE_GRACE_SECONDS: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ModelSettings {
    pub is_frozen: bool,
    pub blur_time_ms: f32,
    pub blur_hz: f32,
}

pub struct SinesPlusNoise {
    plan: Plan,
    tracks: SinusoidTracks,
    noise: Noise,
    merge: Merge,
    port: FrozenPort,
    freeze: Freeze,
    /// The model's share of the output, 0 to 1.
    mix: f32,
    is_empty: bool,
    has_started: bool,
    heard_samples: usize,
    silent_time_constants: f32,
    /// How much longer a loaded spectrum waits for the switch.
    grace_samples: Option<usize>,
}

impl SinesPlusNoise {
    pub fn max_oscillators(plan: &Plan) -> usize {
        MAX_TRACKS + Noise::cell_count(plan)
    }

    pub fn new(plan: &Plan, channels: usize, max_regions: usize, link: &FrozenLink) -> Self {
        Self {
            plan: plan.clone(),
            tracks: SinusoidTracks::new(plan),
            noise: Noise::new(plan, channels),
            merge: Merge::new(plan, max_regions),
            port: link.connect(plan, channels),
            freeze: Freeze::Off,
            mix: 0.0,
            is_empty: true,
            has_started: false,
            heard_samples: 0,
            silent_time_constants: 0.0,
            grace_samples: None,
        }
    }

    /// Keeps what is frozen, since hosts reset whenever playback starts.
    pub fn reset(&mut self) {
        if self.freeze.is_held() {
            self.rewind();
        } else {
            self.freeze = Freeze::Off;
            self.clear();
        }
        self.merge.reset();
        (self.mix, self.heard_samples, self.has_started) = (0.0, 0, false);
    }

    /// Whether the model is switched on, or still fading out.
    pub fn is_wanted(&self, settings: ModelSettings) -> bool {
        self.mix > 0.0 || settings.is_frozen || blur_mix(settings) > 0.0
    }

    /// Whether what is heard owes more to the past than to the present input.
    pub fn outlasts_input(&self, settings: ModelSettings) -> bool {
        self.freeze.is_held() || settings.blur_time_ms >= FULL_BLUR_MS
    }

    /// Whether `freeze` is on and has caught no sound yet.
    pub fn is_waiting(&self) -> bool {
        matches!(self.freeze, Freeze::Waiting(_))
    }

    /// The frequency and power of each sinusoid.
    pub fn partials(&self) -> impl Iterator<Item = (f32, f32)> + Clone {
        (self.tracks.list.iter()).map(|track| (track.frequency, track.power()))
    }

    /// How long it sounds on after the input ends; `None` for ever.
    pub fn ringing_samples(&self, settings: ModelSettings) -> Option<usize> {
        let tail_samples = self
            .plan
            .samples(TAIL_TIME_CONSTANTS * time_constant_seconds(settings));
        (!settings.is_frozen).then(|| {
            usize::from(self.is_wanted(settings)) * (tail_samples + self.plan.span_samples())
        })
    }

    /// Mixes the model into `analysis`. `peaks` are read only if `is_wanted`.
    pub fn apply(&mut self, analysis: &mut AnalysisFrame, peaks: &[Peak], settings: ModelSettings) {
        // The first frame follows silence, so it needs no crossfade.
        let is_first_frame = !std::mem::replace(&mut self.has_started, true);
        self.heard_samples = match analysis.regions.is_empty() {
            true => 0,
            false => self.heard_samples.saturating_add(self.plan.hop_samples),
        };
        if is_first_frame && !settings.is_frozen {
            // What `reset` kept belongs to the last take, and a blur would let it ring on.
            self.clear();
        }
        self.take_restored(settings);
        self.follow_switch(settings);
        if !self.is_wanted(settings) {
            self.clear();
            return self.merge.pass(analysis, &self.noise);
        }

        if !self.is_empty {
            self.tracks.advance();
            self.noise.advance();
        }
        match self.freeze {
            Freeze::Off => self.follow(analysis, peaks, settings),
            Freeze::Waiting(capture) => self.capture(analysis, peaks, capture),
            Freeze::Held { replace_at_power } if total_power(peaks) > replace_at_power => {
                (self.freeze, self.heard_samples) = (Freeze::Waiting(Capture::default()), 0);
            }
            Freeze::Held { .. } => {}
        }

        let goal = if self.freeze.is_held() {
            1.0
        } else {
            blur_mix(settings)
        };
        let step = if is_first_frame {
            1.0
        } else {
            self.plan.hop_seconds() / CROSSFADE_SECONDS
        };
        self.mix = goal.clamp(self.mix - step, self.mix + step);
        if self.is_empty || self.mix == 0.0 {
            self.tracks
                .list
                .iter_mut()
                .for_each(|track| track.region = None);
            return self.merge.pass(analysis, &self.noise);
        }
        self.play(analysis, settings.blur_hz);
    }

    fn take_restored(&mut self, settings: ModelSettings) {
        if let Some(is_held) = self.port.check() {
            let grace = self.plan.look_ahead_samples + self.plan.samples(RESTORE_GRACE_SECONDS);
            (self.freeze, self.grace_samples) = (Freeze::Off, is_held.then_some(grace));
        }
        let Some(grace) = self.grace_samples.take() else {
            return;
        };
        if settings.is_frozen {
            self.port.load(&mut self.tracks.list, &mut self.noise.cells);
            (self.freeze, self.is_empty) = (Freeze::HELD_FOR_GOOD, false);
            self.rewind();
        } else if grace > self.plan.hop_samples {
            self.grace_samples = Some(grace - self.plan.hop_samples);
        } else {
            self.port.publish_nothing();
        }
    }

    fn follow_switch(&mut self, settings: ModelSettings) {
        if !settings.is_frozen {
            if std::mem::replace(&mut self.freeze, Freeze::Off).is_held() {
                self.port.publish_nothing();
            }
        } else if self.freeze == Freeze::Off {
            let powers = self.partials().map(|(_, power)| power);
            let power: f32 = powers.chain(self.noise.powers()).sum();
            let has_blur = !self.is_empty && self.outlasts_input(settings) && power > SILENT_POWER;
            self.set_freeze(match has_blur {
                true => Freeze::HELD_FOR_GOOD,
                false => Freeze::Waiting(Capture::default()),
            });
        }
    }

    fn capture(&mut self, analysis: &AnalysisFrame, peaks: &[Peak], capture: Capture) {
        let main_power = analysis.main_power.iter().sum();
        if capture.has_peaked(main_power) {
            return self.set_freeze(capture.hold());
        }
        self.feed(analysis, peaks, 1.0);
        self.set_freeze(capture.follow(peaks, main_power, self.heard_samples, &self.plan));
        if self.freeze == Freeze::Waiting(Capture::default()) {
            self.heard_samples = 0;
        }
    }

    fn set_freeze(&mut self, freeze: Freeze) {
        self.freeze = freeze;
        if freeze.is_held() {
            self.silent_time_constants = 0.0;
            self.port.publish(&self.tracks.list, &self.noise.cells);
        }
    }

    fn follow(&mut self, analysis: &AnalysisFrame, peaks: &[Peak], settings: ModelSettings) {
        let seconds = time_constant_seconds(settings);
        if analysis.regions.is_empty() {
            self.silent_time_constants += self.plan.hop_seconds() / seconds;
            if self.is_empty || self.silent_time_constants >= TAIL_TIME_CONSTANTS {
                return self.clear();
            }
        } else {
            self.silent_time_constants = 0.0;
        }
        // Switched on in the middle of a sound, it begins from that sound and not from silence.
        let is_late = self.is_empty && self.heard_samples > self.plan.hop_samples;
        let coefficient = if is_late {
            1.0
        } else {
            self.plan.one_pole_coefficient(seconds)
        };
        self.feed(analysis, peaks, coefficient);
    }

    fn feed(&mut self, analysis: &AnalysisFrame, peaks: &[Peak], coefficient: f32) {
        if self.is_empty {
            if peaks.is_empty() {
                return;
            }
            self.noise.rewind();
            self.is_empty = false;
        }
        self.tracks.feed(analysis, peaks, coefficient);
        self.noise
            .feed(analysis, &self.tracks.residual_scales, coefficient);
    }

    fn play(&mut self, analysis: &mut AnalysisFrame, blur_hz: f32) {
        // A partial blurred wider than a cell is no longer a sinusoid.
        let noise_share = (blur_hz / CELL_HZ).min(1.0).powi(2);
        self.noise.blur(blur_hz, &self.tracks.list, noise_share);
        // The tracks are in phase with the input and add as amplitudes; the noise adds as power.
        let input = 1.0 - self.mix;
        let gains = MergeGains {
            input,
            tracks: self.mix * (1.0 - noise_share).sqrt(),
            noise: (1.0 - input * input).sqrt(),
        };
        (self.merge).merge(analysis, &mut self.tracks.list, &self.noise, gains);
    }

    fn rewind(&mut self) {
        self.noise.rewind();
        for track in &mut self.tracks.list {
            (track.turns, track.region) = (0.0, None);
        }
    }

    fn clear(&mut self) {
        if !std::mem::replace(&mut self.is_empty, true) {
            self.tracks.list.clear();
            self.noise.cells.fill(0.0);
        }
    }
}

fn blur_mix(settings: ModelSettings) -> f32 {
    let time = settings.blur_time_ms / FULL_BLUR_MS;
    (time + settings.blur_hz / FULL_BLUR_HZ).min(1.0)
}

fn time_constant_seconds(settings: ModelSettings) -> f32 {
    (settings.blur_time_ms / 1e3 / TIME_CONSTANTS).max(SHORTEST_TIME_CONSTANT_SECONDS)
}
