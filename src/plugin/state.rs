//! Saved state. The framework stores the parameters; the fields beside them are JSON texts.
//!
//! Each part loads on its own. One that is missing or unreadable, as it may be in state from
//! another release, takes its default.

use super::containment::contained;
use super::saved_notes::SavedNotes;
use super::values::loadable_value;
use crate::editor::EditorState;
use nice_plug::prelude::*;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sinebank_engine::Links;
use sinebank_engine::controls::Control;
use sinebank_engine::kernels::{KernelLibrary, KernelLink};
use sinebank_engine::song::SongLink;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Format 2 is format 1 with a `kernel`, and format 3 adds `notes` and `scl`. If a saved value ever
/// changes its meaning, `repair` is where to convert the older ones.
const FORMAT_VERSION: u32 = 3;

type Fields = BTreeMap<String, String>;

/// Everything saved that is not a host parameter.
pub(super) struct Extras {
    pub links: Links,
    pub editor: Arc<Mutex<EditorState>>,
}

impl Default for Extras {
    fn default() -> Self {
        Self {
            links: Links {
                kernel: KernelLink::following(KernelLibrary::user()),
                song: SongLink::recording(),
                ..Links::default()
            },
            editor: Arc::default(),
        }
    }
}

/// What `#[derive(Params)]` calls on a `#[nested]` field.
impl Extras {
    pub fn param_map(&self) -> Vec<(String, ParamPtr, String)> {
        Vec::new()
    }

    pub fn serialize_fields(&self) -> Fields {
        [
            field("format", || FORMAT_VERSION),
            field("device", || self.links.device.saved_choice()),
            field("frozen", || self.links.frozen.save()),
            field("kernel", || self.links.kernel.save()),
            field("notes", || {
                SavedNotes::of(&self.links, self.other_side_has_edits())
            }),
            field("scl", || self.links.scala.choice()),
            field("editor", || self.editor.lock().clone()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn other_side_has_edits(&self) -> bool {
        let editor = self.editor.lock();
        (editor.selection.other_side.iter()).any(|side| !side.notes.is_empty())
    }

    pub fn deserialize_fields(&self, fields: &Fields) {
        let device = read::<String>(fields, "device").and_then(|name| name.parse().ok());
        contained(|| self.links.device.choose(device.unwrap_or_default()));
        contained(|| self.links.frozen.restore(read(fields, "frozen")));
        contained(|| self.links.kernel.restore(read(fields, "kernel")));
        contained(|| {
            read::<SavedNotes>(fields, "notes")
                .unwrap_or_default()
                .restore(&self.links)
        });
        contained(|| self.links.scala.choose(read(fields, "scl")));
        *self.editor.lock() = read(fields, "editor").unwrap_or_default();
    }
}

fn field<T: Serialize>(key: &str, value: impl FnOnce() -> T) -> Option<(String, String)> {
    let json = contained(|| serde_json::to_string(&value()))?.ok()?;
    Some((key.to_owned(), json))
}

fn read<T: DeserializeOwned>(fields: &Fields, key: &str) -> Option<T> {
    contained(|| serde_json::from_str(fields.get(key)?).ok())?
}

/// Gives every parameter a legal value. The framework would load any number as it is, and leave
/// a parameter that the state lacks wherever it last was.
pub(super) fn repair(state: &mut PluginState) {
    // Release 0.1 saved the edits that a host had not passed back in a field of their own.
    (state.params).append(&mut read(&state.fields, "unsent").unwrap_or_default());
    for control in Control::all() {
        let value = loadable_value(control.spec(), state.params.get(control.id()));
        state.params.insert(control.id().to_owned(), value);
    }
}
