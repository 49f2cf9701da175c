//! Decides whether a frame needs an expansion, and lays its copies out on buses.

use super::delays::Delays;
use super::drift::ValueNoise;
use super::kernel_fade::KernelFade;
use super::regions::{CopyRegions, ENVELOPE_GRID, sample_envelope};
use super::settings::ExpansionSettings;
use super::swarm::CopyShapes;
use crate::analysis::AnalysisFrame;
use crate::formants::Envelope;
use crate::plan::Plan;
use crate::voices::MAX_VOICES;
use sinebank_bank::{
    Bus, BusRoute, CopyUniforms, Expansion, Frame, KERNELS_AT_ONCE, MAX_BUSES, MAX_COPIES, NO_PAST,
    NyquistFade, VoiceCopy, WHOLE_COPIES,
};
use sinebank_kernel::{Field, Kernel};
use std::sync::Arc;

/// At full drift, a copy strays by up to 25 cents and about 2 dB.
const DRIFT_RATIO: f32 = 0.0145;
const DRIFT_GAIN: f32 = 0.25;
const SLOWEST_DRIFT_HZ: f32 = 0.6;
/// A lone copy that has stopped moving returns to its voice's phase at this pace, a detuning too
/// small to hear. The voice can then take over.
const RELAX_TURNS_PER_SECOND: f32 = 0.7;

/// What the earlier stages found in a frame.
pub struct ExpansionInput<'a> {
    pub analysis: &'a AnalysisFrame,
    pub envelope: &'a Envelope,
    /// For each of the frame's voices.
    pub slots: &'a [usize],
}

pub struct ExpansionStage {
    shapes: CopyShapes,
    regions: CopyRegions,
    delays: Delays,
    kernels: KernelFade,
    noise: ValueNoise,
    /// This frame's pitch and level for each copy of each voice in turn, from −1 to 1.
    drifts: Vec<[f32; 2]>,
    max_copies: usize,
    sample_rate_hz: f32,
    /// Output hops since the reset.
    hop: u64,
    relax_phase: i32,
    /// Until every phase has relaxed.
    unsettled_frames: usize,
    /// Of the last frame: which slots sounded, and how many copies each had.
    was_sounding: [bool; MAX_VOICES],
    past_copies_each: usize,
    /// At `slot * max_copies + index`, a copy's place in the last frame, with each kernel.
    places: Vec<[u32; KERNELS_AT_ONCE]>,
}

impl ExpansionStage {
    pub fn new(plan: &Plan, max_regions: usize, max_copies: usize) -> Self {
        let relax_turns = (RELAX_TURNS_PER_SECOND * plan.hop_seconds()).min(0.25);
        Self {
            shapes: CopyShapes::new(max_copies),
            regions: CopyRegions::new(plan, max_regions),
            delays: Delays::new(plan),
            kernels: KernelFade::new(plan),
            noise: ValueNoise::new(SLOWEST_DRIFT_HZ, plan.hop_seconds()),
            drifts: vec![[0.0; 2]; max_copies],
            max_copies,
            sample_rate_hz: plan.sample_rate_hz,
            hop: 0,
            relax_phase: (relax_turns * (1u64 << 32) as f32) as i32,
            unsettled_frames: 0,
            was_sounding: [false; MAX_VOICES],
            past_copies_each: 0,
            places: vec![[0; KERNELS_AT_ONCE]; MAX_VOICES * max_copies],
        }
    }

    pub fn reset(&mut self) {
        (self.hop, self.was_sounding) = (0, [false; MAX_VOICES]);
        self.forget_phases();
    }

    /// A kernel that the device has not built yet is taken only at the start of a stream.
    pub fn want_kernel(&mut self, kernel: Option<&Arc<Kernel>>, is_built: bool) {
        if is_built || self.hop == 0 {
            self.kernels.want(kernel);
        }
    }

    pub fn needs_fundamental(&self) -> bool {
        self.kernels.any(|kernel| kernel.reads(Field::Fundamental))
    }

    /// Whether it would leave the voices as they are, but for their delays.
    pub fn is_at_rest(&self, settings: &ExpansionSettings) -> bool {
        let writes = |field| self.kernels.any(|kernel| kernel.writes(field));
        !settings.spreads()
            && self.unsettled_frames == 0
            && ![Field::Hz, Field::Gain, Field::Pan].into_iter().any(writes)
    }

    /// Adds an expansion to a frame of voices, if the settings call for one.
    pub fn fill(
        &mut self,
        input: &ExpansionInput,
        settings: &ExpansionSettings,
        frame: &mut Frame,
    ) {
        let (was_silent, is_silent) = (
            !self.was_sounding.contains(&true),
            frame.oscillator_count() == 0,
        );
        self.kernels.advance(was_silent);
        (self.delays).follow(settings, |slot| self.was_sounding[slot], was_silent);
        let is_moving = settings.spreads() || self.kernels.moves_partials();
        self.unsettled_frames = if is_moving {
            (i32::MAX / self.relax_phase) as usize + 2
        } else {
            self.unsettled_frames.saturating_sub(1)
        };
        let is_delayed = (input.slots.iter()).any(|&slot| self.delays.voice_samples(slot) > 0.0);
        let is_needed = self.unsettled_frames > 0
            || is_delayed
            || self.delays.is_drifting()
            || self.kernels.any(|_| true);
        if is_needed && !is_silent {
            self.fill_shared(input, settings, frame);
            self.fill_buses(input, settings, frame, is_moving);
            self.past_copies_each = frame.expansion.uniforms.copies as usize;
        } else {
            self.forget_phases();
        }
        self.was_sounding = std::array::from_fn(|slot| !is_silent && input.slots.contains(&slot));
        self.hop += 1;
    }

    fn forget_phases(&mut self) {
        self.regions.reset();
        (self.unsettled_frames, self.past_copies_each) = (0, 0);
    }

    fn fill_shared(
        &mut self,
        input: &ExpansionInput,
        settings: &ExpansionSettings,
        frame: &mut Frame,
    ) {
        let expansion = &mut frame.expansion;
        self.shapes.follow(settings);
        self.regions.fill(input.analysis, expansion);
        if settings.needs_envelope() {
            sample_envelope(input.envelope, &mut expansion.envelope);
        }
        expansion.kernels.clone_from(&self.kernels.kernels);
        expansion.is_levelled = settings.spreads();
        expansion.uniforms = CopyUniforms {
            // Past the limit, every voice gives up its last copies alike.
            copies: settings
                .swarm
                .copies
                .min(self.max_copies / input.slots.len()) as u32,
            sample_rate_hz: self.sample_rate_hz,
            sample_seconds: self.sample_rate_hz.recip(),
            fundamental_hz: input.analysis.leading_frequency().unwrap_or(0.0) * self.sample_rate_hz,
            seconds: settings.kernel.seconds,
            beats: settings.kernel.beats,
            bpm: settings.tempo_bpm,
            knobs: settings.kernel.knobs,
        };
    }

    /// Voices are in groups, and a group's copies are dealt out over its buses. Each of the eight
    /// voices is a group, since it has a delay of its own. Notes share groups, in a way that does not
    /// depend on how many sound, so that a new note moves no other.
    fn fill_buses(
        &mut self,
        input: &ExpansionInput,
        settings: &ExpansionSettings,
        frame: &mut Frame,
        is_moving: bool,
    ) {
        let (slots, is_midi) = (input.slots, settings.voices.is_none());
        let copies_each = frame.expansion.uniforms.copies as usize;
        let group_buses = settings
            .swarm
            .copies
            .min(MAX_BUSES / if is_midi { 1 } else { slots.len() });
        let group_of = |slot: usize| {
            if is_midi {
                MAX_VOICES + slot % (MAX_BUSES / group_buses)
            } else {
                slot
            }
        };
        let has_delay = |&slot: &usize| settings.voice(slot).delay_ms > 0.0;
        let voices: [VoiceCopy; MAX_VOICES] = std::array::from_fn(|voice| {
            slots.get(voice).map_or_else(VoiceCopy::default, |_| {
                self.whole_voice(input, frame, settings, voice, is_moving)
            })
        });
        for (drifts, slot) in self.drifts.chunks_mut(copies_each).zip(slots) {
            (self.noise).fill((slot * MAX_COPIES) as u32, self.hop, drifts);
        }
        for (first, slot) in slots.iter().enumerate() {
            let group = group_of(*slot);
            let members = (0..slots.len()).filter(|&voice| group_of(slots[voice]) == group);
            if members.clone().next() != Some(first) {
                continue;
            }
            let fades = members
                .clone()
                .map(|voice| frame.voices[voice].nyquist_fade);
            let lowest_fade = fades.min_by(|a, b| a.silent_from.total_cmp(&b.silent_from));
            for bus in 0..group_buses.min(copies_each) {
                let start = frame.expansion.copies.len();
                // The copies that may play only the peaks come last.
                let whole = WHOLE_COPIES.min(copies_each);
                let first_later = bus + (whole - bus).next_multiple_of(group_buses);
                for indices in [bus..whole, first_later..copies_each] {
                    for voice in members.clone() {
                        let indices = indices.clone().step_by(group_buses);
                        self.push_copies(&voices[voice], indices, settings, &mut frame.expansion);
                    }
                }
                frame.expansion.buses.push(Bus {
                    copies: start..frame.expansion.copies.len(),
                    nyquist_fade: lowest_fade
                        .filter(|_| !is_moving)
                        .unwrap_or(NyquistFade::CLOSED),
                    route: BusRoute {
                        id: group * MAX_BUSES + bus,
                        delay_samples: self.delays.bus_samples(group, bus, self.hop),
                        feeds_back: has_delay(slot) || !slots.iter().any(has_delay),
                    },
                });
            }
        }
    }

    /// What a voice's copies have in common.
    fn whole_voice(
        &self,
        input: &ExpansionInput,
        frame: &Frame,
        settings: &ExpansionSettings,
        voice: usize,
        is_moving: bool,
    ) -> VoiceCopy {
        let slot = input.slots[voice];
        let [left, right] = frame.voices[voice].channel_gains.map(|gain| gain * gain);
        // The voice has already moved the envelope. The middle region stands for its interval.
        let middle = input.analysis.own_regions().len() / 2;
        let shift = frame.region_shift[voice * frame.region_count + middle];
        let ratio = (1.0 + shift / frame.expansion.region_frequency[middle].max(1e-4))
            .clamp(1.0 / 64.0, 64.0);
        let shift_semitones =
            settings.formants.shift_semitones + settings.voice(slot).formant_shift_semitones;
        let warp_octaves = settings.formants.hold * ratio.log2() - shift_semitones / 12.0;
        VoiceCopy {
            voice: voice as u32,
            slot: slot as u32,
            relax_phase: if is_moving { 0 } else { self.relax_phase },
            gain: ((left + right) / (2 * frame.expansion.uniforms.copies) as f32).sqrt(),
            pan: (right - left) / (right + left + f32::MIN_POSITIVE),
            envelope_from: ENVELOPE_GRID * (warp_octaves / 2.0).exp2(),
            ..VoiceCopy::default()
        }
    }

    /// Some copies of one voice, once for each kernel that plays.
    fn push_copies(
        &mut self,
        voice: &VoiceCopy,
        indices: impl Iterator<Item = usize> + Clone,
        settings: &ExpansionSettings,
        expansion: &mut Expansion,
    ) {
        let (slot, copies_each) = (voice.slot as usize, expansion.uniforms.copies as usize);
        let drifts = &self.drifts[voice.voice as usize * copies_each..];
        let places = &mut self.places[slot * self.max_copies..];
        let past_copies = usize::from(self.was_sounding[slot]) * self.past_copies_each;
        let (most_ratio, most_gain) = (
            settings.swarm.drift * DRIFT_RATIO,
            settings.swarm.drift * DRIFT_GAIN,
        );
        let width = settings.swarm.width * (1.0 - voice.pan.abs());
        // The outgoing kernel comes first, since a fade begins with both at its phases.
        for (kernel, fade_gain) in self.kernels.gains().iter().enumerate().rev() {
            let past_kernel = if self.kernels.has_just_begun() {
                0
            } else {
                kernel
            };
            let copy = |(place, index): (u32, usize)| {
                let (shape, [pitch, level]) = (self.shapes.list[index], drifts[index]);
                let past = places[index][past_kernel];
                places[index][kernel] = place;
                VoiceCopy {
                    index: index as u32,
                    kernel: kernel as u32,
                    past: if index < past_copies { past } else { NO_PAST },
                    start_phase: shape.start_phase,
                    ratio_less_one: shape.ratio * (1.0 + most_ratio * pitch) - 1.0,
                    gain: voice.gain * fade_gain * (1.0 + most_gain * level),
                    pan: (voice.pan + width * shape.side).clamp(-1.0, 1.0),
                    envelope_to: voice.envelope_from * shape.envelope_scale,
                    ..*voice
                }
            };
            let first_place = expansion.copies.len() as u32;
            (expansion.copies).extend((first_place..).zip(indices.clone()).map(copy));
        }
    }
}
