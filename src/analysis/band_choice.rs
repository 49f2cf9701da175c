//! Gives each band to the window that concentrates its sound best.

use super::plan::Plan;
use super::spectrum::Spectrum;
use crate::lab::knob;
use multiversion::multiversion;
use std::ops::Range;

/// The bins of one window that are played.
#[derive(Clone, Debug)]
pub struct Band {
    pub window: usize,
    pub bins: Range<usize>,
}

pub struct BandChoice {
    /// For each window and cell, how spread out the sound is. Lower is better.
    spread: Vec<Vec<f32>>,
    cells: Vec<f32>,
    /// The window that each cell had last.
    chosen: Vec<usize>,
    approach: f32,
    weights: Vec<f32>,
    /// Cover the spectrum from low to high.
    pub bands: Vec<Band>,
    k: [f32; 5],
}

impl BandChoice {
    pub fn new(plan: &Plan) -> Self {
        let shortest = plan.window_samples.last().copied().unwrap_or(2);
        let cell_count = if plan.window_samples.iter().all(|w| w % shortest == 0) {
            shortest / 2
        } else {
            128
        };
        let exponent = knob("exp", 0.25);
        // Equal spread for noise, whatever the window.
        let weight = |(index, &length): (usize, &usize)| {
            (length as f32).powf(exponent - 1.0)
                * knob(&format!("b{length}"), 1.0)
                * knob("bias", 1.0).powi(index as i32)
        };
        Self {
            spread: vec![vec![0.0; cell_count]; plan.window_samples.len()],
            cells: vec![0.0; cell_count],
            chosen: vec![0; cell_count],
            approach: plan.approach_per_hop(knob("tau", 0.015)),
            weights: plan.window_samples.iter().enumerate().map(weight).collect(),
            bands: Vec::with_capacity(cell_count),
            k: [
                exponent,
                knob("sigma", 280.) / (plan.sample_rate_hz / 2.0 / cell_count as f32),
                knob("hyst", 1.0),
                knob("oreset", 1.0),
                knob("srel", 0.0),
            ],
        }
    }

    pub fn reset(&mut self) {
        self.spread.iter_mut().for_each(|cells| cells.fill(0.0));
        self.chosen.fill(0);
    }

    pub fn measure(&mut self, window: usize, spectrum: &Spectrum, at_onset: bool) {
        sum_roots(&mut self.cells, &spectrum.power, self.k[0]);
        let (sigma, rel) = (self.k[1], self.k[4]);
        let pole = |cell: usize| {
            let s = (sigma + rel * cell as f32) / 2.0;
            let v = s * s;
            (1.0 + 2.0 * v - (1.0 + 4.0 * v).sqrt()) / (2.0 * v)
        };
        for _ in 0..2 {
            let mut state = self.cells[0];
            for (i, cell) in self.cells.iter_mut().enumerate() {
                state = *cell + pole(i) * (state - *cell);
                *cell = state;
            }
            for (i, cell) in self.cells.iter_mut().enumerate().rev() {
                state = *cell + pole(i) * (state - *cell);
                *cell = state;
            }
        }
        let approach = if at_onset {
            self.approach.max(self.k[3])
        } else {
            self.approach
        };
        for (spread, cell) in self.spread[window].iter_mut().zip(&self.cells) {
            *spread += approach * (cell * self.weights[window] - *spread);
        }
    }

    pub fn choose_only(&mut self, window: usize, spectra: &[Spectrum]) {
        self.bands.clear();
        self.bands.push(Band {
            window,
            bins: 0..spectra[window].power.len(),
        });
    }

    pub fn choose(&mut self, spectra: &[Spectrum]) {
        for (cell, chosen) in self.chosen.iter_mut().enumerate() {
            let mut least = self.spread[*chosen][cell] * self.k[2];
            for (window, spread) in self.spread.iter().enumerate() {
                if spread[cell] < least {
                    (*chosen, least) = (window, spread[cell]);
                }
            }
        }

        self.bands.clear();
        let cell_width = 0.5 / self.chosen.len() as f32;
        let (mut window, mut lower_edge) = (self.chosen[0], 0.0);
        for (cell, &next) in self.chosen.iter().enumerate() {
            if next != window {
                let seam = nearest_valley(&spectra[window.max(next)], cell as f32 * cell_width);
                if seam > lower_edge {
                    extend(&mut self.bands, window, &spectra[window], lower_edge..seam);
                    lower_edge = seam;
                }
                window = next;
            }
        }
        extend(&mut self.bands, window, &spectra[window], lower_edge..1.0);
    }
}

fn extend(bands: &mut Vec<Band>, window: usize, spectrum: &Spectrum, frequencies: Range<f32>) {
    let bin = |frequency: f32| {
        ((frequency / spectrum.bin_width() - 0.01).ceil() as usize).min(spectrum.power.len())
    };
    let bins = bin(frequencies.start)..bin(frequencies.end);
    match bands.last_mut() {
        Some(last) if last.window == window => last.bins.end = bins.end,
        _ => bands.push(Band { window, bins }),
    }
}

/// Where two windows meet their filters do not quite add up, so seams go where little sounds.
fn nearest_valley(spectrum: &Spectrum, frequency: f32) -> f32 {
    let power = &spectrum.power;
    let mut bin = ((frequency / spectrum.bin_width()) as usize).clamp(1, power.len() - 2);
    loop {
        let lower = if power[bin - 1] < power[bin + 1] {
            bin - 1
        } else {
            bin + 1
        };
        if power[lower] >= power[bin] {
            return (bin + lower) as f32 / 2.0 * spectrum.bin_width();
        }
        if lower == 0 || lower == power.len() - 1 {
            return if lower == 0 { 0.0 } else { 1.0 };
        }
        bin = lower;
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn sum_roots(cells: &mut [f32], power: &[f32], exponent: f32) {
    let bins_per_cell = power.len() / cells.len();
    for (cell, bins) in cells.iter_mut().zip(power.chunks_exact(bins_per_cell)) {
        *cell = if exponent == 0.25 {
            bins.iter().map(|power| power.sqrt().sqrt()).sum()
        } else if exponent == 0.5 {
            bins.iter().map(|power| power.sqrt()).sum()
        } else {
            bins.iter().map(|p| p.powf(exponent)).sum()
        };
    }
}
