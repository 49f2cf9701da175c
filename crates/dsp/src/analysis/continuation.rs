//! Fits sinusoids to the steady partials of a window and continues them past its end.

use super::close_partials::MAX_CLOSE_PARTIALS;
use super::sinusoid::{Sinusoid, hann_lobe};
use super::sinusoid_sum::SinusoidSum;
use super::spectrum::{InputSpectrum, Spectrum, Workspace, find_peaks};
use rustfft::num_complex::Complex32;
use sinebank_math::simd::{LANES, first_lanes};
use sinebank_math::{exp2, rotor, vectorised, wrap_turns};
use std::f32::consts::{FRAC_PI_2, LOG2_E};

/// On a steady sinusoid, the bins of the main lobe agree on its frequency to within this.
const AGREEMENT_BINS: f32 = 0.1;
/// A partial whose energy lies a share `t` of the window's length after its centre grows by
/// about `exp(GROWTH_PER_SHARE * t)` between the centre and the end.
const GROWTH_PER_SHARE: f32 = 15.0;

/// The time that the sinusoids are played over.
pub struct Span {
    pub samples: usize,
    /// How much of it lies before the window's end.
    pub lead_samples: usize,
    /// How much of its own end fades out.
    pub fade_samples: usize,
}

pub struct Continuation {
    peaks: Vec<u32>,
    frequencies: Vec<f32>,
    /// Channel by channel for each frequency.
    phasors: Vec<Complex32>,
    sum: SinusoidSum,
    /// One span for each channel in turn.
    samples: Vec<f32>,
    span: Span,
}

impl Continuation {
    /// It shares the `past`'s workspace.
    pub fn new(past: &mut InputSpectrum, channels: usize, span: Span) -> Self {
        let fade = (0..span.samples).map(|n| {
            fade_out(
                (n + span.fade_samples).saturating_sub(span.samples),
                span.fade_samples,
            )
        });
        let sum = SinusoidSum::new(&Vec::from_iter(fade));
        past.workspace = Workspace::new([&past.spectrum.fft, &sum.fft]);
        let most = past.spectrum.power.len() + MAX_CLOSE_PARTIALS;
        Self {
            peaks: Vec::with_capacity(most),
            frequencies: Vec::with_capacity(most),
            phasors: Vec::with_capacity(most * channels),
            sum,
            samples: vec![0.0; channels * span.samples],
            span,
        }
    }

    pub fn span(&self, channel: usize) -> &[f32] {
        &self.samples[channel * self.span.samples..][..self.span.samples]
    }

    /// The `known` sinusoids, as at the window's end, take the place of the peaks that they make.
    pub fn fit(&mut self, past: &mut InputSpectrum, known: impl Iterator<Item = Sinusoid> + Clone) {
        let (window, channels) = (&past.spectrum, self.samples.len() / self.span.samples);
        let to_middle_samples =
            (window.window_samples() + self.span.samples) / 2 - self.span.lead_samples;
        self.frequencies.clear();
        self.phasors.clear();
        find_peaks(&window.power, &mut self.peaks);
        for peaks in self.peaks.chunks(LANES) {
            let fit = PeakFit::new(window, peaks, to_middle_samples as f32);
            for lane in (0..peaks.len()).filter(|&lane| fit.is_steady[lane]) {
                let peak = peaks[lane] as usize;
                let is_near =
                    |it: Sinusoid| (it.frequency / window.bin_width() - peak as f32).abs() < 2.0;
                if !known.clone().any(is_near) {
                    let phasor = |channel| window.phasor(channel, peak) * fit.changes[lane];
                    self.frequencies.push(fit.frequencies[lane]);
                    self.phasors.extend((0..channels).map(phasor));
                }
            }
        }
        for sinusoid in known {
            let later = sinusoid.after((to_middle_samples - window.window_samples() / 2) as f32);
            self.frequencies.push(later.frequency);
            self.phasors.extend(&later.phasors[..channels]);
        }
        (self.sum).render(
            &self.frequencies,
            &self.phasors,
            &mut self.samples,
            &mut past.workspace,
        );
    }
}

/// A sinusoid for each of up to `LANES` peaks.
#[derive(Default)]
struct PeakFit {
    is_steady: [bool; LANES],
    frequencies: [f32; LANES],
    /// What turns the peak's phasor into the sinusoid's, `samples` after the window's centre.
    changes: [Complex32; LANES],
}

impl PeakFit {
    fn new(window: &Spectrum, peaks: &[u32], samples: f32) -> Self {
        let (found, power, width) = (window.reassign(peaks), &*window.power, window.bin_width());
        let [below, here, above] = found.offset_bins;
        let (mut fit, mut leans_up, bins) = (Self::default(), [false; LANES], first_lanes(peaks));
        for (leans_up, &peak) in leans_up.iter_mut().zip(peaks) {
            *leans_up = power[peak as usize + 1] > power[peak as usize - 1];
        }
        vectorised!(_ => for lane in 0..LANES {
            let offset = here[lane];
            let second = if leans_up[lane] { above[lane] + 1.0 } else { below[lane] - 1.0 };
            let steadiness = 1.0 / (1.0 + ((second - offset) / AGREEMENT_BINS).powi(4));
            // Growth is not carried on: it is mostly an attack that has already ended.
            let decay = exp2(found.delay[lane].min(0.0) * (GROWTH_PER_SHARE * LOG2_E));
            let frequency = (bins[lane] as i32 as f32 + offset) * width;
            let gain = steadiness * decay / hann_lobe(offset);
            fit.is_steady[lane] = (steadiness >= 0.02) & (offset.abs() <= 0.75);
            fit.frequencies[lane] = frequency;
            fit.changes[lane] = rotor(wrap_turns(frequency * samples)) * gain;
        });
        fit
    }
}

pub fn fade_out(sample: usize, length_samples: usize) -> f32 {
    (FRAC_PI_2 * sample as f32 / length_samples as f32)
        .cos()
        .powi(2)
}
