//! Keeps played harmony under full scale. How many keys are held is up to the player, so no fixed
//! gain can: one that suits six notes on a hot vocal would bury one note on a quiet one.
//!
//! It adds no latency. The gain is held between peaks, so that it rides phrases and not waveforms.

use crate::controls::{Control, Controls, MidiMode};
use std::ops::Range;

/// Peaks are brought to −1 dBFS. The way from there to −0.1 dBFS is room for the attack.
const THRESHOLD: f32 = 0.891;
const CEILING: f32 = 0.988;
const ATTACK_SECONDS: f64 = 0.0005;
const HOLD_SECONDS: f64 = 0.3;
const RELEASE_SECONDS: f64 = 0.6;
/// Once it is switched off.
const LETTING_GO_SECONDS: f64 = 0.01;
const ARRIVAL_TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
struct LimiterState {
    gain: f64,
    goal: f64,
    hold_samples: usize,
    /// How long the output may still hold what was played while it was on.
    watch_samples: usize,
}

const AT_REST: LimiterState = LimiterState {
    gain: 1.0,
    goal: 1.0,
    hold_samples: 0,
    watch_samples: 0,
};

pub(super) struct Limiter {
    is_on: bool,
    state: LimiterState,
    sample_rate_hz: f64,
    latency_samples: usize,
}

impl Limiter {
    pub fn new(sample_rate_hz: u32, latency_samples: usize) -> Self {
        Self {
            is_on: false,
            state: AT_REST,
            sample_rate_hz: sample_rate_hz.into(),
            latency_samples,
        }
    }

    pub fn reset(&mut self) {
        self.state = AT_REST;
    }

    /// With both controls at their defaults, notes add up freely: projects are mixed to that.
    pub fn aim(&mut self, controls: &Controls) {
        self.is_on = controls.midi_mode() != MidiMode::Off
            && (controls.is_on(Control::MIDI_LEAD) || controls.is_on(Control::MIDI_WIDTH))
            && !controls.is_on(Control::BYPASS);
    }

    pub fn limit(&mut self, channels: &mut [&mut [f32]], run: Range<usize>) {
        if !self.is_on && self.state == AT_REST {
            return;
        }
        let [attack, release, letting_go] = [ATTACK_SECONDS, RELEASE_SECONDS, LETTING_GO_SECONDS]
            .map(|seconds| (seconds * self.sample_rate_hz).recip().min(1.0));
        let state = &mut self.state;
        for at in run {
            state.watch_samples = match self.is_on {
                true => self.latency_samples,
                false => state.watch_samples.saturating_sub(1),
            };
            let is_watching = state.watch_samples > 0;
            let watched = channels.iter().filter(|_| is_watching);
            let peak = watched.map(|samples| samples[at].abs()).fold(0.0, f32::max);
            let gain_to = |level: f32| f64::from(level / peak.max(level));
            if gain_to(THRESHOLD) < state.goal {
                state.goal = gain_to(THRESHOLD);
                state.hold_samples = (HOLD_SECONDS * self.sample_rate_hz) as usize;
            } else if is_watching && state.hold_samples > 0 {
                state.hold_samples -= 1;
            } else {
                state.goal += (1.0 - state.goal) * if is_watching { release } else { letting_go };
            }
            state.gain = (state.gain + attack * (state.goal - state.gain)).min(gain_to(CEILING));
            if state.gain.min(state.goal) > 1.0 - ARRIVAL_TOLERANCE {
                *state = LimiterState {
                    watch_samples: state.watch_samples,
                    ..AT_REST
                };
            }
            (channels.iter_mut()).for_each(|samples| samples[at] *= state.gain as f32);
        }
    }
}
