//! What each voice should play in a frame, from the voices' settings or from MIDI notes.

use crate::formants::FormantSettings;
use crate::midi::{MAX_NOTES, SoundingNote};
use crate::pitch::{Scale, Tuning};
use sinebank_math::wrap_turns;

pub const VOICE_COUNT: usize = 8;
/// From this much `detune` on, the voices start each sound fully out of step.
const FULL_STAGGER_CENTS: f32 = 3.0;
/// The gain at which a note waits while another carries unpitched sound.
const STANDBY_GAIN: f32 = 0.003;
/// A note that sings what the lead does, or passes a consonant as it does, then adds only its power.
const BESIDE_LEAD_TURNS: f32 = 0.25;

/// Each MIDI slot's share of `detune`. It is fixed, so that no note retunes when another comes, and
/// a note played alone is in tune.
const NOTE_DETUNE_PLACES: [f32; 8] = [0.0, 1.0, -1.0, 0.45, -0.55, 0.8, -0.25, -0.75];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VoiceSettings {
    pub semitones: f32,
    pub gain: f32,
    /// −1 is left and 1 is right.
    pub pan: f32,
    pub formant_shift_semitones: f32,
    /// Steps of the scale.
    pub degree: i32,
    /// Its share of the snap, 0 to 1.
    pub snap_share: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SnapSettings {
    pub scale: Scale,
    /// The share of the way to the scale, 0 to 1.
    pub strength: f32,
    pub speed_ms: f32,
    /// Whether held keys may change `scale` or `chord` in the middle of a note.
    pub is_followed: bool,
    /// Voices with a degree go on to its notes.
    pub chord: Option<Scale>,
}

/// What sets the voices' pitches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TargetSource {
    /// `HarmonySettings::voices`.
    Voices,
    /// Each note transposes by its distance from this one.
    RelativeNotes { root: f32 },
    /// Each note is the pitch that the fundamental is moved to.
    AbsoluteNotes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HarmonySettings {
    pub source: TargetSource,
    /// Whether the first voice sounds beside the notes.
    pub has_lead: bool,
    /// `None` for a voice that is off, or whose place the notes have taken.
    pub voices: [Option<VoiceSettings>; VOICE_COUNT],
    /// Added to every voice and note.
    pub semitones: f32,
    pub detune_cents: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct VoiceTarget {
    /// The interval from the input. A scale rounds it.
    pub semitones: f32,
    /// Bend and detune, added after the scale, which would undo them.
    pub trim_semitones: f32,
    pub formant_shift_semitones: f32,
    /// Steps of the scale.
    pub degree: i32,
    /// Its share of the snap, 0 to 1.
    pub snap_share: f32,
    /// Left and right.
    pub gains: [f32; 2],
    /// A phase added to every partial.
    pub stagger_turns: f32,
    /// A note shapes its own attack.
    pub is_note: bool,
    /// The pitch that its interval leads to, in absolute mode.
    pub absolute_pitch: Option<f32>,
}

impl VoiceTarget {
    /// The formant settings of all voices, with this one's own shift added.
    pub fn formants(&self, shared: FormantSettings) -> FormantSettings {
        FormantSettings {
            shift_semitones: shared.shift_semitones + self.formant_shift_semitones,
            ..shared
        }
    }
}

/// One for each slot of the voice bank; `None` where it is silent.
pub type Targets = [Option<VoiceTarget>; MAX_NOTES];

pub fn voice_targets(settings: &HarmonySettings, is_stereo: bool) -> Targets {
    let voices =
        || (settings.voices.iter().enumerate()).filter_map(|(slot, voice)| Some((slot, (*voice)?)));
    let count = voices().count();
    let mut targets = [None; MAX_NOTES];
    for (rank, (slot, voice)) in voices().enumerate() {
        targets[slot] = Some(VoiceTarget {
            semitones: settings.semitones + voice.semitones,
            trim_semitones: settings.detune_cents / 100.0 * detune_place(rank, count),
            formant_shift_semitones: voice.formant_shift_semitones,
            degree: voice.degree,
            snap_share: voice.snap_share,
            gains: pan_gains(voice.pan, is_stereo).map(|side| side * voice.gain),
            stagger_turns: (settings.detune_cents / FULL_STAGGER_CENTS).min(1.0)
                * stagger_turns(rank, count),
            ..VoiceTarget::default()
        });
    }
    targets
}

/// Each target's `semitones` is its key's distance from `root`, transposed.
pub fn note_targets(
    notes: &[Option<SoundingNote>; MAX_NOTES],
    root: f32,
    settings: &HarmonySettings,
    is_stereo: bool,
) -> Targets {
    let transposition = settings.semitones - root;
    std::array::from_fn(|slot| {
        let note = notes[slot]?;
        let place = NOTE_DETUNE_PLACES[slot % NOTE_DETUNE_PLACES.len()];
        Some(VoiceTarget {
            semitones: note.pitch + transposition,
            trim_semitones: note.bend_semitones + settings.detune_cents / 100.0 * place,
            gains: pan_gains(note.pan, is_stereo).map(|side| side * note.gain),
            stagger_turns: BESIDE_LEAD_TURNS * f32::from(settings.has_lead),
            is_note: true,
            snap_share: 1.0,
            ..VoiceTarget::default()
        })
    })
}

/// Puts the lead into the slot that the keyboard keeps free for it.
pub fn with_lead(mut notes: Targets, settings: &HarmonySettings, is_stereo: bool) -> Targets {
    if settings.has_lead {
        notes[0] = voice_targets(settings, is_stereo)[0];
    }
    notes
}

/// Turns targets whose `semitones` are note numbers into intervals from the pitch that is sung.
pub fn make_absolute(
    targets: &mut Targets,
    sung_hz: Option<f32>,
    snap: Option<SnapSettings>,
    tuning: Tuning,
) {
    // What corrects the lead is no concern of theirs.
    (targets.iter_mut().flatten()).for_each(|target| target.snap_share = 0.0);
    let Some(sung_hz) = sung_hz else {
        return pass_unpitched(targets);
    };
    for target in targets.iter_mut().flatten() {
        let note = target.semitones;
        let correction = snap.map_or(0.0, |snap| {
            snap.strength * (snap.scale.pitch(snap.scale.nearest(note, None)) - note)
        });
        target.semitones = note + correction - tuning.pitch_of(sung_hz);
        target.absolute_pitch = Some(note + correction);
    }
}

/// Unshifted copies of one sound would add or cancel by chance, so one carries the power of all.
fn pass_unpitched(targets: &mut Targets) {
    /// Panning rounds a note's power, which must not pass the sound from one note to another.
    const AS_LOUD_SHARE: f32 = 0.9999;
    let powers = |target: &VoiceTarget| target.gains.map(|gain| gain * gain);
    let all = || targets.iter().flatten().map(powers);
    let loudest = all().map(|[left, right]| left + right).fold(0.0, f32::max);
    let mut whole = Some([0, 1].map(|side| all().map(|it| it[side]).sum::<f32>().sqrt()));
    for target in targets.iter_mut().flatten() {
        let gains =
            whole.take_if(|_| powers(target).iter().sum::<f32>() >= AS_LOUD_SHARE * loudest);
        target.gains = gains.unwrap_or(target.gains.map(|gain| STANDBY_GAIN * gain));
        (target.semitones, target.trim_semitones) = (0.0, 0.0);
    }
}

/// Constant power, and exactly 1 in the centre.
fn pan_gains(pan: f32, is_stereo: bool) -> [f32; 2] {
    let pan = if is_stereo { pan.clamp(-1.0, 1.0) } else { 0.0 };
    [(1.0 - pan).sqrt(), (1.0 + pan).sqrt()]
}

/// From −1 to 1. Neighbours lie on opposite sides, the first two furthest out. The steps are
/// uneven, since evenly spaced voices would all come back into phase at once, as a pulse.
fn detune_place(rank: usize, count: usize) -> f32 {
    if count < 2 {
        return 0.0;
    }
    let even = 1.0 - (rank / 2 * 2) as f32 / (count - 1) as f32;
    let side = [-1.0, 1.0, 1.0, -1.0][rank % 4];
    side * even * (0.6 + 0.4 * even)
}

/// Every voice restarts its phase at an onset, where unison voices would be one loud voice in the
/// centre. Quadratic phases add up to the power that they have once they have drifted apart.
pub fn stagger_turns(rank: usize, count: usize) -> f32 {
    let quadratic = |rank: usize| (rank * (rank + count % 2) % (2 * count)) as f32;
    // A pair then lies evenly about the dry sound.
    let centre = if count == 2 { 0.5 } else { 0.0 };
    wrap_turns((quadratic(rank) - centre) / (2 * count) as f32)
}
