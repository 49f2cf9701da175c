//! The frame's sum written out in double precision: the slow reference that the engines are
//! tested against.

use super::{Frame, FrameLayout};
use rustfft::num_complex::{Complex32, Complex64};
use std::f64::consts::TAU;

/// Fills `samples` with one block of the frame's voices. It leaves the expansion out.
pub fn render_exactly(layout: &FrameLayout, frame: &Frame, samples: &mut [f64]) {
    let widen = |z: Complex32| Complex64::new(z.re.into(), z.im.into());
    let span = layout.span_samples;
    samples.fill(0.0);
    for (voice_index, voice) in frame.voices.iter().enumerate() {
        for (bins, fade) in frame.layers().zip(&layout.window_compensation) {
            for bin in bins {
                let region = voice_index * frame.region_count + frame.bin_region[bin] as usize;
                let frequency = frame.bin_frequency[bin] + frame.region_shift[region];
                let radians = TAU * f64::from(frequency);
                let step = Complex64::cis(radians);
                let first = widen(frame.region_rotor[region])
                    * f64::from(voice.nyquist_fade.gain(frequency))
                    * Complex64::cis(-radians * (span / 2) as f64);
                for (channel, samples) in samples.chunks_exact_mut(span).enumerate() {
                    let mut state = first
                        * widen(frame.bin_phasors[bin * layout.channels + channel])
                        * f64::from(voice.channel_gains[channel % 2]);
                    for (sample, &fade) in samples.iter_mut().zip(fade) {
                        *sample += state.re * f64::from(fade);
                        state *= step;
                    }
                }
            }
        }
    }
}
