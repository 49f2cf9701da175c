//! All the parameters together, and the audio thread's copy of them.

use super::parameter::Parameter;
use super::values::value_at;
use super::workarounds::direct_edits::DirectEdits;
use nice_plug::prelude::*;
use sinebank_engine::controls::{Control, Controls, Group, VoiceControl};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(super) struct Parameters {
    /// In the order of `Control::all`.
    all: Box<[Parameter]>,
    edits: DirectEdits,
    /// The voice that is heard alone, counted from 1, or 0.
    solo: AtomicUsize,
}

impl Default for Parameters {
    fn default() -> Self {
        Self {
            all: Control::all().map(Parameter::new).collect(),
            edits: DirectEdits::default(),
            solo: 0.into(),
        }
    }
}

impl std::ops::Index<Control> for Parameters {
    type Output = Parameter;

    fn index(&self, control: Control) -> &Parameter {
        &self.all[control.index()]
    }
}

impl Parameters {
    pub fn solo(&self, voice: Option<usize>) {
        self.solo.store(voice.map_or(0, |voice| voice + 1), Relaxed);
    }

    /// A solo turns the dry sound and the other voices down. They stay on, so that detuning and
    /// the swarm are shared out as before.
    fn heard_position(&self, control: Control) -> f32 {
        match (self.solo.load(Relaxed).checked_sub(1), control.spec().group) {
            (Some(_), _) if control == Control::MIX => 1.0,
            (Some(solo), Group::Voice(voice))
                if voice != solo && control == Control::voice(voice, VoiceControl::Gain) =>
            {
                0.0
            }
            _ => self[control].modulated_position(),
        }
    }

    pub fn move_to(&self, setter: &ParamSetter, control: Control, position: f32) {
        let api = setter.raw_context.plugin_api();
        self.edits.apply(api, control, &self[control], position);
        self[control].move_to(setter, position);
    }
}

/// What `#[derive(Params)]` calls on a `#[nested]` field. The pointers stay valid because the
/// slice is never changed.
impl Parameters {
    pub fn param_map(&self) -> Vec<(String, ParamPtr, String)> {
        let row = |control: Control| {
            let group = group_path(control.spec().group);
            (control.id().into(), self[control].pointer(), group)
        };
        Control::all().map(row).collect()
    }

    pub fn serialize_fields(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    pub fn deserialize_fields(&self, _: &BTreeMap<String, String>) {
        self.edits.state_loaded();
    }
}

/// The group as hosts show it. Slashes nest groups.
fn group_path(group: Group) -> String {
    match group {
        Group::Main => "Main".into(),
        Group::Formants => "Formants".into(),
        Group::Engine => "Engine".into(),
        Group::Harmony => "Voices".into(),
        Group::Voice(voice) => format!("Voices/Voice {}", voice + 1),
        Group::Midi => "MIDI".into(),
        Group::Scale => "Scale".into(),
        Group::Echo => "Echo".into(),
        Group::Spectral => "Spectral".into(),
        Group::Swarm => "Swarm".into(),
        Group::Kernel => "Kernel".into(),
    }
}

/// The audio thread's copy of the controls. Automation can cut blocks down to one sample, so only
/// the parameters that moved are converted.
pub(super) struct ControlReader {
    positions: [f32; Control::COUNT],
    pub controls: Controls,
}

impl ControlReader {
    pub fn new(parameters: &Parameters) -> Self {
        let mut reader = Self {
            positions: [f32::NAN; Control::COUNT],
            controls: Controls::default(),
        };
        reader.read(parameters);
        reader
    }

    /// Call before each block. Returns whether anything moved.
    pub fn refresh(&mut self, parameters: &Parameters) -> bool {
        parameters.edits.begin_block(&parameters.all);
        self.read(parameters)
    }

    fn read(&mut self, parameters: &Parameters) -> bool {
        let mut moved = false;
        for (control, known) in Control::all().zip(&mut self.positions) {
            let position = parameters.heard_position(control);
            if position != *known {
                *known = position;
                self.controls
                    .set(control, value_at(control.spec(), position));
                moved = true;
            }
        }
        moved
    }
}
