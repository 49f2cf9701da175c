//! What becomes of a file's cues, tempo, key and root note.

use crate::audio::Metadata;
use sinebank_engine::controls::Control;
use sinebank_render::{Plan, Settings};

/// A tempo and a root note follow the stretch and the pitch that the file begins with.
pub fn follow(metadata: &mut Metadata, plan: &Plan, settings: &Settings) {
    if !plan.map.is_identity() {
        metadata.stretch(plan.map.output_at(1.0), |it| plan.map.output_samples(it));
    }
    if let Some(note) = settings.options.to_note {
        metadata.transpose(plan.semitones.into());
        metadata.root_note = Some(note.into());
    }
    let controls = settings.controls;
    if !controls.is_on(Control::BYPASS) {
        if settings.changes_melody() {
            metadata.transpose_key(None);
        }
        metadata.transpose(controls.semitones().into());
    }
}
