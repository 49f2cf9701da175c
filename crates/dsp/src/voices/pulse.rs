//! Keeps the glottal pulse: holds one voice's harmonics in the phase relation that they had in the
//! input, by pulling the rotation of harmonic `k` to `k` times that of the fundamental.

use crate::analysis::{PeakRegion, Pitch};
use crate::effects::HarmonicSlope;
use crate::plan::Plan;
use sinebank_math::{rotor, wrap_turns};

/// These lowest harmonics choose the phase at which a voiced stretch begins.
const DECIDING_HARMONICS: usize = 8;
/// Turning a harmonic detunes it for that moment, so the pace is limited to this share: 34 cents.
pub const MOST_DETUNING: f32 = 0.02;
/// The pitch's own movement hides the detuning. A steady note would waver, and is left alone.
const DETUNING_PER_MOVEMENT: f32 = 0.2;
/// A small shift scatters the harmonics slowly, so the pull is no faster than the shift itself.
const DETUNING_PER_SEMITONE: f32 = 0.06;

/// What one voice does to each harmonic in a frame.
pub struct ShiftedHarmonics<'a> {
    pub harmonics: &'a [PeakRegion],
    /// Cycles per sample.
    pub shifts: &'a [f32],
    pub gains: &'a [f32],
    /// As in `AnalysisFrame`.
    pub deviation_turns: &'a [f32],
    /// The formant filter's phase at each.
    pub filter_turns: &'a [f32],
    /// How fast a harmonic may be turned, as a share of its frequency.
    pub most_detuning: f32,
}

pub fn unheard_detuning(pitch: Pitch, semitones: f32) -> f32 {
    (DETUNING_PER_MOVEMENT * pitch.movement * (1.0 - pitch.steadiness()))
        .min(DETUNING_PER_SEMITONE * semitones.abs())
        .min(MOST_DETUNING)
}

pub struct PulseLock {
    /// The fundamental's rotation half a hop past the last frame, while the sound is voiced.
    past_turns: Option<f32>,
    hop_samples: f32,
}

impl PulseLock {
    pub fn new(plan: &Plan) -> Self {
        Self {
            past_turns: None,
            hop_samples: plan.hop_samples as f32,
        }
    }

    pub fn release(&mut self) {
        self.past_turns = None;
    }

    /// Adds to the fundamental's rotation what no shift accounts for.
    pub fn turn(&mut self, turns: f32) {
        self.past_turns = self.past_turns.map(|past| past + turns);
    }

    /// Moves on one frame, and pulls each harmonic's rotation, in `turns`, towards its place.
    pub fn pull(&mut self, voice: &ShiftedHarmonics, turns: &mut [f32]) {
        let half_step = voice.shifts[1] * self.hop_samples / 2.0;
        let common = match self.past_turns {
            Some(past) => wrap_turns(past + half_step),
            None => nearest_common_turns(voice, turns),
        };
        let (mut before, mut after) = (HarmonicSlope::default(), HarmonicSlope::default());
        for (number, filter_turns) in voice.filter_turns.iter().enumerate().skip(1) {
            let (harmonic, multiple) = (voice.harmonics[number], number as f32);
            let way = wrap_turns(multiple * common + filter_turns - turns[number]);
            let most = voice.most_detuning
                * (harmonic.frequency + voice.shifts[number]).abs()
                * self.hop_samples;
            let step = way.clamp(-most, most);
            turns[number] += step;
            if let Some(&deviation) = voice.deviation_turns.get(number) {
                let shaped_power = harmonic.power * voice.gains[number].powi(2);
                before.add(number, harmonic.power, deviation);
                after.add(number, shaped_power, deviation + step);
            }
        }
        // Takes out what the loud harmonics' moves have in common, so that they change the shape
        // of the wave and not its pitch.
        let surplus = after.slope() - before.slope();
        for (number, turns) in turns.iter_mut().enumerate().take(voice.filter_turns.len()) {
            *turns = wrap_turns(*turns - number as f32 * surplus);
        }
        self.past_turns = Some(common - surplus + half_step);
    }
}

/// The fundamental's rotation that leaves the strongest harmonic where it is, and the rest nearest.
fn nearest_common_turns(voice: &ShiftedHarmonics, turns: &[f32]) -> f32 {
    let numbers = 1..voice.filter_turns.len().min(DECIDING_HARMONICS + 1);
    let power = |number: usize| voice.harmonics[number].power;
    let own = |number: usize| turns[number] - voice.filter_turns[number];
    let Some(strongest) = numbers
        .clone()
        .max_by(|&a, &b| power(a).total_cmp(&power(b)))
    else {
        return turns[1];
    };
    let agreement = |common: f32| {
        let each =
            |number| power(number) * rotor(wrap_turns(number as f32 * common - own(number))).re;
        numbers.clone().map(each).sum::<f32>()
    };
    let candidates = (0..strongest).map(|whole| (own(strongest) + whole as f32) / strongest as f32);
    wrap_turns(
        candidates
            .max_by(|&a, &b| agreement(a).total_cmp(&agreement(b)))
            .unwrap_or(0.0),
    )
}
