//! An expansion's copies to rows of shifts and rotors. `crates/opencl/kernels/expand.cl` does the same.

use super::block::VoiceRows;
use crate::expansion::{ENVELOPE_POINTS, MOST_TIMBRE_CHANGE, PhaseLink, VoiceCopy};
use crate::resident::{resident_room, resident_rows};
use crate::{Frame, FrameLayout, FrameVoice, NyquistFade};
use multiversion::multiversion;
use rustfft::num_complex::Complex32;
use sinebank_kernel::{Kernel, Partials, Registers, Uniforms};
use sinebank_math::{ROUNDER, exp2, rotor, wrap_turns};
use std::iter::repeat_n;

/// This many copies are expanded at a time, and share their FFTs.
pub const SLICE_COPIES: usize = 32;

/// Only making one allocates.
pub struct CopyExpander {
    is_stereo: bool,
    half_hop_samples: f32,
    /// One copy's values for each region.
    extra_shifts: Vec<f32>,
    gains: Vec<f32>,
    pans: Vec<f32>,
    own_phases: Vec<u32>,
    /// `None` if the layout has no copies.
    kernel_scratch: Option<KernelScratch>,
    /// The rows of the slice so far.
    voices: Vec<FrameVoice>,
    shifts: Vec<f32>,
    rotors: Vec<Complex32>,
    channel_gains: Vec<[f32; 2]>,
}

struct KernelScratch {
    registers: Registers,
    input_hz: Vec<f32>,
    hz: Vec<f32>,
    gains: Vec<f32>,
}

impl CopyExpander {
    pub fn new(layout: &FrameLayout) -> Self {
        let has_copies = layout.max_copies > 0;
        let regions = if has_copies { layout.max_regions } else { 0 };
        Self {
            is_stereo: layout.channels == 2,
            half_hop_samples: layout.span_samples as f32 / 4.0,
            extra_shifts: resident_room(regions),
            gains: resident_room(regions),
            pans: resident_room(regions),
            own_phases: resident_room(regions),
            kernel_scratch: has_copies.then(|| KernelScratch {
                registers: Registers::default(),
                input_hz: resident_room(regions),
                hz: resident_room(regions),
                gains: resident_room(regions),
            }),
            voices: Vec::with_capacity(SLICE_COPIES),
            shifts: resident_rows(SLICE_COPIES, regions),
            rotors: resident_rows(SLICE_COPIES, regions),
            channel_gains: resident_rows(SLICE_COPIES, regions),
        }
    }

    /// What a copy does to each region of its voice: a further shift in cycles per sample, and a
    /// factor of gain.
    pub fn shape(&mut self, frame: &Frame, copy: &VoiceCopy) -> (&[f32], &[f32]) {
        let expansion = &frame.expansion;
        let (shifts, rotors) = voice_row(frame, copy);
        let voiced = expansion.region_frequency.iter().zip(shifts);
        let extras = voiced.map(|(frequency, shift)| copy.ratio_less_one * (frequency + shift));
        refill(&mut self.extra_shifts, extras);
        refill(&mut self.gains, repeat_n(1.0, frame.region_count));
        refill(&mut self.pans, repeat_n(copy.pan, frame.region_count));
        if let Ok(envelope) = expansion.envelope[..].try_into() {
            write_timbre(&mut self.gains, &expansion.region_frequency, envelope, copy);
            keep_power(&mut self.gains, &expansion.region_level, rotors);
        }
        if let Some(kernel) = &expansion.kernels[copy.kernel as usize] {
            self.run_kernel(kernel, frame, copy);
        }
        (&self.extra_shifts, &self.gains)
    }

    /// Where a copy's kernel takes one partial that has come from `input_hz` to `hz`, with the level
    /// and the age of the nearest region. `None` if it is silenced.
    pub fn move_partial(
        &mut self,
        frame: &Frame,
        copy: &VoiceCopy,
        input_hz: f32,
        hz: f32,
    ) -> Option<f32> {
        let expansion = &frame.expansion;
        let frequency = input_hz * expansion.uniforms.sample_seconds;
        let distances = (expansion.region_frequency.iter()).map(|it| (it - frequency).abs());
        let (region, _) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let (mut hz, mut gain) = ([hz], [1.0]);
        let partials = Partials {
            hz: &mut hz,
            gain: &mut gain,
            pan: &mut [copy.pan],
            input_hz: &[input_hz],
            level: expansion.region_level.get(region..)?,
            age: expansion.region_age_seconds.get(region..)?,
        };
        let kernel = expansion.kernels[copy.kernel as usize].as_ref()?;
        let registers = &mut self.kernel_scratch.as_mut()?.registers;
        kernel.run(registers, &uniforms(frame, copy), partials);
        (gain[0] > 0.0 && hz[0] > 0.0).then_some(hz[0])
    }

    fn run_kernel(&mut self, kernel: &Kernel, frame: &Frame, copy: &VoiceCopy) {
        let Some(scratch) = &mut self.kernel_scratch else {
            return;
        };
        let (expansion, shared) = (&frame.expansion, frame.expansion.uniforms);
        let frequencies = expansion.region_frequency.iter();
        let voiced = (frequencies.clone().zip(voice_row(frame, copy).0))
            .map(|(frequency, shift)| frequency + shift);
        let hz_of = |frequency: f32| frequency.abs() * shared.sample_rate_hz;
        let shifted = (voiced.clone().zip(&self.extra_shifts)).map(|(it, extra)| it + extra);
        refill(&mut scratch.input_hz, frequencies.copied().map(hz_of));
        refill(&mut scratch.hz, shifted.map(hz_of));
        refill(&mut scratch.gains, repeat_n(1.0, frame.region_count));
        let partials = Partials {
            hz: &mut scratch.hz,
            gain: &mut scratch.gains,
            pan: &mut self.pans,
            input_hz: &scratch.input_hz,
            level: &expansion.region_level,
            age: &expansion.region_age_seconds,
        };
        kernel.run(&mut scratch.registers, &uniforms(frame, copy), partials);
        // As a difference, so that a partial that the kernel leaves alone does not move at all.
        for ((extra, voiced), hz) in self.extra_shifts.iter_mut().zip(voiced).zip(&scratch.hz) {
            let before = voiced + *extra;
            *extra += (hz - hz_of(before)) * shared.sample_seconds.copysign(before);
        }
        for (gain, factor) in self.gains.iter_mut().zip(&scratch.gains) {
            *gain *= factor;
        }
    }

    pub(super) fn clear(&mut self) {
        self.voices.clear();
        self.shifts.clear();
        self.rotors.clear();
        self.channel_gains.clear();
    }

    pub(super) fn rows(&self) -> VoiceRows<'_> {
        VoiceRows {
            voices: &self.voices,
            shifts: &self.shifts,
            rotors: &self.rotors,
            channel_gains: &self.channel_gains,
        }
    }

    /// Adds a copy's row. `past` is all the last frame's phases, and `next` is for this copy's.
    pub(super) fn append(
        &mut self,
        frame: &Frame,
        copy: &VoiceCopy,
        nyquist_fade: NyquistFade,
        past: &[u32],
        next: &mut [u32],
    ) {
        self.shape(frame, copy);
        let (expansion, extras) = (&frame.expansion, &self.extra_shifts);
        let past_regions = expansion.uniforms.past_regions as usize;
        let own_past = copy.past as usize * past_regions..(copy.past as usize + 1) * past_regions;
        let has_past = copy.past < expansion.uniforms.past_copies;
        let past = past.get(own_past).filter(|_| has_past).unwrap_or(&[]);
        self.own_phases.resize(frame.region_count, 0);
        let (links, own) = (&expansion.region_links, &mut self.own_phases);
        write_own_phases(own, links, extras, past, copy.start_phase);
        write_centre_phases(next, links, extras, own, copy.relax_phase);

        let (shifts, rotors) = voice_row(frame, copy);
        let start = self.rotors.len();
        self.rotors.extend_from_slice(rotors);
        turn(&mut self.rotors[start..], next, &self.gains);
        advance(next, extras, self.half_hop_samples);
        let totals = (shifts.iter().zip(extras)).map(|(shift, extra)| shift + extra);
        self.shifts.extend(totals);

        let channel_gains = |pan: f32| {
            let pan = if self.is_stereo { pan } else { 0.0 };
            [1.0 - pan, 1.0 + pan].map(|share| copy.gain * share.sqrt())
        };
        if expansion.kernels.iter().any(Option::is_some) {
            (self.channel_gains).extend(self.pans.iter().map(|&pan| channel_gains(pan)));
        }
        self.voices.push(FrameVoice {
            channel_gains: channel_gains(copy.pan),
            nyquist_fade,
        });
    }
}

fn uniforms(frame: &Frame, copy: &VoiceCopy) -> Uniforms {
    let shared = frame.expansion.uniforms;
    Uniforms {
        fundamental: shared.fundamental_hz,
        voice: copy.slot as f32,
        copy: copy.index as f32,
        copies: shared.copies as f32,
        seconds: shared.seconds,
        beats: shared.beats,
        bpm: shared.bpm,
        knobs: shared.knobs,
    }
}

fn voice_row<'a>(frame: &'a Frame, copy: &VoiceCopy) -> (&'a [f32], &'a [Complex32]) {
    let start = copy.voice as usize * frame.region_count;
    let row = start..start + frame.region_count;
    (&frame.region_shift[row.clone()], &frame.region_rotor[row])
}

#[inline(always)]
fn refill(values: &mut Vec<f32>, new: impl Iterator<Item = f32>) {
    values.clear();
    values.extend(new);
}

/// Between 2 and 4 a float's low 22 bits are its fraction, so this needs no conversion.
#[inline(always)]
fn phase_of(turns: f32) -> u32 {
    (wrap_turns(turns) + 3.0).to_bits() << 10
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn write_own_phases(
    own: &mut [u32],
    links: &[PhaseLink],
    extras: &[f32],
    past: &[u32],
    start: u32,
) {
    for ((own, link), extra) in own.iter_mut().zip(links).zip(extras) {
        *own = phase_of(extra * link.lead_samples);
    }
    for (own, link) in own.iter_mut().zip(links) {
        *own = own.wrapping_add(*past.get(link.past as usize).unwrap_or(&start));
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn write_centre_phases(
    phases: &mut [u32],
    links: &[PhaseLink],
    extras: &[f32],
    own: &[u32],
    relax: i32,
) {
    for ((phase, link), extra) in phases.iter_mut().zip(links).zip(extras) {
        let root = link.root as usize;
        let locked = own[root].wrapping_add(phase_of((extras[root] - extra) * link.meet_samples));
        *phase = locked.wrapping_sub((locked as i32).max(-relax).min(relax) as u32);
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn turn(rotors: &mut [Complex32], phases: &[u32], gains: &[f32]) {
    for ((value, &phase), &gain) in rotors.iter_mut().zip(phases).zip(gains) {
        *value *= rotor(phase as i32 as f32 / (1u64 << 32) as f32) * gain;
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn advance(phases: &mut [u32], extras: &[f32], samples: f32) {
    for (phase, extra) in phases.iter_mut().zip(extras) {
        *phase = phase.wrapping_add(phase_of(extra * samples));
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn write_timbre(
    gains: &mut [f32],
    frequencies: &[f32],
    envelope: &[f32; ENVELOPE_POINTS],
    copy: &VoiceCopy,
) {
    let level = |place: f32| {
        let place = place.min(ENVELOPE_POINTS as f32 - 1.001);
        let floor = (place - 0.5) + ROUNDER;
        let at = |step: usize| envelope[(floor.to_bits() as usize + step) % ENVELOPE_POINTS];
        at(0) + (place - (floor - ROUNDER)) * (at(1) - at(0))
    };
    for (gain, frequency) in gains.iter_mut().zip(frequencies) {
        let root = frequency.abs().sqrt();
        *gain = level(root * copy.envelope_to) - level(root * copy.envelope_from);
    }
    for gain in gains {
        *gain = exp2(gain.clamp(-MOST_TIMBRE_CHANGE, MOST_TIMBRE_CHANGE));
    }
}

/// Scales `gains` so that they leave the voice's power as it was.
#[multiversion(targets("x86_64+avx2+fma"))]
fn keep_power(gains: &mut [f32], levels: &[f32], rotors: &[Complex32]) {
    let (mut before, mut after) = (f32::MIN_POSITIVE, f32::MIN_POSITIVE);
    for ((gain, level), rotor) in gains.iter().zip(levels).zip(rotors) {
        let power = level * level * rotor.norm_sqr();
        before += power;
        after += power * gain * gain;
    }
    let make_up = (before / after).sqrt();
    gains.iter_mut().for_each(|gain| *gain *= make_up);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phases_wrap_and_powers_of_two_are_close() {
        assert_eq!([0.0, 7.25, -0.25].map(phase_of), [0, 1 << 30, 3 << 30]);
        for power in (-40..=40).map(|tenths| tenths as f32 / 10.0) {
            assert!((exp2(power) / power.exp2() - 1.0).abs() < 4e-6, "{power}");
        }
    }
}
