//! Gives the analysis its input at the pace of a time map, while the stream keeps the output's.

use super::attack_map::{AttackMap, HORIZON_SECONDS};
use super::queue::Queue;
use super::time_map::TimeMap;
use sinebank_dsp::Plan;
use sinebank_dsp::effects::stretch::AttackScanner;

pub struct StretchFeed {
    scanner: AttackScanner,
    attacks: AttackMap,
    look_ahead_samples: i64,
    /// The analysis takes no more in one frame.
    most_hop_samples: i64,
    /// Input that the analysis has had.
    fed_samples: i64,
    /// How far the input must be known past the moment that is played.
    pub lead_samples: u64,
}

impl StretchFeed {
    pub fn new(map: &TimeMap, plan: &Plan, channels: usize) -> Self {
        // The margin lets onsets settle.
        let horizon_samples = plan.samples(1.2 * HORIZON_SECONDS);
        Self {
            scanner: AttackScanner::new(plan, channels),
            attacks: AttackMap::new(map.clone(), plan),
            look_ahead_samples: plan.look_ahead_samples as i64,
            most_hop_samples: 2 * plan.longest_window_samples() as i64,
            fed_samples: 0,
            lead_samples: (horizon_samples + plan.look_ahead_samples) as u64,
        }
    }

    pub fn scan(&mut self, input: &[&[f32]]) {
        (self.scanner).scan(input, |attack| self.attacks.add_attack(attack));
    }

    pub fn end(&mut self, input_samples: u64) {
        let end = input_samples as i64;
        self.scanner.flush(|attack| {
            if attack.onset < end {
                self.attacks.add_attack(attack);
            }
        });
        self.attacks.add_anchor(end);
    }

    /// Passes on the input for the frame that the stream begins at `position`.
    pub fn feed(&mut self, position: u64, input: &mut Queue, push: impl FnMut(usize, &[f32])) {
        let output_centre = position as i64 - self.look_ahead_samples;
        let centre = self.attacks.input_at(output_centre as f64).round() as i64;
        let lacking = centre + self.look_ahead_samples - self.fed_samples;
        let samples = lacking.clamp(0, self.most_hop_samples);
        input.read(samples as usize, push);
        self.fed_samples += samples;
    }
}
