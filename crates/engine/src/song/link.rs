//! The song, shared between the audio thread, the editor and whichever thread saves state.

use super::bars::{Bar, Bars};
use super::kept_note::KeptNote;
use super::take::{NoteFrame, Take};
use crate::poller::Poller;
use crossbeam_channel::{Receiver, Sender, bounded};
use parking_lot::{Mutex, MutexGuard};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// At least 8 s of the song, so a bounce may run at 160 times real time. In a faster one, the notes
/// that were kept before stay where frames are dropped.
const QUEUE_LENGTH: usize = 2048;
const IDLE_PERIOD: Duration = Duration::from_millis(50);
const BUSY_PERIOD: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum HostPosition {
    /// No block has been played.
    #[default]
    Unknown,
    NotGiven,
    /// In seconds.
    Standing(f64),
    Playing(f64),
}

impl HostPosition {
    pub fn seconds(self) -> Option<f64> {
        match self {
            Self::Standing(seconds) | Self::Playing(seconds) => Some(seconds),
            Self::Unknown | Self::NotGiven => None,
        }
    }

    pub fn is_playing(self) -> bool {
        matches!(self, Self::Playing(_))
    }
}

#[derive(Clone, Default)]
pub struct Song {
    /// In order of their starts.
    pub notes: Arc<Vec<KeptNote>>,
    pub bars: Bars,
    pub position: HostPosition,
}

#[expect(clippy::large_enum_variant, reason = "the audio thread cannot box")]
pub(super) enum Message {
    Frame(f64, NoteFrame),
    Stop,
    Bar(Bar),
}

pub(super) struct Recorder {
    /// Nobody waits on it, so sending takes no lock.
    queue: (Sender<Message>, Receiver<Message>),
    position_kind: AtomicU8,
    position_bits: AtomicU64,
    /// Never locked by the audio thread.
    kept: Mutex<(Take, Bars)>,
}

impl Recorder {
    pub fn send(&self, message: Message) {
        _ = self.queue.0.try_send(message);
    }

    pub fn set_position(&self, position: HostPosition) {
        if let Some(seconds) = position.seconds() {
            self.position_bits.store(seconds.to_bits(), Relaxed);
        }
        let kind = match position {
            HostPosition::Unknown => 0,
            HostPosition::NotGiven => 1,
            HostPosition::Standing(_) => 2,
            HostPosition::Playing(_) => 3,
        };
        self.position_kind.store(kind, Relaxed);
    }

    fn position(&self) -> HostPosition {
        let seconds = f64::from_bits(self.position_bits.load(Relaxed));
        match self.position_kind.load(Relaxed) {
            0 => HostPosition::Unknown,
            1 => HostPosition::NotGiven,
            2 => HostPosition::Standing(seconds),
            _ => HostPosition::Playing(seconds),
        }
    }

    fn up_to_date(&self) -> MutexGuard<'_, (Take, Bars)> {
        let mut kept = self.kept.lock();
        for message in self.queue.1.try_iter().take(QUEUE_LENGTH) {
            match message {
                Message::Frame(seconds, frame) => kept.0.hear(seconds, &frame),
                Message::Stop => kept.0.stop(),
                Message::Bar(bar) => kept.1.learn(bar),
            }
        }
        kept
    }
}

/// Not for the audio thread. The default keeps nothing, and costs a shifter nothing.
#[derive(Clone, Default)]
pub struct SongLink {
    pub(super) recorder: Option<Arc<Recorder>>,
    _poller: Option<Arc<Poller>>,
}

impl SongLink {
    /// Keeps what is played. Its thread polls, since waking it would take a lock.
    pub fn recording() -> Self {
        let recorder = Arc::new(Recorder {
            queue: bounded(QUEUE_LENGTH),
            position_kind: 0.into(),
            position_bits: 0.into(),
            kept: Mutex::default(),
        });
        let polled = recorder.clone();
        let poll = move || {
            if polled.queue.1.is_empty() {
                return IDLE_PERIOD;
            }
            drop(polled.up_to_date());
            BUSY_PERIOD
        };
        Self {
            recorder: Some(recorder),
            _poller: Poller::start("sinebank-song", poll).ok().map(Arc::new),
        }
    }

    /// With all that has been played so far.
    pub fn song(&self) -> Song {
        self.recorder.as_ref().map_or_else(Song::default, |it| {
            let (take, bars) = &mut *it.up_to_date();
            Song {
                notes: take.notes(),
                bars: bars.clone(),
                position: it.position(),
            }
        })
    }

    pub fn restore(&self, notes: Vec<KeptNote>, changes: &[Bar]) {
        let mut bars = Bars::default();
        changes.iter().for_each(|&bar| bars.learn(bar));
        if let Some(recorder) = &self.recorder {
            *recorder.up_to_date() = (Take::of(notes), bars);
        }
    }
}
