//! Finds the onsets that the analysis will find, ahead of it, and how far each attack reaches.

use crate::analysis::OnsetFinder;
use crate::input::ChannelHistory;
use crate::plan::Plan;
use sinebank_math::peak;

const TICK_SECONDS: f32 = 1.0 / 6000.0;
/// An attack is examined for 90 ms, which holds two periods of the lowest note.
const SPAN_TICKS: usize = 540;
/// A level is the energy of the first difference over 2 ms.
const LEVEL_TICKS: usize = 12;
/// A hit within these 50 ms of an onset may not count as one itself.
const LATEST_HIT_TICKS: usize = 300;
/// It begins 6 dB under its top, and is late if that is 4 ms after the onset.
const HIT_RISE: f32 = 4.0;
const LATE_TICKS: usize = 24;
/// Unlike a voice or a bow, it takes at most 8 ms to its top, and is fading as long after.
const FADED_SHARE: f32 = 0.7;
const FADE_TICKS: usize = 48;
/// What leads up to it is faint if its samples are at most this share of the hit's.
const FAINT_SHARE: f32 = 0.5;
/// A note under 60 Hz is a train of pulses: its level falls by 9 dB for 14 ms, and comes back to
/// within 5 dB.
const LULL_SHARE: f32 = 0.125;
const LULL_TICKS: usize = 84;
const PULSE_SHARE: f32 = 0.3;

/// Positions in the input, in samples.
#[derive(Clone, Copy, Debug)]
pub struct Attack {
    pub onset: i64,
    /// The moment that is heard as the beat: the onset, or a hit that a faint noise leads up to.
    pub beat: i64,
    /// Where the sound has fully arrived. Stretched any sooner, it would lose its shape.
    pub arrival: i64,
}

pub struct AttackScanner {
    input: Vec<ChannelHistory>,
    finder: OnsetFinder,
    tick_samples: usize,
    /// The main window reaches this far back.
    reach_samples: usize,
}

impl AttackScanner {
    pub fn new(plan: &Plan, channels: usize) -> Self {
        let tick_samples = plan.samples(TICK_SECONDS);
        let history = |_| ChannelHistory::new(4 * SPAN_TICKS * tick_samples);
        Self {
            input: (0..channels).map(history).collect(),
            finder: OnsetFinder::new(plan),
            tick_samples,
            reach_samples: plan.main_window_samples() / 2,
        }
    }

    /// Takes the next samples of each channel, and passes on the attacks that are now sure.
    pub fn scan(&mut self, channels: &[impl AsRef<[f32]>], mut found: impl FnMut(Attack)) {
        let (samples, span) = (channels[0].as_ref().len(), SPAN_TICKS * self.tick_samples);
        for start in (0..samples).step_by(span) {
            for (history, channel) in self.input.iter_mut().zip(channels) {
                history.push(&channel.as_ref()[start..samples.min(start + span)]);
            }
            let now = self.input[0].now();
            self.finder.scan(&self.input, now);
            // After a second span, no stronger onset can take the place of one in the first.
            while let Some(onset) = self.finder.next()
                && onset + 2 * span as i64 <= now
            {
                found(self.take_attack(onset));
            }
        }
    }

    /// Ends the input.
    pub fn flush(&mut self, found: impl FnMut(Attack)) {
        let silence = vec![0.0; 2 * SPAN_TICKS * self.tick_samples];
        self.scan(&vec![silence; self.input.len()], found);
    }

    fn take_attack(&mut self, onset: i64) -> Attack {
        let (levels, tick_samples) = (self.levels(onset), self.tick_samples);
        let at = |ticks: usize| onset + (ticks * tick_samples) as i64;
        let (mut beat, mut arrival) = (onset, onset);
        self.finder.take_passed(onset);
        let next = self.finder.next().unwrap_or(i64::MAX).min(at(SPAN_TICKS));
        if let Some(period) = pulse_period(&levels) {
            // The second pulse can pass for an onset. Only windows that begin after it part the
            // harmonics; until then the pulses would all be turned alike, into spikes.
            self.finder.take_passed(at(period + LEVEL_TICKS));
            arrival = at(period) + self.reach_samples as i64;
        } else if let Some((start, top)) =
            late_hit(&levels[..(next - onset) as usize / tick_samples])
        {
            arrival = at(top);
            // A level trails the samples that it is made of.
            let cut = at(start - LEVEL_TICKS);
            if self.peak(onset, cut) < FAINT_SHARE * self.peak(cut, at(top + 1)) {
                beat = at(start);
            }
        }
        Attack {
            onset,
            beat,
            arrival,
        }
    }

    fn peak(&self, from: i64, to: i64) -> f32 {
        let parts = (self.input.iter()).map(|it| it.slice(from, (to - from) as usize));
        parts.map(peak).fold(0.0, f32::max)
    }

    /// The level that ends with each tick of the span.
    fn levels(&self, start: i64) -> Vec<f32> {
        let mut energies = [0.0; LEVEL_TICKS - 1 + SPAN_TICKS];
        for history in &self.input {
            let samples = history.slice(start - 1, SPAN_TICKS * self.tick_samples + 1);
            let ticks = (samples.windows(self.tick_samples + 1)).step_by(self.tick_samples);
            for (energy, tick) in energies[LEVEL_TICKS - 1..].iter_mut().zip(ticks) {
                let steps = tick.array_windows().map(|[before, here]| here - before);
                *energy += steps.map(|step| step * step).sum::<f32>();
            }
        }
        Vec::from_iter(energies.windows(LEVEL_TICKS).map(|it| it.iter().sum()))
    }
}

/// The ticks at which a hit that comes well after the onset begins, and is at its top.
fn late_hit(levels: &[f32]) -> Option<(usize, usize)> {
    let early = &levels[..levels.len().min(LATEST_HIT_TICKS)];
    let highest = peak(early);
    let top = early.iter().position(|&level| level == highest)?;
    let start = early.iter().position(|&level| HIT_RISE * level > highest)?;
    let is_sudden = start >= LATE_TICKS && top - start <= FADE_TICKS;
    let later = early.get(top + FADE_TICKS..)?;
    (is_sudden && peak(later) < FADED_SHARE * highest).then_some((start, top))
}

/// In ticks, if the onset is followed by two more pulses, evenly spaced.
fn pulse_period(levels: &[f32]) -> Option<usize> {
    let (mut highest, mut lull_ticks) = (0.0, 0);
    let mut pulses = (0..levels.len()).filter(|&tick| {
        highest = levels[tick].max(highest);
        lull_ticks += usize::from(levels[tick] < LULL_SHARE * highest);
        levels[tick] > PULSE_SHARE * highest && std::mem::take(&mut lull_ticks) >= LULL_TICKS
    });
    let (second, third) = (pulses.next()?, pulses.next()?);
    (third.abs_diff(2 * second) <= 2 * LEVEL_TICKS).then_some(second)
}
