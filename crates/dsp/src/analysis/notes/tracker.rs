//! Finds a frame's notes: the one of a voiced frame, or those that explain its partials.

use super::chord::Chord;
use crate::analysis::frame::AnalysisFrame;
use crate::analysis::needs::Need;
use crate::analysis::peaks::PeakList;
use crate::analysis::pitch::Pitch;
use crate::plan::Plan;

/// A peak less tonal than this is no evidence of a note.
const LEAST_TONALITY: f32 = 0.6;

pub struct NoteTracker {
    chord: Chord,
    need: Need,
}

impl NoteTracker {
    pub fn new(plan: &Plan, max_regions: usize) -> Self {
        Self {
            chord: Chord::new(plan, max_regions),
            need: Need::No,
        }
    }

    pub fn reset(&mut self) {
        self.chord.reset();
    }

    /// `peaks` are read only in a frame that is not voiced.
    pub(crate) fn follow(&mut self, analysis: &mut AnalysisFrame, peaks: &PeakList, need: Need) {
        if self.need.restarts_for(need) {
            self.chord.reset();
        }
        if need == Need::No {
            return analysis.notes.slots = self.chord.notes;
        }
        if let Some(fundamental) = analysis.fundamental {
            let power = analysis.regions.iter().map(|region| region.power).sum();
            self.chord.update_solo(fundamental, power);
        } else {
            let partials = (peaks.list.iter()).filter(|peak| peak.tonality >= LEAST_TONALITY);
            self.chord.update(
                partials.map(|peak| (peak.frequency, peak.power)),
                peaks.list.iter().map(|peak| peak.power).fold(0.0, f32::max),
                analysis.pitch,
            );
        }
        self.publish(analysis);
    }

    /// For a sound that is frozen or blurred. `partials` are frequencies and powers.
    pub(crate) fn follow_model(
        &mut self,
        analysis: &mut AnalysisFrame,
        partials: impl Iterator<Item = (f32, f32)> + Clone,
    ) {
        let powers = (analysis.regions.iter().map(|region| region.power))
            .chain(partials.clone().map(|(_, power)| power));
        self.need = Need::ToPlay;
        (self.chord).update(partials, powers.fold(0.0, f32::max), None);
        self.publish(analysis);
        analysis.pitch = analysis.notes.loudest().map(|(_, note)| Pitch {
            frequency: note.series.frequency,
            clarity: 1.0,
            movement: 0.0,
        });
    }

    fn publish(&mut self, analysis: &mut AnalysisFrame) {
        self.chord.assign_regions(&analysis.regions);
        analysis.notes.slots = self.chord.notes;
        analysis.notes.owners.clone_from(&self.chord.owners);
    }
}
