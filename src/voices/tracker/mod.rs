//! Follows the fundamental of a single voice or instrument, at the centre of each frame.
//!
//! A long window lists the likely periods, the cheapest path through those lists picks one, and a
//! window of a few periods then measures it.

mod likeness;
mod lows;

use crate::analysis::{Analyser, Plan};
use crate::voices::knob; // LAB
use likeness::{correlation, stretches, summit, tapered_correlation, whole_lanes};
use lows::Lows;

const LOWEST_HZ: f32 = 38.0;
const HIGHEST_HZ: f32 = 1600.0;
const WORKING_RATE_HZ: f32 = 12_000.0;
/// Room for the windows of the lowest note, even with no look-ahead.
const PAST_SECONDS: f32 = 3.6 / LOWEST_HZ;
const MAX_CANDIDATES: usize = 8;
/// −80 dBFS.
const QUIETEST_POWER: f32 = 1e-8;
/// Short periods are measured over several, to at least this lag.
const MEASURED_LAG_SECONDS: f32 = 0.003;

#[derive(Clone, Copy, Debug)]
pub struct Pitch {
    /// Cycles per sample.
    pub frequency: f32,
    /// How exactly the sound repeats, up to 1.
    pub clarity: f32,
}

#[derive(Clone, Copy)]
struct Candidate {
    lag: f32,
    clarity: f32,
    cost: f32,
}

pub struct Tracker {
    plan: Plan,
    channels: Vec<Lows>,
    step_samples: usize,
    rate_hz: f32,
    /// For each lag.
    likeness: Vec<f32>,
    candidates: Vec<Candidate>,
    past_candidates: Vec<Candidate>,
    pitch: Option<Pitch>,
    doubt_seconds: f32,
    is_running: bool,
    k: [f32; 10],
}

impl Tracker {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        let step_samples = plan.samples(1.0 / WORKING_RATE_HZ);
        let rate_hz = plan.sample_rate_hz / step_samples as f32;
        let length = (plan.look_ahead_samples + plan.samples(PAST_SECONDS)) / step_samples + 32;
        let lags = (rate_hz / LOWEST_HZ) as usize + 2;
        Self {
            plan: plan.clone(),
            channels: vec![Lows::new(plan.sample_rate_hz, step_samples, length); channels],
            step_samples,
            rate_hz,
            likeness: vec![0.0; lags],
            candidates: Vec::with_capacity(lags),
            past_candidates: Vec::with_capacity(lags),
            pitch: None,
            doubt_seconds: 0.0,
            is_running: false,
            k: [
                knob("t_win", 0.02),
                knob("t_oct", 0.45),
                knob("t_jump", 1.2),
                knob("t_on", 0.72),
                knob("t_off", 0.5),
                knob("t_hold", 0.015),
                knob("t_per", 2.0),
                knob("t_min", 0.01),
                knob("t_floor", 0.02),
                knob("t_ahead", 0.0),
            ],
        }
    }

    pub fn stop(&mut self) {
        (self.is_running, self.pitch) = (false, None);
        self.candidates.clear();
    }

    /// `None` for unpitched sound.
    pub fn pitch(&self) -> Option<Pitch> {
        self.pitch
    }

    pub fn update(&mut self, analyser: &Analyser) {
        self.listen(analyser);
        let first = &self.channels[0];
        let newest_samples =
            (self.plan.look_ahead_samples - 1 - first.age_samples) as f32 - first.delay_samples;
        let centre = (first.samples.len() - 1) as f32 - newest_samples / self.step_samples as f32;

        // One channel, since a sum of channels can cancel.
        let window = whole_lanes((self.k[0] * self.rate_hz) as usize);
        let power = |lows: &Lows| {
            let [near, _] = stretches(&lows.samples, centre, 0, window);
            near.iter().map(|sample| sample * sample).sum::<f32>() / window as f32
        };
        let powers = self.channels.iter().map(power).enumerate();
        let loudest = powers.max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((channel, _)) = loudest.filter(|&(_, power)| power > QUIETEST_POWER) else {
            self.candidates.clear();
            self.pitch = None;
            return;
        };

        self.list_candidates(channel, centre + self.k[9] * self.rate_hz, window);
        let least_clarity = self.k[if self.pitch.is_some() { 4 } else { 3 }];
        match self.choose().filter(|best| best.clarity > least_clarity) {
            Some(best) => {
                let period = self.measure(&self.channels[channel].samples, centre, best.lag);
                self.pitch = Some(Pitch {
                    frequency: 1.0 / (period * self.step_samples as f32),
                    clarity: best.clarity,
                });
                self.doubt_seconds = 0.0;
            }
            None => {
                self.doubt_seconds += self.plan.hop_seconds();
                self.pitch.take_if(|_| self.doubt_seconds > self.k[5]);
            }
        }
    }

    /// Takes in the newest hop, or on starting all that the analyser still has.
    fn listen(&mut self, analyser: &Analyser) {
        let ahead = self.plan.look_ahead_samples;
        let past = (self.plan.samples(PAST_SECONDS)).min(self.plan.longest_window_samples());
        let length = if self.is_running {
            self.plan.hop_samples
        } else {
            self.channels.iter_mut().for_each(Lows::reset);
            ahead + past
        };
        for (channel, lows) in self.channels.iter_mut().enumerate() {
            lows.push(analyser.input(channel, ahead as i64 - length as i64, length));
        }
        self.is_running = true;
    }

    fn list_candidates(&mut self, channel: usize, centre: f32, window: usize) {
        let signal = &self.channels[channel].samples;
        for (lag, likeness) in self.likeness.iter_mut().enumerate() {
            let [earlier, later] = stretches(signal, centre, lag, window.max(whole_lanes(lag)));
            *likeness = correlation(earlier, later);
        }
        // Any dull sound is like itself a moment later. A period comes after it has been unlike.
        let unlike = self.likeness.iter().position(|&likeness| likeness < 0.0);
        let shortest = (self.rate_hz / HIGHEST_HZ) as usize;

        std::mem::swap(&mut self.candidates, &mut self.past_candidates);
        self.candidates.clear();
        let neighbourhoods = self.likeness.array_windows().zip(1..);
        for (&[before, here, after], lag) in neighbourhoods.skip(unlike.unwrap_or(usize::MAX)) {
            if lag >= shortest && here > before.max(0.2) && here >= after {
                let (offset, clarity) = summit([before, here, after]);
                let lag = lag as f32 + offset;
                // What repeats in one period also repeats in two, so length has a price.
                let cost = ((1.0 - clarity).max(0.0) + self.k[8]).ln() + self.k[1] * lag.log2();
                self.candidates.push(Candidate { lag, clarity, cost });
            }
        }
        (self.candidates).sort_unstable_by(|a, b| a.cost.total_cmp(&b.cost));
        self.candidates.truncate(MAX_CANDIDATES);
    }

    /// Extends the cheapest path to each candidate, and returns the end of the best.
    fn choose(&mut self) -> Option<Candidate> {
        let weight = self.plan.hop_seconds() / 0.01;
        for candidate in &mut self.candidates {
            let ways = (self.past_candidates.iter())
                .map(|past| past.cost + self.k[2] * (candidate.lag / past.lag).log2().abs());
            candidate.cost = weight * candidate.cost + ways.reduce(f32::min).unwrap_or(0.0);
        }
        let best = *(self.candidates.iter()).min_by(|a, b| a.cost.total_cmp(&b.cost))?;
        (self.candidates.iter_mut()).for_each(|candidate| candidate.cost -= best.cost);
        Some(best)
    }

    /// The period at `centre`, near a rough one.
    fn measure(&self, signal: &[f32], centre: f32, period: f32) -> f32 {
        let periods = (MEASURED_LAG_SECONDS * self.rate_hz / period).ceil();
        let window = (self.k[6] * period).max(self.k[7] * self.rate_hz) as usize;
        let likeness = |lag: usize| {
            // An odd lag takes an odd window, so that every lag is centred on the same sample.
            let [earlier, later] = stretches(signal, centre, lag, window / 2 * 2 + lag % 2);
            tapered_correlation(earlier, later)
        };
        let mut lag = ((periods * period).round() as usize).max(2);
        let mut around = [lag - 1, lag, lag + 1].map(likeness);
        for _ in 0..=lag / 16 {
            let [before, here, after] = around;
            if after > here.max(before) {
                lag += 1;
                around = [here, after, likeness(lag + 1)];
            } else if before > here && lag > 2 {
                lag -= 1;
                around = [likeness(lag - 1), before, here];
            } else {
                return (lag as f32 + summit(around).0) / periods;
            }
        }
        period
    }
}
