//! The notes that are playing: keys, pedal, bend and envelopes.

use super::note_event::NoteEvent;
use super::zones::{CHANNELS, Zones};
use crate::pitch::Gamut;
use crate::plan::Plan;

pub const MAX_NOTES: usize = 16;
const SHORTEST_RAMP_SECONDS: f32 = 0.0025;
/// Notes make room for each other slowly, so that a change of chord throws none from side to side.
const PLACE_GLIDE_SECONDS: f32 = 0.06;

const DATA_ENTRY: u8 = 6;
const DATA_ENTRY_FINE: u8 = 38;
const SUSTAIN: u8 = 64;
const UNREGISTERED_FINE: u8 = 98;
const UNREGISTERED_COARSE: u8 = 99;
const REGISTERED_FINE: u8 = 100;
const REGISTERED_COARSE: u8 = 101;
const ALL_SOUND_OFF: u8 = 120;
const RESET_CONTROLLERS: u8 = 121;
/// The mode messages after it also end all notes.
const ALL_NOTES_OFF: u8 = 123;
const BEND_RANGE_PARAMETER: [u8; 2] = [0, 0];
const ZONE_PARAMETER: [u8; 2] = [0, 6];
const NO_PARAMETER: [u8; 2] = [127, 127];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KeyboardSettings {
    /// While false, keys are followed but their envelopes stay closed.
    pub is_heard: bool,
    /// The notes that the keys play.
    pub gamut: Gamut,
    pub is_mpe: bool,
    pub attack_ms: f32,
    pub release_ms: f32,
    pub bend_range_semitones: f32,
    /// How far velocity sets the level, 0 to 1.
    pub velocity_sensitivity: f32,
    /// Whether the first slot is kept free for the lead.
    pub has_lead: bool,
    /// How far the notes are spread from left to right, 0 to 1.
    pub width: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoundingNote {
    /// Its key's, as a MIDI number with a fraction.
    pub pitch: f32,
    /// The pitch wheel and the note's own tuning.
    pub bend_semitones: f32,
    /// The envelope and the velocity.
    pub gain: f32,
    /// −1 is left and 1 is right.
    pub pan: f32,
}

/// In the order that notes are stolen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hold {
    Released,
    Pedal,
    Key,
}

#[derive(Clone, Copy)]
struct HeldNote {
    channel: usize,
    key: u8,
    velocity: f32,
    tuning_semitones: f32,
    /// Its channel's wheel, which under MPE it follows only while its key is down.
    bend: f32,
    hold: Hold,
    /// Note-ons that have had no note-off yet. There are several where notes on one key overlap.
    presses: u8,
    /// The envelope, 0 to 1.
    level: f32,
    /// From −1 for the lowest of the held notes to 1 for the highest.
    place: f32,
    /// However short, a note sounds for one frame.
    is_new: bool,
    age_seconds: f32,
    serial: u64,
}

#[derive(Clone, Copy)]
struct ChannelState {
    bend: f32,
    is_pedal_down: bool,
    parameter: [u8; 2],
}

const IDLE_CHANNEL: ChannelState = ChannelState {
    bend: 0.0,
    is_pedal_down: false,
    parameter: NO_PARAMETER,
};

pub struct Keyboard {
    notes: [Option<HeldNote>; MAX_NOTES],
    channels: [ChannelState; CHANNELS],
    zones: Zones,
    /// What registered parameter 0 has set on each channel. Outside MPE it overrides `bend-range`,
    /// until that is moved.
    bend_ranges: [Option<f32>; CHANNELS],
    bend_range_setting: Option<f32>,
    is_mpe: bool,
    has_lead: bool,
    notes_played: u64,
    hop_seconds: f32,
    place_coefficient: f32,
}

impl Keyboard {
    pub fn new(plan: &Plan) -> Self {
        Self {
            notes: [None; MAX_NOTES],
            channels: [IDLE_CHANNEL; CHANNELS],
            zones: Zones::default(),
            bend_ranges: [None; CHANNELS],
            bend_range_setting: None,
            is_mpe: false,
            has_lead: false,
            notes_played: 0,
            hop_seconds: plan.hop_seconds(),
            place_coefficient: plan.one_pole_coefficient(PLACE_GLIDE_SECONDS),
        }
    }

    pub fn reset(&mut self) {
        self.notes = [None; MAX_NOTES];
        self.channels = [IDLE_CHANNEL; CHANNELS];
    }

    pub fn play(&mut self, event: NoteEvent) {
        if !event.is_playable() {
            return;
        }
        let channel = usize::from(event.channel());
        let slot_of = |key| {
            let is_it = |note: HeldNote| (note.channel, note.key) == (channel, key);
            self.notes.iter().position(|note| note.is_some_and(is_it))
        };
        match event {
            NoteEvent::On { key, velocity, .. } => {
                let same = slot_of(key).and_then(|slot| self.notes[slot]);
                let held = same.filter(|note| note.hold == Hold::Key);
                let presses = held.map_or(1, |note| note.presses.saturating_add(1));
                let slot = slot_of(key).unwrap_or_else(|| self.slot_to_steal());
                self.start(slot, (channel, key), velocity.clamp(0.0, 1.0), presses);
            }
            NoteEvent::Off { key, .. } => {
                if let Some(note) = slot_of(key).and_then(|slot| self.notes[slot].as_mut()) {
                    note.presses = note.presses.saturating_sub(1);
                    if note.presses == 0 {
                        note.hold = note.hold.min(Hold::Pedal);
                    }
                }
            }
            NoteEvent::Choke { key, .. } => {
                if let Some(slot) = slot_of(key) {
                    self.notes[slot] = None;
                }
            }
            NoteEvent::Tuning { key, semitones, .. } => {
                if let Some(note) = slot_of(key).and_then(|slot| self.notes[slot].as_mut()) {
                    note.tuning_semitones = semitones;
                }
            }
            NoteEvent::PitchBend { amount, .. } => {
                self.channels[channel].bend = amount.clamp(-1.0, 1.0);
            }
            NoteEvent::Controller { number, value, .. } => self.control(channel, number, value),
        }
        self.follow_channels();
    }

    /// Moves the envelopes on by one hop.
    pub fn advance(&mut self, settings: KeyboardSettings) {
        (self.is_mpe, self.has_lead) = (settings.is_mpe, settings.has_lead);
        if let Some(note) = self.notes[0].take_if(|_| settings.has_lead) {
            self.notes[self.slot_to_steal()] = Some(note);
        }
        if settings.width > 0.0 {
            self.spread();
        }
        let last_range = self
            .bend_range_setting
            .replace(settings.bend_range_semitones);
        if last_range.is_some_and(|last| last != settings.bend_range_semitones) {
            self.bend_ranges = [None; CHANNELS];
        }
        let step = |ms: f32| self.hop_seconds / (ms / 1e3).max(SHORTEST_RAMP_SECONDS);
        let (attack, release) = (step(settings.attack_ms), step(settings.release_ms));
        for slot in &mut self.notes {
            let Some(note) = slot else { continue };
            note.age_seconds += self.hop_seconds;
            let is_rising = std::mem::take(&mut note.is_new) || note.hold != Hold::Released;
            note.level = match (settings.is_heard, is_rising) {
                (false, _) => 0.0,
                (true, true) => (note.level + attack).min(1.0),
                (true, false) => (note.level.sqrt() - release).max(0.0).powi(2),
            };
            slot.take_if(|note| note.level == 0.0 && !is_rising);
        }
    }

    /// A note keeps its slot for as long as it sounds.
    pub fn notes(&self, settings: KeyboardSettings) -> [Option<SoundingNote>; MAX_NOTES] {
        let (wheel_semitones, masters) = (settings.bend_range_semitones, self.masters());
        std::array::from_fn(|slot| {
            let note = self.notes[slot]?;
            let master = masters[note.channel];
            let bend_semitones = if note.channel != master {
                self.channels[master].bend * wheel_semitones
                    + note.bend * self.zones.member_bend_semitones(note.channel)
            } else {
                let registered = self.bend_ranges[note.channel].filter(|_| !self.is_mpe);
                note.bend * registered.unwrap_or(wheel_semitones)
            };
            let touch = 1.0 - settings.velocity_sensitivity * (1.0 - note.velocity);
            Some(SoundingNote {
                pitch: settings.gamut.key_pitch(note.key)?,
                bend_semitones: bend_semitones + note.tuning_semitones,
                gain: note.level * touch,
                pan: note.place * settings.width,
            })
        })
    }

    /// The keys that are down, or held by the pedal.
    pub fn held_keys(&self) -> [Option<u8>; MAX_NOTES] {
        self.notes.map(|note| {
            note.filter(|note| note.hold != Hold::Released)
                .map(|note| note.key)
        })
    }

    pub fn keys_struck_within(&self, seconds: f32) -> impl Iterator<Item = u8> {
        let notes = self.notes.iter().flatten();
        notes.filter_map(move |note| (note.age_seconds < seconds).then_some(note.key))
    }

    /// Lays the held notes out evenly, from low to high. A released one fades where it is.
    fn spread(&mut self) {
        let keys = self.held_keys();
        for (note, key) in self.notes.iter_mut().zip(keys) {
            let Some((note, key)) = note.as_mut().zip(key) else {
                continue;
            };
            let others = keys.iter().flatten().filter(|&&other| other != key);
            let sides = others
                .clone()
                .map(|&other| 1.0f32.copysign(f32::from(key) - f32::from(other)));
            let goal = sides.sum::<f32>() / others.count().max(1) as f32;
            let is_silent = note.level == 0.0;
            note.place += (goal - note.place)
                * if is_silent {
                    1.0
                } else {
                    self.place_coefficient
                };
        }
    }

    /// A stolen note's voice moves to the new pitch with its phase and level unbroken.
    fn start(&mut self, slot: usize, (channel, key): (usize, u8), velocity: f32, presses: u8) {
        self.notes_played += 1;
        self.notes[slot] = Some(HeldNote {
            channel,
            key,
            velocity,
            tuning_semitones: 0.0,
            bend: 0.0,
            hold: Hold::Key,
            presses,
            level: self.notes[slot].map_or(0.0, |note| note.level),
            place: self.notes[slot].map_or(0.0, |note| note.place),
            is_new: true,
            age_seconds: 0.0,
            serial: self.notes_played,
        });
    }

    /// A free one, or the quietest released note, or the oldest on the pedal, or the oldest.
    fn slot_to_steal(&self) -> usize {
        let priority = |note: HeldNote| match note.hold {
            Hold::Released => (note.hold, u64::from(note.level.to_bits())),
            _ => (note.hold, note.serial),
        };
        let slots = usize::from(self.has_lead)..MAX_NOTES;
        let slot = slots.min_by_key(|&slot| self.notes[slot].map(priority));
        slot.unwrap_or(0)
    }

    fn control(&mut self, channel: usize, number: u8, value: u8) {
        let masters = self.masters();
        let reaches = |note: &HeldNote| note.channel == channel || masters[note.channel] == channel;
        let state = &mut self.channels[channel];
        match number {
            SUSTAIN => state.is_pedal_down = value >= 64,
            REGISTERED_COARSE => state.parameter[0] = value,
            REGISTERED_FINE => state.parameter[1] = value,
            UNREGISTERED_COARSE | UNREGISTERED_FINE => state.parameter = NO_PARAMETER,
            DATA_ENTRY if state.parameter == BEND_RANGE_PARAMETER => {
                self.zones.set_bend_range(channel, value);
                self.bend_ranges[channel] = Some(value.into());
            }
            DATA_ENTRY_FINE if state.parameter == BEND_RANGE_PARAMETER => {
                let range = &mut self.bend_ranges[channel];
                *range = range.map(|range| range.floor() + f32::from(value.min(99)) / 100.0);
            }
            DATA_ENTRY if state.parameter == ZONE_PARAMETER => self.zones.configure(channel, value),
            RESET_CONTROLLERS => *state = IDLE_CHANNEL,
            ALL_SOUND_OFF => {
                for slot in &mut self.notes {
                    slot.take_if(|note| reaches(note));
                }
            }
            // Also under the pedal: it is what players send when a note hangs.
            ALL_NOTES_OFF.. => {
                for note in self.notes.iter_mut().flatten().filter(|note| reaches(note)) {
                    note.hold = Hold::Released;
                }
            }
            _ => {}
        }
    }

    fn follow_channels(&mut self) {
        let masters = self.masters();
        for note in self.notes.iter_mut().flatten() {
            let (channel, master) = (self.channels[note.channel], masters[note.channel]);
            let is_sustained = channel.is_pedal_down || self.channels[master].is_pedal_down;
            if note.hold == Hold::Pedal && !is_sustained {
                note.hold = Hold::Released;
            }
            if note.hold == Hold::Key || note.channel == master {
                note.bend = channel.bend;
            }
        }
    }

    /// For each channel. Without MPE, each is its own.
    fn masters(&self) -> [usize; CHANNELS] {
        std::array::from_fn(|channel| {
            if self.is_mpe {
                self.zones.master_of(channel)
            } else {
                channel
            }
        })
    }
}
