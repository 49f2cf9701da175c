//! When `freeze` captures the model, and when what it holds gives way.

use crate::analysis::Peak;
use crate::plan::Plan;

/// −70 dBFS. A freeze waits for something louder.
pub const SILENT_POWER: f32 = 1e-7;
/// A capture below −40 dBFS may be only the room. So may noise below −25 dBFS, if it is the first
/// thing that the freeze has heard.
const ROOM_POWER: f32 = 1e-4;
const NOISY_ROOM_POWER: f32 = 3e-3;
/// Partials below this are counted with the noise, since a room rumbles and hums.
const HUM_HZ: f32 = 130.0;
/// A sound 20 dB louder replaces the room.
const ABOVE_ROOM: f32 = 100.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Freeze {
    Off,
    Waiting(Capture),
    Held { replace_at_power: f32 },
}

impl Freeze {
    pub const HELD_FOR_GOOD: Self = Self::Held {
        replace_at_power: f32::INFINITY,
    };

    pub fn is_held(self) -> bool {
        matches!(self, Self::Held { .. })
    }
}

/// Waits for the first frame whose windows are full, or the loudest of a sound too short for that.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Capture {
    /// In the main window, since the power of the peaks jumps with the choice of windows.
    most_power: f32,
    /// The last frame's power, if it may be the room.
    last_room_power: Option<f32>,
    /// And the least such, since a sound that begins as the capture ends hides the room.
    least_room_power: Option<f32>,
}

impl Capture {
    fn has_heard_sound(self) -> bool {
        self.most_power > 0.0
    }

    /// Whether the sound is dying away, so that the frame before this one is the one to hold.
    pub fn has_peaked(self, main_power: f32) -> bool {
        main_power < self.most_power / 2.0
    }

    /// Takes in a frame, `heard_samples` into a sound.
    pub fn follow(
        mut self,
        peaks: &[Peak],
        main_power: f32,
        heard_samples: usize,
        plan: &Plan,
    ) -> Freeze {
        let (power, longest) = (total_power(peaks), plan.longest_window_samples());
        if power < SILENT_POWER && !self.has_heard_sound() {
            return Freeze::Waiting(self);
        }
        let above_hum =
            (peaks.iter()).filter(|peak| peak.frequency > plan.cycles_per_sample(HUM_HZ));
        let tonal_power: f32 = above_hum.map(|peak| peak.tonality * peak.power).sum();
        let is_first_noise = self.has_heard_sound() && tonal_power < power / 2.0;
        let most_room_power = if is_first_noise {
            NOISY_ROOM_POWER
        } else {
            ROOM_POWER
        };
        self.last_room_power = (power < most_room_power).then_some(power);
        // Until the centre is inside it, any sound looks faint.
        if heard_samples > plan.look_ahead_samples + longest / 8 {
            let both = self
                .last_room_power
                .into_iter()
                .chain(self.least_room_power);
            self.least_room_power = both.reduce(f32::min);
        }
        self.most_power = self.most_power.max(main_power);
        // With little look-ahead, half of each window is forecast, which takes as much past again.
        match heard_samples > longest.max(longest / 2 + plan.look_ahead_samples) {
            true => self.hold(),
            false => Freeze::Waiting(self),
        }
    }

    pub fn hold(self) -> Freeze {
        let room_power = self.least_room_power.or(self.last_room_power);
        Freeze::Held {
            replace_at_power: room_power.map_or(f32::INFINITY, |power| ABOVE_ROOM * power),
        }
    }
}

pub fn total_power(peaks: &[Peak]) -> f32 {
    peaks.iter().map(|peak| peak.power).sum()
}
