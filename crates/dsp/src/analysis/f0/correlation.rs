//! Normalised cross-correlation of a signal with itself one lag later, centred on one moment.

use crate::fir::{LANES, dot, sum_lanes};
use multiversion::multiversion;
use std::array::from_fn;

/// −80 dBFS. Anything quieter has no pitch.
pub const QUIETEST_POWER: f32 = 1e-8;
const TINY_ENERGY: f32 = 1e-18;

/// The two segments of `length` that lie `lag` apart about `centre`, or as near it as they fit.
pub fn segments(signal: &[f32], centre: f32, lag: usize, length: usize) -> [&[f32]; 2] {
    let start = ((centre - (lag + length) as f32 / 2.0 + 1.0) as usize)
        .min(signal.len().saturating_sub(lag + length));
    let cut = |start: usize| signal.get(start..start + length).unwrap_or_default();
    [cut(start), cut(start + lag)]
}

/// The correlation at every lag from 0 up.
pub struct Correlations {
    /// For each lag, −1 to 1.
    pub values: Vec<f32>,
    /// For each lag, the energies of its two segments.
    energies: Vec<[f32; 2]>,
    /// The energy before each sample.
    running_energy: Vec<f64>,
    window: usize,
}

impl Correlations {
    pub fn new(lags: usize, window: usize) -> Self {
        Self {
            window,
            values: vec![0.0; lags],
            energies: vec![[0.0; 2]; lags],
            running_energy: Vec::with_capacity(2 * whole_lanes(lags).max(window) + 3),
        }
    }

    /// Over `window` samples, or over one lag if that is longer.
    /// Only the first `lags` are renewed.
    pub fn measure(&mut self, signal: &[f32], centre: f32, lags: usize) {
        let window = self.window;
        let reach = whole_lanes(self.values.len()).max(window);
        let end = signal.len().min(centre as usize + reach + 2);
        let start = end.saturating_sub(2 * reach + 2);
        let signal = &signal[start..end];
        self.running_energy.clear();
        self.running_energy.push(0.0);
        let mut energy = 0.0;
        (self.running_energy).extend(signal.iter().map(|&sample| {
            energy += f64::from(sample * sample);
            energy
        }));
        correlate(
            self,
            signal,
            (2.0 * (centre - start as f32)) as usize,
            window,
            lags,
        );
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn correlate(
    all: &mut Correlations,
    signal: &[f32],
    twice_centre: usize,
    window: usize,
    lags: usize,
) {
    let running = &all.running_energy;
    for (lag, (value, energies)) in all
        .values
        .iter_mut()
        .zip(&mut all.energies)
        .take(lags)
        .enumerate()
    {
        let length = window.max(whole_lanes(lag));
        let Some(latest) = signal.len().checked_sub(lag + length) else {
            (*value, *energies) = (0.0, [0.0; 2]);
            continue;
        };
        let early = ((twice_centre + 2).saturating_sub(lag + length) / 2).min(latest);
        let late = early + lag;
        *value = dot(&signal[early..][..length], &signal[late..][..length]);
        *energies = [
            (running[early + length] - running[early]) as f32,
            (running[late + length] - running[late]) as f32,
        ];
    }
    for (value, &[earlier, later]) in all.values.iter_mut().zip(&all.energies).take(lags) {
        // A segment far quieter than what came before it can lose its energy to rounding.
        *value = normalise([*value, earlier, later]).clamp(-1.0, 1.0);
    }
}

/// At one lag, under a tapered window, so that it does not ripple as pulses enter and leave.
#[multiversion(targets("x86_64+avx2+fma"))]
fn tapered_correlation(earlier: &[f32], later: &[f32]) -> f32 {
    let step = 2.0 / earlier.len() as f32;
    let terms = |n: i32, earlier: f32, later: f32| {
        let place = (n as f32 + 0.5) * step - 1.0;
        let taper = 1.0 - place * place;
        let (earlier, later) = (taper * earlier, taper * later);
        [earlier * later, earlier * earlier, later * later]
    };
    let ((early_runs, early_rest), (late_runs, late_rest)) =
        (earlier.as_chunks::<LANES>(), later.as_chunks::<LANES>());
    let (mut lanes, mut n) = ([[0.0; LANES]; 3], 0);
    for (earlier, later) in early_runs.iter().zip(late_runs) {
        for lane in 0..LANES {
            let terms = terms(n + lane as i32, earlier[lane], later[lane]);
            (0..3).for_each(|sum| lanes[sum][lane] += terms[sum]);
        }
        n += LANES as i32;
    }
    let mut sums = [
        sum_lanes(lanes[0]),
        sum_lanes(lanes[1]),
        sum_lanes(lanes[2]),
    ];
    for (n, (&earlier, &later)) in (n..).zip(early_rest.iter().zip(late_rest)) {
        let terms = terms(n, earlier, later);
        sums = from_fn(|sum| sums[sum] + terms[sum]);
    }
    normalise(sums)
}

/// The peak of the tapered correlation that is nearest to `lag`: its place and its height.
pub fn climb(signal: &[f32], centre: f32, lag: f32, window: usize) -> Option<(f32, f32)> {
    let correlation = |lag: usize| {
        // An odd lag takes an odd window, so that every lag is centred on the same sample.
        let [earlier, later] = segments(signal, centre, lag, window / 2 * 2 + lag % 2);
        tapered_correlation(earlier, later)
    };
    let mut lag = (lag.round() as usize).max(2);
    let mut around = [lag - 1, lag, lag + 1].map(correlation);
    for _ in 0..=lag / 16 {
        let [before, here, after] = around;
        if after > here.max(before) {
            lag += 1;
            around = [here, after, correlation(lag + 1)];
        } else if before > here && lag > 2 {
            lag -= 1;
            around = [correlation(lag - 1), before, here];
        } else {
            let (offset, height) = parabolic_peak(around);
            return Some((lag as f32 + offset, height));
        }
    }
    None
}

pub fn whole_lanes(length: usize) -> usize {
    length.next_multiple_of(LANES)
}

/// The top of the parabola through three values: its distance from the middle one, and its height.
pub fn parabolic_peak([before, here, after]: [f32; 3]) -> (f32, f32) {
    let bend = (2.0 * here - before - after).max(1e-9);
    let offset = (0.5 * (after - before) / bend).clamp(-1.0, 1.0);
    (offset, here + 0.25 * (after - before) * offset)
}

#[inline(always)]
fn normalise([product, earlier, later]: [f32; 3]) -> f32 {
    product / (earlier.sqrt() * later.sqrt() + TINY_ENERGY)
}
