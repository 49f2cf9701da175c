//! The analysis of one frame, in steps that can be spread over several blocks.

use super::frame::AnalysisFrame;
use super::framer::{FrameInput, Framer};
use super::needs::Needs;
use super::note_finder::NoteFinder;
use super::regions::RegionFinder;
use super::spectra::Spectra;
use crate::plan::Plan;

/// For each frame, `push` its input and call `begin_frame`, `transform` and `finish_frame` in that
/// order. Only `new` allocates.
pub struct Analyser {
    framer: Framer,
    frame_input: FrameInput,
    spectra: Spectra,
    regions: RegionFinder,
    notes: NoteFinder,
}

impl Analyser {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        let spectra = Spectra::new(plan, channels);
        Self {
            framer: Framer::new(plan, channels),
            frame_input: FrameInput::new(plan, channels),
            regions: RegionFinder::new(plan, &spectra, channels),
            notes: NoteFinder::new(plan),
            spectra,
        }
    }

    /// Forgets all input.
    pub fn reset(&mut self) {
        self.framer.reset();
        self.frame_input.segment.reset();
        self.regions.reset();
        self.notes.reset();
    }

    /// Appends finite samples to one channel of the input.
    pub fn push(&mut self, channel: usize, samples: &[f32]) {
        self.framer.push(channel, samples);
    }

    /// The frame's centre lies one look-ahead before the end of the input, and at most two longest
    /// windows after the last frame's.
    pub fn begin_frame(&mut self, needs: Needs) {
        self.framer.cut(needs, &mut self.frame_input);
    }

    /// Optional, between two frames: does part of the next one's work now.
    pub fn forecast_early(&mut self) {
        self.framer.forecast_early();
    }

    pub fn transform(&mut self) {
        self.spectra.transform(&self.frame_input);
    }

    /// Replaces all that `analysis` holds.
    pub fn finish_frame(&mut self, analysis: &mut AnalysisFrame) {
        self.regions.find(&mut self.spectra, analysis);
        self.notes.find(analysis, self.spectra.header.needs.notes);
    }

    /// The three steps at once.
    pub fn analyse(&mut self, needs: Needs, analysis: &mut AnalysisFrame) {
        self.begin_frame(needs);
        self.transform();
        self.finish_frame(analysis);
    }
}

#[cfg(test)]
mod tests {
    use crate::plan::Mode;
    use crate::testing::{RATE_HZ, analyse, sines};

    #[test]
    fn a_sinusoid_is_one_region_at_its_own_frequency_and_amplitude() {
        for mode in [Mode::Studio, Mode::Live] {
            let frames = analyse(mode, &sines(&[(441.3, 0.5)], 0.5));
            let regions = frames.last().unwrap().regions.iter();
            let top = regions.max_by(|a, b| a.power.total_cmp(&b.power)).unwrap();
            assert!((top.frequency * RATE_HZ - 441.3).abs() < 0.05, "{top:?}");
            assert!((top.power.sqrt() - 0.5).abs() < 0.005, "{top:?}");
        }
    }

    #[test]
    fn a_held_partial_keeps_its_link_to_the_frame_before() {
        let frames = analyse(Mode::Studio, &sines(&[(300.0, 0.3), (345.0, 0.3)], 0.5));
        let [.., before, now] = &frames[..] else {
            unreachable!()
        };
        let loud = Vec::from_iter(now.regions.iter().filter(|region| region.power > 0.01));
        assert_eq!(loud.len(), 2);
        for region in loud {
            let past = before.regions[region.past as usize];
            assert!((past.frequency - region.frequency).abs() * RATE_HZ < 0.5);
        }
    }

    #[test]
    fn a_sound_after_silence_has_one_onset_where_it_begins() {
        let mut input = vec![0.0; 10_000];
        input.extend(sines(&[(2000.0, 0.5)], 0.3));
        let frames = analyse(Mode::Studio, &input);
        assert!(frames[0].regions.is_empty());
        let onsets = Vec::from_iter(frames.iter().enumerate().filter_map(|(index, frame)| {
            assert!(frame.onset_age_samples.is_none() || !frame.restarts.is_empty());
            Some(index * frame.hop_samples - frame.onset_age_samples?)
        }));
        assert!(
            matches!(onsets[..], [at] if at.abs_diff(10_000) <= 8),
            "{onsets:?}"
        );
    }
}
