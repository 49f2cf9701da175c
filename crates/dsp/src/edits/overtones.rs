//! The tracker can take a strong harmonic for a note of its own. That would stay behind when its note
//! is moved, so an edit tells such overtones from the notes that really double it.

use super::frame_notes::Sounding;
use crate::analysis::MAX_CHORD_NOTES;

const HIGHEST_HARMONIC: f32 = 8.0;
const ON_HARMONIC_SEMITONES: f32 = 0.25;
/// A real note has this share of the edited one's salience, or began this long before it.
const REAL_SHARE: f32 = 0.75;
const EARLIER_SECONDS: f32 = 0.06;
/// From then on, a note that has proved real stays so while it dies away.
const PROOF_SECONDS: f32 = 0.08;

#[derive(Clone, Copy, Default)]
struct Rival {
    serial: u32,
    /// Summed over its frames: its salience less the share of the edited note's.
    lead: f32,
    is_real: bool,
}

/// For each slot.
#[derive(Default)]
pub(super) struct Overtones([Rival; MAX_CHORD_NOTES]);

impl Overtones {
    /// Moves on one frame, and says whether the `other` note, in `slot`, is only a harmonic of `note`.
    pub fn includes(&mut self, note: Sounding, slot: usize, other: Sounding) -> bool {
        let harmonic = ((other.pitch - note.pitch) / 12.0).exp2().round();
        let off_semitones = other.pitch - note.pitch - 12.0 * harmonic.log2();
        if !(2.0..=HIGHEST_HARMONIC).contains(&harmonic)
            || off_semitones.abs() > ON_HARMONIC_SEMITONES
        {
            return false;
        }
        let rival = &mut self.0[slot];
        if rival.serial != other.serial {
            *rival = Rival {
                serial: other.serial,
                lead: 0.0,
                is_real: other.heard_seconds > note.heard_seconds + EARLIER_SECONDS,
            };
        }
        rival.lead += other.salience - REAL_SHARE * note.salience;
        rival.is_real |= rival.lead > 0.0 && other.heard_seconds > PROOF_SECONDS;
        !rival.is_real && rival.lead <= 0.0
    }
}
