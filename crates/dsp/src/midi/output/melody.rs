//! One note at a time. Its key comes from the note's centre, so that vibrato cannot change it, and
//! the rest of its pitch goes into the bend.

use super::{CHANNEL, KEY_REACH_SEMITONES, Sound, Tone, note_off, note_on};
use crate::midi::NoteEvent;

/// How long a key must be held to be sent: out of silence, and in place of another.
const FIRST_SECONDS: f32 = 0.02;
const CHANGE_SECONDS: f32 = 0.025;
/// In a note this young, the first swing of a vibrato looks like a step to the next key. That must
/// then outlast a swing, while the bend plays it.
const YOUNG_SECONDS: f32 = 0.2;
const SWING_SECONDS: f32 = 0.1;
const SWING_SEMITONES: f32 = 1.4;
/// A pitch that moves faster than this is on its way to a note, and its time counts for less.
const GLIDE_SEMITONES_PER_SECOND: f32 = 12.0;
const GLIDE_WEIGHT: f32 = 0.25;
const SPEED_SMOOTHING_SECONDS: f32 = 0.015;
/// However it moves, a pitch that stays this far from the key for this long is another note.
const FAR_SEMITONES: f32 = 2.0;
const FAR_SECONDS: f32 = 0.08;
/// A note outlasts a gap that is shorter than this.
const GAP_SECONDS: f32 = 0.025;
/// The note at the waveform's pitch leads, unless it is 12 dB under the loudest.
const WAVEFORM_REACH_SEMITONES: f32 = 1.5;
const LEAST_LEADING_SHARE: f32 = 0.06;
/// Half a cent.
const LEAST_BEND_STEP_SEMITONES: f32 = 0.005;
/// Further than this beyond the bend's range, the pitch has leapt, and the old note stays put.
const LEAP_SEMITONES: f32 = 0.5;

/// A note is struck again when its level dips by this much, and then rises by this much.
const DIP_DB: f32 = 3.0;
const RISE_DB: f32 = 3.5;
/// Slower changes are a decay or a swell.
const DECAY_DB_PER_SECOND: f32 = 10.0;
const SWELL_DB_PER_SECOND: f32 = 30.0;

#[derive(Default)]
pub struct Melody {
    sounding: Option<SentNote>,
    /// The next key, and how long it has been held.
    candidate: Option<(u8, f32)>,
    gap_seconds: f32,
    last_pitch: f32,
    semitones_per_second: f32,
    /// As last sent, −1 to 1.
    bend: f32,
}

struct SentNote {
    key: u8,
    age_seconds: f32,
    far_seconds: f32,
    peak_db: f32,
    /// The bottom of the dip that it is in.
    dip_db: Option<f32>,
    is_struck_again: bool,
}

impl Melody {
    pub fn follow(
        &mut self,
        sound: &Sound,
        range_semitones: f32,
        send: &mut impl FnMut(NoteEvent),
    ) {
        let Some(tone) = leader(sound) else {
            (self.candidate, self.gap_seconds) = (None, self.gap_seconds + sound.seconds);
            if self.gap_seconds >= GAP_SECONDS {
                self.end_note(send);
            }
            return;
        };
        self.gap_seconds = 0.0;
        self.follow_speed(tone.pitch, sound.seconds);
        let next_key = self.next_key(tone, sound);
        if next_key.is_some() {
            self.end_note(send);
        }
        let Some(key) = next_key.or(self.sounding.as_ref().map(|note| note.key)) else {
            return;
        };
        let semitones = tone.pitch - f32::from(key);
        let bend = match range_semitones {
            0.0 => 0.0,
            _ => (semitones / range_semitones).clamp(-1.0, 1.0),
        };
        let has_moved =
            (bend - self.bend).abs() * range_semitones.max(1.0) > LEAST_BEND_STEP_SEMITONES;
        if has_moved && (next_key.is_some() || semitones.abs() < range_semitones + LEAP_SEMITONES) {
            self.bend_to(bend, send);
        }
        if next_key.is_some() {
            send(note_on(key, sound.level_db));
            self.sounding = Some(SentNote {
                key,
                age_seconds: 0.0,
                far_seconds: 0.0,
                peak_db: sound.level_db,
                dip_db: None,
                is_struck_again: false,
            });
        }
    }

    /// Ends the note, and centres the wheel.
    pub fn stop(&mut self, send: &mut impl FnMut(NoteEvent)) {
        self.end_note(send);
        if self.bend != 0.0 {
            self.bend_to(0.0, send);
        }
    }

    fn end_note(&mut self, send: &mut impl FnMut(NoteEvent)) {
        self.candidate = None;
        if let Some(note) = self.sounding.take() {
            send(note_off(note.key));
        }
    }

    fn bend_to(&mut self, amount: f32, send: &mut impl FnMut(NoteEvent)) {
        self.bend = amount;
        send(NoteEvent::PitchBend {
            channel: CHANNEL,
            amount,
        });
    }

    /// A jump to another note is no glide.
    fn follow_speed(&mut self, pitch: f32, seconds: f32) {
        let step = pitch - std::mem::replace(&mut self.last_pitch, pitch);
        let speed = if step.abs() < 1.0 {
            step / seconds
        } else {
            0.0
        };
        self.semitones_per_second +=
            (speed - self.semitones_per_second) * (seconds / SPEED_SMOOTHING_SECONDS).min(1.0);
    }

    /// The key of a note that begins in this frame.
    fn next_key(&mut self, tone: Tone, sound: &Sound) -> Option<u8> {
        let is_near = |pitch: f32, key: u8| (pitch - f32::from(key)).abs() < KEY_REACH_SEMITONES;
        let mut needed_seconds = FIRST_SECONDS;
        let candidate = self.candidate.take();
        if let Some(note) = &mut self.sounding {
            note.follow(tone.pitch, sound);
            if is_near(tone.centre, note.key) && !note.is_struck_again {
                return None;
            }
            let may_swing = note.age_seconds < YOUNG_SECONDS
                && !note.is_struck_again
                && (tone.centre - f32::from(note.key)).abs() < SWING_SEMITONES;
            needed_seconds = match may_swing {
                _ if note.far_seconds >= FAR_SECONDS => 0.0,
                true => SWING_SECONDS,
                false => CHANGE_SECONDS,
            };
        }
        let key = tone.centre.round() as u8;
        let is_resting = self.semitones_per_second.abs() < GLIDE_SEMITONES_PER_SECOND
            && is_near(tone.pitch, key);
        let (first_key, held_seconds) =
            (candidate.filter(|&(key, _)| is_near(tone.centre, key))).unwrap_or((key, 0.0));
        let held_seconds =
            held_seconds + sound.seconds * if is_resting { 1.0 } else { GLIDE_WEIGHT };
        self.candidate = Some((first_key, held_seconds));
        (held_seconds >= needed_seconds && sound.may_begin).then_some(key)
    }
}

impl SentNote {
    fn follow(&mut self, pitch: f32, sound: &Sound) {
        self.age_seconds += sound.seconds;
        let is_far = (pitch - f32::from(self.key)).abs() > FAR_SEMITONES;
        self.far_seconds = f32::from(is_far) * (self.far_seconds + sound.seconds);
        let level_db = sound.level_db;
        self.peak_db = level_db.max(self.peak_db - DECAY_DB_PER_SECOND * sound.seconds);
        let swollen_db =
            (self.dip_db).map_or(level_db, |it| it + SWELL_DB_PER_SECOND * sound.seconds);
        self.is_struck_again |= level_db > swollen_db + RISE_DB;
        let is_in_dip = level_db < self.peak_db - DIP_DB || level_db > swollen_db;
        self.dip_db = is_in_dip.then_some(swollen_db.min(level_db));
    }
}

/// The waveform tells a note from its louder overtone.
fn leader(sound: &Sound) -> Option<Tone> {
    let by_power = |a: &&Tone, b: &&Tone| a.power.total_cmp(&b.power);
    let loudest = sound.tones().max_by(by_power)?;
    let is_the_waveforms = |tone: &&Tone| {
        (sound.waveform_pitch).is_some_and(|it| (it - tone.pitch).abs() < WAVEFORM_REACH_SEMITONES)
            && tone.power > LEAST_LEADING_SHARE * loudest.power
    };
    let fundamental = sound.tones().filter(is_the_waveforms).max_by(by_power);
    Some(*fundamental.unwrap_or(loudest))
}
