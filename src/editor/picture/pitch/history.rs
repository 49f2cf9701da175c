//! The last seconds of pitch readings, and the notes of a live input.

use crate::editor::{edits::Edits, notes::Sheet};
use sinebank_engine::controls::Controls;
use sinebank_engine::song::{KeptNote, Take, is_jump};
use sinebank_engine::{PitchReading, PitchStep};
use std::collections::VecDeque;

pub const HISTORY_SECONDS: f64 = 8.0;
const PLAYED_SECONDS: f64 = 20.0;
/// A live roll stops this long after the last pitch, so that a phrase can be looked at.
const RUN_ON_SECONDS: f32 = 0.6;
/// The song is shown again this long after a live input's last note.
const LIVE_HOLD_SECONDS: f32 = 3.0;
const ECHO_SECONDS: f64 = 0.3;
/// A rest between two chords is no reason to warn.
const NO_NOTES_SECONDS: f32 = 4.0;

/// With their times, oldest first.
pub type Readings = VecDeque<(f64, PitchReading)>;

pub struct PitchHistory {
    /// On the live clock.
    pub readings: Readings,
    pub live: Sheet,
    take: Take,
    /// On the song's clock, since the host's last jump.
    pub played: Readings,
    /// As `played` had them: the count of changes to notes, and the controls.
    settings: (u64, Controls),
    pub latest: PitchReading,
    /// The live clock. It stands still while there is no pitch.
    pub now_seconds: f64,
    seconds_since_pitch: f32,
    seconds_since_note: f32,
    seconds_since_live_note: f32,
    seconds_standing: f32,
}

impl Default for PitchHistory {
    fn default() -> Self {
        Self {
            readings: Readings::new(),
            live: Sheet::default(),
            take: Take::default(),
            played: Readings::new(),
            settings: Default::default(),
            latest: PitchReading::default(),
            now_seconds: 0.0,
            seconds_since_pitch: f32::INFINITY,
            seconds_since_note: f32::INFINITY,
            seconds_since_live_note: f32::INFINITY,
            seconds_standing: 0.0,
        }
    }
}

impl PitchHistory {
    pub fn push(&mut self, step: PitchStep) {
        let (seconds, reading) = (step.seconds, step.reading);
        let holds_note = reading.held_keys.iter().any(Option::is_some);
        let has_pitch = holds_note || input_pitches(&reading).next().is_some();
        let since = |is_now, before| if is_now { 0.0 } else { before + seconds };
        self.seconds_since_note = since(holds_note, self.seconds_since_note);
        self.seconds_since_pitch = since(has_pitch, self.seconds_since_pitch);
        self.seconds_standing = since(step.song_seconds.is_some(), self.seconds_standing);
        self.seconds_since_live_note += seconds;
        self.latest = reading;
        if self.seconds_since_pitch < RUN_ON_SECONDS {
            self.now_seconds += f64::from(seconds);
            self.take.hear(self.now_seconds, &step.notes);
            keep(
                &mut self.readings,
                (self.now_seconds, reading),
                HISTORY_SECONDS,
            );
        }
        if let Some(song_seconds) = step.song_seconds {
            self.seconds_since_live_note = f32::INFINITY;
            if (self.played.back()).is_some_and(|last| is_jump(last.0, song_seconds)) {
                self.played.clear();
            }
            keep(&mut self.played, (song_seconds, reading), PLAYED_SECONDS);
        }
    }

    /// Newest first, each with its age in seconds.
    pub fn by_age(&self) -> impl Iterator<Item = (f32, &PitchReading)> + Clone {
        let readings = self.readings.iter().rev();
        readings.map(|(time, reading)| ((self.now_seconds - time) as f32, reading))
    }

    /// What was played no longer shows what will be heard once a note is edited, or a control is
    /// changed while the host stands.
    pub fn forget_outdated(&mut self, edits: &Edits) {
        let settings = (edits.note_changes, *edits.controls());
        let before = std::mem::replace(&mut self.settings, settings);
        if before.0 != settings.0 || (before.1 != settings.1 && self.seconds_standing > 0.0) {
            self.played.clear();
        }
    }

    /// Whether notes have sounded lately that are no echo of what the host played.
    pub fn has_live_notes(&self) -> bool {
        self.seconds_since_live_note < LIVE_HOLD_SECONDS
    }

    /// Call it once the new steps are pushed.
    pub fn gather_live_notes(&mut self) {
        self.take.forget_before(self.now_seconds - HISTORY_SECONDS);
        self.live = Sheet::new(self.take.notes(), Default::default());
        let stop_seconds = self.now_seconds - f64::from(self.seconds_standing);
        let is_live = |note: &KeptNote| note.span.start > stop_seconds + ECHO_SECONDS;
        let sounding = self.now_seconds - ECHO_SECONDS..self.now_seconds;
        if self.seconds_since_pitch == 0.0 && self.live.heard_in(&sounding).any(is_live) {
            self.seconds_since_live_note = 0.0;
        }
    }

    pub fn has_no_notes(&self) -> bool {
        self.seconds_since_note > NO_NOTES_SECONDS
    }
}

fn keep(readings: &mut Readings, newest: (f64, PitchReading), seconds: f64) {
    readings.drain(..readings.partition_point(|it| it.0 < newest.0 - seconds));
    readings.push_back(newest);
}

/// The notes of a chord, or else the sung pitch.
pub fn input_pitches(reading: &PitchReading) -> impl Iterator<Item = f32> {
    chord_pitches(reading).chain(solo_pitch(reading))
}

pub fn solo_pitch(reading: &PitchReading) -> Option<f32> {
    reading.sung.filter(|_| !is_chord(reading))
}

pub fn is_chord(reading: &PitchReading) -> bool {
    reading.chord.iter().flatten().count() > 1
}

/// None, unless there are several.
fn chord_pitches(reading: &PitchReading) -> impl Iterator<Item = f32> {
    let notes = reading.chord.iter().flatten().copied();
    notes.filter(|_| is_chord(reading))
}
