//! A Standard MIDI File as notes with times.

use crate::small_file;
use anyhow::{Context, Result, anyhow, ensure};
use midly::{Format, MetaMessage, MidiMessage, Smf, Timing, TrackEventKind};
use sinebank::internal::engine::NoteEvent;
use std::path::Path;

const MAX_FILE_MEGABYTES: u64 = 16;
/// 120 beats a minute, until the file says otherwise.
const DEFAULT_BEAT_SECONDS: f64 = 0.5;

pub struct TimedNote {
    pub seconds: f64,
    pub event: NoteEvent,
}

/// In order of time.
pub fn load(path: &Path) -> Result<Vec<TimedNote>> {
    let notes = small_file::read(path, MAX_FILE_MEGABYTES).and_then(|bytes| parse(&bytes));
    notes.with_context(|| format!("cannot read {}", path.display()))
}

fn parse(bytes: &[u8]) -> Result<Vec<TimedNote>> {
    let file = Smf::parse(bytes)
        .map_err(|error| anyhow!("it is not a whole Standard MIDI File ({error})"))?;
    ensure!(
        file.header.format != Format::Sequential,
        "it is a MIDI file of type 2; export it as type 0 or 1"
    );
    let mut events = Vec::new();
    for track in &file.tracks {
        let mut tick = 0;
        events.extend(track.iter().map(|event| {
            tick += u64::from(event.delta.as_int());
            (tick, event.kind)
        }));
    }
    events.sort_by_key(|&(tick, _)| tick);

    let (mut notes, mut beat_seconds) = (Vec::new(), DEFAULT_BEAT_SECONDS);
    let (mut last_tick, mut seconds) = (0, 0.0);
    for (tick, kind) in events {
        let ticks_per_second = match file.header.timing {
            Timing::Metrical(ticks_per_beat) => f64::from(ticks_per_beat.as_int()) / beat_seconds,
            Timing::Timecode(frames, ticks_per_frame) => {
                f64::from(frames.as_f32()) * f64::from(ticks_per_frame)
            }
        };
        ensure!(ticks_per_second > 0.0, "its header gives 0 ticks to a beat");
        seconds += (tick - last_tick) as f64 / ticks_per_second;
        last_tick = tick;
        match kind {
            TrackEventKind::Meta(MetaMessage::Tempo(microseconds)) => {
                beat_seconds = f64::from(microseconds.as_int()) / 1e6;
            }
            TrackEventKind::Midi { channel, message } => {
                notes.extend(
                    note_event(channel.into(), message).map(|event| TimedNote { seconds, event }),
                );
            }
            _ => {}
        }
    }
    Ok(notes)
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
