//! The last step of the analysis: gives the model of notes a frame's partials, or its single voice.

use super::frame::AnalysisFrame;
use super::needs::Need;
use super::notes::{NoteTracker, Pace};
use super::peaks::PeakList;
use crate::plan::Plan;

/// The longest between two frames whose notes are kept.
const KEPT_STEP_SECONDS: f32 = 0.011;

pub struct NoteFinder {
    tracker: NoteTracker,
    peaks: PeakList,
    need: Need,
    hops_per_kept_step: usize,
    /// Since the tracker last moved on.
    hops: usize,
}

impl NoteFinder {
    pub fn new(plan: &Plan) -> Self {
        Self {
            tracker: NoteTracker::new(plan, plan.max_bins()),
            peaks: PeakList::new(plan),
            need: Need::No,
            hops_per_kept_step: (KEPT_STEP_SECONDS / plan.hop_seconds()) as usize,
            hops: 0,
        }
    }

    pub fn reset(&mut self) {
        self.tracker.reset();
        self.hops = 0;
    }

    pub fn find(&mut self, analysis: &mut AnalysisFrame, need: Need) {
        if self.need.restarts_for(need) {
            self.reset();
        }
        self.hops += usize::from(need != Need::No);
        if need == Need::No || (need == Need::ToKeep && self.hops < self.hops_per_kept_step) {
            analysis.notes = self.tracker.notes();
            return;
        }
        let pace = Pace {
            hops: std::mem::take(&mut self.hops),
            finds_centres: need != Need::ToKeep,
        };
        self.tracker.set_pace(pace);
        // A chord repeats at its root, and while it changes the spectrum cannot tell it from a voice.
        if need == Need::ToPlay {
            analysis
                .voiced
                .take_if(|pitch| self.tracker.has_chord_over(pitch.frequency));
        }
        analysis.notes = if let Some(pitch) = analysis.voiced {
            let power = analysis.regions.iter().map(|region| region.power).sum();
            self.tracker.follow_solo(pitch.frequency, power)
        } else {
            self.peaks.update(analysis);
            let partials = self
                .peaks
                .list
                .iter()
                .map(|it| (it.frequency, it.power, it.tonality));
            self.tracker.follow(partials, analysis.pitch)
        };
    }
}
