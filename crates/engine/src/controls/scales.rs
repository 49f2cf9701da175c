//! The notes of the scale that `key` and `scale` choose, or a tuning in its place.

use super::table::Control;
use super::values::Controls;
use sinebank_dsp::pitch::{Gamut, Scale, Tuning, TuningTable};

/// Steps above the key, in the order of the `scale` control, which ends with `custom`.
const STEPS: [&[usize]; 15] = [
    &[],
    &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
    &[0, 2, 4, 5, 7, 9, 11],
    &[0, 2, 3, 5, 7, 8, 10],
    &[0, 2, 3, 5, 7, 9, 10],
    &[0, 1, 3, 5, 7, 8, 10],
    &[0, 2, 4, 6, 7, 9, 11],
    &[0, 2, 4, 5, 7, 9, 10],
    &[0, 1, 3, 5, 6, 8, 10],
    &[0, 2, 4, 7, 9],
    &[0, 3, 5, 7, 10],
    &[0, 2, 3, 5, 7, 8, 11],
    &[0, 2, 3, 5, 7, 9, 11],
    &[0, 3, 5, 6, 7, 10],
    &[0, 2, 4, 6, 8, 10],
];

/// Which pitch classes the scale has, from C; none when it is off.
pub fn scale_notes(controls: &Controls) -> [bool; 12] {
    let key = controls.choice(Control::KEY);
    std::array::from_fn(|class| match STEPS.get(controls.choice(Control::SCALE)) {
        Some(steps) => steps.contains(&((class + 12 - key) % 12)),
        None => controls.is_on(Control::scale_note(class)),
    })
}

pub fn gamut_of(controls: &Controls, table: Option<&'static TuningTable>) -> Gamut {
    let a4_hz = controls.get(Control::TUNING);
    Gamut::new(table, controls.choice(Control::KEY), Tuning { a4_hz })
}

/// `gamut` is that of the same controls. `None` while there is no scale.
pub fn scale_of(controls: &Controls, gamut: Gamut) -> Option<Scale> {
    if gamut.has_table() {
        return Some(Scale::whole(gamut));
    }
    let notes = scale_notes(controls);
    Scale::of_notes(gamut, (0..12).filter(|&note| notes[note as usize]))
}
