//! What the host sends with a block.

use clack_host::events::EventFlags;
use clack_host::events::event_types::*;
use clack_host::events::spaces::CoreEventSpace;
use clack_host::prelude::*;
use clack_host::utils::{BeatTime, SecondsTime};
use sinebank_engine::controls::Control;
use sinebank_engine::song::HostPosition;

/// As CLAP addresses notes, where −1 matches any.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub channel: i16,
    pub key: i16,
    pub id: i32,
}

impl Note {
    pub const ANY: Self = Self {
        channel: -1,
        key: -1,
        id: -1,
    };

    pub const fn key(key: i16) -> Self {
        Self {
            channel: 0,
            key,
            id: -1,
        }
    }

    fn address(self) -> Pckn {
        Pckn::from_raw(0, self.channel, self.key, self.id)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// In the control's own unit.
    Set(Control, f32),
    /// As a share of the knob's travel.
    Modulate(Control, f64),
    NoteOn(Note),
    NoteOff(Note),
    Choke(Note),
    /// In semitones.
    Tune(Note, f64),
    Midi([u8; 3]),
    /// The playhead moves to this many seconds.
    Jump(f64),
}

impl Event {
    pub(super) fn push(self, time: u32, parameter_ids: &[ClapId], buffer: &mut EventBuffer) {
        let all = Pckn::match_all();
        match self {
            Self::Set(control, value) => {
                let id = parameter_ids[control.index()];
                buffer.push(&ParamValueEvent::new(
                    time,
                    id,
                    all,
                    to_host(control, value),
                ));
            }
            Self::Modulate(control, amount) => {
                let id = parameter_ids[control.index()];
                buffer.push(&ParamModEvent::new(time, id, all, amount));
            }
            Self::NoteOn(note) => buffer.push(&NoteOnEvent::new(time, note.address(), 1.0)),
            Self::NoteOff(note) => buffer.push(&NoteOffEvent::new(time, note.address(), 0.0)),
            Self::Choke(note) => buffer.push(&NoteChokeEvent::new(time, note.address())),
            Self::Tune(note, semitones) => {
                let kind = NoteExpressionType::Tuning;
                buffer.push(&NoteExpressionEvent::new(
                    time,
                    note.address(),
                    kind,
                    semitones,
                ));
            }
            Self::Midi(bytes) => buffer.push(&MidiEvent::new(time, 0, bytes)),
            Self::Jump(seconds) => buffer.push(&transport(time, HostPosition::Playing(seconds))),
        }
    }
}

/// In a song in 4/4, at 120 beats a minute.
pub(super) fn transport(time: u32, position: HostPosition) -> TransportEvent {
    let seconds = position.seconds().unwrap_or_default();
    let mut flags = TransportFlags::HAS_SECONDS_TIMELINE
        | TransportFlags::HAS_BEATS_TIMELINE
        | TransportFlags::HAS_TEMPO
        | TransportFlags::HAS_TIME_SIGNATURE;
    flags.set(TransportFlags::IS_PLAYING, position.is_playing());
    let bar = (seconds / 2.0).floor();
    TransportEvent {
        header: EventHeader::new_core(time, EventFlags::empty()),
        flags,
        song_pos_seconds: SecondsTime::from_float(seconds),
        song_pos_beats: BeatTime::from_float(2.0 * seconds),
        tempo: 120.0,
        tempo_inc: 0.0,
        loop_start_beats: Default::default(),
        loop_end_beats: Default::default(),
        loop_start_seconds: Default::default(),
        loop_end_seconds: Default::default(),
        bar_start: BeatTime::from_float(4.0 * bar),
        bar_number: bar as i32,
        time_signature_numerator: 4,
        time_signature_denominator: 4,
    }
}

/// Hosts see a stepped parameter's step from its lowest, and any other's position from 0 to 1.
pub(super) fn to_host(control: Control, value: f32) -> f64 {
    let spec = control.spec();
    f64::from(if spec.is_stepped() {
        value - spec.range().0
    } else {
        spec.normalise(value)
    })
}

pub(super) fn from_host(control: Control, value: f64) -> f32 {
    let spec = control.spec();
    if spec.is_stepped() {
        spec.nearest(value as f32 + spec.range().0)
    } else {
        spec.denormalise(value as f32)
    }
}

/// A note or a MIDI message that the plugin has sent, as MIDI.
pub(super) fn as_midi(event: &UnknownEvent) -> Option<[u8; 3]> {
    let note = |status: u8, address: Pckn, velocity: f64| {
        let channel = address.raw_channel() as u8 & 15;
        [
            status | channel,
            address.raw_key() as u8,
            (velocity * 127.0).round() as u8,
        ]
    };
    match event.as_core_event()? {
        CoreEventSpace::NoteOn(on) => Some(note(0x90, on.pckn(), on.velocity())),
        CoreEventSpace::NoteOff(off) => Some(note(0x80, off.pckn(), off.velocity())),
        CoreEventSpace::Midi(message) => Some(message.data()),
        _ => None,
    }
}
