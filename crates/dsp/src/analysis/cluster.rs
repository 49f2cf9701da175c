//! Fits a few steady sinusoids whose lobes overlap to the bins of a spectrum, by least squares. Each
//! in turn is fitted to what the others leave.

use super::sinusoid::{Sinusoid, hann_lobe, hann_offset};
use super::spectrum::Spectrum;
use rustfft::num_complex::Complex32;
use sinebank_math::{MAX_CHANNELS, vectorised};
use std::ops::Range;

pub const MAX_MEMBERS: usize = 24;
/// A sinusoid is followed over this many bins about its own.
const LOBE_BINS: usize = 7;
/// A whole vector.
const LOBE_ROOM: usize = 8;
/// The cluster's bins reach this far past its outermost members.
const MARGIN_BINS: f32 = 1.5;
const MAX_BINS: usize = 256;

/// Where a partial is, in cycles per sample, and a bit for each channel that has it. In other channels
/// it is held silent, which parts even very near notes that lie in different ones.
#[derive(Clone, Copy)]
pub struct Place {
    pub frequency: f32,
    pub channels: u8,
}

pub struct Cluster {
    pub members: Vec<Sinusoid>,
    member_channels: [u8; MAX_MEMBERS],
    /// For each member, the bins that it reaches and its share in each.
    lobes: Vec<(Range<usize>, [f32; LOBE_ROOM])>,
    /// What the members leave unexplained, channel by channel within each bin.
    residual: Vec<Complex32>,
    first_bin: usize,
    bin_width: f32,
    power: f32,
    channels: usize,
}

impl Cluster {
    pub fn new(channels: usize) -> Self {
        Self {
            members: Vec::with_capacity(MAX_MEMBERS),
            member_channels: [0; MAX_MEMBERS],
            lobes: Vec::with_capacity(MAX_MEMBERS),
            residual: Vec::with_capacity(MAX_BINS * channels),
            first_bin: 0,
            bin_width: 1.0,
            power: 0.0,
            channels,
        }
    }

    /// Starts with silent members at `places`, which ascend.
    pub fn load(&mut self, spectrum: &Spectrum, places: &[Place]) {
        self.members.clear();
        for (place, channels) in places.iter().zip(&mut self.member_channels) {
            *channels = place.channels;
            self.members.push(Sinusoid {
                frequency: place.frequency,
                ..Sinusoid::default()
            });
        }
        self.bin_width = spectrum.bin_width();
        let place = |member: usize| self.members[member].frequency / self.bin_width;
        let last_bin = (place(self.members.len() - 1) + MARGIN_BINS) as usize;
        self.first_bin = (place(0) - MARGIN_BINS).ceil().max(1.0) as usize;
        let end = (last_bin + 1).min(self.first_bin + MAX_BINS);
        self.residual.clear();
        spectrum.append_phasors(self.first_bin..end, &mut self.residual);
        self.power = self.residual_power();
        self.lobes.clear();
        for member in 0..self.members.len() {
            self.lobes.push(self.lobe(member));
        }
    }

    /// Fits amplitudes and phases, and if `moves`, frequencies too.
    pub fn fit(&mut self, moves: bool) {
        // Fixed members can be a single bin apart, and then take longer to settle.
        let sweeps = if moves {
            3
        } else {
            4 * self.members.len().min(4)
        };
        for step in 0..sweeps * self.members.len() {
            let member = step % self.members.len();
            self.add(member, 1.0);
            if moves {
                self.retune(member);
            }
            let (bins, shares) = &self.lobes[member];
            let norm: f32 = shares[..bins.len()].iter().map(|it| it * it).sum();
            for channel in channels_in(self.member_channels[member]) {
                let terms = (bins.clone().zip(shares))
                    .map(|(bin, share)| self.residual[bin * self.channels + channel] * share);
                self.members[member].phasors[channel] = terms.sum::<Complex32>() / (norm + 1e-6);
            }
            self.add(member, -1.0);
        }
    }

    pub fn places(&self) -> impl Iterator<Item = Place> + Clone {
        let members = self.members.iter().zip(self.member_channels);
        members.map(|(it, channels)| Place {
            frequency: it.frequency,
            channels,
        })
    }

    /// The share of the power that is unexplained.
    pub fn misfit(&self) -> f32 {
        self.residual_power() / self.power
    }

    fn residual_power(&self) -> f32 {
        self.residual.iter().map(Complex32::norm_sqr).sum()
    }

    fn bin_of(&self, member: usize) -> f32 {
        self.members[member].frequency / self.bin_width - self.first_bin as f32
    }

    fn lobe(&self, member: usize) -> (Range<usize>, [f32; LOBE_ROOM]) {
        let (place, count) = (self.bin_of(member), self.residual.len() / self.channels);
        let first = ((place + 0.5) as usize)
            .saturating_sub(LOBE_BINS / 2)
            .min(count);
        let (mut shares, offset) = ([0.0; LOBE_ROOM], first as f32 - place);
        vectorised!(_ => for step in 0..LOBE_ROOM {
            shares[step] = hann_lobe(step as f32 + offset);
        });
        (first..count.min(first + LOBE_BINS), shares)
    }

    fn add(&mut self, member: usize, sign: f32) {
        let (bins, shares) = &self.lobes[member];
        let rows = self
            .residual
            .chunks_exact_mut(self.channels)
            .skip(bins.start);
        for (row, share) in rows.zip(&shares[..bins.len()]) {
            for (value, phasor) in row.iter_mut().zip(self.members[member].phasors) {
                *value += phasor * (sign * share);
            }
        }
    }

    fn retune(&mut self, member: usize) {
        let count = self.residual.len() / self.channels;
        let bin = ((self.bin_of(member) + 0.5) as usize).min(count - 2).max(1);
        let offset = hann_offset([bin - 1, bin, bin + 1].map(|bin| {
            let channels = channels_in(self.member_channels[member]);
            let powers = channels.map(|it| self.residual[bin * self.channels + it].norm_sqr());
            powers.sum::<f32>().sqrt()
        }));
        self.members[member].frequency = ((self.first_bin + bin) as f32 + offset) * self.bin_width;
        self.lobes[member] = self.lobe(member);
    }
}

fn channels_in(bits: u8) -> impl Iterator<Item = usize> {
    (0..MAX_CHANNELS).filter(move |channel| bits >> channel & 1 == 1)
}
