//! What the formant filter needs to know of a frame's regions, whatever the voice.

use super::timbre::FormantInput;
use crate::analysis::{SpectralFloor, loudest_power};
use crate::lanes::{append_places, pick};
use crate::plan::Plan;
use sinebank_math::simd::*;

/// Gains here are of power. A partial may be raised by 30 dB, but only as far as it stands above
/// −90 dB against the loudest.
const MOST_PARTIAL_BOOST: f32 = 1e3;
const FAINTEST_PARTIAL: f32 = 1e-9;
/// To stand in for a partial, noise gets 6 dB, and only above −67 dB, or an empty band would turn into
/// hiss.
const MOST_HISS_BOOST: f32 = 4.0;
const FAINTEST_HISS: f32 = 2e-7;

/// A region in each lane. Lanes past the last are silent.
pub struct RegionRun {
    pub frequency: [f32; LANES],
    /// After `bins` and `keep`.
    pub power: [f32; LANES],
    /// Of the envelope, at its frequency.
    pub level: [f32; LANES],
    pub breath: [f32; LANES],
    pub most_gain: [f32; LANES],
}

pub struct SoundingRegions {
    /// Of the frame's regions. It begins with every harmonic of a voiced frame, even a silent one.
    pub indices: Vec<u32>,
    pub runs: Vec<RegionRun>,
    floor: SpectralFloor,
}

impl SoundingRegions {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            indices: Vec::with_capacity(max_regions + LANES),
            runs: Vec::with_capacity(max_regions.div_ceil(LANES)),
            floor: SpectralFloor::new(plan),
        }
    }

    #[inline(always)]
    pub fn update<S: Simd>(&mut self, simd: S, input: FormantInput) {
        let (analysis, regions) = (input.analysis, input.analysis.own_regions());
        self.floor.update(&analysis.main_power);
        let loudest = loudest_power(regions).max(1e-30);
        // A moving voice's harmonics are blurred and look like noise, but count as partials.
        let movement = (analysis.voiced).map_or(0.0, |pitch| 1.0 - pitch.steadiness());
        // The model's sinusoids are not in the input's spectrum.
        let least_tonality = f32::from(analysis.is_modelled);
        self.indices.clear();
        for run in 0..regions.len().div_ceil(LANES) {
            let places = lane_numbers(simd) + (run * LANES) as i32;
            let sounds = load(simd, &analysis.gains[run * LANES..]).simd_ne(0.0)
                | places.simd_lt(analysis.harmonic_count as i32);
            let exists = places.simd_lt(regions.len() as i32);
            append_places(sounds & exists, run * LANES, &mut self.indices);
        }
        self.runs.clear();
        let breath = &input.noisiness.region_breath;
        for (run, indices) in self.indices.chunks(LANES).enumerate() {
            let frequency = pick(simd, indices, |&it| regions[it as usize].frequency);
            let power = pick(simd, indices, |&it| regions[it as usize].power);
            let gain = pick(simd, indices, |&it| analysis.gains[it as usize]);
            let share = power / loudest;
            let hiss = (share * FAINTEST_HISS.recip())
                .max(1.0)
                .min(MOST_HISS_BOOST);
            let partial = (share * FAINTEST_PARTIAL.recip())
                .max(1.0)
                .min(MOST_PARTIAL_BOOST);
            let tonality = self.floor.tonalities(frequency).max(least_tonality);
            let weight = tonality * tonality * tonality;
            let is_harmonic =
                (lane_numbers(simd) + (run * LANES) as i32).simd_lt(analysis.harmonic_count as i32);
            let weight = is_harmonic.select(weight.max(movement), weight);
            self.runs.push(RegionRun {
                frequency: *frequency,
                power: *(power * gain * gain),
                level: *input.envelope.levels(frequency),
                breath: *pick(simd, indices, |&it| breath[it as usize]),
                most_gain: *(hiss + weight * (partial - hiss)),
            });
        }
    }
}
