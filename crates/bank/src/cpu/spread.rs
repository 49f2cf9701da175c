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

/// For each tap of the lower half, the weights of a cell's moments. The kernel is symmetric, so the
/// upper half has the same, but that the odd powers change sign.
type Weights = [CellMoments; TAPS / 2];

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
        let polynomials: [_; TAPS / 2] = from_fn(taps::polynomial);
        Self {
            cells: vec![CellMoments::default(); cells],
            used_groups: vec![false; cells / GROUP_CELLS],
            weights: polynomials.map(|tap| {
                CellMoments(from_fn(|pair| {
                    from_fn(|lane| tap[2 * pair + lane / 4] as f32)
                }))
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

    /// Runs a FIR filter along the cells, in transposed form.
    #[inline(always)]
    fn empty_cells<L: Lanes>(&mut self, spectrum: &mut [Complex32]) {
        spectrum.fill(Complex32::ZERO);
        let (size, weights) = (self.cells.len(), &self.weights);
        let groups = self.used_groups.len();
        // What the cells so far have added to the next points, with even and odd powers still apart.
        let mut pending = [L::splat(0.0); TAPS];
        let mut overhangs = false;
        // The last group's taps reach round into the first one's points.
        for index in 0..=groups {
            let group = if index < groups { index } else { 0 };
            let used = std::mem::take(&mut self.used_groups[group]);
            if used || overhangs {
                let mut points = [[0.0; 8]; GROUP_CELLS / 2];
                let pairs = self.cells[group * GROUP_CELLS..].as_chunks_mut().0;
                for (points, [first, second]) in points.iter_mut().zip(pairs) {
                    let first = take_cell(first, weights, &mut pending);
                    (first.add_halves(take_cell(second, weights, &mut pending))).store(points);
                }
                add_points(
                    points.as_flattened().as_chunks().0,
                    spectrum,
                    group * GROUP_CELLS,
                );
            }
            overhangs = used;
        }
        let spare = spectrum[size];
        spectrum[0] += spare;
    }
}

/// Adds a cell's taps to the `pending` points and clears it. Returns the point that is now complete.
#[inline(always)]
fn take_cell<L: Lanes>(cell: &mut CellMoments, weights: &Weights, pending: &mut [L; TAPS]) -> L {
    let (zero, one) = (L::splat(0.0), L::splat(1.0));
    let (mirror, mut points) = (one.join(L::splat(-1.0)), *pending);
    for tap in 0..TAPS / 2 {
        let mut sum = L::load(&cell.0[0]).mul(L::load(&weights[tap].0[0]));
        for pair in 1..POWERS / 2 {
            sum = L::load(&cell.0[pair]).mul_add(L::load(&weights[tap].0[pair]), sum);
        }
        points[tap] = sum.mul_add(one, points[tap]);
        points[TAPS - 1 - tap] = sum.mul_add(mirror, points[TAPS - 1 - tap]);
    }
    for sums in &mut cell.0 {
        zero.store(sums);
    }
    pending[..TAPS - 1].copy_from_slice(&points[1..]);
    pending[TAPS - 1] = zero;
    points[0]
}

/// Adds one group's points to the spectrum as left + i right, with their mirror images.
#[inline(always)]
fn add_points(points: &[[f32; 4]], spectrum: &mut [Complex32], first: usize) {
    let bins = &mut spectrum[first..][..GROUP_CELLS];
    for n in 0..GROUP_CELLS {
        let [a, b, c, d] = points[n];
        bins[n] += Complex32::new(a - d, b + c);
    }
    let mirror = spectrum.len() - first - GROUP_CELLS;
    let bins = &mut spectrum[mirror..][..GROUP_CELLS];
    for n in 0..GROUP_CELLS {
        let [a, b, c, d] = points[GROUP_CELLS - 1 - n];
        bins[n] += Complex32::new(a + d, c - b);
    }
}
