//! One voice: gives each region a shift, a gain and a phase, and keeps changes smooth.

use super::note_shares::NoteShares;
use super::pulse::{PulseLock, ShiftedHarmonics, unheard_detuning};
use super::rotation::Rotation;
use super::snap::{Corrections, Snap};
use super::target::VoiceTarget;
use crate::analysis::NO_NOTE;
use crate::edits::{EditedNotes, NoteChange};
use crate::formants::{FormantFilter, FormantInput, FormantSettings, Warp};
use crate::pitch::VoicePitch;
use crate::plan::Plan;
use sinebank_bank::{Frame, FrameVoice, NyquistFade};
use sinebank_math::{rotor, wrap_turns};

/// Closer to zero than this is what is left of a host's rounding.
const LEAST_SEMITONES: f32 = 1e-4;
/// Ten octaves, which takes any audible sound out of hearing.
const MOST_SEMITONES: f32 = 120.0;
const VOICE_GLIDE_SECONDS: f32 = 0.008;
const NOTE_FALL_SECONDS: f32 = 0.003;
/// A gain this near its goal arrives.
const GAIN_TOLERANCE: f32 = 1e-4;
const STAGGER_TURNS_PER_SECOND: f32 = 2.0;

/// What every voice reads in a frame.
pub struct FrameContext<'a> {
    pub input: FormantInput<'a>,
    pub formants: FormantSettings,
    /// `shift-hz`, in cycles per sample.
    pub offset: f32,
    /// What every voice is transposed by.
    pub semitones: f32,
    /// If notes are to be moved one by one.
    pub notes: Option<(&'a EditedNotes, &'a NoteShares)>,
    pub snap: Option<Snap<'a>>,
}

pub struct Voice {
    /// The last one given, which is kept while the voice fades out.
    target: VoiceTarget,
    gains: [f32; 2],
    stagger_turns: f32,
    corrections: Corrections,
    rotation: Rotation,
    pulse: PulseLock,
    /// Of the leading note in the last frame.
    semitones: f32,
    target_note: Option<i32>,
    voice_coefficient: f32,
    note_coefficient: f32,
    stagger_step_turns: f32,
}

impl Voice {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            target: VoiceTarget::default(),
            gains: [0.0; 2],
            stagger_turns: 0.0,
            corrections: Corrections::default(),
            rotation: Rotation::new(plan, max_regions),
            pulse: PulseLock::new(plan),
            semitones: 0.0,
            target_note: None,
            voice_coefficient: plan.one_pole_coefficient(VOICE_GLIDE_SECONDS),
            note_coefficient: plan.one_pole_coefficient(NOTE_FALL_SECONDS),
            stagger_step_turns: STAGGER_TURNS_PER_SECOND * plan.hop_seconds(),
        }
    }

    pub fn reset(&mut self) {
        self.gains = [0.0; 2];
        self.corrections = Corrections::default();
        self.rotation.reset();
        self.pulse.release();
    }

    pub fn is_sounding(&self) -> bool {
        self.gains != [0.0; 2]
    }

    pub fn is_at_rest(&self) -> bool {
        self.rotation.is_at_rest()
    }

    /// Takes the next frame's target, or fades out without one. The first frame is not smoothed.
    pub fn follow(&mut self, target: Option<VoiceTarget>, is_first_frame: bool) {
        let was_sounding = self.is_sounding();
        self.target = target.unwrap_or(VoiceTarget {
            gains: [0.0; 2],
            ..self.target
        });
        for (gain, goal) in self.gains.iter_mut().zip(self.target.gains) {
            let coefficient = match self.target.is_note {
                true if goal > *gain => 1.0,
                true => self.note_coefficient,
                false => self.voice_coefficient,
            };
            *gain += coefficient * (goal - *gain);
            if is_first_frame || (goal - *gain).abs() < GAIN_TOLERANCE {
                *gain = goal;
            }
        }
        let way_turns = wrap_turns(self.target.stagger_turns - self.stagger_turns);
        self.stagger_turns = if was_sounding && way_turns.abs() > self.stagger_step_turns {
            wrap_turns(self.stagger_turns + self.stagger_step_turns.copysign(way_turns))
        } else {
            self.target.stagger_turns
        };
        if was_sounding && !self.is_sounding() {
            self.reset();
        }
    }

    pub fn sounding_target(&self) -> Option<VoiceTarget> {
        self.is_sounding().then_some(self.target)
    }

    /// What a snap reads and moves on, if it sounds.
    pub fn snap_state(&mut self) -> Option<(&VoiceTarget, &mut Corrections)> {
        (self.is_sounding()).then_some((&self.target, &mut self.corrections))
    }

    /// Where it took a sung pitch in the last frame.
    pub fn pitch(&self, sung: f32) -> VoicePitch {
        let absolute = self.target.absolute_pitch;
        VoicePitch {
            target: absolute
                .map(|pitch| pitch.round() as i32)
                .or(self.target_note),
            output: absolute.map_or(sung + self.semitones, |pitch| {
                pitch + self.target.trim_semitones
            }),
        }
    }

    /// Adds its voice to the frame. `filter` and `region_gains` are scratch space. Its breath is
    /// turned by `breath_turns`, since it is the same in every voice and would pile up.
    pub fn append_to(
        &mut self,
        context: &FrameContext,
        breath_turns: f32,
        filter: &mut FormantFilter,
        region_gains: &mut Vec<f32>,
        frame: &mut Frame,
    ) {
        let analysis = context.input.analysis;
        let (start, own_regions) = (frame.region_shift.len(), analysis.own_regions());
        region_gains.clear();
        region_gains.extend_from_slice(&analysis.gains);
        region_gains.resize(analysis.regions.len(), 0.0);
        let top_shift = self.append_shifts(context, &mut frame.region_shift, region_gains);
        frame
            .region_shift
            .resize(start + analysis.regions.len(), 0.0);
        let shifts = &mut frame.region_shift[start..];

        let mut formants = self.target.formants(context.formants);
        if let Some((edited, _)) = context.notes.filter(|it| it.0.is_changed_whole()) {
            formants.shift_semitones += edited.changes[NO_NOTE].formant_shift_semitones;
        }
        match Warp::new(formants, self.semitones) {
            Some(warp) => filter.apply(context.input, warp, shifts, region_gains),
            None => filter.phase.set_flat(analysis.harmonic_count),
        }
        let turns = self.rotation.advance(analysis, shifts);
        // A frequency shift leaves no harmonics, and an unshifted voice comes to rest by itself.
        if let Some(pitch) = analysis.voiced
            && analysis.fundamental.is_some()
            && context.offset == 0.0
            && self.semitones != 0.0
        {
            let harmonics = ShiftedHarmonics {
                harmonics: analysis.harmonics(),
                most_detuning: unheard_detuning(pitch, self.semitones),
                shifts,
                gains: region_gains,
                deviation_turns: &analysis.deviation_turns,
                filter_turns: &filter.phase.turns,
            };
            self.pulse.pull(&harmonics, turns);
        } else {
            self.pulse.release();
        }
        self.rotation.finish(
            &analysis.regions,
            shifts,
            region_gains,
            &mut frame.region_rotor,
        );

        let breath = rotor(wrap_turns(breath_turns - self.stagger_turns));
        (frame.region_rotor[start + own_regions.len()..].iter_mut())
            .for_each(|rotor| *rotor *= breath);
        if self.stagger_turns != 0.0 {
            let stagger = rotor(self.stagger_turns);
            (frame.region_rotor[start..].iter_mut()).for_each(|rotor| *rotor *= stagger);
        }
        frame.voices.push(FrameVoice {
            channel_gains: self.gains,
            nyquist_fade: nyquist_fade(top_shift),
        });
    }

    /// Returns the most that a partial at Nyquist may move.
    fn append_shifts(
        &mut self,
        context: &FrameContext,
        shifts: &mut Vec<f32>,
        gains: &mut [f32],
    ) -> f32 {
        let shift = |frequency: f32, ratio_less_one: f32| {
            ratio_less_one * (frequency + context.offset) + context.offset
        };
        let frequencies = context
            .input
            .analysis
            .own_regions()
            .iter()
            .map(|region| region.frequency);
        let semitones = clamp_interval(self.target.semitones + self.target.trim_semitones);
        let Some((edited, shares)) = context.notes else {
            let ratio_less_one = ratio_less_one_of(semitones);
            shifts.extend(frequencies.map(|frequency| shift(frequency, ratio_less_one)));
            (self.semitones, self.target_note) = (semitones, None);
            return shift(0.5, ratio_less_one);
        };

        let corrections = (context.snap.as_ref()).map_or_else(Default::default, |snap| {
            self.corrections.intervals(snap, &self.target)
        });
        let intervals = std::array::from_fn(|owner| {
            let moved = self.edited_semitones(context, edited.changes[owner], corrections[owner]);
            clamp_interval(semitones + moved)
        });
        if edited.changes.iter().any(|it| it.semitones() != 0.0) {
            self.rotation.relax_gently();
        }
        shares.part_gains(&intervals, &edited.gains(), gains);
        let ratios_less_one = intervals.map(ratio_less_one_of);
        let ratio_less_one =
            |owner: &u8| ratios_less_one[usize::from(*owner) % ratios_less_one.len()];
        let owned = frequencies.zip(&shares.owners);
        shifts.extend(owned.map(|(frequency, owner)| shift(frequency, ratio_less_one(owner))));
        let leader = edited.notes.loudest().map_or(NO_NOTE, |(slot, _)| slot);
        let is_snapped = context.snap.is_some() && edited.changes[leader].scale_override == 0.0;
        self.semitones = intervals[leader];
        self.target_note = self.corrections.target(leader).filter(|_| is_snapped);
        shift(0.5, ratios_less_one.into_iter().fold(-1.0, f32::max))
    }

    /// A voice that doubles the input plays an edit in place of the scale's `correction`. A harmony
    /// goes on from the edited note, and a key that sets the pitch takes no notice of it.
    fn edited_semitones(&self, context: &FrameContext, change: NoteChange, correction: f32) -> f32 {
        let octaves = (self.target.semitones - context.semitones) / 12.0;
        let doubles_input = self.target.degree == 0 && (octaves - octaves.round()).abs() < 0.01;
        let kept = 1.0 - f32::from(doubles_input) * change.scale_override;
        f32::from(self.target.absolute_pitch.is_none()) * change.semitones() + kept * correction
    }
}

/// Limits an interval, and rounds one that is only a host's rounding error to zero.
pub fn clamp_interval(semitones: f32) -> f32 {
    if semitones.abs() < LEAST_SEMITONES {
        0.0
    } else {
        semitones.clamp(-MOST_SEMITONES, MOST_SEMITONES)
    }
}

fn ratio_less_one_of(semitones: f32) -> f32 {
    (semitones / 12.0 * std::f32::consts::LN_2).exp_m1()
}

/// Closes with the upward shift, so that nothing is lost at pitch 0 and nothing aliases above it.
/// `top_shift` is how far a partial at Nyquist moves, in cycles per sample.
fn nyquist_fade(top_shift: f32) -> NyquistFade {
    /// Leaves room below Nyquist for the sidebands of a frame's crossfade.
    const SILENT_FROM: f32 = 0.49;
    const CLOSED_AT_SHIFT: f32 = 0.0025;
    let closed = (top_shift / CLOSED_AT_SHIFT).clamp(0.0, 1.0);
    let open = NyquistFade::OPEN;
    NyquistFade {
        silent_from: open.silent_from + closed * (SILENT_FROM - open.silent_from),
        ..open
    }
}
