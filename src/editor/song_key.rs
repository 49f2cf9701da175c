//! The song's key and scale, and how they move when the song is transposed.
//!
//! Notes are tuned after the shift, so `key` has to be the key that is heard.

use sinebank_engine::controls::{Control, Controls};
use sinebank_engine::{Key, scale_notes};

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

pub fn scale_size(controls: &Controls) -> usize {
    scale_notes(controls).iter().filter(|&&has| has).count()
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
pub fn with_key_moved(controls: &Controls, semitones: i32) -> Controls {
    let (mut moved, steps) = (*controls, semitones.rem_euclid(12) as usize);
    if has_key(controls) {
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
    with_key_moved(&tuned, key_shift(controls))
}
