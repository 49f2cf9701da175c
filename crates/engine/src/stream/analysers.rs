//! An analyser for each group of channels.

use super::channel_group::ChannelGroup;
use sinebank_dsp::{Analyser, Plan};

pub struct Analysers(Vec<Analyser>);

impl Analysers {
    pub fn new(plan: &Plan, groups: &[ChannelGroup]) -> Self {
        let analyser = |group: &ChannelGroup| Analyser::new(plan, group.analysis.channels);
        Self(groups.iter().map(analyser).collect())
    }

    /// Takes finite samples of one of the stream's channels.
    pub fn push(&mut self, channel: usize, samples: &[f32]) {
        let count = self.0.len();
        self.0[channel % count].push(channel / count, samples);
    }

    pub fn begin_frame(&mut self, groups: &[ChannelGroup]) {
        for (analyser, group) in self.0.iter_mut().zip(groups) {
            analyser.begin_frame(group.needs);
        }
    }

    pub fn finish_frame(&mut self, groups: &mut [ChannelGroup]) {
        for (analyser, group) in self.0.iter_mut().zip(groups) {
            analyser.finish_frame(&mut group.analysis);
        }
    }

    pub fn each(&mut self, step: impl FnMut(&mut Analyser)) {
        self.0.iter_mut().for_each(step);
    }
}
