//! Merges tracks into one run of notes, in order of time.

use super::track::{Event, Track};
use midly::Timing;
use sinebank_engine::NoteEvent;
use std::collections::{BTreeMap, VecDeque};

/// 120 beats a minute, until the file says otherwise.
const DEFAULT_BEAT_SECONDS: f64 = 0.5;
/// Far more than a performance has in one tick. Any after these are ordered by themselves.
const MAX_ORDERED_EVENTS: usize = 1 << 16;

pub struct TimedNote {
    pub seconds: f64,
    pub event: NoteEvent,
}

pub struct Notes<'a> {
    tracks: Vec<Track<'a>>,
    /// The next event of each track, by its tick and the track's index.
    heads: BTreeMap<(u64, usize), Event>,
    timing: Timing,
    beat_seconds: f64,
    tick: u64,
    seconds: f64,
    /// What is left of this tick.
    due: VecDeque<NoteEvent>,
    /// For each channel, a bit for each key.
    held_keys: [u128; 16],
}

impl<'a> Notes<'a> {
    pub(super) fn new(tracks: Vec<Track<'a>>, timing: Timing) -> Self {
        let mut notes = Self {
            tracks,
            heads: BTreeMap::new(),
            timing,
            beat_seconds: DEFAULT_BEAT_SECONDS,
            tick: 0,
            seconds: 0.0,
            due: VecDeque::new(),
            held_keys: [0; 16],
        };
        (0..notes.tracks.len()).for_each(|track| notes.read_head(track));
        notes
    }

    fn read_head(&mut self, track: usize) {
        if let Ok(Some((tick, event))) = self.tracks[track].next() {
            self.heads.insert((tick, track), event);
        }
    }

    /// Notes start last, so that nothing meant for older notes can end them, and so that they start
    /// with the tick's bend and pedal. Only the end of a note of no length stays behind its start.
    fn read_tick(&mut self, tick: u64) {
        let ticks_per_second = match self.timing {
            Timing::Metrical(ticks) => f64::from(ticks.as_int()) / self.beat_seconds,
            Timing::Timecode(frames, ticks) => f64::from(frames.as_f32()) * f64::from(ticks),
        };
        self.seconds += (tick - self.tick) as f64 / ticks_per_second;
        self.tick = tick;
        let mut later = Vec::new();
        while self.due.len() + later.len() < MAX_ORDERED_EVENTS
            && let Some(head) = self.heads.first_entry().filter(|head| head.key().0 == tick)
        {
            let ((_, track), event) = head.remove_entry();
            self.read_head(track);
            match event {
                Event::Tempo { beat_seconds } => self.beat_seconds = beat_seconds,
                Event::Note(note) if self.comes_later(note) => later.push(note),
                Event::Note(note) => self.queue(note),
            }
        }
        later.into_iter().for_each(|note| self.queue(note));
    }

    fn comes_later(&self, note: NoteEvent) -> bool {
        match note {
            NoteEvent::On { .. } => true,
            NoteEvent::Off { channel, key } => self.held_keys[usize::from(channel)] >> key & 1 == 0,
            _ => false,
        }
    }

    fn queue(&mut self, note: NoteEvent) {
        match note {
            NoteEvent::On { channel, key, .. } => self.held_keys[usize::from(channel)] |= 1 << key,
            NoteEvent::Off { channel, key } => self.held_keys[usize::from(channel)] &= !(1 << key),
            // All sound off, and all notes off.
            NoteEvent::Controller {
                channel,
                number: 120 | 123..,
                ..
            } => self.held_keys[usize::from(channel)] = 0,
            _ => {}
        }
        self.due.push_back(note);
    }
}

impl Iterator for Notes<'_> {
    type Item = TimedNote;

    fn next(&mut self) -> Option<TimedNote> {
        while self.due.is_empty() {
            self.read_tick(self.heads.first_key_value()?.0.0);
        }
        let (seconds, event) = (self.seconds, self.due.pop_front()?);
        Some(TimedNote { seconds, event })
    }
}
