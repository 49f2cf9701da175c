//! The table of controls. Ids, ranges, tapers and the order of labels are frozen once released,
//! because hosts store automation normalised.

use super::rows::{count_rows, find_row, join_blocks, named_rows, voice_rows};
use super::spec::{Group, Kind, Spec, Taper, Unit};
use sinebank_dsp::voices::VOICE_COUNT;
use sinebank_math::notes::NOTE_NAMES;

/// The top of `bins`, where nothing is cut.
pub const ALL_BINS: f32 = 8192.0;

/// One of the shifter's controls. `docs/controls.md` lists them with their units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Control(u8);

/// Declares `VoiceControl`, with the end of each one's id.
macro_rules! voice_controls {
    ($($variant:ident = $id:literal,)*) => {
        /// The controls that each of the eight voices has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum VoiceControl { $($variant,)* }

        /// For each `VoiceControl`, its row for each voice.
        const VOICE_ROWS: &[[u8; VOICE_COUNT]] = &[$(rows_of_voices($id),)*];
    };
}

voice_controls! {
    On = "on",
    Pitch = "pitch",
    Gain = "gain",
    Pan = "pan",
    FormantShift = "formant-shift",
    Degree = "degree",
    Snap = "snap",
    Delay = "delay",
}

const fn number(min: f32, max: f32, unit: Unit, taper: Taper) -> Kind {
    Kind::Number {
        min,
        max,
        unit,
        taper,
    }
}

const fn linear(min: f32, max: f32, unit: Unit) -> Kind {
    number(min, max, unit, Taper::Linear)
}

const fn time(max_ms: f32) -> Kind {
    number(0.0, max_ms, Unit::Milliseconds, Taper::Cubic)
}

const PERCENT: Kind = linear(0.0, 100.0, Unit::Percent);
const TRANSPOSITION: Kind = linear(-48.0, 48.0, Unit::Semitones);
const FORMANT_SHIFT: Kind = linear(-24.0, 24.0, Unit::Semitones);
const LEVEL: Kind = linear(-60.0, 12.0, Unit::Decibels);
const SCALES: [&str; 16] = [
    "off",
    "chromatic",
    "major",
    "minor",
    "dorian",
    "phrygian",
    "lydian",
    "mixolydian",
    "locrian",
    "major-pentatonic",
    "minor-pentatonic",
    "harmonic-minor",
    "melodic-minor",
    "blues",
    "whole-tone",
    "custom",
];

const fn spec(
    id: &'static str,
    name: &'static str,
    group: Group,
    kind: Kind,
    default: f32,
    help: &'static str,
) -> Spec {
    Spec {
        id,
        name,
        help,
        group,
        kind,
        default,
        automatable: true,
    }
}

const fn structural(spec: Spec) -> Spec {
    Spec {
        automatable: false,
        ..spec
    }
}

/// Hosts list the controls in this order, and some store automation by place. So new controls go
/// into a new block at the end, also those that every voice has.
const BLOCKS: &[&[Spec]] = &[
    MAIN,
    VOICES,
    SCALE_NOTES,
    ECHO,
    VOICE_TUNING,
    VOICE_DELAYS,
    SWARM,
    KNOBS,
    STEREO,
    SONG,
    LIVE,
];
pub(super) static SPECS: [Spec; Control::COUNT] = join_blocks(BLOCKS);

named_rows! {
MAIN {
    PITCH = spec("pitch", "Pitch", Group::Main, TRANSPOSITION, 0.0,
        "How far the sound is shifted; also typed as a ratio, 1.5x"),
    FINE = spec("fine", "Fine", Group::Main, linear(-100.0, 100.0, Unit::Cents), 0.0,
        "Added to the pitch"),
    GAIN = spec("gain", "Gain", Group::Main, linear(-60.0, 24.0, Unit::Decibels), 0.0,
        "Output level, after the mix"),
    MIX = spec("mix", "Mix", Group::Main, PERCENT, 100.0,
        "Shifted sound against the input, which is delayed to match"),
    BINS = spec("bins", "Bins", Group::Main, number(1.0, ALL_BINS, Unit::Bins, Taper::Logarithmic), ALL_BINS,
        "How many partials sound"),
    KEEP = spec("keep", "Keep", Group::Main, Kind::Choice(&["lowest", "loudest"]), 0.0,
        "Whether the lowest or the loudest partials are kept"),
    FORMANTS = spec("formants", "Formants", Group::Formants, PERCENT, 0.0,
        "How far resonances stay in place while the pitch moves"),
    FORMANT_SHIFT = spec("formant-shift", "Formant Shift", Group::Formants, FORMANT_SHIFT, 0.0,
        "Moves resonances on their own"),
    MODE = structural(spec("mode", "Mode", Group::Engine, Kind::Choice(&["studio", "live", "classic"]), 0.0,
        "Studio sounds best, Live answers fastest, Classic is watery")),
    WINDOW = structural(spec("window", "Window", Group::Engine, Kind::Choice(&["512", "1024", "2048", "4096", "8192", "16384"]), 3.0,
        "The main analysis window, in samples at 48 kHz")),
    BYPASS = spec("bypass", "Bypass", Group::Engine, Kind::Switch, 0.0,
        "Passes the input, delayed to stay in time"),
    SHED = spec("shed", "Shed on Overload", Group::Engine, Kind::Switch, 1.0,
        "In playback, leave out copies and quiet partials rather than be late. Never in a bounce"),
    DETUNE = spec("detune", "Detune", Group::Harmony, linear(0.0, 50.0, Unit::Cents), 0.0,
        "Spreads the voices' tuning, for doubling"),
    MIDI_MODE = spec("midi-mode", "MIDI Mode", Group::Midi, Kind::Choice(&["off", "relative", "absolute"]), 0.0,
        "Notes transpose from the root, or set the pitch that is sung"),
    ROOT = spec("root", "Root", Group::Midi, linear(0.0, 127.0, Unit::Note), 60.0,
        "The note that leaves the pitch as it is, in relative mode"),
    VELOCITY = spec("velocity", "Velocity", Group::Midi, PERCENT, 100.0,
        "How far velocity sets a note's level"),
    BEND_RANGE = spec("bend-range", "Bend Range", Group::Midi, linear(0.0, 48.0, Unit::Semitones), 2.0,
        "The reach of the pitch wheel"),
    MPE = spec("mpe", "MPE", Group::Midi, Kind::Switch, 0.0,
        "Channel 1 bends every note; each other channel bends its own by 48 semitones"),
    ATTACK = spec("attack", "Attack", Group::Midi, time(5000.0), 5.0,
        "How long a note takes to fade in"),
    RELEASE = spec("release", "Release", Group::Midi, time(10000.0), 80.0,
        "How long a note takes to fade out"),
    KEY = spec("key", "Key", Group::Scale, Kind::Choice(&NOTE_NAMES), 0.0,
        "The first note of the scale"),
    SCALE = spec("scale", "Scale", Group::Scale, Kind::Choice(&SCALES), 0.0,
        "The scale that notes snap to"),
    SNAP = spec("snap", "Snap", Group::Scale, PERCENT, 100.0,
        "How far notes move towards the scale"),
    SNAP_SPEED = spec("snap-speed", "Snap Speed", Group::Scale, time(2000.0), 20.0,
        "How long a note takes to reach the scale"),
    TUNING = spec("tuning", "Tuning", Group::Scale, linear(400.0, 480.0, Unit::Hertz), 440.0,
        "The frequency of A4"),
    FREEZE = spec("freeze", "Freeze", Group::Spectral, Kind::Switch, 0.0,
        "Holds the present spectrum"),
    BLUR_TIME = spec("blur-time", "Blur Time", Group::Spectral, time(10000.0), 0.0,
        "Smooths the spectrum over time"),
    BLUR_FREQUENCY = spec("blur-frequency", "Blur Frequency", Group::Spectral, number(0.0, 2000.0, Unit::Hertz, Taper::Cubic), 0.0,
        "Smooths the spectrum over frequency"),
    TONE = spec("tone", "Tone", Group::Spectral, LEVEL, 0.0,
        "Level of the held, pitched part of the sound"),
    PERCUSSION = spec("percussion", "Percussion", Group::Spectral, LEVEL, 0.0,
        "Level of hits and noise"),
    SHIFT_HZ = spec("shift-hz", "Frequency Shift", Group::Spectral, number(-5000.0, 5000.0, Unit::Hertz, Taper::Cubic), 0.0,
        "Adds the same frequency to every partial"),
}
}

voice_rows! {
    VOICES {
        ("on", "On", Kind::Switch, [1.0, 0.0], "Whether this voice sounds"),
        ("pitch", "Pitch", TRANSPOSITION, [0.0; 2], "This voice's distance from the main pitch"),
        ("gain", "Gain", LEVEL, [0.0; 2], "This voice's level"),
        ("pan", "Pan", linear(-100.0, 100.0, Unit::Pan), [0.0; 2], "This voice's place from left to right"),
        ("formant-shift", "Formant Shift", FORMANT_SHIFT, [0.0; 2], "Moves this voice's resonances"),
    }
}

voice_rows! {
    VOICE_TUNING {
        ("degree", "Degree", linear(-14.0, 14.0, Unit::Degrees), [0.0; 2], "Steps of the scale from the sung note, so +2 is a third; needs a scale"),
        ("snap", "Snap", PERCENT, [100.0; 2], "This voice's share of the snap; at 0 it keeps the singer's bends and vibrato"),
    }
}

macro_rules! scale_note_rows {
    ($($id:literal $note:literal)*) => {
        &[$(spec(concat!("scale-", $id), concat!("Scale ", $note), Group::Scale, Kind::Switch, 1.0, "Whether the custom scale has this note"),)*]
    };
}

const SCALE_NOTES: &[Spec] = scale_note_rows! {
    "c" "C" "c-sharp" "C#" "d" "D" "d-sharp" "D#" "e" "E" "f" "F"
    "f-sharp" "F#" "g" "G" "g-sharp" "G#" "a" "A" "a-sharp" "A#" "b" "B"
};

named_rows! {
STEREO {
    LINK = structural(spec("link", "Link Channels", Group::Engine, Kind::Switch, 1.0,
        "Analyses the channels together; off, each is shifted alone")),
}
}

named_rows! {
ECHO {
    FEEDBACK = spec("feedback", "Feedback", Group::Echo, PERCENT, 0.0,
        "How much of the delayed voices goes back into the input, to be shifted again"),
    LOW_CUT = spec("low-cut", "Low Cut", Group::Echo, number(0.0, 8000.0, Unit::Corner, Taper::Cubic), 0.0,
        "Takes bass out of the shifted sound, and again out of each repeat"),
    HIGH_CUT = spec("high-cut", "High Cut", Group::Echo, number(100.0, 24000.0, Unit::Corner, Taper::Logarithmic), 24000.0,
        "Takes treble out of the shifted sound, and again out of each repeat"),
}
}

voice_rows! {
    VOICE_DELAYS {
        ("delay", "Delay", time(2000.0), [0.0; 2], "How late this voice comes; also typed as a note value, 1/8. or 1/8t"),
    }
}

named_rows! {
SWARM {
    DRIFT = spec("drift", "Drift", Group::Swarm, PERCENT, 0.0,
        "How far each voice and copy wanders in pitch, time and level"),
    SWARM = structural(spec("swarm", "Swarm", Group::Swarm, number(1.0, 1024.0, Unit::Count, Taper::Logarithmic), 1.0,
        "Copies of each voice; more than a few dozen take a GPU or several cores")),
    SWARM_DETUNE = spec("swarm-detune", "Swarm Detune", Group::Swarm, number(0.0, 2400.0, Unit::Cents, Taper::Cubic), 15.0,
        "How far the copies are tuned to either side"),
    SWARM_TIME = spec("swarm-time", "Swarm Time", Group::Swarm, time(2000.0), 30.0,
        "How late the copies can come"),
    SWARM_TIMBRE = spec("swarm-timbre", "Swarm Timbre", Group::Swarm, linear(0.0, 6.0, Unit::Semitones), 0.5,
        "How far the copies' resonances differ"),
    SWARM_WIDTH = spec("swarm-width", "Swarm Width", Group::Swarm, PERCENT, 100.0,
        "How far the copies are spread from left to right"),
}
}

named_rows! {
SONG {
    FOLLOW = spec("follow", "Follow", Group::Midi, Kind::Choice(&["off", "scale", "chord"]), 0.0,
        "Held MIDI notes set the scale, or the chord that the harmony lands on, while MIDI Mode is off"),
    MIDI_OUT = spec("midi-out", "MIDI Out", Group::Midi, Kind::Choice(&["off", "melody", "chords"]), 0.0,
        "Sends the notes that are heard; off, incoming MIDI passes through"),
    MIDI_LEAD = spec("midi-lead", "MIDI Lead", Group::Midi, Kind::Switch, 0.0,
        "Voice 1 sounds, tuned, beside the MIDI notes"),
    MIDI_WIDTH = spec("midi-width", "MIDI Width", Group::Midi, PERCENT, 0.0,
        "Spreads the MIDI notes from left to right"),
    SYNC = spec("sync", "Sync", Group::Echo, Kind::Switch, 0.0,
        "Delays follow the tempo, and are as set at 120 beats a minute"),
}
}

named_rows! {
LIVE {
    LIVE_LATENCY = structural(spec("live-latency", "Live Latency", Group::Engine, Kind::Choice(&["12 ms", "8 ms", "6 ms", "4 ms"]), 0.0,
        "How soon Live answers. Sooner is a little rougher, and takes more CPU time")),
}
}

macro_rules! knob_rows {
    ($($knob:literal)*) => {
        &[$(spec(concat!("knob", $knob), concat!("Knob ", $knob), Group::Kernel, linear(0.0, 1.0, Unit::Plain), 0.5, "Does what the kernel makes of it, which may give it units of its own"),)*]
    };
}

const KNOBS: &[Spec] = knob_rows!(1 2 3 4 5 6 7 8);

const fn rows_of_voices(id: &str) -> [u8; VOICE_COUNT] {
    let (mut rows, mut voice) = ([0; VOICE_COUNT], 0);
    while voice < VOICE_COUNT {
        rows[voice] = find_row(&SPECS, Some(voice), id);
        voice += 1;
    }
    rows
}

impl Control {
    /// The control with this id, such as `voice2-pitch`.
    pub fn from_id(id: &str) -> Option<Self> {
        Self::all().find(|control| control.id() == id)
    }

    /// The parameter's id in hosts and presets.
    pub fn id(self) -> &'static str {
        self.spec().id
    }

    /// Every control, in the order that hosts list them.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }
}

#[doc(hidden)]
impl Control {
    pub const COUNT: usize = count_rows(BLOCKS);

    /// `voice` counts from 0.
    pub const fn voice(voice: usize, control: VoiceControl) -> Self {
        Self(VOICE_ROWS[control as usize][voice % VOICE_COUNT])
    }

    /// The custom scale's switch for a pitch class, where C is 0.
    pub const fn scale_note(pitch_class: usize) -> Self {
        Self(const { Self::with_id("scale-c").0 } + (pitch_class % 12) as u8)
    }

    /// `knob` counts from 0.
    pub const fn knob(knob: usize) -> Self {
        Self(const { Self::with_id("knob1").0 } + (knob % KNOBS.len()) as u8)
    }

    /// Which knob it is, if any, counted from 0.
    pub fn knob_index(self) -> Option<usize> {
        (0..KNOBS.len()).find(|&knob| Self::knob(knob) == self)
    }

    const fn with_id(id: &str) -> Self {
        Self(find_row(&SPECS, None, id))
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn spec(self) -> &'static Spec {
        &SPECS[self.index()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_lead_to_their_own_rows() {
        assert_eq!(Control::SHIFT_HZ.id(), "shift-hz");
        assert_eq!(Control::voice(0, VoiceControl::On).id(), "voice1-on");
        assert_eq!(Control::voice(7, VoiceControl::Pan).id(), "voice8-pan");
        assert_eq!(Control::scale_note(23).id(), "scale-b");
        assert!(Control::all().all(|control| Control::from_id(control.id()) == Some(control)));
    }

    #[test]
    fn released_controls_keep_their_places() {
        assert_eq!(Control::voice(0, VoiceControl::On).index(), 31);
        assert_eq!(Control::scale_note(11).index(), 82);
    }
}
