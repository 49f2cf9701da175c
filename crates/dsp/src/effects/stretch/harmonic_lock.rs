//! In a voiced frame, turns the peaks that lie on a harmonic together, so that the voice keeps its
//! pulse. The breath between them goes its own way: turned with them, it would buzz.

use crate::analysis::{AnalysisFrame, PeakRegion};
use crate::plan::Plan;
use crate::voices::{MOST_DETUNING, PulseLock, ShiftedHarmonics};
use sinebank_math::wrap_turns;

/// A peak belongs to a harmonic within this, and as far again as the pitch's movement smears it.
const REACH_HZ: f32 = 30.0;

pub struct HarmonicLock {
    /// For each harmonic; empty in an unvoiced frame.
    turns: Vec<f32>,
    /// For each peak.
    is_held: Vec<bool>,
    pulse: PulseLock,
    past_fundamental: Option<f32>,
    reach: f32,
}

impl HarmonicLock {
    pub fn new(plan: &Plan) -> Self {
        Self {
            turns: Vec::new(),
            is_held: Vec::new(),
            pulse: PulseLock::new(plan),
            past_fundamental: None,
            reach: plan.cycles_per_sample(REACH_HZ),
        }
    }

    pub fn turns(&self) -> &[f32] {
        &self.turns
    }

    pub fn holds(&self, peak: usize) -> bool {
        self.is_held.get(peak) == Some(&true)
    }

    /// Moves on one frame, and gives each peak that it holds its harmonic's rotation.
    pub fn lock(
        &mut self,
        analysis: &AnalysisFrame,
        peaks: &[PeakRegion],
        surplus_samples: f32,
        peak_turns: &mut [f32],
    ) {
        let past_fundamental = std::mem::replace(&mut self.past_fundamental, analysis.fundamental);
        let past_turns = std::mem::take(&mut self.turns);
        self.is_held.clear();
        let Some((fundamental, pitch)) = analysis.fundamental.zip(analysis.voiced) else {
            return self.pulse.release();
        };
        let harmonics = analysis.harmonics();
        let number_of = |peak: &PeakRegion| {
            ((peak.frequency / fundamental + 0.5) as usize).min(harmonics.len() - 1)
        };

        // A harmonic with no past goes on from its loudest peak.
        let mut loudest = vec![0.0; harmonics.len()];
        self.turns.resize(harmonics.len(), 0.0);
        for (peak, &turns) in peaks.iter().zip(&*peak_turns) {
            let number = number_of(peak);
            if peak.power > loudest[number] {
                (loudest[number], self.turns[number]) = (peak.power, turns);
            }
        }
        let step = (past_fundamental.unwrap_or(fundamental) + fundamental) / 2.0 * surplus_samples;
        // Sped up, a harmonic strays from the others no faster than it did, or the voice turns rough.
        let shortening = (1.0 + surplus_samples / analysis.hop_samples.max(1) as f32).min(1.0);
        for (number, (turns, harmonic)) in self.turns.iter_mut().zip(harmonics).enumerate() {
            if let Some(past) = past_turns
                .get(number)
                .filter(|_| harmonic.past == number as u32)
            {
                let strayed = analysis.deviation_turns.get(number).unwrap_or(&0.0);
                *turns = wrap_turns(past + number as f32 * step - (1.0 - shortening) * strayed);
            }
        }
        self.keep_pulse(analysis, step, shortening * shortening);

        for (peak, turns) in peaks.iter().zip(peak_turns) {
            let number = number_of(peak);
            let distance = (peak.frequency - harmonics[number].frequency).abs();
            let is_held = number > 0 && distance < self.reach + pitch.movement * peak.frequency;
            self.is_held.push(is_held);
            if is_held {
                *turns = self.turns[number];
            }
        }
    }

    /// `step` is how far the fundamental has turned since the last frame. The pull detunes the
    /// harmonics, so a short syllable takes only a `share` of it.
    fn keep_pulse(&mut self, analysis: &AnalysisFrame, step: f32, share: f32) {
        let [zeros, ones] = [0.0, 1.0].map(|value| vec![value; self.turns.len()]);
        let unshifted = ShiftedHarmonics {
            harmonics: analysis.harmonics(),
            most_detuning: MOST_DETUNING,
            shifts: &zeros,
            gains: &ones,
            deviation_turns: &analysis.deviation_turns,
            filter_turns: &zeros,
        };
        self.pulse.turn(step);
        let mut pulled = self.turns.clone();
        self.pulse.pull(&unshifted, &mut pulled);
        for (turns, pulled) in self.turns.iter_mut().zip(pulled) {
            *turns += share * wrap_turns(pulled - *turns);
        }
    }
}
