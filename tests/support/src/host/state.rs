//! Saved state: a length of eight bytes, then JSON whose `fields` are JSON texts themselves.

use super::Plugin;
use clack_extensions::state::PluginState;
use serde_json::{Value, json};

impl Plugin {
    pub fn save(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.extension::<PluginState>()
            .save(&self.handle(), &mut bytes)
            .unwrap();
        bytes
    }

    /// Whether the plugin took it.
    pub fn restore(&mut self, mut bytes: &[u8]) -> bool {
        self.extension::<PluginState>()
            .load(&self.handle(), &mut bytes)
            .is_ok()
    }

    pub fn save_json(&mut self) -> Value {
        serde_json::from_slice(&self.save()[8..]).unwrap()
    }

    pub fn restore_json(&mut self, json: impl ToString) -> bool {
        let json = json.to_string();
        self.restore(&[&(json.len() as u64).to_le_bytes(), json.as_bytes()].concat())
    }

    pub fn saved_field(&mut self, key: &str) -> Value {
        serde_json::from_str(self.save_json()["fields"][key].as_str().unwrap()).unwrap()
    }

    /// Takes `auto`, `cpu`, `opencl`, an index, or part of a name.
    pub fn choose_device(&mut self, device: &str) {
        self.set_field("device", json!(device));
    }

    pub fn set_field(&mut self, key: &str, value: Value) {
        let mut state = self.save_json();
        state["fields"][key] = value.to_string().into();
        assert!(self.restore_json(state));
    }
}
