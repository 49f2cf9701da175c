//! What the host's threads, the audio thread and the editor all see of one instance.

use super::containment::Health;
use super::identity::Variant;
use super::parameters::Parameters;
use super::state::Extras;
use super::values::value_at;
use crate::editor::EditorState;
use nice_plug::prelude::*;
use parking_lot::Mutex;
use sinebank_engine::Links;
use sinebank_engine::controls::{Control, Controls};
use std::sync::Arc;

#[derive(Default, Params)]
pub struct InstanceState {
    #[nested]
    pub(super) parameters: Parameters,
    #[nested]
    extras: Extras,
    pub(super) health: Health,
    pub(super) lacks_midi_output: bool,
    pub(super) is_position_late: bool,
}

impl InstanceState {
    pub(super) fn new<V: Variant>() -> Self {
        Self {
            lacks_midi_output: !V::HAS_MIDI_OUTPUT,
            is_position_late: V::IS_POSITION_LATE,
            ..Self::default()
        }
    }

    pub fn links(&self) -> &Links {
        &self.extras.links
    }

    /// Loading state overwrites it in place.
    pub fn editor_state(&self) -> &Arc<Mutex<EditorState>> {
        &self.extras.editor
    }

    /// The values as they are set, without the host's modulation.
    pub fn controls(&self) -> Controls {
        let mut controls = Controls::default();
        for control in Control::all() {
            let position = self.parameters[control].position();
            controls.set(control, value_at(control.spec(), position));
        }
        controls
    }

    /// The value that is heard.
    pub fn modulated_value(&self, control: Control) -> f32 {
        let position = self.parameters[control].modulated_position();
        value_at(control.spec(), position)
    }

    /// Takes a value in the control's own unit, during a gesture.
    pub fn set(&self, setter: &ParamSetter, control: Control, value: f32) {
        self.parameters
            .move_to(setter, control, control.spec().normalise(value));
    }
}
