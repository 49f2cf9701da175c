//! Chords by their symbols.

use super::note_names::NoteNames;

/// Semitones above the root. Where two fit, the one whose root is in the bass is taken, and then
/// the first. A chord of four notes or more may leave out its fifth.
const CHORDS: [(&str, &[i32]); 21] = [
    ("", &[0, 4, 7]),
    ("m", &[0, 3, 7]),
    ("dim", &[0, 3, 6]),
    ("aug", &[0, 4, 8]),
    ("sus4", &[0, 5, 7]),
    ("sus2", &[0, 2, 7]),
    ("5", &[0, 7]),
    ("7", &[0, 4, 7, 10]),
    ("maj7", &[0, 4, 7, 11]),
    ("m7", &[0, 3, 7, 10]),
    ("m7b5", &[0, 3, 6, 10]),
    ("dim7", &[0, 3, 6, 9]),
    ("m(maj7)", &[0, 3, 7, 11]),
    ("7sus4", &[0, 5, 7, 10]),
    ("6", &[0, 4, 7, 9]),
    ("m6", &[0, 3, 7, 9]),
    ("add9", &[0, 2, 4, 7]),
    ("m(add9)", &[0, 2, 3, 7]),
    ("9", &[0, 2, 4, 7, 10]),
    ("maj9", &[0, 2, 4, 7, 11]),
    ("m9", &[0, 2, 3, 7, 10]),
];
const FIFTH: u16 = 1 << 7;

/// `Am7` or `C/E`, or else the notes' own names. They are given from the lowest up.
pub fn chord_name(notes: &[i32], names: NoteNames) -> Option<String> {
    let &bass = notes.first()?;
    let classes = |notes: &[i32], root: i32| {
        (notes.iter()).fold(0, |bits, note| bits | 1 << (note - root).rem_euclid(12))
    };
    let all = CHORDS
        .into_iter()
        .flat_map(|it| notes.iter().map(move |&root| (it, root)));
    let fits = all.filter_map(|((symbol, steps), root)| {
        let missing = classes(steps, 0) ^ classes(notes, root);
        let is_fit = missing == 0 || (missing == classes(steps, 0) & FIFTH && steps.len() > 3);
        is_fit.then_some((missing, (root - bass) % 12 != 0, symbol, root))
    });
    let Some((_, is_inverted, symbol, root)) = fits.min_by_key(|it| (it.0, it.1)) else {
        let rising = (bass..bass + 12).filter(|&note| classes(notes, note) & 1 != 0);
        return Some(Vec::from_iter(rising.map(|note| names.letter(note))).join(" "));
    };
    let is_minor = classes(notes, root) & 1 << 3 != 0;
    let scale = if is_minor { "minor" } else { "major" };
    let names = NoteNames::in_key(root.rem_euclid(12) as usize, scale);
    let over = is_inverted.then(|| format!("/{}", names.letter(bass)));
    Some(format!(
        "{}{symbol}{}",
        names.letter(root),
        over.unwrap_or_default()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_have_the_names_on_a_lead_sheet() {
        for (notes, name) in [
            (&[46, 53, 58, 62][..], "Bb"),
            (&[49, 56, 64], "C#m"),
            (&[52, 57, 60], "Am/E"),
            (&[48, 52, 57], "Am/C"),
            (&[45, 60, 64, 67], "Am7"),
            (&[48, 64, 67, 69], "C6"),
            (&[43, 53, 59], "G7"),
            (&[60, 61, 74], "C C# D"),
        ] {
            assert_eq!(chord_name(notes, NoteNames::SHARPS).unwrap(), name);
        }
    }
}
