//! Rows of oscillators to samples, by a type-1 non-uniform FFT with Kaiser-Bessel gridding.
//!
//! Frequency is cut into cells, at least two for each sample of the span. An oscillator adds the
//! first six powers of its offset, times its phasor, to its one cell (`spread`). Each cell's sums
//! then become six taps on a grid (`taps`), and one FFT a layer turns the grid into two channels.
//! So a voice costs three vector additions a bin, however long the span.

use super::block::{LayerBins, VoiceRows};
use super::spread::Spreader;
use super::{InstructionSet, Interrupt, taps};
use crate::{Frame, FrameLayout};
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};
use sinebank_math::AlignedBuffer;
use std::sync::Arc;

pub struct Transform {
    channels: usize,
    span_samples: usize,
    instructions: InstructionSet,
    /// Each layer's window compensation, divided by the taper that the taps put on the span.
    gains: Vec<Vec<f32>>,
    spreader: Spreader,
    fft: Arc<dyn Fft<f32>>,
    spectrum: AlignedBuffer,
    scratch: AlignedBuffer,
}

impl Transform {
    pub fn new(layout: &FrameLayout, instructions: InstructionSet) -> Self {
        // A power of two, so that a frequency turns into a cell and an offset without rounding.
        let cells = (2 * layout.span_samples).next_power_of_two().max(32);
        let half_span = (layout.span_samples / 2) as f64;
        let tapers: Vec<f64> = (0..layout.span_samples)
            .map(|sample| taps::taper((sample as f64 - half_span) / cells as f64))
            .collect();
        // The spreader adds each oscillator to its mirror image, which doubles it.
        let gain = |(&fade, taper): (&f32, &f64)| (0.5 * f64::from(fade) / taper) as f32;
        let fft = FftPlanner::new().plan_fft_inverse(cells);
        Self {
            channels: layout.channels,
            span_samples: layout.span_samples,
            instructions,
            gains: (layout.window_compensation.iter())
                .map(|fade| fade.iter().zip(&tapers).map(gain).collect())
                .collect(),
            spreader: Spreader::new(cells),
            spectrum: AlignedBuffer::zeroed(cells + 1),
            scratch: AlignedBuffer::zeroed(fft.get_inplace_scratch_len()),
            fft,
        }
    }

    pub fn block_samples(&self) -> usize {
        self.channels * self.span_samples
    }

    /// Adds the rows that play the whole frame, and those that play its peaks, to a block. False if
    /// it was interrupted.
    pub fn add(
        &mut self,
        frame: &Frame,
        rows: [VoiceRows; 2],
        block: &mut [f32],
        interrupt: Interrupt,
    ) -> bool {
        let span = self.span_samples;
        for (pair, samples) in block.chunks_mut(2 * span).enumerate() {
            let mut layers = frame.tier_layers();
            for gains in &self.gains {
                if interrupt() {
                    return false;
                }
                let parts = [0, 1].map(|tier| LayerBins {
                    frame,
                    rows: rows[tier],
                    bins: layers[tier].next().unwrap_or_default(),
                    channels: self.channels,
                    first_channel: 2 * pair,
                });
                if !(self.instructions).spread(&mut self.spreader, &parts, &mut self.spectrum) {
                    continue;
                }
                let wave = &mut self.spectrum[..self.fft.len()];
                self.fft.process_with_scratch(wave, &mut self.scratch);
                let (left, right) = samples.split_at_mut(span);
                // The wave is circular, with the middle of the span at its start.
                for (at, wave) in [(0, &wave[wave.len() - span / 2..]), (span / 2, wave)] {
                    let right = right.get_mut(at..).unwrap_or_default();
                    add_faded(&mut left[at..], right, wave, &gains[at..][..span / 2]);
                }
            }
        }
        true
    }
}

/// `right` may be empty.
#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn add_faded(left: &mut [f32], right: &mut [f32], wave: &[Complex32], gains: &[f32]) {
    let count = gains.len();
    let (left, wave) = (&mut left[..count], &wave[..count]);
    for n in 0..count {
        left[n] += wave[n].re * gains[n];
    }
    if let Some(right) = right.get_mut(..count) {
        for n in 0..count {
            right[n] += wave[n].im * gains[n];
        }
    }
}
