//! An expansion's copies to rows of shifts and rotors. `crates/opencl/kernels/expand.cl` does the same.

use super::slice::CopySlice;
use super::timbre::Timbre;
use crate::expansion::{PhaseLink, VoiceCopy};
use crate::resident::resident_room;
use crate::{Frame, FrameLayout, FrameVoice, NyquistFade};
use multiversion::multiversion;
use rustfft::num_complex::Complex32;
use sinebank_kernel::{Kernel, Partials, Registers, Uniforms};
use sinebank_math::{rotor, wrap_turns};
use std::iter::repeat_n;
use std::ops::Range;

/// Only making one allocates.
pub struct CopyExpander {
    is_stereo: bool,
    half_hop_samples: f32,
    /// One copy's values for each region.
    extra_shifts: Vec<f32>,
    gains: Vec<f32>,
    pans: Vec<f32>,
    own_phases: Vec<u32>,
    /// From each region's root: how much further it is shifted, times the time to their meeting.
    lock_turns: Vec<f32>,
    timbre: Timbre,
    /// `None` if the layout has no copies.
    kernel_scratch: Option<KernelScratch>,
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
            lock_turns: resident_room(regions),
            timbre: Timbre::new(regions),
            kernel_scratch: has_copies.then(|| KernelScratch {
                registers: Registers::default(),
                input_hz: resident_room(regions),
                hz: resident_room(regions),
                gains: resident_room(regions),
            }),
        }
    }

    /// What a copy does to each region of its voice: a further shift in cycles per sample, and a
    /// factor of gain.
    pub fn shape(&mut self, frame: &Frame, copy: &VoiceCopy) -> (&[f32], &[f32]) {
        self.timbre.forget();
        self.shape_row(
            &RegionRow::new(frame, copy, 0..frame.region_count),
            frame,
            copy,
        );
        (&self.extra_shifts, &self.gains)
    }

    fn shape_row(&mut self, row: &RegionRow, frame: &Frame, copy: &VoiceCopy) {
        let expansion = &frame.expansion;
        let voiced = row.frequencies.iter().zip(row.shifts);
        let extras = voiced.map(|(frequency, shift)| copy.ratio_less_one * (frequency + shift));
        refill(&mut self.extra_shifts, extras);
        refill(&mut self.gains, repeat_n(1.0, row.shifts.len()));
        if let Ok(envelope) = expansion.envelope[..].try_into() {
            (self.timbre).write_gains(&mut self.gains, row, envelope, copy);
        }
        if expansion.kernels.iter().any(Option::is_some) {
            refill(&mut self.pans, repeat_n(copy.pan, row.shifts.len()));
        }
        if let Some(kernel) = &expansion.kernels[copy.kernel as usize] {
            self.run_kernel(kernel, row, frame, copy);
        }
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

    fn run_kernel(&mut self, kernel: &Kernel, row: &RegionRow, frame: &Frame, copy: &VoiceCopy) {
        let Some(scratch) = &mut self.kernel_scratch else {
            return;
        };
        let (frequencies, shared) = (row.frequencies.iter(), frame.expansion.uniforms);
        let voiced =
            (frequencies.clone().zip(row.shifts)).map(|(frequency, shift)| frequency + shift);
        let hz_of = |frequency: f32| frequency.abs() * shared.sample_rate_hz;
        let shifted = (voiced.clone().zip(&self.extra_shifts)).map(|(it, extra)| it + extra);
        refill(&mut scratch.input_hz, frequencies.copied().map(hz_of));
        refill(&mut scratch.hz, shifted.map(hz_of));
        refill(&mut scratch.gains, repeat_n(1.0, row.shifts.len()));
        let partials = Partials {
            hz: &mut scratch.hz,
            gain: &mut scratch.gains,
            pan: &mut self.pans,
            input_hz: &scratch.input_hz,
            level: row.levels,
            age: row.ages_seconds,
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

    /// Adds a copy to a slice. `past` and `next` are its own phases.
    pub(super) fn append(
        &mut self,
        frame: &Frame,
        copy: &VoiceCopy,
        nyquist_fade: NyquistFade,
        (past, next): (&[u32], &mut [u32]),
        slice: &mut CopySlice,
    ) {
        if slice.voices.is_empty() {
            self.timbre.forget();
        }
        let row = RegionRow::new(frame, copy, slice.regions.clone());
        self.shape_row(&row, frame, copy);
        let (expansion, extras) = (&frame.expansion, &self.extra_shifts);
        self.own_phases.resize(extras.len(), 0);
        let (links, own) = (row.links, &mut self.own_phases);
        write_own_phases(own, links, extras, past, copy.start_phase);
        self.lock_turns.resize(extras.len(), 0.0);
        write_centre_phases(
            next,
            &mut self.lock_turns,
            links,
            extras,
            own,
            copy.relax_phase,
        );

        let start = slice.rotors.len();
        slice.rotors.extend_from_slice(row.rotors);
        turn(&mut slice.rotors[start..], next, &self.gains);
        advance(next, extras, self.half_hop_samples);
        let totals = (row.shifts.iter().zip(extras)).map(|(shift, extra)| shift + extra);
        slice.shifts.extend(totals);

        let channel_gains = |pan: f32| {
            let pan = if self.is_stereo { pan } else { 0.0 };
            [1.0 - pan, 1.0 + pan].map(|share| copy.gain * share.sqrt())
        };
        if expansion.kernels.iter().any(Option::is_some) {
            (slice.channel_gains).extend(self.pans.iter().map(|&pan| channel_gains(pan)));
        }
        slice.voices.push(FrameVoice {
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

/// The regions that one copy plays, as its voice has them.
pub(super) struct RegionRow<'a> {
    pub frequencies: &'a [f32],
    pub levels: &'a [f32],
    ages_seconds: &'a [f32],
    links: &'a [PhaseLink],
    shifts: &'a [f32],
    pub rotors: &'a [Complex32],
}

impl<'a> RegionRow<'a> {
    fn new(frame: &'a Frame, copy: &VoiceCopy, regions: Range<usize>) -> Self {
        let (expansion, voice) = (&frame.expansion, copy.voice as usize * frame.region_count);
        Self {
            frequencies: &expansion.region_frequency[regions.clone()],
            levels: &expansion.region_level[regions.clone()],
            ages_seconds: &expansion.region_age_seconds[regions.clone()],
            links: &expansion.region_links[regions.clone()],
            shifts: &frame.region_shift[voice..][regions.clone()],
            rotors: &frame.region_rotor[voice..][regions],
        }
    }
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
    lock_turns: &mut [f32],
    links: &[PhaseLink],
    extras: &[f32],
    own: &[u32],
    relax: i32,
) {
    // In two loops, since only the second vectorises.
    let roots = phases.iter_mut().zip(&mut *lock_turns);
    for (((phase, turns), link), extra) in roots.zip(links).zip(extras) {
        let root = link.root as usize;
        (*phase, *turns) = (own[root], (extras[root] - extra) * link.meet_samples);
    }
    for (phase, &turns) in phases.iter_mut().zip(&*lock_turns) {
        let locked = phase.wrapping_add(phase_of(turns));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phases_wrap() {
        assert_eq!([0.0, 7.25, -0.25].map(phase_of), [0, 1 << 30, 3 << 30]);
    }
}
