//! A steady sinusoid, and how it shows in a spectrum.

use rustfft::num_complex::Complex32;
use sinebank_math::{MAX_CHANNELS, rotor, wrap_turns};
use std::f32::consts::PI;

#[derive(Clone, Copy, Default)]
pub struct Sinusoid {
    /// Cycles per sample.
    pub frequency: f32,
    /// Its amplitude and phase in each channel.
    pub phasors: [Complex32; MAX_CHANNELS],
}

impl Sinusoid {
    pub fn power(&self) -> f32 {
        self.phasors.iter().map(Complex32::norm_sqr).sum()
    }

    /// As it will be that much later.
    pub fn after(self, samples: f32) -> Self {
        let turn = rotor(wrap_turns(self.frequency * samples));
        Self {
            phasors: self.phasors.map(|phasor| phasor * turn),
            ..self
        }
    }
}

/// Under no window, a bin's share of a sinusoid that lies `offset` bins away.
#[inline(always)]
pub fn sinc(offset: f32) -> f32 {
    let offset = offset.abs().max(1e-3);
    rotor(wrap_turns(offset / 2.0)).im / (PI * offset)
}

/// The same under a Hann window.
#[inline(always)]
pub fn hann_lobe(offset: f32) -> f32 {
    let rest = 1.0 - offset * offset;
    let lobe = 0.5 * sinc(offset) / rest;
    if rest.abs() < 1e-3 { 0.25 } else { lobe }
}

/// How far a sinusoid lies above the middle one of three bins, from their magnitudes. It is exact
/// under a Hann window.
pub fn hann_offset([below, here, above]: [f32; 3]) -> f32 {
    2.0 * (above - below) / (below + 2.0 * here + above + f32::MIN_POSITIVE)
}
