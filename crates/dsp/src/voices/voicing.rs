//! Shares a chord's notes among the harmony voices.

use super::voice_bank::MAX_VOICES;
use crate::pitch::Scale;

/// A voice goes this much further for a note of its own than for one that another has: past the
/// fourth, which is the widest gap in a triad.
const DOUBLING_SEMITONES: f32 = 5.5;
/// Of two notes that are about as near, a voice takes the one further from the lead.
const INWARD_SEMITONES: f32 = 0.3;
/// How many of the chord's notes are tried on each side of a voice's step.
const REACH: i32 = 3;

/// What one voice makes of one sung note.
#[derive(Clone, Copy)]
pub struct Part {
    pub degree: i32,
    /// What is sung, which a lead that is not tuned stays on.
    pub centre: f32,
    /// The scale's note for it.
    pub nearest: i32,
    /// That, moved by `degree`.
    pub target: i32,
}

/// Moves the target of each part that has a degree to a note of the chord. It stays on its side of
/// the sung note, and off the notes of the parts without a degree, which are the leads.
pub fn land_on_chord(chord: &Scale, mut parts: [Option<&mut Part>; MAX_VOICES]) {
    // The leads come first, and then each voice leaves the notes beyond it to those further out.
    let mut order: [usize; MAX_VOICES] = std::array::from_fn(|voice| voice);
    order.sort_unstable_by_key(|&voice| (parts[voice].as_ref().map(|it| it.degree.abs()), voice));
    let mut placed: [Option<Part>; MAX_VOICES] = [None; MAX_VOICES];
    for voice in order {
        let Some(part) = &mut parts[voice] else {
            continue;
        };
        if part.degree != 0 {
            part.target = best_note(chord, part, placed.iter().flatten());
        }
        placed[voice] = Some(**part);
    }
}

fn best_note<'a>(
    chord: &Scale,
    part: &Part,
    others: impl Iterator<Item = &'a Part> + Clone,
) -> i32 {
    let (side, step) = (part.degree.signum(), chord.pitch(part.target));
    let sung = Scale::whole(chord.gamut()).nearest(part.centre, None);
    let sharing = |note: i32| others.clone().filter(move |other| other.target == note);
    let is_allowed = |&note: &i32| {
        (note - part.nearest).signum() == side
            && note != sung
            && sharing(note).all(|other| other.degree != 0)
    };
    let cost = |note: i32| {
        let outwards = (chord.pitch(note) - step) * side as f32;
        outwards.max(INWARD_SEMITONES - outwards)
            + DOUBLING_SEMITONES * sharing(note).count() as f32
    };
    let above = chord.step(part.target, 1);
    let notes = (-REACH..REACH).map(|steps| chord.step(above, steps));
    (notes.filter(is_allowed))
        .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
        .unwrap_or(part.target)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pitch::Gamut;

    #[test]
    fn three_voices_take_three_near_notes_of_any_triad_and_leave_the_leads() {
        let notes = |notes: &[i32]| Scale::of_notes(Gamut::default(), notes.to_vec()).unwrap();
        let major = notes(&[0, 2, 4, 5, 7, 9, 11]);
        let triads = (0..12).flat_map(|root| [3, 4].map(|it| notes(&[root, root + it, root + 7])));
        for (chord, sung) in triads.flat_map(|it| (0..7).map(move |n| (it, major.step(60, n)))) {
            for degrees in [[0, 2, 4, -3], [4, 0, 2, 3], [0, -2, -2, 1]] {
                let steps = degrees.map(|degree| major.step(sung, degree));
                let mut parts = degrees.map(|degree| Part {
                    degree,
                    centre: sung as f32,
                    nearest: sung,
                    target: major.step(sung, degree),
                });
                let mut each = parts.iter_mut();
                land_on_chord(&chord, std::array::from_fn(|_| each.next()));
                for (part, step) in parts.iter().zip(steps) {
                    let case = format!("{chord:?} {sung} {:?}", parts.map(|it| it.target));
                    assert_eq!(
                        (part.target - sung).signum(),
                        part.degree.signum(),
                        "{case}"
                    );
                    assert!(part.degree == 0 || chord.contains(part.target), "{case}");
                    assert!((part.target - step).abs() <= 8, "{case}");
                    let is_free = |note| parts.iter().all(|other| other.target != note);
                    let is_doubled = parts.iter().filter(|it| it.target == part.target).count() > 1;
                    let beyond = (1..=5).map(|semitones| step + semitones * part.degree.signum());
                    let is_spare = |note| chord.contains(note) && is_free(note);
                    assert!(!is_doubled || !beyond.into_iter().any(is_spare), "{case}");
                }
            }
        }
    }
}
