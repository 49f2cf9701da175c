//! Voicing decision: whether one fundamental explains the frame's spectrum.
//!
//! A waveform that repeats is not enough. A chord repeats at its root, and a mix at its bass note,
//! so the spectrum is searched for foreign partials: those that lie off the harmonics.

use super::needs::{HarmonicGrouping, Material};
use super::peaks::SpectralFloor;
use super::pitch::Pitch;
use super::spectrum::{Spectrum, find_peaks};
use crate::plan::Plan;
use sinebank_math::simd::LANES;
use std::collections::VecDeque;

/// A window must hold this many periods to part the harmonics.
pub const RESOLVING_PERIODS: f32 = 4.0;
/// Partials are checked up to here.
pub const TOP_HZ: f32 = 4000.0;
/// How far a harmonic of a steady note may lie from its place: 2 Hz and 5 cents.
const TOLERANCE_HZ: f32 = 2.0;
const TOLERANCE: f32 = 0.003;
/// A steady sinusoid is foreign from this share of the fundamental, however the pitch moves.
const STEADY_TOLERANCE: f32 = 0.15;
/// On a steady sinusoid, the bins either side of the peak agree on its frequency to within this.
const AGREEMENT_BINS: f32 = 0.3;
/// A peak lower than this over the spectral floor is noise.
const LEAST_HEIGHT_DB: f32 = 8.0;
/// −35 dB against the strongest partial. Without that much, the fundamental is a chord's root.
const LEAST_FUNDAMENTAL_POWER: f32 = 3e-4;
/// −70 dB against the strongest partial. Anything less is distortion, and no harmonic.
const LEAST_HARMONIC_POWER: f32 = 1e-7;
/// A steady peak this high is a string or a bell that rings beside the note.
const RINGING_HEIGHT_DB: f32 = 15.0;
const PEAK_SECONDS: f32 = 0.05;
const MEAN_SECONDS: f32 = 0.25;
/// No one frame counts for more than this in the mean.
const MOST_SHARE_IN_MEAN: f32 = 0.1;
/// A mean this high takes many frames to fall to voiced, so only one in so many is measured.
const HOPELESS_MEAN_SHARE: f32 = 0.015;
const HOPELESS_FRAMES: usize = 4;
/// Where a fast glide or ornament turns, it leaves peaks that look steady. From this much movement
/// they count for half.
const FAST_MOVEMENT: f32 = 0.08;
/// So soon after an onset, peak regions are needed to tell the new sound from a held or forecast one.
const ATTACK_SECONDS: f32 = 0.02;

struct VoicingLimits {
    least_clarity: f32,
    most_peak_share: f32,
    most_mean_share: f32,
    /// Of the material's highest pitch.
    headroom_ratio: f32,
}

const TO_BEGIN: VoicingLimits = VoicingLimits {
    least_clarity: 0.75,
    most_peak_share: 0.02,
    most_mean_share: 0.007,
    headroom_ratio: 1.0,
};
const TO_CONTINUE: VoicingLimits = VoicingLimits {
    least_clarity: 0.5,
    most_peak_share: 0.04,
    most_mean_share: 0.01,
    headroom_ratio: 1.25,
};

#[derive(Clone, Copy)]
struct MaterialLimits {
    highest_hz: f32,
    /// How many times a ringing partial's power counts.
    ringing_weight: f32,
    /// The least that foreign partials count for, however fast the pitch moves.
    least_weight: f32,
    /// From the third up, for a note to begin. A drum that rings has none.
    least_upper_harmonics: usize,
    /// The most movement that excuses a ringing partial. More is a leap to another note.
    most_movement: f32,
    /// Whether another sound may be held through an onset.
    may_overlap: bool,
}

/// Turning the harmonics of a note in a room or of a bell only harms it, and a higher note has no pulse
/// to keep.
const FOR_ANY: MaterialLimits = MaterialLimits {
    highest_hz: 560.0,
    ringing_weight: 100.0,
    least_weight: 1.0,
    least_upper_harmonics: 1,
    most_movement: 0.05,
    may_overlap: true,
};
/// Formants and snap need the harmonics of any sung note, even in a room that rings.
const FOR_A_VOICE: MaterialLimits = MaterialLimits {
    highest_hz: 1200.0,
    ringing_weight: 1.0,
    least_weight: 0.25,
    least_upper_harmonics: 0,
    most_movement: f32::INFINITY,
    may_overlap: false,
};

pub struct Voicing {
    is_confirmed: bool,
    /// The share of power in foreign partials: its decaying peak, and its running mean.
    peak_share: f32,
    mean_share: f32,
    samples_since_onset: usize,
    /// Since an onset, or since the pitch began if that was later.
    note_age_samples: usize,
    has_harmonics: bool,
    frames_since_measured: usize,
    /// The pitch of each frame since the centre of the window that is judged.
    pitches: VecDeque<Option<Pitch>>,
    peaks: Vec<u32>,
    floor: SpectralFloor,
    peak_decay: f32,
    mean_coefficient: f32,
    plan: Plan,
}

impl Voicing {
    /// The windows that it is given are centred `lag_frames` before their frames.
    pub fn new(plan: &Plan, lag_frames: usize) -> Self {
        Self {
            is_confirmed: false,
            peak_share: 0.0,
            mean_share: 0.0,
            samples_since_onset: usize::MAX,
            note_age_samples: 0,
            has_harmonics: true,
            frames_since_measured: 0,
            pitches: vec![None; lag_frames + 1].into(),
            peaks: Vec::with_capacity(plan.max_bins()),
            floor: SpectralFloor::new(plan),
            peak_decay: 1.0 - plan.one_pole_coefficient(PEAK_SECONDS),
            mean_coefficient: plan.one_pole_coefficient(MEAN_SECONDS),
            plan: plan.clone(),
        }
    }

    pub fn reset(&mut self) {
        (self.is_confirmed, self.samples_since_onset) = (false, usize::MAX);
        (self.peak_share, self.mean_share) = (0.0, 0.0);
        (self.has_harmonics, self.frames_since_measured) = (true, 0);
        self.pitches.iter_mut().for_each(|pitch| *pitch = None);
    }

    /// Moves on one frame, and returns `pitch` if the frame is voiced.
    pub fn decide<'a>(
        &mut self,
        grouping: HarmonicGrouping,
        pitch: Option<Pitch>,
        spectrum: impl FnOnce() -> &'a Spectrum,
        onset_age_samples: Option<usize>,
    ) -> Option<Pitch> {
        if let HarmonicGrouping::IfConfirmed(material) = grouping {
            let limits = match material {
                Material::Any => FOR_ANY,
                Material::Voice => FOR_A_VOICE,
            };
            return self.confirm(pitch, limits, spectrum, onset_age_samples);
        }
        self.reset();
        pitch.filter(|_| grouping == HarmonicGrouping::Always)
    }

    /// Moves on one frame. Returns `pitch` if the spectrum, of the main window's length, bears it out.
    fn confirm<'a>(
        &mut self,
        pitch: Option<Pitch>,
        material: MaterialLimits,
        spectrum: impl FnOnce() -> &'a Spectrum,
        onset_age_samples: Option<usize>,
    ) -> Option<Pitch> {
        let since_onset = self
            .samples_since_onset
            .saturating_add(self.plan.hop_samples);
        self.samples_since_onset = onset_age_samples.unwrap_or(since_onset);
        let note_age = self.note_age_samples.saturating_add(self.plan.hop_samples);
        self.note_age_samples = pitch.map_or(0, |_| note_age.min(self.samples_since_onset));
        self.peak_share *= self.peak_decay;
        self.pitches.pop_front();
        self.pitches.push_back(pitch);

        let limits = if self.is_confirmed {
            TO_CONTINUE
        } else {
            TO_BEGIN
        };
        let lowest = RESOLVING_PERIODS / self.plan.main_window_samples() as f32;
        let highest = (self.plan).cycles_per_sample(limits.headroom_ratio * material.highest_hz);
        let pitch = pitch.filter(|pitch| (lowest..highest).contains(&pitch.frequency));
        if let Some((now, then)) = pitch.zip(self.pitches[0]) {
            self.frames_since_measured += 1;
            if self.mean_share < HOPELESS_MEAN_SHARE
                || self.frames_since_measured >= HOPELESS_FRAMES
            {
                let movement = now.movement.max(then.movement);
                self.has_harmonics = self.measure(Pitch { movement, ..then }, material, spectrum());
                self.frames_since_measured = 0;
            }
        } else {
            // Until a window holds the note, only a voice is taken on trust.
            self.has_harmonics = self.is_confirmed || material.least_upper_harmonics == 0;
        }
        self.is_confirmed = self.has_harmonics
            && pitch.is_some_and(|pitch| pitch.clarity > limits.least_clarity)
            && self.peak_share < limits.most_peak_share
            && self.mean_share < limits.most_mean_share;
        let is_past_attack = !(material.may_overlap || self.plan.has_short_look_ahead)
            || self.samples_since_onset > self.plan.samples(ATTACK_SECONDS);
        pitch.filter(|_| self.is_confirmed && is_past_attack)
    }

    /// Updates the foreign shares, and returns whether the fundamental and enough harmonics are there.
    fn measure(&mut self, pitch: Pitch, material: MaterialLimits, spectrum: &Spectrum) -> bool {
        let (width, fundamental) = (spectrum.bin_width(), pitch.frequency);
        let top_bin = (self.plan.cycles_per_sample(TOP_HZ) / width) as usize;
        let power = &spectrum.power[..spectrum.power.len().min(top_bin)];
        self.floor.update(power);
        find_peaks(power, &mut self.peaks);
        let mut upper_harmonics = 0;
        let (mut total, mut foreign, mut strongest, mut first) = (1e-30, 0.0, 0.0, 0.0);
        let peaks = self.peaks.chunks(LANES).flat_map(|bins| {
            let [below, here, above] = spectrum.reassign(bins).offset_bins;
            let spread_bins = move |lane: usize| above[lane] + 2.0 - below[lane];
            (0..bins.len()).map(move |lane| (bins[lane] as usize, here[lane], spread_bins(lane)))
        });
        for (bin, offset_bins, spread_bins) in peaks {
            let frequency = (bin as f32 + offset_bins) * width;
            let harmonic = (frequency / fundamental + 0.5) as i32 as f32;
            // Weighted by frequency, or a bass would outweigh the chord above it.
            let weight = power[bin] * frequency.abs();
            total += weight;
            strongest = power[bin].max(strongest);
            let distance = (frequency - harmonic * fundamental).abs();
            let is_beyond = |movement: f32| {
                distance
                    > self.plan.cycles_per_sample(TOLERANCE_HZ) + (TOLERANCE + movement) * frequency
            };
            let is_steady = spread_bins.abs() < AGREEMENT_BINS;
            let height_db = self.floor.heights_db[bin];
            let rings = height_db > RINGING_HEIGHT_DB
                && is_beyond(pitch.movement.min(material.most_movement))
                && is_steady;
            if rings {
                foreign += weight * material.ringing_weight;
            } else if height_db > LEAST_HEIGHT_DB
                && (is_beyond(pitch.movement)
                    || (distance > STEADY_TOLERANCE * fundamental && is_steady))
            {
                foreign += weight;
            } else if harmonic == 1.0 {
                first = power[bin].max(first);
            } else if harmonic >= 3.0 && height_db > RINGING_HEIGHT_DB {
                upper_harmonics += usize::from(power[bin] > LEAST_HARMONIC_POWER * strongest);
            }
        }
        let discount = (1.0 + (pitch.movement / FAST_MOVEMENT).powi(2)).recip();
        let share = foreign / total * discount.max(material.least_weight);
        // A start within the window smears every partial, which says nothing of what follows.
        let lag_samples = (self.pitches.len() - 1) * self.plan.hop_samples;
        let has_attack = self.note_age_samples <= spectrum.window_samples() / 2 + lag_samples;
        self.peak_share = match has_attack {
            true => share,
            false => share.max(self.peak_share),
        };
        if !has_attack || share < self.mean_share {
            let coefficient = self.mean_coefficient * self.frames_since_measured as f32;
            self.mean_share += coefficient * (share.min(MOST_SHARE_IN_MEAN) - self.mean_share);
        }
        first > LEAST_FUNDAMENTAL_POWER * strongest
            && (self.is_confirmed || upper_harmonics >= material.least_upper_harmonics)
    }
}

#[cfg(test)]
mod tests {
    use crate::plan::Mode;
    use crate::testing::{analyse, note, sines};

    fn voiced_share(mode: Mode, partials: &[(f32, f32)]) -> f32 {
        let frames = analyse(mode, &sines(partials, 0.8)).split_off(40);
        frames.iter().filter(|frame| frame.voiced.is_some()).count() as f32 / frames.len() as f32
    }

    #[test]
    fn one_note_is_voiced_and_chords_drums_and_bells_are_not() {
        for mode in [Mode::Studio, Mode::Live] {
            assert_eq!(voiced_share(mode, &note(147.0, 0.2)), 1.0);
            let triad = [261.63, 329.63, 392.0].map(|hz| note(hz, 0.1)).concat();
            assert_eq!(voiced_share(mode, &triad), 0.0);
            let accompanied = [note(110.0, 0.4), note(277.18, 0.05), note(392.0, 0.05)].concat();
            assert_eq!(voiced_share(mode, &accompanied), 0.0);
            let ringing = [note(147.0, 0.2), vec![(1970.0, 0.003)]].concat();
            assert_eq!(voiced_share(mode, &ringing), 0.0, "{mode:?}");
            let drum = [(70.0, 0.4), (140.0, 0.05)];
            assert_eq!(voiced_share(mode, &drum), 0.0, "{mode:?}");
            let bell = [(1330.0, 0.01), (3630.0, 0.3), (6750.0, 0.05)];
            assert_eq!(voiced_share(mode, &bell), 0.0);
        }
    }
}
