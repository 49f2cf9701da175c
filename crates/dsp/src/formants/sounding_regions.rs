//! What the formant filter needs to know of a frame's regions, whatever the voice.

use super::timbre::FormantInput;
use crate::analysis::SpectralFloor;
use crate::plan::Plan;

/// Gains here are of power. A partial may be raised by 30 dB, but only as far as it stands above
/// −90 dB against the loudest.
const MOST_PARTIAL_BOOST: f32 = 1e3;
const FAINTEST_PARTIAL: f32 = 1e-9;
/// To stand in for a partial, noise gets 6 dB, and only above −67 dB, or an empty band would turn into
/// hiss.
const MOST_HISS_BOOST: f32 = 4.0;
const FAINTEST_HISS: f32 = 2e-7;

#[derive(Clone, Copy)]
pub struct SoundingRegion {
    pub index: usize,
    pub frequency: f32,
    /// After `bins` and `keep`.
    pub power: f32,
    /// Of the envelope, at its frequency.
    pub level: f32,
    pub breath: f32,
    pub most_gain: f32,
}

pub struct SoundingRegions {
    /// Begins with every harmonic of a voiced frame, even a silent one.
    pub list: Vec<SoundingRegion>,
    floor: SpectralFloor,
}

impl SoundingRegions {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            list: Vec::with_capacity(max_regions),
            floor: SpectralFloor::new(plan),
        }
    }

    pub fn update(&mut self, input: FormantInput) {
        let (analysis, regions) = (input.analysis, input.analysis.own_regions());
        self.floor.update(&analysis.main_power);
        let loudest = regions.iter().map(|it| it.power).fold(1e-30, f32::max);
        // A moving voice's harmonics are blurred and look like noise, but count as partials.
        let movement = (analysis.voiced).map_or(0.0, |pitch| 1.0 - pitch.steadiness());
        self.list.clear();
        for (index, (region, &gain)) in regions.iter().zip(&analysis.gains).enumerate() {
            let is_harmonic = index < analysis.harmonic_count;
            if gain == 0.0 && !is_harmonic {
                continue;
            }
            let share = region.power / loudest;
            let hiss = (share * FAINTEST_HISS.recip()).clamp(1.0, MOST_HISS_BOOST);
            let partial = (share * FAINTEST_PARTIAL.recip()).clamp(1.0, MOST_PARTIAL_BOOST);
            // The model's sinusoids are not in the input's spectrum.
            let tonality = match analysis.is_modelled {
                true => 1.0,
                false => self.floor.tonality(&analysis.main_power, region.frequency),
            };
            self.list.push(SoundingRegion {
                index,
                frequency: region.frequency,
                power: region.power * gain * gain,
                level: input.envelope.level(region.frequency),
                breath: input.noisiness.breath(region.frequency),
                most_gain: hiss
                    + tonality.powi(3).max(movement * f32::from(is_harmonic)) * (partial - hiss),
            });
        }
    }
}
