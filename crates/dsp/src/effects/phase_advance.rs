//! Refines the fundamental from how far the lowest harmonics' phases have advanced since the last
//! frame. The tracker's errors then cancel from frame to frame, and do not add up to a wrong pitch.

use super::HarmonicSlope;
use crate::analysis::{AnalysisFrame, MEASURED_HARMONICS};
use crate::plan::Plan;
use rustfft::num_complex::Complex32;
use sinebank_math::{rotor, turns_of, wrap_turns};

/// Above this, the error of a harmonic's predicted phase can pass half a turn.
const TOP_HZ: f32 = 3000.0;
/// The refinement is limited to this share of the frequency.
const MOST_CORRECTION: f32 = 0.06;

pub struct PhaseAdvance {
    /// Each harmonic's value at the centre, for each channel, in this frame and the last.
    phasors: Vec<Complex32>,
    past_phasors: Vec<Complex32>,
    top: f32,
    least_hop_samples: usize,
}

impl PhaseAdvance {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        let silent = vec![Complex32::ZERO; (MEASURED_HARMONICS + 1) * channels];
        Self {
            phasors: silent.clone(),
            past_phasors: silent,
            top: plan.cycles_per_sample(TOP_HZ),
            least_hop_samples: plan.hop_samples / 4,
        }
    }

    /// For a frame whose bins are numbered by the harmonics of `rough`. `past_rough` is the same
    /// for the frame before, if that held the same note. Also fills `deviation_turns`.
    pub fn refine(
        &mut self,
        analysis: &mut AnalysisFrame,
        rough: f32,
        past_rough: Option<f32>,
    ) -> f32 {
        let (channels, hop_samples) = (analysis.channels, analysis.hop_samples as f32);
        let top = ((self.top / rough) as usize)
            .clamp(1, MEASURED_HARMONICS)
            .min(analysis.harmonic_count - 1);
        std::mem::swap(&mut self.phasors, &mut self.past_phasors);
        self.phasors.fill(Complex32::ZERO);
        for (&harmonic, phasors) in analysis
            .bin_region
            .iter()
            .zip(analysis.bin_phasors.chunks_exact(channels))
        {
            if harmonic as usize <= top {
                let sums = &mut self.phasors[harmonic as usize * channels..];
                sums.iter_mut()
                    .zip(phasors)
                    .for_each(|(sum, phasor)| *sum += phasor);
            }
        }
        analysis.deviation_turns.clear();
        analysis.deviation_turns.resize(top + 1, 0.0);
        let Some(past_rough) =
            past_rough.filter(|_| analysis.hop_samples >= self.least_hop_samples)
        else {
            return rough;
        };

        let expected_turns = (rough + past_rough) / 2.0 * hop_samples;
        let mut errors = HarmonicSlope::default();
        let both = self
            .phasors
            .chunks_exact(channels)
            .zip(self.past_phasors.chunks_exact(channels));
        for (number, (now, past)) in both.enumerate().take(top + 1) {
            let advance: Complex32 = now
                .iter()
                .zip(past)
                .map(|(now, past)| now * past.conj())
                .sum();
            let error_turns =
                turns_of(advance * rotor(wrap_turns(-(number as f32) * expected_turns)));
            analysis.deviation_turns[number] = error_turns;
            errors.add(number, advance.norm(), error_turns);
        }
        let most = MOST_CORRECTION * rough;
        let correction = (errors.slope() / hop_samples).clamp(-most, most);
        for (number, turns) in analysis.deviation_turns.iter_mut().enumerate() {
            *turns = wrap_turns(*turns - number as f32 * correction * hop_samples);
        }
        rough + correction
    }
}
