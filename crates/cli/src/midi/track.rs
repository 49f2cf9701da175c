//! The events of one track.

use anyhow::{Context, Result, ensure};
use midly::{EventIter, MetaMessage, MidiMessage, TrackEventKind};
use sinebank_engine::NoteEvent;

const TEMPO: u8 = 0x51;

pub enum Event {
    Note(NoteEvent),
    Tempo { beat_seconds: f64 },
}

pub struct Track<'a> {
    events: EventIter<'a>,
    tick: u64,
}

impl<'a> Track<'a> {
    pub fn new(events: EventIter<'a>) -> Self {
        Self { events, tick: 0 }
    }

    /// The next event that matters, with its tick, or `None` at the track's end.
    pub fn next(&mut self) -> Result<Option<(u64, Event)>> {
        loop {
            let (before, status) = (self.events.unread(), self.events.running_status());
            ensure!(!before.is_empty(), "it is truncated, and has no end");
            // The library takes a fault for the end.
            let event = self.events.next().and_then(Result::ok);
            let tick = self.tick;
            let damaged = || format!("it is truncated or damaged after tick {tick}");
            let event = event.with_context(damaged)?;
            self.tick += u64::from(event.delta.as_int());
            // The standard has other events cancel running status, but writers count on it.
            let status = self.events.running_status().or(status);
            *self.events.running_status_mut() = status;
            let rest = self.events.unread();
            match event.kind {
                TrackEventKind::Meta(MetaMessage::EndOfTrack) => {
                    ensure!(
                        rest.iter().all(|&byte| byte == 0),
                        "it goes on after its end"
                    );
                    return Ok(None);
                }
                TrackEventKind::Meta(MetaMessage::Tempo(microseconds)) => {
                    ensure!(microseconds > 0, damaged());
                    let beat_seconds = f64::from(microseconds.as_int()) / 1e6;
                    return Ok(Some((self.tick, Event::Tempo { beat_seconds })));
                }
                TrackEventKind::Meta(MetaMessage::Unknown(kind, _)) => {
                    ensure!(kind != TEMPO, damaged());
                }
                TrackEventKind::Midi { channel, message } => {
                    // The library would mask a status byte that stands where data should.
                    let data_bytes = if matches!(status, Some(0xC0..=0xDF)) {
                        1
                    } else {
                        2
                    };
                    let data = &before[before.len() - rest.len() - data_bytes..][..data_bytes];
                    ensure!(data.is_ascii(), damaged());
                    if let Some(note) = note_event(channel.into(), message) {
                        return Ok(Some((self.tick, Event::Note(note))));
                    }
                }
                _ => {}
            }
        }
    }
}

fn note_event(channel: u8, message: MidiMessage) -> Option<NoteEvent> {
    Some(match message {
        MidiMessage::NoteOn { key, vel } if vel > 0 => NoteEvent::On {
            channel,
            key: key.into(),
            velocity: f32::from(vel.as_int()) / 127.0,
        },
        MidiMessage::NoteOn { key, .. } | MidiMessage::NoteOff { key, .. } => NoteEvent::Off {
            channel,
            key: key.into(),
        },
        MidiMessage::PitchBend { bend } => NoteEvent::PitchBend {
            channel,
            amount: bend.as_f32(),
        },
        MidiMessage::Controller { controller, value } => NoteEvent::Controller {
            channel,
            number: controller.into(),
            value: value.into(),
        },
        _ => return None,
    })
}
