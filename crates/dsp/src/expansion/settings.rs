//! What turns voices into copies: the swarm, delays, and a kernel.

use super::sync::synced_delay_ms;
use crate::formants::FormantSettings;
use crate::plan::Plan;
use crate::voices::{MAX_VOICES, VOICE_COUNT};
use sinebank_bank::{MAX_BUSES, MAX_COPIES};
use sinebank_kernel::KNOBS;

/// Up to this many copies a voice, a stream keeps only a little memory for them.
const FEW_COPIES: usize = 4;
/// At full drift, a bus comes up to this much later.
const DRIFT_MS: f32 = 12.0;
/// With more copies a bus holds a crowd, in which each copy's own drift hides that of the bus. So
/// it stands still, and needs no resampling.
const MOST_COPIES_DRIFTING_IN_TIME: usize = 2 * MAX_BUSES;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct VoiceRouting {
    pub is_on: bool,
    pub delay_ms: f32,
    pub formant_shift_semitones: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SwarmSettings {
    /// Of each voice, at least 1.
    pub copies: usize,
    pub detune_cents: f32,
    pub time_ms: f32,
    pub timbre_semitones: f32,
    /// Both from 0 to 1.
    pub width: f32,
    pub drift: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KernelInputs {
    pub knobs: [f32; KNOBS],
    pub seconds: f32,
    pub beats: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExpansionSettings {
    pub swarm: SwarmSettings,
    pub kernel: KernelInputs,
    pub tempo_bpm: f32,
    /// Whether the voices' delays scale with the tempo.
    pub is_synced: bool,
    /// Those of all voices, which the copies follow.
    pub formants: FormantSettings,
    /// `None` while MIDI notes play in their place.
    pub voices: Option<[VoiceRouting; VOICE_COUNT]>,
}

impl ExpansionSettings {
    /// How many copies, of all voices together, a stream must have room for.
    pub fn max_copies(&self) -> usize {
        if self.swarm.copies <= FEW_COPIES {
            FEW_COPIES * MAX_VOICES
        } else {
            MAX_COPIES
        }
    }

    /// How late the last copy of the last voice can be.
    pub fn longest_delay_samples(&self, plan: &Plan) -> usize {
        let voices = self.voices.iter().flatten().filter(|voice| voice.is_on);
        let spread_ms = if self.swarm.copies > 1 {
            self.swarm.time_ms
        } else {
            0.0
        };
        let voice_ms = voices.map(|voice| self.delay_ms(voice)).fold(0.0, f32::max);
        ((voice_ms + spread_ms + self.drift_ms()) * plan.sample_rate_hz / 1000.0).ceil() as usize
    }

    pub(super) fn delay_ms(&self, voice: &VoiceRouting) -> f32 {
        match self.is_synced {
            true => synced_delay_ms(voice.delay_ms, self.tempo_bpm),
            false => voice.delay_ms,
        }
    }

    pub(super) fn drift_ms(&self) -> f32 {
        if self.swarm.copies <= MOST_COPIES_DRIFTING_IN_TIME {
            self.swarm.drift * DRIFT_MS
        } else {
            0.0
        }
    }

    /// Whether copies or voices move against each other.
    pub(super) fn spreads(&self) -> bool {
        self.swarm.copies > 1 || self.swarm.drift > 0.0
    }

    pub(super) fn voice(&self, slot: usize) -> VoiceRouting {
        let voice = self.voices.as_ref().and_then(|voices| voices.get(slot));
        voice.copied().unwrap_or_default()
    }

    pub(crate) fn needs_envelope(&self) -> bool {
        self.swarm.copies > 1 && (self.swarm.timbre_semitones > 0.0 || self.formants.hold > 0.0)
    }
}
