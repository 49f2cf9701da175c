//! Adaptive multi-resolution: gives each band to the window in which it is sparsest.
//!
//! A window's spread in a band is the sum of the roots of its bins' magnitudes, over the band's
//! own level. The level must be divided out: a long window that is partly empty holds less
//! energy, and would win without resolving anything.

use super::cells::{CellSums, SILENT_CELLS};
use super::pitch::Pitch;
use super::spectra::Spectra;
use super::spectrum::Spectrum;
use super::voicing::RESOLVING_PERIODS;
use crate::lanes::append_places;
use crate::plan::{MAX_WINDOWS, Plan};
use sinebank_math::simd::*;
use sinebank_math::{peak, vectorised};
use std::array::from_fn;
use std::ops::Range;

const SMOOTHING_SECONDS: f32 = 0.015;
/// The ear resolves time better, and frequency worse, in the treble. So from about here up, a
/// window's handicap grows with its length, to this power.
const TREBLE_HZ: f32 = 2500.0;
const TREBLE_LENGTH_POWER: f32 = 0.1;
/// In a voiced frame each step to a longer window must win by this factor, since a short one follows
/// the pitch. With a short look-ahead it must win by more: a repeated period looks sparse in any window.
const VOICED_MARGIN: f32 = 1.3;
const FORECAST_VOICED_MARGIN: f32 = 2.0;
/// Windows with fewer periods than this get no more favour, and a pitch that moves by less than 2 cents
/// needs less.
const FAVOURED_PERIODS: f32 = 7.0;
const FAVOURED_MOVEMENT: f32 = 0.001;
/// A cell whose level rises 12 dB at an onset belongs to the new sound.
const NEW_SOUND_RISE: f32 = 4.0;
/// The ultrasonic band ends at its last bin within 110 dB of the loudest in the spectrum.
const FAINTEST_ULTRASONIC: f32 = 1e-11;

/// The bins of one spectrum that are played.
#[derive(Clone, Debug)]
pub struct Band {
    /// Its place in `Spectra::all`.
    pub window: usize,
    pub bins: Range<usize>,
}

pub struct BandChoice {
    /// From low to high, smoothed over time.
    smoothed: Vec<CellSums>,
    /// For each window and cell, what the squared spread is multiplied by.
    handicaps: Vec<[[f32; LANES]; MAX_WINDOWS]>,
    /// The window of each cell that the main one reaches.
    chosen: Vec<u32>,
    /// The cells where that changes.
    changes: Vec<u32>,
    /// All ones for each cell that the last onset took over. Elsewhere a held sound keeps its long window.
    has_new_sound: Vec<[u32; LANES]>,
    /// How much longer the longest window is kept out of them, since it would mix what came
    /// before into the attack.
    attack_samples: usize,
    plan: Plan,
    coefficient_over_time: f32,
    /// Cover the spectrum from low to high.
    pub bands: Vec<Band>,
}

impl BandChoice {
    pub fn new(plan: &Plan, spectra: &Spectra) -> Self {
        let (cell_count, runs) = (spectra.cells.cell_count, spectra.cells.sums.len());
        let handicap = |cell: usize, window: usize| {
            let Some(spectrum) = spectra.all[..plan.window_samples.len()].get(window) else {
                return f32::INFINITY;
            };
            let bins_per_cell = spectrum.window_samples() / 2 / plan.cell_count;
            if (cell + 2) * bins_per_cell > spectrum.power.len() && !spectrum.is_whole() {
                return f32::INFINITY;
            }
            let frequency = 0.5 * (cell as f32 + 0.5) / plan.cell_count as f32;
            let treble = 1.0 / (1.0 + (plan.cycles_per_sample(TREBLE_HZ) / frequency).powi(2));
            // At −1.5, noise spreads the same in every window.
            let length_power = TREBLE_LENGTH_POWER * treble - 1.5;
            (bins_per_cell as f32).powf(length_power) * plan.window_margins[window].powi(2)
        };
        let is_reached = |&cell: &usize| handicap(cell, plan.main_window).is_finite();
        Self {
            smoothed: vec![SILENT_CELLS; runs],
            handicaps: (0..runs)
                .map(|run| from_fn(|window| from_fn(|lane| handicap(run * LANES + lane, window))))
                .collect(),
            chosen: vec![0; (0..cell_count).filter(is_reached).count()],
            changes: Vec::with_capacity(cell_count + LANES),
            has_new_sound: vec![[0; LANES]; runs],
            attack_samples: 0,
            plan: plan.clone(),
            coefficient_over_time: plan.one_pole_coefficient(SMOOTHING_SECONDS),
            bands: Vec::with_capacity(cell_count + 1),
        }
    }

    pub fn reset(&mut self) {
        self.smoothed.fill(SILENT_CELLS);
        self.attack_samples = 0;
    }

    /// Takes in a frame's measurements.
    pub fn follow(&mut self, spectra: &Spectra) {
        let measured = &spectra.cells.sums;
        let (hop_samples, onset_age_samples) =
            (spectra.header.hop_samples, spectra.header.onset_age_samples);
        self.attack_samples = self.attack_samples.saturating_sub(hop_samples);
        if let Some(age_samples) = onset_age_samples {
            let surplus_samples =
                self.plan.longest_window_samples() - self.plan.main_window_samples();
            self.attack_samples = (surplus_samples / 2).saturating_sub(age_samples);
            let level = MAX_WINDOWS + self.plan.main_window;
            for (is_new, (now, before)) in self
                .has_new_sound
                .iter_mut()
                .zip(measured.iter().zip(&self.smoothed))
            {
                let has_risen =
                    |lane: usize| now[level][lane] > NEW_SOUND_RISE * before[level][lane];
                *is_new = from_fn(|lane| u32::from(has_risen(lane)).wrapping_neg());
            }
        }
        let (smoothed, taken) = (self.smoothed.as_flattened_mut(), self.coefficient_over_time);
        vectorised!(simd => for (smoothed, &now) in smoothed.iter_mut().zip(measured.as_flattened()) {
            let (before, now) = (f32x16::load_array(simd, *smoothed), f32x16::load_array(simd, now));
            *smoothed = *before.mul_add(1.0 - taken, now * taken);
        });
    }

    /// Gives the main window the whole spectrum.
    pub fn choose_main(&mut self, spectra: &Spectra) {
        let window = (spectra.undecimated).map_or(self.plan.main_window, |it| it.exact);
        self.bands.clear();
        self.extend(window, &spectra.all, 0.0..1.0);
    }

    /// In a voiced frame, windows too short to part the harmonics are left out, though never the main one.
    pub fn choose_best(&mut self, spectra: &Spectra, voiced: Option<Pitch>) {
        self.choose_windows(voiced);
        let ultrasonic = spectra.undecimated.map(|it| it.ultrasonic);
        self.join_cells(&spectra.all, ultrasonic);
        if let Some(band) = (self.bands.last_mut()).filter(|band| Some(band.window) == ultrasonic) {
            let power = &spectra.all[band.window].power;
            let faintest = FAINTEST_ULTRASONIC * peak(power);
            let last = power[band.bins.clone()]
                .iter()
                .rposition(|&it| it > faintest);
            band.bins.end = band.bins.start + last.unwrap_or(0) + 1;
        }
    }

    fn choose_windows(&mut self, voiced: Option<Pitch>) {
        let windows_holding = |periods: f32| {
            let least_samples = voiced.map_or(0.0, |pitch| periods / pitch.frequency);
            (self.plan.window_samples).partition_point(|&length| length as f32 >= least_samples)
        };
        let windows = windows_holding(RESOLVING_PERIODS).max(self.plan.main_window + 1);
        let favoured = windows_holding(FAVOURED_PERIODS).saturating_sub(1);
        let most_margin = match self.plan.has_short_look_ahead {
            true => FORECAST_VOICED_MARGIN,
            false => VOICED_MARGIN,
        };
        let moves = voiced.map_or(0.0, |pitch| (pitch.movement / FAVOURED_MOVEMENT).min(1.0));
        let margin = 1.0 + (most_margin - 1.0) * moves;
        let favours: [f32; MAX_WINDOWS] =
            from_fn(|window| margin.powi(-(window.min(favoured) as i32)));
        let in_attack = u32::from(self.attack_samples > 0).wrapping_neg();
        vectorised!(simd => for (run, chosen) in self.chosen.chunks_mut(LANES).enumerate() {
            let (cells, mut least) = (&self.smoothed[run], u32x16::splat(simd, !0));
            for window in 0..windows.min(MAX_WINDOWS) {
                let roots = f32x16::load_array(simd, cells[window]);
                let level = f32x16::load_array(simd, cells[MAX_WINDOWS + window]);
                let handicap = f32x16::load_array(simd, self.handicaps[run][window]);
                let spread = roots / level * roots * handicap * favours[window];
                // Spreads sort as their bits do. With the window in the lowest two, the least names it.
                least = least.min(spread.to_bits() & !3 | window as u32);
                if window == 0 {
                    least |= u32x16::load_array(simd, self.has_new_sound[run]) & in_attack;
                }
            }
            store(*(least & 3), chosen);
        });
    }

    /// Makes a band of each run of cells with one window. What lies above them is `ultrasonic`'s.
    fn join_cells(&mut self, spectra: &[Spectrum], ultrasonic: Option<usize>) {
        self.bands.clear();
        let cell_width = 0.5 / self.plan.cell_count as f32;
        let (mut window, mut lower_edge) = (self.chosen[0] as usize, 0.0);
        let chosen = &self.chosen[..];
        self.changes.clear();
        vectorised!(simd => for run in 0..(chosen.len() - 1).div_ceil(LANES) {
            let (at, places) = (run * LANES, lane_numbers(simd) + (run * LANES + 1) as i32);
            let differs = u32x16::load_array(simd, first_lanes(&chosen[at..])).simd_ne(first_lanes(&chosen[at + 1..]));
            append_places(differs & places.simd_lt(chosen.len() as i32), at + 1, &mut self.changes);
        });
        self.changes.push(chosen.len() as u32);
        for change in 0..self.changes.len() {
            let cell = self.changes[change] as usize;
            let Some(next) = self.chosen.get(cell).map(|&it| it as usize).or(ultrasonic) else {
                break;
            };
            let seam = nearest_valley(&spectra[window.max(next)], cell as i32 as f32 * cell_width)
                .min(spectra[window].top());
            if seam > lower_edge {
                self.extend(window, spectra, lower_edge..seam);
                lower_edge = seam;
            }
            window = next;
        }
        self.extend(window, spectra, lower_edge..1.0);
    }

    fn extend(&mut self, window: usize, spectra: &[Spectrum], frequencies: Range<f32>) {
        let spectrum = &spectra[window];
        let bin = |frequency: f32| {
            ((frequency / spectrum.bin_width() + 0.99) as i32 as usize).min(spectrum.power.len())
        };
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
    let power = &*spectrum.power;
    let mut bin = ((frequency / spectrum.bin_width()) as i32 as usize).clamp(1, power.len() - 2);
    loop {
        let lower = if power[bin - 1] < power[bin + 1] {
            bin - 1
        } else {
            bin + 1
        };
        if power[lower] >= power[bin] {
            return (bin + lower) as i32 as f32 / 2.0 * spectrum.bin_width();
        }
        if lower == 0 || lower == power.len() - 1 {
            return if lower == 0 { 0.0 } else { 1.0 };
        }
        bin = lower;
    }
}
