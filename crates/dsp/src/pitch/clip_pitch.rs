//! The one pitch of a whole recording, such as a sampled note.

use crate::analysis::F0Tracker;
use crate::input::{ChannelHistory, input_history};
use crate::plan::{Mode, Plan};

const STEPS_PER_OCTAVE: f32 = 2400.0;
/// Frames within a semitone and a half of the median are the note, with its vibrato.
const REACH_STEPS: usize = 300;
/// With less of the sound on the note than this, there is none.
const LEAST_SHARE: f64 = 0.5;

pub struct ClipPitch {
    plan: Plan,
    input: Vec<ChannelHistory>,
    tracker: F0Tracker,
    /// The summed level of the frames at each pitch, from Nyquist down. Weighed by power, a drum
    /// loop would have the pitch of its kick.
    histogram: Vec<f64>,
    total_level: f64,
}

impl ClipPitch {
    pub fn new(sample_rate_hz: u32, channels: usize) -> Self {
        let plan = Plan::new(Mode::Studio, 4096, sample_rate_hz);
        Self {
            input: input_history(&plan, channels),
            tracker: F0Tracker::new(&plan, channels),
            histogram: vec![0.0; 16 * STEPS_PER_OCTAVE as usize],
            total_level: 0.0,
            plan,
        }
    }

    /// Takes the next samples of each channel.
    pub fn push(&mut self, channels: &[Vec<f32>]) {
        let (hop, mut start) = (self.plan.hop_samples, 0);
        while start < channels[0].len() {
            let end = channels[0]
                .len()
                .min(start + hop - self.input[0].now() as usize % hop);
            for (history, channel) in self.input.iter_mut().zip(channels) {
                history.push(&channel[start..end]);
            }
            if (self.input[0].now() as usize).is_multiple_of(hop) {
                self.measure_frame();
            }
            start = end;
        }
    }

    fn measure_frame(&mut self) {
        let hop = self.plan.hop_samples;
        let centre = self.input[0].now() - self.plan.look_ahead_samples as i64;
        self.tracker.update(&self.input, centre);
        let around = (self.input.iter()).flat_map(|it| it.slice(centre - hop as i64, 2 * hop));
        let level = f64::from(around.map(|sample| sample * sample).sum::<f32>()).sqrt();
        self.total_level += level;
        let step = |frequency: f32| ((0.5 / frequency).log2() * STEPS_PER_OCTAVE).round() as usize;
        let pitch = self.tracker.pitch();
        if let Some(sum) = pitch.and_then(|it| self.histogram.get_mut(step(it.frequency))) {
            *sum += level;
        }
    }

    /// Ends the input. `None` for noise, most drums, and a melody that rests on no note.
    pub fn frequency_hz(mut self) -> Option<f32> {
        let silence = vec![0.0; self.plan.look_ahead_samples + self.plan.hop_samples];
        self.push(&vec![silence; self.input.len()]);
        let mut to_median = self.histogram.iter().sum::<f64>() / 2.0;
        let median = self.histogram.iter().position(|level| {
            to_median -= level;
            to_median < 0.0
        })?;
        let steps = self.histogram.iter().enumerate();
        let near = steps
            .clone()
            .filter(|(step, _)| step.abs_diff(median) <= REACH_STEPS);
        let level: f64 = near.clone().map(|(_, level)| level).sum();
        let mean_step = near.map(|(step, level)| step as f64 * level).sum::<f64>() / level;
        let frequency = 0.5 * (-mean_step as f32 / STEPS_PER_OCTAVE).exp2();
        // A choir or a bass is heard now in one octave and now in another.
        let octave = STEPS_PER_OCTAVE as usize;
        let is_on_note =
            |step: usize| (step.abs_diff(median) + REACH_STEPS) % octave <= 2 * REACH_STEPS;
        let on_note: f64 = steps
            .filter_map(|(step, level)| is_on_note(step).then_some(level))
            .sum();
        (on_note >= LEAST_SHARE * self.total_level).then_some(frequency * self.plan.sample_rate_hz)
    }
}
