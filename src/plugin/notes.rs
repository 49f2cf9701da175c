//! The host's note events as the engine's.
//!
//! The engine knows a note by its channel and key. Hosts may instead give a note id, or leave any
//! of the three open to mean "all", so the notes that were started are remembered here.

use nice_plug::midi::{Channel, Key, NoteEvent as HostEvent, VoiceID};
use sinebank_engine::NoteEvent;

pub(super) const CHANNELS: usize = 16;
pub(super) const KEYS: usize = 128;
const BEND_CENTRE: f32 = 8192.0;
const BEND_TOP: f32 = 16383.0;

/// Room for every key on every channel, so that playing never allocates.
pub(super) struct NoteTranslator(Vec<StartedNote>);

/// Kept after its release, during which it can still be retuned or choked.
struct StartedNote {
    id: VoiceID,
    channel: u8,
    key: u8,
}

impl NoteTranslator {
    pub fn new() -> Self {
        Self(Vec::with_capacity(CHANNELS * KEYS))
    }

    pub fn reset(&mut self) {
        self.0.clear();
    }

    pub fn translate(&mut self, event: HostEvent<()>, mut play: impl FnMut(NoteEvent)) {
        let id = event.voice_id().unwrap_or(VoiceID::Wildcard);
        match event {
            HostEvent::NoteOn {
                channel,
                key: Key::Number(key),
                velocity,
                ..
            } => {
                let channel = channel.number().unwrap_or(0);
                if usize::from(channel) >= CHANNELS || usize::from(key) >= KEYS || velocity.is_nan()
                {
                    return;
                }
                self.0
                    .retain(|note| (note.channel, note.key) != (channel, key));
                // A host may use an id again once its note has ended.
                for note in self.0.iter_mut().filter(|note| note.id == id) {
                    note.id = VoiceID::Wildcard;
                }
                self.0.push(StartedNote { id, channel, key });
                play(NoteEvent::On {
                    channel,
                    key,
                    velocity: velocity.clamp(0.0, 1.0),
                });
            }
            HostEvent::NoteOff { channel, key, .. } => {
                for (channel, key) in self.matching(id, channel, key) {
                    play(NoteEvent::Off { channel, key });
                }
            }
            HostEvent::Choke { channel, key, .. } => {
                for (channel, key) in self.matching(id, channel, key) {
                    play(NoteEvent::Choke { channel, key });
                }
            }
            HostEvent::PolyTuning {
                channel,
                key,
                tuning,
                ..
            } if tuning.is_finite() => {
                for (channel, key) in self.matching(id, channel, key) {
                    play(NoteEvent::Tuning {
                        channel,
                        key,
                        semitones: tuning.clamp(-120.0, 120.0),
                    });
                }
            }
            HostEvent::MidiPitchBend { channel, value, .. } if value.is_finite() => {
                let amount = bend_amount(value);
                play(NoteEvent::PitchBend { channel, amount });
            }
            HostEvent::MidiCC {
                channel, cc, value, ..
            } => play(NoteEvent::Controller {
                channel,
                number: cc,
                value: (value * 127.0).round().min(127.0) as u8,
            }),
            _ => {}
        }
    }

    fn matching(&self, id: VoiceID, channel: Channel, key: Key) -> impl Iterator<Item = (u8, u8)> {
        // Some hosts give an id at a note's end that they did not give at its start.
        let id_matches = move |note: &StartedNote| {
            id.is_wildcard() || note.id == id || (note.id.is_wildcard() && !key.is_wildcard())
        };
        self.0
            .iter()
            .filter(move |note| id_matches(note))
            .filter(move |note| channel.number().is_none_or(|number| number == note.channel))
            .filter(move |note| key.number().is_none_or(|number| number == note.key))
            .map(|note| (note.channel, note.key))
    }
}

/// The wheel rests at 8192 of 16383, which VST3 hosts may give as one half. Both are exactly 0.
fn bend_amount(value: f32) -> f32 {
    let steps = value.clamp(0.0, 1.0) * BEND_TOP - BEND_CENTRE;
    match steps {
        -0.75..=0.25 => 0.0,
        ..0.0 => steps / BEND_CENTRE,
        _ => steps / (BEND_TOP - BEND_CENTRE),
    }
}

/// The inverse of `bend_amount`.
pub(super) fn bend_value(amount: f32) -> f32 {
    (BEND_CENTRE * (1.0 + amount)).min(BEND_TOP) / BEND_TOP
}
