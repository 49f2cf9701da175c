//! What the standalone app needs of the plugin. It is no part of the public API.

pub use super::instance::Sinebank;
pub use crate::editor::{theme, widgets::Button};

use super::instance_state::InstanceState;
use super::state::repair;
use super::values::{plain_range, stored_value};
use super::workarounds::direct_edits::set_position;
use nice_plug::plugin::ParamValue;
use nice_plug::prelude::*;
use sinebank_engine::controls::Control;
use std::sync::Arc;

/// Draws the app's own controls over the editor, once in each frame. It is dropped with its window.
pub type Overlay = Box<dyn FnMut(&mut egui::Ui) + Send>;

/// What a host would keep of an instance. The framework's app can load state only on a running
/// audio thread, and can save it only while its window is open.
#[derive(Default)]
pub struct Project(Arc<InstanceState>);

impl Project {
    pub fn plugin(&self) -> Sinebank {
        let mut plugin = Sinebank::default();
        plugin.shared = self.0.clone();
        plugin
    }

    pub fn save(&self) -> PluginState {
        let controls = self.0.controls();
        let entry = |it: Control| (it.id().into(), stored_value(it.spec(), controls.get(it)));
        PluginState {
            version: Sinebank::VERSION.into(),
            params: Control::all().map(entry).collect(),
            fields: self.0.serialize_fields(),
        }
    }

    /// Call before the plugin is activated.
    pub fn load(&self, mut state: PluginState) {
        repair(&mut state);
        for control in Control::all() {
            let position = match state.params[control.id()] {
                ParamValue::F32(plain) => plain_range(control.spec()).normalize(plain),
                ParamValue::I32(step) => control.spec().normalise(step as f32),
                ref switch => matches!(switch, ParamValue::Bool(true)).into(),
            };
            set_position(&self.0.parameters[control], position);
        }
        self.0.deserialize_fields(&state.fields);
    }
}
