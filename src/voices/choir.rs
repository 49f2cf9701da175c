//! Plays one frame's partials in every voice.

use super::frozen::FrozenLink;
use super::keyboard::{Keyboard, MAX_NOTES};
use super::note_event::NoteEvent;
use super::part::{Part, voice_parts};
use super::selection::Selection;
use super::singer::{Score, Singer, playable};
use crate::analysis::{Analyser, Envelope, Partials, Plan};
use crate::bank::Frame;
use crate::controls::{Control, Controls, MidiMode};

pub const MAX_VOICES: usize = MAX_NOTES;

pub struct Choir {
    plan: Plan,
    /// The eight voices and the notes share them.
    singers: Vec<Singer>,
    /// Which of them the last frame holds.
    sounding: Vec<usize>,
    keyboard: Keyboard,
    selection: Selection,
    envelope: Envelope,
    shared_gains: Vec<f32>,
    voice_gains: Vec<f32>,
    output_channels: usize,
    has_started: bool,
}

impl Choir {
    /// The most bins and hills that a frame can come to.
    pub fn max_bins(plan: &Plan) -> usize {
        plan.max_bins()
    }

    pub fn new(
        plan: &Plan,
        _input_channels: usize,
        output_channels: usize,
        _frozen: &FrozenLink,
    ) -> Self {
        let max_hills = Self::max_bins(plan);
        Self {
            plan: plan.clone(),
            singers: (0..MAX_VOICES)
                .map(|_| Singer::new(plan, max_hills))
                .collect(),
            sounding: Vec::with_capacity(MAX_VOICES),
            keyboard: Keyboard::new(plan),
            selection: Selection::new(plan, max_hills),
            envelope: Envelope::new(plan),
            shared_gains: Vec::with_capacity(max_hills),
            voice_gains: Vec::with_capacity(max_hills),
            output_channels,
            has_started: false,
        }
    }

    pub fn reset(&mut self) {
        self.singers.iter_mut().for_each(Singer::reset);
        self.sounding.clear();
        self.keyboard.reset();
        self.selection.reset();
        self.envelope.reset();
        self.has_started = false;
    }

    pub fn play_note(&mut self, event: NoteEvent) {
        self.keyboard.play(event);
    }

    /// Whether the next frame will shift nothing, so that the analysis can be exact.
    pub fn is_resting(&self, controls: &Controls) -> bool {
        let is_unshifted = |part: Part| playable(part.semitones + part.trim_semitones) == 0.0;
        controls.get(Control::SHIFT_HZ) == 0.0
            && self.parts(controls).into_iter().flatten().all(is_unshifted)
            && self.singers.iter().all(Singer::is_at_rest)
    }

    /// How long sound outlasts the analysis; `None` for ever.
    pub fn ringing_samples(&self, _controls: &Controls) -> Option<usize> {
        Some(0)
    }

    pub fn sounding_slots(&self) -> &[usize] {
        &self.sounding
    }

    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    /// The work that all voices share. It may rewrite `partials`.
    pub fn prepare(
        &mut self,
        partials: &mut Partials,
        _analyser: &Analyser,
        controls: &Controls,
        wants_envelope: bool,
    ) {
        self.keyboard.advance(controls);
        let parts = self.parts(controls);
        for (singer, part) in self.singers.iter_mut().zip(parts) {
            singer.follow(part, !self.has_started);
        }
        self.has_started = true;
        self.sounding.clear();
        (self.sounding).extend((0..MAX_VOICES).filter(|&slot| self.singers[slot].is_sounding()));

        self.selection
            .choose(&partials.hills, controls, &mut self.shared_gains);
        let shapes = |&slot: &usize| !self.singers[slot].formant_goal(controls).is_neutral();
        if wants_envelope || self.sounding.iter().any(shapes) {
            self.envelope.update(&partials.hills);
        } else {
            self.envelope.reset();
        }
    }

    pub fn sing(&mut self, partials: &Partials, controls: &Controls, frame: &mut Frame) {
        frame.clear();
        frame.layer_ends.extend_from_slice(&partials.layer_ends);
        frame
            .bin_frequency
            .extend_from_slice(&partials.bin_frequency);
        frame.bin_hill.extend_from_slice(&partials.bin_hill);
        if partials.channels == self.output_channels {
            frame.bin_phasors.extend_from_slice(&partials.bin_phasors);
        } else {
            frame
                .bin_phasors
                .extend(partials.bin_phasors.iter().flat_map(|&phasor| [phasor; 2]));
        }
        frame.hill_count = partials.hills.len();

        let score = Score {
            partials,
            controls,
            envelope: &self.envelope,
            gains: &self.shared_gains,
            offset: self.plan.cycles_per_sample(controls.get(Control::SHIFT_HZ)),
        };
        for &slot in &self.sounding {
            self.singers[slot].sing(&score, &mut self.voice_gains, frame);
        }
    }

    fn parts(&self, controls: &Controls) -> [Option<Part>; MAX_VOICES] {
        if controls.midi_mode() == MidiMode::Off {
            let voices = voice_parts(controls, self.output_channels == 2);
            return std::array::from_fn(|slot| *voices.get(slot)?);
        }
        let mut parts = self.keyboard.parts(controls);
        for part in parts.iter_mut().flatten() {
            part.semitones += controls.semitones() - controls.get(Control::ROOT);
        }
        parts
    }
}
