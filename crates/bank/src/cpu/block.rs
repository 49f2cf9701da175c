//! One voice's oscillators for a short run of bins, laid out for vector instructions.

use super::taps::TAPS_BELOW;
use crate::{Frame, FrameVoice};
use rustfft::num_complex::Complex32;
use sinebank_math::ROUNDER;
use std::ops::Range;

pub const BLOCK_BINS: usize = 128;

/// Voices or copies, each with a row of values for the same regions.
#[derive(Clone, Copy, Default)]
pub struct VoiceRows<'a> {
    pub first_region: usize,
    pub regions: usize,
    pub voices: &'a [FrameVoice],
    pub shifts: &'a [f32],
    pub rotors: &'a [Complex32],
    /// Each region's own gains for the even and the odd channels. If this is empty, the voice's
    /// apply.
    pub channel_gains: &'a [[f32; 2]],
}

/// One layer of a frame or of its peaks, in two of its channels.
pub struct LayerBins<'a> {
    pub frame: &'a Frame,
    pub rows: VoiceRows<'a>,
    pub bins: Range<usize>,
    pub channels: usize,
    pub first_channel: usize,
}

#[repr(C, align(32))]
pub struct OscillatorBlock {
    pub phasors: [[f32; 4]; BLOCK_BINS],
    /// Laid out as `phasors`. Only for regions with gains of their own.
    pub channel_gains: [[f32; 4]; BLOCK_BINS],
    pub rotors_re: [f32; BLOCK_BINS],
    pub rotors_im: [f32; BLOCK_BINS],
    /// From the middle of the cell.
    pub offsets: [f32; BLOCK_BINS],
    /// Numbered by the grid point of their first tap.
    pub cells: [u32; BLOCK_BINS],
    frequencies: [f32; BLOCK_BINS],
}

impl OscillatorBlock {
    pub const SILENT: Self = Self {
        phasors: [[0.0; 4]; BLOCK_BINS],
        channel_gains: [[0.0; 4]; BLOCK_BINS],
        rotors_re: [0.0; BLOCK_BINS],
        rotors_im: [0.0; BLOCK_BINS],
        offsets: [0.0; BLOCK_BINS],
        cells: [0; BLOCK_BINS],
        frequencies: [0.0; BLOCK_BINS],
    };

    /// False if all are zero.
    #[inline(always)]
    pub fn load_phasors(&mut self, layer: &LayerBins, bins: Range<usize>) -> bool {
        let all = &layer.frame.bin_phasors[bins.start * layer.channels..bins.end * layer.channels];
        if layer.channels == 2 {
            for (pair, [left, right]) in self.phasors.iter_mut().zip(all.as_chunks().0) {
                *pair = [left.re, left.im, right.re, right.im];
            }
        } else {
            let bins = all.chunks_exact(layer.channels);
            for (pair, bin) in self.phasors.iter_mut().zip(bins) {
                let left = bin[layer.first_channel];
                let right = bin.get(layer.first_channel + 1).unwrap_or(&Complex32::ZERO);
                *pair = [left.re, left.im, right.re, right.im];
            }
        }
        (self.phasors[..bins.len()].as_flattened().iter()).any(|&value| value != 0.0)
    }

    /// Finds each oscillator's cell, offset and rotor. False if all are silent.
    #[inline(always)]
    pub fn place(
        &mut self,
        layer: &LayerBins,
        voice: usize,
        bins: Range<usize>,
        cells: usize,
    ) -> bool {
        let (frame, rows) = (layer.frame, layer.rows);
        let shifts = &rows.shifts[voice * rows.regions..][..rows.regions];
        let rotors = &rows.rotors[voice * rows.regions..][..rows.regions];
        let count = bins.len().min(BLOCK_BINS);
        let regions = &frame.bin_region[bins.start..][..count];
        let unshifted = &frame.bin_frequency[bins.start..][..count];
        for bin in 0..count {
            let region = regions[bin] as usize - rows.first_region;
            self.frequencies[bin] = unshifted[bin] + shifts[region];
            (self.rotors_re[bin], self.rotors_im[bin]) = (rotors[region].re, rotors[region].im);
        }
        if !rows.channel_gains.is_empty() {
            let gains = &rows.channel_gains[voice * rows.regions..];
            for (lanes, &region) in self.channel_gains.iter_mut().zip(regions) {
                let [even, odd] = gains[region as usize - rows.first_region];
                *lanes = [even, even, odd, odd];
            }
        }
        let fade = rows.voices[voice].nyquist_fade;
        let (scale, mask) = (cells as f32, cells as u32 - 1);
        let mut sounding_bits = 0;
        for bin in 0..count {
            let gain = fade.gain(self.frequencies[bin]);
            let position = if gain > 0.0 {
                self.frequencies[bin] * scale
            } else {
                0.0
            };
            let rounded = (position - 0.5) + ROUNDER;
            self.cells[bin] = rounded.to_bits().wrapping_sub(TAPS_BELOW as u32) & mask;
            self.offsets[bin] = (position - (rounded - ROUNDER)) - 0.5;
            self.rotors_re[bin] *= gain;
            self.rotors_im[bin] *= gain;
            sounding_bits |= self.rotors_re[bin].to_bits() | self.rotors_im[bin].to_bits();
        }
        // The shift drops the sign bit, so that −0 counts as silent.
        sounding_bits << 1 != 0
    }
}
