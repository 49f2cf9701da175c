//! Writes notes as a Standard MIDI File.

use crate::pending_file::PendingFile;
use anyhow::{Context, Result, ensure};
use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};
use sinebank_engine::Tuning;
use sinebank_engine::notes::Transcription;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

/// 120 beats a minute.
const BEAT_MICROSECONDS: u32 = 500_000;
const TICKS_PER_BEAT: u16 = 480;
/// The first event's text, which marks a file as ours to replace.
const SIGNATURE: &[u8] = b"Written by Sinebank";
/// The file's header, the track's, and that event's.
const BYTES_BEFORE_SIGNATURE: usize = 26;

pub struct MidiFile<'a> {
    path: &'a Path,
    output: PendingFile,
}

impl<'a> MidiFile<'a> {
    /// Refuses a path that would lose a file.
    pub fn create(path: &'a Path, input: &Path, may_overwrite: bool) -> Result<Self> {
        let (name, extension) = (path.display(), path.extension().unwrap_or_default());
        ensure!(
            extension.eq_ignore_ascii_case("mid") || extension.eq_ignore_ascii_case("midi"),
            "cannot write {name}: end its name with .mid"
        );
        if path.is_file() {
            ensure!(
                !(input.is_file() && same_file::is_same_file(path, input).unwrap_or(false)),
                "the output {name} is also the input; choose another name"
            );
            ensure!(
                may_overwrite || is_ours_or_empty(path).unwrap_or(false),
                "{name} exists, and Sinebank did not write it; choose another name, or add --overwrite"
            );
        }
        let output = PendingFile::create(path).with_context(|| format!("cannot write {name}"))?;
        Ok(Self { path, output })
    }

    pub fn write(self, found: &Transcription) -> Result<()> {
        let (timing, mut bytes) = (Timing::Metrical(TICKS_PER_BEAT.into()), Vec::new());
        let mut file = Smf::new(Header::new(Format::SingleTrack, timing));
        file.tracks.push(track(found));
        file.write_std(&mut bytes)?;
        let written = self.output.file().write_all(&bytes).map_err(Into::into);
        (written.and_then(|()| self.output.finish()))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn is_ours_or_empty(path: &Path) -> Result<bool> {
    let (mut head, length) = (Vec::new(), BYTES_BEFORE_SIGNATURE + SIGNATURE.len());
    (File::open(path)?.take(length as u64)).read_to_end(&mut head)?;
    Ok(head.is_empty() || head.ends_with(SIGNATURE))
}

fn track(found: &Transcription) -> Vec<TrackEvent<'static>> {
    let at_once = |message| TrackEvent {
        delta: 0.into(),
        kind: TrackEventKind::Meta(message),
    };
    let mut track = vec![
        at_once(MetaMessage::Text(SIGNATURE)),
        at_once(MetaMessage::Tempo(BEAT_MICROSECONDS.into())),
    ];
    let mut last_tick = 0;
    for (tick, velocity, key) in key_changes(found) {
        let (key, vel) = (key.into(), velocity.into());
        let message = match velocity {
            0 => MidiMessage::NoteOff { key, vel },
            _ => MidiMessage::NoteOn { key, vel },
        };
        let channel = 0.into();
        track.push(TrackEvent {
            delta: (tick - std::mem::replace(&mut last_tick, tick)).into(),
            kind: TrackEventKind::Midi { channel, message },
        });
    }
    track.push(at_once(MetaMessage::EndOfTrack));
    track
}

/// Ticks, velocities and keys, in order. A velocity of 0 is a release.
fn key_changes(found: &Transcription) -> Vec<(u32, u8, u8)> {
    let ticks_per_second = f64::from(TICKS_PER_BEAT) * 1e6 / f64::from(BEAT_MICROSECONDS);
    let sharpness = Tuning::STANDARD.pitch_of(found.tuning.a4_hz) - 69.0;
    let loudest_db = (found.notes.iter().map(|it| it.level_db)).fold(f32::MIN, f32::max);
    let (mut changes, mut next_starts) = (Vec::new(), [u32::MAX; 128]);
    for note in found.notes.iter().rev() {
        let key = (note.pitch - sharpness).round().clamp(0.0, 127.0) as u8;
        let [start, end] =
            [note.start_seconds, note.end_seconds].map(|it| (it * ticks_per_second).round() as u32);
        // Two notes can round to one key, which must be up before it goes down again.
        let end = end.min(std::mem::replace(&mut next_starts[usize::from(key)], start));
        // General MIDI's curve.
        let velocity = 127.0 * 10f32.powf((note.level_db - loudest_db) / 40.0);
        if end > start {
            changes.extend([(start, (velocity.round() as u8).max(1), key), (end, 0, key)]);
        }
    }
    changes.sort_unstable();
    changes
}
