//! Leaves out the keys that ring on through a change of chord, as a guitar's strings do in a
//! transcription. Taken for part of the new chord, they would draw the harmony off it.

use super::held_chord::{KeySet, triads};

/// Keys that go down or up within this time of each other are one change.
pub const CHANGE_SECONDS: f32 = 0.15;
/// A change brings a triad if this many of its notes have just been struck.
const STRUCK_CLASSES: u32 = 2;

#[derive(Default)]
pub struct LeftOvers {
    held: KeySet,
    keys: KeySet,
    /// How much longer the last key that came up counts. Without one, keys only add to the chord.
    change_seconds: f32,
}

impl LeftOvers {
    /// Returns the `held` keys that count. `fresh` are those struck within `CHANGE_SECONDS`.
    pub fn advance(&mut self, held: KeySet, fresh: KeySet, seconds: f32) -> KeySet {
        self.change_seconds = match std::mem::replace(&mut self.held, held).0 & !held.0 {
            0 => (self.change_seconds - seconds).max(0.0),
            _ => CHANGE_SECONDS,
        };
        self.keys.0 &= held.0 & !fresh.0;
        if self.change_seconds > 0.0 {
            let (held_classes, fresh_classes) = (held.classes(), fresh.classes());
            let struck = |triad: &u32| (triad & fresh_classes).count_ones();
            let held_triads = triads().filter(|triad| triad & !held_classes == 0);
            if let Some(triad) =
                (held_triads.max_by_key(struck)).filter(|it| struck(it) >= STRUCK_CLASSES)
            {
                let older = KeySet(held.0 & !fresh.0).iter();
                self.keys.0 |=
                    KeySet::from_iter(older.filter(|key| triad & 1 << (key % 12) == 0)).0;
            }
        }
        KeySet(held.0 & !self.keys.0)
    }
}
