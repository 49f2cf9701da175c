//! Holds controls, notes and the place in the song back until the frame whose centre they were set at.

use crate::controls::Controls;
use sinebank_dsp::midi::NoteEvent;
use std::collections::VecDeque;

/// Several times what a MIDI cable carries during the longest look-ahead.
const MAX_WAITING_NOTES: usize = 4096;

pub(super) struct ControlDelay {
    /// Each with its seconds in the song.
    snapshots: VecDeque<(Controls, Option<f64>)>,
    frames_ahead: usize,
    /// Each with the number of snapshots taken before it.
    notes: VecDeque<(u64, NoteEvent)>,
    taken: u64,
}

impl ControlDelay {
    /// `frames_ahead` is how many frames are made before the first snapshot is due.
    pub fn new(frames_ahead: usize) -> Self {
        Self {
            snapshots: VecDeque::with_capacity(frames_ahead + 2),
            frames_ahead,
            notes: VecDeque::with_capacity(MAX_WAITING_NOTES),
            taken: 0,
        }
    }

    /// Starts the stream as if `controls` had always been set. `song_seconds` is given a frame's number.
    pub fn prime(&mut self, controls: &Controls, song_seconds: impl Fn(usize) -> Option<f64>) {
        self.snapshots.clear();
        (self.snapshots)
            .extend((0..self.frames_ahead).map(|frame| (*controls, song_seconds(frame))));
    }

    pub fn reset(&mut self) {
        self.notes.clear();
    }

    pub fn take_snapshot(&mut self, controls: &Controls, song_seconds: Option<f64>) {
        self.snapshots.push_back((*controls, song_seconds));
        self.taken += 1;
    }

    /// Under a flood, returns the oldest event to be played early, since a lost one can hang a note.
    /// `event` itself is played `early_frames` sooner, as far as the look-ahead and its order allow.
    pub fn queue_note(&mut self, event: NoteEvent, early_frames: u64) -> Option<NoteEvent> {
        let full = self.notes.len() == MAX_WAITING_NOTES;
        let early = self.notes.pop_front_if(|_| full);
        self.notes
            .push_back((self.taken.saturating_sub(early_frames), event));
        early.map(|(_, event)| event)
    }

    /// The snapshot of the next frame, after passing its notes to `play`.
    pub fn next_frame(&mut self, mut play: impl FnMut(NoteEvent)) -> (Controls, Option<f64>) {
        let snapshot = self.snapshots.pop_front().unwrap_or_default();
        let used = self.taken.saturating_sub(self.snapshots.len() as u64);
        while let Some((_, event)) = self.notes.pop_front_if(|(before, _)| *before < used) {
            play(event);
        }
        snapshot
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::controls::Control;

    #[test]
    fn a_note_and_a_change_made_together_reach_the_same_frame() {
        let (mut delay, mut controls) = (ControlDelay::new(3), Controls::default());
        delay.prime(&controls, |_| None);
        controls.set(Control::PITCH, 5.0);
        delay.queue_note(
            NoteEvent::Off {
                channel: 0,
                key: 60,
            },
            0,
        );
        let frames = [(); 5].map(|()| {
            delay.take_snapshot(&controls, None);
            let mut notes = 0;
            (
                delay.next_frame(|_| notes += 1).0.get(Control::PITCH),
                notes,
            )
        });
        assert_eq!(frames, [(0.0, 0), (0.0, 0), (0.0, 0), (5.0, 1), (5.0, 0)]);
    }
}
