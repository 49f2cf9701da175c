//! What a device's answer to a frame must look like.
//!
//! The checksums catch a damaged upload, and samples that are stale or were damaged after they were
//! summed. The middle sample, which needs no sines, catches wrong arithmetic. For copies it would cost
//! as much as expanding them, so their blocks have only the checksums.

use super::packing::checksum;
use crate::{Frame, FrameLayout};
use multiversion::multiversion;
use rustfft::num_complex::Complex32;

/// As a share of the largest value that the frame's oscillators could add up to.
const TOLERANCE: f32 = 1e-4;
/// Devices may flush denormals.
const SMALLEST_TOLERANCE: f32 = 1e-20;

pub struct Expectation {
    /// The CPU's whole answer, for the few frames that are compared in full.
    pub audit: Option<Vec<f32>>,
    middle_at: usize,
    middle: f32,
    tolerance: f32,
}

/// Neighbouring bins of one region and layer.
struct RegionRun {
    bins: std::ops::Range<usize>,
    region: usize,
    /// The lowest and the highest.
    frequencies: [f32; 2],
    compensation: f32,
    sum: Complex32,
    size: f32,
}

pub struct Checker {
    layout: FrameLayout,
    largest_compensation: f32,
    runs: Vec<RegionRun>,
}

impl Checker {
    pub fn new(layout: &FrameLayout) -> Self {
        let gains = layout.window_compensation.iter().flatten();
        Self {
            layout: layout.clone(),
            largest_compensation: gains.fold(0.0, |largest, gain| gain.abs().max(largest)),
            runs: Vec::new(),
        }
    }

    /// The channels are checked in turn, by the frame's number.
    pub fn expect(&mut self, frame: &Frame, number: u32) -> Expectation {
        let (channels, span) = (self.layout.channels, self.layout.span_samples);
        let channel = number as usize % channels;
        let phasor = |bin: usize| frame.bin_phasors[bin * channels + channel];
        self.runs.clear();
        for (bins, compensation) in frame.layers().zip(&self.layout.window_compensation) {
            let mut start = bins.start;
            for regions in frame.bin_region[bins].chunk_by(|a, b| a == b) {
                let bins = start..start + regions.len();
                start = bins.end;
                let all = &frame.bin_phasors[bins.start * channels..bins.end * channels];
                self.runs.push(RegionRun {
                    region: regions[0] as usize,
                    frequencies: (frame.bin_frequency[bins.clone()].iter())
                        .fold([f32::MAX, f32::MIN], |[low, high], &at| {
                            [low.min(at), high.max(at)]
                        }),
                    compensation: compensation[span / 2],
                    sum: bins.clone().map(phasor).sum(),
                    size: all.iter().map(Complex32::l1_norm).sum(),
                    bins,
                });
            }
        }
        let (mut middle, mut size) = (0.0, 0.0);
        for (index, voice) in frame.voices.iter().enumerate() {
            let shifts = &frame.region_shift[index * frame.region_count..];
            let rotors = &frame.region_rotor[index * frame.region_count..];
            let (mut voice_middle, mut voice_size) = (0.0, 0.0);
            for run in &self.runs {
                let (shift, rotor) = (shifts[run.region], rotors[run.region]);
                let gain = |frequency: f32| voice.nyquist_fade.gain(frequency + shift);
                let [low, high] = run.frequencies;
                let sum = if low + shift >= voice.nyquist_fade.silent_from {
                    continue;
                } else if gain(low) == 1.0 && gain(high) == 1.0 {
                    run.sum
                } else {
                    let faded = |bin| phasor(bin) * gain(frame.bin_frequency[bin]);
                    run.bins.clone().map(faded).sum()
                };
                voice_middle += run.compensation * (sum * rotor).re;
                voice_size += run.size * rotor.l1_norm();
            }
            let gains = voice.channel_gains;
            middle += voice_middle * gains[channel % 2];
            size += voice_size * gains[0].abs().max(gains[1].abs());
        }
        Expectation {
            audit: None,
            middle_at: channel * span + span / 2,
            middle,
            tolerance: TOLERANCE * size * self.largest_compensation + SMALLEST_TOLERANCE,
        }
    }
}

impl Expectation {
    pub fn is_met(&self, samples: &[f32]) -> bool {
        let near = |(sample, expected): (&f32, &f32)| (sample - expected).abs() <= self.tolerance;
        near((&samples[self.middle_at], &self.middle))
            && (self.audit.iter()).all(|audit| samples.iter().zip(audit).all(near))
    }
}

/// Whether a block's samples are finite and match their checksums. Its padding is zeros, which add
/// nothing to those.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn is_intact(
    samples: &[f32],
    checksums: &[u32],
    tag: u32,
    upload_sums: &[u32],
    group_items: usize,
) -> bool {
    let words: &[u32] = bytemuck::cast_slice(samples);
    let expected = (words.chunks(group_items).zip(upload_sums).enumerate())
        .map(|(group, (words, &sum))| checksum(tag, group * group_items, words).wrapping_add(sum));
    expected.eq(checksums.iter().copied())
        && (samples.iter()).fold(true, |finite, sample| finite & sample.is_finite())
}
