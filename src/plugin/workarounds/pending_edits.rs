//! Edits that the host has not passed back yet.
//!
//! In VST3 the editor tells the host of an edit, and the host tells the plugin. Ardour drops edits
//! to parameters that cannot be automated, such as `mode` and `swarm`, so those could never change
//! there. Such an edit is kept here, and counts in the parameter's place until the parameter moves.

use crate::plugin::values::stored_value;
use nice_plug::prelude::*;
use sinebank_engine::controls::Control;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

const FIELD: &str = "unsent";

/// A knob's position for each control, or NaN.
pub struct PendingEdits([AtomicF32; Control::COUNT]);

impl Default for PendingEdits {
    fn default() -> Self {
        Self(std::array::from_fn(|_| f32::NAN.into()))
    }
}

impl PendingEdits {
    pub fn position(&self, control: Control) -> Option<f32> {
        Some(self.0[control.index()].load(Relaxed)).filter(|position| !position.is_nan())
    }

    pub fn keep(&self, control: Control, position: f32) {
        self.0[control.index()].store(position, Relaxed);
    }

    pub fn forget(&self, control: Control) {
        self.keep(control, f32::NAN);
    }

    /// The state's field, if there is anything to save.
    pub fn save(&self) -> Option<(String, String)> {
        let edit = |control: Control| {
            let value = control.spec().denormalise(self.position(control)?);
            Some((control.id(), stored_value(control.spec(), value)))
        };
        let edits: BTreeMap<_, _> = Control::all().filter_map(edit).collect();
        let json = serde_json::to_string(&edits)
            .ok()
            .filter(|_| !edits.is_empty())?;
        Some((FIELD.to_owned(), json))
    }

    /// Moves saved edits into the state's parameters.
    pub fn apply_to(state: &mut PluginState) {
        let json = state.fields.remove(FIELD).unwrap_or_default();
        state
            .params
            .append(&mut serde_json::from_str(&json).unwrap_or_default());
    }
}
