//! The buses' delays, which glide as a tape's would when they are moved.

use super::drift::ValueNoise;
use super::settings::ExpansionSettings;
use super::swarm::delay_share;
use super::sync::LONGEST_DELAY_MS;
use crate::plan::Plan;
use crate::voices::VOICE_COUNT;
use sinebank_bank::MAX_BUSES;

const GLIDE_SECONDS: f32 = 0.04;
/// A delay changes by at most these shares of a sample in each sample: a fifth up, or down.
const STEEPEST_FALL: f64 = 1.0 / 3.0;
const STEEPEST_RISE: f64 = 0.5;
const ARRIVED_SAMPLES: f64 = 0.01;
const SLOWEST_DRIFT_HZ: f32 = 0.15;

/// A slew limiter, then a one-pole filter, so that the pitch of a glide has no step.
#[derive(Clone, Copy, Default)]
struct Glide {
    limited: f64,
    samples: f64,
}

pub struct Delays {
    voices: [Glide; VOICE_COUNT],
    spread: Glide,
    drift: Glide,
    noise: ValueNoise,
    coefficient: f64,
    hop_samples: f64,
    samples_per_ms: f64,
}

impl Delays {
    pub fn new(plan: &Plan) -> Self {
        Self {
            voices: Default::default(),
            spread: Glide::default(),
            drift: Glide::default(),
            noise: ValueNoise::new(SLOWEST_DRIFT_HZ, plan.hop_seconds()),
            coefficient: plan.one_pole_coefficient(GLIDE_SECONDS).into(),
            hop_samples: plan.hop_samples as f64,
            samples_per_ms: f64::from(plan.sample_rate_hz) / 1000.0,
        }
    }

    /// Moves on one hop. A delay that nothing was passing through goes straight to its goal.
    pub fn follow(
        &mut self,
        settings: &ExpansionSettings,
        was_sounding: impl Fn(usize) -> bool,
        was_silent: bool,
    ) {
        self.voices = std::array::from_fn(|slot| {
            let jumps = !was_sounding(slot) || settings.voices.is_none();
            self.glide(
                self.voices[slot],
                settings.delay_ms(&settings.voice(slot)),
                jumps,
            )
        });
        self.spread = self.glide(self.spread, settings.swarm.time_ms, was_silent);
        self.drift = self.glide(self.drift, settings.drift_ms(), was_silent);
    }

    fn glide(&self, glide: Glide, goal_ms: f32, jumps: bool) -> Glide {
        let goal = (f64::from(goal_ms) * self.samples_per_ms).round();
        let step = (self.coefficient * (goal - glide.limited)).clamp(
            -STEEPEST_FALL * self.hop_samples,
            STEEPEST_RISE * self.hop_samples,
        );
        let limited = glide.limited + step;
        let samples = glide.samples + self.coefficient * (limited - glide.samples);
        if jumps || (goal - limited).abs() + (goal - samples).abs() < ARRIVED_SAMPLES {
            return Glide {
                limited: goal,
                samples: goal,
            };
        }
        Glide { limited, samples }
    }

    pub fn is_drifting(&self) -> bool {
        self.drift.samples > 0.0
    }

    /// 0 for a MIDI note.
    pub fn voice_samples(&self, slot: usize) -> f64 {
        self.voices.get(slot).map_or(0.0, |glide| glide.samples)
    }

    /// The delay of one of a group's buses, with its voice's. At rest it is a whole number, which
    /// needs no interpolation.
    pub fn bus_samples(&self, group: usize, bus: usize, hop: u64) -> f64 {
        let spread = f64::from(delay_share(group, bus)) * self.spread.samples;
        let [wander, _] = self.noise.at(!((group * MAX_BUSES + bus) as u32), hop);
        let is_at_rest = self.spread.limited == self.spread.samples;
        let own = (if is_at_rest { spread.round() } else { spread })
            + self.drift.samples * f64::from(0.5 + 0.5 * wander);
        let longest = (f64::from(LONGEST_DELAY_MS) * self.samples_per_ms).floor();
        (self.voice_samples(group) + own).min(longest)
    }
}
