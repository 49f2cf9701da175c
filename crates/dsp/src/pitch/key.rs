//! Key finding (Krumhansl and Schmuckler): correlates how long each pitch class has sounded with
//! listeners' ratings of it in each major and minor key. The result is used for tuning, so a key
//! also loses by the time spent on notes that its scale lacks.

use crate::plan::Plan;

/// Krumhansl and Kessler's ratings, from the tonic up.
const MAJOR: [f32; 12] = [
    6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88,
];
const MINOR: [f32; 12] = [
    6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17,
];
/// Which steps each scale lacks.
const FOREIGN_TO_MAJOR: [usize; 5] = [1, 3, 6, 8, 10];
const FOREIGN_TO_MINOR: [usize; 5] = [1, 4, 6, 9, 11];
const FOREIGN_TO_HARMONIC_MINOR: [usize; 5] = [1, 4, 6, 9, 10];
/// What a key would lose from its correlation if every note were foreign to it.
const FOREIGN_COST: f32 = 3.0;
/// Slides and slips give a pitch class less of the time than this. Above it, the class is a note
/// of the tune, and costs a key that lacks it `HELD_COST` as well.
const PASSING_SHARE: f32 = 0.03;
const HELD_COST: f32 = 15.0;
/// Harmonic minor is rare, so it needs its raised seventh to win.
const HARMONIC_COST: f32 = 0.45;
/// The lead that another key needs over the one last named.
const HYSTERESIS: f32 = 0.25;
/// Of sounding notes; silence forgets nothing.
const MEMORY_SECONDS: f32 = 30.0;
const LEAST_SECONDS: f32 = 1.0;
/// A key is named once this many pitch classes are notes of the tune.
const LEAST_CLASSES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    /// C is 0.
    pub tonic: u8,
    pub is_minor: bool,
    /// Whether a minor key has its seventh raised.
    pub is_harmonic: bool,
    /// The correlation, up to 1.
    pub confidence: f32,
}

pub struct KeyFinder {
    class_seconds: [f32; 12],
    hop_seconds: f32,
    last_named: Option<Key>,
}

impl KeyFinder {
    pub fn new(plan: &Plan) -> Self {
        Self {
            class_seconds: [0.0; 12],
            hop_seconds: plan.hop_seconds(),
            last_named: None,
        }
    }

    /// Counts one hop of a note.
    pub fn add(&mut self, pitch: f32) {
        // The floor keeps a class that is never heard clear of denormals.
        let kept = 1.0 - self.hop_seconds / MEMORY_SECONDS;
        self.class_seconds = self.class_seconds.map(|seconds| (seconds * kept).max(1e-9));
        self.class_seconds[(pitch.round() as i32).rem_euclid(12) as usize] += self.hop_seconds;
    }

    pub fn key(&mut self) -> Option<Key> {
        let key = Key::of(self.class_seconds, self.last_named)?;
        self.last_named = Some(key);
        self.last_named
    }
}

impl Key {
    /// From how long each pitch class has sounded. Another key needs a lead over `last_named`.
    pub fn of(class_seconds: [f32; 12], last_named: Option<Self>) -> Option<Self> {
        let total: f32 = class_seconds.iter().sum();
        let shares = class_seconds.map(|seconds| seconds / total);
        let classes = shares.iter().filter(|&&share| share > PASSING_SHARE);
        if total < LEAST_SECONDS || classes.count() < LEAST_CLASSES {
            return None;
        }
        let heard = standardise(shares);
        let scales = [(false, false), (true, false), (true, true)];
        let keys = scales.into_iter().flat_map(|(is_minor, is_harmonic)| {
            let ratings = standardise(if is_minor { MINOR } else { MAJOR });
            (0..12).map(move |tonic| Key {
                tonic: tonic as u8,
                is_minor,
                is_harmonic,
                confidence: (0..12)
                    .map(|step| ratings[step] * heard[(tonic + step) % 12])
                    .sum(),
            })
        });
        let name = |key: Key| (key.tonic, key.is_minor, key.is_harmonic);
        let lead = |key| match last_named.map(name) == Some(name(key)) {
            true => HYSTERESIS,
            false => 0.0,
        };
        let scored = keys.map(|key| (key.fit(&shares) + lead(key), key));
        scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, key)| key)
    }

    /// As the `scale` control spells it.
    pub fn scale(self) -> &'static str {
        match (self.is_minor, self.is_harmonic) {
            (false, _) => "major",
            (true, false) => "minor",
            (true, true) => "harmonic-minor",
        }
    }

    /// `shares` is each pitch class's share of the time.
    fn fit(self, shares: &[f32; 12]) -> f32 {
        let (foreign_steps, rarity) = match (self.is_minor, self.is_harmonic) {
            (false, _) => (FOREIGN_TO_MAJOR, 0.0),
            (true, false) => (FOREIGN_TO_MINOR, 0.0),
            (true, true) => (FOREIGN_TO_HARMONIC_MINOR, HARMONIC_COST),
        };
        let cost = |step| {
            let share: f32 = shares[(usize::from(self.tonic) + step) % 12];
            FOREIGN_COST * share + HELD_COST * (share - PASSING_SHARE).max(0.0)
        };
        self.confidence - rarity - foreign_steps.map(cost).iter().sum::<f32>()
    }
}

/// With a mean of 0 and a length of 1.
fn standardise(values: [f32; 12]) -> [f32; 12] {
    let mean = values.iter().sum::<f32>() / 12.0;
    let centred = values.map(|value| value - mean);
    let length = centred
        .iter()
        .map(|value| value * value)
        .sum::<f32>()
        .sqrt();
    centred.map(|value| value / (length + 1e-9))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Mode;
    use crate::testing::plan;

    fn key_of(notes: &[i32]) -> Option<(u8, bool)> {
        let mut finder = KeyFinder::new(&plan(Mode::Studio));
        for &note in notes {
            (0..60).for_each(|_| finder.add(note as f32 + 0.2));
        }
        finder.key().map(|key| (key.tonic, key.is_minor))
    }

    #[test]
    fn names_the_key_of_a_tune_but_not_of_one_note() {
        assert_eq!(
            key_of(&[62, 62, 69, 69, 71, 71, 69, 67, 67, 66, 66, 64, 64, 62]),
            Some((2, false))
        );
        assert_eq!(
            key_of(&[57, 60, 62, 64, 65, 64, 62, 59, 56, 57, 60, 57]),
            Some((9, true))
        );
        assert_eq!(key_of(&[60; 12]), None);
    }

    #[test]
    fn a_long_note_is_not_made_the_tonic_of_a_scale_that_lacks_the_others() {
        assert_eq!(key_of(&[68, 68, 68, 66, 69, 68, 68]), Some((1, true)));
    }

    #[test]
    fn a_looped_phrase_keeps_one_key_which_has_all_its_held_notes() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100 {
            let scale = [[0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 11]][random.usize(..2)];
            let mut notes = scale.map(|step| (60 + step, random.usize(30..150)));
            random.shuffle(&mut notes);
            let phrase = &notes[..random.usize(3..=7)];
            let (mut finder, mut named) = (KeyFinder::new(&plan(Mode::Studio)), Vec::new());
            for &(note, hops) in phrase.iter().cycle().take(8 * phrase.len()) {
                (0..hops).for_each(|_| finder.add(note as f32));
                named.push(
                    finder
                        .key()
                        .map(|it| (it.tonic, it.is_minor, it.is_harmonic)),
                );
            }
            let mut named = named.split_off(3 * phrase.len());
            named.dedup();
            let [Some((tonic, is_minor, is_harmonic))] = named[..] else {
                panic!("{phrase:?}: {named:?}");
            };
            let foreign = [
                FOREIGN_TO_MAJOR,
                FOREIGN_TO_MINOR,
                FOREIGN_TO_HARMONIC_MINOR,
            ][usize::from(is_minor) + usize::from(is_harmonic)];
            let total_hops: usize = phrase.iter().map(|(_, hops)| hops).sum();
            for (note, _) in phrase.iter().filter(|(_, hops)| 12 * hops > total_hops) {
                let step = (note - usize::from(tonic)) % 12;
                assert!(!foreign.contains(&step), "{phrase:?}: {named:?}");
            }
        }
    }
}
