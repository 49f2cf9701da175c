//! What is done to every file: the preset, then the flags, then the automation, and the notes.

use super::RenderArgs;
use crate::automation::{self, Automation, Lane};
use crate::midi::{self, TimedNote};
use anyhow::{Result, bail};
use sinebank_engine::controls::{Control, Controls, Group, MidiMode, VOICE_COUNT, VoiceControl};
use sinebank_engine::kernels::{Field, KernelChoice, Transport};
use sinebank_engine::presets::{Preset, PresetError, PresetLibrary};
use std::path::Path;

const DEFAULT_TEMPO_BPM: f64 = 120.0;

pub struct Settings {
    /// As they are at the start.
    pub controls: Controls,
    /// Those that a flag or an automation column names.
    pub given: Vec<Control>,
    pub kernel: Option<KernelChoice>,
    /// Of the output, for the kernel.
    tempo_bpm: f64,
    pub automation: Automation,
    pub notes: Vec<TimedNote>,
}

impl Settings {
    pub fn load(args: &RenderArgs) -> Result<Self> {
        let preset = args.preset.as_deref().map(load_preset).transpose()?;
        let automation = args.automation.as_deref().map(automation::load);
        let automation = automation.transpose()?.unwrap_or_default();
        let notes = args.midi.as_deref().map(midi::load).transpose()?;

        let (preset, mut controls) = (preset.unwrap_or_default(), Controls::default());
        preset.apply_to(&mut controls);
        // A file has no deadline to shed for.
        controls.set(Control::SHED, 0.0);
        if notes.is_some() && controls.midi_mode() == MidiMode::Off {
            controls.set_midi_mode(MidiMode::Relative);
        }
        let first_value = |lane: &Lane| (lane.control, lane.points[0].value);
        let mut given = args.controls.0.clone();
        given.extend(automation.lanes.iter().map(first_value));
        for (control, _) in &given {
            if let Group::Voice(voice) = control.spec().group {
                controls.set(Control::voice(voice, VoiceControl::On), 1.0);
            }
        }
        for &(control, value) in &given {
            controls.set(control, value);
        }
        Ok(Self {
            controls,
            given: given.iter().map(|it| it.0).collect(),
            kernel: args.kernel.choice(preset.kernel)?,
            tempo_bpm: (args.kernel.bpm.or(args.timing.output_bpm())).unwrap_or(DEFAULT_TEMPO_BPM),
            automation,
            notes: notes.unwrap_or_default(),
        })
    }

    pub fn transport_at(&self, seconds: f64) -> Transport {
        Transport {
            seconds: Some(seconds),
            beats: Some(seconds * self.tempo_bpm / 60.0),
            tempo_bpm: Some(self.tempo_bpm),
        }
    }

    /// Whether the control passes `test` at any time.
    pub fn ever(&self, control: Control, test: impl Fn(f32) -> bool) -> bool {
        let lanes = (self.automation.lanes.iter()).filter(|lane| lane.control == control);
        let mut points = lanes.flat_map(|lane| &lane.points);
        test(self.controls.get(control)) || points.any(|point| test(point.value))
    }

    /// Whether the control ever leaves its default.
    pub fn uses(&self, control: Control) -> bool {
        self.ever(control, |value| value != control.spec().default)
    }

    /// This control of each voice that ever sounds.
    pub fn of_voices(&self, control: VoiceControl) -> impl Iterator<Item = Control> {
        let is_on = |&voice: &usize| {
            self.ever(Control::voice(voice, VoiceControl::On), |on| on != 0.0)
                && self.ever(Control::MIDI_MODE, |mode| mode == 0.0)
        };
        ((0..VOICE_COUNT).filter(is_on)).map(move |voice| Control::voice(voice, control))
    }

    pub fn pans(&self) -> bool {
        let width = Control::SWARM_WIDTH;
        self.of_voices(VoiceControl::Pan).any(|pan| self.uses(pan))
            || (self.given.contains(&width) && self.ever(width, |width| width > 0.0))
            || (self.kernel.iter()).any(|it| it.kernel().writes(Field::Pan))
    }

    /// Whether it delays or draws out the sound, which then outlasts the input.
    pub fn rings(&self) -> bool {
        let effects = [
            Control::FEEDBACK,
            Control::BLUR_TIME,
            Control::BLUR_FREQUENCY,
            Control::SWARM,
            Control::DRIFT,
        ];
        (self.of_voices(VoiceControl::Delay).chain(effects)).any(|it| self.uses(it))
    }

    /// Whether it does more to the notes than move them all by `pitch`.
    pub fn changes_melody(&self) -> bool {
        const CHROMATIC: f32 = 1.0;
        let moves = |control| self.ever(control, |value| value != self.controls.get(control));
        let lead = Control::voice(0, VoiceControl::Pitch);
        moves(Control::PITCH)
            || self.ever(lead, |semitones| semitones.round() % 12.0 != 0.0)
            || self.ever(Control::SCALE, |scale| scale > CHROMATIC)
            || self.uses(Control::MIDI_MODE)
            || self.uses(Control::SHIFT_HZ)
    }

    /// Whether it changes nothing but the level.
    pub fn is_transparent(&self) -> bool {
        let neutral = [Control::GAIN, Control::MIX, Control::BYPASS, Control::SHED];
        let mut others = Control::all().filter(|it| !neutral.contains(it));
        !self.ever(Control::BYPASS, |on| on == 0.0)
            || (self.kernel.is_none() && !others.any(|it| self.uses(it)))
    }
}

/// A name comes before a file, so that a stray file called `choir` changes nothing.
fn load_preset(name_or_file: &Path) -> Result<Preset> {
    match PresetLibrary::user().load(&name_or_file.to_string_lossy()) {
        Err(PresetError::NotFound(name)) if !name_or_file.exists() => {
            bail!("`{name}` is neither a preset nor a file; `sinebank presets` lists the presets")
        }
        Err(PresetError::NotFound(_)) => Ok(PresetLibrary::load_file(name_or_file)?),
        found => Ok(found?),
    }
}
