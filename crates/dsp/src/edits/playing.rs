//! One edit while the song passes over it: how far it applies, from 0 to 1, in each frame.

use super::edit::{Destination, NoteEdit};
use super::frame_notes::{FrameNotes, Sounding};
use super::hearing::Hearing;
use super::listener::{Listener, REACH_SEMITONES, known_centre};
use super::overtones::Overtones;
use super::stage::NoteChange;
use crate::analysis::Notes;
use crate::ramp::ramp;
use std::ops::Range;

/// A singer's way from one note to the next lies within this of where they meet.
pub(super) const MARGIN_SECONDS: f32 = 0.06;
/// How long a chord's note may take to die away.
pub(super) const RELEASE_SECONDS: f32 = 0.3;
const LEAST_RELEASE_DB_PER_SECOND: f32 = 25.0;
/// Where the pitch does not step, the edit comes and goes over this time.
const CROSSFADE_SECONDS: Range<f32> = -0.02..0.02;
const LEAST_STEP_SEMITONES: f32 = 0.7;
/// The time to let go of a note that is not its own.
const LET_GO_SECONDS: f32 = 0.02;
/// A scoop or an ornament takes a note out of reach for no longer.
const ORNAMENT_SECONDS: f32 = 0.18;
const RANGE_SLACK_SEMITONES: f32 = 0.3;
/// Departures from the centre that are larger, or nearer to an end, are no vibrato.
const WIDEST_VIBRATO_SEMITONES: f32 = 1.5;
const VIBRATO_SECONDS: Range<f32> = 0.0..0.08;

/// In a chord, a note further than this from a known centre is another.
const SAME_NOTE_SEMITONES: f32 = 0.5;

/// What of a frame an edit applies to.
pub(super) enum Owner {
    /// A single voice, with its breath and its consonants.
    Everything(Option<Sounding>),
    /// With its slot.
    Note(usize, Sounding),
    Nothing,
}

pub(super) struct Playing {
    pub edit: NoteEdit,
    /// In its list.
    pub index: usize,
    /// Of the frame, after the edit's start and after its end. Negative before them.
    since_start: f32,
    since_end: f32,
    /// Whether this pass began before it.
    is_from_start: bool,
    listener: Listener,
    pub overtones: Overtones,
    /// The pitches that were sounding one margin before its start, and before its end.
    previous: Option<f32>,
    last: Option<f32>,
    /// How far it has come in, how far it has gone out, and how far the note is its own.
    arrival: f32,
    departure: f32,
    belonging: f32,
    astray_seconds: f32,
    had_voice: bool,
    power_at_end: f32,
}

impl Playing {
    pub fn new(index: usize, edit: NoteEdit, seconds: f64) -> Self {
        let is_from_start = seconds <= edit.start_seconds.max(0.0) + f64::from(LET_GO_SECONDS);
        Self {
            edit,
            index,
            since_start: 0.0,
            since_end: 0.0,
            is_from_start,
            listener: Listener::new(edit.note),
            overtones: Overtones::default(),
            previous: None,
            last: None,
            arrival: f32::from(!is_from_start),
            departure: 0.0,
            belonging: f32::from(matches!(edit.hearing, Hearing::Solo { .. })),
            astray_seconds: 0.0,
            had_voice: false,
            power_at_end: 0.0,
        }
    }

    pub fn move_to(&mut self, seconds: f64) {
        self.since_start = (seconds - self.edit.start_seconds) as f32;
        self.since_end = (seconds - self.edit.end_seconds) as f32;
    }

    fn is_within(&self) -> bool {
        self.since_start >= 0.0 && self.since_end < 0.0
    }

    /// Whether it has nothing more to play or to hear.
    pub fn is_over(&self) -> bool {
        let is_released =
            self.departure == 1.0 || !matches!(self.edit.hearing, Hearing::Chord { .. });
        self.since_end > MARGIN_SECONDS && is_released
    }

    /// The best that is known of its note's centre.
    fn centre(&self) -> f32 {
        let centre = known_centre(&self.edit).or_else(|| self.listener.centre());
        centre.unwrap_or(self.edit.note)
    }

    /// Moves on one frame, and returns how far it applies to what. A note that it knows to sound is
    /// added to `notes` if they lack it.
    pub fn follow(
        &mut self,
        frame: &FrameNotes,
        notes: &mut Notes,
        frame_seconds: f32,
    ) -> (Owner, f32) {
        let near = frame.nearest(self.edit.note, REACH_SEMITONES);
        self.listen(near.map(|it| it.1), frame.solo);
        let found = match self.edit.hearing {
            Hearing::Chord { centre } => frame.nearest(centre, SAME_NOTE_SEMITONES).or_else(|| {
                let expected = frame.expect(centre);
                Some((notes.take_in(expected)?, frame.sounding(&expected)))
            }),
            Hearing::Solo { .. } => {
                return self.follow_voice(frame.solo.or(near.map(|it| it.1)), frame_seconds);
            }
            _ if frame.solo.is_some() => return self.follow_voice(frame.solo, frame_seconds),
            _ => near,
        };
        let Some((slot, note)) = found else {
            self.follow_voice(None, frame_seconds);
            return (Owner::Nothing, 0.0);
        };
        self.follow_chord_note(note, frame.expect(note.centre).series.power, frame_seconds);
        (Owner::Note(slot, note), self.weight())
    }

    /// `near` is the frame's note within reach of the edit's, and `solo` its soloist.
    fn listen(&mut self, near: Option<Sounding>, solo: Option<Sounding>) {
        if self.is_within() {
            self.listener.add(near, solo);
        } else if (0.0..=MARGIN_SECONDS).contains(&self.since_end) {
            self.listener.add_next(solo);
        }
    }

    pub fn is_heard_whole(&self) -> bool {
        self.is_from_start && self.since_end >= 0.0
    }

    /// What this pass has found.
    pub fn hearing(&self, frame_seconds: f32) -> Hearing {
        self.listener.finish(&self.edit, frame_seconds)
    }

    /// For a single voice, which may be silent or unpitched in this frame. Between two notes the
    /// edit comes and goes with the singer's own glide, so that nothing overshoots.
    fn follow_voice(&mut self, voice: Option<Sounding>, frame_seconds: f32) -> (Owner, f32) {
        let (centre, had_voice) = (self.centre(), self.had_voice);
        self.had_voice = voice.is_some();
        let Some(voice) = voice else {
            (self.previous, self.arrival) = (None, 1.0);
            return (Owner::Everything(None), self.weight());
        };
        if self.arrival < 1.0 {
            let from = *self.previous.get_or_insert(voice.pitch);
            // Time alone brings it in only on its own note.
            let seconds = match voice.distance(centre) < REACH_SEMITONES {
                true => self.since_start,
                false => self.since_start.min(0.0),
            };
            let arrival = progress(from, centre, voice.pitch, seconds);
            self.arrival = self.arrival.max(arrival);
        }
        if self.since_end > -MARGIN_SECONDS {
            let from = *self.last.get_or_insert(voice.pitch);
            let departure = match self.edit.hearing {
                Hearing::Solo { next: None, .. } => 0.0,
                Hearing::Solo {
                    next: Some(next), ..
                } => progress(from, next, voice.pitch, self.since_end),
                _ => ramp(self.since_end, &(0.0..MARGIN_SECONDS)),
            };
            self.departure = self.departure.max(departure);
        }
        let goal = f32::from(self.owns(voice, frame_seconds));
        let step = if had_voice {
            frame_seconds / LET_GO_SECONDS
        } else {
            1.0
        };
        self.belonging += (goal - self.belonging).clamp(-step, step);
        (Owner::Everything(Some(voice)), self.weight())
    }

    /// For a note among others, which has this `power`. One that was sounding before is edited only
    /// from the start, and one that is let go keeps its edit while it dies away.
    fn follow_chord_note(&mut self, note: Sounding, power: f32, frame_seconds: f32) {
        let is_older = note.heard_seconds > 2.0 * MARGIN_SECONDS + self.since_start;
        let arrival = if is_older {
            ramp(self.since_start, &CROSSFADE_SECONDS)
        } else {
            1.0
        };
        self.arrival = self.arrival.max(arrival);
        if self.since_end <= 0.0 {
            self.power_at_end = power;
        } else {
            let fallen_db = 10.0 * (self.power_at_end / power).log10();
            let dying_seconds = self.since_end - CROSSFADE_SECONDS.end;
            if self.departure > 0.0 || fallen_db < LEAST_RELEASE_DB_PER_SECOND * dying_seconds {
                self.departure = (self.departure + frame_seconds / LET_GO_SECONDS).min(1.0);
            }
        }
        self.belonging = 1.0;
    }

    /// What it does to a note at `pitch`, in full.
    pub fn change(&self, pitch: Option<f32>) -> NoteChange {
        let (edit, centre) = (&self.edit, self.centre());
        let swing = pitch.map_or(0.0, |it| it - centre);
        let vibrato = swing.clamp(-WIDEST_VIBRATO_SEMITONES, WIDEST_VIBRATO_SEMITONES)
            * ramp(self.since_start.min(-self.since_end), &VIBRATO_SECONDS);
        let to = match edit.to {
            Destination::Pitch(to) => Some(to),
            Destination::Scale | Destination::Mute => None,
        };
        NoteChange {
            centre_semitones: to.map_or(0.0, |to| to - centre),
            vibrato_semitones: (edit.vibrato - 1.0) * vibrato,
            scale_override: f32::from(to.is_some()),
            added_gain: f32::from(edit.to != Destination::Mute) * 10f32.powf(edit.gain_db / 20.0)
                - 1.0,
            formant_shift_semitones: edit.formant_shift_semitones,
        }
    }

    fn weight(&self) -> f32 {
        self.belonging * self.arrival.min(1.0 - self.departure)
    }

    /// Whether the voice is on the edit's note, or where that went in the last pass.
    fn owns(&mut self, voice: Sounding, frame_seconds: f32) -> bool {
        let (centre, is_near) = (
            self.centre(),
            voice.distance(self.edit.note) < REACH_SEMITONES,
        );
        self.astray_seconds = match is_near || self.since_start < 0.0 {
            true => 0.0,
            false => self.astray_seconds + frame_seconds,
        };
        let Hearing::Solo {
            lowest,
            highest,
            next,
            ..
        } = self.edit.hearing
        else {
            return is_near;
        };
        let previous = self.previous.filter(|_| self.since_start < MARGIN_SECONDS);
        let next = next.filter(|_| self.since_end > -MARGIN_SECONDS);
        let ends = [previous, next].map(|it| it.unwrap_or(centre));
        let lowest = ends.into_iter().fold(lowest, f32::min) - RANGE_SLACK_SEMITONES;
        let highest = ends.into_iter().fold(highest, f32::max) + RANGE_SLACK_SEMITONES;
        // Its tail may fall away to any pitch.
        let is_tail = self.since_end > 0.0 && self.belonging == 1.0;
        is_near
            || is_tail
            || ((lowest..highest).contains(&voice.pitch) && self.astray_seconds < ORNAMENT_SECONDS)
    }
}

/// How far a voice at `pitch` has gone between two notes, `seconds` after they meet.
fn progress(from: f32, to: f32, pitch: f32, seconds: f32) -> f32 {
    if (to - from).abs() < LEAST_STEP_SEMITONES {
        return ramp(seconds, &CROSSFADE_SECONDS);
    }
    let at_least = ramp(seconds, &(CROSSFADE_SECONDS.end..MARGIN_SECONDS));
    ramp(pitch, &(from..to)).max(at_least)
}
