//! The audio thread's end of the song. Nothing here allocates or waits.

use super::bars::Bar;
use super::link::{HostPosition, Message, Recorder, SongLink};
use super::take::NoteFrame;
use std::sync::Arc;

/// Frames are sent no closer together than this, but for those with an onset.
const LEAST_STEP_SECONDS: f64 = 0.0075;

pub(crate) struct SongTap {
    recorder: Option<Arc<Recorder>>,
    /// Of the frame under way, if its notes are kept.
    seconds: Option<f64>,
    sent_seconds: Option<f64>,
    sent_bar: Option<Bar>,
}

impl SongTap {
    pub fn new(link: &SongLink) -> Self {
        Self {
            recorder: link.recorder.clone(),
            seconds: None,
            sent_seconds: None,
            sent_bar: None,
        }
    }

    /// Call with each block.
    pub fn set_position(&mut self, position: HostPosition, bar: Option<Bar>) {
        let Some(recorder) = &self.recorder else {
            return;
        };
        recorder.set_position(position);
        // While the tempo ramps, a bar's first block tells best where it started.
        let is_news = |bar: &Bar| match self.sent_bar {
            Some(sent) if position.is_playing() => sent.start_quarters != bar.start_quarters,
            sent => sent != Some(*bar),
        };
        if let Some(bar) = bar.filter(is_news) {
            recorder.send(Message::Bar(bar));
            self.sent_bar = Some(bar);
        }
    }

    /// Returns whether it wants the notes of the frame at this place. A count-in is not kept.
    pub fn begin_frame(&mut self, song_seconds: Option<f64>) -> bool {
        self.seconds = song_seconds.filter(|&it| it >= 0.0 && self.recorder.is_some());
        self.seconds.is_some()
    }

    pub fn hear(&mut self, has_onset: bool, frame: impl FnOnce() -> NoteFrame) {
        let is_soon = |seconds: f64| !has_onset && (0.0..LEAST_STEP_SECONDS).contains(&seconds);
        let message = match (self.sent_seconds, self.seconds) {
            (None, None) => return,
            (Some(sent), Some(now)) if is_soon(now - sent) => return,
            (_, Some(now)) => Message::Frame(now, frame()),
            (Some(_), None) => Message::Stop,
        };
        self.sent_seconds = self.seconds;
        if let Some(recorder) = &self.recorder {
            recorder.send(message);
        }
    }
}
