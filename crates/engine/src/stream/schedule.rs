//! Where in a hop each step of a frame's work falls, so that no short block gets all of it.

use sinebank_dsp::Plan;

/// In order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameStep {
    Begin,
    Transform,
    Effects,
    Render,
    /// Only where the other steps are over early in the hop.
    Forecast,
}

pub(super) struct Schedule {
    /// Each step, with its sample in the hop.
    steps: [Option<(usize, FrameStep)>; 5],
    /// Where in the hop the input passes the centre of a frame still to come.
    centre_position: usize,
    hop_samples: usize,
    /// Input samples since the last frame was begun.
    position: usize,
}

impl Schedule {
    pub fn new(plan: &Plan) -> Self {
        use FrameStep::*;
        let spread = |step| Some((step as usize * plan.spread_samples / Render as usize, step));
        let [begin, transform, effects, render] = [Begin, Transform, Effects, Render].map(spread);
        let early = (plan.early_forecast_samples()).map(|position| (position, Forecast));
        let ahead = plan.look_ahead_samples;
        Self {
            steps: [begin, transform, effects, render, early],
            centre_position: ahead.next_multiple_of(plan.hop_samples) - ahead,
            hop_samples: plan.hop_samples,
            position: 0,
        }
    }

    pub fn reset(&mut self) {
        self.position = 0;
    }

    pub fn advance(&mut self, samples: usize) {
        self.position = (self.position + samples) % self.hop_samples;
    }

    pub fn is_at_frame_centre(&self) -> bool {
        self.position == self.centre_position
    }

    pub fn samples_to_next_stop(&self) -> usize {
        let steps = self.steps.iter().flatten().map(|&(position, _)| position);
        let stops = steps.chain([self.centre_position]);
        let next = stops.filter(|&stop| stop > self.position).min();
        next.unwrap_or(self.hop_samples) - self.position
    }

    pub fn due_steps(&self) -> impl Iterator<Item = FrameStep> + use<> {
        let (steps, now) = (self.steps.into_iter().flatten(), self.position);
        steps.filter_map(move |(position, step)| (position == now).then_some(step))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sinebank_dsp::Mode;

    #[test]
    fn steps_come_in_order_within_the_hop() {
        let modes = [Mode::Studio, Mode::Live, Mode::Classic].map(|it| Plan::new(it, 4096, 44_100));
        let spread = [12, 4].map(|ms| Plan::new(Mode::Live, 512, 176_400).with_latency(ms));
        for plan in modes.into_iter().chain(spread) {
            let steps = Vec::from_iter(Schedule::new(&plan).steps.into_iter().flatten());
            assert!(steps.is_sorted_by_key(|&(position, _)| position));
            assert!(
                steps
                    .iter()
                    .all(|&(position, _)| position < plan.hop_samples)
            );
            assert!(steps.contains(&(plan.spread_samples, FrameStep::Render)));
        }
    }
}
