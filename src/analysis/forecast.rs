//! Carries the input on past the last sample that may be used, so that long symmetric windows
//! need neither a long wait nor a look across an onset.
//!
//! Steady partials go on as sinusoids. What they leave unexplained is mirrored and faded out, so
//! the join has no step. The forecast itself is never heard: it only sharpens the filters that
//! take the real input apart.

use super::history::History;
use super::plan::Plan;
use super::spectrum::Spectrum;
use crate::bank::{CpuEngine, Frame, FrameLayout, FrameVoice, NyquistFade};
use crate::trigonometry::{rotor, wrap_turns};
use realfft::RealFftPlanner;
use rustfft::num_complex::Complex32;
use std::f32::consts::{FRAC_PI_2, PI};

/// Steady partials change slowly, so one forecast serves this many frames.
const LIFE_HOPS: usize = 2;
/// On a steady sinusoid, the bins of the main lobe agree on its frequency to within this.
const AGREEMENT_BINS: f32 = 0.1;
/// A partial whose energy lies early in the window, by a share `t` of its length, has decayed
/// by about `exp(-DECAY_PER_SHARE * t)` between the window's centre and its end.
const DECAY_PER_SHARE: f32 = 15.0;

pub struct Forecast {
    past: Spectrum,
    peaks: Vec<u32>,
    sinusoids: Frame,
    bank: CpuEngine,
    /// The sinusoids' sum: a span for each channel, which begins one mirror before `made_at`.
    samples: Vec<f32>,
    span_samples: usize,
    /// The fade of the mirrored remainder.
    mirror: Vec<f32>,
    life_samples: usize,
    made_at: i64,
}

impl Forecast {
    pub fn new(planner: &mut RealFftPlanner<f32>, plan: &Plan, channels: usize) -> Self {
        let window_samples = plan.longest_window_samples();
        let mirror_samples = (2 * plan.hop_samples).min(plan.look_ahead_samples / 2);
        let life_samples = LIFE_HOPS * plan.hop_samples;
        // Just before an onset even this is too short, where the window has all but closed.
        let unknown_samples = (window_samples / 2).saturating_sub(plan.look_ahead_samples);
        let span_samples = (mirror_samples + life_samples + unknown_samples.max(mirror_samples))
            .max(window_samples / 2)
            .next_multiple_of(2);
        let fall = |n: usize, length: usize| (FRAC_PI_2 * n as f32 / length as f32).cos().powi(2);
        let fade = (0..span_samples).map(|n| {
            fall(
                (n + plan.hop_samples).saturating_sub(span_samples),
                plan.hop_samples,
            )
        });
        let layout = FrameLayout {
            channels,
            span_samples,
            fades: vec![fade.collect()],
            max_bins: window_samples / 2 + 1,
            max_hills: 1,
            max_voices: 1,
        };
        Self {
            past: Spectrum::new(planner, window_samples, channels, plan.steady_top()),
            peaks: Vec::with_capacity(layout.max_bins),
            sinusoids: Frame::new(&layout),
            bank: CpuEngine::new(&layout),
            samples: vec![0.0; channels * span_samples],
            span_samples,
            mirror: (0..mirror_samples)
                .map(|n| fall(n, mirror_samples))
                .collect(),
            life_samples,
            made_at: i64::MIN,
        }
    }

    pub fn reset(&mut self) {
        self.made_at = i64::MIN;
    }

    /// Makes ready to `write` from `horizon`, using no input after it.
    pub fn prepare(&mut self, channels: &[History], horizon: i64) {
        if (self.made_at..self.made_at + self.life_samples as i64).contains(&horizon) {
            return;
        }
        self.made_at = horizon;
        let window_samples = self.past.window_samples();
        self.past.transform(|channel, earlier, later| {
            let samples =
                channels[channel].stretch(horizon - window_samples as i64, window_samples);
            earlier.copy_from_slice(&samples[..window_samples / 2]);
            later.copy_from_slice(&samples[window_samples / 2..]);
        });
        self.find_sinusoids(channels.len());
        self.bank.render(&self.sinusoids, &mut self.samples);
    }

    /// Fills `future` with what follows `horizon`.
    pub fn write(&self, channel: usize, input: &History, horizon: i64, future: &mut [f32]) {
        let span = &self.samples[channel * self.span_samples..][..self.span_samples];
        let (before, after) = span[(horizon - self.made_at) as usize..].split_at(self.mirror.len());
        let (reached, beyond) = future.split_at_mut(future.len().min(after.len()));
        reached.copy_from_slice(&after[..reached.len()]);
        beyond.fill(0.0);

        let real = input.stretch(horizon - before.len() as i64, before.len());
        let remainder = real.iter().rev().zip(before.iter().rev());
        for ((sample, fade), (real, steady)) in future.iter_mut().zip(&self.mirror).zip(remainder) {
            *sample += fade * (real - steady);
        }
    }

    fn find_sinusoids(&mut self, channels: usize) {
        let (past, sinusoids) = (&self.past, &mut self.sinusoids);
        let to_middle_samples = (past.window_samples() + self.span_samples) / 2 - self.mirror.len();
        sinusoids.clear();
        past.find_peaks(&mut self.peaks);
        for peak in self.peaks.iter().map(|&peak| peak as usize) {
            let offset = past.offset_bins(peak);
            let second = if past.power[peak + 1] > past.power[peak - 1] {
                peak + 1
            } else {
                peak - 1
            };
            let disagreement = past.offset_bins(second) + (second as f32 - peak as f32) - offset;
            let trust = 1.0 / (1.0 + (disagreement / AGREEMENT_BINS).powi(4));
            if trust < 0.02 || offset.abs() > 0.75 {
                continue;
            }
            // Growth is not carried on: it is mostly an attack that has already ended.
            let decay =
                (past.time_samples(peak).min(0.0) * past.bin_width() * DECAY_PER_SHARE).exp();
            let frequency = (peak as f32 + offset) * past.bin_width();
            let change = rotor(wrap_turns(frequency * to_middle_samples as f32))
                * (trust * decay / hann_lobe(offset));
            sinusoids.bin_frequency.push(frequency);
            sinusoids.bin_hill.push(0);
            sinusoids
                .bin_phasors
                .extend((0..channels).map(|channel| past.phasor(channel, peak) * change));
        }
        sinusoids
            .layer_ends
            .push(sinusoids.bin_frequency.len() as u32);
        sinusoids.hill_count = 1;
        sinusoids.hill_shift.push(0.0);
        sinusoids.hill_rotor.push(Complex32::ONE);
        sinusoids.voices.push(FrameVoice {
            channel_gains: [1.0; 2],
            nyquist_fade: NyquistFade::OPEN,
        });
    }
}

/// A bin's share of the amplitude of a sinusoid that lies `offset` bins away, within one bin.
fn hann_lobe(offset: f32) -> f32 {
    let offset = offset.abs().max(1e-3);
    0.5 * rotor(offset / 2.0).im / (PI * offset) / (1.0 - offset * offset)
}
