//! The notes of each frame as MIDI events, decided at once and never taken back.

mod chord;
mod melody;

use super::note_event::NoteEvent;
use crate::analysis::{AnalysisFrame, MAX_CHORD_NOTES};
use crate::pitch::Tuning;
use crate::plan::Plan;
use chord::Chord;
use melody::Melody;

const CHANNEL: u8 = 0;
const KEYS: usize = 128;
/// Anything quieter is taken for the room. So is what lies this far under the level of late.
const QUIETEST_DB: f32 = -60.0;
const RANGE_TO_BEGIN_DB: f32 = 24.0;
const RANGE_TO_LAST_DB: f32 = 30.0;
const RECENT_LEVEL_FALL_DB_PER_SECOND: f32 = 10.0;
/// A note keeps its key until its centre is this far away.
const KEY_REACH_SEMITONES: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SentNotes {
    /// One at a time. A full pitch bend is this many semitones.
    Melody {
        bend_range_semitones: f32,
    },
    Chords,
}

/// A note in one frame. Pitches are MIDI numbers.
#[derive(Clone, Copy)]
struct Tone {
    pitch: f32,
    centre: f32,
    power: f32,
    heard_seconds: f32,
}

/// What is read of a frame.
struct Sound {
    tones: [Option<Tone>; MAX_CHORD_NOTES],
    waveform_pitch: Option<f32>,
    level_db: f32,
    /// Whether it is loud enough for a note to begin.
    may_begin: bool,
    seconds: f32,
}

impl Sound {
    fn tones(&self) -> impl Iterator<Item = &Tone> + Clone {
        self.tones.iter().flatten()
    }
}

/// Every note that it starts, it ends: when the sound does, or when it is told to send other notes.
pub struct NoteSender {
    melody: Melody,
    chord: Chord,
    recent_level_db: f32,
    plan: Plan,
}

impl NoteSender {
    /// Every key can end or start in a frame, and a melody adds three events.
    pub const MAX_EVENTS_PER_FRAME: usize = KEYS + 3;

    pub fn new(plan: &Plan) -> Self {
        Self {
            melody: Melody::default(),
            chord: Chord::default(),
            recent_level_db: QUIETEST_DB,
            plan: plan.clone(),
        }
    }

    /// Forgets its notes, which the caller must end.
    pub fn reset(&mut self) {
        (self.melody, self.chord) = Default::default();
        self.recent_level_db = QUIETEST_DB;
    }

    /// Moves on one frame, which was analysed for its fundamental and its notes. Of channels that
    /// were analysed apart, it hears the loudest.
    pub fn advance<'a>(
        &mut self,
        frames: impl Iterator<Item = &'a AnalysisFrame>,
        wanted: Option<SentNotes>,
        tuning: Tuning,
        send: &mut impl FnMut(NoteEvent),
    ) {
        if !matches!(wanted, Some(SentNotes::Melody { .. })) {
            self.melody.stop(send);
        }
        if wanted != Some(SentNotes::Chords) {
            self.chord.stop(send);
        }
        let Some(wanted) = wanted else { return };
        let power = |frame: &AnalysisFrame| frame.regions.iter().map(|it| it.power).sum::<f32>();
        let frames = frames.map(|frame| (decibels(power(frame)), frame));
        let Some((level_db, frame)) = frames.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return;
        };
        let sound = self.read(frame, level_db, tuning);
        match wanted {
            // The host may stop calling once the tail is over, which is now.
            _ if frame.regions.is_empty() => {
                self.melody.stop(send);
                self.chord.stop(send);
            }
            SentNotes::Melody {
                bend_range_semitones,
            } => self.melody.follow(&sound, bend_range_semitones, send),
            SentNotes::Chords => self.chord.follow(&sound, send),
        }
    }

    fn read(&mut self, frame: &AnalysisFrame, level_db: f32, tuning: Tuning) -> Sound {
        let seconds = self.plan.hop_seconds();
        self.recent_level_db =
            level_db.max(self.recent_level_db - RECENT_LEVEL_FALL_DB_PER_SECOND * seconds);
        let is_within = |range_db: f32| level_db > QUIETEST_DB.max(self.recent_level_db - range_db);
        let pitch_of = |frequency: f32| tuning.pitch_of(frequency * self.plan.sample_rate_hz);
        let mut tones = [None; MAX_CHORD_NOTES];
        for (slot, note) in frame.notes.iter().filter(|_| is_within(RANGE_TO_LAST_DB)) {
            let tone = Tone {
                pitch: pitch_of(note.series.frequency),
                centre: pitch_of(note.centre),
                power: note.series.power,
                heard_seconds: note.heard_seconds,
            };
            let has_key = (0.0..=(KEYS - 1) as f32).contains(&tone.centre);
            tones[slot] = (has_key && !note.is_missing()).then_some(tone);
        }
        Sound {
            tones,
            waveform_pitch: frame.pitch.map(|pitch| pitch_of(pitch.frequency)),
            level_db,
            may_begin: is_within(RANGE_TO_BEGIN_DB),
            seconds,
        }
    }
}

/// From the least that MIDI has, for the quietest note that is sent, to 1 at full scale.
fn velocity_at(level_db: f32) -> f32 {
    (1.0 - level_db / QUIETEST_DB).clamp(1.0 / 127.0, 1.0)
}

fn decibels(power: f32) -> f32 {
    10.0 * power.max(1e-20).log10()
}

fn note_on(key: u8, level_db: f32) -> NoteEvent {
    NoteEvent::On {
        channel: CHANNEL,
        key,
        velocity: velocity_at(level_db),
    }
}

fn note_off(key: u8) -> NoteEvent {
    NoteEvent::Off {
        channel: CHANNEL,
        key,
    }
}
