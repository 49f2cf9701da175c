//! Lets held MIDI keys set the scale, or the chord that the harmony lands on.

mod held_chord;
mod left_overs;

pub use held_chord::KeySet;

use crate::midi::Keyboard;
use crate::pitch::{Gamut, Scale};
use crate::plan::Plan;
use crate::synthesiser::SynthesisSettings;
use held_chord::HeldChord;
use left_overs::{CHANGE_SECONDS, LeftOvers};

/// Of a major or minor scale, on average.
const SEMITONES_PER_DEGREE: f32 = 12.0 / 7.0;

/// What held notes do while no MIDI mode is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follow {
    Off,
    /// Their pitch classes are the scale.
    Scale,
    /// Each voice with a degree goes on to the nearest of them.
    Chord,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FollowSettings {
    pub mode: Follow,
    /// Without one, the snap's scale is the whole gamut, which only stands in for it.
    pub has_scale: bool,
}

pub(crate) struct Follower {
    held: HeldChord,
    left_overs: LeftOvers,
    hop_seconds: f32,
}

impl Follower {
    pub fn new(plan: &Plan) -> Self {
        Self {
            held: HeldChord::default(),
            left_overs: LeftOvers::default(),
            hop_seconds: plan.hop_seconds(),
        }
    }

    pub fn reset(&mut self) {
        (self.held, self.left_overs) = Default::default();
    }

    /// Moves on one hop.
    pub fn advance(&mut self, keyboard: &Keyboard, settings: &SynthesisSettings) {
        if settings.follow.mode == Follow::Off {
            return self.reset();
        }
        let (keys, gamut) = (keyboard.held_keys(), settings.keyboard.gamut);
        let keys = (keys.into_iter().flatten()).filter(|&key| gamut.note_of_key(key).is_some());
        let mut keys = keys.collect();
        if settings.follow.mode == Follow::Chord && gamut.size() == 12 {
            let fresh = keyboard.keys_struck_within(CHANGE_SECONDS).collect();
            keys = self.left_overs.advance(keys, fresh, self.hop_seconds);
        }
        self.held.advance(keys, gamut, self.hop_seconds);
    }

    pub fn chord(&self) -> KeySet {
        self.held.chord()
    }

    /// `settings`, as the chord makes them.
    pub fn apply(&self, settings: &SynthesisSettings) -> SynthesisSettings {
        let (mut settings, follow) = (*settings, settings.follow);
        let Some(snap) = settings.voices.snap.as_mut().filter(|it| it.is_followed) else {
            return settings;
        };
        let voices = &mut settings.voices.harmony.voices;
        match (self.chord().scale(snap.scale.gamut()), follow.mode) {
            (Some(held), Follow::Scale) => snap.scale = held,
            (held, _) if follow.has_scale => snap.chord = held,
            // With no key, the lead is left as it is sung, and a degree has its usual size.
            (Some(held), _) => {
                snap.chord = Some(held);
                for voice in voices.iter_mut().flatten() {
                    voice.snap_share *= f32::from(voice.degree != 0);
                    voice.degree = (voice.degree as f32 * SEMITONES_PER_DEGREE).round() as i32;
                }
            }
            // With no chord either, the harmony has nothing to sing yet.
            (None, _) => {
                settings.voices.snap = None;
                for voice in voices {
                    voice.take_if(|voice| voice.degree != 0);
                }
            }
        }
        settings
    }
}

impl KeySet {
    /// The pitch classes that they play; `None` if there are none.
    pub fn scale(self, gamut: Gamut) -> Option<Scale> {
        Scale::of_notes(gamut, self.iter().filter_map(|key| gamut.note_of_key(key)))
    }
}
