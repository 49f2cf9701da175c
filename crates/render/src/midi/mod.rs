//! A Standard MIDI File as notes with times.

#[cfg(test)]
mod tests;

use anyhow::{Context, Result, anyhow, bail, ensure};
use midly::{EventIter, Format, MetaMessage, MidiMessage, Timing, TrackEventKind};
use sinebank_engine::NoteEvent;
use sinebank_engine::text::small_file;
use std::path::Path;

const MAX_FILE_MEGABYTES: u64 = 16;
/// 120 beats a minute, until the file says otherwise.
const DEFAULT_BEAT_SECONDS: f64 = 0.5;
const TEMPO: u8 = 0x51;

pub struct TimedNote {
    pub seconds: f64,
    pub event: NoteEvent,
}

enum Event {
    Note(NoteEvent),
    Tempo { beat_seconds: f64 },
}

/// A tick, and whether the event comes in its second half. Notes start there, so that nothing meant
/// for older notes can end them, and so that they start with the tick's bend and pedal.
type Order = (u64, bool);

pub fn load(path: &Path) -> Result<Vec<TimedNote>> {
    let notes = small_file::read(path, MAX_FILE_MEGABYTES).and_then(|bytes| parse(&bytes));
    notes.with_context(|| format!("cannot read {}", path.display()))
}

fn parse(bytes: &[u8]) -> Result<Vec<TimedNote>> {
    let (header, tracks) = midly::parse(bytes)
        .map_err(|error| anyhow!("it is not a whole Standard MIDI File ({error})"))?;
    ensure!(
        header.format != Format::Sequential,
        "it is a MIDI file of type 2; export it as type 0 or 1"
    );
    let (mut events, promised, mut found) = (Vec::new(), tracks.size_hint().0, 0);
    // Padding after the last track is no fault.
    for track in tracks.flatten() {
        found += 1;
        read_track(track, &mut events).with_context(|| format!("track {found} is damaged"))?;
    }
    ensure!(found >= promised, "it is truncated in track {}", found + 1);
    events.sort_by_key(|(order, _)| *order);

    let (mut notes, mut last_tick, mut seconds) = (Vec::new(), 0, 0.0);
    let mut beat_seconds = DEFAULT_BEAT_SECONDS;
    for ((tick, _), event) in events {
        let ticks_per_second = match header.timing {
            Timing::Metrical(ticks) => f64::from(ticks.as_int()) / beat_seconds,
            Timing::Timecode(frames, ticks) => f64::from(frames.as_f32()) * f64::from(ticks),
        };
        ensure!(ticks_per_second > 0.0, "its header gives 0 ticks to a beat");
        seconds += (tick - std::mem::replace(&mut last_tick, tick)) as f64 / ticks_per_second;
        match event {
            Event::Tempo { beat_seconds: new } => beat_seconds = new,
            Event::Note(event) => notes.push(TimedNote { seconds, event }),
        }
    }
    let has_notes = (notes.iter()).any(|it| matches!(it.event, NoteEvent::On { .. }));
    ensure!(has_notes, "it has no notes");
    Ok(notes)
}

fn read_track(mut track: EventIter, events: &mut Vec<(Order, Event)>) -> Result<()> {
    let (mut tick, mut last_start, mut status) = (0, None, None);
    loop {
        let event = track.next().context("it has no end")??;
        tick += u64::from(event.delta.as_int());
        // The standard has other events cancel running status, but writers count on it.
        status = track.running_status().or(status);
        *track.running_status_mut() = status;
        match event.kind {
            TrackEventKind::Meta(MetaMessage::EndOfTrack) => break,
            TrackEventKind::Meta(MetaMessage::Tempo(microseconds)) if microseconds > 0 => {
                let beat_seconds = f64::from(microseconds.as_int()) / 1e6;
                events.push(((tick, false), Event::Tempo { beat_seconds }));
            }
            TrackEventKind::Meta(MetaMessage::Tempo(_) | MetaMessage::Unknown(TEMPO, _)) => {
                bail!("it has a tempo of no length");
            }
            TrackEventKind::Midi { channel, message } => {
                let Some(note) = note_event(channel.into(), message) else {
                    continue;
                };
                if let NoteEvent::On { .. } = note {
                    last_start = Some(tick);
                }
                // The end of a note of no length stays behind its start.
                let is_key = matches!(note, NoteEvent::On { .. } | NoteEvent::Off { .. });
                let is_late = is_key && last_start == Some(tick);
                events.push(((tick, is_late), Event::Note(note)));
            }
            _ => {}
        }
    }
    let is_padding = track.unread().iter().all(|&byte| byte == 0);
    ensure!(is_padding, "it goes on after its end");
    Ok(())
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
