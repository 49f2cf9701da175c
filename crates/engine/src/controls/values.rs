//! A value for every control.

use super::table::{Control, SPECS};
use sinebank_dsp::Mode;
use sinebank_dsp::follow::Follow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Lowest,
    Loudest,
}

/// What notes do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MidiMode {
    /// Nothing: the voices play.
    Off,
    /// Each shifts the input by its distance from `root`.
    Relative,
    /// Each moves the input's pitch onto itself.
    Absolute,
}

/// Which of the notes that are heard are sent as MIDI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MidiOut {
    /// None: incoming MIDI passes through.
    Off,
    /// One at a time, with its bends.
    Melody,
    Chords,
}

/// A value for every control, always within its range.
///
/// Numbers are in the control's own unit, a switch is 0 or 1, and a choice is its place in the list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Controls([f32; Control::COUNT]);

impl Default for Controls {
    fn default() -> Self {
        Self(SPECS.each_ref().map(|spec| spec.default))
    }
}

impl Controls {
    pub fn get(&self, control: Control) -> f32 {
        self.0[control.index()]
    }

    /// Sets the nearest allowed value.
    pub fn set(&mut self, control: Control, value: f32) {
        self.0[control.index()] = control.spec().nearest(value);
    }

    pub fn set_mode(&mut self, mode: Mode) {
        self.set(Control::MODE, f32::from(mode as u8));
    }

    pub fn set_midi_mode(&mut self, mode: MidiMode) {
        self.set(Control::MIDI_MODE, f32::from(mode as u8));
    }
}

#[doc(hidden)]
impl Controls {
    pub fn is_on(&self, switch: Control) -> bool {
        self.get(switch) != 0.0
    }

    pub fn choice(&self, control: Control) -> usize {
        self.get(control) as usize
    }

    /// A percentage as 0 to 1.
    pub fn fraction(&self, control: Control) -> f32 {
        self.get(control) / 100.0
    }

    /// A level in decibels as a factor.
    pub fn amplitude(&self, control: Control) -> f32 {
        10f32.powf(self.get(control) / 20.0)
    }

    /// `pitch` and `fine` together.
    pub fn semitones(&self) -> f32 {
        self.get(Control::PITCH) + self.get(Control::FINE) / 100.0
    }

    pub fn mode(&self) -> Mode {
        [Mode::Studio, Mode::Live, Mode::Classic][self.choice(Control::MODE)]
    }

    pub fn keep(&self) -> Keep {
        [Keep::Lowest, Keep::Loudest][self.choice(Control::KEEP)]
    }

    pub fn midi_mode(&self) -> MidiMode {
        [MidiMode::Off, MidiMode::Relative, MidiMode::Absolute][self.choice(Control::MIDI_MODE)]
    }

    /// Whether MIDI notes play, with voice 1 beside them.
    pub fn has_midi_lead(&self) -> bool {
        self.midi_mode() != MidiMode::Off && self.is_on(Control::MIDI_LEAD)
    }

    /// Whether MIDI notes play in place of this voice, which counts from 0.
    pub fn is_replaced_by_notes(&self, voice: usize) -> bool {
        self.midi_mode() != MidiMode::Off && !(voice == 0 && self.has_midi_lead())
    }

    pub fn follow(&self) -> Follow {
        [Follow::Off, Follow::Scale, Follow::Chord][self.choice(Control::FOLLOW)]
    }

    pub fn midi_out(&self) -> MidiOut {
        [MidiOut::Off, MidiOut::Melody, MidiOut::Chords][self.choice(Control::MIDI_OUT)]
    }

    pub fn live_latency_ms(&self) -> usize {
        [12, 8, 6, 4][self.choice(Control::LIVE_LATENCY)]
    }

    pub fn window_samples_at_48k(&self) -> usize {
        512 << self.choice(Control::WINDOW)
    }
}
