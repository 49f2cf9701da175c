//! What becomes of the user's key and scale when a preset is loaded.

use crate::editor::song_key::{
    has_key, key_shift, scale_label, set_scale, song_controls, with_key_moved,
};
use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::presets::Preset;
use sinebank_engine::scale_notes;

/// Remembers the user's key through presets that have another, or none.
#[derive(Default)]
pub struct KeptKey {
    /// The controls when the user last set the key or the scale.
    users: Controls,
    /// As the last preset left them.
    loaded: Controls,
}

pub fn asks_for_key(preset: &Preset) -> bool {
    preset.description.to_lowercase().contains("set the key")
}

impl KeptKey {
    /// The controls once `preset` is loaded over `present`.
    pub fn load(&mut self, preset: &Preset, present: &Controls, is_locked: bool) -> Controls {
        if song_controls().any(|control| present.get(control) != self.loaded.get(control)) {
            self.users = *present;
        }
        let mut own = *present;
        preset.apply_to(&mut own);
        self.loaded = match is_locked {
            true => in_key_of(&own, present),
            false if asks_for_key(preset) => in_users_key(&own, &self.users),
            false => own,
        };
        self.loaded
    }
}

fn in_key_of(preset: &Controls, song: &Controls) -> Controls {
    let mut controls = *preset;
    song_controls().for_each(|control| controls.set(control, song.get(control)));
    with_key_moved(&controls, key_shift(preset) - key_shift(song))
}

/// The preset still gives what the user has left open, and a pentatonic one stays pentatonic.
fn in_users_key(preset: &Controls, users: &Controls) -> Controls {
    let mut controls = in_key_of(preset, users);
    if !has_key(users) {
        controls.set(Control::SCALE, preset.get(Control::SCALE));
        if users.get(Control::KEY) == Control::KEY.spec().default {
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
