//! Slows a partial's glide within each frame. A frame holds it at the input's pace, so in a long
//! stretch the pitch would saw up and down at the rate of the frames.

use super::prominence::Partial;
use crate::analysis::AnalysisFrame;
use rustfft::num_complex::Complex32;
use sinebank_math::{MAX_CHANNELS, rotor, turns_of, wrap_turns};
use std::f32::consts::TAU;

/// The correction is of the first order, so it holds only for this much phase, in radians.
const MOST_BEND: f32 = 0.3;

/// Takes `share` of the glide out. It is measured `reach_samples` either side of the centre.
pub fn slow_glide(analysis: &mut AnalysisFrame, partial: &Partial, share: f32, reach_samples: f32) {
    let (channels, bins) = (analysis.channels, &partial.bins);
    let [first, second, ..] = analysis.bin_frequency[bins.clone()] else {
        return;
    };
    let phasors = &mut analysis.bin_phasors[bins.start * channels..bins.end * channels];
    let step_turns = (second - first) * reach_samples;
    let bend = phase_bend(phasors, channels, rotor(wrap_turns(step_turns)));
    // A second difference across the bins multiplies the frame by 1 − cos, which is near a parabola.
    let removed = share * partial.tonality * bend.clamp(-MOST_BEND, MOST_BEND);
    let factor = Complex32::I * (removed / 2.0 / (1.0 - (TAU * step_turns).cos()));
    let mut inflows = [Complex32::ZERO; MAX_CHANNELS];
    for index in 0..phasors.len() {
        let above = phasors.get(index + channels);
        let outflow = above.map_or(Complex32::ZERO, |above| (above - phasors[index]) * factor);
        phasors[index] += outflow - std::mem::replace(&mut inflows[index % channels], outflow);
    }
}

/// How far the phase lies above a straight line, in radians, at the two times when each bin is one
/// `step` from the last.
fn phase_bend(phasors: &[Complex32], channels: usize, step: Complex32) -> f32 {
    let (mut later, mut earlier) = (Complex32::ZERO, Complex32::ZERO);
    for channel in 0..channels {
        let bins = phasors[channel..].iter().step_by(channels).rev();
        let [before, here, after] =
            bins.fold([Complex32::ZERO; 3], |[before, here, after], bin| {
                [before * step.conj() + bin, here + bin, after * step + bin]
            });
        later += after * here.conj();
        earlier += here * before.conj();
    }
    TAU / 2.0 * wrap_turns(turns_of(later) - turns_of(earlier))
}
