//! Finds the hills of a frame, and where each takes its added phase from: its own past or a
//! neighbour, whichever path is louder.

use super::band_choice::Band;
use super::partials::{Hill, Join, Partials};
use super::spectrum::Spectrum;
use crate::lab::knob;
use std::ops::Range;

/// A Hann window's bins hold this share of a sinusoid's squared amplitude.
pub const HILL_POWER_SHARE: f32 = 0.375;

/// Where a hill came from in the spectra.
struct Site {
    window: usize,
    bins: Range<usize>,
    peak: usize,
    /// The weakest power on the path that its phase comes by.
    trust: f32,
    /// The power where it meets the hill below.
    pass: f32,
}

pub struct Lineage {
    sites: Vec<Site>,
    past_edges: Vec<f32>,
    past_power: Vec<Vec<f32>>,
    k: [f32; 4],
}

impl Lineage {
    pub fn new(spectra: &[Spectrum], max_hills: usize) -> Self {
        Self {
            sites: Vec::with_capacity(max_hills),
            past_edges: Vec::with_capacity(max_hills),
            past_power: spectra
                .iter()
                .map(|spectrum| spectrum.power.clone())
                .collect(),
            k: [
                knob("jump", 4.),
                knob("pass", 1.),
                knob("cent", 0.),
                knob("centi", 0.),
            ],
        }
    }

    pub fn reset(&mut self) {
        self.past_edges.clear();
        self.past_power.iter_mut().for_each(|power| power.fill(0.0));
    }

    /// Fills `partials`, which holds only its onset so far.
    pub fn trace(&mut self, spectra: &[Spectrum], bands: &[Band], partials: &mut Partials) {
        self.find_hills(spectra, bands, partials);
        self.join_neighbours(spectra, partials);
        self.gather_bins(spectra, bands, partials);

        self.past_edges.clear();
        self.past_edges
            .extend(partials.hills.iter().map(|hill| hill.lower_edge));
        for (past, spectrum) in self.past_power.iter_mut().zip(spectra) {
            past.copy_from_slice(&spectrum.power);
        }
    }

    fn find_hills(&mut self, spectra: &[Spectrum], bands: &[Band], partials: &mut Partials) {
        self.sites.clear();
        let mut past = 0;
        for &Band { window, ref bins } in bands {
            let spectrum = &spectra[window];
            let power = &spectrum.power;
            spectrum.for_each_hill(bins.clone(), |bins, peak| {
                let mut frequency = spectrum.frequency(peak);
                if self.k[2] != 0.0 {
                    // LAB
                    let total: f32 = power[bins.clone()].iter().sum::<f32>() + 1e-30;
                    let c: f32 = bins
                        .clone()
                        .map(|b| power[b] * spectrum.frequency(b))
                        .sum::<f32>()
                        / total;
                    frequency += self.k[2] * (c - frequency);
                }
                if self.k[3] != 0.0 {
                    // LAB
                    let (mut num, mut den) = (0.0, 1e-30);
                    for ch in 0..partials.channels {
                        let z: rustfft::num_complex::Complex32 =
                            bins.clone().map(|b| spectrum.phasor(ch, b)).sum();
                        let d: rustfft::num_complex::Complex32 = bins
                            .clone()
                            .map(|b| {
                                spectrum.phasor(ch, b)
                                    * (b as f32 - frequency / spectrum.bin_width())
                            })
                            .sum();
                        num += (d * z.conj()).re;
                        den += z.norm_sqr();
                    }
                    frequency += self.k[3] * (num / den).clamp(-2.0, 2.0) * spectrum.bin_width();
                }
                while self
                    .past_edges
                    .get(past + 1)
                    .is_some_and(|&edge| edge <= frequency)
                {
                    past += 1;
                }
                while past > 0 && self.past_edges[past] > frequency {
                    past -= 1;
                }
                let past_power = self.past_power[window][peak];
                let restarts =
                    partials.onset_age_samples.is_some() && power[peak] > self.k[0] * past_power;
                if restarts {
                    partials.restarts.push(partials.hills.len() as u32);
                }
                partials.hills.push(Hill {
                    frequency,
                    lower_edge: (bins.start as f32 - 0.5).max(0.0) * spectrum.bin_width(),
                    power: power[bins.clone()].iter().sum::<f32>() / HILL_POWER_SHARE,
                    past: past as u32,
                });
                self.sites.push(Site {
                    window,
                    peak,
                    trust: if restarts {
                        power[peak]
                    } else {
                        power[peak].min(past_power)
                    },
                    pass: self.k[1] * power[bins.start].min(power[bins.start.saturating_sub(1)]),
                    bins,
                });
            });
        }
    }

    /// One sweep up and one down find the loudest path along a line.
    fn join_neighbours(&mut self, spectra: &[Spectrum], partials: &mut Partials) {
        let upwards = (1..self.sites.len()).map(|hill| (hill, hill - 1));
        let downwards = (1..self.sites.len()).rev().map(|hill| (hill - 1, hill));
        for (hill, leader) in upwards.chain(downwards) {
            let offer = self.sites[leader]
                .trust
                .min(self.sites[hill.max(leader)].pass);
            if offer > self.sites[hill].trust {
                self.sites[hill].trust = offer;
                let time = |site: &Site| spectra[site.window].time_samples(site.peak);
                partials.joins.push(Join {
                    hill: hill as u32,
                    leader: leader as u32,
                    meet_samples: (time(&self.sites[hill]) + time(&self.sites[leader])) / 2.0,
                });
            }
        }
    }

    fn gather_bins(&self, spectra: &[Spectrum], bands: &[Band], partials: &mut Partials) {
        for (window, spectrum) in spectra.iter().enumerate() {
            for band in bands.iter().filter(|band| band.window == window) {
                let width = spectrum.bin_width();
                partials.bin_frequency.extend(
                    (band.bins.start as i32..band.bins.end as i32).map(|bin| bin as f32 * width),
                );
                spectrum.append_phasors(band.bins.clone(), &mut partials.bin_phasors);
            }
            for (hill, site) in self
                .sites
                .iter()
                .enumerate()
                .filter(|(_, site)| site.window == window)
            {
                partials
                    .bin_hill
                    .extend(std::iter::repeat_n(hill as u32, site.bins.len()));
            }
            partials.end_layer();
        }
    }
}
