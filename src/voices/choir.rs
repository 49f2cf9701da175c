//! Plays one frame's partials in every voice.

use super::formants::{FormantGoal, Formants};
use super::frozen::FrozenLink;
use super::note_event::NoteEvent;
use super::rotation::Rotation;
use super::selection::Selection;
use crate::analysis::{Analyser, Envelope, Partials, Plan};
use crate::bank::{Frame, FrameVoice, NyquistFade};
use crate::controls::{Control, Controls, VOICE_COUNT, VoiceControl};

pub const MAX_VOICES: usize = 16;
/// Closer to zero than this is what is left of a host's rounding.
const LEAST_SEMITONES: f32 = 1e-4;

struct Voice {
    rotation: Rotation,
    formants: Formants,
}

pub struct Choir {
    voices: Vec<Voice>,
    /// Which of them the last frame holds.
    sounding: Vec<usize>,
    selection: Selection,
    envelope: Envelope,
    shared_gains: Vec<f32>,
    voice_gains: Vec<f32>,
    output_channels: usize,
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
        let voice = |_| Voice {
            rotation: Rotation::new(plan, max_hills),
            formants: Formants::new(plan, max_hills),
        };
        Self {
            voices: (0..MAX_VOICES).map(voice).collect(),
            sounding: Vec::with_capacity(MAX_VOICES),
            selection: Selection::new(plan, max_hills),
            envelope: Envelope::new(plan),
            shared_gains: Vec::with_capacity(max_hills),
            voice_gains: Vec::with_capacity(max_hills),
            output_channels,
        }
    }

    pub fn reset(&mut self) {
        for voice in &mut self.voices {
            voice.rotation.reset();
            voice.formants.reset();
        }
        self.sounding.clear();
        self.selection.reset();
        self.envelope.reset();
    }

    pub fn play_note(&mut self, _event: NoteEvent) {}

    /// Whether the next frame will shift nothing, so that the analysis can be exact.
    pub fn is_resting(&self, controls: &Controls) -> bool {
        controls.semitones().abs() < LEAST_SEMITONES
            && self
                .sounding
                .iter()
                .all(|&slot| self.voices[slot].rotation.is_at_rest())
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
        self.selection
            .choose(&partials.hills, controls, &mut self.shared_gains);
        if wants_envelope || (0..VOICE_COUNT).any(|slot| !formant_goal(controls, slot).is_neutral())
        {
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

        self.sounding.clear();
        for (slot, voice) in self.voices.iter_mut().enumerate().take(VOICE_COUNT) {
            let control = |control| Control::voice(slot, control);
            if !controls.is_on(control(VoiceControl::On)) {
                voice.rotation.reset();
                continue;
            }
            let semitones = controls.semitones() + controls.get(control(VoiceControl::Pitch));
            let semitones = if semitones.abs() < LEAST_SEMITONES {
                0.0
            } else {
                semitones
            };
            let stretch = (semitones / 12.0 * std::f32::consts::LN_2).exp_m1();
            let start = frame.hill_shift.len();
            frame
                .hill_shift
                .extend(partials.hills.iter().map(|hill| stretch * hill.frequency));

            self.voice_gains.clone_from(&self.shared_gains);
            voice.formants.shape(
                &partials.hills,
                &self.envelope,
                formant_goal(controls, slot),
                semitones,
                &mut self.voice_gains,
            );
            voice.rotation.advance(
                partials,
                &frame.hill_shift[start..],
                &self.voice_gains,
                &mut frame.hill_rotor,
            );
            frame.voices.push(FrameVoice {
                channel_gains: [controls.amplitude(control(VoiceControl::Gain)); 2],
                nyquist_fade: nyquist_fade(stretch),
            });
            self.sounding.push(slot);
        }
    }
}

fn formant_goal(controls: &Controls, slot: usize) -> FormantGoal {
    FormantGoal {
        hold: controls.fraction(Control::FORMANTS),
        shift_semitones: controls.get(Control::FORMANT_SHIFT)
            + controls.get(Control::voice(slot, VoiceControl::FormantShift)),
    }
}

/// Closes with the upward shift, so that nothing is lost at pitch 0 and nothing aliases above it.
/// `stretch` is the pitch ratio less one.
fn nyquist_fade(stretch: f32) -> NyquistFade {
    /// Leaves room below Nyquist for the sidebands of a frame's crossfade.
    const SILENT_FROM: f32 = 0.49;
    const CLOSED_AT_STRETCH: f32 = 0.005;
    let closed = (stretch / CLOSED_AT_STRETCH).clamp(0.0, 1.0);
    let open = NyquistFade::OPEN;
    NyquistFade {
        silent_from: open.silent_from + closed * (SILENT_FROM - open.silent_from),
        ..open
    }
}
