//! `midi-out`: the notes that are heard, as events in time with the output.

use crate::controls::{Control, Controls, MidiOut};
use crate::stream::Stream;
use sinebank_dsp::analysis::Need;
use sinebank_dsp::midi::{NoteEvent, NoteSender, SentNotes};
use std::collections::VecDeque;

pub(crate) struct MidiOutTap {
    sender: NoteSender,
    /// Of the frame under way.
    wanted: Option<SentNotes>,
    /// Each with the frame that it is due at.
    waiting: VecDeque<(u64, NoteEvent)>,
    frame: u64,
    /// What a device adds to the latency.
    delay_frames: u64,
    /// No frame before this one sends anything.
    first_frame: u64,
    /// How many frames still hold a sound once it has stopped.
    ringing_frames: u64,
}

pub(crate) fn sent_notes(controls: &Controls) -> Option<SentNotes> {
    match controls.midi_out() {
        _ if controls.is_on(Control::BYPASS) => None,
        MidiOut::Off => None,
        MidiOut::Melody => Some(SentNotes::Melody {
            bend_range_semitones: controls.get(Control::BEND_RANGE),
        }),
        MidiOut::Chords => Some(SentNotes::Chords),
    }
}

impl MidiOutTap {
    pub fn new(stream: &Stream) -> Self {
        let (plan, delay_frames) = (&stream.plan, stream.groups[0].renderer.delay_frames());
        let ringing_samples = plan.look_ahead_samples + plan.longest_window_samples() / 2;
        Self {
            sender: NoteSender::new(plan),
            wanted: None,
            waiting: VecDeque::with_capacity((delay_frames + 2) * NoteSender::MAX_EVENTS_PER_FRAME),
            frame: 0,
            delay_frames: delay_frames as u64,
            first_frame: 0,
            ringing_frames: ringing_samples.div_ceil(plan.hop_samples) as u64,
        }
    }

    pub fn reset(&mut self) {
        self.sender.reset();
        self.waiting.clear();
        self.first_frame = 0;
    }

    /// Forgets its notes, and starts none from the sound that is already on its way.
    pub fn interrupt(&mut self) {
        self.reset();
        self.first_frame = self.frame + self.ringing_frames;
    }

    /// Asks for the notes as an editor does, which leaves the sound as it is.
    pub fn begin_frame(&mut self, stream: &mut Stream) {
        self.wanted = sent_notes(&stream.controls).filter(|_| self.frame >= self.first_frame);
        for group in stream.groups.iter_mut().filter(|_| self.wanted.is_some()) {
            group.needs.fundamental = group.needs.fundamental.max(Need::ToShow);
            group.needs.notes = group.needs.notes.max(Need::ToShow);
        }
    }

    /// Call it once the frame is analysed, and before the effects change it.
    pub fn hear_frame(&mut self, stream: &Stream) {
        self.frame += 1;
        let frames = stream.groups.iter().map(|group| &group.analysis);
        let tuning = stream.frame_settings.synthesis.voices.tuning;
        let due = self.frame + self.delay_frames;
        let mut send = |event| self.waiting.push_back((due, event));
        self.sender.advance(frames, self.wanted, tuning, &mut send);
    }

    pub fn take_due(&mut self) -> Option<NoteEvent> {
        let next = self.waiting.pop_front_if(|(due, _)| *due <= self.frame);
        next.map(|(_, event)| event)
    }
}
