//! Carries steady partials on past the last sample that may be used, so that long symmetric
//! windows need neither a long wait nor a look across an onset.

use super::history::History;
use super::spectrum::Spectrum;
use crate::bank::{CpuEngine, Frame, FrameLayout, FrameVoice, NyquistFade};
use crate::lab::knob;
use realfft::RealFftPlanner;
use rustfft::num_complex::Complex32;
use std::f32::consts::{PI, TAU};

pub struct Forecast {
    past: Spectrum,
    peaks: Vec<u32>,
    partials: Frame,
    bank: CpuEngine,
    /// One span for each channel in turn.
    samples: Vec<f32>,
    span_samples: usize,
    /// How much of the span lies before the horizon, to be crossfaded with the input.
    lead_samples: usize,
    /// Where the input that this was made from ends.
    pub horizon: i64,
    k: [f32; 4],
}

impl Forecast {
    pub fn new(
        planner: &mut RealFftPlanner<f32>,
        window_samples: usize,
        channels: usize,
        lead_samples: usize,
        reach_samples: usize,
 top: f32,
    ) -> Self {
        let span_samples = (lead_samples + reach_samples).next_multiple_of(2);
        let layout = FrameLayout {
            channels,
            span_samples,
            fades: vec![vec![1.0; span_samples]],
            max_bins: window_samples / 2 + 1,
            max_hills: 1,
            max_voices: 1,
        };
        Self {
            past: Spectrum::new(planner, window_samples, channels, top),
 peaks: Vec::with_capacity(layout.max_bins),
            partials: Frame::new(&layout),
            bank: CpuEngine::new(&layout),
            samples: vec![0.0; channels * span_samples],
            span_samples,
            lead_samples,
            horizon: i64::MIN,
            k: [
                knob("fpure", 0.1),
                knob("fdecay", 1.0),
                knob("fgrow", 0.0),
                knob("fgain", 1.0),
            ],
        }
    }

    pub fn update(&mut self, channels: &[History], horizon: i64) {
        let window = self.past.window_samples();
        self.horizon = horizon;
        self.past.transform(|channel, earlier, later| {
            let samples = channels[channel].stretch(horizon - window as i64, window);
            earlier.copy_from_slice(&samples[..window / 2]);
            later.copy_from_slice(&samples[window / 2..]);
        });

        let (past, partials) = (&self.past, &mut self.partials);
        let to_middle_samples = ((window + self.span_samples) / 2 - self.lead_samples) as f32;
        partials.clear();
        past.find_peaks(&mut self.peaks);
        self.peaks.iter().for_each(|&peak| { let peak = peak as usize;
            let offset = past.offset_bins(peak);
            if offset.abs() > 0.75 {
                return;
            }
            // On a steady sinusoid, the bins beside the peak point at the same frequency.
            let side = if past.power[peak + 1] > past.power[peak - 1] {
                1.0
            } else {
                -1.0
            };
            let other = (peak as f32 + side) as usize;
            let disagreement = (past.offset_bins(other) + side - offset) / self.k[0];
            let trust = 1.0 / (1.0 + disagreement * disagreement * disagreement * disagreement);
            if trust < 0.02 {
                return;
            }
            let time = past.time_samples(peak) / window as f32;
            let slope =
                (time * 15.0).clamp(-6.0, 2.0) * if time < 0.0 { self.k[1] } else { self.k[2] };
            let frequency = (peak as f32 + offset) * past.bin_width();
            let turns = (frequency * to_middle_samples).fract();
            let rotor = Complex32::from_polar(
                self.k[3] * trust * slope.exp() / hann_lobe(offset),
                TAU * turns,
            );
            partials.bin_frequency.push(frequency);
            partials.bin_hill.push(0);
            partials
                .bin_phasors
                .extend((0..channels.len()).map(|channel| past.phasor(channel, peak) * rotor));
        });
        partials
            .layer_ends
            .push(partials.bin_frequency.len() as u32);
        partials.hill_count = 1;
        partials.hill_shift.push(0.0);
        partials.hill_rotor.push(Complex32::ONE);
        partials.voices.push(FrameVoice {
            channel_gains: [1.0; 2],
            nyquist_fade: NyquistFade::OPEN,
        });
        self.bank.render(partials, &mut self.samples);
    }

    /// The forecast from `time` on, which may be up to the lead before the horizon.
    pub fn samples_from(&self, channel: usize, time: i64) -> &[f32] {
        let skip = (time - self.horizon + self.lead_samples as i64) as usize;
        &self.samples[channel * self.span_samples..][skip..self.span_samples]
    }
}

/// A bin's share of the amplitude of a sinusoid that lies `offset` bins away, within one bin.
fn hann_lobe(offset: f32) -> f32 {
    let angle = PI * offset.abs().max(1e-4);
    0.5 * angle.sin() / angle / (1.0 - offset * offset)
}
