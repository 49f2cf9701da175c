//! The chord that a player means. Keys go down and come up one by one, and what is held on the way
//! is no chord.

use crate::pitch::Gamut;

const FULL_CHORD_CLASSES: usize = 3;
/// Keys that go down no further apart than this are one strum.
const STRUM_GAP_SECONDS: f32 = 0.1;
/// For this long after a strum, the keys that come up are the last chord's, played legato.
const OVERLAP_SECONDS: f32 = 0.4;
/// How long a chord must stand before it is taken: a full one, one that may be the start of a strum,
/// and what is left when keys come up.
const FULL_WAIT_SECONDS: f32 = 0.05;
const SPARSE_WAIT_SECONDS: f32 = 0.11;
const RELEASE_WAIT_SECONDS: f32 = 0.3;

/// MIDI keys, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeySet(pub(super) u128);

impl KeySet {
    /// From the lowest up.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        let without_lowest = |bits: &u128| Some(bits & bits.wrapping_sub(1));
        std::iter::successors(Some(self.0), without_lowest)
            .take_while(|&bits| bits != 0)
            .map(|bits| bits.trailing_zeros() as u8)
    }

    /// A bit for each of the twelve keys of an octave.
    pub(super) fn classes(self) -> u32 {
        self.iter().fold(0, |bits, key| bits | 1 << (key % 12))
    }
}

/// The `classes` of each major and minor triad.
pub(super) fn triads() -> impl Iterator<Item = u32> {
    let triad = |root: u8, third| KeySet::from_iter([root, root + third, root + 7]).classes();
    (0..12).flat_map(move |root| [triad(root, 3), triad(root, 4)])
}

impl FromIterator<u8> for KeySet {
    fn from_iter<T: IntoIterator<Item = u8>>(keys: T) -> Self {
        Self(
            keys.into_iter()
                .fold(0, |bits, key| bits | 1 << (key % 128)),
        )
    }
}

#[derive(Default)]
pub struct HeldChord {
    held: KeySet,
    /// The keys of the last strum, held or not, and the time since its last.
    strum: KeySet,
    strum_age_seconds: f32,
    chord: KeySet,
    /// What will be the chord if nothing changes, and in how many seconds.
    next: Option<(KeySet, f32)>,
}

impl HeldChord {
    /// Empty until the first. Each holds until the next.
    pub fn chord(&self) -> KeySet {
        self.chord
    }

    pub fn advance(&mut self, held: KeySet, gamut: Gamut, seconds: f32) {
        self.strum_age_seconds += seconds;
        if held != self.held {
            self.next = self.take_keys(held, gamut);
        }
        if let Some((keys, wait_seconds)) = self.next {
            self.next = Some((keys, wait_seconds - seconds)).filter(|_| wait_seconds > 0.0);
            if self.next.is_none() {
                self.chord = keys;
            }
        }
    }

    fn take_keys(&mut self, held: KeySet, gamut: Gamut) -> Option<(KeySet, f32)> {
        let is_full = |keys: KeySet| {
            (keys.scale(gamut)).is_some_and(|scale| scale.size() >= FULL_CHORD_CLASSES)
        };
        let is_lifted = self.held.0 & !held.0 != 0;
        let struck = KeySet(held.0 & !std::mem::replace(&mut self.held, held).0);
        if struck.0 != 0 {
            // A sequencer strikes a whole chord at once.
            let goes_on = self.strum_age_seconds <= STRUM_GAP_SECONDS && !is_full(struck);
            self.strum.0 = struck.0 | if goes_on { self.strum.0 } else { 0 };
            self.strum_age_seconds = 0.0;
        }
        // The last chord's keys have left a new triad behind, so the change is over.
        if is_lifted
            && triads().any(|it| it == held.classes())
            && held.classes() & !self.chord.classes() != 0
        {
            self.strum.0 &= held.0;
            return Some((held, 0.0));
        }
        let with_strum = KeySet(held.0 | self.strum.0);
        let (keys, wait_seconds) = if self.strum_age_seconds > OVERLAP_SECONDS {
            (is_full(held) || with_strum == held).then_some((held, RELEASE_WAIT_SECONDS))?
        } else if is_full(struck) {
            return Some((with_strum, 0.0));
        } else if is_full(with_strum) {
            (with_strum, FULL_WAIT_SECONDS)
        } else {
            (with_strum, SPARSE_WAIT_SECONDS)
        };
        // An octave more or less does not start the wait again.
        let waiting = (self.next).filter(|(next, _)| next.scale(gamut) == keys.scale(gamut));
        let left_seconds = waiting.map_or(wait_seconds, |(_, left)| left.min(wait_seconds));
        Some((keys, left_seconds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each key is held from one millisecond to another. Returns each chord, and when it was taken.
    fn chords(keys: &[(u8, u32, u32)]) -> Vec<(u32, Vec<u8>)> {
        let (mut chord, mut taken) = (HeldChord::default(), Vec::new());
        for now in (0..3000).step_by(10) {
            let held = keys
                .iter()
                .filter(|(_, on, off)| (*on..*off).contains(&now));
            let last = chord.chord();
            chord.advance(held.map(|it| it.0).collect(), Gamut::default(), 0.010_001);
            if chord.chord() != last {
                taken.push((now, chord.chord().iter().collect()));
            }
        }
        taken
    }

    #[test]
    fn a_sequenced_chord_is_taken_at_once_and_outlasts_its_keys() {
        let keys = [60, 64, 67].map(|key| (key, 100, 150));
        assert_eq!(chords(&keys), [(100, vec![60, 64, 67])]);
    }

    #[test]
    fn a_strum_and_its_ragged_release_are_one_chord() {
        let keys = [
            (48, 0, 1000),
            (55, 80, 1200),
            (64, 160, 1100),
            (70, 200, 1900),
        ];
        assert_eq!(chords(&keys[..3]), [(210, vec![48, 55, 64])]);
        assert_eq!(chords(&keys), [(250, vec![48, 55, 64, 70])]);
    }

    #[test]
    fn played_legato_the_last_chords_keys_leave() {
        let keys = [
            (60, 0, 2000),
            (64, 0, 1030),
            (67, 0, 1040),
            (65, 1000, 2050),
            (69, 1010, 2100),
        ];
        assert_eq!(chords(&keys)[1..], [(1040, vec![60, 65, 69])]);
        let keys = [(60, 0, 1500), (62, 1000, 2500)];
        assert_eq!(chords(&keys)[2..], [(1800, vec![62])]);
    }

    #[test]
    fn a_key_lifted_from_a_chord_that_stays_leaves_it() {
        let keys = [(60, 0, 2000), (64, 0, 2000), (67, 0, 2000), (70, 0, 1000)];
        assert_eq!(chords(&keys)[1..], [(1300, vec![60, 64, 67])]);
    }
}
