//! The last step of the analysis: gives the model of notes a frame's partials, or its single voice.

use super::frame::AnalysisFrame;
use super::needs::Need;
use super::notes::{NoteTracker, Notes};
use super::peaks::PeakList;
use crate::plan::Plan;

pub struct NoteFinder {
    tracker: NoteTracker,
    peaks: PeakList,
    need: Need,
}

impl NoteFinder {
    pub fn new(plan: &Plan) -> Self {
        Self {
            tracker: NoteTracker::new(plan, plan.max_bins()),
            peaks: PeakList::new(plan),
            need: Need::No,
        }
    }

    pub fn reset(&mut self) {
        self.tracker.reset();
    }

    pub fn find(&mut self, analysis: &mut AnalysisFrame, need: Need) {
        if self.need.restarts_for(need) {
            self.tracker.reset();
        }
        // A chord repeats at its root, and while it changes the spectrum cannot tell it from a voice.
        if need == Need::ToPlay {
            analysis
                .voiced
                .take_if(|pitch| self.tracker.has_chord_over(pitch.frequency));
        }
        analysis.notes = if need == Need::No {
            Notes::default()
        } else if let Some(pitch) = analysis.voiced {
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
