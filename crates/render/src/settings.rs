//! What is done to every input: the preset, then the flags, then the automation, and the notes.

use crate::automation::Lane;
use crate::midi::TimedNote;
use crate::options::Options;
use anyhow::Result;
use sinebank_engine::controls::{
    Control, Controls, Follow, Group, MidiMode, Notation, REFERENCE_BPM, VOICE_COUNT, VoiceControl,
    synced_delay_ms,
};
use sinebank_engine::kernels::{Field, KernelChoice};
use sinebank_engine::notes::NoteEdit;
use sinebank_engine::scala::Scala;
use sinebank_engine::{Links, Transport};

pub struct Settings {
    pub options: Options,
    /// As they are at the start.
    pub controls: Controls,
    /// Those that a flag or an automation column names.
    pub given: Vec<Control>,
    pub kernel: Option<KernelChoice>,
    pub scala: Option<Scala>,
    /// Of the output.
    tempo_bpm: f64,
}

impl Settings {
    pub fn load(options: Options) -> Result<Self> {
        let (preset, mut controls) = (options.preset()?, Controls::default());
        preset.apply_to(&mut controls);
        // A file has no deadline to shed for.
        controls.set(Control::SHED, 0.0);
        let kernel = options.kernel(preset.kernel.clone())?;
        if kernel != preset.kernel {
            let defaults = kernel.iter().flat_map(KernelChoice::knob_defaults);
            defaults.for_each(|(knob, position)| controls.set(knob, position));
        }
        let first_value = |lane: &Lane| (lane.control, lane.points[0].value);
        let mut given = options.controls.clone();
        for (knob, text) in &options.knobs {
            let kernel = kernel.as_ref().map(|choice| &**choice.kernel());
            given.push((*knob, Notation::new(*knob, &controls, kernel).parse(text)?));
        }
        given.extend(options.automation.lanes.iter().map(first_value));
        apply(&given, &mut controls);
        // A flag comes before the preset.
        let has_scale_flag = given.iter().any(|it| it.0 == Control::SCALE);
        let mut settings = Self {
            controls,
            given: given.iter().map(|it| it.0).collect(),
            kernel,
            scala: options.scala(preset.scala.filter(|_| !has_scale_flag))?,
            tempo_bpm: (options.bpm.or(options.tempo.map(|it| it.to_bpm)))
                .unwrap_or(REFERENCE_BPM.into()),
            options,
        };
        if settings.options.midi.is_some() {
            settings.give_notes_a_use();
        }
        Ok(settings)
    }

    /// They play the voices unless they are followed. A flag comes before the preset's MIDI mode.
    fn give_notes_a_use(&mut self) {
        if self.given.contains(&Control::MIDI_MODE) {
            return;
        }
        match (self.uses(Control::FOLLOW), self.controls.midi_mode()) {
            (true, _) if self.given.contains(&Control::FOLLOW) => {
                self.controls.set_midi_mode(MidiMode::Off);
            }
            (false, MidiMode::Off) => self.controls.set_midi_mode(MidiMode::Relative),
            _ => {}
        }
    }

    /// As if these had been among the options' controls.
    pub fn change(&mut self, changes: &[(Control, f32)]) {
        let given = &mut self.options.controls;
        given.retain(|old| changes.iter().all(|new| new.0 != old.0));
        given.extend(changes);
        apply(given, &mut self.controls);
    }

    pub fn warning(&self) -> Option<&'static str> {
        let lacks_notes = |control| self.uses(control) && self.options.midi.is_none();
        let is_given = |control| self.given.contains(&control);
        let has_map = self.scala.as_ref().is_some_and(Scala::has_map);
        Some(if lacks_notes(Control::MIDI_MODE) {
            "the preset is played by MIDI notes, and without --midi it has none"
        } else if lacks_notes(Control::FOLLOW) {
            "the preset follows MIDI notes, and without --midi it has none"
        } else if self.scala.is_some() && is_given(Control::SCALE) {
            "--scl takes the place of `scale`"
        } else if has_map && (is_given(Control::KEY) || is_given(Control::TUNING)) {
            "the keyboard map sets the tuning's pitch, in place of `key` and `tuning`"
        } else {
            return None;
        })
    }

    /// For one stream.
    pub fn links(&self) -> Links {
        let links = Links::default();
        if let Some(choice) = &self.options.device {
            links.device.choose(choice.clone());
        }
        links.kernel.choose(self.kernel.clone());
        links.scala.choose(self.scala.clone());
        links
    }

    pub fn lanes(&self) -> &[Lane] {
        &self.options.automation.lanes
    }

    pub fn midi(&self) -> &[TimedNote] {
        self.options.midi.as_deref().unwrap_or_default()
    }

    /// Those that change something, each with its line.
    pub fn edits(&self) -> impl Iterator<Item = &(usize, NoteEdit)> {
        self.options
            .notes
            .iter()
            .flatten()
            .filter(|(_, edit)| !edit.is_neutral())
    }

    pub fn transport_at(&self, seconds: f64) -> Transport {
        Transport {
            seconds: Some(seconds),
            beats: Some(seconds * self.tempo_bpm / 60.0),
            tempo_bpm: Some(self.tempo_bpm),
        }
    }

    /// How late a voice's `delay` makes it, at the tempo.
    pub fn delay_ms(&self, controls: &Controls, delay: Control) -> f32 {
        match controls.is_on(Control::SYNC) {
            true => synced_delay_ms(controls.get(delay), self.tempo_bpm as f32),
            false => controls.get(delay),
        }
    }

    /// Whether the control passes `test` at any time.
    pub fn ever(&self, control: Control, test: impl Fn(f32) -> bool) -> bool {
        let lanes = (self.lanes().iter()).filter(|lane| lane.control == control);
        let mut points = lanes.flat_map(|lane| &lane.points);
        test(self.controls.get(control)) || points.any(|point| test(point.value))
    }

    /// Whether the control ever leaves its default.
    pub fn uses(&self, control: Control) -> bool {
        self.ever(control, |value| value != control.spec().default)
    }

    /// Whether MIDI notes ever leave this control of a voice its effect. The lead has no delay.
    pub fn ever_plays(&self, control: Control, voice: usize) -> bool {
        let is_leads = voice == 0 && control != Control::voice(0, VoiceControl::Delay);
        self.ever(Control::MIDI_MODE, |mode| mode == 0.0)
            || (is_leads && self.uses(Control::MIDI_LEAD))
    }

    /// This control of each voice that ever sounds.
    pub fn of_voices(&self, control: VoiceControl) -> impl Iterator<Item = Control> {
        let is_on = move |&voice: &usize| {
            self.ever(Control::voice(voice, VoiceControl::On), |on| on != 0.0)
                && self.ever_plays(Control::voice(voice, control), voice)
        };
        ((0..VOICE_COUNT).filter(is_on)).map(move |voice| Control::voice(voice, control))
    }

    pub fn pans(&self) -> bool {
        let is_given = |width| self.given.contains(&width) && self.ever(width, |width| width > 0.0);
        self.of_voices(VoiceControl::Pan).any(|pan| self.uses(pan))
            || [Control::SWARM_WIDTH, Control::MIDI_WIDTH]
                .into_iter()
                .any(is_given)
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
            || self.scala.is_some()
            || self.uses(Control::MIDI_MODE)
            || self.ever(Control::FOLLOW, |it| it == f32::from(Follow::Scale as u8))
            || self.uses(Control::SHIFT_HZ)
    }

    /// Whether it changes nothing but the level.
    pub fn is_transparent(&self) -> bool {
        let neutral = [Control::GAIN, Control::MIX, Control::BYPASS, Control::SHED];
        let mut others = Control::all().filter(|it| !neutral.contains(it));
        !self.ever(Control::BYPASS, |on| on == 0.0)
            || (self.kernel.is_none()
                && self.scala.is_none()
                && self.edits().next().is_none()
                && !others.any(|it| self.uses(it)))
    }
}

/// Any of a voice's controls turns that voice on, unless its switch is given too.
fn apply(given: &[(Control, f32)], controls: &mut Controls) {
    for (control, _) in given {
        if let Group::Voice(voice) = control.spec().group {
            controls.set(Control::voice(voice, VoiceControl::On), 1.0);
        }
    }
    for &(control, value) in given {
        controls.set(control, value);
    }
}
