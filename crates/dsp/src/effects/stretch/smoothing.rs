//! Keeps a voice clear when it is sped up.
//!
//! Its changes from one period to the next would grow with the speed, and be heard as roughness. So
//! each period becomes an average of those around it, as in time-domain harmonic scaling. On the
//! bins, that is a comb filter.

use crate::analysis::AnalysisFrame;
use crate::plan::Plan;
use crate::ramp::ramp;
use sinebank_math::{rotor, wrap_turns};
use std::ops::Range;

/// Over these speeds it comes in, slowly at first.
const SPEEDS: Range<f32> = 1.0..1.5;
/// And over these pitches. Below them it would blur drums, whose ring passes for a pitch.
const LOWEST_HZ: Range<f32> = 60.0..75.0;
/// Of the two periods either side, and of the next two. The period itself has the rest.
const WEIGHTS: [f32; 2] = [0.45, 0.25];
/// Where a window has fallen further than this, a period cannot be recovered from it.
const LEAST_WINDOW_GAIN: f32 = 0.3;
/// It fades out here, or breath would take on the pitch.
const TOP_HZ: Range<f32> = 2000.0..4000.0;

/// For a frame that is not yet grouped by harmonic. A steady note is left alone.
pub fn average_periods(analysis: &mut AnalysisFrame, plan: &Plan, speed: f32) {
    let Some(pitch) = analysis.pitch else {
        return;
    };
    let height = ramp(pitch.frequency * plan.sample_rate_hz, &LOWEST_HZ);
    let amount = ramp(speed, &SPEEDS).powi(2) * height * (1.0 - pitch.steadiness());
    if amount == 0.0 {
        return;
    }
    let top = plan.cycles_per_sample(TOP_HZ.start)..plan.cycles_per_sample(TOP_HZ.end);
    let mut start = 0;
    for (&end, &window_samples) in analysis.layer_ends.iter().zip(&plan.window_samples) {
        let taps = (1..).zip(WEIGHTS).filter_map(|(periods, weight)| {
            let lag_samples = periods as f32 / pitch.frequency;
            let window_gain = hann(lag_samples / window_samples as f32);
            (window_gain > LEAST_WINDOW_GAIN).then_some((lag_samples, weight, window_gain))
        });
        let taps = Vec::from_iter(taps);
        for bin in std::mem::replace(&mut start, end as usize)..end as usize {
            let peak = analysis.regions[analysis.bin_region[bin] as usize].frequency;
            if peak >= top.end {
                continue;
            }
            // Other notes may sound in a frame that is not voiced, so each peak gets its own tooth.
            let tooth = if analysis.voiced.is_some() { 0.0 } else { peak };
            let offset = analysis.bin_frequency[bin] - tooth;
            let changes = taps.iter().map(|&(lag_samples, weight, window_gain)| {
                weight * (rotor(wrap_turns(offset * lag_samples)).re / window_gain - 1.0)
            });
            let gain = 1.0 + amount * (1.0 - ramp(peak, &top)) * changes.sum::<f32>();
            let phasors = &mut analysis.bin_phasors[bin * analysis.channels..][..analysis.channels];
            phasors.iter_mut().for_each(|phasor| *phasor *= gain);
        }
    }
}

/// At a distance from the window's centre, as a share of its length.
fn hann(distance: f32) -> f32 {
    0.5 + 0.5 * rotor(distance.min(0.5)).re
}
