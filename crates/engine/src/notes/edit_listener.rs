//! A pass over a file that only listens, so that the render after it knows each edited note.

use crate::controls::{Control, Controls};
use crate::stream::{plan_for, sanitise};
use sinebank_dsp::analysis::Need;
use sinebank_dsp::edits::{EditList, EditStage, NoteEdit};
use sinebank_dsp::pitch::Tuning;
use sinebank_dsp::{Analyser, AnalysisFrame, Effects, Needs, Plan};

/// Of silence after the file, in which an edit that ends with it is heard out.
const RUN_OUT_SECONDS: f32 = 0.5;

/// It analyses only what lies near an edit.
pub struct EditListener {
    list: EditList,
    stage: EditStage,
    analyser: Analyser,
    analysis: AnalysisFrame,
    tuning: Tuning,
    plan: Plan,
    input_samples: u64,
    is_listening: bool,
}

impl EditListener {
    pub fn new(
        edits: &[NoteEdit],
        sample_rate_hz: u32,
        channels: usize,
        controls: &Controls,
    ) -> Self {
        let plan = plan_for(sample_rate_hz, &Controls::default());
        Self {
            list: EditList::new(edits),
            stage: EditStage::new(&plan),
            analyser: Analyser::new(&plan, channels),
            analysis: AnalysisFrame::new(&plan, channels, Effects::max_bins(&plan)),
            tuning: Tuning {
                a4_hz: controls.get(Control::TUNING),
            },
            plan,
            input_samples: 0,
            is_listening: false,
        }
    }

    /// Takes any amount of input, a slice for each channel.
    pub fn push(&mut self, input: &[impl AsRef<[f32]>]) {
        let (samples, hop_samples) = (input[0].as_ref().len(), self.plan.hop_samples as u64);
        let mut start = 0;
        while start < samples {
            if self.input_samples.is_multiple_of(hop_samples) {
                self.frame();
            }
            let to_frame = (hop_samples - self.input_samples % hop_samples) as usize;
            let end = samples.min(start + to_frame);
            for (channel, samples) in input.iter().enumerate().filter(|_| self.is_listening) {
                let run = samples.as_ref()[start..end].iter();
                (self.analyser).push(channel, &Vec::from_iter(run.map(|&it| sanitise(it))));
            }
            self.input_samples += (end - start) as u64;
            start = end;
        }
    }

    /// The edits as they were given, each with its hearing. One that lies past the end stays unheard.
    pub fn finish(mut self) -> Vec<NoteEdit> {
        let silence = vec![0.0; self.plan.samples(RUN_OUT_SECONDS)];
        self.push(&vec![silence; self.analysis.channels]);
        self.stage.finish(&self.list);
        self.list.edits()
    }

    fn frame(&mut self) {
        let centre = self.input_samples as f64 - self.plan.look_ahead_samples as f64;
        let seconds = centre / f64::from(self.plan.sample_rate_hz);
        self.stage.begin_frame(Some((&self.list, seconds)), true);
        let grouping = self.stage.grouping();
        if std::mem::replace(&mut self.is_listening, grouping.is_some()) && grouping.is_none() {
            self.analyser.reset();
        }
        if let Some(grouping) = grouping {
            let needs = Needs {
                grouping,
                fundamental: Need::ToPlay,
                notes: Need::ToPlay,
                ..Needs::default()
            };
            self.analyser.analyse(needs, &mut self.analysis);
            self.stage.apply(&self.analysis, self.tuning);
        }
    }
}
