//! The gridding step of the non-uniform FFT: oscillators to a spectrum, for one layer and two
//! channels.

use super::block::{BLOCK_BINS, LayerBins, OscillatorBlock};
use super::lanes::Lanes;
use super::taps::{self, POWERS, TAPS};
use crate::FrameVoice;
use rustfft::num_complex::Complex32;
use std::array::from_fn;

/// Neighbouring bins often share a cell. Visiting them this far apart avoids store-forwarding
/// stalls.
const STRIDE_BINS: usize = 16;
/// Cells are marked as used in groups of this many.
const GROUP_CELLS: usize = 8;

/// For each power of the offset, a complex sum for each of two channels.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct CellMoments([[f32; 8]; POWERS / 2]);

/// For each power, its weight in each pair of taps.
type Weights = [[[f32; 8]; TAPS / 2]; POWERS];

/// All zero between layers.
pub struct Spreader {
    /// They cover a whole period of frequency, so negative frequencies wrap by themselves.
    cells: Vec<CellMoments>,
    used_groups: Vec<bool>,
    weights: Weights,
    block: Box<OscillatorBlock>,
}

impl Spreader {
    pub fn new(cells: usize) -> Self {
        let polynomials: [_; TAPS] = from_fn(taps::polynomial);
        Self {
            cells: vec![CellMoments::default(); cells],
            used_groups: vec![false; cells / GROUP_CELLS],
            weights: from_fn(|power| {
                from_fn(|pair| from_fn(|lane| polynomials[2 * pair + lane / 4][power] as f32))
            }),
            block: Box::new(OscillatorBlock::SILENT),
        }
    }

    /// Makes a spectrum whose inverse FFT has one channel as its real part and the other as its
    /// imaginary part, at twice their level. `spectrum` is one point longer than the FFT. False if
    /// nothing sounds.
    #[inline(always)]
    pub(super) fn spread<L: Lanes>(
        &mut self,
        parts: &[LayerBins],
        spectrum: &mut [Complex32],
    ) -> bool {
        let mut sounds = false;
        for part in parts {
            sounds |= self.add_bins::<L>(part);
        }
        if sounds {
            self.empty_cells::<L>(spectrum);
        }
        sounds
    }

    #[inline(always)]
    fn add_bins<L: Lanes>(&mut self, layer: &LayerBins) -> bool {
        let mut sounds = false;
        for start in layer.bins.clone().step_by(BLOCK_BINS) {
            let bins = start..layer.bins.end.min(start + BLOCK_BINS);
            if !self.block.load_phasors(layer, bins.clone()) {
                continue;
            }
            for (index, voice) in layer.rows.voices.iter().enumerate() {
                if !(self.block).place(layer, index, bins.clone(), self.cells.len()) {
                    continue;
                }
                if layer.rows.channel_gains.is_empty() {
                    self.add_block::<L, false>(voice, bins.len());
                } else {
                    self.add_block::<L, true>(voice, bins.len());
                }
                sounds = true;
            }
        }
        sounds
    }

    #[inline(always)]
    fn add_block<L: Lanes, const OWN_GAINS: bool>(&mut self, voice: &FrameVoice, bins: usize) {
        let [left, right] = voice.channel_gains;
        let voice_gains = L::twice(&[left, left, right, right]);
        let (block, cells, used) = (&*self.block, &mut *self.cells, &mut *self.used_groups);
        let bins = bins.min(BLOCK_BINS);
        for mut bin in 0..STRIDE_BINS {
            while bin < bins {
                let cell = block.cells[bin] as usize;
                let offset = L::splat(block.offsets[bin]);
                let square = offset.mul(offset);
                let phasor = L::twice(&block.phasors[bin])
                    .rotate(block.rotors_re[bin], block.rotors_im[bin]);
                let gains = if OWN_GAINS {
                    L::twice(&block.channel_gains[bin])
                } else {
                    voice_gains
                };
                let mut powers = gains.join(gains.mul(offset));
                for sums in &mut cells[cell].0 {
                    phasor.mul_add(powers, L::load(sums)).store(sums);
                    powers = powers.mul(square);
                }
                used[cell / GROUP_CELLS] = true;
                bin += STRIDE_BINS;
            }
        }
    }

    #[inline(always)]
    fn empty_cells<L: Lanes>(&mut self, spectrum: &mut [Complex32]) {
        spectrum.fill(Complex32::ZERO);
        let size = self.cells.len();
        let groups = self.cells.as_chunks_mut::<GROUP_CELLS>().0;
        // A group's taps reach into the next group's points.
        let mut points = GridWindow([[0.0; 4]; 2 * GROUP_CELLS]);
        let mut overhangs = false;
        for (group, (cells, used)) in groups.iter_mut().zip(&mut self.used_groups).enumerate() {
            let used = std::mem::take(used);
            if used {
                points.add_taps::<L>(cells, &self.weights);
                *cells = Default::default();
            }
            if used || overhangs {
                points.flush_group(spectrum, group * GROUP_CELLS);
            }
            overhangs = used;
        }
        if overhangs {
            points.flush_group(spectrum, 0);
        }
        let spare = spectrum[size];
        spectrum[0] += spare;
    }
}

/// A window on the grid, with a complex number for each of two channels at each point.
#[repr(align(32))]
struct GridWindow([[f32; 4]; 2 * GROUP_CELLS]);

impl GridWindow {
    #[inline(always)]
    fn add_taps<L: Lanes>(&mut self, cells: &[CellMoments; GROUP_CELLS], weights: &Weights) {
        // Even cells first: a load that straddles two fresh stores would stall.
        for parity in 0..2 {
            for index in (0..GROUP_CELLS / 2).map(|half| 2 * half + parity) {
                let mut taps = [L::splat(0.0); TAPS / 2];
                let moments = cells[index].0.as_flattened().as_chunks::<4>().0;
                for (moment, weights) in moments.iter().zip(weights) {
                    for (tap, weight) in taps.iter_mut().zip(weights) {
                        *tap = L::twice(moment).mul_add(L::load(weight), *tap);
                    }
                }
                let points = self.0[index..][..TAPS].as_flattened_mut().as_chunks_mut().0;
                for (points, tap) in points.iter_mut().zip(taps) {
                    tap.mul_add(L::splat(1.0), L::load(points)).store(points);
                }
            }
        }
    }

    /// Adds one group's points to the spectrum as left + i right, with their mirror images.
    #[inline(always)]
    fn flush_group(&mut self, spectrum: &mut [Complex32], first: usize) {
        let (done, next) = self.0.split_at_mut(GROUP_CELLS);
        for (bin, &[a, b, c, d]) in spectrum[first..][..GROUP_CELLS].iter_mut().zip(&*done) {
            *bin += Complex32::new(a - d, b + c);
        }
        let mirror = spectrum.len() - first - GROUP_CELLS;
        for (bin, &[a, b, c, d]) in spectrum[mirror..][..GROUP_CELLS]
            .iter_mut()
            .zip(done.iter().rev())
        {
            *bin += Complex32::new(a + d, c - b);
        }
        done.copy_from_slice(next);
        next.fill([0.0; 4]);
    }
}
