//! The song's key and scale, and how they move when the song is transposed.
//!
//! Notes are tuned after the shift, so `key` has to be the key that is heard.

use super::edits::Edits;
use sinebank_engine::controls::{Control, Controls, Follow, gamut_of, scale_of};
use sinebank_engine::{Gamut, Key, Scale, scale_notes};

/// A tuning with more notes is like the chromatic scale: its steps are no degrees of a key.
const MOST_NOTES_OF_A_KEY: i32 = 9;

impl Edits {
    pub fn gamut(&self) -> Gamut {
        gamut_of(self.controls(), self.tuning_table())
    }

    /// The control's, or the tuning in its place.
    pub fn scale(&self) -> Option<Scale> {
        scale_of(self.controls(), self.gamut())
    }

    /// Off while notes play the voices.
    pub fn follow(&self) -> Follow {
        match self.is_midi() {
            true => Follow::Off,
            false => self.controls().follow(),
        }
    }

    /// Whether there is anything to snap to, or to count degrees in.
    pub fn has_scale(&self) -> bool {
        self.scale().is_some() || self.follow() != Follow::Off
    }

    /// Whether harmony is best counted in degrees, and not in semitones.
    pub fn has_degrees(&self) -> bool {
        match self.gamut() {
            _ if self.follow() != Follow::Off => true,
            gamut if gamut.has_table() => is_key(gamut),
            _ => has_key(self.controls()),
        }
    }

    /// The degrees in an octave, or in a tuning's period, if that is known.
    pub fn scale_size(&self) -> Option<usize> {
        match (self.follow(), self.scale()) {
            (Follow::Scale, _) => None,
            (Follow::Chord, None) => Some(7),
            (_, scale) => scale.map(|scale| scale.size()),
        }
    }
}

pub fn is_key(tuning: Gamut) -> bool {
    tuning.size() <= MOST_NOTES_OF_A_KEY
}

/// The controls that belong to the song, and not to a sound.
pub fn song_controls() -> impl Iterator<Item = Control> {
    let notes = (0..12).map(Control::scale_note);
    notes.chain([Control::KEY, Control::SCALE, Control::TUNING])
}

/// As the control spells it: `major-pentatonic`.
pub fn scale_label(controls: &Controls) -> String {
    Control::SCALE.spec().format(controls.get(Control::SCALE))
}

pub fn set_scale(controls: &mut Controls, label: &str) {
    if let Ok(scale) = Control::SCALE.spec().parse(label) {
        controls.set(Control::SCALE, scale);
    }
}

/// False while the scale is off or chromatic.
pub fn has_key(controls: &Controls) -> bool {
    controls.choice(Control::SCALE) > 1
}

/// Semitones from the input's key to the one that is heard. With the dry sound in the mix, the
/// shift is a harmony and the song stays where it is.
pub fn key_shift(controls: &Controls) -> i32 {
    match controls.get(Control::MIX) {
        100.0 => controls.semitones().round() as i32,
        _ => 0,
    }
}

/// With the key, and a custom scale's notes, so many semitones higher.
pub fn with_key_moved(controls: &Controls, has_tuning: bool, semitones: i32) -> Controls {
    let (mut moved, steps) = (*controls, semitones.rem_euclid(12) as usize);
    if has_tuning || has_key(controls) {
        let tonic = (controls.choice(Control::KEY) + steps) % 12;
        moved.set(Control::KEY, tonic as f32);
    }
    if scale_label(controls) == "custom" {
        for (note, is_on) in scale_notes(controls).into_iter().enumerate() {
            moved.set(Control::scale_note((note + steps) % 12), is_on.into());
        }
    }
    moved
}

/// `controls`, set to the key that a sound in `detected` has after their shift.
pub fn in_detected_key(controls: &Controls, detected: Key) -> Controls {
    let mut tuned = *controls;
    tuned.set(Control::KEY, detected.tonic.into());
    set_scale(&mut tuned, detected.scale());
    with_key_moved(&tuned, false, key_shift(controls))
}
