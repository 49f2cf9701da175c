//! What becomes of the user's key and scale when a preset is loaded.

use crate::editor::edits::Edits;
use crate::editor::song_key::{
    has_key, is_key, key_shift, scale_label, set_scale, song_controls, with_key_moved,
};
use sinebank_engine::controls::{Control, Controls, gamut_of};
use sinebank_engine::presets::Preset;
use sinebank_engine::scala::Scala;
use sinebank_engine::scale_notes;

/// Remembers the user's key through presets that have another, or none.
#[derive(Default)]
pub struct KeptKey {
    /// When the user last set the key or the scale.
    users: Song,
    /// As the last preset left it.
    loaded: Song,
}

#[derive(Clone, Default)]
struct Song {
    controls: Controls,
    scala: Option<Scala>,
}

pub fn asks_for_key(preset: &Preset) -> bool {
    preset.description.to_lowercase().contains("set the key")
}

impl KeptKey {
    /// Loads `preset`, in the key that it should have.
    pub fn load(&mut self, preset: &Preset, edits: &mut Edits, is_locked: bool) {
        let present = Song {
            controls: *edits.controls(),
            scala: edits.scala(),
        };
        let has_changed = |control| edits.get(control) != self.loaded.controls.get(control);
        if song_controls().any(has_changed) || present.scala != self.loaded.scala {
            self.users = present.clone();
        }
        let mut own = present.controls;
        preset.apply_to(&mut own);
        let (controls, scala) = match is_locked {
            true => (in_key_of(&own, &present), present.scala),
            false if asks_for_key(preset) => {
                let users = self.users.scala.clone();
                let users = users.filter(|scala| is_key(gamut_of(&own, Some(scala.table()))));
                (
                    in_users_key(&own, &self.users),
                    preset.scala.clone().or(users),
                )
            }
            false => (own, preset.scala.clone()),
        };
        edits.load(&controls, preset.kernel.clone());
        edits.choose_scala(scala.clone());
        self.loaded = Song { controls, scala };
    }
}

fn in_key_of(preset: &Controls, song: &Song) -> Controls {
    let mut controls = *preset;
    song_controls().for_each(|control| controls.set(control, song.controls.get(control)));
    let semitones = key_shift(preset) - key_shift(&song.controls);
    with_key_moved(&controls, song.scala.is_some(), semitones)
}

/// The preset still gives what the user has left open, and a pentatonic one stays pentatonic.
fn in_users_key(preset: &Controls, song: &Song) -> Controls {
    let (mut controls, users) = (in_key_of(preset, song), &song.controls);
    if !has_key(users) {
        controls.set(Control::SCALE, preset.get(Control::SCALE));
        if users.get(Control::KEY) == Control::KEY.spec().default && song.scala.is_none() {
            controls.set(Control::KEY, preset.get(Control::KEY));
        }
    } else if scale_label(preset).ends_with("pentatonic") && scale_label(users) != "custom" {
        match scale_notes(users)[(users.choice(Control::KEY) + 4) % 12] {
            true => set_scale(&mut controls, "major-pentatonic"),
            false => set_scale(&mut controls, "minor-pentatonic"),
        }
    }
    controls
}
