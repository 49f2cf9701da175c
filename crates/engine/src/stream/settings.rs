//! The controls, as the settings of each stage.

use super::cuts::CutSettings;
use super::feedback::FeedbackSettings;
use crate::controls::{
    ALL_BINS, Control, Controls, Keep, MidiMode, VOICE_COUNT, VoiceControl, gamut_of, scale_of,
};
use sinebank_dsp::effects::{EffectSettings, ModelSettings, SelectionSettings, SeparationSettings};
use sinebank_dsp::expansion::{
    ExpansionSettings, KernelInputs, REFERENCE_BPM, SwarmSettings, VoiceRouting,
};
use sinebank_dsp::follow::{Follow, FollowSettings};
use sinebank_dsp::formants::FormantSettings;
use sinebank_dsp::midi::KeyboardSettings;
use sinebank_dsp::pitch::{Gamut, Scale, Tuning, TuningTable};
use sinebank_dsp::voices::{
    HarmonySettings, SnapSettings, TargetSource, VoiceBankSettings, VoiceSettings,
};
use sinebank_dsp::{FrameSettings, Mode, Plan, SynthesisSettings};

pub fn plan_for(sample_rate_hz: u32, controls: &Controls) -> Plan {
    let window = controls.window_samples_at_48k();
    let plan = Plan::new(controls.mode(), window, sample_rate_hz);
    match controls.mode() {
        Mode::Live => plan.with_latency(controls.live_latency_ms()),
        Mode::Studio | Mode::Classic => plan,
    }
}

pub fn frame_settings(controls: &Controls, table: Option<&'static TuningTable>) -> FrameSettings {
    FrameSettings {
        effects: effect_settings(controls),
        synthesis: synthesis_settings(controls, gamut_of(controls, table)),
    }
}

pub fn effect_settings(controls: &Controls) -> EffectSettings {
    EffectSettings {
        separation: SeparationSettings {
            tone_gain: gain_or_off(controls, Control::TONE),
            percussion_gain: gain_or_off(controls, Control::PERCUSSION),
        },
        model: ModelSettings {
            is_frozen: controls.is_on(Control::FREEZE),
            blur_time_ms: controls.get(Control::BLUR_TIME),
            blur_hz: controls.get(Control::BLUR_FREQUENCY),
        },
        selection: selection(controls),
        passes_unpitched: controls.midi_mode() == MidiMode::Absolute,
    }
}

fn synthesis_settings(controls: &Controls, gamut: Gamut) -> SynthesisSettings {
    let scale = scale_of(controls, gamut);
    let follow = FollowSettings {
        mode: match controls.midi_mode() {
            MidiMode::Off => controls.follow(),
            _ => Follow::Off,
        },
        has_scale: scale.is_some(),
    };
    let is_followed = follow.mode != Follow::Off;
    let scale = scale.or(is_followed.then(|| Scale::whole(gamut)));
    SynthesisSettings {
        keyboard: KeyboardSettings {
            is_heard: controls.midi_mode() != MidiMode::Off,
            gamut,
            is_mpe: controls.is_on(Control::MPE),
            attack_ms: controls.get(Control::ATTACK),
            release_ms: controls.get(Control::RELEASE),
            bend_range_semitones: controls.get(Control::BEND_RANGE),
            velocity_sensitivity: controls.fraction(Control::VELOCITY),
            has_lead: controls.has_midi_lead(),
            width: controls.fraction(Control::MIDI_WIDTH),
        },
        follow,
        voices: VoiceBankSettings {
            harmony: harmony(controls, gamut),
            formants: formants(controls),
            snap: scale.and_then(|scale| snap(controls, scale, is_followed)),
            tuning: Tuning {
                a4_hz: controls.get(Control::TUNING),
            },
            shift_hz: controls.get(Control::SHIFT_HZ),
        },
        expansion: expansion_settings(controls),
    }
}

/// A chord that is followed is read ahead, so that the voices have glided to it when it is heard.
pub fn note_lead_seconds(controls: &Controls) -> f32 {
    const CHORD_LEAD_SECONDS: f32 = 0.04;
    match (controls.midi_mode(), controls.follow()) {
        (MidiMode::Off, Follow::Chord) => CHORD_LEAD_SECONDS,
        _ => 0.0,
    }
}

pub fn cut_settings(controls: &Controls) -> CutSettings {
    let corner_hz =
        |cut: Control| Some(controls.get(cut)).filter(|&hz| !cut.spec().is_filter_off(hz));
    CutSettings {
        low_hz: corner_hz(Control::LOW_CUT),
        high_hz: corner_hz(Control::HIGH_CUT),
    }
}

/// `repeat_samples` is the time between repeats, and `ringing_samples` how long each is drawn out.
pub fn feedback_settings(
    controls: &Controls,
    repeat_samples: usize,
    ringing_samples: impl FnOnce() -> Option<usize>,
) -> Option<FeedbackSettings> {
    let amount = controls.fraction(Control::FEEDBACK);
    (amount > 0.0).then(|| FeedbackSettings {
        amount,
        voices_gain: returning_gain(controls),
        // Ringing decays, so most of its energy comes early.
        trip_samples: repeat_samples + ringing_samples().unwrap_or(0) / 4,
        cuts: cut_settings(controls),
    })
}

fn formants(controls: &Controls) -> FormantSettings {
    FormantSettings {
        hold: controls.fraction(Control::FORMANTS),
        shift_semitones: controls.get(Control::FORMANT_SHIFT),
    }
}

/// With the kernel's time at zero, and no tempo of the song's.
pub fn expansion_settings(controls: &Controls) -> ExpansionSettings {
    let voice = |index| VoiceRouting {
        is_on: controls.is_on(Control::voice(index, VoiceControl::On)),
        delay_ms: controls.get(Control::voice(index, VoiceControl::Delay)),
        formant_shift_semitones: controls.get(Control::voice(index, VoiceControl::FormantShift)),
    };
    ExpansionSettings {
        swarm: SwarmSettings {
            copies: controls.get(Control::SWARM) as usize,
            detune_cents: controls.get(Control::SWARM_DETUNE),
            time_ms: controls.get(Control::SWARM_TIME),
            timbre_semitones: controls.get(Control::SWARM_TIMBRE),
            width: controls.fraction(Control::SWARM_WIDTH),
            drift: controls.fraction(Control::DRIFT),
        },
        formants: formants(controls),
        voices: (controls.midi_mode() == MidiMode::Off).then(|| std::array::from_fn(voice)),
        tempo_bpm: REFERENCE_BPM,
        is_synced: controls.is_on(Control::SYNC),
        kernel: KernelInputs {
            knobs: std::array::from_fn(|knob| controls.get(Control::knob(knob))),
            ..KernelInputs::default()
        },
    }
}

/// The level of the voices that feed back: those with a delay, or all if none has one.
fn returning_gain(controls: &Controls) -> f32 {
    let is_delayed =
        |index: &usize| controls.get(Control::voice(*index, VoiceControl::Delay)) > 0.0;
    let power = |index: usize| voice(controls, index).map_or(0.0, |voice| voice.gain.powi(2));
    let delayed: f32 = (0..VOICE_COUNT).filter(is_delayed).map(power).sum();
    let all = || (0..VOICE_COUNT).map(power).sum();
    if delayed > 0.0 { delayed } else { all() }.sqrt()
}

/// The bottom of the control's range is silence.
fn gain_or_off(controls: &Controls, level: Control) -> f32 {
    if controls.get(level) <= level.spec().range().0 {
        0.0
    } else {
        controls.amplitude(level)
    }
}

fn selection(controls: &Controls) -> SelectionSettings {
    let bins = controls.get(Control::BINS);
    match controls.keep() {
        _ if bins >= ALL_BINS => SelectionSettings::All,
        Keep::Lowest => SelectionSettings::Lowest { bins },
        Keep::Loudest => SelectionSettings::Loudest {
            regions: bins.round() as usize,
        },
    }
}

fn harmony(controls: &Controls, gamut: Gamut) -> HarmonySettings {
    let root_key = controls.get(Control::ROOT);
    HarmonySettings {
        source: match controls.midi_mode() {
            MidiMode::Off => TargetSource::Voices,
            MidiMode::Relative => TargetSource::RelativeNotes {
                root: gamut.key_pitch(root_key as u8).unwrap_or(root_key),
            },
            MidiMode::Absolute => TargetSource::AbsoluteNotes,
        },
        has_lead: controls.has_midi_lead(),
        voices: std::array::from_fn(|index| {
            voice(controls, index).filter(|_| !controls.is_replaced_by_notes(index))
        }),
        semitones: controls.semitones(),
        detune_cents: controls.get(Control::DETUNE),
    }
}

fn voice(controls: &Controls, index: usize) -> Option<VoiceSettings> {
    let control = |control| Control::voice(index, control);
    (controls.is_on(control(VoiceControl::On))).then(|| VoiceSettings {
        semitones: controls.get(control(VoiceControl::Pitch)),
        gain: controls.amplitude(control(VoiceControl::Gain)),
        pan: controls.fraction(control(VoiceControl::Pan)),
        formant_shift_semitones: controls.get(control(VoiceControl::FormantShift)),
        degree: controls.get(control(VoiceControl::Degree)) as i32,
        snap_share: controls.fraction(control(VoiceControl::Snap)),
    })
}

fn snap(controls: &Controls, scale: Scale, is_followed: bool) -> Option<SnapSettings> {
    let has_degree = |index| voice(controls, index).is_some_and(|voice| voice.degree != 0);
    (controls.get(Control::SNAP) > 0.0 || (0..VOICE_COUNT).any(has_degree)).then(|| SnapSettings {
        scale,
        strength: controls.fraction(Control::SNAP),
        speed_ms: controls.get(Control::SNAP_SPEED),
        is_followed,
        chord: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_ask_for_one_plain_voice() {
        let FrameSettings { effects, synthesis } = frame_settings(&Controls::default(), None);
        assert_eq!(effects.selection, SelectionSettings::All);
        assert_eq!(effects.model, ModelSettings::default());
        assert_eq!(synthesis.voices.snap, None);
        assert_eq!(synthesis.voices.harmony.voices.iter().flatten().count(), 1);
    }

    #[test]
    fn a_level_at_the_bottom_of_its_range_is_silence() {
        let mut controls = Controls::default();
        controls.set(Control::TONE, -60.0);
        controls.set(Control::PERCUSSION, -20.0);
        let separation = effect_settings(&controls).separation;
        assert_eq!(separation.tone_gain, 0.0);
        assert!((separation.percussion_gain - 0.1).abs() < 1e-6);
    }
}
