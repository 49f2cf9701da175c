//! What the editor keeps in the host's project.

use super::notes::NoteEdits;
use egui::Vec2;
use serde::{Deserialize, Deserializer, Serialize};
use sinebank_engine::FrozenSpectrum;
use sinebank_engine::controls::{Control, Controls, VOICE_COUNT};
use sinebank_engine::kernels::{KernelChoice, SavedKernel};
use sinebank_engine::scala::Scala;
use std::collections::BTreeMap;

/// Sizes are in points, which the display's scale multiplies.
pub const DEFAULT_SIZE: [f32; 2] = [1120.0, 680.0];
/// The least that the layout needs, at a zoom of 1.
pub const SMALLEST_SIZE: [f32; 2] = [820.0, 540.0];
pub const ZOOMS: [f32; 6] = [0.75, 1.0, 1.25, 1.5, 1.75, 2.0];
pub const SMALLEST_WINDOW: [f32; 2] = [SMALLEST_SIZE[0] * ZOOMS[0], SMALLEST_SIZE[1] * ZOOMS[0]];
pub const LARGEST_SIZE: [f32; 2] = [4096.0, 4096.0];

/// Any field may be missing from a saved state. None of them affects the sound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EditorState {
    /// Of the window, whatever the zoom.
    pub size: [f32; 2],
    pub zoom: f32,
    #[serde(flatten)]
    pub selection: Selection,
    #[serde(rename = "open_panel", deserialize_with = "default_if_null")]
    pub page: Page,
    pub view: View,
    /// The voice whose numbers are shown.
    pub voice: VoiceIndex,
    /// Whether presets leave the key and the scale alone.
    pub is_locked: bool,
    pub is_pitch_continuous: bool,
    /// Typed code that is not playing yet, or has a mistake.
    pub kernel_draft: Option<String>,
}

/// Which preset and which side of A/B are heard. Undo covers it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// The name of the preset last loaded or saved.
    pub preset: Option<String>,
    pub is_on_b: bool,
    /// The side that is not heard, once there is one.
    pub other_side: Option<Side>,
}

/// The aliases are state 1's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Page {
    #[serde(alias = "scale")]
    Tune,
    #[serde(alias = "voices")]
    Harmonise,
    Thicken,
    #[serde(alias = "spectral")]
    Mangle,
    Kernel,
    Midi,
    #[default]
    #[serde(other)]
    Transpose,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    #[default]
    Pitch,
    Spectrum,
    Surface,
}

/// Counted from 0. A saved one may be out of range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct VoiceIndex(pub usize);

impl VoiceIndex {
    pub fn get(self) -> usize {
        self.0 % VOICE_COUNT
    }
}

/// One side of the A/B comparison.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Side {
    pub preset: Option<String>,
    pub frozen: Option<FrozenSpectrum>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub notes: NoteEdits,
    pub scala: Option<Scala>,
    /// By id, leaving out controls that are at their defaults.
    values: BTreeMap<String, f32>,
    kernel: Option<SavedKernel>,
}

fn default_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Page, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

impl Default for EditorState {
    fn default() -> Self {
        Self {
            size: DEFAULT_SIZE,
            zoom: 1.0,
            selection: Selection::default(),
            page: Page::default(),
            view: View::default(),
            voice: VoiceIndex::default(),
            is_locked: false,
            is_pitch_continuous: false,
            kernel_draft: None,
        }
    }
}

impl EditorState {
    /// The saved size, within the window's limits.
    pub fn window_size(&self) -> [f32; 2] {
        let size = Vec2::from(self.size).max(SMALLEST_WINDOW.into());
        size.min(LARGEST_SIZE.into()).into()
    }

    /// The chosen zoom, or less if the host has made the window too small for it.
    pub fn fitted_zoom(&self) -> f32 {
        let [width, height] = self.window_size();
        let chosen = self.zoom.clamp(ZOOMS[0], ZOOMS[ZOOMS.len() - 1]);
        chosen
            .min(width / SMALLEST_SIZE[0])
            .min(height / SMALLEST_SIZE[1])
    }

    /// The window grows or shrinks with its contents.
    pub fn set_zoom(&mut self, zoom: f32) {
        let ratio = zoom / self.fitted_zoom();
        self.size = self.window_size().map(|length| (length * ratio).round());
        self.zoom = zoom;
    }
}

impl Side {
    pub fn new(
        preset: Option<String>,
        controls: &Controls,
        kernel: Option<KernelChoice>,
        scala: Option<Scala>,
        frozen: Option<FrozenSpectrum>,
        notes: NoteEdits,
    ) -> Self {
        let values = Control::all()
            .filter(|&control| controls.get(control) != control.spec().default)
            .map(|control| (control.id().to_owned(), controls.get(control)))
            .collect();
        let kernel = kernel.as_ref().map(KernelChoice::saved);
        Self {
            preset,
            frozen,
            notes,
            scala,
            values,
            kernel,
        }
    }

    pub fn controls(&self) -> Controls {
        let mut controls = Controls::default();
        for (id, &value) in &self.values {
            if let Some(control) = Control::from_id(id) {
                controls.set(control, value);
            }
        }
        controls
    }

    pub fn kernel(&self) -> Option<KernelChoice> {
        let SavedKernel { name, source } = self.kernel.as_ref()?;
        KernelChoice::from_source(source, name).ok()
    }
}
