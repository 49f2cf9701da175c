//! A frame of oscillators: all that an engine needs to render a short span of sound.
//!
//! Every voice plays every bin. For voice `v`, a bin `k` on region `h` in layer `l`, and channel `c`,
//! the oscillator adds this to sample `n` of the span, where `t = n - span / 2`:
//!
//! ```text
//! f = bin_frequency[k] + region_shift[v][h]                    (an f32 sum, in cycles per sample)
//! a = bin_phasors[k][c] * region_rotor[v][h] * channel_gains[c % 2] * nyquist_fade.gain(f)
//! window_compensation[l][n] * Re(a * exp(2πi f t))
//! ```
//!
//! If the frame has an [`Expansion`], its copies play in place of the voices, into a block for each bus.

use crate::expansion::{Expansion, KERNELS_AT_ONCE, MAX_BUSES};
use crate::nyquist_fade::NyquistFade;
use crate::resident::{resident_room, resident_rows};
use bytemuck::{Pod, Zeroable};
use rustfft::num_complex::Complex32;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What all the frames of one stream have in common.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameLayout {
    pub channels: usize,
    /// Even, but not always a power of two.
    pub span_samples: usize,
    /// For each layer, the gain at each sample of the span that undoes its analysis window. The
    /// last layer is for plain sinusoids, and its gain is 1.
    pub window_compensation: Vec<Vec<f32>>,
    pub max_bins: usize,
    pub max_regions: usize,
    pub max_voices: usize,
    /// Of all voices together.
    pub max_copies: usize,
}

impl FrameLayout {
    /// A block is one span for each channel in turn.
    pub fn block_samples(&self) -> usize {
        self.channels * self.span_samples
    }

    /// The most samples that a frame is rendered to.
    pub fn max_samples(&self) -> usize {
        self.block_samples() * self.max_copies.clamp(1, MAX_BUSES)
    }

    /// The most phases that a frame's copies leave.
    pub fn max_phases(&self) -> usize {
        KERNELS_AT_ONCE * self.max_copies * self.max_regions
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FrameVoice {
    /// For the even and the odd channels.
    pub channel_gains: [f32; 2],
    pub nyquist_fade: NyquistFade,
}

/// The vectors are made at full capacity, so that filling a frame never allocates.
#[derive(Debug)]
pub struct Frame {
    /// For each layer, one past its last bin. The engines are fastest when frequencies ascend. A
    /// swarm's peaks follow in a second set of the same layers.
    pub layer_ends: Vec<u32>,
    /// Cycles per sample, 0 to 0.5, before any shift.
    pub bin_frequency: Vec<f32>,
    pub bin_region: Vec<u32>,
    /// Amplitude and phase at the middle of the span, at `bin * channels + channel`.
    pub bin_phasors: Vec<Complex32>,
    pub region_count: usize,
    pub voices: Vec<FrameVoice>,
    /// Cycles per sample, at `voice * region_count + region`. The shifted frequency can be negative
    /// or far past Nyquist.
    pub region_shift: Vec<f32>,
    /// Gain and added phase, laid out as `region_shift`.
    pub region_rotor: Vec<Complex32>,
    pub expansion: Expansion,
}

impl Frame {
    pub fn new(layout: &FrameLayout) -> Self {
        Self {
            layer_ends: Vec::with_capacity(2 * layout.window_compensation.len()),
            bin_frequency: resident_room(layout.max_bins),
            bin_region: resident_room(layout.max_bins),
            bin_phasors: resident_room(layout.max_bins * layout.channels),
            region_count: 0,
            voices: Vec::with_capacity(layout.max_voices),
            region_shift: resident_rows(layout.max_voices, layout.max_regions),
            region_rotor: resident_rows(layout.max_voices, layout.max_regions),
            expansion: Expansion::new(layout.max_copies, layout.max_regions),
        }
    }

    /// Leaves a silent frame, with no layers.
    pub fn clear(&mut self) {
        self.layer_ends.clear();
        self.bin_frequency.clear();
        self.bin_region.clear();
        self.bin_phasors.clear();
        self.region_count = 0;
        self.voices.clear();
        self.region_shift.clear();
        self.region_rotor.clear();
        self.expansion.clear();
    }

    /// Takes all but the bins from `other`. Does not allocate if both are of one layout.
    pub fn copy_voices_from(&mut self, other: &Self) {
        self.region_count = other.region_count;
        self.voices.clone_from(&other.voices);
        self.region_shift.clone_from(&other.region_shift);
        self.region_rotor.clone_from(&other.region_rotor);
        self.expansion.copy_from(&other.expansion);
    }

    /// How many blocks the frame is rendered to.
    pub fn block_count(&self) -> usize {
        self.expansion.buses.len().max(1)
    }

    pub fn oscillator_count(&self) -> usize {
        let peak_copies = self.expansion.peaks.copies;
        let whole_copies = (self.expansion.copies.len() - peak_copies).max(self.voices.len());
        let [whole_bins, peak_bins] = self.tier_bins();
        whole_bins * whole_copies + peak_bins * peak_copies
    }

    /// Names the first invariant that the frame breaks. The renderer asserts this in debug builds.
    pub fn check(&self, layout: &FrameLayout) -> Result<(), &'static str> {
        let (bins, voices) = (self.bin_frequency.len(), self.voices.len());
        let voice_regions = voices * self.region_count;
        let voice_values: &[f32] = bytemuck::cast_slice(&self.voices);
        let phasors = self.bin_phasors.iter().chain(&self.region_rotor);
        let mut values = (self.bin_frequency.iter().chain(&self.region_shift))
            .chain(voice_values)
            .chain(phasors.flat_map(|phasor| [&phasor.re, &phasor.im]));
        let ensure = |holds: bool, rule| if holds { Ok(()) } else { Err(rule) };
        let fits = bins <= layout.max_bins
            && self.region_count <= layout.max_regions
            && voices <= layout.max_voices
            && (self.tier_layers())
                .into_iter()
                .all(|layers| layers.count() <= layout.window_compensation.len());
        ensure(fits, "the frame fits its layout")?;
        let end = self.layer_ends.last().map_or(0, |&end| end as usize);
        let is_covered = self.layer_ends.is_sorted() && end == bins;
        ensure(is_covered, "the layers ascend and cover the bins")?;
        ensure(
            self.bin_region.len() == bins && self.bin_phasors.len() == bins * layout.channels,
            "each bin has a region, and a phasor for each channel",
        )?;
        let exist = (self.bin_region.iter()).all(|&it| (it as usize) < self.region_count);
        ensure(exist, "each bin's region exists")?;
        ensure(
            [self.region_shift.len(), self.region_rotor.len()] == [voice_regions; 2],
            "each voice has a shift and a rotor for each region",
        )?;
        let matches = !self.expansion.is_active()
            || (self.expansion.is_well_formed(voices, self.region_count)
                && self.expansion.copies.len() <= KERNELS_AT_ONCE * layout.max_copies);
        ensure(matches, "the expansion's tables match the frame")?;
        ensure(values.all(|it| it.is_finite()), "every value is finite")
    }

    /// The bins of each layer.
    pub fn layers(&self) -> impl Iterator<Item = Range<usize>> + Clone + '_ {
        let starts = std::iter::once(&0).chain(&self.layer_ends);
        starts
            .zip(&self.layer_ends)
            .map(|(&start, &end)| start as usize..end as usize)
    }

    /// How many bins the whole frame has, and how many follow them for its peaks.
    pub(crate) fn tier_bins(&self) -> [usize; 2] {
        (self.tier_layers()).map(|layers| layers.map(|bins| bins.len()).sum())
    }

    /// The layers of the whole frame, and those of its peaks.
    pub(crate) fn tier_layers(&self) -> [impl Iterator<Item = Range<usize>> + Clone + '_; 2] {
        let peaks = self.expansion.peaks.layers;
        let whole = self.layer_ends.len() - peaks;
        [(0, whole), (whole, peaks)].map(|(first, count)| self.layers().skip(first).take(count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Load;

    #[test]
    fn check_names_each_broken_invariant() {
        let load = Load::studio(512, 2);
        let layout = load.layout();
        assert_eq!(load.frame(1).check(&layout), Ok(()));
        assert_eq!(Frame::new(&layout).check(&layout), Ok(()));
        let broken = |damage: fn(&mut Frame)| {
            let mut frame = load.frame(1);
            damage(&mut frame);
            frame.check(&layout).unwrap_err()
        };
        assert!(broken(|frame| frame.region_count += 1).contains("fits"));
        assert!(broken(|frame| frame.layer_ends.swap(0, 1)).contains("ascend"));
        assert!(broken(|frame| _ = frame.bin_phasors.pop()).contains("phasor"));
        assert!(broken(|frame| frame.bin_region[3] = 9999).contains("exists"));
        assert!(broken(|frame| _ = frame.voices.pop()).contains("rotor"));
        assert!(
            broken(|frame| frame.expansion.copies.push(Default::default())).contains("expansion")
        );
        assert!(broken(|frame| frame.region_rotor[5].im = f32::NAN).contains("finite"));
    }
}
