//! Gives each band to the window that concentrates its sound best.
//!
//! A window's spread in a band is the sum of the roots of its bins' magnitudes, against the
//! band's own level. The level must be taken out: a long window that is partly empty holds less
//! energy, and would win without resolving anything.

use super::plan::{MAX_WINDOWS, Plan};
use super::spectrum::Spectrum;
use crate::lab::knob;
use multiversion::multiversion;
use std::array::from_fn;
use std::ops::Range;

/// Keeps the smoothing clear of denormals.
const FLOOR: f32 = 1e-12;

/// The bins of one window that are played.
#[derive(Clone, Debug)]
pub struct Band {
    pub window: usize,
    pub bins: Range<usize>,
}

/// For each window a sum of roots, then for each window a level: one vector.
type Cell = [f32; 2 * MAX_WINDOWS];

pub struct BandChoice {
    /// From low to high, as measured in this frame.
    measured: Vec<Cell>,
    /// The same, smoothed over frequency and time.
    smoothed: Vec<Cell>,
    /// For each cell, what each window's squared spread is multiplied by.
    handicaps: Vec<[f32; MAX_WINDOWS]>,
    /// The window that each cell had last.
    chosen: Vec<usize>,
    scratch: Vec<[f32; 2]>,
    approach_over_time: f32,
    approach_over_frequency: f32,
    /// Cover the spectrum from low to high.
    pub bands: Vec<Band>,
    hyst: f32, fresh: Vec<bool>, age: usize, hop: usize, k: [f32;3],
}

impl BandChoice {
    pub fn new(plan: &Plan, spectra: &[Spectrum]) -> Self {
        let cell_count = plan.cell_count;
        let cell_hz = plan.sample_rate_hz / 2.0 / cell_count as f32;
        let handicap = |cell: usize, window: usize| {
            let Some(spectrum) = spectra.get(window) else { return f32::INFINITY };
            let bins_per_cell = spectrum.window_samples() / 2 / cell_count;
            if (cell + 2) * bins_per_cell > spectrum.power.len() && !spectrum.is_whole() {
                return f32::INFINITY;
            }
            let length = spectrum.window_samples() as f32;
            let high = ((cell as f32 + 0.5) * cell_hz / 1000.0).clamp(0.25, 8.0);
            let tilt = high.powf(knob("tilt", 0.0) * (length / plan.window_samples[plan.main_window] as f32).log2());
            (bins_per_cell as f32).powf(-1.5) * (tilt * knob(&format!("b{length}"), 1.0)).powi(2)
        };
        let deviation_cells = knob("sigma", 280.) / cell_hz;
        Self {
            measured: vec![[FLOOR; 2 * MAX_WINDOWS]; cell_count],
            smoothed: vec![[FLOOR; 2 * MAX_WINDOWS]; cell_count],
            handicaps: (0..cell_count).map(|cell| from_fn(|window| handicap(cell, window))).collect(),
            chosen: vec![0; cell_count],
            scratch: vec![[0.0; 2]; plan.max_bins()],
            approach_over_time: plan.approach_per_hop(knob("tau", 0.015)),
            approach_over_frequency: 2.0 / (1.0 + (1.0 + deviation_cells.powi(2)).sqrt()),
            bands: Vec::with_capacity(cell_count),
fresh: vec![false; cell_count], age: 1<<30, hop: plan.hop_samples, k: [knob("fj", 2.0), knob("fh", 1.0), knob("fa", 2048.)],
            hyst: knob("hyst", 1.0).powi(2),
        }
    }

    pub fn reset(&mut self) {
        self.smoothed.fill([FLOOR; 2 * MAX_WINDOWS]);
        self.chosen.fill(0);
    }

    pub fn measure(&mut self, window: usize, spectrum: &Spectrum) {
        let bins_per_cell = spectrum.window_samples() / 2 / self.measured.len();
        let sums = sum_cells(&mut self.scratch, &spectrum.power, bins_per_cell);
        let padded = sums.iter().chain(std::iter::repeat(sums.last().unwrap_or(&[0.0; 2])));
        for (cell, [roots, power]) in self.measured.iter_mut().zip(padded) {
            (cell[window], cell[MAX_WINDOWS + window]) = (roots + FLOOR, power.sqrt() + FLOOR);
        }
    }

    /// Follows the frame's measurements. With `only`, that window gets the whole spectrum.
    pub fn choose(&mut self, spectra: &[Spectrum], only: Option<usize>, onset: Option<usize>) {
 let before: Vec<f32> = if onset.is_some() { self.smoothed.iter().map(|c| c[MAX_WINDOWS + 1]).collect() } else { vec![] };
 self.age = onset.unwrap_or(self.age + self.hop);
        smooth(&mut self.smoothed, &mut self.measured, self.approach_over_frequency, self.approach_over_time);
for ((f, b), c) in self.fresh.iter_mut().zip(&before).zip(&self.smoothed) { *f = (c[MAX_WINDOWS+1] - b) / self.approach_over_time + b > self.k[0] * b; }
 let young: [f32; MAX_WINDOWS] = from_fn(|w| if spectra.get(w).is_some_and(|s| s.window_samples() / 2 > self.age + self.k[2] as usize) { self.k[1].powi(2) } else { 1.0 });
        self.bands.clear();
        if let Some(window) = only {
            return self.extend(window, spectra, 0.0..1.0);
        }
        for (((chosen, cell), handicaps), &fresh) in self.chosen.iter_mut().zip(&self.smoothed).zip(&self.handicaps).zip(&self.fresh) {
            let spreads: [f32; MAX_WINDOWS] = from_fn(|window| cell[window] / cell[MAX_WINDOWS + window] * cell[window] * handicaps[window] * if fresh { young[window] } else { 1.0 });
            let mut least = spreads[*chosen] * self.hyst;
            for (window, &spread) in spreads.iter().enumerate() {
                (*chosen, least) = if spread < least { (window, spread) } else { (*chosen, least) };
            }
        }

        let cell_width = 0.5 / self.chosen.len() as f32;
        let (mut window, mut lower_edge) = (self.chosen[0], 0.0);
        for cell in 1..self.chosen.len() {
            let next = self.chosen[cell];
            if next != window {
                let seam = nearest_valley(&spectra[window.max(next)], cell as f32 * cell_width).min(spectra[window].top());
                if seam > lower_edge {
                    self.extend(window, spectra, lower_edge..seam);
                    lower_edge = seam;
                }
                window = next;
            }
        }
        self.extend(window, spectra, lower_edge..1.0);
    }

    fn extend(&mut self, window: usize, spectra: &[Spectrum], frequencies: Range<f32>) {
        let spectrum = &spectra[window];
        let bin = |frequency: f32| ((frequency / spectrum.bin_width() - 0.01).ceil() as usize).min(spectrum.power.len());
        let bins = bin(frequencies.start)..bin(frequencies.end);
        match self.bands.last_mut() {
            Some(last) if last.window == window => last.bins.end = bins.end,
            _ if bins.is_empty() => {}
            _ => self.bands.push(Band { window, bins }),
        }
    }
}

/// Where two windows meet their filters do not quite add up, so seams go where little sounds.
fn nearest_valley(spectrum: &Spectrum, frequency: f32) -> f32 {
    let power = &spectrum.power;
    let mut bin = ((frequency / spectrum.bin_width()) as usize).clamp(1, power.len() - 2);
    loop {
        let lower = if power[bin - 1] < power[bin + 1] { bin - 1 } else { bin + 1 };
        if power[lower] >= power[bin] {
            return (bin + lower) as f32 / 2.0 * spectrum.bin_width();
        }
        if lower == 0 || lower == power.len() - 1 {
            return if lower == 0 { 0.0 } else { 1.0 };
        }
        bin = lower;
    }
}

/// Each whole cell's sum of the fourth roots of power, and of power.
#[multiversion(targets("x86_64+avx2+fma"))]
fn sum_cells<'a>(scratch: &'a mut [[f32; 2]], power: &[f32], bins_per_cell: usize) -> &'a [[f32; 2]] {
    // A quarter of the exponent, with the mantissa standing in for its fraction: within 5 %.
    let rough_root = |power: f32| f32::from_bits((power.to_bits() >> 2) + 0x2f9b_0000);
    for (pair, &power) in scratch.iter_mut().zip(power) {
        *pair = [rough_root(power), power];
    }
    let cell_count = power.len() / bins_per_cell;
    for cell in 0..cell_count {
        let (twos, last) = scratch[cell * bins_per_cell..][..bins_per_cell].as_chunks::<2>();
        let sums = twos.iter().fold([0.0; 4], |sums, two| from_fn(|lane| sums[lane] + two.as_flattened()[lane]));
        let last = last.first().unwrap_or(&[0.0; 2]);
        scratch[cell] = from_fn(|lane| sums[lane] + sums[lane + 2] + last[lane]);
    }
    &scratch[..cell_count]
}

/// Blurs `measured` with two passes each way, which is close to a Gaussian, and moves
/// `smoothed` towards it.
#[multiversion(targets("x86_64+avx2+fma"))]
fn smooth(smoothed: &mut [Cell], measured: &mut [Cell], over_frequency: f32, over_time: f32) {
    let towards = |from: Cell, to: Cell, approach: f32| from_fn(|lane| from[lane] * (1.0 - approach) + to[lane] * approach);
    let mut states = [measured[0]; 2];
    for cell in measured.iter_mut() {
        states[0] = towards(states[0], *cell, over_frequency);
        states[1] = towards(states[1], states[0], over_frequency);
        *cell = states[1];
    }
    for (cell, smoothed) in measured.iter_mut().zip(smoothed).rev() {
        states[0] = towards(states[0], *cell, over_frequency);
        states[1] = towards(states[1], states[0], over_frequency);
        *smoothed = towards(*smoothed, states[1], over_time);
    }
}
