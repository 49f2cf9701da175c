//! Bends a time map so that each attack plays at its own pace, from exactly where the map puts it.
//! The time that this gains or loses is made up just before and after.

use super::time_map::TimeMap;
use sinebank_dsp::Plan;
use sinebank_dsp::effects::stretch::Attack;
use std::collections::VecDeque;

/// An onset further ahead in the input than this has no effect yet.
pub const HORIZON_SECONDS: f32 = 1.0;
/// Up to a stretch of 2, so that a hit's decay keeps time. Both frames that share the first hop of
/// an attack then agree on it.
const SHORTEST_ATTACK_HOPS: f64 = 2.0;
/// From a stretch of 4.
const LONGEST_ATTACK_SECONDS: f32 = 0.03;
/// Making up for an attack takes this many times as long as what is made up.
const CATCH_UP_FACTOR: f64 = 1.5;
/// Of the time between two onsets, the most that is played at its own pace after the first and
/// before the second. The rest then goes at most 1.8 times as fast as the map.
const MOST_ATTACK_SHARE: f64 = 0.3;
const MOST_LEAD_SHARE: f64 = 0.15;
/// And the most that is added for a sound that is slow to arrive.
const MOST_ARRIVAL_SHARE: f64 = 0.3;
/// An onset moves by at most this share of the time since the last, so that its beat lands.
const MOST_MOVE_SHARE: f64 = 0.25;

/// A moment that lands exactly. Positions are in samples.
#[derive(Clone, Copy)]
struct Anchor {
    input: f64,
    output: f64,
    /// For an onset, how long its sound takes to arrive.
    arrival_samples: Option<f64>,
}

pub struct AttackMap {
    map: TimeMap,
    /// The last one that was passed, and those to come.
    anchors: VecDeque<Anchor>,
    hop_samples: f64,
    longest_attack_samples: f64,
    horizon_samples: f64,
}

impl AttackMap {
    pub fn new(map: TimeMap, plan: &Plan) -> Self {
        let mut attacks = Self {
            map,
            anchors: VecDeque::new(),
            hop_samples: plan.hop_samples as f64,
            longest_attack_samples: plan.samples(LONGEST_ATTACK_SECONDS) as f64,
            horizon_samples: plan.samples(HORIZON_SECONDS) as f64,
        };
        attacks.add_anchor(0);
        attacks
    }

    /// Anchors and attacks come in order.
    pub fn add_anchor(&mut self, input: i64) {
        let input = input as f64;
        self.anchors.push_back(Anchor {
            input,
            output: self.map.output_at(input).round(),
            arrival_samples: None,
        });
    }

    pub fn add_attack(&mut self, attack: Attack) {
        let (onset, beat) = (attack.onset as f64, attack.beat as f64);
        let mapped = self.map.output_at(onset);
        let since_last = self.anchors.back().map_or(0.0, |last| mapped - last.output);
        let most = MOST_MOVE_SHARE * since_last.max(0.0);
        let for_beat = self.map.output_at(beat) - (beat - onset);
        self.anchors.push_back(Anchor {
            input: onset,
            output: for_beat.clamp(mapped - most, mapped + most).round(),
            arrival_samples: Some(attack.arrival as f64 - onset),
        });
    }

    /// `output` never goes back.
    pub fn input_at(&mut self, output: f64) -> f64 {
        if output < 0.0 {
            return output;
        }
        while self
            .anchors
            .get(1)
            .is_some_and(|next| next.output <= output)
        {
            self.anchors.pop_front();
        }
        let horizon = self.map.input_at(output) + self.horizon_samples;
        let last = self.anchors[0];
        let next = self.anchors.get(1).filter(|next| next.input < horizon);
        let gap = next.map_or(f64::INFINITY, |next| {
            (next.input - last.input).min(next.output - last.output)
        });

        let attack = self.attack_samples(last, gap);
        if output <= last.output + attack {
            return last.input + (output - last.output);
        }
        // A frame sounds for a hop past its centre, so the pace is kept for that long before.
        let lead = next.filter(|next| next.arrival_samples.is_some());
        let lead = lead.map_or(0.0, |_| self.hop_samples.min(MOST_LEAD_SHARE * gap));
        if let Some(next) = next.filter(|next| output >= next.output - lead) {
            return next.input + (output - next.output);
        }

        // Where each unstretched part ends, and how far ahead of the map it is there.
        let edge = |anchor: &Anchor, samples: f64| {
            let output = anchor.output + samples;
            (output, self.map.output_at(anchor.input + samples) - output)
        };
        let edges = [
            edge(&last, attack),
            next.map_or((f64::INFINITY, 0.0), |it| edge(it, -lead)),
        ];
        let room = edges[1].0 - edges[0].0;
        let mut spans =
            edges.map(|(_, ahead)| CATCH_UP_FACTOR * ahead.abs() + self.hop_samples / 2.0);
        if spans[0] + spans[1] > room {
            spans = [room; 2];
        }
        let fading = |side: usize| {
            let (position, ahead) = edges[side];
            ahead * (1.0 - (output - position).abs() / spans[side]).max(0.0)
        };
        self.map.input_at(output + fading(0) + fading(1))
    }

    /// `gap` is the time until the next anchor.
    fn attack_samples(&self, anchor: Anchor, gap: f64) -> f64 {
        let Some(arrival) = anchor.arrival_samples else {
            return 0.0;
        };
        let longest = self.longest_attack_samples;
        let [from, to] = [0.0, longest].map(|after| self.map.output_at(anchor.input + after));
        let stretch = (to - from) / longest;
        let usual =
            (longest * (stretch / 2.0 - 1.0).min(1.0)).max(SHORTEST_ATTACK_HOPS * self.hop_samples);
        (arrival + usual).min(MOST_ATTACK_SHARE * gap + arrival.min(MOST_ARRIVAL_SHARE * gap))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sinebank_dsp::Mode;

    #[test]
    fn onsets_land_exactly_and_the_input_never_goes_back_or_leaps() {
        let plan = Plan::new(Mode::Studio, 4096, 48_000);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut stretch = || 0.125 * 800f64.powf(random.f64());
            let map =
                TimeMap::through([(0.0, stretch()), (9000.0, stretch()), (9001.0, stretch())]);
            let (mut attacks, mut onsets) = (AttackMap::new(map.clone(), &plan), vec![0]);
            for index in 0..6 {
                onsets.push(onsets[index] + random.i64(120..6000));
                let onset = onsets[index + 1];
                attacks.add_attack(Attack {
                    onset,
                    beat: onset,
                    arrival: onset,
                });
            }
            let landings = Vec::from_iter(onsets.iter().map(|&it| map.output_samples(it as u64)));
            let mut last = 0.0;
            for output in (0..landings[6]).filter(|it| it % 16 == 0 || landings.contains(it)) {
                let input = attacks.input_at(output as f64);
                assert!(
                    (0.0..16.0 * 16.0).contains(&(input - last)),
                    "{map:?} {onsets:?}"
                );
                if let Some(index) = landings.iter().position(|&it| it == output) {
                    assert_eq!(input, onsets[index] as f64);
                }
                last = input;
            }
        }
    }
}
