//! Gathers a hearing, frame by frame.

use super::edit::NoteEdit;
use super::frame_notes::Sounding;
use super::hearing::Hearing;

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
/// What goes on at a note's pitch after its end is only its tail if it has this share of its
/// salience: 11 dB down.
const TAIL_SHARE: f32 = 0.4;

/// How many frames had each pitch.
struct Histogram {
    counts: [u32; 2 * SPAN_CENTS + 1],
    frames: f32,
}

impl Histogram {
    const EMPTY: Self = Self {
        counts: [0; _],
        frames: 0.0,
    };

    fn add(&mut self, semitones_from_note: f32) {
        let cents = (100.0 * semitones_from_note).round() + SPAN_CENTS as f32;
        self.counts[(cents as usize).min(2 * SPAN_CENTS)] += 1;
        self.frames += 1.0;
    }

    /// The interquartile mean, which a scoop does not pull.
    fn centre(&self, note: f32) -> Option<f32> {
        let within = |frames: f32| frames.clamp(0.25 * self.frames, 0.75 * self.frames);
        let (mut below, mut sum) = (0.0, 0.0);
        for (cents, &count) in self.counts.iter().enumerate() {
            sum += cents as f32 * (within(below + count as f32) - within(below));
            below += count as f32;
        }
        (self.frames > 0.0).then(|| note + (2.0 * sum / self.frames - SPAN_CENTS as f32) / 100.0)
    }
}

pub(super) struct Listener {
    note: f32,
    frames: f32,
    /// Of the note within reach, and of the soloist wherever it goes.
    near: Histogram,
    solo: Histogram,
    /// Those in which the note within reach was a soloist.
    solo_frames: f32,
    lowest: f32,
    highest: f32,
    most_salience: f32,
    next: Option<f32>,
}

impl Listener {
    pub fn new(note: f32) -> Self {
        Self {
            note,
            frames: 0.0,
            near: Histogram::EMPTY,
            solo: Histogram::EMPTY,
            solo_frames: 0.0,
            lowest: note,
            highest: note,
            most_salience: 0.0,
            next: None,
        }
    }

    /// Takes a frame within the edit: its note if that sounds, and any soloist.
    pub fn add(&mut self, near: Option<Sounding>, solo: Option<Sounding>) {
        self.frames += 1.0;
        if let Some(near) = near {
            self.near.add(near.pitch - self.note);
            self.solo_frames += f32::from(solo.is_some());
        }
        if let Some(Sounding {
            pitch, salience, ..
        }) = solo
        {
            self.solo.add(pitch - self.note);
            (self.lowest, self.highest) = (self.lowest.min(pitch), self.highest.max(pitch));
            self.most_salience = self.most_salience.max(salience);
        }
    }

    /// Takes a frame just after the edit.
    pub fn add_next(&mut self, solo: Option<Sounding>) {
        let is_tail = |it: &Sounding| {
            it.distance(self.note) < REACH_SEMITONES
                && it.salience < TAIL_SHARE * self.most_salience
        };
        self.next = solo.filter(|it| !is_tail(it)).map(|it| it.pitch);
    }

    /// So far.
    pub fn centre(&self) -> Option<f32> {
        self.near.centre(self.note)
    }

    pub fn finish(&self, edit: &NoteEdit, frame_seconds: f32) -> Hearing {
        let share = self.near.frames / self.frames;
        let is_solo = 2.0 * self.solo_frames >= self.near.frames;
        let (least_share, whole_share) = match is_solo {
            true => (LEAST_SOLO_SHARE, SOLO_SHARE),
            false => (CHORD_SHARE, CHORD_SHARE),
        };
        let is_found = share >= least_share || self.near.frames * frame_seconds >= LEAST_SECONDS;
        let is_in_reach = |centre: &f32| (centre - self.note).abs() < REACH_SEMITONES;
        let Some(found) = self.centre().filter(|it| is_found && is_in_reach(it)) else {
            return Hearing::Missed;
        };
        // A wide ornament is out of reach for much of the time, and still counts towards its centre.
        let measures = [Some(found), self.solo.centre(self.note)];
        let is_same = |known: &f32| {
            measures
                .iter()
                .flatten()
                .any(|it| (it - known).abs() < SAME_TAKE_SEMITONES)
        };
        let known = known_centre(edit).filter(is_same);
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
