//! What a snapshot keeps of the spectrum. `power` has the power in each bin up to Nyquist, and
//! frequencies are in cycles per sample.

use sinebank_math::log2;
use std::array::from_fn;
use std::f32::consts::LOG10_2;

/// How many of a note's lowest harmonics are looked at.
pub const HARMONICS: usize = 6;
/// A harmonic's peak lies within this share of its place, or within a bin.
const SCATTER_SHARE: f32 = 0.012;
const LEAST_SCATTER_BINS: f32 = 0.75;
/// It stands 13 dB above the valleys on both sides, and no more than 40 dB below the strongest.
const LEAST_HEIGHT: f32 = 20.0;
const LEAST_POWER_SHARE: f32 = 1e-4;
const MOST_VALLEY_BINS: usize = 8;
const SEMITONES: usize = 128;
const FLOOR_DB: f32 = -160.0;

pub fn decibels(power: f32) -> f32 {
    (10.0 * power.log10()).max(FLOOR_DB)
}

/// Above the fundamental, which is number 1.
pub fn harmonic_semitones(number: f32) -> f32 {
    12.0 * number.log2()
}

fn in_bins(power: &[f32], frequency: f32) -> f32 {
    frequency * 2.0 * (power.len() - 1) as f32
}

/// How well the spectrum bears a note out.
#[derive(Clone, Copy, Debug)]
pub struct Harmonics {
    pub has_fundamental: bool,
    /// How many of the others have a peak.
    pub overtones: u8,
    /// The power at their places, against that at the fundamental's.
    pub overtones_db: f32,
}

impl Harmonics {
    pub fn measure(power: &[f32], frequency: f32) -> Self {
        let spacing = in_bins(power, frequency);
        let reach = ((spacing / 2.0).round() as usize).clamp(2, MOST_VALLEY_BINS);
        let tops: [_; HARMONICS] = from_fn(|index| {
            let place = (index + 1) as f32 * spacing;
            let scatter = LEAST_SCATTER_BINS.max(SCATTER_SHARE * place);
            let bins = (place - scatter).ceil() as usize..=(place + scatter) as usize;
            let bins = bins.filter(|bin| (1..power.len() - 1).contains(bin));
            bins.max_by(|&a, &b| power[a].total_cmp(&power[b]))
        });
        let powers = tops.map(|top| top.map_or(0.0, |bin| power[bin]));
        let faintest = LEAST_POWER_SHARE * powers.into_iter().fold(0.0, f32::max);
        let is_peak = |bin: usize| {
            let lowest = |bins: &[f32]| bins.iter().copied().fold(f32::MAX, f32::min);
            let below = lowest(&power[bin.saturating_sub(reach)..bin]);
            let above = lowest(&power[bin + 1..power.len().min(bin + 1 + reach)]);
            power[bin] >= power[bin - 1].max(power[bin + 1])
                && power[bin] > faintest.max(LEAST_HEIGHT * below.max(above))
        };
        let [has_fundamental, others @ ..] = tops.map(|top| top.is_some_and(is_peak));
        Self {
            has_fundamental,
            overtones: others.into_iter().map(u8::from).sum(),
            overtones_db: decibels(powers[1..].iter().sum()) - decibels(powers[0]),
        }
    }
}

/// The highest level within each semitone, by MIDI number, in whole dB above the floor.
#[derive(Clone, Copy, Debug)]
pub struct SemitoneSpectrum([u8; SEMITONES]);

impl Default for SemitoneSpectrum {
    fn default() -> Self {
        Self([0; SEMITONES])
    }
}

impl SemitoneSpectrum {
    pub fn new(power: &[f32], a4_frequency: f32) -> Self {
        let semitone = (1.0f64 / 12.0).exp2();
        let mut edge = f64::from(in_bins(power, a4_frequency)) * (-69.5f64 / 12.0).exp2();
        let mut highest = [0; SEMITONES];
        for highest in &mut highest {
            let first = (edge + 0.5) as usize;
            edge *= semitone;
            let bins = power.get(first..=(edge + 0.5) as usize).unwrap_or_default();
            // Powers sort as their bits do.
            *highest = bins.iter().map(|it| it.to_bits()).fold(0, u32::max);
        }
        let mut levels = [0; SEMITONES];
        for (level, bits) in levels.iter_mut().zip(highest) {
            let db = 10.0 * LOG10_2 * log2(f32::from_bits(bits).max(f32::MIN_POSITIVE));
            *level = (db - FLOOR_DB + 0.5) as u8;
        }
        Self(levels)
    }

    /// At each of a note's harmonics.
    pub fn levels_db(&self, pitch: f32) -> [f32; HARMONICS] {
        from_fn(|index| {
            let key = (pitch + harmonic_semitones((index + 1) as f32)).round() as usize;
            FLOOR_DB + self.0.get(key).map_or(0.0, |&level| f32::from(level))
        })
    }
}
