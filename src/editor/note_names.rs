//! Notes, keys and intervals by name, with flats in the keys that are written with them.

use super::song_key::scale_label;
use sinebank_engine::Key;
use sinebank_engine::controls::{Control, Controls};

const SHARPS: [&str; 12] = [
    "C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B",
];
const FLATS: [&str; 12] = [
    "C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B",
];
/// F, B flat, E flat, A flat and D flat.
const FLAT_MAJORS: [usize; 5] = [5, 10, 3, 8, 1];

#[derive(Clone, Copy)]
pub struct NoteNames(&'static [&'static str; 12]);

impl NoteNames {
    pub const SHARPS: Self = Self(&SHARPS);

    pub fn of(controls: &Controls) -> Self {
        Self::in_key(controls.choice(Control::KEY), &scale_label(controls))
    }

    /// `scale` is one of the labels of the control.
    pub fn in_key(tonic: usize, scale: &str) -> Self {
        let semitones_up_to_major = match scale {
            "dorian" => 10,
            "phrygian" => 8,
            "lydian" => 7,
            "mixolydian" => 5,
            "locrian" => 1,
            _ if scale.contains("minor") || scale == "blues" => 3,
            _ => 0,
        };
        // E flat minor is commoner than D sharp minor.
        let major = (tonic + semitones_up_to_major) % 12;
        let has_flats = FLAT_MAJORS.contains(&major) || tonic == 3 && major == 6;
        Self(if has_flats { &FLATS } else { &SHARPS })
    }

    /// Without the octave.
    pub fn letter(self, note: i32) -> &'static str {
        self.0[note.rem_euclid(12) as usize]
    }

    /// Note 60 is C4.
    pub fn name(self, note: i32) -> String {
        format!("{}{}", self.letter(note), note.div_euclid(12) - 1)
    }
}

pub fn is_black_key(note: i32) -> bool {
    SHARPS[note.rem_euclid(12) as usize].len() > 1
}

/// `D`, or `D# / Eb`.
pub fn both_names(pitch_class: usize) -> String {
    match is_black_key(pitch_class as i32) {
        true => format!("{} / {}", SHARPS[pitch_class], FLATS[pitch_class]),
        false => SHARPS[pitch_class].to_owned(),
    }
}

/// `Eb major`, after a shift by so many semitones.
pub fn key_name(key: Key, semitones: i32) -> String {
    scale_name(i32::from(key.tonic) + semitones, key.scale())
}

/// `F# minor pentatonic`. `scale` is one of the labels of the control.
pub fn scale_name(tonic: i32, scale: &str) -> String {
    let names = NoteNames::in_key(tonic.rem_euclid(12) as usize, scale);
    format!("{} {}", names.letter(tonic), scale.replace('-', " "))
}

/// `+7`, `0` or `−12`, with a true minus.
pub fn signed(number: i32) -> String {
    match number {
        0 => "0".to_owned(),
        _ => format!("{number:+}").replace('-', "−"),
    }
}

/// Of the nearest whole number of semitones: `Up an octave and a fifth`.
pub fn interval_name(semitones: f32) -> String {
    const STEPS: [&str; 12] = [
        "",
        "a semitone",
        "a tone",
        "a minor third",
        "a major third",
        "a fourth",
        "a tritone",
        "a fifth",
        "a minor sixth",
        "a major sixth",
        "a minor seventh",
        "a major seventh",
    ];
    const OCTAVES: [&str; 5] = [
        "",
        "an octave",
        "two octaves",
        "three octaves",
        "four octaves",
    ];
    let size = (semitones.abs().round() as usize).min(48);
    let way = if semitones > 0.0 { "Up" } else { "Down" };
    match (OCTAVES[size / 12], STEPS[size % 12]) {
        _ if semitones == 0.0 => "Not shifted".to_owned(),
        ("", "") => format!("{way} a little"),
        (one, "") | ("", one) => format!("{way} {one}"),
        (octaves, step) => format!("{way} {octaves} and {step}"),
    }
}
