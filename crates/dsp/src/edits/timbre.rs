//! Shifts the formants of one note of a chord. The frame's envelope is that of all its notes, so this
//! takes the note's own harmonics for it.

use super::stage::EditedNotes;
use crate::analysis::PeakRegion;

const HARMONICS: usize = 48;
/// Of power: 15 dB.
const MOST_CHANGE: f32 = 32.0;

/// Scales the `gains` of the regions that each note `owns`, and keeps its power.
pub fn shift_chord_formants(
    edited: &EditedNotes,
    regions: &[PeakRegion],
    owners: &[u8],
    gains: &mut [f32],
) {
    for (slot, note) in edited.notes.iter() {
        let semitones = edited.changes[slot].formant_shift_semitones;
        if semitones == 0.0 {
            continue;
        }
        let own = || (0..owners.len()).filter(|&it| usize::from(owners[it]) == slot);
        let harmonic = |region: usize| {
            let number = (regions[region].frequency / note.series.frequency).round();
            (number as usize).clamp(1, HARMONICS) - 1
        };
        let mut powers = [f32::MIN_POSITIVE; HARMONICS];
        own().for_each(|it| powers[harmonic(it)] += regions[it].power);
        let to_source = (-semitones / 12.0).exp2();
        let changes: [f32; HARMONICS] = std::array::from_fn(|index| {
            let source =
                ((index + 1) as f32 * to_source - 1.0).clamp(0.0, HARMONICS as f32 - 1.001);
            let (below, share) = (source as usize, source.fract());
            let wanted = powers[below].powf(1.0 - share) * powers[below + 1].powf(share);
            (wanted / powers[index]).clamp(MOST_CHANGE.recip(), MOST_CHANGE)
        });
        let changed: f32 = powers
            .iter()
            .zip(changes)
            .map(|(power, it)| power * it)
            .sum();
        let make_up = powers.iter().sum::<f32>() / changed;
        own().for_each(|it| gains[it] *= (make_up * changes[harmonic(it)]).sqrt());
    }
}
