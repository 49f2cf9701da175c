//! Oscillators to a spectrum, for one layer and two channels.

use super::lanes::Lanes;
use super::taps::{self, POWERS, TAPS, TAPS_BELOW};
use crate::bank::{Frame, FrameVoice};
use rustfft::num_complex::Complex32;
use std::array::from_fn;
use std::ops::Range;

const BLOCK_BINS: usize = 128;
/// Neighbouring bins share a cell. Taken this far apart, none waits for the last one's store.
const STRIDE_BINS: usize = 16;
/// Cells are marked as used in groups of this many.
const GROUP_CELLS: usize = 8;
/// Adding this rounds a small float to a whole number, which is left in the low bits.
const ROUNDER: f32 = 12_582_912.0;

pub struct Part<'a> {
    pub frame: &'a Frame,
    pub bins: Range<usize>,
    pub channels: usize,
    pub first_channel: usize,
}

/// For each power of the offset, a complex sum for each of two channels.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Cell([[f32; 8]; POWERS / 2]);

/// One voice's oscillators for a run of bins.
#[repr(align(32))]
struct Block {
    phasors: [[f32; 4]; BLOCK_BINS],
    shifts: [f32; BLOCK_BINS],
    rotors: [Complex32; BLOCK_BINS],
    offsets: [f32; BLOCK_BINS],
    cells: [u32; BLOCK_BINS],
}

/// All zero between layers.
pub struct Spreader {
    /// Round the whole circle of frequency, so negative ones need no care.
    cells: Vec<Cell>,
    used_groups: Vec<bool>,
    /// Grid point `k` is at `k + TAPS_BELOW`; the ends overhang.
    grid: Vec<[f32; 4]>,
    /// For each power, its weight in each pair of taps.
    weights: [[[f32; 8]; TAPS / 2]; POWERS],
    block: Box<Block>,
}

impl Spreader {
    pub fn new(cells: usize) -> Self {
        let polynomials: [_; TAPS] = from_fn(taps::polynomial);
        Self {
            cells: vec![Cell::default(); cells],
            used_groups: vec![false; cells / GROUP_CELLS],
            grid: vec![[0.0; 4]; cells + TAPS - 1],
            weights: from_fn(|power| {
                from_fn(|pair| from_fn(|lane| polynomials[2 * pair + lane / 4][power] as f32))
            }),
            block: Box::new(Block {
                phasors: [[0.0; 4]; BLOCK_BINS],
                shifts: [0.0; BLOCK_BINS],
                rotors: [Complex32::ZERO; BLOCK_BINS],
                offsets: [0.0; BLOCK_BINS],
                cells: [0; BLOCK_BINS],
            }),
        }
    }

    /// Puts the part on the grid. False if nothing in it sounds.
    #[inline(always)]
    pub(super) fn spread<L: Lanes>(&mut self, part: &Part) -> bool {
        let mut sounds = false;
        for start in part.bins.clone().step_by(BLOCK_BINS) {
            let bins = start..part.bins.end.min(start + BLOCK_BINS);
            if !self.block.load_phasors(part, bins.clone()) {
                continue;
            }
            for (index, voice) in part.frame.voices.iter().enumerate() {
                if (self.block).place(part.frame, index, bins.clone(), self.cells.len()) {
                    self.add_block::<L>(voice, bins.len());
                    sounds = true;
                }
            }
        }
        if sounds {
            self.empty_cells_onto_grid::<L>();
        }
        sounds
    }

    #[inline(always)]
    fn add_block<L: Lanes>(&mut self, voice: &FrameVoice, bins: usize) {
        let [left, right] = voice.channel_gains;
        let gains = L::twice(&[left, left, right, right]);
        let (block, cells, used) = (&*self.block, &mut *self.cells, &mut *self.used_groups);
        let bins = bins.min(BLOCK_BINS);
        for mut bin in 0..STRIDE_BINS {
            while bin < bins {
                let (cell, rotor) = (block.cells[bin] as usize, block.rotors[bin]);
                let offset = L::splat(block.offsets[bin]);
                let square = offset.mul(offset);
                let phasor = L::twice(&block.phasors[bin]).rotate(rotor.re, rotor.im);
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
    fn empty_cells_onto_grid<L: Lanes>(&mut self) {
        let groups = self.cells.as_chunks_mut::<GROUP_CELLS>().0;
        for (group, (cells, used)) in groups.iter_mut().zip(&mut self.used_groups).enumerate() {
            if !std::mem::take(used) {
                continue;
            }
            let grid = &mut self.grid[group * GROUP_CELLS..][..GROUP_CELLS + TAPS - 1];
            // Even cells first: a load that straddles two fresh stores would stall.
            for index in [0, 2, 4, 6, 1, 3, 5, 7] {
                let mut taps = [L::splat(0.0); TAPS / 2];
                let moments = cells[index].0.as_flattened().as_chunks::<4>().0;
                for (moment, weights) in moments.iter().zip(&self.weights) {
                    for (tap, weight) in taps.iter_mut().zip(weights) {
                        *tap = L::twice(moment).mul_add(L::load(weight), *tap);
                    }
                }
                let points = grid[index..][..TAPS].as_flattened_mut().as_chunks_mut().0;
                for (points, tap) in points.iter_mut().zip(taps) {
                    tap.mul_add(L::splat(1.0), L::load(points)).store(points);
                }
                cells[index] = Cell::default();
            }
        }
    }

    /// Empties the grid into a spectrum whose transform has one channel in each of its parts.
    pub fn take_spectrum(&mut self, spectrum: &mut [Complex32]) {
        let size = spectrum.len();
        let add = |a: [f32; 4], b: [f32; 4]| from_fn(|lane| a[lane] + b[lane]);
        for low in 0..TAPS - 1 {
            let both = add(self.grid[low], self.grid[low + size]);
            (self.grid[low], self.grid[low + size]) = (both, both);
        }
        let grid = &self.grid[TAPS_BELOW..][..=size];
        for ((bin, up), down) in spectrum.iter_mut().zip(grid).zip(grid.iter().rev()) {
            *bin = Complex32::new(
                (up[0] - up[3]) + (down[0] + down[3]),
                (up[1] + up[2]) + (down[2] - down[1]),
            );
        }
        self.grid.fill([0.0; 4]);
    }
}

impl Block {
    /// False if all are zero.
    #[inline(always)]
    fn load_phasors(&mut self, part: &Part, bins: Range<usize>) -> bool {
        let all = &part.frame.bin_phasors[bins.start * part.channels..bins.end * part.channels];
        if part.channels == 2 {
            for (pair, [left, right]) in self.phasors.iter_mut().zip(all.as_chunks().0) {
                *pair = [left.re, left.im, right.re, right.im];
            }
        } else {
            for (pair, bin) in self.phasors.iter_mut().zip(all.chunks_exact(part.channels)) {
                let left = bin[part.first_channel];
                let right = bin.get(part.first_channel + 1).unwrap_or(&Complex32::ZERO);
                *pair = [left.re, left.im, right.re, right.im];
            }
        }
        (self.phasors[..bins.len()].as_flattened().iter()).any(|&value| value != 0.0)
    }

    /// Finds each oscillator's cell, offset and rotor. False if all are silent.
    #[inline(always)]
    fn place(&mut self, frame: &Frame, voice: usize, bins: Range<usize>, cells: usize) -> bool {
        let shifts = &frame.hill_shift[voice * frame.hill_count..][..frame.hill_count];
        let rotors = &frame.hill_rotor[voice * frame.hill_count..][..frame.hill_count];
        let gathered = self.shifts.iter_mut().zip(&mut self.rotors);
        for ((shift, rotor), &hill) in gathered.zip(&frame.bin_hill[bins.clone()]) {
            (*shift, *rotor) = (shifts[hill as usize], rotors[hill as usize]);
        }
        let fade = frame.voices[voice].nyquist_fade;
        let (scale, mask) = (cells as f32, cells as u32 - 1);
        let mut sounding_bits = 0;
        for (bin, unshifted) in (0..BLOCK_BINS).zip(&frame.bin_frequency[bins]) {
            let frequency = unshifted + self.shifts[bin];
            let gain = fade.gain(frequency);
            let position = if gain > 0.0 { frequency * scale } else { 0.0 };
            let rounded = (position - 0.5) + ROUNDER;
            self.cells[bin] = rounded.to_bits() & mask;
            self.offsets[bin] = (position - (rounded - ROUNDER)) - 0.5;
            self.rotors[bin] *= gain;
            sounding_bits |= self.rotors[bin].re.to_bits() | self.rotors[bin].im.to_bits();
        }
        // The sign bit alone is a zero too.
        sounding_bits << 1 != 0
    }
}
