//! A crossfade with no dip, between two takes of one sound whose partials differ in phase.
//!
//! Each peak of a short-time spectrum turns slowly from the one take's phase to the other's, so the
//! two are in phase wherever they are added.

use realfft::RealFftPlanner;
use rustfft::num_complex::Complex32;
use sinebank_math::{rotor, turns_of, wrap_turns};
use std::f32::consts::{PI, SQRT_2};

/// Parts the partials of a low chord.
const WINDOW_SECONDS: f32 = 0.17;
const HOPS_PER_WINDOW: usize = 4;
/// What the squares of Hann windows add up to, at that overlap.
const OVERLAP_GAIN: f32 = 1.5;
/// A partial's difference is followed past half a turn, but that of noise must not run away.
const MOST_TURNS: f32 = 0.75;

/// Makes `from` begin as it did and end as `to` does. Both have the same channels and length.
pub fn morph(from: &mut [Vec<f32>], to: &[Vec<f32>], sample_rate_hz: u32) {
    let length = from[0].len();
    let most_samples = ((WINDOW_SECONDS * sample_rate_hz as f32) as usize).min(length / 4);
    let hop = (most_samples / HOPS_PER_WINDOW).max(1);
    let size = hop * HOPS_PER_WINDOW;
    let window = Vec::from_iter((0..size).map(|n| (PI * n as f32 / size as f32).sin().powi(2)));
    let mut planner = RealFftPlanner::new();
    let (forward, inverse) = (
        planner.plan_fft_forward(size),
        planner.plan_fft_inverse(size),
    );
    let mut past_turns = vec![0.0; size / 2 + 1];
    let mut output = vec![vec![0.0; length + 2 * size]; from.len()];
    // `end` is one past a frame's last sample.
    for end in (hop..length + size).step_by(hop) {
        let spectrum = |channel: &Vec<f32>| {
            let sample = |n: usize| channel.get((end + n).wrapping_sub(size)).unwrap_or(&0.0);
            let mut samples = Vec::from_iter((0..size).map(|n| sample(n) * window[n]));
            let mut bins = forward.make_output_vec();
            // Fails only on lengths, as the inverse does.
            let _ = forward.process(&mut samples, &mut bins);
            bins
        };
        let mut spectra = Vec::from_iter(from.iter().map(spectrum));
        let goals = Vec::from_iter(to.iter().map(spectrum));
        // The frames that reach past either end are left as they are.
        let share =
            (end.saturating_sub(size) as f32 / length.saturating_sub(size).max(1) as f32).min(1.0);
        blend(&mut spectra, &goals, share, &mut past_turns);
        for (bins, output) in spectra.iter_mut().zip(&mut output) {
            (bins[0].im, bins[size / 2].im) = (0.0, 0.0);
            let mut samples = inverse.make_output_vec();
            let _ = inverse.process(bins, &mut samples);
            for ((sum, sample), weight) in output[end..].iter_mut().zip(samples).zip(&window) {
                *sum += sample * weight / (OVERLAP_GAIN * size as f32);
            }
        }
    }
    for (channel, output) in from.iter_mut().zip(output) {
        channel.copy_from_slice(&output[size..size + length]);
    }
}

/// Takes `spectra` a `share` of the way to `goals`, a run of bins between two valleys at a time.
fn blend(
    spectra: &mut [Vec<Complex32>],
    goals: &[Vec<Complex32>],
    share: f32,
    past_turns: &mut [f32],
) {
    let bins = past_turns.len();
    let both = |bin: usize| {
        spectra
            .iter()
            .chain(goals)
            .map(|it| it[bin].norm_sqr())
            .sum()
    };
    let power = Vec::<f32>::from_iter((0..bins).map(both));
    let is_valley = |&bin: &usize| power[bin] < power[bin - 1] && power[bin] <= power[bin + 1];
    let mut start = 0;
    for end in (1..bins - 1).filter(is_valley).chain([bins]) {
        let run = std::mem::replace(&mut start, end)..end;
        let top = (run.clone()).max_by(|&a, &b| power[a].total_cmp(&power[b]));
        let past = past_turns[top.unwrap_or(run.start)];
        past_turns[run.clone()].fill(blend_run(spectra, goals, run, share, past));
    }
}

/// Returns the difference in phase, which it keeps near the `past` frame's.
fn blend_run(
    spectra: &mut [Vec<Complex32>],
    goals: &[Vec<Complex32>],
    run: std::ops::Range<usize>,
    share: f32,
    past: f32,
) -> f32 {
    let (mut product, mut powers) = (Complex32::ZERO, [0.0; 2]);
    for (spectrum, goal) in spectra.iter().zip(goals) {
        for (a, b) in spectrum[run.clone()].iter().zip(&goal[run.clone()]) {
            product += b * a.conj();
            powers = [powers[0] + a.norm_sqr(), powers[1] + b.norm_sqr()];
        }
    }
    let nearest = turns_of(product);
    let followed = past + wrap_turns(nearest - past);
    let turns = if share > 0.0 && followed.abs() < MOST_TURNS {
        followed
    } else {
        nearest
    };

    // What is still unlike, such as noise, would add up to less than either take.
    let rest = 1.0 - share;
    let wanted = rest * powers[0] + share * powers[1];
    let found =
        rest * rest * powers[0] + share * share * powers[1] + 2.0 * rest * share * product.norm();
    let gain = if found > 0.0 {
        (wanted / found).sqrt().min(SQRT_2)
    } else {
        1.0
    };
    let weights = [rotor(share * turns) * rest, rotor(-rest * turns) * share].map(|it| it * gain);
    for (spectrum, goal) in spectra.iter_mut().zip(goals) {
        for (a, b) in spectrum[run.clone()].iter_mut().zip(&goal[run.clone()]) {
            *a = *a * weights[0] + b * weights[1];
        }
    }
    turns
}
