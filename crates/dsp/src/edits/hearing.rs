//! What a pass over an edit finds of its note.

use super::edit::NoteEdit;
use serde::{Deserialize, Serialize};
use std::sync::atomic::{
    AtomicU32,
    Ordering::{Acquire, Relaxed, Release},
};

/// A semitone, less enough that the next one is out of reach when it is a little flat.
pub(super) const REACH_SEMITONES: f32 = 0.95;
/// Two measures of a centre that lie this near are of the same take, and the first stands.
const SAME_TAKE_SEMITONES: f32 = 0.15;
/// An edit is on one note if that sounds for this share of it. In a chord the tracker may miss much
/// of a note that is there.
const SOLO_SHARE: f32 = 0.5;
const CHORD_SHARE: f32 = 0.15;
/// It has found a note that sounds for this long, or for this share of it. A soloist may only be
/// passing by.
const LEAST_SECONDS: f32 = 0.12;
const LEAST_SOLO_SHARE: f32 = 0.3;
/// Pitches are counted as far as this from the edit's note, to a cent.
const SPAN_CENTS: usize = 250;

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

/// Gathers a hearing, frame by frame.
pub(super) struct Listener {
    note: f32,
    /// How many frames had each pitch.
    counts: [u32; 2 * SPAN_CENTS + 1],
    frames: u32,
    near_frames: u32,
    solo_frames: u32,
    lowest: f32,
    highest: f32,
    pub next: Option<f32>,
}

impl Listener {
    pub fn new(note: f32) -> Self {
        Self {
            note,
            counts: [0; _],
            frames: 0,
            near_frames: 0,
            solo_frames: 0,
            lowest: note,
            highest: note,
            next: None,
        }
    }

    /// Takes a frame within the edit: the pitch of its note if that sounds, and of any soloist.
    pub fn add(&mut self, near: Option<f32>, solo: Option<f32>) {
        self.frames += 1;
        if let Some(pitch) = near {
            let cents = (100.0 * (pitch - self.note)).round() + SPAN_CENTS as f32;
            self.counts[(cents as usize).min(2 * SPAN_CENTS)] += 1;
            self.near_frames += 1;
            self.solo_frames += u32::from(solo.is_some());
        }
        if let Some(pitch) = solo {
            (self.lowest, self.highest) = (self.lowest.min(pitch), self.highest.max(pitch));
        }
    }

    /// The interquartile mean so far, which a scoop does not pull.
    pub fn centre(&self) -> Option<f32> {
        let total = self.near_frames as f32;
        let (mut below, mut sum) = (0.0, 0.0);
        for (cents, &count) in self.counts.iter().enumerate() {
            let within = |frames: f32| frames.clamp(0.25 * total, 0.75 * total);
            sum += cents as f32 * (within(below + count as f32) - within(below));
            below += count as f32;
        }
        (total > 0.0).then(|| self.note + (2.0 * sum / total - SPAN_CENTS as f32) / 100.0)
    }

    pub fn finish(&self, edit: &NoteEdit, frame_seconds: f32) -> Hearing {
        let share = self.near_frames as f32 / self.frames as f32;
        let is_solo = 2 * self.solo_frames >= self.near_frames;
        let (least_share, whole_share) = match is_solo {
            true => (LEAST_SOLO_SHARE, SOLO_SHARE),
            false => (CHORD_SHARE, CHORD_SHARE),
        };
        let is_found =
            share >= least_share || self.near_frames as f32 * frame_seconds >= LEAST_SECONDS;
        let is_in_reach = |centre: &f32| (centre - self.note).abs() < REACH_SEMITONES;
        let Some(found) = self.centre().filter(|it| is_found && is_in_reach(it)) else {
            return Hearing::Missed;
        };
        let known = known_centre(edit).filter(|it| (it - found).abs() < SAME_TAKE_SEMITONES);
        let centre = known.unwrap_or(found);
        if share < whole_share {
            Hearing::Part { centre }
        } else if !is_solo {
            Hearing::Chord { centre }
        } else {
            Hearing::Solo {
                centre,
                lowest: self.lowest,
                highest: self.highest,
                next: self.next,
            }
        }
    }
}

/// A note with a fraction was measured. A whole one is only a name.
pub(super) fn known_centre(edit: &NoteEdit) -> Option<f32> {
    let measured = (edit.note.fract() != 0.0).then_some(edit.note);
    edit.hearing.centre().or(measured)
}
