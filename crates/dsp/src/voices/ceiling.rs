//! How loud a frame with reshaped formants may be. The formant filter adds no power, but it can still
//! gather that power into a peak, or into the partials that a kernel raises.

use crate::analysis::AnalysisFrame;
use sinebank_bank::Frame;

/// Just under 6 dB.
const MOST_PEAK_GAIN: f32 = 1.99;
/// A frozen or blurred sound has no input to go by. It gets this many times the amplitude of a
/// sinusoid as strong, which its noise seldom reaches.
const MODEL_CREST: f32 = 3.0;
/// Copies that beat have higher peaks than one voice, whatever the formants do.
const SWARM_CREST: f32 = 2.0;

pub fn ceiling(analysis: &AnalysisFrame, frame: &Frame) -> f32 {
    let mut amplitude = MOST_PEAK_GAIN * analysis.input_peak;
    if analysis.is_modelled {
        let power: f32 = analysis.regions.iter().map(|region| region.power).sum();
        amplitude = amplitude.max(MODEL_CREST * power.sqrt());
    }
    if frame.expansion.uniforms.copies > 1 && !frame.expansion.copies.is_empty() {
        amplitude *= SWARM_CREST;
    }
    let voices = || frame.voices.iter();
    let gain = |side: usize| voices().map(|it| it.channel_gains[side].abs()).sum();
    amplitude * f32::max(gain(0), gain(1))
}
