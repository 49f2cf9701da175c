//! Plays one analysed frame in every voice.

use super::note_shares::NoteShares;
use super::snap::Snap;
use super::target::{
    HarmonySettings, SnapSettings, TargetSource, Targets, VoiceTarget, make_absolute, note_targets,
    stagger_turns, voice_targets, with_lead,
};
use super::voice::{FrameContext, Voice, clamp_interval};
use crate::analysis::AnalysisFrame;
use crate::edits::EditedNotes;
use crate::formants::{FormantFilter, FormantInput, FormantSettings};
use crate::midi::{MAX_NOTES, SoundingNote};
use crate::pitch::{Tuning, VoicePitch};
use crate::plan::Plan;
use sinebank_bank::Frame;

pub const MAX_VOICES: usize = MAX_NOTES;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VoiceBankSettings {
    pub harmony: HarmonySettings,
    pub formants: FormantSettings,
    pub snap: Option<SnapSettings>,
    pub tuning: Tuning,
    /// Added to every partial before it is transposed.
    pub shift_hz: f32,
}

impl VoiceBankSettings {
    pub fn is_absolute(&self) -> bool {
        self.harmony.source == TargetSource::AbsoluteNotes
    }

    /// Whether the shared formant settings are in use, or any voice's own.
    pub fn has_formant_settings(&self) -> bool {
        let mut voices = self.harmony.voices.iter().flatten();
        !self.formants.is_neutral() || voices.any(|voice| voice.formant_shift_semitones != 0.0)
    }

    /// The snap that applies to the input's notes. In absolute mode only the lead has it.
    pub fn input_snap(&self) -> Option<SnapSettings> {
        self.snap
            .filter(|_| !self.is_absolute() || self.harmony.has_lead)
    }
}

pub struct VoiceBank {
    plan: Plan,
    /// The eight voices and the MIDI notes share these slots.
    voices: Vec<Voice>,
    /// The slots of the voices in the last frame.
    sounding: Vec<usize>,
    region_gains: Vec<f32>,
    filter: FormantFilter,
    output_channels: usize,
    has_started: bool,
}

impl VoiceBank {
    pub fn new(plan: &Plan, output_channels: usize, max_regions: usize) -> Self {
        Self {
            plan: plan.clone(),
            voices: Vec::from_iter((0..MAX_VOICES).map(|_| Voice::new(plan, max_regions))),
            sounding: Vec::with_capacity(MAX_VOICES),
            filter: FormantFilter::new(plan, max_regions),
            region_gains: Vec::with_capacity(max_regions),
            output_channels,
            has_started: false,
        }
    }

    pub fn reset(&mut self) {
        self.voices.iter_mut().for_each(Voice::reset);
        self.sounding.clear();
        self.has_started = false;
    }

    /// Whether every voice would play the next frame exactly as it was analysed.
    pub fn is_at_rest(
        &self,
        notes: &[Option<SoundingNote>; MAX_NOTES],
        settings: &VoiceBankSettings,
    ) -> bool {
        let is_unshifted =
            |target: VoiceTarget| clamp_interval(target.semitones + target.trim_semitones) == 0.0;
        settings.shift_hz == 0.0
            && !settings.is_absolute()
            && settings.snap.is_none()
            && self
                .targets(notes, None, settings)
                .into_iter()
                .flatten()
                .all(is_unshifted)
            && self.voices.iter().all(Voice::is_at_rest)
    }

    pub fn sounding_slots(&self) -> &[usize] {
        &self.sounding
    }

    /// Moves each voice one hop towards its target. `fundamental` is in cycles per sample.
    pub fn follow_targets(
        &mut self,
        notes: &[Option<SoundingNote>; MAX_NOTES],
        fundamental: Option<f32>,
        settings: &VoiceBankSettings,
    ) {
        let targets = self.targets(notes, fundamental, settings);
        for (voice, target) in self.voices.iter_mut().zip(targets) {
            voice.follow(target, !self.has_started);
        }
        self.has_started = true;
        self.sounding.clear();
        (self.sounding).extend((0..MAX_VOICES).filter(|&slot| self.voices[slot].is_sounding()));
    }

    /// Whether a voice that sounds, or is about to, has formant settings in use.
    pub fn moves_formants(
        &self,
        notes: &[Option<SoundingNote>; MAX_NOTES],
        settings: &VoiceBankSettings,
    ) -> bool {
        let targets = self.targets(notes, None, settings);
        self.voices.iter().zip(targets).any(|(voice, target)| {
            (target.or(voice.sounding_target()))
                .is_some_and(|target| !target.formants(settings.formants).is_neutral())
        })
    }

    /// Replaces all that `frame` holds.
    pub fn fill(
        &mut self,
        input: FormantInput,
        notes: Option<(&EditedNotes, &NoteShares)>,
        settings: &VoiceBankSettings,
        moves_formants: bool,
        frame: &mut Frame,
    ) {
        self.copy_bins(input.analysis, frame);
        if moves_formants {
            self.filter.prepare(input);
        }
        let snap = |(snap, (edited, _))| {
            Snap::new(input.analysis, edited, snap, settings.tuning, &self.plan)
        };
        let context = FrameContext {
            input,
            formants: settings.formants,
            offset: self.plan.cycles_per_sample(settings.shift_hz),
            semitones: settings.harmony.semitones,
            notes,
            snap: settings.input_snap().zip(notes).map(snap),
        };
        if let Some(snap) = &context.snap {
            snap.choose_notes(self.voices.iter_mut().filter_map(Voice::snap_state));
        }
        for (rank, &slot) in self.sounding.iter().enumerate() {
            let breath_turns = stagger_turns(rank, self.sounding.len());
            self.voices[slot].append_to(
                &context,
                breath_turns,
                &mut self.filter,
                &mut self.region_gains,
                frame,
            );
        }
    }

    /// Where each slot's voice took a sung pitch in the last frame.
    pub fn pitches(&self, sung: f32) -> [Option<VoicePitch>; MAX_VOICES] {
        let voice = |slot: usize| Some(&self.voices[slot]).filter(|voice| voice.is_sounding());
        std::array::from_fn(|slot| voice(slot).map(|voice| voice.pitch(sung)))
    }

    fn copy_bins(&self, analysis: &AnalysisFrame, frame: &mut Frame) {
        frame.clear();
        frame.layer_ends.extend_from_slice(&analysis.layer_ends);
        frame
            .bin_frequency
            .extend_from_slice(&analysis.bin_frequency);
        frame.bin_region.extend_from_slice(&analysis.bin_region);
        if analysis.channels == self.output_channels {
            frame.bin_phasors.extend_from_slice(&analysis.bin_phasors);
        } else {
            (frame.bin_phasors).extend(analysis.bin_phasors.iter().flat_map(|&phasor| [phasor; 2]));
        }
        frame.region_count = analysis.regions.len();
    }

    fn targets(
        &self,
        notes: &[Option<SoundingNote>; MAX_NOTES],
        fundamental: Option<f32>,
        settings: &VoiceBankSettings,
    ) -> Targets {
        let (harmony, is_stereo) = (&settings.harmony, self.output_channels == 2);
        let targets = match harmony.source {
            TargetSource::Voices => voice_targets(harmony, is_stereo),
            TargetSource::RelativeNotes { root } => note_targets(notes, root, harmony, is_stereo),
            TargetSource::AbsoluteNotes => {
                let mut targets = note_targets(notes, 0.0, harmony, is_stereo);
                let sung_hz = fundamental.map(|frequency| frequency * self.plan.sample_rate_hz);
                make_absolute(&mut targets, sung_hz, settings.snap, settings.tuning);
                targets
            }
        };
        with_lead(targets, harmony, is_stereo)
    }
}
