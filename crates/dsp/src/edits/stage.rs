//! Finds each edit's note in a frame, and says what is to be done to each note.

use super::frame_notes::FrameNotes;
use super::hearing::Hearing;
use super::list::EditList;
use super::playing::{MARGIN_SECONDS, Owner, Playing, RELEASE_SECONDS};
use crate::analysis::{AnalysisFrame, HarmonicGrouping, MAX_CHORD_NOTES, Material, Notes};
use crate::pitch::Tuning;
use crate::plan::Plan;

/// Room for a full chord, and the next.
const MOST_PLAYING: usize = 2 * MAX_CHORD_NOTES + 2;
/// The trackers are started this long before an edit, to know what it will find sounding.
const WARM_UP_SECONDS: f32 = 0.3;
/// Frames further apart than this, or out of order, mean that the host has jumped.
const JUMP_SECONDS: f64 = 0.1;

/// The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NoteChange {
    pub centre_semitones: f32,
    pub vibrato_semitones: f32,
    /// How far the edit takes the scale's place, 0 to 1.
    pub scale_override: f32,
    /// To a gain of 1.
    pub added_gain: f32,
    pub formant_shift_semitones: f32,
}

impl NoteChange {
    pub fn semitones(&self) -> f32 {
        self.centre_semitones + self.vibrato_semitones
    }

    fn parts(&mut self) -> [&mut f32; 5] {
        [
            &mut self.centre_semitones,
            &mut self.vibrato_semitones,
            &mut self.scale_override,
            &mut self.added_gain,
            &mut self.formant_shift_semitones,
        ]
    }
}

/// A frame's notes, with those that only an edit knows of.
#[derive(Clone, Copy, Debug, Default)]
pub struct EditedNotes {
    pub notes: Notes,
    /// For each slot, and last for what belongs to no note.
    pub changes: [NoteChange; MAX_CHORD_NOTES + 1],
}

impl EditedNotes {
    /// Whether the frame is taken for a single voice, so that all of it is changed alike.
    pub fn is_changed_whole(&self) -> bool {
        self.changes.iter().all(|it| *it == self.changes[0])
    }

    pub fn gains(&self) -> [f32; MAX_CHORD_NOTES + 1] {
        self.changes.map(|it| 1.0 + it.added_gain)
    }

    pub fn most_gain(&self) -> f32 {
        self.gains().into_iter().fold(1.0, f32::max)
    }
}

/// For each frame, call `begin_frame`, and `apply` once it is analysed. Only `new` allocates.
pub struct EditStage {
    pub edited: EditedNotes,
    playing: Vec<Playing>,
    is_warming_up: bool,
    last_seconds: f64,
    /// Of the song. In a stretch it is not the hop.
    frame_seconds: f32,
    plan: Plan,
}

impl EditStage {
    pub fn new(plan: &Plan) -> Self {
        Self {
            edited: EditedNotes::default(),
            playing: Vec::with_capacity(MOST_PLAYING),
            is_warming_up: false,
            last_seconds: f64::NAN,
            frame_seconds: plan.hop_seconds(),
            plan: plan.clone(),
        }
    }

    pub fn reset(&mut self) {
        self.playing.clear();
        (self.is_warming_up, self.last_seconds) = (false, f64::NAN);
    }

    /// Moves to a frame's centre in the song. With `reports`, each edit that it has played through
    /// gets its hearing.
    pub fn begin_frame(&mut self, place: Option<(&EditList, f64)>, reports: bool) {
        let Some((list, seconds)) = place else {
            return self.reset();
        };
        let step = seconds - std::mem::replace(&mut self.last_seconds, seconds);
        let has_jumped = !(-JUMP_SECONDS / 10.0..JUMP_SECONDS).contains(&step);
        let frame_seconds = self.frame_seconds;
        self.frame_seconds = if has_jumped {
            self.plan.hop_seconds()
        } else {
            step.max(0.0) as f32
        };
        let mut is_listed = [false; MOST_PLAYING];
        let mut playing = std::mem::take(&mut self.playing);
        let report = |it: &Playing| {
            if reports && it.is_heard_whole() {
                list.report(it.index, &it.edit, it.hearing(frame_seconds));
            }
        };
        (playing.extract_if(.., |it| has_jumped || it.is_over())).for_each(|it| report(&it));

        let [behind, ahead, margin] =
            [RELEASE_SECONDS, WARM_UP_SECONDS, MARGIN_SECONDS].map(f64::from);
        let mut visits = 0;
        self.is_warming_up = false;
        list.visit(&(seconds - behind..seconds + ahead), &mut |index, edit| {
            self.is_warming_up |= edit.start_seconds > seconds;
            let known = (playing.iter().zip(is_listed))
                .position(|(it, is_listed)| !is_listed && it.edit.is_on_note_of(&edit));
            if let Some(place) = known {
                (playing[place].edit, playing[place].index) = (edit, index);
                is_listed[place] = true;
            } else if (edit.start_seconds - margin..edit.end_seconds).contains(&seconds)
                && playing.len() < MOST_PLAYING
            {
                is_listed[playing.len()] = true;
                playing.push(Playing::new(index, edit, seconds));
            }
            visits += 1;
            visits < 8 * MOST_PLAYING
        });
        let mut is_listed = is_listed.into_iter();
        (playing.extract_if(.., |_| is_listed.next() == Some(false))).for_each(|it| report(&it));
        playing.iter_mut().for_each(|it| it.move_to(seconds));
        self.playing = playing;
    }

    /// At the end of a file, gives the edits that reach past it their hearings.
    pub fn finish(&mut self, list: &EditList) {
        for playing in self.playing.drain(..) {
            list.report(
                playing.index,
                &playing.edit,
                playing.hearing(self.frame_seconds),
            );
        }
    }

    /// Whether it may change the next frame.
    pub fn is_playing(&self) -> bool {
        !self.playing.is_empty()
    }

    /// `None` unless it needs the notes of the next frame.
    pub fn grouping(&self) -> Option<HarmonicGrouping> {
        // A chord that passed for a voice could only move whole.
        let is_in_chord = |it: &Playing| matches!(it.edit.hearing, Hearing::Chord { .. });
        (self.is_playing() || self.is_warming_up).then(|| {
            match self.playing.iter().any(is_in_chord) {
                true => HarmonicGrouping::Never,
                false => HarmonicGrouping::IfConfirmed(Material::Voice),
            }
        })
    }

    pub fn moves_formants(&self) -> bool {
        (self.playing.iter()).any(|it| it.edit.formant_shift_semitones != 0.0)
    }

    /// Works out `edited`.
    pub fn apply(&mut self, analysis: &AnalysisFrame, tuning: Tuning) {
        let edited = &mut self.edited;
        (edited.notes, edited.changes) = (analysis.notes, Default::default());
        if self.playing.is_empty() {
            return;
        }
        let frame = FrameNotes::new(analysis, tuning, &self.plan);
        let mut weights = [[0.0; 5]; MAX_CHORD_NOTES + 1];
        let (mut is_overtone, mut is_edited) = ([false; MAX_CHORD_NOTES], [false; MAX_CHORD_NOTES]);
        for playing in &mut self.playing {
            let (owner, weight) = playing.follow(&frame, &mut edited.notes, self.frame_seconds);
            let (slots, note) = match owner {
                Owner::Everything(voice) => (0..MAX_CHORD_NOTES + 1, voice),
                Owner::Nothing => continue,
                Owner::Note(slot, note) => {
                    is_edited[slot] = true;
                    edited
                        .notes
                        .raise_salience(slot, frame.expect(note.centre).series.salience);
                    for (other_slot, other) in frame.notes() {
                        is_overtone[other_slot] |=
                            playing.overtones.includes(note, other_slot, other);
                    }
                    (slot..slot + 1, Some(note))
                }
            };
            let mut change = playing.change(note.map(|it| it.pitch));
            for slot in slots {
                let sums = edited.changes[slot]
                    .parts()
                    .into_iter()
                    .zip(&mut weights[slot]);
                for ((sum, total), part) in sums.zip(change.parts()).filter(|it| *it.1 != 0.0) {
                    *sum += weight * *part;
                    *total += weight;
                }
            }
        }
        // Where two edits meet, or overlap, they share the note.
        for (change, totals) in edited.changes.iter_mut().zip(weights) {
            (change.parts().into_iter().zip(totals))
                .for_each(|(sum, total)| *sum /= f32::max(total, 1.0));
        }
        for slot in (0..MAX_CHORD_NOTES).filter(|&it| is_overtone[it] && !is_edited[it]) {
            edited.notes.remove(slot);
        }
    }
}
