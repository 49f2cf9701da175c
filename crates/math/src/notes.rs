//! Notes by name. 60 is C4.

pub const NOTE_NAMES: [&str; 12] = [
    "C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B",
];

pub fn note_name(note: i32) -> String {
    let (octave, class) = (note.div_euclid(12) - 1, note.rem_euclid(12));
    format!("{}{octave}", NOTE_NAMES[class as usize])
}

/// Semitones above C, from −1 for C flat, and the text after the name.
pub fn read_note_name(text: &str) -> Option<(i32, &str)> {
    let (letter, rest) = text.split_at_checked(1)?;
    let natural = (NOTE_NAMES.iter()).position(|name| name.eq_ignore_ascii_case(letter))?;
    let accidentals = [
        ("#", 1),
        ("b", -1),
        ("-sharp", 1),
        ("sharp", 1),
        ("-flat", -1),
        ("flat", -1),
        ("", 0),
    ];
    accidentals.iter().find_map(|(sign, step)| {
        let rest = rest.trim_start().strip_prefix(sign)?;
        Some((natural as i32 + step, rest.trim_start()))
    })
}

/// From text in lower case, such as `c#4` or `db4`.
pub fn read_note(text: &str) -> Option<f32> {
    let (semitones, octave) = read_note_name(text)?;
    Some((semitones + 12 * (i32::from(octave.parse::<i8>().ok()?) + 1)) as f32)
}
