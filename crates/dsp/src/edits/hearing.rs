//! What a pass over an edit finds of its note.

use serde::{Deserialize, Serialize};
use std::sync::atomic::{
    AtomicU32,
    Ordering::{Acquire, Relaxed, Release},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hearing {
    /// No pass has played all of it yet.
    #[default]
    Unheard,
    /// No note sounded within a semitone of it.
    Missed,
    /// One note of a single voice or instrument.
    Solo {
        centre: f32,
        /// With its scoops and falls.
        lowest: f32,
        highest: f32,
        /// The pitch that it leads to without a break.
        next: Option<f32>,
    },
    /// One note among others.
    Chord { centre: f32 },
    /// Its note sounded in only a part of it.
    Part { centre: f32 },
}

impl Hearing {
    /// Whether it can be of an edit on `note`.
    pub(super) fn fits(self, note: f32) -> bool {
        self.centre()
            .is_none_or(|centre| (centre - note).abs() <= 1.0)
    }

    pub fn centre(self) -> Option<f32> {
        match self {
            Self::Unheard | Self::Missed => None,
            Self::Solo { centre, .. } | Self::Chord { centre } | Self::Part { centre } => {
                Some(centre)
            }
        }
    }
}

/// A hearing that the audio thread can write while others read. A read in the midst of a write mixes
/// the two, and each of them is fit to play.
#[derive(Default)]
pub(super) struct SharedHearing([AtomicU32; 5]);

impl SharedHearing {
    pub fn store(&self, hearing: Hearing) {
        let kind = match hearing {
            Hearing::Unheard => 0,
            Hearing::Missed => 1,
            Hearing::Solo {
                lowest,
                highest,
                next,
                ..
            } => {
                let values = [lowest, highest, next.unwrap_or(f32::NAN)];
                (self.0[2..].iter().zip(values))
                    .for_each(|(word, it)| word.store(it.to_bits(), Relaxed));
                2
            }
            Hearing::Chord { .. } => 3,
            Hearing::Part { .. } => 4,
        };
        if let Some(centre) = hearing.centre() {
            self.0[1].store(centre.to_bits(), Relaxed);
        }
        self.0[0].store(kind, Release);
    }

    pub fn load(&self) -> Hearing {
        let kind = self.0[0].load(Acquire);
        let [_, centre, lowest, highest, next] =
            (self.0.each_ref()).map(|word| f32::from_bits(word.load(Relaxed)));
        match kind {
            0 => Hearing::Unheard,
            1 => Hearing::Missed,
            2 => Hearing::Solo {
                centre,
                lowest,
                highest,
                next: next.is_finite().then_some(next),
            },
            3 => Hearing::Chord { centre },
            _ => Hearing::Part { centre },
        }
    }
}
