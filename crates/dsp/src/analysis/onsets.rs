//! Onset detection by high-frequency content: sudden rises in the energy of the first difference.

use crate::input::ChannelHistory;
use crate::plan::Plan;
use std::collections::VecDeque;

const TICK_SECONDS: f32 = 1.0 / 6000.0;
const TICKS_AT_ONCE: usize = 64;
/// The 2 ms in which a rise must show.
const RISE_TICKS: usize = 12;
/// The 21 ms that it is compared with.
const BACKGROUND_TICKS: usize = 128;
/// Longer than the period of the lowest notes, whose pulses are not onsets.
const MEMORY_TICKS: usize = 256;
/// For 30 ms after an onset, a rise is usually more of the same sound.
const ATTACK_TICKS: i64 = 180;
/// But one that is 30 dB stronger takes the place of the last, which only led up to it: a filter's
/// ringing, a codec's pre-echo, or a pick touching the string.
const RISE_OVER_FORERUNNER: f64 = 1000.0;
/// And a leap of 15 dB, once the first sound has stopped growing, is a second hit, as in a flam.
const RISE_OVER_FIRST_HIT: f64 = 32.0;
const MOST_GROWTH_OF_FIRST_HIT: f64 = 1.5;
const LEAST_FLAM_TICKS: i64 = 15;
const RISE_OVER_BACKGROUND: f64 = 8.0;
const RISE_OVER_MEMORY: f64 = 2.0;
/// A swell passes those two, and is better left whole. An attack also passes one of these.
const ATTACK_OVER_BACKGROUND: f64 = 30.0;
const ATTACK_OVER_MEMORY: f64 = 5.0;
const FIRST_TICK_OVER_BACKGROUND: f64 = 4.0;
/// About −120 dBFS.
const LEAST_BACKGROUND: f64 = 1e-11;

pub struct OnsetFinder {
    tick_samples: usize,
    /// With a short look-ahead a swell is an onset too, since no forecast can follow it.
    takes_swells: bool,
    /// The energy of each recent tick, oldest first.
    energies: VecDeque<f64>,
    /// The energy of the `RISE_TICKS` that end at each of them.
    rises: VecDeque<f64>,
    background: f64,
    scanned_to: i64,
    ticks_since_onset: i64,
    /// Onsets that no frame has passed yet.
    found: VecDeque<i64>,
}

impl OnsetFinder {
    pub fn new(plan: &Plan) -> Self {
        let tick_samples = plan.samples(TICK_SECONDS);
        Self {
            tick_samples,
            takes_swells: plan.has_short_look_ahead,
            energies: vec![0.0; BACKGROUND_TICKS + RISE_TICKS].into(),
            rises: vec![0.0; MEMORY_TICKS].into(),
            background: 0.0,
            scanned_to: 0,
            ticks_since_onset: ATTACK_TICKS,
            found: VecDeque::with_capacity(
                (plan.look_ahead_samples + 2 * plan.hop_samples) / tick_samples + 1,
            ),
        }
    }

    pub fn reset(&mut self) {
        self.energies
            .iter_mut()
            .chain(&mut self.rises)
            .for_each(|energy| *energy = 0.0);
        (self.background, self.scanned_to) = (0.0, 0);
        self.ticks_since_onset = ATTACK_TICKS;
        self.found.clear();
    }

    /// Looks through the input up to `now`.
    pub fn scan(&mut self, channels: &[ChannelHistory], now: i64) {
        while let ticks @ 1.. =
            ((now - self.scanned_to) as usize / self.tick_samples).min(TICKS_AT_ONCE)
        {
            let mut energies = [0.0; TICKS_AT_ONCE];
            for history in channels {
                let samples = history.slice(self.scanned_to - 1, ticks * self.tick_samples + 1);
                add_energies(&mut energies, samples, self.tick_samples);
            }
            for &energy in &energies[..ticks] {
                self.scanned_to += self.tick_samples as i64;
                self.tick(energy.into());
            }
        }
    }

    /// The latest onset at or before `centre` that no earlier call returned.
    pub fn take_passed(&mut self, centre: i64) -> Option<i64> {
        std::iter::from_fn(|| self.found.pop_front_if(|onset| *onset <= centre)).last()
    }

    pub fn next(&self) -> Option<i64> {
        self.found.front().copied()
    }

    fn tick(&mut self, energy: f64) {
        let oldest = self.energies.pop_front().unwrap_or_default();
        self.energies.push_back(energy);
        self.background += self.energies[BACKGROUND_TICKS - 1] - oldest;
        if self.background < oldest {
            // Sum afresh after a loud tick leaves, or its rounding error would stay in the total.
            self.background = self.energies.range(..BACKGROUND_TICKS).sum();
        }
        let (leaving, last_rise) = (self.energies[BACKGROUND_TICKS - 1], self.rise(0));
        let mut rise = last_rise + (energy - leaving);
        if rise < leaving {
            rise = self.energies.range(BACKGROUND_TICKS..).sum();
        }
        self.rises.pop_front();
        self.rises.push_back(rise);
        self.ticks_since_onset += 1;

        let usual = self.background / BACKGROUND_TICKS as f64 + LEAST_BACKGROUND;
        if rise <= RISE_OVER_BACKGROUND * usual * RISE_TICKS as f64 {
            return;
        }
        if self.ticks_since_onset >= ATTACK_TICKS {
            let is_attack =
                self.takes_swells || rise > ATTACK_OVER_BACKGROUND * usual * RISE_TICKS as f64;
            if self.stands_out(if is_attack {
                RISE_OVER_MEMORY
            } else {
                ATTACK_OVER_MEMORY
            }) {
                self.mark(usual);
            }
        } else if self.stands_out(RISE_OVER_FORERUNNER) {
            self.found.pop_back();
            self.mark(usual);
        } else if self.is_second_hit() {
            self.mark(usual.max(self.rise(1) / RISE_TICKS as f64));
        }
    }

    /// The latest rise, or one that many whole rises before it.
    fn rise(&self, rises_ago: usize) -> f64 {
        self.rises[MEMORY_TICKS - 1 - rises_ago * RISE_TICKS]
    }

    fn stands_out(&self, least_gain: f64) -> bool {
        let rise = self.rise(0);
        let mut earlier = self.rises.range(..MEMORY_TICKS - RISE_TICKS);
        earlier.all(|&earlier| rise > least_gain * earlier)
    }

    fn is_second_hit(&self) -> bool {
        self.ticks_since_onset >= LEAST_FLAM_TICKS
            && self.rise(0) > RISE_OVER_FIRST_HIT * self.rise(1)
            && self.rise(1) < MOST_GROWTH_OF_FIRST_HIT * self.rise(2)
            && self.stands_out(RISE_OVER_MEMORY)
    }

    /// Puts an onset at the first tick of the latest rise that is well above the `usual` energy.
    fn mark(&mut self, usual: f64) {
        let least_energy =
            (FIRST_TICK_OVER_BACKGROUND * usual).max(self.rise(0) / RISE_OVER_FORERUNNER);
        let mut rising = self.energies.range(BACKGROUND_TICKS..);
        let first = rising
            .position(|&energy| energy > least_energy)
            .unwrap_or(0);
        let ticks_ago = RISE_TICKS - first;
        self.found
            .push_back(self.scanned_to - (ticks_ago * self.tick_samples) as i64);
        self.ticks_since_onset = 0;
    }
}

/// For each tick, the energy of the first difference. `samples` begin one before the first tick.
fn add_energies(energies: &mut [f32], samples: &[f32], tick_samples: usize) {
    let ticks = samples
        .chunks_exact(tick_samples)
        .zip(samples[1..].chunks_exact(tick_samples));
    for (energy, (before, after)) in energies.iter_mut().zip(ticks) {
        for (before, after) in before.iter().zip(after) {
            *energy += (after - before) * (after - before);
        }
    }
}
