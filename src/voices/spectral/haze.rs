//! `freeze` and the blurs. Both need sound that the input no longer has, so they play a model of
//! it, the haze: sinusoids for its partials and noise for the rest. A blur in time lets the model
//! follow the input slowly, and a freeze stops it following.

use super::lines::{Line, Lines, MAX_LINES};
use super::noise::{CELL_HZ, Noise};
use super::weave::{Gains, Weave};
use crate::analysis::{Partials, Plan};
use crate::controls::{Control, Controls};
use crate::voices::frozen::{FrozenLink, FrozenPort};
use crate::voices::peaks::Peak;

/// Between the input and the haze.
const CROSSFADE_SECONDS: f32 = 0.025;
/// In `blur-time` the power falls by 20 dB.
const TIME_CONSTANTS: f32 = 4.605;
const SHORTEST_TIME_CONSTANT_SECONDS: f32 = 0.008;
/// Blurs smaller than these are the input mixed with the haze, so that they begin from nothing.
const FULL_BLUR_MS: f32 = 60.0;
const FULL_BLUR_HZ: f32 = 8.0;
/// After this many time constants of silence, 120 dB, the haze is gone.
const TAIL_TIME_CONSTANTS: f32 = 27.7;
/// −70 dBFS. A freeze waits for something louder.
const SILENT_POWER: f32 = 1e-7;
/// What it then hears below −40 dBFS may be only the room, and gives way to a sound 20 dB louder.
const ROOM_POWER: f32 = 1e-4;
const ABOVE_ROOM: f32 = 100.0;
/// A loaded `freeze` switch reaches the frames later than its spectrum, by the look-ahead and
/// whatever the host adds.
const RESTORE_GRACE_SECONDS: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Loose,
    /// For the window to fill with sound.
    Waiting {
        most_power: f32,
    },
    Held,
}

pub struct Haze {
    plan: Plan,
    lines: Lines,
    noise: Noise,
    weave: Weave,
    port: FrozenPort,
    grip: Grip,
    /// The input power at which what is held gives way.
    yields_to_power: f32,
    /// The haze's share of the output, 0 to 1.
    mix: f32,
    is_empty: bool,
    heard_samples: usize,
    silent_time_constants: f32,
    /// How much longer a loaded spectrum waits for the switch.
    grace_samples: Option<usize>,
}

impl Haze {
    pub fn max_oscillators(plan: &Plan) -> usize {
        MAX_LINES + Noise::cell_count(plan)
    }

    pub fn new(plan: &Plan, channels: usize, max_hills: usize, link: &FrozenLink) -> Self {
        Self {
            plan: plan.clone(),
            lines: Lines::new(plan),
            noise: Noise::new(plan, channels),
            weave: Weave::new(plan, max_hills),
            port: link.connect(plan, channels),
            grip: Grip::Loose,
            yields_to_power: f32::INFINITY,
            mix: 0.0,
            is_empty: true,
            heard_samples: 0,
            silent_time_constants: 0.0,
            grace_samples: None,
        }
    }

    /// Keeps what is frozen, since hosts reset whenever playback starts.
    pub fn reset(&mut self) {
        if self.grip == Grip::Held {
            self.rewind();
        } else {
            self.grip = Grip::Loose;
            self.clear();
        }
        self.weave.reset();
        (self.mix, self.heard_samples) = (0.0, 0);
    }

    pub fn is_wanted(&self, controls: &Controls) -> bool {
        self.mix > 0.0 || controls.is_on(Control::FREEZE) || blur_mix(controls) > 0.0
    }

    /// Its partials, when what is heard has more to do with the past than with the input.
    pub fn lingering_lines(&self, controls: &Controls) -> Option<&[Line]> {
        let is_held = self.grip == Grip::Held;
        (is_held || controls.get(Control::BLUR_TIME) >= FULL_BLUR_MS).then_some(&self.lines.list)
    }

    /// `None` for ever.
    pub fn ringing_samples(&self, controls: &Controls) -> Option<usize> {
        let tail_samples = self
            .plan
            .samples(TAIL_TIME_CONSTANTS * time_constant_seconds(controls));
        (!controls.is_on(Control::FREEZE)).then(|| {
            usize::from(self.is_wanted(controls)) * (tail_samples + self.plan.span_samples())
        })
    }

    /// `peaks` need be this frame's only if `is_wanted`. With nothing to click, the mix jumps.
    pub fn apply(
        &mut self,
        partials: &mut Partials,
        peaks: &[Peak],
        controls: &Controls,
        jumps: bool,
    ) {
        self.heard_samples = match partials.hills.is_empty() {
            true => 0,
            false => self.heard_samples.saturating_add(self.plan.hop_samples),
        };
        self.take_restored(controls);
        self.obey_switch(controls);
        if !self.is_wanted(controls) {
            self.clear();
            return self.weave.pass(partials, &self.noise);
        }

        if !self.is_empty {
            self.lines.advance();
            self.noise.advance();
        }
        match self.grip {
            Grip::Loose => self.follow(partials, peaks, controls),
            Grip::Waiting { most_power } => self.catch(partials, peaks, most_power),
            Grip::Held if total_power(peaks) > self.yields_to_power => {
                (self.grip, self.heard_samples) = (Grip::Waiting { most_power: 0.0 }, 0);
            }
            Grip::Held => {}
        }

        let goal = if self.grip == Grip::Held {
            1.0
        } else {
            blur_mix(controls)
        };
        let step = if jumps {
            1.0
        } else {
            self.plan.hop_seconds() / CROSSFADE_SECONDS
        };
        self.mix = goal.clamp(self.mix - step, self.mix + step);
        if self.is_empty || self.mix == 0.0 {
            self.lines.list.iter_mut().for_each(|line| line.hill = None);
            return self.weave.pass(partials, &self.noise);
        }
        self.play(partials, controls.get(Control::BLUR_FREQUENCY));
    }

    fn take_restored(&mut self, controls: &Controls) {
        if let Some(is_held) = self.port.check() {
            let grace = self.plan.look_ahead_samples + self.plan.samples(RESTORE_GRACE_SECONDS);
            (self.grip, self.grace_samples) = (Grip::Loose, is_held.then_some(grace));
        }
        let Some(grace) = self.grace_samples.take() else {
            return;
        };
        if controls.is_on(Control::FREEZE) {
            self.port.load(&mut self.lines.list, &mut self.noise.cells);
            (self.grip, self.is_empty, self.yields_to_power) = (Grip::Held, false, f32::INFINITY);
            self.rewind();
        } else if grace > self.plan.hop_samples {
            self.grace_samples = Some(grace - self.plan.hop_samples);
        } else {
            self.port.publish_nothing();
        }
    }

    fn obey_switch(&mut self, controls: &Controls) {
        if !controls.is_on(Control::FREEZE) {
            if std::mem::replace(&mut self.grip, Grip::Loose) == Grip::Held {
                self.port.publish_nothing();
            }
        } else if self.grip == Grip::Loose {
            self.grip = Grip::Waiting { most_power: 0.0 };
            let power = self
                .lines
                .list
                .iter()
                .map(Line::power)
                .chain(self.noise.powers());
            if !self.is_empty
                && self.lingering_lines(controls).is_some()
                && power.sum::<f32>() > SILENT_POWER
            {
                self.hold(0.0);
            }
        }
    }

    fn follow(&mut self, partials: &Partials, peaks: &[Peak], controls: &Controls) {
        let seconds = time_constant_seconds(controls);
        if partials.hills.is_empty() {
            self.silent_time_constants += self.plan.hop_seconds() / seconds;
            if self.is_empty || self.silent_time_constants >= TAIL_TIME_CONSTANTS {
                return self.clear();
            }
        } else {
            self.silent_time_constants = 0.0;
        }
        // Switched on in the middle of a sound, it begins from that sound and not from silence.
        let is_late = self.is_empty && self.heard_samples > self.plan.hop_samples;
        let approach = if is_late {
            1.0
        } else {
            self.plan.approach_per_hop(seconds)
        };
        self.feed(partials, peaks, approach);
    }

    /// Holds the first frame whose windows are full, or the loudest of a sound too short for that.
    fn catch(&mut self, partials: &Partials, peaks: &[Peak], most_power: f32) {
        let power = total_power(peaks);
        if power < most_power / 2.0 {
            return self.hold(most_power);
        }
        self.feed(partials, peaks, 1.0);
        if power < SILENT_POWER && most_power == 0.0 {
            self.heard_samples = 0;
            return;
        }
        self.grip = Grip::Waiting {
            most_power: most_power.max(power),
        };
        // With little look-ahead, half of each window is forecast, which takes as much past again.
        let longest = self.plan.longest_window_samples();
        if self.heard_samples > longest.max(longest / 2 + self.plan.look_ahead_samples) {
            self.hold(most_power);
        }
    }

    fn feed(&mut self, partials: &Partials, peaks: &[Peak], approach: f32) {
        if self.is_empty {
            if peaks.is_empty() {
                return;
            }
            self.noise.rewind();
            self.is_empty = false;
        }
        self.lines.feed(partials, peaks, approach);
        self.noise.feed(partials, &self.lines.leftovers, approach);
    }

    /// `awaited_power` is the most that it heard while it waited; 0 if it did not.
    fn hold(&mut self, awaited_power: f32) {
        let is_room = awaited_power > 0.0 && awaited_power < ROOM_POWER;
        self.yields_to_power = if is_room {
            ABOVE_ROOM * awaited_power
        } else {
            f32::INFINITY
        };
        (self.grip, self.silent_time_constants) = (Grip::Held, 0.0);
        self.port.publish(&self.lines.list, &self.noise.cells);
    }

    fn play(&mut self, partials: &mut Partials, blur_hz: f32) {
        // A partial blurred wider than a cell is no longer a sinusoid.
        let melted = (blur_hz / CELL_HZ).min(1.0).powi(2);
        self.noise.blur(blur_hz, &self.lines.list, melted);
        // The lines are in phase with the input and add as amplitudes; the noise adds as power.
        let input = 1.0 - self.mix;
        let gains = Gains {
            input,
            lines: self.mix * (1.0 - melted).sqrt(),
            noise: (1.0 - input * input).sqrt(),
        };
        (self.weave).weave(partials, &mut self.lines.list, &self.noise, gains);
    }

    fn rewind(&mut self) {
        self.noise.rewind();
        for line in &mut self.lines.list {
            (line.turns, line.hill) = (0.0, None);
        }
    }

    fn clear(&mut self) {
        if !std::mem::replace(&mut self.is_empty, true) {
            self.lines.list.clear();
            self.noise.cells.fill(0.0);
        }
    }
}

fn total_power(peaks: &[Peak]) -> f32 {
    peaks.iter().map(|peak| peak.power).sum()
}

fn blur_mix(controls: &Controls) -> f32 {
    let time = controls.get(Control::BLUR_TIME) / FULL_BLUR_MS;
    (time + controls.get(Control::BLUR_FREQUENCY) / FULL_BLUR_HZ).min(1.0)
}

fn time_constant_seconds(controls: &Controls) -> f32 {
    (controls.get(Control::BLUR_TIME) / 1e3 / TIME_CONSTANTS).max(SHORTEST_TIME_CONSTANT_SECONDS)
}
