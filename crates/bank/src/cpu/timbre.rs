//! The gains by which a copy moves its voice's spectral envelope.

use super::expand::RegionRow;
use crate::expansion::{ENVELOPE_POINTS, MOST_TIMBRE_CHANGE, VoiceCopy};
use crate::resident::resident_room;
use multiversion::multiversion;
use sinebank_math::{ROUNDER, exp2};

type Envelope = [f32; ENVELOPE_POINTS];

/// Keeps what one voice's copies have in common, for each region.
pub struct Timbre {
    /// The voice and the `envelope_from` that it was worked out for.
    made_for: Option<(u32, f32)>,
    root_frequencies: Vec<f32>,
    levels_from: Vec<f32>,
    powers: Vec<f32>,
    total_power: f32,
}

impl Timbre {
    pub fn new(max_regions: usize) -> Self {
        Self {
            made_for: None,
            root_frequencies: resident_room(max_regions),
            levels_from: resident_room(max_regions),
            powers: resident_room(max_regions),
            total_power: 0.0,
        }
    }

    /// The next copy plays other regions, or another frame.
    pub fn forget(&mut self) {
        self.made_for = None;
    }

    /// They leave the voice's power as it was.
    pub fn write_gains(
        &mut self,
        gains: &mut [f32],
        row: &RegionRow,
        envelope: &Envelope,
        copy: &VoiceCopy,
    ) {
        let voice = (copy.voice, copy.envelope_from);
        if self.made_for.replace(voice) != Some(voice) {
            self.root_frequencies.clear();
            (self.root_frequencies).extend(row.frequencies.iter().map(|it| it.abs().sqrt()));
            self.levels_from.resize(gains.len(), 0.0);
            read_envelope(
                &mut self.levels_from,
                envelope,
                &self.root_frequencies,
                copy.envelope_from,
            );
            let levels = row.levels.iter().zip(row.rotors);
            self.powers.clear();
            (self.powers).extend(levels.map(|(level, rotor)| level * level * rotor.norm_sqr()));
            self.total_power = self.powers.iter().sum();
        }
        read_envelope(gains, envelope, &self.root_frequencies, copy.envelope_to);
        levels_to_gains(gains, self);
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn read_envelope(levels: &mut [f32], envelope: &Envelope, root_frequencies: &[f32], scale: f32) {
    for (level, root) in levels.iter_mut().zip(root_frequencies) {
        let place = (root * scale).min(ENVELOPE_POINTS as f32 - 1.001);
        let floor = (place - 0.5) + ROUNDER;
        let at = |step: usize| envelope[(floor.to_bits() as usize + step) % ENVELOPE_POINTS];
        *level = at(0) + (place - (floor - ROUNDER)) * (at(1) - at(0));
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn levels_to_gains(values: &mut [f32], voice: &Timbre) {
    for (value, from) in values.iter_mut().zip(&voice.levels_from) {
        *value = exp2((*value - from).clamp(-MOST_TIMBRE_CHANGE, MOST_TIMBRE_CHANGE));
    }
    let mut sums = [0.0; 8];
    for (gains, powers) in values.chunks(8).zip(voice.powers.chunks(8)) {
        for ((sum, gain), power) in sums.iter_mut().zip(gains).zip(powers) {
            *sum += power * gain * gain;
        }
    }
    let [before, after] = [voice.total_power, sums.iter().sum()].map(|it| it + f32::MIN_POSITIVE);
    let make_up = (before / after).sqrt();
    values.iter_mut().for_each(|gain| *gain *= make_up);
}
