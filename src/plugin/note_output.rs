//! The plugin's MIDI output. It remembers what it has left sounding, and it outlives every shifter,
//! so that a reset, a restart or a fault can hang no note.

use super::notes::{CHANNELS, KEYS, bend_value};
use nice_plug::midi::{Channel, Key, NoteEvent as HostEvent, VoiceID};
use nice_plug::prelude::{Plugin, ProcessContext};
use sinebank_engine::NoteEvent;
use std::marker::PhantomData;

const SUSTAIN: u8 = 64;

/// The host's side of a block's events.
pub(super) trait EventPorts {
    fn receive(&mut self) -> Option<HostEvent<()>>;
    /// Returns whether the host took it.
    fn send(&mut self, event: HostEvent<()>) -> bool;
}

pub(super) struct HostPorts<'a, P, C>(&'a mut C, PhantomData<P>);

impl<'a, P: Plugin, C: ProcessContext<P>> HostPorts<'a, P, C> {
    pub fn new(context: &'a mut C) -> Self {
        Self(context, PhantomData)
    }
}

impl<P: Plugin<SysExMessage = ()>, C: ProcessContext<P>> EventPorts for HostPorts<'_, P, C> {
    fn receive(&mut self) -> Option<HostEvent<()>> {
        self.0.next_event()
    }

    fn send(&mut self, event: HostEvent<()>) -> bool {
        self.0.try_send_event(event).is_ok()
    }
}

pub(super) struct NoteOutput {
    /// For each key of each channel, the note-ons that have had no note-off.
    presses: [[u8; KEYS]; CHANNELS],
    is_pedal_down: [bool; CHANNELS],
    is_bent: [bool; CHANNELS],
    /// Whether incoming MIDI goes out, in place of the notes that are heard.
    passes_through: bool,
    must_end_all: bool,
}

impl Default for NoteOutput {
    fn default() -> Self {
        Self {
            presses: [[0; _]; _],
            is_pedal_down: [false; _],
            is_bent: [false; _],
            passes_through: true,
            must_end_all: false,
        }
    }
}

impl NoteOutput {
    /// Events can be sent only with a block, so the notes end at the start of the next.
    pub fn end_all(&mut self) {
        self.must_end_all = true;
    }

    pub fn begin_block(&mut self, passes_through: bool, host: &mut impl EventPorts) {
        let has_switched =
            std::mem::replace(&mut self.passes_through, passes_through) != passes_through;
        if self.must_end_all || has_switched {
            self.end_all_now(host);
        }
    }

    pub fn end_all_now(&mut self, host: &mut impl EventPorts) {
        self.must_end_all = false;
        for (index, channel) in (0..CHANNELS).zip(0..) {
            for key in 0..KEYS {
                for _ in 0..self.presses[index][key] {
                    let key = key as u8;
                    self.send(0, NoteEvent::Off { channel, key }, host);
                }
            }
            if self.is_pedal_down[index] {
                let (number, value) = (SUSTAIN, 0);
                self.send(
                    0,
                    NoteEvent::Controller {
                        channel,
                        number,
                        value,
                    },
                    host,
                );
            }
            if self.is_bent[index] {
                let amount = 0.0;
                self.send(0, NoteEvent::PitchBend { channel, amount }, host);
            }
        }
    }

    /// Passes on an incoming event, if that is wanted. Returns whether the host took it, and then
    /// `remember` must be given what the event means.
    pub fn pass(&mut self, event: HostEvent<()>, host: &mut impl EventPorts) -> bool {
        let event = match event {
            // The framework can send no choke.
            HostEvent::Choke {
                timing,
                voice_id,
                channel,
                key,
            } => HostEvent::NoteOff {
                timing,
                voice_id,
                channel,
                key,
                velocity: 0.0,
            },
            other => other,
        };
        let is_taken = self.passes_through && host.send(event);
        let is_ending = matches!(
            event,
            HostEvent::NoteOff { .. } | HostEvent::MidiCC { cc: SUSTAIN, .. }
        );
        self.must_end_all |= self.passes_through && is_ending && !is_taken;
        is_taken
    }

    /// Sends an event of our own. If the host has no room for an ending, the next block ends all.
    pub fn send(&mut self, offset_samples: usize, event: NoteEvent, host: &mut impl EventPorts) {
        let (timing, voice_id) = (offset_samples as u32, VoiceID::Wildcard);
        let host_event = match event {
            NoteEvent::On {
                channel,
                key,
                velocity,
            } => HostEvent::NoteOn {
                timing,
                voice_id,
                channel: Channel::Number(channel),
                key: Key::Number(key),
                velocity,
            },
            NoteEvent::Off { channel, key } if *self.presses_of(channel, key) > 0 => {
                HostEvent::NoteOff {
                    timing,
                    voice_id,
                    channel: Channel::Number(channel),
                    key: Key::Number(key),
                    velocity: 0.0,
                }
            }
            NoteEvent::PitchBend { channel, amount } => HostEvent::MidiPitchBend {
                timing,
                channel,
                value: bend_value(amount),
            },
            NoteEvent::Controller {
                channel,
                number,
                value,
            } => HostEvent::MidiCC {
                timing,
                channel,
                cc: number,
                value: f32::from(value) / 127.0,
            },
            _ => return,
        };
        match host.send(host_event) {
            true => self.remember(event),
            false => {
                self.must_end_all |=
                    matches!(event, NoteEvent::Off { .. } | NoteEvent::Controller { .. })
            }
        }
    }

    pub fn remember(&mut self, event: NoteEvent) {
        let index = |channel: u8| usize::from(channel) % CHANNELS;
        match event {
            NoteEvent::On { channel, key, .. } => {
                let presses = self.presses_of(channel, key);
                *presses = presses.saturating_add(1);
            }
            NoteEvent::Off { channel, key } | NoteEvent::Choke { channel, key } => {
                let presses = self.presses_of(channel, key);
                *presses = presses.saturating_sub(1);
            }
            NoteEvent::PitchBend { channel, amount } => {
                self.is_bent[index(channel)] = amount != 0.0
            }
            NoteEvent::Controller {
                channel,
                number: SUSTAIN,
                value,
            } => {
                self.is_pedal_down[index(channel)] = value >= 64;
            }
            _ => {}
        }
    }

    fn presses_of(&mut self, channel: u8, key: u8) -> &mut u8 {
        &mut self.presses[usize::from(channel) % CHANNELS][usize::from(key) % KEYS]
    }
}
