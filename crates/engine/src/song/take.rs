//! Notes along a timeline. Each pass over it replaces the notes that it covers.

use super::kept_note::{KeptNote, Point};
use crate::notes::{HeardNote, MAX_NOTES, NoteAssembler, NoteSnapshot};
use sinebank_dsp::AnalysisFrame;
use sinebank_dsp::pitch::Tuning;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// What is left of a note is kept if it lasts this long.
pub const SHORTEST_NOTE_SECONDS: f64 = 0.08;
/// How late a pass may find a note that it begins in, and how early lose one that it ends in.
const SETTLING_SECONDS: f64 = 0.25;
const SAME_NOTE_SEMITONES: f32 = 0.7;
/// A note that is longer than this is drawn at one level up to then.
const LEVELS_KEPT_SECONDS: f64 = 60.0;
/// A frame's level is the whole chord's, and one of its notes is drawn at most this far over its mean.
const MOST_CREST_DB: f32 = 6.0;

/// Whether two frames in a row are not from one pass.
pub fn is_jump(seconds: f64, next_seconds: f64) -> bool {
    !(-0.01..0.1).contains(&(next_seconds - seconds))
}

/// What a take needs of a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoteFrame {
    snapshot: NoteSnapshot,
    power: f32,
}

impl NoteFrame {
    pub(crate) fn new(analysis: &AnalysisFrame, sample_rate_hz: f32, tuning: Tuning) -> Self {
        Self {
            snapshot: NoteSnapshot::new(analysis, sample_rate_hz, tuning),
            power: analysis.notes.iter().map(|it| it.1.series.power).sum(),
        }
    }
}

#[derive(Default)]
pub struct Take {
    /// As they were before the pass under way.
    notes: Arc<Vec<KeptNote>>,
    pass: Option<Pass>,
    /// The two together, until the next frame.
    merged: Option<Arc<Vec<KeptNote>>>,
}

impl Take {
    pub fn of(mut notes: Vec<KeptNote>) -> Self {
        notes.truncate(MAX_NOTES);
        sort(&mut notes);
        Self {
            notes: notes.into(),
            ..Self::default()
        }
    }

    pub fn hear(&mut self, seconds: f64, frame: &NoteFrame) {
        if (self.pass.as_ref()).is_some_and(|pass| is_jump(pass.span.end, seconds)) {
            self.stop();
        }
        let pass = self.pass.get_or_insert_with(|| Pass {
            span: seconds..seconds,
            ..Pass::default()
        });
        if seconds > pass.span.end {
            pass.hear(seconds, frame);
            self.merged = None;
        }
    }

    pub fn stop(&mut self) {
        if let Some(pass) = &mut self.pass {
            pass.assembler.finish();
            pass.collect();
            self.merged = None;
            (self.notes, self.pass) = (self.notes(), None);
        }
    }

    /// In order of their starts, with those that are under way.
    pub fn notes(&mut self) -> Arc<Vec<KeptNote>> {
        let Some(pass) = &self.pass else {
            return self.notes.clone();
        };
        let merge = || pass.laid_over(&self.notes).into();
        self.merged.get_or_insert_with(merge).clone()
    }

    /// For a take that is one endless pass.
    pub fn forget_before(&mut self, seconds: f64) {
        if let Some(pass) = &mut self.pass {
            pass.finished.retain(|note| note.span.end > seconds);
        }
    }
}

#[derive(Default)]
struct Pass {
    span: Range<f64>,
    assembler: NoteAssembler,
    finished: Vec<KeptNote>,
    /// Of each frame, with its time.
    powers: VecDeque<(f64, f32)>,
}

impl Pass {
    fn hear(&mut self, seconds: f64, frame: &NoteFrame) {
        self.span.end = seconds;
        (self.powers).pop_front_if(|oldest| oldest.0 < seconds - LEVELS_KEPT_SECONDS);
        self.powers.push_back((seconds, frame.power));
        self.assembler.push(seconds, &frame.snapshot);
        self.collect();
    }

    fn collect(&mut self) {
        for note in self.assembler.take_finished() {
            let note = self.keep(&note).filter(|_| self.finished.len() < MAX_NOTES);
            self.finished.extend(note);
        }
    }

    fn keep(&self, note: &HeardNote) -> Option<KeptNote> {
        let step_seconds = note.seconds() / (note.contour.len().max(2) - 1) as f64;
        let point = |(step, &pitch): (usize, &f32)| {
            let seconds = note.start_seconds + step as f64 * step_seconds;
            let frame = self.powers.partition_point(|it| it.0 < seconds);
            let power = (self.powers.get(frame).or(self.powers.back())).map_or(0.0, |it| it.1);
            let level_db = (10.0 * power.max(1e-12).log10()).min(note.level_db + MOST_CREST_DB);
            Point { pitch, level_db }
        };
        let points = note.contour.iter().enumerate().map(point).collect();
        KeptNote::new(note.start_seconds..note.end_seconds, note.pitch, points)
    }

    /// An old note that the pass begins or ends in stays whole if it is heard again.
    fn laid_over(&self, old: &[KeptNote]) -> Vec<KeptNote> {
        let under_way = self.assembler.under_way();
        let mut fresh = self.finished.clone();
        fresh.extend(under_way.iter().filter_map(|note| self.keep(note)));
        let mut notes = Vec::with_capacity(old.len() + fresh.len());
        let Range { start, end } = self.span;
        for note in old {
            let covered_seconds = note.seconds_in(&self.span);
            if covered_seconds == 0.0 {
                notes.push(note.clone());
                continue;
            }
            let (mut rests, mut is_heard_again) = (Vec::new(), false);
            let outside = [(start, note.span.start..start), (end, end..note.span.end)];
            for (edge, rest) in outside.into_iter().filter(|it| !it.1.is_empty()) {
                let near_edge = edge - SETTLING_SECONDS..edge + SETTLING_SECONDS;
                let is_same = |it: &&mut KeptNote| {
                    (it.pitch - note.pitch).abs() < SAME_NOTE_SEMITONES
                        && it.seconds_in(&near_edge) > 0.0
                        && it.seconds_in(&note.span) > covered_seconds / 4.0
                };
                match fresh.iter_mut().find(is_same) {
                    Some(same) => {
                        same.complete(note, &rest);
                        is_heard_again = true;
                    }
                    None => rests.push(rest),
                }
            }
            if !is_heard_again && !rests.is_empty() && covered_seconds < SETTLING_SECONDS {
                notes.push(note.clone());
            } else {
                rests.retain(|rest| rest.end - rest.start >= SHORTEST_NOTE_SECONDS);
                notes.extend(rests.iter().filter_map(|rest| note.part(rest)));
            }
        }
        notes.append(&mut fresh);
        notes.truncate(MAX_NOTES);
        sort(&mut notes);
        notes
    }
}

fn sort(notes: &mut [KeptNote]) {
    notes.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
}
